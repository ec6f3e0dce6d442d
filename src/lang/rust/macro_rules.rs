//! Expands a `macro_rules!`: finds the first rule that an invocation fits, and fills in its body.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

/// Bounds the work of matching one invocation, and again that of writing what it gives.
const MAX_TOKENS: usize = 4000;

/// Each rule is what it matches and what it gives.
pub(super) struct Macro(Vec<(Vec<Piece>, Vec<Piece>)>);

enum Piece {
    Token(TokenTree),
    Group(Group, Vec<Piece>),
    /// Its name, and in a matcher its kind.
    Fragment(TokenTree, String),
    /// Its pieces, and the tokens between two turns.
    Repetition(Vec<Piece>, Vec<TokenTree>),
}

/// What the fragments of a matcher, or of one turn of a repetition in it, have matched.
#[derive(Default)]
struct Matched {
    fragments: Vec<(String, Vec<TokenTree>)>,
    repetitions: Vec<Vec<Matched>>,
}

impl Macro {
    pub fn parse(definition: TokenStream) -> Option<Self> {
        let groups: Vec<_> = definition
            .into_iter()
            .filter_map(|token| if let TokenTree::Group(it) = token { Some(it.stream()) } else { None })
            .collect();
        let rules = groups.chunks_exact(2).map(|rule| Some((pieces(&rule[0], true)?, pieces(&rule[1], false)?)));
        rules.collect::<Option<_>>().map(Self)
    }

    /// None if no rule fits, or if it takes too many tokens.
    pub fn expand(&self, invocation: &TokenStream) -> Option<TokenStream> {
        let mut budget = MAX_TOKENS;
        let (matched, body) = self.0.iter().find_map(|(matcher, body)| {
            let mut matched = Matched::default();
            matched.whole(matcher, invocation.clone(), &mut budget).map(|()| (matched, body))
        })?;
        fill(body, &[&matched], &mut { MAX_TOKENS })
    }
}

fn is_mark(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(it) if marks.contains(it.as_char()))
}

fn pieces(tokens: &TokenStream, is_matcher: bool) -> Option<Vec<Piece>> {
    let (mut tokens, mut found) = (tokens.clone().into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        found.push(match token {
            TokenTree::Group(group) => Piece::Group(group.clone(), pieces(&group.stream(), is_matcher)?),
            token if !is_mark(&token, "$") => Piece::Token(token),
            _ => match tokens.next()? {
                TokenTree::Group(group) => {
                    let separator = tokens.by_ref().take_while(|token| !is_mark(token, "*+?")).collect();
                    Piece::Repetition(pieces(&group.stream(), is_matcher)?, separator)
                }
                name if is_matcher => Piece::Fragment(name, tokens.nth(1)?.to_string()),
                name => Piece::Fragment(name, String::new()),
            },
        });
    }
    Some(found)
}

impl Matched {
    fn whole(&mut self, matcher: &[Piece], tokens: TokenStream, budget: &mut usize) -> Option<()> {
        let parser = |input: ParseStream| self.take(matcher, input, budget).ok_or_else(|| input.error("no match"));
        parser.parse2(tokens).ok()
    }

    fn take(&mut self, matcher: &[Piece], input: ParseStream, budget: &mut usize) -> Option<()> {
        for piece in matcher {
            *budget = budget.checked_sub(1)?;
            match piece {
                Piece::Token(expected) => take_token(expected, input)?,
                Piece::Group(expected, inner) => match input.parse().ok()? {
                    TokenTree::Group(group) if group.delimiter() == expected.delimiter() => {
                        self.whole(inner, group.stream(), budget)?
                    }
                    _ => return None,
                },
                Piece::Fragment(name, kind) => self.fragments.push((name.to_string(), take_fragment(kind, input)?)),
                Piece::Repetition(inner, separator) => {
                    let mut turns = Vec::new();
                    while !input.is_empty() {
                        let (ahead, mut turn) = (input.fork(), Matched::default());
                        let is_separated =
                            turns.is_empty() || separator.iter().all(|token| take_token(token, &ahead).is_some());
                        if !is_separated
                            || turn.take(inner, &ahead, budget).is_none()
                            || ahead.cursor() == input.cursor()
                        {
                            break;
                        }
                        input.advance_to(&ahead);
                        turns.push(turn);
                    }
                    self.repetitions.push(turns);
                }
            }
        }
        Some(())
    }

    fn fragment(&self, name: &str) -> Option<&[TokenTree]> {
        self.fragments.iter().find(|(own, _)| own == name).map(|(_, tokens)| &tokens[..])
    }

    fn has(&self, name: &str) -> bool {
        self.fragment(name).is_some() || self.repetitions.iter().flatten().any(|turn| turn.has(name))
    }
}

fn take_token(expected: &TokenTree, input: ParseStream) -> Option<()> {
    (input.parse::<TokenTree>().ok()?.to_string() == expected.to_string()).then_some(())
}

fn take_fragment(kind: &str, input: ParseStream) -> Option<Vec<TokenTree>> {
    let mut start = input.cursor();
    let parsed = match kind {
        "expr" | "expr_2021" => input.parse::<syn::Expr>().map(drop),
        "literal" => input.parse::<syn::Lit>().map(drop),
        "ident" => input.call(<syn::Ident as syn::ext::IdentExt>::parse_any).map(drop),
        "ty" | "path" => input.parse::<syn::Type>().map(drop),
        "pat" | "pat_param" => input.call(syn::Pat::parse_single).map(drop),
        "item" => input.parse::<syn::Item>().map(drop),
        "meta" => input.parse::<syn::Meta>().map(drop),
        "vis" => input.parse::<syn::Visibility>().map(drop),
        "lifetime" => input.parse::<syn::Lifetime>().map(drop),
        "tt" | "block" => input.parse::<TokenTree>().map(drop),
        _ => return None,
    };
    parsed.ok()?;
    let mut tokens = Vec::new();
    while start < input.cursor() {
        let (token, next) = start.token_tree()?;
        tokens.push(token);
        start = next;
    }
    // An expression stays one operand, whatever operators stand beside it.
    if kind.starts_with("expr") && tokens.len() > 1 {
        return Some(vec![Group::new(Delimiter::None, tokens.into_iter().collect()).into()]);
    }
    Some(tokens)
}

/// `scopes` has what the whole matcher matched, and then the present turn of each open repetition.
fn fill(body: &[Piece], scopes: &[&Matched], budget: &mut usize) -> Option<TokenStream> {
    let mut filled = TokenStream::new();
    for piece in body {
        *budget = budget.checked_sub(1)?;
        match piece {
            Piece::Token(token) => filled.extend([token.clone()]),
            Piece::Group(written, inner) => {
                let mut group = Group::new(written.delimiter(), fill(inner, scopes, budget)?);
                group.set_span(written.span());
                filled.extend([TokenTree::from(group)]);
            }
            // A name that nothing matched is `$crate`.
            Piece::Fragment(name, _) => {
                let matched = scopes.iter().rev().find_map(|scope| scope.fragment(&name.to_string()));
                let tokens = matched.unwrap_or(std::slice::from_ref(name));
                *budget = budget.checked_sub(tokens.iter().map(count_in).sum())?;
                filled.extend(tokens.iter().cloned());
            }
            Piece::Repetition(inner, separator) => {
                let is_open = |turn: &Matched| scopes.iter().any(|&scope| std::ptr::eq(scope, turn));
                let repetitions = scopes.iter().rev().flat_map(|scope| &scope.repetitions);
                let mut repetitions = repetitions.filter(|turns| !turns.iter().any(is_open));
                let turns = repetitions.find(|turns| turns.first().is_some_and(|turn| uses(inner, turn)));
                for (position, turn) in turns.into_iter().flatten().enumerate() {
                    filled.extend(separator.iter().filter(|_| position > 0).cloned());
                    filled.extend(fill(inner, &[scopes, &[turn]].concat(), budget)?);
                }
            }
        }
    }
    Some(filled)
}

fn uses(body: &[Piece], turn: &Matched) -> bool {
    body.iter().any(|piece| match piece {
        Piece::Token(_) => false,
        Piece::Fragment(name, _) => turn.has(&name.to_string()),
        Piece::Group(_, inner) | Piece::Repetition(inner, _) => uses(inner, turn),
    })
}

fn count_in(token: &TokenTree) -> usize {
    if let TokenTree::Group(group) = token {
        1 + group.stream().into_iter().map(|it| count_in(&it)).sum::<usize>()
    } else {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(rules: &str, invocation: &str) -> Option<String> {
        let tokens = Macro::parse(rules.parse().unwrap())?.expand(&invocation.parse().unwrap())?;
        Some(tokens.to_string().replace(' ', ""))
    }

    #[test]
    fn the_first_rule_that_fits_is_taken() {
        let rules = "(get $key:expr) => { read($key) }; ($key:expr, $value:literal) => { write($key, $value) };";
        assert_eq!(expand(rules, "get f(a, b)").unwrap(), "read(f(a,b))");
        assert_eq!(expand(rules, "k, 1").unwrap(), "write(k,1)");
        assert_eq!(expand(rules, "k, v"), None);
    }

    #[test]
    fn repetitions_nest_and_may_be_empty() {
        let rules = "($($key:ident: [$($item:tt)*]),* $(,)?) => { $($(add($key, $item);)*)* };";
        assert_eq!(expand(rules, "a: [1 2], b: [], c: [3],").unwrap(), "add(a,1);add(a,2);add(c,3);");
        assert_eq!(expand(rules, "").unwrap(), "");
    }

    #[test]
    fn too_many_tokens_give_nothing() {
        assert_eq!(expand("($($t:tt)*) => { $($t $t)* };", &"a ".repeat(MAX_TOKENS / 2)), None);
    }
}
