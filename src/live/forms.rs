//! The form of a key's name: its text, with whatever looks like an id replaced by a mark.

/// The marks. No text clashes with them, since control characters make a segment binary.
pub(super) const ID: u8 = 0;
pub(super) const BINARY: u8 = 1;
/// The last segment takes the rest of the name.
const MOST_SEGMENTS: usize = 12;
pub(super) const LONGEST_FIXED_SEGMENT: usize = 100;
/// From these lengths a run of hexadecimal letters, and one of any letters, is an id even with no digit in it.
const SHORTEST_HEX_ID: usize = 12;
const SHORTEST_ID_OF_LETTERS: usize = 32;
const UUID_BYTES: usize = 36;
/// Ids with only these between them are one id, as a date is.
const JOINERS: &[u8] = b"-_./|#+= ";

pub(super) fn segments(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.splitn(MOST_SEGMENTS, |&byte| byte == b':')
}

/// Writes it in place of what `form` holds.
pub(super) fn write(name: &[u8], form: &mut Vec<u8>) {
    form.clear();
    for (position, segment) in segments(name).enumerate() {
        form.extend((position > 0).then_some(b':'));
        let is_text = segment.iter().all(|byte| (b' '..=b'~').contains(byte))
            || str::from_utf8(segment).is_ok_and(|text| !text.contains(char::is_control));
        match () {
            // Binary data has colons by chance, so it takes the rest of the name.
            () if !is_text => return form.push(BINARY),
            () if segment.contains(&b'@') => form.push(ID),
            () => write_segment(segment, form),
        }
    }
}

fn write_segment(mut rest: &[u8], form: &mut Vec<u8>) {
    let start = form.len();
    // Where the last id ends in the form, while only joiners have come after it.
    let mut after_id = None;
    while let [first, ..] = *rest {
        let word = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
        let id = if starts_with_uuid(rest) { UUID_BYTES } else { word.len() * usize::from(is_id(word)) };
        let length = id.max(word.len()).max(1);
        match after_id {
            Some(end) if id > 0 || first == b'=' && end == form.len() => form.truncate(end),
            None if id > 0 => {
                form.push(ID);
                after_id = Some(form.len());
            }
            _ => {
                form.extend_from_slice(&rest[..length]);
                after_id = after_id.filter(|_| JOINERS.contains(&first));
            }
        }
        rest = &rest[length..];
    }
    if form.len() - start > LONGEST_FIXED_SEGMENT {
        form.truncate(start);
        form.push(ID);
    }
}

fn is_id(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit)
        || word.len() >= SHORTEST_ID_OF_LETTERS
        || word.len() >= SHORTEST_HEX_ID && word.iter().all(u8::is_ascii_hexdigit)
}

fn starts_with_uuid(text: &[u8]) -> bool {
    let fits =
        |(at, byte): (usize, &u8)| if [8, 13, 18, 23].contains(&at) { *byte == b'-' } else { byte.is_ascii_hexdigit() };
    text.get(..UUID_BYTES).is_some_and(|start| start.iter().enumerate().all(fits))
}

/// A segment's form with all open from its first id on, or else from its last word on.
pub(super) fn widened(segment: &[u8]) -> Vec<u8> {
    let last_word = || segment.iter().rposition(|byte| JOINERS.contains(byte)).map(|at| at + 1);
    [&segment[..memchr::memchr(ID, segment).or_else(last_word).unwrap_or(0)], &[ID]].concat()
}
