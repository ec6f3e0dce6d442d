//! What names suggest. Every list of words that inference or a rule relies on is a predicate here.
//!
//! A guess is the last resort, where the flow of values says nothing.

mod encodings;
mod functions;
mod keys;
mod population;
mod purpose;
mod receivers;
mod settings;
mod texts;
mod values;
mod words;
mod wrapped;

pub(super) use self::encodings::{Codec, Hashing, codec_of, format_of, hashing_of, is_random};
pub(super) use self::functions::{
    gives_key, holds_key_text, is_common_method, is_own_operation, is_specific, leads_to_contents, looks_up_service,
    makes_instance, may_make_data, may_make_key, only_reports, result_name, takes_lock,
};
pub(super) use self::keys::{GUESSES, is_whole_key, names_family};
pub(super) use self::receivers::{
    continues_other_word, is_cache, is_container_method, is_example, is_plain_command, is_pool, is_result_type,
    is_store, is_telling_type, is_wrapper_type, mentions_redis, names_client, names_client_class, names_pipeline,
    names_redis_key,
};
pub(super) use self::settings::{
    describes_code, holds_settings, is_config, is_config_field, is_prefix, is_queue, is_secret, is_settings_file,
    keeps_its_default, may_configure_redis, stage_of,
};
pub(super) use self::texts::{is_code, is_description, is_flag, is_message, is_script, is_sentinel};
pub(super) use self::values::{
    attribute_name, is_category, is_expiry_claim, is_expiry_date, is_expiry_option, is_id, is_lifetime, is_split_text,
    is_ttl, is_vague, noun_of, unit_named,
};

pub(super) use self::population::{is_input, is_record_id, population_named, reads_file};
pub(super) use self::purpose::is_lock;
pub(super) use self::wrapped::wrapped_method;

/// Asserts that a predicate holds for each of some texts, and for none of the others.
#[cfg(test)]
#[track_caller]
fn assert_tells(predicate: impl Fn(&str) -> bool, yes: &[&str], no: &[&str]) {
    yes.iter().for_each(|text| assert!(predicate(text), "`{text}` should fit"));
    no.iter().for_each(|text| assert!(!predicate(text), "`{text}` should not fit"));
}
