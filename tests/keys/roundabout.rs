//! Roundabout ways in which applications reach their clients, keys and TTLs.

use super::check;

const FLASK_SETTINGS: (&str, &str) = ("config.py", "CACHE_TYPE = 'RedisCache'");

#[test]
fn a_subclass_of_a_flask_cache_is_that_cache() {
    let extension = "from flask_caching import Cache
class CountingCache(Cache):
    def bump(self, key): return self.cache.inc(key)
    def hold(self, key, seconds): self.cache._write_client.expire(f'{self.cache.key_prefix}{key}', seconds)
cache = CountingCache()";
    let views = "from extension import cache
def invite(token): cache.set(f'invite_{token}', 1, timeout=90)
def attempt(uid):
    cache.bump(f'tries_{uid}')
    cache.hold(f'tries_{uid}', 60)
@cache.cached(timeout=30, key_prefix=lambda: 'board/top')
def board(): return 1";
    check(
        &[FLASK_SETTINGS, ("extension.py", extension), ("views.py", views)],
        &[
            "flask_cache_invite_{token} string always 90s SET",
            "flask_cache_tries_{uid} string always 60s INCRBY EXPIRE",
            "flask_cache_board/top string always 30s SET",
        ],
    );
}

#[test]
fn a_derived_builder_fills_in_fields_and_defaults() {
    let source = r#"use redis::Commands;
#[derive(TypedBuilder)]
pub struct Shelf {
    #[builder(default = "shop".into())]
    namespace: String,
    #[builder(setter(into))]
    name: String,
    #[builder(default = format!("{name}:late"))]
    late: String,
}
impl Shelf {
    fn put(&self, db: &mut redis::Connection, id: u64) {
        let _: () = db.set_ex(format!("{}:{}:{id}", self.namespace, self.name), 1, 60).unwrap();
        let _: () = db.zadd(&self.late, id, 1).unwrap();
    }
}
#[derive(derive_builder::Builder)]
pub struct Tray {
    #[builder(default = "String::from(\"tray\")")]
    prefix: String,
    name: String,
}
impl Tray {
    fn put(&self, db: &mut redis::Connection) { let _: () = db.sadd(format!("{}:{}", self.prefix, self.name), 1).unwrap(); }
}
pub fn shelf() -> Shelf { Shelf::builder().name("books").build() }
pub fn tray() -> Tray { TrayBuilder::default().name("in".to_owned()).build().unwrap() }"#;
    check(
        &[("src/lib.rs", source)],
        &["shop:books:{id} string always 60s SETEX", "books:late zset never ZADD", "tray:in set never SADD"],
    );
}

#[test]
fn a_ttl_in_some_is_given() {
    let source = r#"use redis::Commands;
use std::time::Duration;
fn put(db: &mut redis::Connection, key: &str, ttl: Option<Duration>) {
    let _: () = if let Some(ttl) = ttl { db.set_ex(key, 1, ttl.as_secs()) } else { db.set(key, 1) }.unwrap();
}
pub struct Plans { life: Duration, kept: Option<Duration> }
impl Plans {
    pub fn save(&self, db: &mut redis::Connection, id: u64) { put(db, &format!("plan/{id}"), Some(self.life)) }
    pub fn draft(&self, db: &mut redis::Connection, id: u64) { put(db, &format!("draft/{id}"), self.kept) }
}"#;
    check(&[("src/lib.rs", source)], &["plan/{id} string always SETEX", "draft/{id} string sometimes SETEX SET"]);
}

#[test]
fn a_none_outlasts_a_question_mark_and_a_borrow() {
    let source = r#"use redis::Commands;
fn owner(id: u64) -> anyhow::Result<Option<String>> { if id > 9 { Ok(Some(format!("u{id}"))) } else { Ok(None) } }
fn mark(db: &mut redis::Connection, owner: Option<&str>) {
    let _: () = match owner { Some(owner) => db.sadd("owned", owner), None => db.incr("orphans", 1) }.unwrap();
}
pub fn note(db: &mut redis::Connection, id: u64) -> anyhow::Result<()> {
    let found = owner(id)?;
    if let Some(_) = found { } else { let _: () = db.set_ex(format!("claim:{id}"), 1, 5)?; }
    Ok(mark(db, found.as_deref()))
}"#;
    check(
        &[("src/lib.rs", source)],
        &["claim:{id} string always 5s SETEX", "owned set never SADD", "orphans string never INCRBY"],
    );
}

#[test]
fn a_ttl_that_a_caller_passes_to_a_wrapper_is_given() {
    let source = "import redis, vendor
from datetime import timedelta
r = redis.Redis()
def put(key, ttl=None):
    r.set(key, 1)
    if ttl: r.expire(key, ttl)
def flight(code, seconds): put(f'flight:{code}', timedelta(seconds=seconds))
def gate(code): put(f'gate:{code}', ttl=vendor.settings.GATE_TTL)
def crew(code, ttl=None): put(f'crew:{code}', ttl)
class Desk:
    def __init__(self, ttl=None): self.ttl = ttl
    def open(self, code): put(f'desk:{code}', self.ttl)";
    check(
        &[("a.py", source)],
        &[
            "flight:{code} string always SET EXPIRE",
            "gate:{code} string always SET EXPIRE",
            "crew:{code} string sometimes SET EXPIRE",
            "desk:{code} string sometimes SET EXPIRE",
        ],
    );
}

#[test]
fn the_arguments_of_one_construction_stay_together() {
    let source = "import redis
r = redis.Redis()
class Limiter:
    def __init__(self, app, label): self.prefix = f'{app}:rate:{label}'
    def hit(self, who): r.set(f'{self.prefix}:{who}', 1, ex=60)
def limiters(chain): return [Limiter(f'node:{chain}', 'public'), Limiter('site', 'login')]";
    check(
        &[("a.py", source)],
        &["node:{chain}:rate:public:{who} string always 60s SET", "site:rate:login:{who} string always 60s SET"],
    );
}

#[test]
fn a_field_that_is_made_of_itself_and_another_is_unfolded_once() {
    let source = "import redis
class Path:
    def __init__(self, step): self.name, self.step = 'path', step
    def descend(self): self.name = f'{self.name}:{self.step}'
    def save(self): redis.Redis().set(self.name, 1)";
    check(&[("a.py", source)], &["path string never SET", "path:{step} string never SET"]);
}

#[test]
fn a_named_tuple_carries_a_key() {
    let source = "import redis
from collections import namedtuple
r = redis.Redis()
class Slot(namedtuple('Slot', ['key', 'seconds'])): pass
Tag = namedtuple('Tag', 'name seconds')
def keep(slot): r.set(slot.key, 1, ex=slot.seconds)
def mark(tag): r.set(tag.name, 1, ex=tag[1])
def blob(digest):
    keep(Slot(f'blob__{digest}', 60))
    mark(Tag(seconds=5, name=f'tag__{digest}'))";
    check(&[("a.py", source)], &["blob__{digest} string always 60s SET", "tag__{digest} string always 5s SET"]);
}

#[test]
fn the_options_of_set_give_a_client_away() {
    let source = "import vendor.redis_store as backend
def hold(uid): backend.current().storage.set(f'hold:{uid}', 1, ex=5, nx=True)
def other(thing, uid): thing.set(f'other:{uid}', 1, timeout=5)";
    check(&[("a.py", source)], &["hold:{uid} string always 5s SET"]);
}

#[test]
fn an_instance_can_be_a_decorator() {
    let limiter = "import redis
r = redis.Redis()
class Once:
    def __init__(self, name): self.name = name
    def __call__(self, view):
        def guarded(uid):
            r.set(f'once:{uid}:{self.name}', 1, ex=5, nx=True)
            return view(uid)
        return guarded
def once(name): return Once(name)";
    let views = "import limiter\n@limiter.once('signup')\ndef signup(uid): return uid";
    check(&[("limiter.py", limiter), ("views.py", views)], &["once:{uid}:{once_name} string always 5s SET"]);
}

#[test]
fn a_fallback_module_gives_a_setting_its_default() {
    let source = "import redis
try:
    import local_settings as settings
except ImportError:
    import shop.defaults as settings
def save(uid): redis.Redis().set(f'{settings.KEY_PREFIX}:cart:{uid}', 1)";
    check(
        &[("shop/__init__.py", ""), ("shop/defaults.py", "KEY_PREFIX = 'shop'"), ("shop/cart.py", source)],
        &["shop:cart:{uid} string never SET"],
    );
}

#[test]
fn an_entry_of_a_settings_map_has_the_value_that_the_project_stores_there() {
    let setup = "from flask import Flask\napp = Flask('shop')\napp.config['CART_PREFIX'] = 'basket:'";
    let source = "import redis
from flask import current_app
def save(uid): redis.Redis().set(current_app.config['CART_PREFIX'] + uid, 1)";
    check(&[("setup_app.py", setup), ("cart.py", source)], &["basket:{uid} string never SET"]);
}

const LIBRARY: &str = "#!lua name=doors
local function shut(keys, args) redis.call('SET', keys[1], args[1], 'EX', 5) end
redis.register_function('door_shut', shut)
redis.register_function{function_name = 'door_log', callback = function(keys, args) redis.call('LPUSH', keys[1], args[1]) end}";

#[test]
fn a_function_of_a_library_is_followed_by_its_name() {
    let python = "import redis
def shut(door):
    redis.Redis().fcall('door_shut', 1, f'door:{door}', 'x')
    redis.Redis().fcall('door_log', 1, f'log:{door}', 'x')";
    let expected = ["door:{door} string always 5s FCALL SET", "log:{door} list never FCALL LPUSH"];
    check(&[("a.py", python), ("doors.lua", LIBRARY)], &expected);
    check(&[("a.py", &format!("{python}\nDOORS = \"\"\"{LIBRARY}\"\"\""))], &expected);
}

#[test]
fn fred_calls_a_function_through_its_handle() {
    let source = r#"use fred::types::scripts::{Function, Library};
pub struct Doors { pool: fred::clients::Pool, shut: Function }
impl Doors {
    pub async fn new(pool: fred::clients::Pool) -> Self {
        let library = Library::from_code(pool.next(), include_str!("doors.lua")).await.unwrap();
        Self { shut: library.functions().get("door_shut").unwrap().clone(), pool }
    }
    pub async fn close(&self, door: u64) {
        let _: () = self.shut.fcall(&self.pool, &[&format!("door:{door}")], &["x"]).await.unwrap();
    }
}"#;
    check(&[("src/lib.rs", source), ("src/doors.lua", LIBRARY)], &["door:{door} string always 5s SET EVAL"]);
}

#[test]
fn an_argument_is_converted_into_the_type_that_is_asked_for() {
    let source = r#"use redis::Commands;
pub struct Claim<T> { key: T, tries: u8 }
impl<T: std::fmt::Display> From<T> for Claim<T> { fn from(key: T) -> Self { Self { key, tries: 3 } } }
fn take<T: std::fmt::Display>(db: &mut redis::Connection, claim: impl Into<Claim<T>>) {
    let claim = claim.into();
    let _: () = db.set_ex(claim.key.to_string(), claim.tries, 5).unwrap();
}
pub fn edit(db: &mut redis::Connection, id: u64) {
    take(db, format!("edit:{id}"));
    take(db, Claim { key: format!("slow:{id}"), tries: 9 });
}"#;
    check(&[("src/lib.rs", source)], &["edit:{id} string always 5s SETEX", "slow:{id} string always 5s SETEX"]);
}

#[test]
fn the_command_may_stand_anywhere_in_the_name_of_a_wrapper() {
    let source = r#"use redis_kit::RedisConnectionPool;
pub async fn save(pool: &RedisConnectionPool, id: u64) {
    pool.serialize_and_set_key_with_expiry(&format!("rule:{id}"), 1, 60).await;
    pool.get_and_deserialize_key(&format!("rule:{id}")).await;
    pool.delete_key(&format!("rule:{id}")).await;
}"#;
    check(&[("src/lib.rs", source)], &["rule:{id} string always 60s SET GET DEL"]);
}

#[test]
fn a_macro_may_have_several_rules_and_repeat_its_fragments() {
    let source = r#"use redis::Commands;
macro_rules! publish {
    ($db:ident, one $field:ident) => { let _: () = $db.sadd(concat!("only:", stringify!($field)), 1).unwrap(); };
    ($db:ident, &[$($field:ident => $seconds:expr),+ $(,)?]) => {
        $( let _: () = $db.set_ex(format!("top:{}", stringify!($field)), 1, $seconds * 2).unwrap(); )+
    };
}
macro_rules! names { ($($name:ident = $text:literal;)*) => { $(pub const $name: &str = $text;)* }; }
names! { OWNERS = "owners"; }
pub fn save(db: &mut redis::Connection) {
    publish!(db, &[daily => 20 + 10, weekly => 45,]);
    publish!(db, one tags);
    let _: () = db.lpush(OWNERS, 1).unwrap();
}"#;
    check(
        &[("src/lib.rs", source)],
        &[
            "top:daily string always 60s SETEX",
            "top:weekly string always 90s SETEX",
            "only:tags set never SADD",
            "owners list never LPUSH",
        ],
    );
}

#[test]
fn a_rename_within_a_family_leaves_its_lifetime_known() {
    let source = "import redis
r = redis.Redis()
def save(form): r.hset(f'form:{form}', 'url', 1)
def move(old, new): r.rename(f'form:{old}', f'form:{new}')";
    check(&[("a.py", source)], &["form:{form} hash never .url HSET RENAME"]);
}
