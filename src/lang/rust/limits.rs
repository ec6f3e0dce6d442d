//! Refuses input on which syn's recursive parser would overflow its stack.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Any token may open a level of recursion, until a comma or the end of a statement closes them all.
const MAX_WEIGHT: usize = 6000;
const BRACKET_WEIGHT: usize = 16;
/// `<` and `|` open lists whose commas close nothing.
const LIST_WEIGHT: usize = 8;

struct Level {
    tokens: std::iter::Peekable<proc_macro2::token_stream::IntoIter>,
    outer: usize,
    run: usize,
    lists: usize,
}

pub(super) fn check_nesting(tokens: &TokenStream) -> Result<(), String> {
    let level = |tokens: TokenStream, outer| Level { tokens: tokens.into_iter().peekable(), outer, run: 0, lists: 0 };
    let mut levels = vec![level(tokens.clone(), 0)];
    while let Some(current) = levels.last_mut() {
        let Some(token) = current.tokens.next() else {
            levels.pop();
            continue;
        };
        current.run += 1;
        let weight = current.outer + current.run + current.lists;
        if weight > MAX_WEIGHT {
            return Err(format!("line {}: nested or chained too deeply", token.span().start().line));
        }
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => (current.run, current.lists) = (0, 0),
                ',' => current.run = 0,
                '<' => current.lists += LIST_WEIGHT,
                '|' => current.lists += 1,
                '>' => current.lists = current.lists.saturating_sub(LIST_WEIGHT),
                // Attributes, which doc comments are, come in long flat runs.
                '#' => {
                    drop(current.tokens.next_if(|next| matches!(next, TokenTree::Punct(bang) if bang.as_char() == '!')))
                }
                _ => {}
            },
            TokenTree::Group(group) => {
                let starts_anew = match current.tokens.peek() {
                    Some(TokenTree::Ident(next)) => {
                        next != "else" && next != "as" && group.delimiter() == Delimiter::Brace
                    }
                    Some(TokenTree::Punct(next)) => next.as_char() == '#',
                    Some(TokenTree::Literal(_)) => true,
                    _ => false,
                };
                if starts_anew {
                    (current.run, current.lists) = (0, 0);
                }
                levels.push(level(group.stream(), weight + BRACKET_WEIGHT));
            }
            _ => {}
        }
    }
    Ok(())
}
