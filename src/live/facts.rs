//! What a server says about itself: its version, its settings and its memory.

use std::collections::HashMap;

use redis::{FromRedisValue, InfoDict, Value};

use super::node::{Node, Read};
use crate::base::error::Result;
use crate::base::source::FileId;
use crate::project::config::Store;
use crate::redis::cost::{Model, Release, Server};

/// Never `*`, whose reply holds passwords. One glob a command, which is all that Redis 6.2 takes.
const SETTINGS: [&str; 2] = ["*-max-*", "maxmemory*"];

#[derive(Default)]
pub(crate) struct Facts {
    /// As in `Redis 7.0.15`.
    pub version: Option<String>,
    /// Its release, with the limits that are set. The project's, where they are unknown.
    pub model: Model,
    /// Whether the model's release is the server's own.
    pub is_identified: bool,
    /// It is another program that speaks Redis's protocol, and has no model.
    pub is_imitation: bool,
    pub is_cluster: bool,
    /// The keys come from dumps, which say no more of the memory than how much was used.
    pub is_dump: bool,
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
            facts.name(&product, &version);
            facts.is_cluster = is_cluster;
        }
        if facts.model.server == Server::Redis70 {
            let has_system_jemalloc = match node.ask::<String>(Read::MallocStats, &[])? {
                Some(statistics) => statistics.contains("Quantum size: 16"),
                None => configured.server == Server::Redis70Debian,
            };
            facts.model = facts.model.on(Release { is_debian: has_system_jemalloc, ..facts.model.release });
        }

        let mut settings = HashMap::<String, String>::new();
        for glob in SETTINGS {
            settings.extend(node.ask::<HashMap<_, _>>(Read::ConfigGet, &[glob])?.unwrap_or_default());
        }
        facts.apply(&settings);
        Ok(facts)
    }

    /// Takes the release from a product's name and its version.
    pub(super) fn name(&mut self, product: &str, version: &str) {
        let title: String =
            product.chars().enumerate().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c }).collect();
        self.version = Some(format!("{title} {version}"));
        self.is_imitation = !["redis", "valkey"].contains(&product);
        if let Some(release) = Release::numbered(product == "valkey", version).filter(|_| !self.is_imitation) {
            (self.model, self.is_identified) = (self.model.on(release), true);
        }
    }

    /// Whether SCAN walks one table, in the order that Redis does. A recent cluster has one for each slot.
    pub(super) fn has_one_table(&self) -> bool {
        let Release { is_valkey, version, .. } = self.model.release;
        self.is_identified && (!self.is_cluster || version < if is_valkey { (8, 0) } else { (7, 4) })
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
fn identify(node: &mut Node) -> Result<Option<(String, String, bool)>> {
    if let Some(info) = node.ask::<InfoDict>(Read::Info, &["server"])? {
        let mode: Option<String> = info.get("redis_mode").or_else(|| info.get("server_mode"));
        let versions = info.keys().filter_map(|name| Some((name.strip_suffix("_version")?, info.get(name)?)));
        return Ok(product(versions).map(|(product, version)| (product, version, mode.as_deref() == Some("cluster"))));
    }
    let hello: HashMap<String, Value> = node.ask(Read::Hello, &[])?.unwrap_or_default();
    let text = |name: &str| String::from_redis_value_ref(hello.get(name)?).ok();
    let versions = hello.keys().filter_map(|name| Some((name.strip_suffix("_version")?.to_owned(), text(name)?)));
    let versions: Vec<_> = versions.chain(text("server").zip(text("version"))).collect();
    let found = product(versions.iter().map(|(product, version)| (product.as_str(), version.clone())));
    Ok(found.map(|(product, version)| (product, version, text("mode").as_deref() == Some("cluster"))))
}

/// A fork or an imitation gives the version of Redis that it stands in for, and its own beside that.
pub(super) fn product<'n>(versions: impl Iterator<Item = (&'n str, String)>) -> Option<(String, String)> {
    let own = versions
        .filter(|(name, _)| *name != "gcc")
        .min_by_key(|(name, _)| (*name == "redis", *name != "valkey", *name));
    own.map(|(name, version)| (name.to_owned(), version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_known_by_its_own_version_and_not_by_the_one_it_stands_in_for() {
        let facts = |versions: &[(&str, &str)]| {
            let (mut facts, found) =
                (Facts::default(), product(versions.iter().map(|(name, it)| (*name, it.to_string()))));
            found.iter().for_each(|(product, version)| facts.name(product, version));
            (
                facts.version.unwrap_or_default(),
                facts.is_identified.then(|| facts.model.release.to_string()),
                facts.is_imitation,
            )
        };
        assert_eq!(
            facts(&[("gcc", "12.2"), ("redis", "8.0.2")]),
            ("Redis 8.0.2".into(), Some("redis-8.0".into()), false)
        );
        assert_eq!(
            facts(&[("redis", "7.2.4"), ("valkey", "8.1.3")]),
            ("Valkey 8.1.3".into(), Some("valkey-8.1".into()), false)
        );
        assert_eq!(facts(&[("redis", "7.4.0"), ("dragonfly", "df-v1.30")]), ("Dragonfly df-v1.30".into(), None, true));
        assert_eq!(facts(&[("redis", "unstable")]), ("Redis unstable".into(), None, false));
    }
}
