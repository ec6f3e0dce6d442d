//! `[rules]` and `[per-path]`, checked against the table of rules.

use std::collections::BTreeMap;
use std::{ptr, slice};

use globset::GlobSet;
use regex::Regex;

use super::globs;
use super::rule_options::{Measure, NumberOption, RuleOption, RuleSpec, TextForm, TextOption};
use crate::base::Severity;
use crate::base::mistake::{Mistake, Problem};
use crate::base::source::FileId;
use crate::project::values::syntax::{Choice, Entries, Form, Kind, Located, Scalar, choose};
use crate::project::values::units::{Bytes, Text, Time, Whole};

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
    numbers: Vec<(&'static NumberOption, u64)>,
    texts: Vec<(&'static TextOption, String)>,
    regexes: Vec<(&'static TextOption, Regex)>,
}

impl RuleSettings {
    pub(super) fn read(
        file: FileId,
        known: &[RuleSpec],
        rules: &RulesTable,
        per_path: &PerPathTable,
    ) -> Result<Self, Mistake> {
        let mut settings = Self::default();
        let levels =
            read_levels(file, known, rules, |rule, name, value| settings.read_option(file, rule, name, value))?;
        let refuse_option = |_: &RuleSpec, name: &Located<String>, _: &Located<Scalar>| {
            Err(Mistake::new(name.span(file), "[per-path] sets only levels").help("set a rule's options under [rules]"))
        };
        let per_path = per_path
            .iter()
            .map(|(glob, rules)| {
                Ok((globs::trees(file, slice::from_ref(glob))?, read_levels(file, known, rules, refuse_option)?))
            })
            .collect::<Result<_, Mistake>>()?;
        Ok(Self { levels, per_path, ..settings })
    }

    fn read_option(
        &mut self,
        file: FileId,
        rule: &RuleSpec,
        name: &Located<String>,
        written: &Located<Scalar>,
    ) -> Result<(), Mistake> {
        let option = rule.options.iter().find(|option| option.name() == name.value).ok_or_else(|| {
            let known = [LEVEL].into_iter().chain(rule.options.iter().map(|option| option.name()));
            Problem::unknown(&format!("{} option", rule.name), name, known).at(name.span(file))
        })?;
        self.set(*option, written).map_err(|problem| problem.at(written.span(file)))
    }

    fn set(&mut self, option: RuleOption, written: &Scalar) -> Result<(), Problem> {
        match option {
            RuleOption::Number(option) => {
                let number = match option.measure {
                    Measure::Count => Whole::read(written)?,
                    Measure::Bytes => Bytes::read(written)?,
                    Measure::Seconds => Time::read(written)?.as_secs(),
                };
                self.numbers.push((option, number));
            }
            RuleOption::Text(option) => match option.form {
                TextForm::Any => self.texts.push((option, Text::read(written)?)),
                TextForm::Regex => self.regexes.push((option, read_regex(written)?)),
                TextForm::OneOf(names) => {
                    let choices = names.iter().map(|&name| (name, name.to_owned())).collect();
                    self.texts.push((option, choose(option.name, written, choices)?));
                }
            },
        }
        Ok(())
    }

    pub(super) fn number(&self, option: &NumberOption) -> u64 {
        value_of(&self.numbers, option).copied().unwrap_or(option.default)
    }

    pub(super) fn text(&self, option: &TextOption) -> Option<&str> {
        value_of(&self.texts, option).map(String::as_str)
    }

    pub(super) fn regex(&self, option: &TextOption) -> Option<&Regex> {
        value_of(&self.regexes, option)
    }

    pub(super) fn level(&self, rule: &str, path: &str) -> Option<Level> {
        let mut latest_first = self.per_path.iter().rev();
        let for_path = latest_first.find_map(|(paths, levels)| levels.get(rule).filter(|_| paths.is_match(path)));
        for_path.or_else(|| self.levels.get(rule)).copied()
    }
}

/// Two rules may each have an option of one name, so an option is known by its address.
fn value_of<'v, O, V>(configured: &'v [(&O, V)], option: &O) -> Option<&'v V> {
    configured.iter().find(|(known, _)| ptr::eq(*known, option)).map(|(_, value)| value)
}

fn read_levels(
    file: FileId,
    known: &[RuleSpec],
    table: &RulesTable,
    mut on_option: impl FnMut(&RuleSpec, &Located<String>, &Located<Scalar>) -> Result<(), Mistake>,
) -> Result<Levels, Mistake> {
    let mut levels = Levels::new();
    for (name, setting) in table.iter() {
        let rule = known.iter().find(|rule| rule.name == name.value).ok_or_else(|| {
            let problem = Problem::unknown("rule", name, known.iter().map(|rule| rule.name));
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

fn read_regex(written: &Scalar) -> Result<Regex, Problem> {
    Regex::new(&Text::read(written)?).map_err(|error| {
        // Keep only the error's last line. The others repeat the expression, which the report already shows.
        let report = error.to_string();
        let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Problem::new(format!("invalid regular expression: {cause}"))
    })
}
