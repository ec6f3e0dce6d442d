//! Holds the outline, which does not parse, against a parse of the whole file.

use std::path::{Path, PathBuf};

use super::outline::outline;
use super::tree::{self, Node};
use crate::base::source::FileId;
use crate::ir::{Code, ItemKind, Module};

/// Where each definition starts, and each statement that is directly in the file or in a class.
fn starts(node: &Node, lists_statements: bool, text: &str, found: &mut Vec<usize>) {
    for child in &node.children {
        let definition = match child.kind {
            "decorated_definition" => child.children.last(),
            "function_definition" | "class_definition" => Some(child),
            _ => None,
        };
        let is_text = matches!(child.children.as_slice(), [only] if only.kind == "string")
            && !text[child.range.clone()].starts_with(['a', 'b', 'f']);
        if definition.is_some() || lists_statements && !is_text {
            found.push(child.range.start);
        }
        match definition.and_then(|it| Some((it.child("block")?, it.kind == "class_definition"))) {
            Some((body, is_class)) => starts(body, is_class, text, found),
            None => starts(child, false, text, found),
        }
    }
}

/// None if they agree, or if the whole file does not parse.
fn disagreement(module: &Module) -> Option<String> {
    let whole = tree::parse(&module.text).filter(|tree| tree.error.is_none())?;
    let mut expected = Vec::new();
    starts(&whole.root, true, &module.text, &mut expected);
    expected.retain(|&start| !module.text[start..].starts_with(['#', '\\']));
    let is_text = |start: usize| module.text[start..].trim_start_matches(['r', 'u']).starts_with(['"', '\'']);
    expected.retain(|&start| !is_text(start));
    let outlined: Vec<_> =
        module.items[1..].iter().map(|item| item.span.start as usize).filter(|&start| !is_text(start)).collect();
    if let Some(at) = (0..expected.len().max(outlined.len())).find(|&at| expected.get(at) != outlined.get(at)) {
        return Some(format!("an item at byte {:?}, and a statement at {:?}", outlined.get(at), expected.get(at)));
    }
    let is_lost =
        |index: &u32| module.item(*index).kind != ItemKind::Scope && matches!(module.code(*index), Code::Nothing);
    let lost =
        (0..module.items.len() as u32).find(is_lost).map(|index| (module.item(index).span, "no code".to_owned()));
    lost.or(module.flaw.lock().unwrap().clone()).map(|(span, reason)| format!("{reason} at byte {}", span.start))
}

/// `KEYLINT_OUTLINE_FOLDER` names other code to check, such as unpacked packages.
#[test]
fn the_outline_has_the_items_that_a_whole_parse_has_and_each_parses_alone() {
    let fixtures = || Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let folder = std::env::var_os("KEYLINT_OUTLINE_FOLDER").map_or_else(fixtures, PathBuf::from);
    let files = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    let (mut checked, mut faults) = (0, Vec::new());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "py")) {
        let Ok(text) = std::fs::read_to_string(&file) else { continue };
        let module = outline(FileId(0), text.trim_start_matches('\u{feff}').into()).unwrap();
        faults.extend(disagreement(&module).map(|fault| format!("{}: {fault}", file.display())));
        checked += 1;
    }
    println!("{checked} files");
    assert!(checked > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
