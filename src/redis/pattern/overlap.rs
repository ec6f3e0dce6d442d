//! Whether two patterns can name the same key. The relation is not transitive.

use super::{Nature, Part, Pattern, SEPARATORS};

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Byte(u8),
    /// Any text without a colon.
    Segment,
    Anything,
}

impl Token {
    fn absorbs(self, other: Token) -> bool {
        match self {
            Token::Byte(_) => false,
            Token::Segment => other != Token::Byte(b':'),
            Token::Anything => true,
        }
    }
}

impl Pattern {
    /// A placeholder holds no separator unless it leads the key, trails other text directly, or is wide.
    pub fn may_overlap(&self, other: &Pattern) -> bool {
        self.ends_agree(other) && intersect(&self.tokens(false), &other.tokens(false))
    }

    /// Marks the placeholders that [`Self::may_overlap`] lets hold separators, and those that hold a serialised value.
    pub fn with_loose_holes_wide(&self) -> Pattern {
        let mut pattern = self.clone();
        let tokens = self.tokens(false).into_iter().filter(|token| !matches!(token, Token::Byte(_)));
        for (hole, token) in pattern.holes_mut().zip(tokens) {
            hole.is_wide = token == Token::Anything || matches!(hole.nature, Nature::Document | Nature::Joined);
        }
        pattern
    }

    /// Whether a real key fits, when placeholders may hold anything.
    pub fn matches(&self, key: &[u8]) -> bool {
        intersect(&self.tokens(true), &key.iter().copied().map(Token::Byte).collect::<Vec<_>>())
    }

    /// A quick refusal for the common case, in which the two start or end with different text.
    pub fn ends_agree(&self, other: &Pattern) -> bool {
        let starts = match (self.parts.first(), other.parts.first()) {
            (Some(Part::Text(a)), Some(Part::Text(b))) => a.starts_with(b) || b.starts_with(a),
            _ => true,
        };
        starts
            && match (self.parts.last(), other.parts.last()) {
                (Some(Part::Text(a)), Some(Part::Text(b))) => a.ends_with(b) || b.ends_with(a),
                _ => true,
            }
    }

    fn tokens(&self, all_wide: bool) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut after_separator = false;
        for part in &self.parts {
            match part {
                Part::Text(text) => {
                    tokens.extend(text.bytes().map(Token::Byte));
                    after_separator = text.ends_with(SEPARATORS) || text.ends_with('{');
                }
                Part::Hole(hole) => {
                    let is_narrow = after_separator && !hole.is_wide && !all_wide;
                    tokens.push(if is_narrow { Token::Segment } else { Token::Anything });
                    after_separator = false;
                }
            }
        }
        tokens
    }
}

/// Whether some text fits both, by walking the two token lists together.
fn intersect(left: &[Token], right: &[Token]) -> bool {
    let width = right.len() + 1;
    let mut reached = vec![false; (left.len() + 1) * width];
    reached[0] = true;
    for i in 0..=left.len() {
        for j in 0..=right.len() {
            if !reached[i * width + j] {
                continue;
            }
            let (a, b) = (left.get(i).copied(), right.get(j).copied());
            let passes = |own: Option<Token>, other: Option<Token>| {
                own.is_some_and(|own| !matches!(own, Token::Byte(_)) || other.is_some_and(|other| other.absorbs(own)))
            };
            if passes(a, b) {
                reached[(i + 1) * width + j] = true;
            }
            if passes(b, a) {
                reached[i * width + j + 1] = true;
            }
            if a.is_some() && a == b {
                reached[(i + 1) * width + j + 1] = true;
            }
        }
    }
    reached[reached.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap(a: &str, b: &str) -> bool {
        let (a, b) = (Pattern::parse(a).unwrap(), Pattern::parse(b).unwrap());
        assert_eq!(a.may_overlap(&b), b.may_overlap(&a));
        a.may_overlap(&b)
    }

    #[test]
    fn a_placeholder_after_a_separator_is_one_segment() {
        assert!(overlap("job:{id}", "job:all"));
        assert!(!overlap("job:{id}", "job:{id}:deps"));
        assert!(overlap("job:{id}:{part}", "job:{id}:deps"));
    }

    #[test]
    fn a_leading_or_attached_placeholder_is_anything() {
        assert!(overlap("{prefix}:job:{id}", "a:b:job:{id}"));
        assert!(overlap("job{rest}", "job:{id}:deps"));
        assert!(!overlap("{prefix}:job", "{prefix}:queue"));
    }
}
