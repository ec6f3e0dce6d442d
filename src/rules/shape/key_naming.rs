use crate::project::config::rule_options::{RuleOption, TextForm, TextOption};
use crate::redis::pattern::Pattern;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] =
    &[RuleOption::Text(&SEPARATOR), RuleOption::Text(&CASE), RuleOption::Text(&NAMESPACE), RuleOption::Text(&REGEX)];
static SEPARATOR: TextOption = TextOption::new("separator", TextForm::Any, "What separates the parts of a key.");
static CASE: TextOption = TextOption::new(
    "case",
    TextForm::OneOf(&["lower", "upper", "snake", "kebab", "camel"]),
    "How fixed words are written.",
);
static NAMESPACE: TextOption = TextOption::new("namespace", TextForm::Any, "What every key starts with.");
static REGEX: TextOption =
    TextOption::new("regex", TextForm::Regex, "What every pattern matches, with placeholders written as {name}.");

/// Characters that people use to separate the parts of a key.
const SEPARATORS: &[char] = &[':', '/', '.', '|', '#'];

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let own = context.stored().filter(|key| !key.declaration.as_ref().is_some_and(|it| it.external));
    let findings = own.filter_map(|key| {
        let (fault, help) = fault_of(context, &key.pattern)?;
        Some(context.on(key, format!("`{}` {fault}", key.pattern)).help(help))
    });
    findings.collect()
}

fn fault_of(context: &Context, pattern: &Pattern) -> Option<(String, String)> {
    let characters = || pattern.texts().flat_map(str::chars);
    if characters().any(|c| c.is_whitespace() || c.is_control()) {
        return Some((
            "has whitespace or a control character in it".to_owned(),
            "use `:` or `_`, so that the key can be typed and logged as it is".to_owned(),
        ));
    }
    let separator = context.config.text(&SEPARATOR);
    if let Some((wanted, found)) = separator
        .and_then(|wanted| Some((wanted, characters().find(|&c| SEPARATORS.contains(&c) && !wanted.contains(c))?)))
    {
        return Some((
            format!("is separated by `{found}`"),
            format!("this project separates the parts of a key by `{wanted}`"),
        ));
    }
    let is_boundary = |c: char| SEPARATORS.contains(&c) || separator.is_some_and(|separator| separator.contains(c));
    if let Some(case) = context.config.text(&CASE)
        && let Some(word) = pattern.texts().flat_map(|text| text.split(is_boundary)).find(|word| !has_case(word, case))
    {
        return Some((
            format!("has `{word}`, which is not in {case} case"),
            format!("this project writes keys in {case} case"),
        ));
    }
    let written = pattern.to_string();
    // A leading placeholder that is configuration may well be the namespace.
    let is_configured =
        matches!(pattern.parts().first(), Some(crate::redis::pattern::Part::Hole(hole)) if !hole.varies());
    if let Some(namespace) =
        context.config.text(&NAMESPACE).filter(|namespace| !written.starts_with(namespace) && !is_configured)
    {
        return Some(("is outside the project's namespace".to_owned(), format!("start it with `{namespace}`")));
    }
    let regex = context.config.regex(&REGEX).filter(|regex| !regex.is_match(&written))?;
    Some(("breaks the project's convention".to_owned(), format!("make it match `{regex}`")))
}

fn has_case(word: &str, case: &str) -> bool {
    let has_upper = word.contains(char::is_uppercase);
    match case {
        "upper" => !word.contains(char::is_lowercase),
        "snake" => !has_upper && !word.contains('-'),
        "kebab" => !has_upper && !word.contains('_'),
        "camel" => !word.contains(['_', '-']) && !word.starts_with(char::is_uppercase),
        _ => !has_upper,
    }
}
