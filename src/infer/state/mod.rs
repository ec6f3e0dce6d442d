//! What changes while code is interpreted, split by job. It is plain data, and evaluates nothing.

mod heap;
mod lead_reader;
mod leads;
mod memo;
mod needs;
mod observations;
mod recorder;
mod run;
mod stack;

pub(super) use self::heap::Heap;
pub(super) use self::lead_reader::{LeadReader, changes};
pub(super) use self::leads::{GivenClient, Leads, LooseClients, Opening};
pub(super) use self::memo::Memo;
pub(super) use self::needs::{Changes, Need, NeedLog, Needs, joined};
pub(super) use self::observations::{Notes, Observations};
pub(super) use self::recorder::{Invocation, Loss, Recorder};
pub(super) use self::run::{Mode, Run};
pub(super) use self::stack::{Flow, Frame, Locals, Role};
