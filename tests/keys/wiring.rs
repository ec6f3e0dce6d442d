//! The links between a key and its client that applications have, and libraries seldom do.

use crate::check;

#[test]
fn a_wrapper_from_another_crate_is_read_by_the_names_of_its_methods() {
    let source = r#"use shared::redis::RedisPool;
async fn save(db: &RedisPool, id: u64) {
    db.set_key(&format!("ride:{id}"), 1, 60).await;
    db.set_key_without_expiry(&format!("stop:{id}"), 1).await;
    db.rpush_with_expiry(&format!("path:{id}"), 1, 30).await;
}"#;
    check(
        &[("src/lib.rs", source)],
        &["ride:{id} string always 60s SET", "stop:{id} string never SET", "path:{id} list always 30s RPUSH"],
    );
}

#[test]
fn a_variant_with_fields_is_none_of_those_without() {
    let source = r#"use redis::Commands;
enum Entry { Totals, Role { id: u64 } }
impl Entry {
    fn text(&self) -> String {
        match self { Self::Totals => "TOTALS".to_owned(), Self::Role { id } => format!("ROLE:{id}") }
    }
}
fn save(db: &mut redis::Connection, id: u64) {
    let _: () = db.set(Entry::Role { id }.text(), 1).unwrap();
}"#;
    check(&[("src/lib.rs", source)], &["ROLE:{id} string never SET"]);
}

#[test]
fn a_type_without_fields_is_its_own_value() {
    let source = r#"use redis::Commands;
struct Manager;
impl Manager {
    fn new() -> Self { Self }
    fn keep(self, db: &mut redis::Connection, mode: u8) { let _: () = db.set_ex(format!("mode_{mode}"), 1, 60).unwrap(); }
}
fn save(db: &mut redis::Connection, mode: u8) { Manager::new().keep(db, mode) }"#;
    check(&[("src/lib.rs", source)], &["mode_{mode} string always 60s SETEX"]);
}

#[test]
fn a_declared_type_holds_for_a_value_from_outside() {
    let source = "import redis, vendor
class Store:
    def __init__(self): self.db = redis.Redis()
    def set(self, key): self.db.set(key, 1, ex=60)
class Writer:
    def __init__(self, store: Store): self.store = store
    def flush(self, run): self.store.set(f'chunk:{run}')
def start(): return Writer(vendor.setup.store)";
    check(&[("a.py", source)], &["chunk:{run} string always 60s SET"]);
}

#[test]
fn a_caught_error_is_a_local() {
    let source = "import redis
r, error = redis.Redis(), 'none'
def run(job):
    try: job()
    except ValueError as error: r.incr(f'failed:{error}')";
    check(&[("a.py", source)], &["failed:{error} string never INCRBY"]);
}

#[test]
fn the_types_of_modules_are_named() {
    let source = "import redis\nr = redis.Redis()
def note(uid):\n    r.bf().add(f'seen:{uid}', 1)\n    r.ts().add(f'pulse:{uid}', '*', 1)\n    r.vset().vadd(f'near:{uid}', [1], 'a')";
    check(
        &[("a.py", source)],
        &["seen:{uid} bloom never BF.ADD", "pulse:{uid} timeseries never TS.ADD", "near:{uid} vectorset never VADD"],
    );
}

#[test]
fn a_constant_stays_a_ttl_through_an_optional_parameter() {
    let source = "import redis
class Tenant:
    def __init__(self, r: redis.Redis):
        self.r = r
    def put(self, name: str, seconds: int | None = None):
        self.r.set(name, 1, ex=seconds)
class Prune:
    FENCE = 60
    def __init__(self, id: int, tenant: Tenant):
        self.tenant, self.failed = tenant, f'failed:{id}'
    def fail(self):
        self.tenant.put(self.failed, seconds=self.FENCE)
";
    check(&[("a.py", source)], &["failed:{id} string always 60s SET"]);
}

#[test]
fn a_store_is_followed_to_code_that_knows_it_by_a_protocol() {
    let store = "import redis
class SharedCache:
    def __init__(self):
        self.connection_to_server = redis.Redis()
    def put_for_a_while(self, key, ttl):
        self.connection_to_server.set(key, 1, ex=ttl)
class Archive:
    def put_for_a_while(self, key, ttl):
        redis.Redis().hset('archive', key, 1)
";
    let claims = "from typing import Callable, Protocol
class Ledger(Protocol):
    def put_for_a_while(self, key: str, ttl: int): ...
class Claims:
    def __init__(self, shared: Callable[[], Ledger | None]):
        self._shared = shared
    def claim(self, turn_id):
        self._shared().put_for_a_while(f'claim:{turn_id}', 60)
def _coordinator() -> Ledger | None:
    from server import usage
    return usage
claims = Claims(shared=_coordinator)
";
    let server = "from store import SharedCache
usage: SharedCache | None = None
def publish(cache):
    global usage
    usage = cache
";
    check(
        &[("store.py", store), ("claims.py", claims), ("server.py", server)],
        &["claim:{turn_id} string always 60s SET", "archive hash never .{key} HSET"],
    );
}

#[test]
fn a_bare_final_leaves_the_type_to_the_value() {
    let source = "from typing import Final
import redis
class Shelf:
    def __init__(self):
        self.r = redis.Redis()
    def get(self, key):
        return self.r.get(key)
class Reader:
    def __init__(self, shelf):
        self.shelf: Final = shelf
    def read(self, uid):
        shelf: Final = self.shelf
        return shelf.get(f'book:{uid}')
reader = Reader(Shelf())
";
    check(&[("a.py", source)], &["book:{uid} string unknown GET"]);
}

#[test]
fn a_construction_and_a_store_are_found_however_they_are_laid_out() {
    let class = "import redis
class Shelf:
    def __init__(self, prefix):
        (self.prefix), self.r = prefix, redis.Redis()
    def put(self, uid):
        self.r.set(f'{self.prefix}:{uid}', 1)
";
    for made in
        ["Shelf ('cart')", "(Shelf)('cart')", "Shelf[int]('cart')", "Shelf \\\n('cart')", "(Shelf # why\n('cart'))"]
    {
        let wiring = format!("from shelf import Shelf\ndef make():\n    return {made}\n");
        check(&[("shelf.py", class), ("wiring.py", &wiring)], &["cart:{uid} string never SET"]);
    }
}
