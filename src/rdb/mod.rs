//! Reads an RDB file as a stream, one key at a time. No value leaves this module: only its shape and its weight do.

mod input;
mod packs;
mod streams;
mod values;

use std::io::Read;
use std::ops::RangeInclusive;

pub(crate) use self::input::Damage;
use self::input::{Input, Result};
use self::values::{Form, Values, skip_module_data};
use crate::base::Name;
use crate::redis::cost::Scale;

/// The formats of Redis 5 to 8.8, which Valkey also wrote before version 9, and Valkey's own.
const REDIS_FORMATS: RangeInclusive<u32> = 9..=14;
const VALKEY_FORMAT: u32 = 80;

/// In Redis it gives a module's data for the next key, and in Valkey the slots that a node is taking over.
const PRODUCT_OWN: u8 = 243;
const SLOT_INFO: u8 = 244;
const FUNCTION: u8 = 245;
const MODULE_AUX: u8 = 247;
const IDLE: u8 = 248;
const FREQUENCY: u8 = 249;
const AUX: u8 = 250;
const RESIZE: u8 = 251;
const EXPIRY_MILLIS: u8 = 252;
const EXPIRY_SECONDS: u8 = 253;
const SELECT: u8 = 254;
const END: u8 = 255;

/// A file has about ten, unless it is damaged.
const MOST_HEADERS: usize = 64;

pub(crate) struct Dump<R> {
    input: Input<R>,
    is_valkey_format: bool,
    /// The names and values with which it starts, such as `redis-ver`.
    pub headers: Vec<(String, String)>,
    /// Whether it has tables for each slot, as a node of a recent cluster does.
    pub has_slots: bool,
    /// The code after the headers, until it is dealt with.
    first_code: Option<u8>,
    database: u64,
    scratch: Vec<u8>,
}

/// A key whose value is still to be read.
pub(crate) struct Key {
    pub database: u64,
    /// The reply of TYPE.
    pub kind: Name,
    pub expires: bool,
    form: Form,
}

pub(crate) struct Value {
    pub encoding: &'static str,
    /// The bytes of a String, or the elements of a collection. None for a module's value, which is counted as stored.
    pub length: Option<u64>,
    /// The key's share of `used_memory`, and what it would take in a database of its own.
    pub bytes: f64,
    pub bytes_alone: f64,
}

impl<R: Read> Dump<R> {
    pub fn open(source: R, size: Option<u64>) -> Result<Self> {
        let mut input = Input::new(source, size.unwrap_or(u64::MAX));
        let is_valkey_format = is_valkey_format(&input.array()?)?;
        let (mut headers, mut scratch) = (Vec::new(), Vec::new());
        let mut code = input.byte()?;
        while code == AUX && headers.len() < MOST_HEADERS {
            let mut text = || input.string(&mut scratch).map(|()| String::from_utf8_lossy(&scratch).into_owned());
            headers.push((text()?, text()?));
            code = input.byte()?;
        }
        Ok(Self { input, is_valkey_format, headers, has_slots: false, first_code: Some(code), database: 0, scratch })
    }

    /// Puts the key's name into `name`. Gives None at the end, once the checksum has been found right.
    pub fn next_key(&mut self, name: &mut Vec<u8>, scale: &mut Scale) -> Result<Option<Key>> {
        let (input, mut expires) = (&mut self.input, false);
        loop {
            match self.first_code.take().map_or_else(|| input.byte(), Ok)? {
                END => return check_sum(input).map(|()| None),
                SELECT => self.database = input.number()?,
                RESIZE => scale.enter_database(input.number()?, input.number()?),
                EXPIRY_MILLIS => expires = input.skip(8).map(|()| true)?,
                EXPIRY_SECONDS => expires = input.skip(4).map(|()| true)?,
                IDLE => input.number().map(|_| scale.stop_sharing_integers())?,
                FREQUENCY => input.byte().map(|_| scale.stop_sharing_integers())?,
                FUNCTION => drop(input.skip_string()?),
                // Its id, and then when it is to be loaded, in the form of its other data.
                MODULE_AUX => drop(input.number().and_then(|_| skip_module_data(input))?),
                SLOT_INFO => {
                    input.number()?;
                    scale.enter_slot(input.number()?, input.number()?);
                    self.has_slots = true;
                }
                AUX => {
                    // Valkey 8 gives the sizes of a slot in this way.
                    let is_slot = input.string(name).map(|()| name == b"slot-info")?;
                    input.string(name)?;
                    let numbers: Vec<u64> = String::from_utf8_lossy(name).splitn(4, ',').flat_map(str::parse).collect();
                    if let (true, &[_, keys, expiring, ..]) = (is_slot, &numbers[..]) {
                        scale.enter_slot(keys, expiring);
                        self.has_slots = true;
                    }
                }
                PRODUCT_OWN if self.is_valkey_format => {
                    let ranges = input.skip_string().and_then(|_| input.count())?;
                    input.skip_numbers(ranges.saturating_mul(2))?;
                }
                PRODUCT_OWN => {
                    (0..input.count()?)
                        .try_for_each(|_| input.skip(4).and_then(|()| skip_module_data(input)).map(drop))?;
                }
                code => {
                    let unknown = |input: &Input<R>| input.damaged(format!("{code} is no type that keylint knows"));
                    let form = Form::of(code, self.is_valkey_format).ok_or_else(|| unknown(input))?;
                    input.string(name)?;
                    return Ok(Some(Key { database: self.database, kind: form.kind(input)?, expires, form }));
                }
            }
        }
    }

    /// Reads the value of the last key. `fields` gets the names and sizes of a Hash's fields.
    pub fn value(
        &mut self,
        key: &Key,
        name: &[u8],
        scale: &Scale,
        fields: Option<&mut Vec<(Vec<u8>, u64)>>,
    ) -> Result<Value> {
        let mut values = Values { input: &mut self.input, scale, scratch: &mut self.scratch, fields };
        let (mut weight, length) = values.read(key.form)?;
        let own_bytes = scale.key(name.len() as u64, key.expires, &mut weight);
        let bytes = own_bytes + scale.share_of_tables(key.expires, &weight);
        Ok(Value { encoding: weight.encoding, length, bytes, bytes_alone: own_bytes + scale.tables_alone(key.expires) })
    }
}

fn is_valkey_format(magic: &[u8; 9]) -> Result<bool> {
    let version = |prefix: &[u8]| str::from_utf8(magic.strip_prefix(prefix)?).ok()?.parse::<u32>().ok();
    let refusal = match (version(b"REDIS"), version(b"VALKEY")) {
        (Some(version), _) if REDIS_FORMATS.contains(&version) => return Ok(false),
        (_, Some(VALKEY_FORMAT)) => return Ok(true),
        (Some(version), _) if version < *REDIS_FORMATS.start() => {
            format!(
                "its format, version {version}, is older than any that keylint reads; load it into a newer server and save it again"
            )
        }
        (Some(version), _) | (_, Some(version)) => format!(
            "its format, version {version}, is newer than those of Redis 8.8 and Valkey 9.1, the last that keylint reads"
        ),
        (None, None) => "it is not an RDB file; if it is compressed, unpack it first".to_owned(),
    };
    Err(Damage(refusal))
}

fn check_sum(input: &mut Input<impl Read>) -> Result<()> {
    let found = input.checksum();
    // A server with `rdbchecksum no` writes zero.
    match u64::from_le_bytes(input.array()?) {
        stated if stated == found || stated == 0 => Ok(()),
        _ => Err(Damage("it is damaged: its checksum does not match its contents".to_owned())),
    }
}

#[cfg(test)]
mod tests;
