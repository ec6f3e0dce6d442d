//! Between byte offsets and the protocol's lines and columns.

use gen_lsp_types::Position;

use crate::base::source::Lines;

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
        }
    }

    pub fn position(self, text: &str, lines: &Lines, offset: usize) -> Position {
        let line = lines.line_of(offset as u32);
        let range = lines.range(line, text);
        let before = &text[range.start..text.floor_char_boundary(offset.clamp(range.start, range.end))];
        Position { line: line as u32, character: before.chars().map(|it| self.width(it) as u32).sum() }
    }

    /// A column past the end of its line means that end; one inside a character means its start.
    pub fn offset(self, text: &str, lines: &Lines, position: Position) -> usize {
        let range = lines.range(position.line as usize, text);
        let mut column = 0;
        let found = text[range.clone()].char_indices().find(|&(_, character)| {
            column += self.width(character);
            column > position.character as usize
        });
        found.map_or(range.end, |(at, _)| range.start + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_code_units_and_stay_on_their_line() {
        let text = "a\r\n😀é=\rz";
        let (lines, equals) = (Lines::new(text), text.find('=').unwrap());
        for (encoding, character) in [(Encoding::Utf16, 3), (Encoding::Utf8, 6)] {
            let offset = |line, character| encoding.offset(text, &lines, Position { line, character });
            assert_eq!(encoding.position(text, &lines, equals), Position { line: 1, character });
            assert_eq!(offset(1, character), equals);
            assert_eq!([offset(0, 99), offset(1, 1), offset(2, 0), offset(99, 0)], [1, 3, text.len() - 1, text.len()]);
        }
    }
}
