//! How many values a name suggests. It is asked only where the value's origin says nothing.

use super::values::{is_category, is_id, is_vague};
use super::words::is_one_of;
use crate::base::words::name_parts;
use crate::redis::pattern::Population;

/// Parts of a deployment or of the program, and the short lists that the world keeps.
const FEW: &str = "shard region zone worker issuer host hostname node server instance cluster pod consumer group func function \
    module model plugin service version browser os cert certificate mirror feature policy scope section";
const CALENDAR: &str = "date day today yesterday hour week month year ymd";
/// Records of which an application has more the more it is used.
const MANY: &str = "user username uid member customer client account player visitor tenant org email phone ip address device \
    session sid token order job task request message event item product sku doc document post comment file filename path \
    url uri page query search term conversation chat trace transaction payment invoice ticket hash digest uuid guid pk id";
const ENDLESS: &str = "timestamp ts nonce";
/// These only say in what form the thing before them is given.
const FORMS: &str = "id ids pk name names str key keys url uuid hash slug code hex";

pub(crate) fn population_named(name: &str) -> Population {
    let parts = name_parts(name);
    let has =
        |list: &str, word: &str| is_one_of(word, list) || word.strip_suffix('s').is_some_and(|it| is_one_of(it, list));
    let (last, noun) = match parts.as_slice() {
        [] => return Population::Unknown,
        [.., noun, form] if is_one_of(form, FORMS) => (form, noun),
        [.., last] => (last, last),
    };
    // The name of a task or an event is that of its code, and the same for every run of it.
    let names_code = last == "name" && is_one_of(noun, "task job event");
    match () {
        () if is_category(name) || is_category(noun) || has(FEW, noun) && last != "uuid" || names_code => {
            Population::Few
        }
        () if has(CALENDAR, noun) => Population::Calendar,
        () if has(ENDLESS, noun) => Population::Endless,
        () if has(MANY, noun) || has(MANY, last) || is_id(name) => Population::Many,
        () => Population::Unknown,
    }
}

/// Whether the parts of a value of this name are chosen by whoever sends it.
pub(crate) fn is_input(name: &str) -> bool {
    matches!(name, "request" | "req" | "msg")
}

/// Whether an attribute of a settings object is the id of a record, as `job_id` is in `job_config`.
pub(crate) fn is_record_id(owner: &str, attribute: &str) -> bool {
    let Some(noun) = attribute.strip_suffix("_id") else { return false };
    name_parts(owner).iter().any(|part| part == noun)
        && population_named(attribute) == Population::Many
        && noun != "client"
        || is_one_of(noun, "user session order job task request message run transaction")
}

pub(crate) fn reads_file(function: &str) -> bool {
    is_one_of(function, "open read_csv read_to_string")
}

/// Whether placeholders of these names can hold the same value. `user_id` and `uid` can; `league` and `year` cannot.
pub(super) fn may_be_alike(a: &str, b: &str) -> bool {
    let nouns = |name: &str| -> Vec<_> {
        name_parts(name).into_iter().filter(|it| it.len() > 3 && !is_one_of(it, FORMS) && it != "value").collect()
    };
    let (own, other) = (population_named(a), population_named(b));
    let is_told = |name: &str, population| population != Population::Unknown || !is_vague(name);
    let one_is = |class| (own == class) != (other == class);
    let is_other_sort = one_is(Population::Calendar) && is_told(a, own) && is_told(b, other)
        || one_is(Population::Few) && one_is(Population::Many);
    if is_other_sort {
        return false;
    }
    let (a, b) = (nouns(a), nouns(b));
    a.is_empty()
        || b.is_empty()
        || a.iter().any(|a| b.iter().any(|b| a.starts_with(b.as_str()) || b.starts_with(a.as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noun_decides_and_not_its_form() {
        let names = ["region_id", "issuer_url", "task_name", "date_str", "tile_id", "usernames", "nonce", "colour"];
        assert_eq!(
            names.map(|it| population_named(it).name()),
            ["few", "few", "few", "calendar", "many", "many", "endless", "unknown"]
        );
    }

    #[test]
    fn a_settings_object_may_carry_the_id_of_its_own_record() {
        assert!(is_record_id("render_config", "render_id") && is_record_id("config", "job_id"));
        assert!(!is_record_id("settings", "project_id") && !is_record_id("client_config", "client_id"));
    }

    #[test]
    fn only_different_nouns_keep_placeholders_apart() {
        assert!(
            may_be_alike("user_id", "uid") && may_be_alike("user", "username") && may_be_alike("capture_uuid", "uuid")
        );
        assert!(!may_be_alike("league", "founding_year"));
        assert!(!may_be_alike("tag", "date") && !may_be_alike("queue_type", "queue_uuid"));
    }
}
