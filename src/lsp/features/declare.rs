//! A schema entry for a key that is known only from the code.

use super::suppress::line_ending;
use crate::analysis::Analysis;
use crate::base::source::shared_ends;
use crate::base::source::{FileId, Span};
use crate::base::wording;
use crate::keyspace::{Key, Lifetime};
use crate::project::CONFIG_NAME;
use crate::rules::finding::Edit;

/// The file that declares the most similar key, else `keylint.toml`. None if that has to be created.
pub(super) fn file_for(analysis: &Analysis, key: &Key) -> Option<FileId> {
    let pattern = key.pattern.to_string();
    let nearest = analysis.schema.keys.iter().max_by_key(|it| shared_ends(&it.pattern.to_string(), &pattern).0);
    nearest.map(|declaration| declaration.span.file).or_else(|| analysis.project().find(CONFIG_NAME))
}

/// None if the file cannot take another table, as when `keys` is written inline.
pub(super) fn edit(analysis: &Analysis, key: &Key, file: FileId) -> Option<Edit> {
    let before = analysis.project().file(file).text_or_empty();
    let gap = match before {
        "" => "",
        _ if before.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    let text = format!("{gap}{}", table(analysis, key)).replace('\n', line_ending(before));
    format!("{before}{text}").parse::<toml::Table>().ok()?;
    Some(Edit { span: Span::new(file, before.len()..before.len()), text })
}

/// Says only what the code proves. In particular, a missing TTL is not declared to be meant.
pub(super) fn table(analysis: &Analysis, key: &Key) -> String {
    let settings = [
        ("type", key.data_type.map(|it| it.name().to_owned())),
        ("ttl", key.ttl_millis.filter(|millis| *millis > 0 && key.lifetime == Lifetime::Always).map(wording::duration)),
        ("store", (key.store > 0).then(|| analysis.config.stores[key.store].name.clone())),
    ];
    let quoted = |text: String| toml_edit::Key::new(text).display_repr().into_owned();
    let lines =
        settings.into_iter().filter_map(|(name, value)| Some(format!("{name} = {}\n", toml::Value::from(value?))));
    format!("[keys.{}]\n{}", quoted(key.pattern.to_string()), lines.collect::<String>())
}
