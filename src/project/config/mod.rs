//! `keylint.toml` and `redis.conf`, from text to typed values that remember their place.

mod globs;
mod json_schema;
mod money;
mod redis_conf;
pub(crate) mod rule_options;
mod rule_settings;
mod store;

mod wrapper;

use globset::GlobSet;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::json_schema::json_schema;
pub(crate) use self::money::{Currency, Increase};
use self::rule_options::{NumberOption, RuleSpec, TextOption};
use crate::base::mistake::{Mistake, Problem, did_you_mean};
use crate::project::values::syntax;

pub(crate) use self::redis_conf::{Evictable, RedisConf};
use self::rule_settings::{PerPathTable, RuleSettings, RulesTable};
pub(crate) use self::store::Store;
use self::store::StoreTable;
use self::wrapper::WrapperTable;
use crate::project::values::syntax::{Entries, Located, Section, Setting};
use crate::project::values::units::{Text, Whole};

pub(crate) use self::wrapper::{Argument, Wrapper};
use crate::base::Severity;
use crate::base::source::{FileId, Span};
use crate::project::schema::{Count, KeysTable, PlaceholdersTable, Schema};
use crate::redis::cost::Release;

const FORMAT_VERSION: u64 = 1;
const DEFAULT_SCHEMAS: &str = "**/*.keys.toml";

/// A project's settings. Globs match paths relative to the root, written with `/`.
#[derive(Debug, Clone)]
pub(crate) struct Config {
    pub(crate) schemas: GlobSet,
    pub(crate) exclude: GlobSet,
    /// The default store, then the named ones in file order.
    pub(crate) stores: Vec<Store>,
    pub(crate) wrappers: Vec<Wrapper>,
    /// The path as written, relative to the project's root.
    pub(crate) baseline: Option<String>,
    pub(crate) currency: Currency,
    pub(crate) max_increase: Option<(Increase, Span)>,
    /// The files that it and the schema were read from.
    pub(crate) sources: Vec<FileId>,
    rules: RuleSettings,
}

impl Config {
    pub(crate) fn parse(file: FileId, text: &str, rules: &[RuleSpec]) -> Result<(Self, Schema), Mistake> {
        refuse_other_versions(file, text)?;
        let written: ConfigFile = syntax::parse(file, text)?;
        let config = Self {
            schemas: match &written.schemas {
                Some(patterns) => globs::files(file, patterns)?,
                None => default_schemas(),
            },
            exclude: globs::trees(file, &written.exclude)?,
            stores: store::read_all(file, written.server.read(file)?, &written.deployment, &written.stores)?,
            wrappers: wrapper::read_all(file, &written.wrappers)?,
            baseline: written.baseline.read(file)?,
            currency: written.currency.read(file)?.unwrap_or_default(),
            max_increase: written.max_increase.read_spanned(file)?,
            sources: vec![file],
            rules: RuleSettings::read(file, rules, &written.rules, &written.per_path)?,
        };
        if let Some((Increase::MoneyPerMonth(_), span)) = config.max_increase.filter(|_| !config.has_price()) {
            return Err(Mistake::new(span, "this limit is money, and no store has a price")
                .help("set `price-per-gb-month` under [deployment], or give the limit as a size"));
        }
        Ok((config, Schema::read(file, &written.placeholders, &written.keys)?))
    }

    /// Checks the names that may be defined in another file, so it runs once every schema is merged.
    pub(crate) fn validate(&self, schema: &Schema) -> Result<(), Mistake> {
        for key in &schema.keys {
            if let Some((name, span)) = &key.store
                && !self.stores.iter().any(|store| store.name == *name)
            {
                let names = self.stores.iter().map(|store| store.name.as_str());
                return Err(Problem::unknown("store", name, names).at(*span));
            }
            if let Some(Count::Per { placeholder, .. }) = &key.count {
                require_counted(schema, placeholder, key.count_span.unwrap_or(key.span))?;
            }
        }
        Ok(())
    }

    pub(crate) fn has_price(&self) -> bool {
        self.stores.iter().any(|store| store.price_per_gb_month.is_some())
    }

    /// `None` if the rule's level is not configured for this path; `Some(None)` if it is off.
    pub(crate) fn level(&self, rule: &str, path: &str) -> Option<Option<Severity>> {
        self.rules.level(rule, path)
    }

    /// The configured value, else the default.
    pub(crate) fn number(&self, option: &NumberOption) -> u64 {
        self.rules.number(option)
    }

    pub(crate) fn text(&self, option: &TextOption) -> Option<&str> {
        self.rules.text(option)
    }

    pub(crate) fn regex(&self, option: &TextOption) -> Option<&Regex> {
        self.rules.regex(option)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            schemas: default_schemas(),
            exclude: GlobSet::empty(),
            stores: vec![Store::default()],
            wrappers: Vec::new(),
            baseline: None,
            currency: Currency::default(),
            max_increase: None,
            sources: Vec::new(),
            rules: RuleSettings::default(),
        }
    }
}

fn default_schemas() -> GlobSet {
    globset::Glob::new(DEFAULT_SCHEMAS).and_then(|glob| GlobSet::builder().add(glob).build()).unwrap_or_default()
}

fn require_counted(schema: &Schema, name: &str, span: Span) -> Result<(), Mistake> {
    let declare = format!("declare `{name} = {{ count = 1_000 }}` under [placeholders]");
    match schema.placeholders.get(name) {
        Some(placeholder) if placeholder.cardinality().is_some() => Ok(()),
        Some(_) => Err(Mistake::new(span, format!("placeholder `{name}` has no count")).help(declare)),
        None => {
            let help = did_you_mean(name, schema.placeholders.keys())
                .map_or(declare, |close| format!("did you mean `{close}`?"));
            Err(Mistake::new(span, format!("unknown placeholder `{name}`")).help(help))
        }
    }
}

/// Runs before the rest is read, or a newer file would be refused for its first unknown name instead.
fn refuse_other_versions(file: FileId, text: &str) -> Result<(), Mistake> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: Setting<Whole>,
    }

    match syntax::parse::<Versioned>(file, text)?.version.read_spanned(file)? {
        None | Some((FORMAT_VERSION, _)) => Ok(()),
        Some((0, span)) => Err(Mistake::new(span, "there is no format version 0").help("write `version = 1`")),
        Some((version, span)) => {
            let message = format!("this file is in format version {version}, and this keylint reads {FORMAT_VERSION}");
            Err(Mistake::new(span, message).help("upgrade keylint"))
        }
    }
}

/// Settings and key schema for keylint, the linter for Redis and Valkey key design.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "keylint.toml")]
struct ConfigFile {
    /// The version of this file's format.
    #[serde(rename = "version")]
    #[schemars(extend("const" = FORMAT_VERSION))]
    _version: Setting<Whole>,
    /// The server whose commands and memory layout apply: redis-X.Y or valkey-X.Y. Default: redis-7.4.
    server: Setting<Release>,
    /// Globs naming more files of [placeholders] and [keys]. Default: `**/*.keys.toml`.
    #[schemars(with = "Vec<String>")]
    schemas: Option<Vec<Located<String>>>,
    /// Globs naming files and folders to skip.
    exclude: Vec<Located<String>>,
    /// The file of accepted findings that every command and the editor use.
    baseline: Setting<Text>,
    /// The symbol or code to show with prices.
    currency: Setting<Currency>,
    /// The most that one change may add: a size, or money a month.
    max_increase: Setting<Increase>,
    /// The default store.
    deployment: Section<StoreTable>,
    /// Other servers or databases, by name.
    stores: Entries<Section<StoreTable>>,
    /// Levels and options, by rule.
    #[schemars(schema_with = "json_schema::filled_in_later")]
    rules: RulesTable,
    /// Rule levels for the paths that match a glob. The last match wins.
    #[schemars(schema_with = "json_schema::filled_in_later")]
    per_path: PerPathTable,
    /// What fills each placeholder, by name. Also applies to patterns found only in code.
    placeholders: PlaceholdersTable,
    /// Declared keys, by pattern, such as "user:{uid}".
    keys: KeysTable,
    /// Functions outside the project that send a command, by qualified name.
    wrappers: Entries<Section<WrapperTable>>,
}
