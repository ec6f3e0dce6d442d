//! `[deployment]` and `[stores.*]`: the servers that hold the keys.

use globset::GlobSet;
use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use super::{RedisConf, globs};
use crate::base::mistake::{Mistake, Problem, did_you_mean};
use crate::base::source::{FileId, Span};
use crate::project::schema::DEFAULT_STORE;
use crate::project::values::syntax::{Entries, Kind, Located, Scalar, Section, Setting};
use crate::project::values::units::{Amount, Bytes, Text, Whole, too_large};
use crate::redis::cost::{Model, Release};

const DEFAULT_HEADROOM: f64 = 0.3;
/// Anything larger is a percentage written without its sign.
const MOST_HEADROOM: f64 = 4.0;

#[derive(Debug, Clone)]
pub(crate) struct Store {
    pub(crate) name: String,
    /// The code that talks to this store; empty if none is named.
    pub(crate) paths: GlobSet,
    pub(crate) db: Option<u32>,
    pub(crate) durable: bool,
    pub(crate) model: Model,
    pub(crate) server_is_configured: bool,
    /// The path as written, relative to the project's root.
    pub(crate) redis_conf: Option<(String, Span)>,
    /// Copies besides the primary.
    pub(crate) replicas: u32,
    pub(crate) price_per_gb_month: Option<f64>,
    pub(crate) budget: Option<(u64, Span)>,
    pub(crate) headroom: f64,
    pub(crate) cluster: bool,
    pub(crate) conf: Option<RedisConf>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            name: DEFAULT_STORE.to_owned(),
            paths: GlobSet::empty(),
            db: None,
            durable: false,
            model: Model::default(),
            server_is_configured: false,
            redis_conf: None,
            replicas: 0,
            price_per_gb_month: None,
            budget: None,
            headroom: DEFAULT_HEADROOM,
            cluster: false,
            conf: None,
        }
    }
}

pub(super) fn read_all(
    file: FileId,
    server: Option<Release>,
    deployment: &StoreTable,
    named: &Entries<Section<StoreTable>>,
) -> Result<Vec<Store>, Mistake> {
    if let Some(span) = deployment.paths.first().map(|glob| glob.span(file)).or(deployment.db.span(file)) {
        return Err(Mistake::new(span, "[deployment] takes no `paths` or `db`")
            .help("it holds whatever no other store claims; describe this store under [stores.NAME]"));
    }
    let mut stores = vec![deployment.read(file, DEFAULT_STORE, server)?];
    for (name, table) in named.iter() {
        if name.value == DEFAULT_STORE {
            return Err(Mistake::new(name.span(file), format!("the store name `{DEFAULT_STORE}` is taken"))
                .help("describe the default store under [deployment]"));
        }
        let store = table.read(file, name, server)?;
        let is_rival = |other: &&Store| other.db == store.db && other.paths.is_empty() && store.paths.is_empty();
        if let Some(span) = table.db.span(file)
            && let Some(rival) = stores.iter().find(is_rival)
        {
            return Err(Mistake::new(span, format!("store `{}` already claims this database", rival.name))
                .help("tell them apart with `paths`"));
        }
        stores.push(store);
    }
    Ok(stores)
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct StoreTable {
    /// Globs naming the code that talks to this store.
    paths: Vec<Located<String>>,
    /// The database number that selects this store.
    db: Setting<SmallWhole>,
    /// This store's server. Default: the top-level `server`.
    server: Setting<Release>,
    /// The store's keys need no TTL.
    durable: bool,
    /// The store is a cluster, so keys used together must share a slot.
    cluster: bool,
    /// A redis.conf to read for encoding limits, maxmemory, maxmemory-policy and cluster-enabled.
    redis_conf: Setting<Text>,
    /// Copies besides the primary. Default: 0.
    replicas: Setting<SmallWhole>,
    /// The price of one GB for a month. Without it, no money is shown.
    price_per_gb_month: Setting<Amount>,
    /// The memory that the data and its headroom must fit in.
    budget: Setting<Bytes>,
    /// The share to add for fragmentation, buffers and fork. Default: 0.3.
    headroom: Setting<Headroom>,
}

impl StoreTable {
    fn read(&self, file: FileId, name: &str, inherited: Option<Release>) -> Result<Store, Mistake> {
        let server = self.server.read(file)?.or(inherited);
        let budget = self.budget.read_spanned(file)?;
        if let Some((0, span)) = budget {
            return Err(Mistake::new(span, "nothing fits in a budget of zero").help("leave `budget` out for no limit"));
        }
        Ok(Store {
            name: name.to_owned(),
            paths: globs::trees(file, &self.paths)?,
            db: self.db.read(file)?,
            durable: self.durable,
            model: Model::default().on(server.unwrap_or_default()),
            server_is_configured: server.is_some(),
            redis_conf: self.redis_conf.read_spanned(file)?,
            replicas: self.replicas.read(file)?.unwrap_or(0),
            price_per_gb_month: self.price_per_gb_month.read(file)?,
            budget,
            headroom: self.headroom.read(file)?.unwrap_or(DEFAULT_HEADROOM),
            cluster: self.cluster,
            conf: None,
        })
    }
}

impl Kind for Release {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        let Scalar::Text(name) = scalar else { return Err(scalar.is_not("a name such as \"redis-7.4\"")) };
        let (product, number) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let product = did_you_mean(product.trim_end_matches(['-', '_', ' ']), ["redis", "valkey"]);
        let close = product.and_then(|product| Self::named(&format!("{product}-{number}")));
        let help = close.map_or(Self::FORMS.to_owned(), |close| format!("did you mean `{close}`?"));
        Self::named(name).ok_or_else(|| Problem::new(format!("unknown server `{name}`")).help(help))
    }

    fn schema() -> Schema {
        json_schema!({
            "type": "string",
            "pattern": r"^((redis|valkey)-(6\.[2-9]|([7-9]|[1-9][0-9])\.[0-9]+)(\.[0-9]+)?|redis-7\.0-debian)$",
            "examples": ["redis-7.4", "redis-8.8", "valkey-9.1", "redis-7.0-debian"],
        })
    }
}

struct SmallWhole;

impl Kind for SmallWhole {
    type Value = u32;

    fn read(scalar: &Scalar) -> Result<u32, Problem> {
        // Redis's own bound on `databases`; it also leaves room to add the primary to the replicas.
        i32::try_from(Whole::read(scalar)?).map(i32::unsigned_abs).map_err(|_| too_large(scalar))
    }

    fn schema() -> Schema {
        Whole::schema()
    }
}

struct Headroom;

impl Kind for Headroom {
    type Value = f64;

    fn read(scalar: &Scalar) -> Result<f64, Problem> {
        let help = "headroom is a share of the data: write 0.3 for 30%";
        let share = Amount::read(scalar).map_err(|problem| problem.help(help))?;
        if share > MOST_HEADROOM { Err(too_large(scalar).help(help)) } else { Ok(share) }
    }

    fn schema() -> Schema {
        json_schema!({ "type": "number", "minimum": 0, "maximum": MOST_HEADROOM })
    }
}
