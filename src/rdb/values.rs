//! Reads one value, and keeps only its shape and its weight.

use std::io::Read;

use super::input::{Input, Result};
use super::packs::Pack;
use super::streams;
use crate::base::Name;
use crate::redis::cost::{Scale, Weight};

/// The fields of one Hash whose sizes are noted, and the longest name among them.
const MOST_FIELDS: usize = 512;
const LONGEST_FIELD: usize = 256;
/// A node of a quicklist that holds one large item as it is.
const PLAIN_NODE: u64 = 1;

/// How a value is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    String,
    /// Its nodes, and whether each says what it holds.
    List(Pack, bool),
    Set,
    Intset,
    PackedSet,
    Zset,
    PackedZset(Pack),
    Hash(FieldExpiry),
    PackedHash(Pack),
    PackedHashWithExpiries,
    /// With the revision of the format, from 1.
    Stream(u8),
    Array,
    Module,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FieldExpiry {
    None,
    /// Redis: the earliest time comes first, and each field starts with its distance from that.
    Before,
    /// Valkey: each field ends in its time.
    After,
}

impl Form {
    pub fn of(code: u8, is_valkey: bool) -> Option<Self> {
        Some(match code {
            0 => Self::String,
            2 => Self::Set,
            4 => Self::Hash(FieldExpiry::None),
            5 => Self::Zset,
            7 => Self::Module,
            11 => Self::Intset,
            12 => Self::PackedZset(Pack::Ziplist),
            13 => Self::PackedHash(Pack::Ziplist),
            14 => Self::List(Pack::Ziplist, false),
            15 => Self::Stream(1),
            16 => Self::PackedHash(Pack::Listpack),
            17 => Self::PackedZset(Pack::Listpack),
            18 => Self::List(Pack::Listpack, true),
            19 => Self::Stream(2),
            20 => Self::PackedSet,
            21 => Self::Stream(3),
            // From here on the two products number their types apart.
            22 if is_valkey => Self::Hash(FieldExpiry::After),
            _ if is_valkey => return None,
            24 => Self::Hash(FieldExpiry::Before),
            25 => Self::PackedHashWithExpiries,
            26 => Self::Stream(4),
            27 => Self::Stream(5),
            28 => Self::Array,
            _ => return None,
        })
    }

    /// The reply of TYPE. That of a module's value is read from the dump.
    pub fn kind(self, input: &mut Input<impl Read>) -> Result<Name> {
        Ok(Name::new_static(match self {
            Self::String => "string",
            Self::List(..) => "list",
            Self::Set | Self::Intset | Self::PackedSet => "set",
            Self::Zset | Self::PackedZset(_) => "zset",
            Self::Hash(_) | Self::PackedHash(_) | Self::PackedHashWithExpiries => "hash",
            Self::Stream(_) => "stream",
            Self::Array => "array",
            Self::Module => return input.number().map(module_name),
        }))
    }
}

/// A module's id is nine characters of six bits, and then ten bits of version.
fn module_name(id: u64) -> Name {
    const CHARACTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    (0..9).map(|position| char::from(CHARACTERS[(id >> (58 - 6 * position) & 63) as usize])).collect()
}

pub(super) struct Values<'a, R> {
    pub input: &'a mut Input<R>,
    pub scale: &'a Scale,
    pub scratch: &'a mut Vec<u8>,
    /// Where the name and the size of each field of a Hash go, if they are wanted.
    pub fields: Option<&'a mut Vec<(Vec<u8>, u64)>>,
}

impl<R: Read> Values<'_, R> {
    /// Also gives the bytes of a String, or the elements of a collection. A module's value has neither.
    pub fn read(&mut self, form: Form) -> Result<(Weight, Option<u64>)> {
        let scale = self.scale;
        let (weight, length) = match form {
            Form::String => self.input.skip_value().map(|(length, item)| (Weight::string(item), length))?,
            Form::List(pack, has_containers) => self.list(pack, has_containers)?,
            Form::Set => {
                let (count, parts) = self.each(|input| Ok(scale.text(input.skip_string()?)))?;
                (scale.set(count, parts), count)
            }
            Form::Zset => {
                let scored =
                    |input: &mut Input<R>| (input.skip_string()).and_then(|bytes| input.skip(8).map(|()| bytes));
                let (count, parts) = self.each(|input| Ok(scale.zset_member(scored(input)?)))?;
                (scale.zset(count, parts), count)
            }
            Form::Intset => {
                self.input.string(self.scratch)?;
                let count = self.scratch.get(4..).and_then(|rest| rest.first_chunk()).map(|it| u32::from_le_bytes(*it));
                (self.packed("intset"), count.ok_or_else(|| self.input.damaged("an intset has no header"))?.into())
            }
            Form::PackedSet => self.pack(Pack::Listpack).map(|count| (self.packed("listpack"), count))?,
            Form::PackedZset(pack) => self.pack(pack).map(|count| (self.packed(pack.name()), count / 2))?,
            Form::PackedHash(pack) => self.packed_fields(pack, 2).map(|count| (self.packed(pack.name()), count))?,
            Form::PackedHashWithExpiries => {
                let count = self.input.skip(8).and_then(|()| self.packed_fields(Pack::Listpack, 3))?;
                (scale.pack_with_expiries(self.scratch.len() as u64), count)
            }
            Form::Hash(expiry) => self.hash(expiry)?,
            Form::Stream(revision) => streams::read(self.input, scale, revision)?,
            Form::Array => self.array()?,
            Form::Module => return Ok((Weight::new(skip_module_data(self.input)? as f64, "raw"), None)),
        };
        Ok((weight, Some(length)))
    }

    /// Reads a count, and then so many parts. Gives the count, and what the parts weigh.
    fn each(&mut self, mut part: impl FnMut(&mut Input<R>) -> Result<f64>) -> Result<(u64, f64)> {
        let count = self.input.count()?;
        Ok((count, (0..count).map(|_| part(self.input)).sum::<Result<f64>>()?))
    }

    /// Reads a pack into `scratch`, and counts its entries.
    fn pack(&mut self, pack: Pack) -> Result<u64> {
        self.input.string(self.scratch)?;
        pack.count(self.scratch).ok_or_else(|| self.input.damaged(format!("a {} is not whole", pack.name())))
    }

    fn packed(&self, encoding: &'static str) -> Weight {
        Weight::new(self.scale.pack(self.scratch.len() as u64), encoding)
    }

    fn packed_fields(&mut self, pack: Pack, entries_each: usize) -> Result<u64> {
        let count = self.pack(pack)?;
        if let Some(fields) = &mut self.fields {
            let entries: Vec<_> = pack.entries(self.scratch).take(MOST_FIELDS * entries_each).collect();
            let named = entries.chunks_exact(entries_each).filter(|field| field[0].length() <= LONGEST_FIELD as u64);
            fields.extend(named.map(|field| (field[0].text(), field[1].length())));
        }
        Ok(count / entries_each as u64)
    }

    fn list(&mut self, pack: Pack, has_containers: bool) -> Result<(Weight, u64)> {
        let (nodes, mut items, mut parts, mut is_packed) = (self.input.count()?, 0, 0.0, true);
        for _ in 0..nodes {
            is_packed = !has_containers || self.input.number()? != PLAIN_NODE;
            let (count, bytes) = match is_packed {
                true => (self.pack(pack)?, self.scratch.len() as u64),
                false => (1, self.input.skip_string()?),
            };
            (items, parts) = (items + count, parts + self.scale.pack(bytes));
        }
        Ok((self.scale.list(nodes, is_packed, parts), items))
    }

    fn hash(&mut self, expiry: FieldExpiry) -> Result<(Weight, u64)> {
        self.input.skip(if expiry == FieldExpiry::Before { 8 } else { 0 })?;
        let (count, mut expiring, mut parts) = (self.input.count()?, 0, 0.0);
        for _ in 0..count {
            let has_time_before = expiry == FieldExpiry::Before && self.input.number()? != 0;
            let noted = self.fields.as_mut().filter(|fields| fields.len() < MOST_FIELDS);
            let name = match noted {
                Some(_) => self.input.string(self.scratch).map(|()| self.scratch.len() as u64)?,
                None => self.input.skip_string()?,
            };
            let value = self.input.skip_string()?;
            if let Some(fields) = noted.filter(|_| self.scratch.len() <= LONGEST_FIELD) {
                fields.push((self.scratch.clone(), value));
            }
            let expires =
                has_time_before || expiry == FieldExpiry::After && i64::from_le_bytes(self.input.array()?) >= 0;
            (expiring, parts) = (expiring + u64::from(expires), parts + self.scale.hash_field(name, value, expires));
        }
        Ok((self.scale.hash(count, expiring, parts), count))
    }

    fn array(&mut self) -> Result<(Weight, u64)> {
        let (count, mut parts) = (self.input.count()?, 0.0);
        let has_cursor = self.input.number()? != 0;
        self.input.skip_numbers(has_cursor.into())?;
        for _ in 0..count {
            // Its index, and then whether it is a long text, an integer, a float or a short text.
            parts += match self.input.number().and_then(|_| self.input.number())? {
                0 => self.scale.text(self.input.skip_string()?),
                1 | 2 => self.input.skip(8).map(|()| 0.0)?,
                3 => self.input.skip_string().map(|_| 0.0)?,
                _ => return Err(self.input.damaged("an element of an array has no known form")),
            };
        }
        Ok((self.scale.array(count, parts), count))
    }
}

/// A module says of each thing that it saves what form it has. Gives their bytes, as they are before compression.
pub(super) fn skip_module_data(input: &mut Input<impl Read>) -> Result<u64> {
    let mut bytes = 0_u64;
    loop {
        bytes = bytes.saturating_add(match input.number()? {
            0 => return Ok(bytes),
            1 | 2 => input.number().map(|_| 8)?,
            3 => input.skip(4).map(|()| 4)?,
            4 => input.skip(8).map(|()| 8)?,
            5 => input.skip_string()?,
            _ => return Err(input.damaged("a module's data has no known form")),
        });
    }
}
