//! Numbers as people read them. Sizes are decimal: a MB is a million bytes.

pub(crate) fn bytes(bytes: u64) -> String {
    const UNITS: [&str; 6] = ["kB", "MB", "GB", "TB", "PB", "EB"];
    if bytes < 1000 {
        return format!("{bytes} B");
    }
    let scaled = UNITS.iter().zip(1..).map(|(unit, power)| (bytes as f64 / 1000f64.powi(power), unit));
    let (amount, unit) = scaled.into_iter().find(|(amount, _)| *amount < 999.5).unwrap_or((0.0, &"EB"));
    format!("{amount:.*} {unit}", usize::from(amount < 99.95))
}

pub(crate) fn number(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 key`, `2,000 keys`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    match (count, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ries", number(count)),
        (_, None) => format!("{} {noun}s", number(count)),
    }
}

/// In the largest unit that divides it, as `keylint.toml` spells durations.
pub(crate) fn duration(millis: u64) -> String {
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m"), (1000, "s")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| millis >= *size && millis.is_multiple_of(*size)).unwrap_or((1, "ms"));
    format!("{}{unit}", millis / size)
}

/// `a, b and c`, cut short if there are many.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    const MOST: usize = 8;
    let shown: Vec<_> = items.iter().take(MOST).map(AsRef::as_ref).collect();
    match shown.split_last() {
        _ if items.len() > MOST => format!("{} and {} more", shown.join(", "), items.len() - MOST),
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// Text from a project, with whatever could steer a terminal spelled out.
pub(crate) fn printable(text: &str) -> String {
    text.chars().flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_as_people_write_them() {
        assert_eq!(
            [999, 1000, 19_441_672, 999_600, u64::MAX].map(bytes),
            ["999 B", "1.0 kB", "19.4 MB", "1.0 MB", "18.4 EB"]
        );
        assert_eq!([counted(1, "key"), counted(1_234_567, "entry")], ["1 key", "1,234,567 entries"]);
        assert_eq!([500, 90_000, 86_400_000].map(duration), ["500ms", "90s", "1d"]);
        assert_eq!(listed(&["a", "b", "c"]), "a, b and c");
    }
}
