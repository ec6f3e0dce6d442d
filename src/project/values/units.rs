//! Numbers, sizes, durations and rates, in their usual spellings.

use std::time::Duration;

use bytesize::ByteSize;
use schemars::{Schema, json_schema};

use super::syntax::{Kind, Scalar};
use crate::base::mistake::Problem;

/// `humantime` can panic on a total near 2^64 seconds, which this many digits cannot reach in any unit.
const MOST_DURATION_DIGITS: usize = 11;

/// A count. `1e6` is one too.
pub(crate) struct Whole;

impl Kind for Whole {
    type Value = u64;

    fn read(scalar: &Scalar) -> Result<u64, Problem> {
        let whole = match (scalar, Amount::read(scalar)) {
            (Scalar::Integer(_) | Scalar::Float(_), Err(problem)) => return Err(problem),
            (Scalar::Integer(number), _) => *number,
            (Scalar::Float(number), _) if number.fract() == 0.0 => *number as i128,
            _ => return Err(scalar.is_not("a whole number")),
        };
        u64::try_from(whole).map_err(|_| too_large(scalar))
    }

    fn schema() -> Schema {
        json_schema!({ "type": "integer", "minimum": 0 })
    }
}

/// A finite number that is not negative.
pub(crate) struct Amount;

impl Kind for Amount {
    type Value = f64;

    fn read(scalar: &Scalar) -> Result<f64, Problem> {
        let number = match scalar {
            Scalar::Integer(number) => *number as f64,
            Scalar::Float(number) if number.is_finite() => *number,
            Scalar::Float(_) => return Err(scalar.is_not("a finite number")),
            _ => return Err(scalar.is_not("a number")),
        };
        if number < 0.0 {
            return Err(scalar.is_not("a number that is not negative"));
        }
        // The bound keeps every product of a few amounts finite.
        if number > u64::MAX as f64 { Err(too_large(scalar)) } else { Ok(number.abs()) }
    }

    fn schema() -> Schema {
        json_schema!({ "type": "number", "minimum": 0 })
    }
}

/// A size, read as bytes.
pub(crate) struct Bytes;

impl Kind for Bytes {
    type Value = u64;

    fn read(scalar: &Scalar) -> Result<u64, Problem> {
        let not_a_size = || scalar.is_not("a size").help(r#"write a number of bytes, or "100 kB", "512 MiB", "4 GB""#);
        let text = match scalar {
            Scalar::Integer(_) | Scalar::Float(_) => return Whole::read(scalar),
            Scalar::Text(text) => normalize(text).replace("bytes", "b").replace("byte", "b"),
            _ => return Err(not_a_size()),
        };
        match text.parse() {
            // `bytesize` saturates instead of failing.
            Ok(ByteSize(u64::MAX)) => Err(too_large(scalar)),
            Ok(ByteSize(bytes)) => Ok(bytes),
            Err(_) => Err(not_a_size()),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["integer", "string"], "minimum": 0, "examples": ["100 kB", "512 MiB", "4 GB"] })
    }
}

/// A duration. A bare number is seconds.
pub(crate) struct Time;

impl Kind for Time {
    type Value = Duration;

    fn read(scalar: &Scalar) -> Result<Duration, Problem> {
        let not_a_duration =
            || scalar.is_not("a duration").help(r#"write a number of seconds, or "90s", "1h30m", "30 days""#);
        match scalar {
            Scalar::Integer(_) | Scalar::Float(_) => {
                Duration::try_from_secs_f64(Amount::read(scalar)?).map_err(|_| too_large(scalar))
            }
            Scalar::Text(text) => parse_duration(&normalize(text)).ok_or_else(not_a_duration),
            _ => Err(not_a_duration()),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["number", "string"], "minimum": 0, "examples": ["90s", "1h30m", "30d"] })
    }
}

/// So many in a period, read as so many a second.
pub(crate) struct Rate;

impl Kind for Rate {
    type Value = f64;

    fn read(scalar: &Scalar) -> Result<f64, Problem> {
        let not_a_rate = || scalar.is_not("a rate").help(r#"write "50000/day", "5/s" or "1_000 per hour""#);
        let Scalar::Text(text) = scalar else { return Err(not_a_rate()) };
        let text = normalize(text);
        let (amount, period) = text.split_once('/').or_else(|| text.split_once(" per ")).ok_or_else(not_a_rate)?;
        let amount = Amount::read(&Scalar::Float(amount.trim().parse().map_err(|_| not_a_rate())?))?;
        let period = period.trim();
        let one = if period.starts_with(char::is_alphabetic) { "1" } else { "" };
        let period = parse_duration(&format!("{one}{period}")).filter(|period| !period.is_zero());
        Ok(amount / period.ok_or_else(not_a_rate)?.as_secs_f64())
    }

    fn schema() -> Schema {
        json_schema!({ "type": "string", "examples": ["50000/day", "5/s", "1_000 per hour"] })
    }
}

/// Any string.
pub(crate) struct Text;

impl Kind for Text {
    type Value = String;

    fn read(scalar: &Scalar) -> Result<String, Problem> {
        match scalar {
            Scalar::Text(text) => Ok(text.clone()),
            _ => Err(scalar.is_not("a string")),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": "string" })
    }
}

/// Lower case also makes "30M" minutes, where `humantime` would read months.
fn normalize(text: &str) -> String {
    text.trim().to_lowercase().replace('_', "")
}

fn parse_duration(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    if text.bytes().filter(u8::is_ascii_digit).count() > MOST_DURATION_DIGITS {
        return None;
    }
    humantime::parse_duration(&text.replace("milliseconds", "ms").replace("millisecond", "ms")).ok()
}

pub(crate) fn too_large(scalar: &Scalar) -> Problem {
    Problem::new(format!("{scalar} is too large"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<K: Kind>(text: &str) -> Option<K::Value> {
        K::read(&Scalar::Text(text.to_owned())).ok()
    }

    #[test]
    fn durations() {
        for (text, millis) in [
            ("30d", 2_592_000_000),
            ("30 Days", 2_592_000_000),
            ("1h30m", 5_400_000),
            ("1.5h", 5_400_000),
            ("90S", 90_000),
            ("30M", 1_800_000),
            (" 3_600 ", 3_600_000),
            ("250 milliseconds", 250),
        ] {
            assert_eq!(read::<Time>(text), Some(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "d", "-5s", "-5", "nan", "inf", "1h30", "3 fortnights", "18446744073709551615s 1000ms"] {
            assert_eq!(read::<Time>(text), None, "{text}");
        }
    }

    #[test]
    fn sizes() {
        for (text, bytes) in [
            ("4 GB", 4_000_000_000),
            ("4gb", 4_000_000_000),
            ("512MiB", 512 << 20),
            ("1.5 kB", 1_500),
            ("1_024", 1_024),
            ("12 bytes", 12),
        ] {
            assert_eq!(read::<Bytes>(text), Some(bytes), "{text}");
        }
        for text in ["", "GB", "-1 GB", "4 gigs", "99999999999 PB"] {
            assert_eq!(read::<Bytes>(text), None, "{text}");
        }
    }

    #[test]
    fn rates() {
        for (text, per_second) in [("86400/day", 1.0), ("5/s", 5.0), ("7_200 Per Hour", 2.0), ("150 / 5m", 0.5)] {
            assert_eq!(read::<Rate>(text), Some(per_second), "{text}");
        }
        for text in ["5", "/s", "5/", "5/0s", "-5/s", "nan/s", "1e300/s", "5/moon"] {
            assert_eq!(read::<Rate>(text), None, "{text}");
        }
    }
}
