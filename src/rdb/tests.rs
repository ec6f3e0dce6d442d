//! Sound and damaged copies of the dumps in `fixtures/dumps`, which hold every type that their servers have.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::redis::cost::Model;

const CHECKSUM_BYTES: usize = 8;

static DUMPS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let path = |name| format!("{}/fixtures/dumps/{name}.rdb", env!("CARGO_MANIFEST_DIR"));
    ["redis-6.2", "redis-7.0", "redis-7.4", "redis-8.8", "valkey-9.1"].map(|it| std::fs::read(path(it)).unwrap()).into()
});

type Seen = (String, Option<u64>, Vec<(Vec<u8>, u64)>);

fn keys(bytes: &[u8], size: Option<u64>) -> Result<Vec<Seen>> {
    let (mut dump, mut scale) = (Dump::open(bytes, size)?, Scale::new(Model::default()));
    let (mut name, mut found) = (Vec::new(), Vec::new());
    while let Some(key) = dump.next_key(&mut name, &mut scale)? {
        let mut fields = Vec::new();
        let value = dump.value(&key, &name, &scale, Some(&mut fields));
        assert!(name.capacity().max(dump.scratch.capacity()) <= 100 * bytes.len());
        let value = value?;
        assert!(value.bytes.is_finite() && value.bytes > 0.0);
        found.push((String::from_utf8_lossy(&name).into_owned(), value.length, fields));
    }
    Ok(found)
}

#[test]
fn every_format_gives_the_same_lengths_and_fields() {
    for dump in DUMPS.iter() {
        let found = keys(dump, Some(dump.len() as u64)).unwrap();
        let of = |name: &str| found.iter().find(|(own, ..)| own == name).unwrap();
        let names = [
            "short:1", "long:1", "table:1", "intset:1", "tags:1", "crowd:1", "ranks:1", "board:1", "inbox:1",
            "queue:1", "events:1",
        ];
        assert_eq!(names.map(|name| of(name).1.unwrap()), [2, 107, 33, 2, 2, 213, 2, 213, 2, 213, 14]);
        assert_eq!(of("record:1").2, [(b"name".to_vec(), 6), (b"visits".to_vec(), 1), (b"debt".to_vec(), 2)]);
    }
}

#[test]
fn what_modules_and_clusters_put_between_keys_is_passed_over() {
    let key = b"\x00\x01k\x01v\xff\0\0\0\0\0\0\0\0";
    let starts: [&[u8]; 4] = [
        b"REDIS0013\xf3\x01meta\x05\x02xy\x02\x07\x00",
        b"REDIS0012\xf7\x09\x02\x01\x04doubled!\x00\xf4\x05\x01\x00\xf8\x09\xf9\x01\xfdtime",
        b"REDIS0011\xfe\x00\xfa\x09slot-info\x055,1,0",
        b"VALKEY080\xf3\x03job\x01\x05\x06",
    ];
    for start in starts {
        assert_eq!(keys(&[start, key].concat(), None).unwrap(), [("k".to_owned(), Some(1), Vec::new())]);
    }
}

fn cases() -> ProptestConfig {
    crate::base::testing::seeded(std::env::var("KEYLINT_FUZZ_CASES").map_or(1500, |it| it.parse().unwrap()))
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn a_dump_that_is_cut_is_refused(dump: Index, end: Index, is_file: bool) {
        let dump = dump.get(&DUMPS);
        let cut = &dump[..end.index(dump.len())];
        prop_assert!(keys(cut, is_file.then_some(cut.len() as u64)).unwrap_err().to_string().contains("cut short"));
    }

    #[test]
    fn a_changed_dump_is_refused_or_at_least_read_safely(
        dump: Index,
        changes in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0x81), Just(0xc3), Just(0xff)]), 1..4),
        is_file: bool,
    ) {
        let sound = dump.get(&DUMPS);
        let (mut changed, body) = (sound.clone(), sound.len() - CHECKSUM_BYTES);
        changes.iter().for_each(|(at, byte)| changed[at.index(body)] = *byte);
        let size = is_file.then_some(changed.len() as u64);
        // An early end mark with zeros after it is a sound file of a server that writes no checksum.
        let is_refused = keys(&changed, size).map_or(true, |found| found.len() < keys(sound, size).unwrap().len());
        prop_assert!(is_refused || changed == *sound);
        changed[body..].fill(0);
        drop(keys(&changed, size));
    }
}
