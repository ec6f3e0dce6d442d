//! Looks into a listpack or a ziplist, which a dump holds byte for byte as memory does.

use super::input::characters;

/// What the header says when the count does not fit it.
const UNKNOWN_COUNT: u16 = u16::MAX;
const END: u8 = 0xff;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pack {
    Listpack,
    Ziplist,
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'p> {
    Text(&'p [u8]),
    Integer(i64),
}

impl Entry<'_> {
    pub fn length(self) -> u64 {
        match self {
            Self::Text(text) => text.len() as u64,
            Self::Integer(number) => characters(number),
        }
    }

    pub fn text(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.to_vec(),
            Self::Integer(number) => number.to_string().into_bytes(),
        }
    }
}

impl Pack {
    pub fn name(self) -> &'static str {
        if self == Self::Listpack { "listpack" } else { "ziplist" }
    }

    /// It ends in the count.
    fn header_bytes(self) -> usize {
        if self == Self::Listpack { 6 } else { 10 }
    }

    /// None if it is no pack.
    pub fn count(self, pack: &[u8]) -> Option<u64> {
        let is_whole = u32::from_le_bytes(*pack.first_chunk()?) as usize == pack.len() && pack.last() == Some(&END);
        let count = u16::from_le_bytes(*pack.get(..self.header_bytes()).filter(|_| is_whole)?.last_chunk()?);
        Some(if count == UNKNOWN_COUNT { self.entries(pack).count() as u64 } else { count.into() })
    }

    /// They stop where the pack is damaged.
    pub fn entries(self, pack: &[u8]) -> impl Iterator<Item = Entry<'_>> {
        let mut rest = pack.get(self.header_bytes()..).unwrap_or_default();
        std::iter::from_fn(move || {
            let (entry, length) = if self == Self::Listpack { listpack_entry(rest) } else { ziplist_entry(rest) }?;
            rest = rest.get(length..)?;
            Some(entry)
        })
    }
}

/// The first entry, and the bytes that it takes.
fn listpack_entry(bytes: &[u8]) -> Option<(Entry<'_>, usize)> {
    let (entry, body) = match *bytes {
        [small @ ..0x80, ..] => (Entry::Integer(small.into()), 1),
        [first @ 0x80..0xc0, ..] => text(bytes, 1, usize::from(first & 0x3f))?,
        [first @ 0xc0..0xe0, second, ..] => (Entry::Integer((i16::from_be_bytes([first, second]) << 3 >> 3).into()), 2),
        [first @ 0xe0..=0xef, second, ..] => text(bytes, 2, u16::from_be_bytes([first & 0xf, second]).into())?,
        [0xf0, a, b, c, d, ..] => text(bytes, 5, u32::from_le_bytes([a, b, c, d]) as usize)?,
        [first @ 0xf1..=0xf4, ..] => integer(bytes, [2, 3, 4, 8][usize::from(first - 0xf1)])?,
        _ => return None,
    };
    // The link by which a reader walks backwards.
    let link = 1 + [128, 16_383, 2_097_151, 268_435_455].iter().filter(|&&least| body >= least).count();
    Some((entry, body + link))
}

fn ziplist_entry(bytes: &[u8]) -> Option<(Entry<'_>, usize)> {
    let link = match *bytes.first()? {
        END => return None,
        0xfe => 5,
        _ => 1,
    };
    let bytes = bytes.get(link..)?;
    let (entry, body) = match *bytes {
        [length @ ..0x40, ..] => text(bytes, 1, length.into())?,
        [first @ 0x40..0x80, second, ..] => text(bytes, 2, u16::from_be_bytes([first & 0x3f, second]).into())?,
        [0x80, a, b, c, d, ..] => text(bytes, 5, u32::from_be_bytes([a, b, c, d]) as usize)?,
        [0xfe, ..] => integer(bytes, 1)?,
        [0xc0, ..] => integer(bytes, 2)?,
        [0xf0, ..] => integer(bytes, 3)?,
        [0xd0, ..] => integer(bytes, 4)?,
        [0xe0, ..] => integer(bytes, 8)?,
        [small @ 0xf1..=0xfd, ..] => (Entry::Integer((small - 0xf1).into()), 1),
        _ => return None,
    };
    Some((entry, link + body))
}

fn text(bytes: &[u8], header: usize, length: usize) -> Option<(Entry<'_>, usize)> {
    Some((Entry::Text(bytes.get(header..)?.get(..length)?), header + length))
}

/// A signed integer of `width` bytes, the least first, after one byte of header.
fn integer(bytes: &[u8], width: usize) -> Option<(Entry<'static>, usize)> {
    let mut wide = [0; 8];
    wide[8 - width..].copy_from_slice(bytes.get(1..=width)?);
    Some((Entry::Integer(i64::from_le_bytes(wide) >> (64 - 8 * width)), 1 + width))
}
