//! `currency` and `max-increase`.

use std::str::FromStr;

use schemars::{Schema, json_schema};

use crate::base::mistake::Problem;
use crate::base::wording;
use crate::project::values::syntax::{Kind, Scalar};
use crate::project::values::units::{Amount, Bytes, Text};

const MOST_CURRENCY_CHARACTERS: usize = 8;

/// A symbol such as `$`, a code such as `EUR`, or empty if none is named.
#[derive(Clone, Debug, Default)]
pub(crate) struct Currency(String);

/// The most that one change may add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Increase {
    Bytes(u64),
    MoneyPerMonth(f64),
}

impl Currency {
    /// A symbol stands before the amount, and a code after it.
    pub fn show(&self, amount: f64) -> String {
        let exact = format!("{amount:.2}");
        let grouped =
            exact.split_once('.').and_then(|(whole, cents)| Some((wording::number(whole.parse().ok()?), cents)));
        let figure = grouped.map_or_else(|| format!("{amount:.2e}"), |(whole, cents)| format!("{whole}.{cents}"));
        match self.0.ends_with(char::is_alphabetic) {
            true => format!("{figure} {}", self.0),
            false => format!("{}{figure}", self.0),
        }
    }
}

impl Kind for Currency {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        let text = Text::read(scalar)?.trim().to_owned();
        // Reports print it as it is, so it may hold no markup.
        let is_plain = |c: char| c == '$' || c.is_alphabetic() || !c.is_ascii() && !c.is_control();
        match text.chars().all(is_plain) && (1..=MOST_CURRENCY_CHARACTERS).contains(&text.chars().count()) {
            true => Ok(Self(text)),
            false => Err(scalar.is_not("a currency").help(r#"write a symbol or a code, such as "$" or "EUR""#)),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": "string", "maxLength": MOST_CURRENCY_CHARACTERS, "examples": ["$", "€", "EUR"] })
    }
}

impl Kind for Increase {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        let text = if let Scalar::Text(text) = scalar { text.to_lowercase().replace('_', "") } else { String::new() };
        let read = match text.split_once('/').or_else(|| text.split_once(" per ")) {
            None => Bytes::read(scalar).ok().map(Self::Bytes),
            Some((amount, period)) if ["month", "mo"].contains(&period.trim()) => money(amount),
            Some(_) => None,
        };
        read.ok_or_else(|| scalar.is_not("a size, or money a month").help(r#"write "200MB" or "50/month""#))
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["integer", "string"], "minimum": 0, "examples": ["200MB", "50/month"] })
    }
}

/// A number, with or without a currency. `200MB/month` is refused, or it would pass for 200 of the currency `MB`.
fn money(text: &str) -> Option<Increase> {
    let number = text.trim_matches(|c: char| !c.is_ascii_digit() && !"-.".contains(c));
    let is_size = text.contains(char::is_alphabetic) && Bytes::read(&Scalar::Text(text.to_owned())).is_ok();
    Amount::read(&Scalar::Float(number.parse().ok()?)).ok().filter(|_| !is_size).map(Increase::MoneyPerMonth)
}

impl FromStr for Increase {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::read(&Scalar::Text(text.to_owned()))
            .map_err(|_| "write a size, as in `200MB`, or money a month, as in `50/month`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_a_size_or_money_a_month() {
        for text in ["50/month", "$50/Month", "50 EUR per month", "€ 50.0 / mo"] {
            assert_eq!(text.parse(), Ok(Increase::MoneyPerMonth(50.0)), "{text}");
        }
        assert_eq!(["200MB", "0"].map(str::parse), [Ok(Increase::Bytes(200_000_000)), Ok(Increase::Bytes(0))]);
        for text in ["", "lots", "50/year", "-5/month", "200MB/month", "1,5/month", "/month", "$50"] {
            assert!(text.parse::<Increase>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_symbol_leads_and_a_code_follows() {
        let shown = |text: &str| Currency::read(&Scalar::Text(text.to_owned())).ok().map(|it| it.show(1234.5));
        assert_eq!(["R$", "€", "EUR"].map(|it| shown(it).unwrap()), ["R$1,234.50", "€1,234.50", "1,234.50 EUR"]);
        assert_eq!(["", "<b>", "a|b", "@all"].map(shown), [None, None, None, None]);
    }
}
