//! What the models of libraries work out once for a whole project.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::source::FileId;

use crate::infer::domain::Value;
use crate::ir::Function;
use crate::lang::Script;

#[derive(Default)]
pub(crate) struct Memo {
    /// None for a script that cannot be read.
    pub scripts: FxHashMap<Script, Option<Arc<Function>>>,

    /// None inside if its backend is not Redis.
    pub flask_cache: Option<Option<Value>>,
    pub settings_files: Option<Rc<[FileId]>>,
    pub script_files: Option<Rc<[FileId]>>,
}
