//! The servers that the model knows, and the settings that change their layout.

use std::fmt;

/// In order of release, so that `server >= Redis72` reads "has what 7.2 brought". Valkey forked from 7.2, so ask
/// about anything later by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Server {
    Redis62,
    Redis70,
    /// Redis 7.0 linked to the system's jemalloc, which has fewer size classes.
    Redis70Debian,
    Redis72,
    #[default]
    Redis74,
    Redis88,
    Valkey91,
}

impl Server {
    #[cfg(test)]
    pub(crate) const ALL: [Self; 7] = [
        Self::Redis62,
        Self::Redis70,
        Self::Redis70Debian,
        Self::Redis72,
        Self::Redis74,
        Self::Redis88,
        Self::Valkey91,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Redis62 => "redis-6.2",
            Self::Redis70 => "redis-7.0",
            Self::Redis70Debian => "redis-7.0-debian",
            Self::Redis72 => "redis-7.2",
            Self::Redis74 => "redis-7.4",
            Self::Redis88 => "redis-8.8",
            Self::Valkey91 => "valkey-9.1",
        }
    }

    #[cfg(test)]
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|server| server.name() == name)
    }

    /// Whether `HEXPIRE` exists. Elsewhere the model ignores a field's TTL.
    pub(super) fn has_field_ttl(self) -> bool {
        matches!(self, Self::Redis74 | Self::Redis88 | Self::Valkey91)
    }

    /// Whether a name lives inside its object's block, be it a key, a hash field or a zset member.
    pub(super) fn embeds_names(self) -> bool {
        matches!(self, Self::Redis88 | Self::Valkey91)
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The `redis.conf` settings that decide an encoding. Limits are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// `hash-max-listpack-entries`
    pub(crate) hash_entries: u64,
    /// `hash-max-listpack-value`
    pub(crate) hash_value: u64,
    /// `set-max-intset-entries`
    pub(crate) set_intset_entries: u64,
    /// `set-max-listpack-entries`
    pub(crate) set_entries: u64,
    /// `set-max-listpack-value`
    pub(crate) set_value: u64,
    /// `zset-max-listpack-entries`
    pub(crate) zset_entries: u64,
    /// `zset-max-listpack-value`
    pub(crate) zset_value: u64,
    /// `list-max-listpack-size`: items a node, or -1 to -5 for 4 to 64 KB.
    pub(crate) list_size: i64,
    /// `stream-node-max-entries`; 0 is no limit.
    pub(crate) stream_node_entries: u64,
    /// `stream-node-max-bytes`; 0 is no limit.
    pub(crate) stream_node_bytes: u64,
    /// False under `maxmemory` with an LRU or LFU policy, where each value needs a clock of its own.
    pub(crate) shared_integers: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hash_entries: 512,
            hash_value: 64,
            set_intset_entries: 512,
            set_entries: 128,
            set_value: 64,
            zset_entries: 128,
            zset_value: 64,
            list_size: -2,
            stream_node_entries: 100,
            stream_node_bytes: 4096,
            shared_integers: true,
        }
    }
}
