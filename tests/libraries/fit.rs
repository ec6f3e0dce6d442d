//! Holds a real key against the report of `keys`.

use regex::Regex;
use serde_json::Value;

/// The most specific pattern of that type that matches.
pub fn fitting_key<'a>(report: &'a Value, name: &str, data_type: &str) -> Option<&'a Value> {
    let keys = report["keys"].as_array().unwrap().iter();
    keys.filter(|key| key["type"] == data_type && matches(key, name)).max_by_key(|key| fixed_text(key).len())
}

pub fn allows_ttl(key: &Value, has_ttl: bool) -> bool {
    key["ttl"] == "sometimes" || key["ttl"] == if has_ttl { "always" } else { "never" }
}

pub fn pattern(key: &Value) -> &str {
    key["pattern"].as_str().unwrap()
}

fn fixed_text(key: &Value) -> String {
    Regex::new(r"\{\w+\}").unwrap().replace_all(pattern(key), "").into_owned()
}

fn matches(key: &Value, name: &str) -> bool {
    let pieces = Regex::new(r"\{\{|\{\w+\}|[^{]+").unwrap();
    let pieces = pieces.find_iter(pattern(key)).map(|piece| match piece.as_str() {
        "{{" => r"\{".to_owned(),
        placeholder if placeholder.starts_with('{') => ".+".to_owned(),
        fixed => regex::escape(fixed),
    });
    // A pattern shows a control character as an escape.
    let shown: String =
        name.chars().map(|c| if c.is_control() { format!("\\x{:02x}", c as u32) } else { c.into() }).collect();
    Regex::new(&format!("^{}$", pieces.collect::<String>())).unwrap().is_match(&shown)
}
