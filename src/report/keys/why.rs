//! `keys --why`: what inference made of one line.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::human::{nature, route};
use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::base::wording::{self, printable};
use crate::keyspace::{Key, Use};
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View, json};
use crate::trace::{Gap, Receiver, Sighting, Ttl};

/// What is said about one call or gap, as labelled facts.
struct Section {
    heading: String,
    facts: Vec<[String; 2]>,
}

impl Section {
    fn new(heading: String) -> Self {
        Self { heading, facts: Vec::new() }
    }

    fn add(&mut self, label: &str, fact: impl Into<String>) {
        self.facts.push([label.to_owned(), fact.into()]);
    }
}

pub(crate) fn human(analysis: &Analysis, line: Span, sightings: &[Sighting], view: &View) -> String {
    let project = analysis.project();
    let source: String = project.snippet(line).trim().chars().take(100).collect();
    let layout = [Column::left(2).at_least(8).painted(DIM), Column::left(1)];
    let sections = sections(analysis, line, sightings, view).into_iter();
    let sections = sections.map(|it| {
        format!("\n{}\n{}", view.paint(BOLD, &printable(&it.heading)), columns::render(&layout, it.facts, view))
    });
    format!("{}  {}\n{}", view.line(project, line), printable(&source), sections.collect::<String>())
}

pub(crate) fn json(analysis: &Analysis, line: Span, sightings: &[Sighting], view: &View) -> String {
    let place = view.place(analysis.project(), line);
    let section = |section: Section| {
        let facts: Vec<_> = section.facts.iter().map(|[label, text]| json!({ "label": label, "text": text })).collect();
        json!({ "heading": section.heading, "facts": facts })
    };
    let sections: Vec<Value> = sections(analysis, line, sightings, view).into_iter().map(section).collect();
    json::document(
        &json!({ "version": json::VERSION, "path": place.path, "line": place.start.line, "sections": sections }),
    )
}

fn sections(analysis: &Analysis, line: Span, sightings: &[Sighting], view: &View) -> Vec<Section> {
    let keyspace = &analysis.keyspace;
    let is_on_line =
        |span: &Span| span.file == line.file && span.start <= line.end && line.start < span.end.max(span.start + 1);
    let named = keyspace.keys.iter().flat_map(|key| key.uses.iter().map(move |it| (Some(key), it)));
    let mut uses: Vec<_> = named.chain(keyspace.unresolved.iter().map(|it| (None, it))).collect();
    uses.retain(|(_, it)| places_of(it).chain(&it.sources).any(is_on_line));

    let mut sections: Vec<_> = uses.iter().map(|&(key, it)| command(analysis, key, it, view)).collect();
    let is_explained =
        |sighting: &&Sighting| uses.iter().any(|(_, it)| places_of(it).any(|place| place.start == sighting.site.start));
    sections.extend(sightings.iter().filter(|it| !is_explained(it) && it.receiver != Receiver::Plain).map(other_call));
    let is_on_the_way = |gap: &&Gap| {
        let is_met = |(key, it): &(Option<&Key>, &Use)| {
            places_of(it).any(|place| *place == gap.span)
                || key.iter().flat_map(|key| &key.gaps).chain(it.trace.cut_for(it)).any(|own| own.span == gap.span)
        };
        is_on_line(&gap.span) || uses.iter().any(is_met)
    };
    let is_empty = sections.is_empty();
    sections.extend(keyspace.gaps.iter().filter(is_on_the_way).map(|gap| describe_gap(analysis, gap, view)));
    if is_empty {
        sections.insert(0, nothing(analysis, line));
    }
    let mut seen = FxHashSet::default();
    sections.retain(|section| seen.insert((section.heading.clone(), section.facts.clone())));
    sections
}

fn places_of(it: &Use) -> impl Iterator<Item = &Span> {
    it.call.route()
}

fn command(analysis: &Analysis, key: Option<&Key>, it: &Use, view: &View) -> Section {
    let name = it.call.command.name;
    let mut section =
        Section::new(key.map_or(format!("{name} of an unknown key"), |key| format!("{name} {}", key.pattern)));
    section.add("receiver", format!("a {} client", it.call.library.name()));
    section.add(
        "command",
        format!("{name}, at {}{}", view.line(analysis.project(), it.anchor), route(analysis, it, view)),
    );
    let pattern = key.map_or(&it.key, |key| &key.pattern);
    let holes = pattern.holes().map(|hole| format!("; {{{}}} {}", hole.name, nature(hole.nature)));
    section.add("key", format!("{pattern}{}", holes.collect::<String>()));
    let own = match it.call.ttl {
        Ttl::Given(ttl) => {
            let length = ttl.millis.map_or("one of unknown length".to_owned(), wording::duration);
            format!(
                "this call gives {length}{}",
                if ttl.is_optional { ", unless that is none at run time" } else { "" }
            )
        }
        Ttl::None | Ttl::Omitted => "this call gives none".to_owned(),
    };
    let overall =
        key.filter(|key| key.is_stored()).map(|key| format!("; over all its writes: {}", key.lifetime_text()));
    section.add("TTL", own + &overall.unwrap_or_default());
    if it.is_dormant {
        section.add("reached", "by no caller in the project");
    }
    if key.is_none() {
        section.add("help", "name the key with a `keylint: key[pattern]` comment on the call");
    }
    section
}

fn other_call(sighting: &Sighting) -> Section {
    let mut section = Section::new(format!("`{}` sends no command that keylint can see", sighting.method));
    section.add(
        "receiver",
        match &sighting.receiver {
            Receiver::Client(library) => format!("a {} client", library.name()),
            Receiver::Class(name) => format!("the project's `{name}`"),
            Receiver::Foreign(path) => format!("`{path}`, from outside the project"),
            Receiver::Plain | Receiver::Unknown => {
                "unknown: no client flows into it, and its type is not declared".to_owned()
            }
        },
    );
    match &sighting.receiver {
        Receiver::Unknown if sighting.may_be_command => {
            section.add("help", "if it is a client, declare its type with an annotation")
        }
        Receiver::Foreign(path) => {
            section.add(
                "help",
                format!("if it uses Redis, describe `{path}.{}` under `[wrappers]` in keylint.toml", sighting.method),
            );
        }
        _ => {}
    }
    section
}

fn describe_gap(analysis: &Analysis, gap: &Gap, view: &View) -> Section {
    let mut section = Section::new(format!("Gap at {}", view.line(analysis.project(), gap.span)));
    section.add("cause", gap.cause.text());
    if !gap.keys.is_empty() {
        section.add("keys", wording::listed(&gap.keys.iter().map(ToString::to_string).collect::<Vec<_>>()));
    }
    section.add("help", gap.cause.remedy());
    section
}

fn nothing(analysis: &Analysis, line: Span) -> Section {
    let mut section = Section::new("No Redis call was found on this line".to_owned());
    let location = analysis.project().file(line.file).location();
    match analysis.skipped.iter().find(|skipped| skipped.location == location) {
        Some(skipped) => section.add("skipped", &skipped.reason),
        None => section.add(
            "help",
            "if it calls a function from outside that uses Redis, describe that under `[wrappers]` in keylint.toml",
        ),
    }
    section
}
