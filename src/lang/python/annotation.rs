//! Reads an annotation from its text, which serves quoted annotations as well as plain ones.

use crate::base::words::first_word;
use crate::ir::Type;

const MAX_DEPTH: usize = 8;

pub(super) fn parse(text: &str) -> Type {
    union(&mut text.trim(), 0)
}

fn union(rest: &mut &str, depth: usize) -> Type {
    let mut members = vec![single(rest, depth)];
    while eat(rest, '|') {
        members.push(single(rest, depth));
    }
    if members.len() == 1 { members.remove(0) } else { Type::named(Type::UNION, members) }
}

fn single(rest: &mut &str, depth: usize) -> Type {
    let (mut path, mut arguments) = (Vec::new(), Vec::new());
    loop {
        skip_padding(rest);
        let word = first_word(rest);
        *rest = &rest[word.len()..];
        path.push(word.into());
        if word.is_empty() || !eat(rest, '.') {
            break;
        }
    }
    if depth < MAX_DEPTH && eat(rest, '[') {
        loop {
            arguments.push(union(rest, depth + 1));
            if !eat(rest, ',') || rest.trim_start().starts_with(']') {
                break;
            }
        }
        eat(rest, ']');
    }
    Type::new(path, arguments)
}

fn skip_padding(rest: &mut &str) {
    *rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '"', '\'', '(', ')']);
}

fn eat(rest: &mut &str, expected: char) -> bool {
    skip_padding(rest);
    rest.strip_prefix(expected).map(|after| *rest = after).is_some()
}
