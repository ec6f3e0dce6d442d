//! Each client, and each way to describe a key.

use crate::check;

/// Each statement is paired with the keys that it adds, separated by `;`.
#[track_caller]
fn check_statements(path: &str, head: &str, tail: &str, cases: &[(&str, &str)]) {
    let body: String = cases.iter().map(|(statement, _)| format!("    {statement}\n")).collect();
    let expected: Vec<_> = cases.iter().flat_map(|(_, keys)| keys.split("; ")).filter(|key| !key.is_empty()).collect();
    check(&[(path, &format!("{head}\n{body}{tail}"))], &expected);
}

#[track_caller]
fn check_python(preamble: &str, cases: &[(&str, &str)]) {
    check_statements("app.py", &format!("{preamble}\nasync def handle(uid):"), "", cases);
}

#[track_caller]
fn check_rust(imports: &str, parameter: &str, cases: &[(&str, &str)]) {
    let head = format!("{imports}\npub async fn handle({parameter}, uid: u64) -> Result<(), Error> {{");
    check_statements("src/lib.rs", &head, "    Ok(())\n}\n", cases);
}

#[test]
fn redis_py() {
    check_python(
        "import redis\nr = redis.Redis()",
        &[
            ("r.set(f'a:{uid}', 1, 60)", "a:{uid} string always 60s SET"),
            ("r.set('b', 1, ex=None)", "b string never SET"),
            ("r.setex('c', 60, 5)", "c string always 60s SETEX"),
            ("r.hset(name='d', key='x', value=1, mapping={'y': 2})", "d hash never .x .y HSET"),
            ("r.hsetex('e', 'x', 1, ex=60)", "e hash never .x HSETEX"),
            ("r.lmove('f', 'g', src='LEFT', dest='RIGHT')", "f list unknown LMOVE; g list never LMOVE"),
            ("r.zunionstore('h', {'i': 2})", "h zset never ZUNIONSTORE; i zset unknown ZUNIONSTORE"),
            ("r.xreadgroup('group', 'me', {'j': '>'})", "j stream unknown XREADGROUP"),
            ("r.blmpop(1, 1, 'k', direction='LEFT')", "k list unknown BLMPOP"),
            ("r.lcs(key1='l', key2='m')", "l string unknown LCS; m string unknown LCS"),
            ("r.sort('n', store=None)", "n - unknown SORT"),
            ("r.msetex({'o': 1}, ex=60)", "o string always 60s MSETEX"),
        ],
    );
}

#[test]
fn valkey_py() {
    check_python(
        "import valkey\nv = valkey.ValkeyCluster()",
        &[("v.set(f'a:{uid}', 1, px=60000)", "a:{uid} string always 60s SET"), ("v.get('b')", "b string unknown GET")],
    );
}

#[test]
fn aioredis() {
    check_python(
        "import aioredis\nr = aioredis.from_url('redis://cache')",
        &[
            ("await r.set(f'a:{uid}', 1, 60)", "a:{uid} string always 60s SET"),
            ("await r.hset('b', 'x', 1)", "b hash never .x HSET"),
        ],
    );
}

#[test]
fn aioredis_1() {
    check_python(
        "import aioredis",
        &[
            ("r = await aioredis.create_redis_pool('redis://cache')", ""),
            ("await r.set('a', 1, expire=60)", "a string always 60s SET"),
            ("await r.hmset_dict('b', {'x': 1})", "b hash never .x HMSET"),
        ],
    );
}

#[test]
fn coredis() {
    check_python(
        "import coredis\nr = coredis.Redis()",
        &[
            ("await r.setex(f'a:{uid}', 5, 60)", "a:{uid} string always 60s SETEX"),
            ("await r.delete(['b', 'c'])", "b - unknown DEL; c - unknown DEL"),
            ("await r.bitop(['d'], 'NOT', destkey='e')", "d string unknown BITOP; e string never BITOP"),
            ("await r.pfmerge(destkey='f', sourcekeys=['g'])", "f string never PFMERGE; g string unknown PFMERGE"),
            ("await r.getex('h', 60)", "h string sometimes 60s GETEX"),
        ],
    );
}

#[test]
fn glide() {
    check_python(
        "from glide import ExpirySet, ExpiryType, GlideClient, Script",
        &[
            ("c = await GlideClient.create(config)", ""),
            ("await c.set('a', '1', None, ExpirySet(ExpiryType.MILLSEC, 60000))", "a string always 60s SET"),
            ("await c.xreadgroup({'b': '>'}, 'group', 'me')", "b stream unknown XREADGROUP"),
            ("await c.xgroup_set_id('c', 'group', '0')", "c stream unknown XGROUP"),
            ("await c.invoke_script(Script('return 1'), [f'd:{uid}'])", "d:{uid} - unknown EVALSHA"),
        ],
    );
}

#[test]
fn upstash() {
    check_python(
        "from upstash_redis import Redis\nr = Redis.from_env()",
        &[
            ("r.set(f'a:{uid}', 1, True)", "a:{uid} string never SET"),
            ("r.set('b', 1, ex=60)", "b string always 60s SET"),
            ("r.hset('c', values={'x': 1})", "c hash never .x HSET"),
            ("r.hsetex('d', 'x', 1, ex=60)", "d hash never .x HSETEX"),
            ("r.xadd('e', '*', {'x': 1})", "e stream never .x XADD"),
            ("r.multi().incr('f').expire('f', 60).exec()", "f string always 60s INCR EXPIRE"),
            ("r.execute(['SADD', 'g', uid])", "g set never SADD"),
            ("r.json.set('h', '$', {})", "h json never JSON.SET"),
        ],
    );
}

#[test]
fn django_redis() {
    let settings = "CACHES = {'default': {'BACKEND': 'django_redis.cache.RedisCache'}}";
    let views = "
from django.core.cache import cache
from django_redis import get_redis_connection

def view(uid):
    cache.set(f'a:{uid}', 1)
    cache.set('b', 1, None)
    cache.sadd('c', uid)
    cache.pexpire('c', timeout=60000)
    cache.client.get_client().set('d', 1)
    get_redis_connection('default').set('e', 1)
";
    check(
        &[("settings.py", settings), ("views.py", views)],
        &[
            ":1:a:{uid} string always 300s SET",
            ":1:b string never SET",
            ":1:c set always 60s SADD PEXPIRE",
            "d string never SET",
            "e string never SET",
        ],
    );
}

#[test]
fn flask_redis() {
    check_python(
        "from flask_redis import FlaskRedis\nstore = FlaskRedis(app)",
        &[
            ("store.set(f'a:{uid}', 1, ex=60)", "a:{uid} string always 60s SET"),
            ("store['b'] = 1", "b string never SET"),
        ],
    );
}

#[test]
fn redis_json_in_python() {
    check_python(
        "import redis\nr = redis.Redis()",
        &[
            ("r.json().set(f'a:{uid}', '$', {'x': 1})", "a:{uid} json never JSON.SET"),
            ("r.json().mget(['b', 'c'], '$')", "b json unknown JSON.MGET; c json unknown JSON.MGET"),
            ("r.json().mset([('d', '$', 1), ('e', '$', 2)])", "d json never JSON.MSET; e json never JSON.MSET"),
            ("r.json().arrappend('f', '$.x', 1)", "f json unknown JSON.ARRAPPEND"),
        ],
    );
}

#[test]
fn redis_rs() {
    check_rust(
        "use redis::{AsyncCommands, JsonAsyncCommands, aio::MultiplexedConnection};",
        "c: &mut MultiplexedConnection",
        &[
            (r#"c.set_ex(format!("a:{uid}"), 5, 60).await?;"#, "a:{uid} string always 60s SETEX"),
            (r#"c.hset_multiple("b", &[("x", 1)]).await?;"#, "b hash never .x HMSET"),
            (r#"c.bit_diff("c", &["d"]).await?;"#, "c string never BITOP; d string unknown BITOP"),
            (r#"c.json_set("e", "$", &uid).await?;"#, "e json never JSON.SET"),
            (r#"c.json_mset(&[("f", "$", &uid)]).await?;"#, "f json never JSON.MSET"),
            (r#"c.xread(&["g"], &["0"]).await?;"#, "g stream unknown XREAD"),
            (r#"AsyncCommands::get(c, "h").await?;"#, "h string unknown GET"),
        ],
    );
}

#[test]
fn fred() {
    check_rust(
        "use fred::prelude::*;",
        "pool: &Pool",
        &[
            (r#"pool.set("a", 1, Some(Expiration::PX(60000)), None, false).await?;"#, "a string always 60s SET"),
            (r#"pool.set(format!("b:{uid}"), 1, None, None, false).await?;"#, "b:{uid} string never SET"),
            (r#"pool.xreadgroup("group", "me", None, None, false, "c", ">").await?;"#, "c stream unknown XREADGROUP"),
            (r#"pool.sort("d", None, None, (), None, false, None).await?;"#, "d - unknown SORT"),
            (r#"pool.custom(fred::cmd!("SADD"), vec!["e", "x"]).await?;"#, "e set never SADD"),
        ],
    );
}

#[test]
fn rustis() {
    check_rust(
        "use rustis::{client::Client, commands::*};",
        "c: &Client",
        &[
            (r#"c.set(format!("a:{uid}"), 1).await?;"#, "a:{uid} string never SET"),
            (r#"c.set_with_options("b", 1, None, SetExpiration::Ex(60)).await?;"#, "b string always 60s SET"),
            (r#"c.hsetex("c", None, SetExpiration::Ex(60), [("x", 1)]).await?;"#, "c hash never .x HSETEX"),
            (r#"c.xadd("d", "*", [("x", 1)], XAddOptions::default()).await?;"#, "d stream never .x XADD"),
            ("let mut t = c.create_transaction();", ""),
            (r#"t.incr("e").forget();"#, ""),
            (r#"t.expire("e", 60, None).queue();"#, "e string always 60s INCR EXPIRE"),
            ("t.execute().await?;", ""),
            (r#"c.eval_readonly("return 1", ["f"], ()).await?;"#, "f - unknown EVAL"),
        ],
    );
}

#[test]
fn a_declared_wrapper_sends_its_command() {
    let config = r#"
[wrappers]
"platform.cache.put" = { command = "SET", key = 0, value = 1, ttl = "seconds" }
"platform::store::field" = { command = "HSET", key = 0, field = 1, value = 2 }
"#;
    let python = "
from platform import cache

def handle(uid):
    cache.put(f'a:{uid}', 1, seconds=60)
    cache.put('b', 1)
    cache.other('c', 1)
";
    let rust = r#"use platform::store; pub fn handle(uid: u64) { store::field(format!("d:{uid}"), "x", 1); }"#;
    check(
        &[("keylint.toml", config), ("app.py", python), ("src/lib.rs", rust)],
        &["a:{uid} string always 60s SET", "b string never SET", "d:{uid} hash never .x HSET"],
    );
}

#[test]
fn stores_claim_keys_by_path_and_by_database() {
    let config = "[stores.index]\npaths = ['indexer/**']\n[stores.sessions]\ndb = 2\n";
    let app = "import redis\nredis.Redis().set('a', 1)\nredis.Redis(db=2).sadd('a', 1)\n";
    check(
        &[("keylint.toml", config), ("app.py", app), ("indexer/run.py", "import redis\nredis.Redis().rpush('a', 1)\n")],
        &["a string never SET", "a set never SADD store=sessions", "a list never RPUSH store=index"],
    );
}

#[test]
fn one_name_in_two_databases_is_two_keys() {
    let app = "import redis\nredis.Redis(db=1).set('a', 1)\nredis.from_url('redis://cache:6379/2').sadd('a', 1)\n";
    check(&[("app.py", app)], &["a string never SET db=1", "a set never SADD db=2"]);
}

#[test]
fn a_comment_names_a_key_that_inference_cannot_see() {
    check_python(
        "import redis\nfrom elsewhere import build\nr = redis.Redis()",
        &[
            ("r.set(build(uid), 1, ex=60)  # keylint: key[a:{uid}]", "a:{uid} string always 60s SET"),
            ("# keylint: key[b:{uid}]\n    r.sadd(build(uid), 1)", "b:{uid} set never SADD"),
            ("r.get(build(uid))", "? GET"),
        ],
    );
    check_rust(
        "use redis::Commands;",
        "c: &mut redis::Connection",
        &[("c.incr(elsewhere::build(uid), 1)?; // keylint: key[c:{uid}]", "c:{uid} string never INCRBY")],
    );
}

#[test]
fn a_transcript_of_bare_commands() {
    let transcript = "# A comment.\nset \"a b\" 1 ex 60\nHSET user:1001 name 'Ada B'\nPING\n\
        XADD c ACKED MAXLEN ~ 9 * x 1\nJSON.MSET d $ 1 e $ 2\n";
    check(
        &[("notes.redis", transcript)],
        &[
            "a b string always 60s SET",
            "user:{id} hash never .name HSET",
            "c stream never .x XADD",
            "d json never JSON.MSET",
            "e json never JSON.MSET",
        ],
    );
}

#[test]
fn a_transcript_with_prompts_and_replies() {
    let transcript = "127.0.0.1:6379> SET a get\nOK\n127.0.0.1:6379> GET a\n\"get\"\n127.0.0.1:6379> TYPE a\nset\n\
        redis> RPUSH b 1\n(integer) 1\n127.0.0.1:6379(TX)> EXPIRE b 60\nQUEUED\n";
    check(&[("session.redis", transcript)], &["a string never SET GET TYPE", "b list always 60s RPUSH EXPIRE"]);
}

#[test]
fn a_transcript_from_monitor() {
    let transcript = r#"OK
1700000000.100000 [0 127.0.0.1:50000] "SETEX" "a" "60" "say \"hi\""
1700000000.200000 [3 unix:/run/redis.sock] "sadd" "a" "x"
1700000000.300000 [3 lua] "incr" "b"
"#;
    check(
        &[("monitor.redis", transcript)],
        &["a string always 60s SETEX db=0", "a set never SADD db=3", "b string never INCR"],
    );
}

#[test]
fn python_look_alikes_give_no_keys() {
    let preamble = "
import contextvars, copy, os, queue, threading
import etcd3, pymemcache, redis, requests, statsd
from django.core.cache import cache
from elasticsearch import Elasticsearch
from sqlalchemy.orm import Session

r = redis.Redis()

class Memcached:
    def __init__(self):
        self.client = pymemcache.Client('cache')

    def put(self, uid):
        self.client.set(f'no:{uid}', 1)
        self.client.delete(f'no:{uid}')

class Scripts:
    def zadd(self, key, score, member):
        print(key)

def untyped(request, job, options, session):
    request.META.get('no:meta')
    job.delete()
    options.get('no:option', 1)
    options.keys()
    session.expire(job)
";
    check_python(
        preamble,
        &[
            ("r.get('yes')", "yes string unknown GET"),
            ("{'no:a': 1}.get('no:a')", ""),
            ("requests.get('no:b', timeout=1)", ""),
            ("threading.Event().set(); queue.Queue().get(); contextvars.ContextVar('v').set('no:c')", ""),
            ("os.path.exists('no:d'); os.unlink('no:e'); os.rename('no:f', 'no:g'); copy.copy('no:h')", ""),
            ("names = []; names.append('no:i'); names.sort()", ""),
            ("cache.set('no:j', 1)", ""),
            ("etcd3.client().get('no:k')", ""),
            ("Session().delete(uid); Elasticsearch().mget('no:l'); statsd.StatsClient().incr('no:m')", ""),
            ("Scripts().zadd('no:n', 1, uid)", ""),
        ],
    );
}

#[test]
fn rust_look_alikes_give_no_keys() {
    let imports = "
use std::{cell::Cell, collections::HashMap, sync::OnceLock};
use redis::AsyncCommands;
pub struct Own;
impl Own { fn set(&self, _: &str, _: u8) {} fn hget(&self, _: &str, _: &str) {} }";
    check_rust(
        imports,
        "pool: &deadpool_redis::Pool, redis: &HashMap<String, u8>, json: &serde_json::Value, \
         cache: &moka::future::Cache<String, u8>, bytes: &[u8]",
        &[
            (r#"pool.get().await?.get("yes").await?;"#, "yes string unknown GET"),
            (r#"redis.get("no:a"); redis.keys(); bytes.get(0..4); json.get("no:b");"#, ""),
            (r#"Cell::new("").set("no:c"); OnceLock::new().set("no:d"); vec!["no:e"].append(&mut vec![]);"#, ""),
            (r#"cache.get("no:f").await;"#, ""),
            (r#"Own.set("no:g", 1); Own.hget("no:h", "x");"#, ""),
        ],
    );
}
