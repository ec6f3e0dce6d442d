//! The name of the Hash that a script writes, which must be that group's alone.

use super::fan_outs;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::keyspace::Key;
use crate::keyspace::fan_out::FanOut;
use crate::redis::commands::DataType;
use crate::redis::pattern::{Hole, Pattern};

const CHOOSE: &str = "choose another name with `--into PATTERN`";

/// `into` is the user's choice, in place of the name that the finding gives.
pub(super) fn settle(analysis: &Analysis, group: &FanOut, into: Option<&str>) -> Result<Pattern> {
    let name = into.map_or_else(|| Ok(group.entity.clone()), |text| chosen(text, group))?;
    let (first, identity) = (group.members[0].0, name.identity());
    let refusal = |key: &Key, clash: String| Error {
        place: Some((analysis.project().file(key.home().file).clone(), key.home())),
        ..Error::new(format!("the Hash would be `{name}`, but {clash}")).help(CHOOSE)
    };

    let namesakes =
        analysis.keyspace.keys.iter().filter(|it| it.store == first.store && it.pattern.identity() == identity);
    for key in namesakes {
        match key.data_type {
            Some(DataType::Hash) => {}
            Some(other) => return Err(refusal(key, format!("that is a {} already", other.title()))),
            None if key.is_stored() => return Err(refusal(key, "that is a key of unknown type already".to_owned())),
            None => {}
        }
    }
    for (_, other) in fan_outs(std::slice::from_ref(analysis)) {
        let (key, _) = other.members[0];
        if key.store == first.store && !other.holds(first) && other.entity.identity() == identity {
            return Err(refusal(key, format!("so would that of `{}`, which is in another group", key.pattern)));
        }
    }
    Ok(name)
}

fn chosen(text: &str, group: &FanOut) -> Result<Pattern> {
    let name = Pattern::parse(text).map_err(|cause| Error::new(format!("invalid pattern: {cause}")))?;
    let model = &group.members[0].0.pattern;
    // Placeholders are filled by position, so a known name in another place would get the wrong text.
    let is_moved = |(hole, own): (&Hole, &Hole)| hole.name != own.name && model.holes().any(|it| it.name == hole.name);
    if name.holes().count() != model.holes().count() || name.holes().zip(model.holes()).any(is_moved) {
        return Err(Error::new(format!("`{name}` must have the placeholders of `{model}`, in the same order")));
    }
    if !name.has_text() {
        return Err(Error::new(format!("`{name}` has no fixed text, so it could be nearly any key")).help(CHOOSE));
    }
    let is_new = name.identity() != group.entity.identity();
    match group.members.iter().find(|(key, _)| is_new && key.pattern.may_overlap(&name)) {
        Some((key, _)) => {
            Err(Error::new(format!("`{name}` could be one of the Strings, `{}`", key.pattern)).help(CHOOSE))
        }
        None => Ok(name),
    }
}
