//! The bytes of a dump, and the lengths and strings that everything in it is made of.

use std::fmt;
use std::io::{self, Read};

use crc::{CRC_64_REDIS, Crc, Digest, Table};

use crate::redis::cost::Item;

const BUFFER_BYTES: usize = 256 << 10;
/// Three bytes of LZF give 264 at most.
const MOST_EXPANSION: u64 = 88;
/// No name, and no listpack, is longer on any server.
const LONGEST_READ: u64 = 1 << 30;
/// The characters of `i64::MIN`.
const LONGEST_INTEGER: u64 = 20;

static CHECKSUM: Crc<u64, Table<16>> = Crc::<u64, Table<16>>::new(&CRC_64_REDIS);

/// Why a dump cannot be read. It holds nothing of what the dump holds.
#[derive(Debug)]
pub(crate) struct Damage(pub(super) String);

pub(super) type Result<T> = std::result::Result<T, Damage>;

pub(super) struct Input<R> {
    source: R,
    /// The length of the file, or `u64::MAX` for a pipe.
    size: u64,
    buffer: Box<[u8]>,
    at: usize,
    end: usize,
    /// The bytes that came before those in the buffer, and their checksum.
    before: u64,
    digest: Digest<'static, u64, Table<16>>,
}

/// How a string is stored.
enum Stored {
    Plain(u64),
    Integer(i64),
    Compressed { stored: u64, whole: u64 },
}

impl<R: Read> Input<R> {
    pub fn new(source: R, size: u64) -> Self {
        Self { source, size, buffer: vec![0; BUFFER_BYTES].into(), at: 0, end: 0, before: 0, digest: CHECKSUM.digest() }
    }

    pub fn position(&self) -> u64 {
        self.before + self.at as u64
    }

    /// Of all that has been read.
    pub fn checksum(&self) -> u64 {
        let mut digest = self.digest.clone();
        digest.update(&self.buffer[..self.at]);
        digest.finalize()
    }

    pub fn damaged(&self, what: impl fmt::Display) -> Damage {
        Damage(format!("it is damaged: {what}, at byte {}", self.position()))
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.digest.update(&self.buffer[..self.end]);
        (self.before, self.at, self.end) = (self.before + self.end as u64, 0, 0);
        self.end = self.source.read(&mut self.buffer)?;
        if self.end == 0 {
            Err(Damage(format!("it is cut short: it ends after {} bytes", self.before)))
        } else {
            Ok(())
        }
    }

    /// Hands the next bytes over, in as many pieces as the buffer needs.
    #[inline]
    fn take(&mut self, mut left: u64, mut look: impl FnMut(&[u8])) -> Result<()> {
        while left > 0 {
            if self.at == self.end {
                self.refill()?;
            }
            let length = left.min((self.end - self.at) as u64) as usize;
            look(&self.buffer[self.at..self.at + length]);
            (self.at, left) = (self.at + length, left - length as u64);
        }
        Ok(())
    }

    pub fn skip(&mut self, bytes: u64) -> Result<()> {
        self.take(bytes, |_| {})
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (mut bytes, mut filled) = ([0; N], 0);
        self.take(N as u64, |piece| {
            bytes[filled..filled + piece.len()].copy_from_slice(piece);
            filled += piece.len();
        })?;
        Ok(bytes)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        if self.at == self.end {
            self.refill()?;
        }
        self.at += 1;
        Ok(self.buffer[self.at - 1])
    }

    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        self.number_from(first)
    }

    fn number_from(&mut self, first: u8) -> Result<u64> {
        match first {
            0..0x40 => Ok(first.into()),
            0x40..0x80 => Ok(u16::from_be_bytes([first & 0x3f, self.byte()?]).into()),
            0x80 => Ok(u32::from_be_bytes(self.array()?).into()),
            0x81 => Ok(u64::from_be_bytes(self.array()?)),
            _ => Err(self.damaged("a length has no known form")),
        }
    }

    pub fn skip_numbers(&mut self, count: u64) -> Result<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    /// A number of things that follow, each of which takes a byte at least.
    pub fn count(&mut self) -> Result<u64> {
        let count = self.number()?;
        self.possible(count)
    }

    fn possible(&self, length: u64) -> Result<u64> {
        let (at, left) = (self.position(), self.size.saturating_sub(self.position()));
        let absurd =
            || format!("it is cut short or damaged: byte {at} claims a length of {length}, and {left} bytes are left");
        if length <= left { Ok(length) } else { Err(Damage(absurd())) }
    }

    fn stored(&mut self) -> Result<Stored> {
        Ok(match self.byte()? {
            0xc0 => Stored::Integer(i8::from_le_bytes(self.array()?).into()),
            0xc1 => Stored::Integer(i16::from_le_bytes(self.array()?).into()),
            0xc2 => Stored::Integer(i32::from_le_bytes(self.array()?).into()),
            0xc3 => match (self.count()?, self.number()?) {
                (stored, whole) if whole <= stored.saturating_mul(MOST_EXPANSION) => {
                    Stored::Compressed { stored, whole }
                }
                (stored, whole) => {
                    return Err(self.damaged(format!("{stored} compressed bytes claim a length of {whole}")));
                }
            },
            first => self.number_from(first).and_then(|length| self.possible(length)).map(Stored::Plain)?,
        })
    }

    /// Passes over a string, and gives its length.
    pub fn skip_string(&mut self) -> Result<u64> {
        match self.stored()? {
            Stored::Integer(number) => Ok(characters(number)),
            Stored::Plain(length) => self.skip(length).map(|()| length),
            Stored::Compressed { stored, whole } => self.skip(stored).map(|()| whole),
        }
    }

    /// Passes over the value of a String key, and gives its length and its form.
    pub fn skip_value(&mut self) -> Result<(u64, Item)> {
        let integer = match self.stored()? {
            Stored::Integer(number) => number,
            Stored::Compressed { stored, whole } => return self.skip(stored).map(|()| (whole, Item::Text(whole))),
            Stored::Plain(length @ ..=LONGEST_INTEGER) => {
                // One that needs more than 32 bits is stored as text.
                let (mut text, mut filled) = ([0; LONGEST_INTEGER as usize], 0);
                self.take(length, |piece| {
                    text[filled..filled + piece.len()].copy_from_slice(piece);
                    filled += piece.len();
                })?;
                let number = str::from_utf8(&text[..filled]).ok().and_then(|text| text.parse().ok());
                let Some(number) = number.filter(|&it| characters(it) == length) else {
                    return Ok((length, Item::Text(length)));
                };
                number
            }
            Stored::Plain(length) => return self.skip(length).map(|()| (length, Item::Text(length))),
        };
        // No negative integer is shared, any more than a long one is.
        Ok((characters(integer), Item::Int(characters(if integer < 0 { i64::MAX } else { integer }))))
    }

    /// Reads a string in place of what `text` holds.
    pub fn string(&mut self, text: &mut Vec<u8>) -> Result<()> {
        text.clear();
        match self.stored()? {
            Stored::Integer(number) => text.extend(number.to_string().bytes()),
            Stored::Plain(length @ ..=LONGEST_READ) => self.take(length, |piece| text.extend_from_slice(piece))?,
            Stored::Compressed { stored: stored @ ..=LONGEST_READ, whole: whole @ 1..=LONGEST_READ } => {
                self.take(stored, |piece| text.extend_from_slice(piece))?;
                let expanded = lzf::decompress(text, whole as usize).ok().filter(|it| it.len() as u64 == whole);
                *text = expanded.ok_or_else(|| self.damaged("a compressed string does not expand"))?;
            }
            _ => return Err(self.damaged("a name or a listpack claims a length that no server allows")),
        }
        Ok(())
    }
}

pub(super) fn characters(number: i64) -> u64 {
    u64::from(number.unsigned_abs().checked_ilog10().unwrap_or(0) + 1) + u64::from(number < 0)
}

impl From<io::Error> for Damage {
    fn from(error: io::Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
