//! `keylint explain`.

use clap::Args;

use super::shared::{Outcome, Terminal};
use crate::base::error::{Error, Result};
use crate::base::mistake::did_you_mean;
use crate::report::BOLD;
use crate::report::columns::{self, Column};
use crate::rules::{RULES, TOPICS, summary_of};

/// Both lists start their summaries in the same place.
const RULE_COLUMNS: [Column; 3] = [Column::left(2).at_least(23), Column::left(1).at_least(8), Column::left(1)];
const TOPIC_COLUMNS: [Column; 2] = [Column::left(2).at_least(32), Column::left(1)];

#[derive(Args)]
pub(super) struct Arguments {
    /// A rule or a topic
    name: Option<String>,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let view = terminal.view();
    let Some(name) = &arguments.name else {
        let rules = RULES.iter().map(|rule| [rule.name, rule.level.map_or("off", |it| it.name()), rule.summary()]);
        let rules = columns::render(&RULE_COLUMNS, rules, &view);
        let topics = TOPICS.iter().map(|(name, page)| [*name, summary_of(page)]);
        let topics = columns::render(&TOPIC_COLUMNS, topics, &view);
        terminal.print(&format!(
            "{}\n{rules}\n{}\n{topics}",
            view.paint(BOLD, "Rules"),
            view.paint(BOLD, "What no rule can see")
        ))?;
        return Ok(Outcome::Clean);
    };
    let pages = || RULES.iter().map(|rule| (rule.name, rule.page)).chain(TOPICS.iter().copied());
    let Some((_, page)) = pages().find(|(known, _)| known == name) else {
        let close = did_you_mean(name, pages().map(|(name, _)| name));
        let help = close.map_or("`keylint explain` lists them".to_owned(), |close| format!("did you mean `{close}`?"));
        return Err(Error::new(format!("there is no rule or topic `{name}`")).help(help));
    };
    let mut is_code = false;
    let lines = page.lines().map(|line| {
        is_code ^= line.starts_with("```");
        if line.starts_with('#') && !is_code { view.paint(BOLD, line) + "\n" } else { format!("{line}\n") }
    });
    terminal.print(&lines.collect::<String>())?;
    Ok(Outcome::Clean)
}
