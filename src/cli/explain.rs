//! `keylint explain`.

use clap::Args;

use super::shared::{Outcome, Terminal};
use crate::base::error::{Error, Result};
use crate::base::mistake::did_you_mean;
use crate::report::BOLD;
use crate::rules::{RULES, TOPICS, summary_of};

#[derive(Args)]
pub(super) struct Arguments {
    /// A rule or a topic
    name: Option<String>,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let view = terminal.view();
    let Some(name) = &arguments.name else {
        let rules = RULES.iter().map(|rule| {
            format!("  {:<24}{:<9}{}\n", rule.name, rule.level.map_or("off", |it| it.name()), rule.summary())
        });
        let topics = TOPICS.iter().map(|(name, page)| format!("  {name:<33}{}\n", summary_of(page)));
        let (rules, topics): (String, String) = (rules.collect(), topics.collect());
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
