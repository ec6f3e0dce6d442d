//! Finds where the project sets a library up, and sends the commands that its model says it will.

mod families;
mod places;
mod settings;

use self::settings::Reader;
use crate::infer::interp::Engine;
use crate::libraries::{MODELS, Model};
use crate::trace::{Libraries, LibraryFault};

pub(super) fn find(engine: &mut dyn Engine) -> Libraries {
    let mut found = Libraries::default();
    for model in MODELS.iter() {
        if model.signs.iter().any(|sign| places::files_with(engine, sign).next().is_some()) {
            add(&mut Reader::new(engine, model), &mut found);
        }
    }
    found
}

fn add(reader: &mut Reader, found: &mut Libraries) {
    let model: &'static Model = reader.model;
    let setups = reader.places(&model.setup);
    if setups.is_empty() {
        return;
    }
    let (mut is_sure, traces) = (true, found.traces.len());
    for family in &model.keys {
        let places = if family.at.is_empty() { setups.clone() } else { reader.places(&family.at) };
        for place in places {
            match families::write(reader, family, &place) {
                families::Outcome::Written(trace, fault) => {
                    found.traces.push(trace);
                    found.faults.extend(fault);
                }
                families::Outcome::Unsure => is_sure = false,
                families::Outcome::Absent => {}
            }
        }
    }
    let is_on_redis = found.traces.len() > traces;
    if is_sure || is_on_redis {
        found.settled.push(&model.title);
    }
    for (ignored, place) in model.ignored.iter().flat_map(|it| setups.iter().map(move |place| (it, place))) {
        if is_on_redis
            && reader.holds(&ignored.when, place)
            && let Some(span) = reader.get(&ignored.setting, place).span
        {
            let (message, help) = (ignored.message.clone(), ignored.advice.clone());
            found.faults.push(LibraryFault { span, write: None, message, help, is_minor: false });
        }
    }
}
