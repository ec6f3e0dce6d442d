//! A pattern as a regular expression over bytes, in the syntax that the `regex` crate and Python share.

use super::{Hole, Part, Pattern};

impl Pattern {
    /// Has one group for each placeholder, and no anchors. It is plain ASCII without quotes or spaces, so it can stand
    /// in a string literal. `.` is meant to match every byte. `values_of` gives the values that a placeholder is
    /// limited to, if it is.
    pub fn expression<'v>(
        &self,
        values_of: impl Fn(&Hole) -> &'v [String],
        may_hold_colons: impl Fn(&Hole) -> bool,
    ) -> String {
        let group = |hole: &Hole| {
            let values = values_of(hole);
            let body = match () {
                () if !values.is_empty() => values.iter().map(|value| escaped(value)).collect::<Vec<_>>().join("|"),
                () if hole.is_integer => "-?[0-9]+".to_owned(),
                () if may_hold_colons(hole) => ".*".to_owned(),
                () => "[^:]+".to_owned(),
            };
            format!("({body})")
        };
        let parts = self.parts.iter().map(|part| match part {
            Part::Text(text) => escaped(text),
            Part::Hole(hole) => group(hole),
        });
        parts.collect()
    }
}

fn escaped(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b':' | b'_' | b'-' | b'/' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    };
    text.bytes().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(128))]

        #[test]
        fn any_text_matches_only_itself(before in any::<String>(), id in "[^:]{1,8}", after in any::<String>()) {
            let mut pattern = Pattern::literal(&before);
            pattern.push_hole(Hole::named("id"));
            pattern.push_text(&format!(":{after}"));
            let source = pattern.expression(|_| &[], |_| false);
            prop_assert!(source.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte)));

            let expression = regex::bytes::Regex::new(&format!("(?s-u)^{source}$")).unwrap();
            let (key, longer) = (format!("{before}{id}:{after}"), format!("{before}{id}:x:{after}"));
            prop_assert_eq!(&expression.captures(key.as_bytes()).unwrap()[1], id.as_bytes());
            prop_assert!(!expression.is_match(longer.as_bytes()));
        }
    }
}
