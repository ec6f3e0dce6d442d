//! The ways in which projects hide a key or a client.

use crate::check;

#[test]
fn a_protocol_with_redis_methods_is_a_client() {
    let source = "from typing import Protocol
class Client(Protocol):
    def xtrim(self, name, *, minid): ...
class Memory(Client, Protocol):
    def close(self): ...
def trim(db: Client):
    db.xtrim('events', minid='1')";
    check(&[("a.py", source)], &["events stream unknown XTRIM"]);
}

#[test]
fn a_port_leads_to_the_adapter_that_fits_it() {
    let port = "from typing import Protocol\nclass Cache(Protocol):\n    def set(self, key, value): ...";
    let adapter = "from redis import Redis
class RedisCache:
    def __init__(self, db: Redis): self.db = db
    def set(self, key, value): self.db.set(key, value, ex=60)";
    let user = "from ports import Cache\ndef reset(cache: Cache, token):\n    cache.set(f'reset:{token}', 1)";
    check(&[("ports.py", port), ("adapter.py", adapter), ("user.py", user)], &["reset:{token} string always 60s SET"]);
}

#[test]
fn a_promised_reply_may_be_false() {
    let source = "from coredis import Redis
db = Redis()
async def run(job):
    async with db.pipeline() as pipe:
        gone = pipe.srem('aborted', [job])
    if await gone:
        return
    await db.get(f'job:{job}')";
    check(&[("a.py", source)], &["aborted set unknown SREM", "job:{job} string unknown GET"]);
}

#[test]
fn a_prefix_is_not_taken_for_the_field_that_it_fills() {
    let source = "import redis
class Flags:
    def __init__(self, db: redis.Redis, key_prefix):
        self.db = db
        self.key_prefix = key_prefix
    def read(self, run): self.db.get(f'{self.key_prefix}{run}')
def wire(options, db):
    return Flags(db, key_prefix=f'{options.key_prefix}:cancel:')";
    check(&[("a.py", source)], &["{key_prefix}:cancel:{run} string unknown GET"]);
}

#[test]
fn an_example_does_not_fix_a_library_s_keys() {
    let library = "import redis\ndef state(db: redis.Redis, topic):\n    db.get(f'q:{topic}:state')";
    let example = "import redis\nfrom jobs import state\nstate(redis.Redis(), 'emails')";
    check(&[("jobs.py", library), ("examples/demo.py", example)], &["q:{topic}:state string unknown GET"]);
}

#[test]
fn a_field_and_a_reply_make_a_key() {
    let source = "import redis
class Worker:
    def __init__(self):
        self.db, self.base = redis.Redis(), 'result:'
    def results(self):
        return self.db.mget([self.base + task for task in self.db.zrange('done', 0, 9)])";
    check(&[("a.py", source)], &["done zset unknown ZRANGE", "result:{task} string unknown MGET"]);
}

#[test]
fn a_call_that_was_put_off_is_made_when_a_key_needs_it() {
    let source = "import redis
def spell(kind): return spell(kind[1:]) if kind.startswith('_') else 'app:' + kind
class Names:
    def __init__(self, kind): self.key = spell(kind)
class Store:
    def __init__(self):
        self.db, self.names = redis.Redis(), Names('users')
    def size(self): return self.db.scard(self.names.key)";
    check(&[("a.py", source)], &["app:users set unknown SCARD"]);
}

#[test]
fn a_pool_gives_the_connections_of_its_manager() {
    let source = r#"use redis::AsyncCommands;
pub struct Manager;
pub struct Db { inner: redis::aio::MultiplexedConnection }
impl bb8::ManageConnection for Manager { type Connection = Db; }
impl Db {
    pub async fn get(&mut self, key: &str) -> Result<u8, Error> { self.inner.get(format!("app:{key}")).await }
}
pub async fn read(pool: &bb8::Pool<Manager>) -> Result<u8, Error> { pool.get().await?.get("total").await }"#;
    check(&[("src/lib.rs", source)], &["app:total string unknown GET"]);
}

#[test]
fn unpack_starts_where_it_is_told_to() {
    let source = r#"import redis
def save(db: redis.Redis):
    db.eval("redis.call('HSET', KEYS[1], unpack(ARGV, 3))", 1, 'job', 'L', -1, 'state', 'new')"#;
    check(&[("a.py", source)], &["job hash never .state EVAL HSET"]);
}

#[test]
fn every_form_of_python_statement_is_read() {
    let source = r#"import redis
db = redis.Redis()
async def handle[T = int](event: dict[str, T],  # a comment
                          order, sort=lambda a: a) -> "list[T] | None":
    if found := db.get('a'): db.get(r'b\d'); db.get('c' 'd')
    elif order(lambda: 1): pass
    else: db.get(f"e:{event["id"]}")
    match event:
        case {'kind': 1} | None: db.get('f')
        case Other(x=0) if db.get('g'):
            db.get(b'h')
    async with (lock() as held, db.pipeline() as pipe):
        pipe.get("""i""")
    try: type, case = db.get('j')[1:-1:2], 1e-3
    except* (KeyError, ValueError) as errors: db.get('k')
    finally: match: int = db.get('l')
    while not"m" in event: db . get('m')
    else: db.get('n')"#;
    let keys = "a b\\d cd e:{event_id} f g h i j k l m n".split(' ').map(|key| format!("{key} string unknown GET"));
    check(&[("a.py", source)], &keys.collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>());
}
