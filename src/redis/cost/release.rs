//! A version of Redis or Valkey. Its commands are its own, and its layout is that of the nearest measured one.

use std::fmt;

use super::Server;

pub(crate) type Version = (u8, u8);

const OLDEST: Version = (6, 2);
const DEBIAN_NAME: &str = "redis-7.0-debian";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release {
    pub is_valkey: bool,
    pub version: Version,
    /// It is linked to the system's jemalloc, which is modelled only for Redis 7.0.
    pub is_debian: bool,
}

impl Default for Release {
    fn default() -> Self {
        Self { is_valkey: false, version: (7, 4), is_debian: false }
    }
}

impl Release {
    pub const FORMS: &str = "write `redis-X.Y` or `valkey-X.Y`, from 6.2, or `redis-7.0-debian`";

    /// From a name such as `redis-8.2`, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        if name == DEBIAN_NAME {
            return Some(Self { is_valkey: false, version: (7, 0), is_debian: true });
        }
        let (product, number) = name.split_once('-').filter(|(product, _)| ["redis", "valkey"].contains(product))?;
        let is_plain = number.split('.').count() <= 3 && number.split('.').all(|part| part.parse::<u8>().is_ok());
        Self::numbered(product == "valkey", number).filter(|it| is_plain && it.version >= OLDEST)
    }

    /// From a number such as `7.4.7`, as a server gives it.
    pub fn numbered(is_valkey: bool, number: &str) -> Option<Self> {
        let mut parts = number.split('.').map(|part| part.parse().ok());
        Some(Self { is_valkey, version: (parts.next()??, parts.next()??), is_debian: false })
    }

    pub fn layout(self) -> Server {
        // Keys moved into their objects in Valkey 8.1 and Redis 8.2.
        match (self.is_valkey, self.version) {
            (true, (..=7, _) | (8, 0)) => Server::Redis72,
            (true, _) => Server::Valkey91,
            (_, (..=6, _)) => Server::Redis62,
            (_, (7, ..=1)) if self.is_debian => Server::Redis70Debian,
            (_, (7, ..=1)) => Server::Redis70,
            (_, (7, ..=3)) => Server::Redis72,
            (_, (7, _) | (8, ..=1)) => Server::Redis74,
            _ => Server::Redis88,
        }
    }

    /// Whether its own layout was measured.
    pub fn is_measured(self) -> bool {
        self.layout().name() == self.to_string()
    }

    /// Its name, and whose layout its prices are of if that is another's.
    pub fn label(self) -> String {
        if self.is_measured() { self.to_string() } else { format!("{self}, priced as {}", self.layout()) }
    }

    /// Whether it has HEXPIRE.
    pub fn has_field_ttl(self) -> bool {
        self.version >= if self.is_valkey { (9, 0) } else { (7, 4) }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (product, (major, minor)) = (if self.is_valkey { "valkey" } else { "redis" }, self.version);
        write!(f, "{product}-{major}.{minor}{}", if self.is_debian { "-debian" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_version_is_named_and_gets_the_nearest_layout() {
        let label = |name: &str| Release::named(name).map(Release::label);
        assert!(Server::ALL.iter().all(|server| label(server.name()).as_deref() == Some(server.name())));
        for (name, expected) in [
            ("redis-8.0", "redis-8.0, priced as redis-7.4"),
            ("Redis-8.2.1", "redis-8.2, priced as redis-8.8"),
            ("redis-8.10", "redis-8.10, priced as redis-8.8"),
            ("valkey-8.0", "valkey-8.0, priced as redis-7.2"),
            ("valkey-8.1", "valkey-8.1, priced as valkey-9.1"),
        ] {
            assert_eq!(label(name).as_deref(), Some(expected));
        }
        assert!(
            ["redis-6.0", "redis-8", "redis-8.x", "redis-7.4-debian", "keydb-6.3", ""]
                .iter()
                .all(|it| label(it).is_none())
        );
    }
}
