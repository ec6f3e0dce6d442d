//! Serialisers, digests and random values, by the names of their functions and libraries.

use std::sync::LazyLock;

use regex::Regex;

use super::words::contains_any;

const FORMATS: &[(&str, &str)] = &[
    ("json", "JSON"),
    ("pickle", "pickle"),
    ("dill", "pickle"),
    ("marshal", "marshal"),
    ("msgpack", "MessagePack"),
    ("rmp_serde", "MessagePack"),
    ("bincode", "bincode"),
    ("postcard", "postcard"),
    ("cbor", "CBOR"),
    ("yaml", "YAML"),
];
/// Hexadecimal digits of each digest.
const DIGESTS: &[(&str, u64)] = &[
    ("md5", 32),
    ("sha1", 40),
    ("sha224", 56),
    ("sha256", 64),
    ("sha384", 96),
    ("sha512", 128),
    ("blake3", 64),
    ("blake2s", 64),
    ("blake2b", 128),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Writer,
    Reader,
    /// It changes a document's bytes and leaves it that document, as compression does.
    Packer,
}

/// `owner` is the path of the function's library, and is empty for a method.
pub(crate) fn codec_of(owner: &str, name: &str) -> Option<Codec> {
    let has_format = || format_of(owner, name).is_some();
    Some(match name {
        "dumps" | "packb" | "model_dump_json" | "to_json" | "to_json_string" | "dump_json" | "json_dumps" => {
            Codec::Writer
        }
        "json" if owner == "serde_json" => Codec::Writer,
        "to_string" | "to_vec" | "to_string_pretty" | "to_vec_named" | "to_value" | "serialize" | "encode" | "pack"
        | "encode_to_vec" | "to_allocvec" | "dump" | "safe_dump" => {
            if has_format() {
                Codec::Writer
            } else {
                Codec::Reader
            }
        }
        "json" | "loads" | "unpackb" | "model_validate_json" | "parse_raw" | "from_json" | "json_loads" => {
            Codec::Reader
        }
        "from_str" | "from_slice" | "from_value" | "deserialize" | "decode" | "unpack" | "safe_load"
            if has_format() =>
        {
            Codec::Reader
        }
        "compress" | "b64encode" => Codec::Packer,
        _ => return None,
    })
}

pub(crate) fn format_of(owner: &str, name: &str) -> Option<&'static str> {
    FORMATS.iter().find(|(word, _)| owner.contains(word) || name.contains(word)).map(|(_, format)| *format)
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Hashing {
    /// With its hexadecimal digits, if they are known.
    Digest(Option<u64>),
    /// It spells a digest in hexadecimal.
    Spelling,
}

pub(crate) fn hashing_of(owner: &str, name: &str) -> Option<Hashing> {
    static DIGEST_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)md5|sha\d|blake|hash|hmac|xxh|crc32|mmh3|hex").expect("the expression is valid")
    });
    if owner.is_empty() && name != "hash" || !DIGEST_WORD.is_match(owner) && !DIGEST_WORD.is_match(name) {
        return None;
    }
    let path = format!("{owner}.{name}").to_lowercase();
    if path.starts_with("hex.encode") {
        return Some(Hashing::Spelling);
    }
    let digits = DIGESTS.iter().find(|(algorithm, _)| path.contains(algorithm)).map(|(_, digits)| *digits);
    let is_digest = digits.is_some() || contains_any(&path, "hashlib hmac xxh crc32 mmh3 hasher") || name == "hash";
    is_digest.then_some(Hashing::Digest(digits))
}

pub(crate) fn is_random(owner: &str, name: &str) -> bool {
    owner.starts_with("rand") || owner == "fastrand" || name == "random"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vague_name_is_a_serialiser_only_in_a_library_that_names_a_format() {
        assert_eq!((codec_of("ujson", "dumps"), format_of("ujson", "dumps")), (Some(Codec::Writer), Some("JSON")));
        assert_eq!(
            (codec_of("rmp_serde", "to_vec"), format_of("rmp_serde", "to_vec")),
            (Some(Codec::Writer), Some("MessagePack"))
        );
        assert_eq!([codec_of("bincode", "decode"), codec_of("jwt", "decode")], [Some(Codec::Reader), None]);
        assert_ne!(codec_of("jwt", "encode"), Some(Codec::Writer));
        assert_eq!(codec_of("zlib", "compress"), Some(Codec::Packer));
    }

    #[test]
    fn a_digest_has_the_length_of_its_algorithm() {
        assert_eq!(hashing_of("sha2.Sha256", "digest"), Some(Hashing::Digest(Some(64))));
        assert_eq!(hashing_of("hmac", "new"), Some(Hashing::Digest(None)));
        assert_eq!(hashing_of("hex", "encode"), Some(Hashing::Spelling));
        assert_eq!([hashing_of("std.HashMap", "new"), hashing_of("", "md5")], [None, None]);
    }

    #[test]
    fn random_values_come_from_their_libraries() {
        assert!(is_random("random", "randint") && is_random("rand.Rng", "gen") && is_random("math", "random"));
        assert!(!is_random("brand", "name"));
    }
}
