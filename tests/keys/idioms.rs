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

#[test]
fn a_loop_over_keys_starts_where_it_is_told_to() {
    let source = r#"import redis
def save(db: redis.Redis, names):
    script = "redis.call('GET', KEYS[1]) for i = 2, #KEYS do redis.call('SET', KEYS[i], 1) end"
    db.register_script(script)(keys=['lock', *[f'state:{name}' for name in names]])"#;
    check(&[("a.py", source)], &["lock string unknown GET EVAL", "state:{name} string never SET EVAL"]);
}

#[test]
fn a_helper_may_start_a_command_that_a_macro_names() {
    let source = r#"mod names { declare!(XLEN, XINFO); }
fn start(name: &str) -> redis::Cmd { let mut cmd = redis::Cmd::new(); cmd.arg(name).arg("events"); cmd }
pub fn size(db: &mut redis::Connection) -> u64 { start(names::XLEN).query(db).unwrap() }"#;
    check(&[("src/lib.rs", source)], &["events stream unknown XLEN"]);
}

#[test]
fn every_form_of_lua_statement_is_read() {
    let source = r#"import redis
def run(db: redis.Redis, tenant):
    db.eval(f"""
        for _, name in ipairs(redis.call('KEYS', 'a:{tenant}:*')) do redis.call('DEL', name); end
        for _, key in ipairs(KEYS) do redis.call('GET', key) end
        for field, key in pairs({{x = 'c'}}) do redis.call('GET', key) end
        local seen, n = {{}}, 0
        local function has(set, item) return set[item] end
        for i = 1, redis.call('LLEN', 'd') do seen[redis.call('LINDEX', 'd', i)] = true end
        if not has(seen, ARGV[1]) then redis.pcall('GET', 'e') elseif n then redis.call('GET', 'f') end
        while redis.call('GET', 'g') do n = n + 1 end
        repeat local id = redis.call('GET', 'h') until redis.call('GET', 'i:' .. id)
        local fetch = function(key) return redis.call('GET', key) end
        do fetch(string.format('j:%s', ARGV[1])) end
        return {{redis.call('GET', table.concat({{'k', 'l'}}, ':')), pcall(fetch, 'm')}}
    """, 1, 'b', tenant)"#;
    let read = "c e f g h i:{id} j:{tenant} k:l m".split(' ').map(|key| format!("{key} string unknown GET"));
    let mut keys: Vec<_> = read.collect();
    keys.extend(
        ["a:{tenant}:{id} - unknown KEYS DEL", "b string unknown EVAL GET", "d list unknown LLEN LINDEX"]
            .map(String::from),
    );
    check(&[("a.py", source)], &keys.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn calls_are_found_in_assertions_and_local_classes() {
    let source = "import redis
db = redis.Redis()
def make():
    assert db.get('a')
    class Local:
        def read(self): return db.get('b')
    return Local";
    check(&[("a.py", source)], &["a string unknown GET", "b string unknown GET"]);
}

#[test]
fn calls_are_found_in_a_macro_s_own_syntax() {
    let source = r#"use redis::Commands;
pub fn show(db: &mut redis::Connection) -> Result<Value, Error> {
    tracing::info!(size = %db.get::<_, u8>("a")?, "read");
    Ok(json!({"one": {"two": db.get::<_, u8>("b")?}, "three": [db.get::<_, u8>("c")?; 2]}))
}"#;
    check(&[("src/lib.rs", source)], &["a string unknown GET", "b string unknown GET", "c string unknown GET"]);
}
