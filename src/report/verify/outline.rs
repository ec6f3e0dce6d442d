//! What the report says to a person, in whichever format: totals, ranked tables and notes.

use super::{Family, Report, escaped, origin, owner, percent};
use crate::base::wording::{bytes, counted, listed, number};
use crate::live::Advice;

const MOST_BIGGEST: usize = 5;

pub(super) struct Table {
    pub title: &'static str,
    pub columns: Vec<(&'static str, Kind)>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Figure,
    /// A pattern or a key's name.
    Name,
    Text,
    /// Sentences, with names between backticks.
    Prose,
}

impl Report<'_> {
    pub(super) fn title(&self) -> String {
        let (survey, facts) = (self.survey, &self.survey.facts);
        let version = facts.version.as_deref().unwrap_or("a server of unknown version");
        let cluster = format!(", a cluster of {}", counted(survey.primaries as u64, "primary"));
        let source = if facts.is_dump { "in a dump of" } else { "on" };
        format!("Store {}, {source} {version}{}", survey.store.name, if facts.is_cluster { &cluster } else { "" })
    }

    pub(super) fn totals(&self) -> Vec<(&'static str, String)> {
        let (survey, facts) = (self.survey, &self.survey.facts);
        let keys = counted(survey.total_keys - survey.expired, "key");
        let mut lines = match survey.bytes() {
            Some((total, explained)) => vec![
                ("total", format!("{} in {keys}", bytes(total))),
                (
                    "explained",
                    format!("{} of the bytes are traced to code, a library or a schema", percent(explained, total)),
                ),
            ],
            None => vec![("total", keys)],
        };
        if survey.sampled < survey.total_keys - survey.expired {
            let share = percent(survey.sampled, survey.total_keys - survey.expired);
            lines.push(("sample", format!("{} ({share})", counted(survey.sampled, "key"))));
        }
        match facts.memory {
            Some(memory) if facts.is_dump => {
                lines.push(("memory", format!("{} used when it was saved, with the server's own", bytes(memory.used))));
            }
            Some(memory) => {
                let limit = if memory.limit > 0 {
                    format!("of {}", bytes(memory.limit))
                } else {
                    "with no maxmemory".to_owned()
                };
                lines.push(("memory", format!("{} used {limit}", bytes(memory.used))));
                let (ratio, resident, gaps) =
                    (memory.fragmentation_ratio(), bytes(memory.resident), bytes(memory.fragmented));
                lines.push((
                    "fragmentation",
                    format!("{ratio:.2}: {resident} resident, {gaps} of it in the allocator's gaps"),
                ));
            }
            None => {}
        }
        lines.extend(facts.eviction_policy.clone().map(|policy| ("eviction", policy)));
        lines
    }

    /// Without the tables and the columns that would be empty.
    pub(super) fn tables(&self) -> Vec<Table> {
        let mut tables = vec![self.ranking(), self.what_to_do(), self.surprises(), self.biggest()];
        tables.retain(|table| !table.rows.is_empty());
        for table in &mut tables {
            for column in (0..table.columns.len()).rev() {
                if table.rows.iter().all(|row| row[column].is_empty()) {
                    table.columns.remove(column);
                    table.rows.iter_mut().for_each(|row| drop(row.remove(column)));
                }
            }
        }
        tables
    }

    fn ranking(&self) -> Table {
        let (families, total) = (self.families(), self.survey.bytes().map(|(total, _)| total));
        let has_databases =
            families.iter().any(|it| it.tally.databases != families[0].tally.databases || it.tally.databases.len() > 1);
        let row = |family @ Family { pattern, tally, subject }: &Family| {
            let databases: Vec<_> = tally.databases.iter().filter(|_| has_databases).map(i64::to_string).collect();
            vec![
                tally.bytes.map(|it| bytes(it) + if tally.has_stored_size { "*" } else { "" }).unwrap_or_default(),
                tally.bytes.zip(total).map(|(own, total)| percent(own, total)).unwrap_or_default(),
                format!("{}{}", if tally.is_exact { "" } else { "~" }, number(tally.count)),
                tally
                    .without_ttl
                    .map(|keys| percent(tally.count.saturating_sub(keys), tally.count))
                    .unwrap_or_default(),
                pattern.to_string(),
                databases.join(", "),
                self.writer(family),
                subject.and_then(owner).unwrap_or_default().to_owned(),
            ]
        };
        let figures = ["Bytes", "Share", "Keys", "With TTL"].map(|heading| (heading, Kind::Figure));
        let words =
            [("Pattern", Kind::Name), ("Database", Kind::Text), ("Written by", Kind::Text), ("Owner", Kind::Text)];
        Table { title: "Families", columns: [figures, words].concat(), rows: families.iter().map(row).collect() }
    }

    fn writer(&self, family: &Family) -> String {
        let Some(subject) = family.subject else { return "unexplained".to_owned() };
        let (role, span) = origin(subject);
        let place = self.view.line(subject.analysis.project(), span);
        match subject.key.library() {
            Some(title) => format!("{title}, set up at {place}"),
            None if role == "written" => place,
            None => format!("only {role}, at {place}"),
        }
    }

    fn what_to_do(&self) -> Table {
        let row = |Advice { project, finding, saving, is_most }: &Advice| {
            vec![
                format!("{}{}", if *is_most { "up to " } else { "" }, bytes(*saving)),
                self.view.line(project, finding.span),
                finding.rule.to_owned(),
                finding.message.clone(),
                finding.help.clone(),
            ]
        };
        let columns = vec![
            ("Saves", Kind::Figure),
            ("Place", Kind::Text),
            ("Rule", Kind::Text),
            ("Finding", Kind::Prose),
            ("Remedy", Kind::Prose),
        ];
        Table { title: "What to do", columns, rows: self.advice.iter().map(row).collect() }
    }

    fn surprises(&self) -> Table {
        let surprises = self.survey.surprises().into_iter();
        let rows =
            surprises.map(|it| vec![it.bytes.map(bytes).unwrap_or_default(), it.pattern.to_string(), it.message]);
        let columns = vec![("Bytes", Kind::Figure), ("Pattern", Kind::Name), ("Found", Kind::Text)];
        Table { title: "Surprises", columns, rows: rows.collect() }
    }

    fn biggest(&self) -> Table {
        let mut keys: Vec<_> = self.families().into_iter().flat_map(|family| &family.tally.biggest).collect();
        keys.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        let rows = keys
            .into_iter()
            .take(MOST_BIGGEST)
            .map(|(name, size)| vec![bytes(*size), format!("\"{}\"", escaped(name))]);
        let is_whole = self.survey.sampled >= self.survey.total_keys;
        let title = if is_whole { "Biggest keys" } else { "Biggest keys in the sample" };
        Table { title, columns: vec![("Bytes", Kind::Figure), ("Key", Kind::Name)], rows: rows.collect() }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let survey = self.survey;
        let refusals = survey.missing.iter().map(|missing| {
            let extent = if missing.is_partial { " for some keys" } else { "" };
            format!("{} was refused{extent}. Missing: {}.", missing.command, missing.lacks)
        });
        let mut notes: Vec<_> = refusals.collect();
        if self.families().iter().any(|family| family.tally.has_stored_size) {
            notes.push(
                "A size with a * is what a module stored in the dump. In memory it may be several times that."
                    .to_owned(),
            );
        }
        if survey.expired > 0 {
            notes.push(format!(
                "About {} have expired and wait to be removed. They are not counted.",
                counted(survey.expired, "more key")
            ));
        }
        if !survey.left_out.is_empty() {
            let others: Vec<_> = survey
                .left_out
                .iter()
                .map(|(it, keys)| format!("{} in database {it}", counted(*keys, "key")))
                .collect();
            notes.push(format!("Left out: {}. `--all-databases` counts them.", listed(&others)));
        }
        notes.extend(self.notes_on_server());
        notes
    }

    fn notes_on_server(&self) -> Vec<String> {
        let (facts, priced, configured) = (&self.survey.facts, self.survey.model, self.survey.store.model);
        let mut notes = Vec::new();
        match () {
            () if facts.is_imitation => notes.push(format!(
                "This server only imitates Redis, and is unmodelled. keylint's own prices here are for {}.",
                priced.release.label()
            )),
            () if !facts.is_identified => {
                notes.push(format!("The server's version is not known. Prices are for {}.", priced.release.label()))
            }
            () if !priced.release.is_measured() => {
                notes.push(format!(
                    "{} is priced with the nearest measured layout, that of {}.",
                    priced.release, priced.server
                ));
            }
            () => {}
        }
        if priced.server != configured.server {
            notes.push(format!(
                "Prices here are for {}, but `check` and `cost` assume {}: set `server`.",
                priced.release, configured.release
            ));
        }
        notes
    }
}
