//! `[rules]` and `[per-path]`, checked against the table of rules.

use std::collections::BTreeMap;
use std::slice;

use globset::GlobSet;
use regex::Regex;

use super::syntax::{Choice, Entries, Form, Kind, Located, Scalar, choose};
use super::units::{Bytes, Text, Time, Whole};
use super::{Mistake, Problem, globs};
use crate::finding::Severity;
use crate::rules::{OptionDefault, RULES, Rule};
use crate::source::FileId;

pub(super) type RulesTable = Entries<Located<Form<Entries<Located<Scalar>>>>>;
pub(super) type PerPathTable = Entries<RulesTable>;

pub(super) const LEVEL: &str = "level";

/// `None` is off.
pub(super) type Level = Option<Severity>;

impl Choice for Level {
    const WHAT: &'static str = "level";

    fn choices() -> impl Iterator<Item = (&'static str, Self)> {
        let on = [("info", Severity::Info), ("warning", Severity::Warning), ("error", Severity::Error)];
        [("off", None)].into_iter().chain(on.map(|(name, severity)| (name, Some(severity))))
    }
}

type Levels = BTreeMap<&'static str, Level>;

#[derive(Debug, Clone, Default)]
pub(super) struct RuleSettings {
    levels: Levels,
    per_path: Vec<(GlobSet, Levels)>,
    options: Vec<ConfiguredOption>,
}

#[derive(Debug, Clone)]
struct ConfiguredOption {
    rule: &'static str,
    name: &'static str,
    value: OptionValue,
}

#[derive(Debug, Clone)]
enum OptionValue {
    Number(u64),
    Text(String),
    Regex(Regex),
}

impl RuleSettings {
    pub(super) fn read(file: FileId, rules: &RulesTable, per_path: &PerPathTable) -> Result<Self, Mistake> {
        let mut options = Vec::new();
        let levels = read_levels(file, rules, |rule, name, value| {
            options.push(read_option(file, rule, name, value)?);
            Ok(())
        })?;
        let refuse_option = |_: &Rule, name: &Located<String>, _: &Located<Scalar>| {
            Err(Mistake::new(name.span(file), "[per-path] sets only levels").help("set a rule's options under [rules]"))
        };
        let per_path = per_path
            .iter()
            .map(|(glob, rules)| {
                Ok((globs::trees(file, slice::from_ref(glob))?, read_levels(file, rules, refuse_option)?))
            })
            .collect::<Result<_, Mistake>>()?;
        Ok(Self { levels, per_path, options })
    }

    pub(super) fn level(&self, rule: &str, path: &str) -> Option<Level> {
        let mut latest_first = self.per_path.iter().rev();
        let for_path = latest_first.find_map(|(paths, levels)| levels.get(rule).filter(|_| paths.is_match(path)));
        for_path.or_else(|| self.levels.get(rule)).copied()
    }

    pub(super) fn number(&self, rule: &str, option: &str) -> u64 {
        if let Some(OptionValue::Number(number)) = self.option(rule, option) {
            return *number;
        }
        let default = default_number(rule, option);
        debug_assert!(default.is_some(), "`{rule}` has no numeric option `{option}`");
        default.unwrap_or(0)
    }

    pub(super) fn text(&self, rule: &str, option: &str) -> Option<&str> {
        match self.option(rule, option)? {
            OptionValue::Text(text) => Some(text),
            OptionValue::Regex(regex) => Some(regex.as_str()),
            OptionValue::Number(_) => None,
        }
    }

    pub(super) fn regex(&self, rule: &str, option: &str) -> Option<&Regex> {
        match self.option(rule, option)? {
            OptionValue::Regex(regex) => Some(regex),
            OptionValue::Number(_) | OptionValue::Text(_) => None,
        }
    }

    fn option(&self, rule: &str, name: &str) -> Option<&OptionValue> {
        self.options.iter().find(|option| option.rule == rule && option.name == name).map(|option| &option.value)
    }
}

fn default_number(rule: &str, option: &str) -> Option<u64> {
    let rule = RULES.iter().find(|known| known.name == rule)?;
    match rule.options.iter().find(|known| known.name == option)?.default {
        OptionDefault::Count(number) | OptionDefault::Bytes(number) | OptionDefault::Seconds(number) => Some(number),
        OptionDefault::Text | OptionDefault::Regex | OptionDefault::OneOf(_) => None,
    }
}

fn read_levels(
    file: FileId,
    table: &RulesTable,
    mut on_option: impl FnMut(&Rule, &Located<String>, &Located<Scalar>) -> Result<(), Mistake>,
) -> Result<Levels, Mistake> {
    let mut levels = Levels::new();
    for (name, setting) in table.iter() {
        let rule = RULES.iter().find(|rule| rule.name == name.value).ok_or_else(|| {
            let problem = Problem::unknown("rule", name, RULES.iter().map(|rule| rule.name));
            problem.or_help("`keylint explain` lists the rules").at(name.span(file))
        })?;
        match &setting.value {
            Form::Short(level) => {
                levels.insert(rule.name, Level::read_at(level, setting.span(file))?);
            }
            Form::Table(entries) => {
                for (name, value) in entries.iter() {
                    if name.value == LEVEL {
                        levels.insert(rule.name, Level::read_at(value, value.span(file))?);
                    } else {
                        on_option(rule, name, value)?;
                    }
                }
            }
        }
    }
    Ok(levels)
}

fn read_option(
    file: FileId,
    rule: &Rule,
    name: &Located<String>,
    written: &Located<Scalar>,
) -> Result<ConfiguredOption, Mistake> {
    let option = rule.options.iter().find(|option| option.name == name.value).ok_or_else(|| {
        let known = [LEVEL].into_iter().chain(rule.options.iter().map(|option| option.name));
        Problem::unknown(&format!("{} option", rule.name), name, known).at(name.span(file))
    })?;
    let value = match option.default {
        OptionDefault::Count(_) => Whole::read(written).map(OptionValue::Number),
        OptionDefault::Bytes(_) => Bytes::read(written).map(OptionValue::Number),
        OptionDefault::Seconds(_) => Time::read(written).map(|time| OptionValue::Number(time.as_secs())),
        OptionDefault::Text => Text::read(written).map(OptionValue::Text),
        OptionDefault::Regex => read_regex(written).map(OptionValue::Regex),
        OptionDefault::OneOf(names) => {
            let choices = names.iter().map(|name| (*name, OptionValue::Text((*name).to_owned())));
            choose(option.name, written, choices.collect())
        }
    };
    let value = value.map_err(|problem| problem.at(written.span(file)))?;
    Ok(ConfiguredOption { rule: rule.name, name: option.name, value })
}

fn read_regex(written: &Scalar) -> Result<Regex, Problem> {
    Regex::new(&Text::read(written)?).map_err(|error| {
        // The lines before the last redraw the expression, which the report already shows.
        let report = error.to_string();
        let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Problem::new(format!("invalid regular expression: {cause}"))
    })
}
