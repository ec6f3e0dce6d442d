//! What a server says about itself: its version, its settings and its memory.

use std::collections::HashMap;

use redis::{FromRedisValue, InfoDict, Value};

use super::node::{Node, Read};
use crate::base::error::Result;
use crate::base::source::FileId;
use crate::project::config::Store;
use crate::redis::cost::{Model, Server};

/// Never `*`, whose reply holds passwords. One glob a command, which is all that Redis 6.2 takes.
const SETTINGS: [&str; 2] = ["*-max-*", "maxmemory*"];

#[derive(Default)]
pub(crate) struct Facts {
    /// As in `Redis 7.0.15`.
    pub version: Option<String>,
    /// The nearest server that is modelled, with the limits that are set. The project's, where they are unknown.
    pub model: Model,
    /// Whether the model is of this very series.
    pub is_modelled: bool,
    pub is_cluster: bool,
    pub eviction_policy: Option<String>,
    /// Summed over the primaries.
    pub memory: Option<Memory>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Memory {
    pub used: u64,
    pub resident: u64,
    /// What the allocator holds in partly used pages.
    pub fragmented: u64,
    /// 0 is no limit.
    pub limit: u64,
}

impl Memory {
    /// As `mem_fragmentation_ratio` is defined.
    pub fn fragmentation_ratio(self) -> f64 {
        self.resident as f64 / self.used.max(1) as f64
    }
}

impl Facts {
    pub(super) fn read(node: &mut Node, configured: Model) -> Result<Self> {
        let mut facts = Self { model: configured, ..Self::default() };
        if let Some((product, version, is_cluster)) = identify(node)? {
            (facts.version, facts.is_cluster) = (Some(format!("{product} {version}")), is_cluster);
            if let Some((server, is_modelled)) = nearest(product, &version) {
                (facts.model.server, facts.is_modelled) = (server, is_modelled);
            }
        }
        if facts.model.server == Server::Redis70 {
            let has_system_jemalloc = match node.ask::<String>(Read::MallocStats, &[])? {
                Some(statistics) => statistics.contains("Quantum size: 16"),
                None => configured.server == Server::Redis70Debian,
            };
            facts.model.server = if has_system_jemalloc { Server::Redis70Debian } else { Server::Redis70 };
        }

        let mut settings = HashMap::<String, String>::new();
        for glob in SETTINGS {
            settings.extend(node.ask::<HashMap<_, _>>(Read::ConfigGet, &[glob])?.unwrap_or_default());
        }
        facts.apply(&settings);
        Ok(facts)
    }

    fn apply(&mut self, settings: &HashMap<String, String>) {
        let mut store = Store { model: self.model, ..Store::default() };
        for (name, value) in settings {
            // A value that keylint does not know, such as a vendor's policy, leaves that setting as it was.
            if store.apply_conf(FileId::default(), &format!("{name} {value}")).is_ok() {
                self.model.limits = store.model.limits;
            }
        }
        self.eviction_policy = settings.get("maxmemory-policy").cloned();
    }

    pub(super) fn read_memory(&mut self, nodes: &mut [Node]) -> Result<()> {
        let (mut sum, mut settings) = (Memory::default(), HashMap::new());
        for node in nodes {
            let Some(info) = node.ask::<InfoDict>(Read::Info, &["memory"])? else { return Ok(()) };
            let add = |sum: &mut u64, name| *sum = sum.saturating_add(info.get(name).unwrap_or(0));
            add(&mut sum.used, "used_memory");
            add(&mut sum.resident, "used_memory_rss");
            add(&mut sum.fragmented, "allocator_frag_bytes");
            add(&mut sum.limit, "maxmemory");
            settings.extend(info.get("maxmemory_policy").map(|policy| ("maxmemory-policy".to_owned(), policy)));
        }
        settings.insert("maxmemory".to_owned(), sum.limit.to_string());
        self.apply(&settings);
        self.memory = Some(sum);
        Ok(())
    }
}

/// The product, its version, and whether it is a cluster. No ACL can deny HELLO, but a proxy may lack it.
fn identify(node: &mut Node) -> Result<Option<(&'static str, String, bool)>> {
    if let Some(info) = node.ask::<InfoDict>(Read::Info, &["server"])? {
        let mode: Option<String> = info.get("redis_mode").or_else(|| info.get("server_mode"));
        let valkey = info.get("valkey_version").map(|version| ("Valkey", version));
        let found = valkey.or_else(|| Some(("Redis", info.get("redis_version")?)));
        return Ok(found.map(|(product, version)| (product, version, mode.as_deref() == Some("cluster"))));
    }
    let hello: HashMap<String, Value> = node.ask(Read::Hello, &[])?.unwrap_or_default();
    let text = |name: &str| String::from_redis_value_ref(hello.get(name)?).ok();
    let product = if text("server").as_deref() == Some("valkey") { "Valkey" } else { "Redis" };
    Ok(text("version").map(|version| (product, version, text("mode").as_deref() == Some("cluster"))))
}

/// The modelled server with the closest layout, and whether it is the same series.
fn nearest(product: &str, version: &str) -> Option<(Server, bool)> {
    let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
    let (major, minor) = (numbers.next()??, numbers.next()??);
    let server = match (product, major, minor) {
        // Keys moved into their objects in Valkey 8.1 and Redis 8.2.
        ("Valkey", ..=7, _) | ("Valkey", 8, 0) => Server::Redis72,
        ("Valkey", ..) => Server::Valkey91,
        (_, ..=6, _) => Server::Redis62,
        (_, 7, ..=1) => Server::Redis70,
        (_, 7, ..=3) => Server::Redis72,
        (_, 7, _) | (_, 8, ..=1) => Server::Redis74,
        _ => Server::Redis88,
    };
    Some((server, server.name() == format!("{}-{major}.{minor}", product.to_lowercase())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_without_a_model_gets_the_nearest() {
        assert_eq!(nearest("Redis", "7.4.7"), Some((Server::Redis74, true)));
        assert_eq!(nearest("Redis", "8.0.2"), Some((Server::Redis74, false)));
        assert_eq!(nearest("Redis", "9.0.0"), Some((Server::Redis88, false)));
        assert_eq!(nearest("Valkey", "7.2.8"), Some((Server::Redis72, false)));
        assert_eq!(nearest("Valkey", "9.1.0"), Some((Server::Valkey91, true)));
        assert_eq!(nearest("Redis", "unstable"), None);
    }
}
