//! The ways in which projects set a library up.

use crate::common::{project, report};

const CELERY: &str = "from celery import Celery\napp = Celery('a', broker='redis://h', backend='redis://h')\n";

/// Each key as `pattern lifetime`, and each finding as `path:line severity rule`. Files are separated by `--- path`.
fn outcome(files: &str) -> Vec<String> {
    let files = format!("app.py\n{files}");
    let folder = project(&files.split("\n--- ").map(|file| file.split_once('\n').unwrap()).collect::<Vec<_>>());
    let text = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let (keys, check) = (report(folder.path(), &["keys"]), report(folder.path(), &["check"]));
    let keys = keys["keys"].as_array().unwrap().iter().map(|it| {
        let seconds = it["ttl_ms"].as_u64().map(|millis| format!(" {}", millis / 1000)).unwrap_or_default();
        format!("{} {}{seconds}", text(&it["pattern"]), text(&it["ttl"]))
    });
    let findings = check["findings"].as_array().unwrap().iter();
    keys.chain(
        findings
            .map(|it| format!("{}:{} {} {}", text(&it["path"]), it["line"], text(&it["severity"]), text(&it["rule"]))),
    )
    .collect()
}

/// Each expectation is a line of the outcome or, after `!`, a text that no line has. No other warning may be given.
#[track_caller]
fn assert_gives(files: &str, expected: &[&str]) {
    let lines = outcome(files);
    let holds = |it: &&str| match it.strip_prefix('!') {
        Some(absent) => lines.iter().all(|line| !line.contains(absent)),
        None => lines.iter().any(|line| line == it),
    };
    let is_stray =
        |line: &String| (line.contains(" warning ") || line.contains(" error ")) && !expected.contains(&line.as_str());
    assert!(expected.iter().all(holds) && !lines.iter().any(is_stray), "{files}\n{lines:#?}");
}

#[test]
fn celery_settings_are_followed_wherever_they_stand() {
    let (never, at) = ("celery-task-meta-{task_id} never", |place: &str| format!("{place} warning missing-ttl"));
    for (code, place) in [
        ("app.conf.update(result_expires=0)", "app.py:3"),
        ("app.conf.update({'result_expires': None})", "app.py:3"),
        ("app.conf['result_expires'] = None", "app.py:3"),
        ("class Config:\n    result_expires = None\napp.config_from_object(Config)", "app.py:4"),
        ("def tune():\n    keep = 0\n    app.conf.result_expires = keep", "app.py:5"),
        ("app.config_from_object('tuning')\n--- tuning.py\nKEEP = 0\nresult_expires = KEEP", "tuning.py:2"),
        ("app.config_from_object('s', namespace='CELERY')\n--- s.py\nCELERY_RESULT_EXPIRES = None", "s.py:1"),
        ("app.config_from_object('s')\n--- s.py\nCELERY_TASK_RESULT_EXPIRES = 0", "s.py:1"),
    ] {
        assert_gives(&format!("{CELERY}{code}"), &[never, &at(place)]);
    }
}

#[test]
fn celery_is_quiet_where_nothing_piles_up() {
    for (code, expected) in [
        ("", "celery-task-meta-{task_id} always 86400"),
        (
            "from datetime import timedelta\napp.conf.result_expires = timedelta(hours=1)",
            "celery-task-meta-{task_id} always 3600",
        ),
        ("import os\napp.conf.result_expires = int(os.getenv('KEEP', 60))", "celery-task-meta-{task_id} always 60"),
        (
            "app.config_from_object('s')\n--- s.py\nCELERY_RESULT_EXPIRES = 60\nresult_expires = CELERY_RESULT_EXPIRES",
            "celery-task-meta-{task_id} always 60",
        ),
        ("app.conf.update(result_expires=None, task_ignore_result=True)", "!task-meta"),
        ("app.conf.result_expires = None\n@app.task(ignore_result=True)\ndef f(): pass", "!task-meta"),
        ("app.conf.result_expires = None  # keylint: ignore[missing-ttl] audited", "!missing-ttl"),
        (
            "app.conf.result_expires = None\n--- keylint.toml\nkeys.'celery-task-meta-{id}'.ttl = 'never'",
            "!missing-ttl",
        ),
        ("import redis\ndef push(n): redis.Redis().lpush('celery', n)", "!unbounded"),
    ] {
        assert_gives(&format!("{CELERY}{code}"), &[expected]);
    }
}

#[test]
fn a_library_counts_only_on_redis() {
    assert_gives(
        "from celery import Celery\napp = Celery(broker='amqp://h', backend='rpc://', result_expires=None)",
        &["!celery"],
    );
    assert_gives(
        "from celery import Celery\napp = Celery(broker='amqp://h', backend='redis://h')",
        &["!unacked", "celery-task-meta-{task_id} always 86400"],
    );
    assert_gives(
        "import os, celery\napp = celery.Celery(broker=os.environ['REDIS_URL'])",
        &["celery never", "!task-meta"],
    );
    assert_gives("from celery import Celery\nCelery(broker=setting('redis_uri'))", &["celery never"]);
    assert_gives("\n--- jobs/celery/main.py\nfrom celery import Celery\nCelery(broker='redis://h')", &["celery never"]);
    assert_gives("from aiocache import cached\n@cached()\nasync def f(n): return n", &["!never"]);
    assert_gives("from flask_limiter import Limiter\nLimiter(str, storage_uri='memory://')", &["!LIMITER"]);
    assert_gives("HUEY = {'huey_class': 'huey.SqliteHuey'}", &["!huey"]);
    assert_gives("from mine import Celery\nimport celery\nCelery(broker='redis://h')", &["!celery"]);
}

#[test]
fn a_setting_that_is_ignored_is_reported() {
    assert_gives(
        &format!("{CELERY}CELERY_RESULT_EXPIRES = 60"),
        &["app.py:3 warning missing-ttl", "celery-task-meta-{task_id} always 86400"],
    );
    assert_gives("from rq import Queue\nQueue('a',\n  failure_ttl=60)", &["app.py:3 warning missing-ttl"]);
}

#[test]
fn rq_warns_of_minus_one_and_notes_its_year() {
    let queue = "from rq import Queue as Q, Worker\nfrom rq.decorators import job\nq = Q()\n";
    for code in [
        "q.enqueue(print, failure_ttl=-1)",
        "def put(queue): queue.enqueue(print, **{'result_ttl': -1})",
        "@job('default', result_ttl=-1)\ndef f(): pass",
        "Worker([q], default_result_ttl=-1)",
    ] {
        assert_gives(&format!("{queue}{code}"), &["app.py:4 warning missing-ttl", "rq:queue:default never"]);
    }
    assert_gives(&format!("{queue}q.enqueue(print)\nq.enqueue(len)"), &["app.py:4 info missing-ttl", "!app.py:5"]);
    assert_gives(&format!("{queue}q.enqueue(print, failure_ttl=60)"), &["!missing-ttl"]);
    assert_gives("RQ_QUEUES = {'high': {}, 'low': {}}", &["rq:queue:high never", "rq:queue:low never"]);
}

#[test]
fn huey_warns_only_of_results_that_are_not_read() {
    let code = |options: &str, body: &str, call: &str| {
        format!(
            "from huey import RedisHuey\nh = RedisHuey({options})\n@h.task()\ndef t(): {body}\ndef use():\n    {call}"
        )
    };
    assert_gives(&code("", "return 1", "t()"), &["app.py:2 warning missing-ttl"]);
    for (options, body, call) in
        [("results=False", "return 1", "t()"), ("", "print()", "t()"), ("", "return 1", "return t().get()")]
    {
        assert_gives(&code(options, body, call), &["huey.redis.huey never"]);
    }
    let tasks = "from huey.contrib.djhuey import db_task\n@db_task()\ndef t(): return 1\ndef use(): t()";
    assert_gives(
        &format!("{tasks}\n--- settings.py\nHUEY = {{'name': 'my-site'}}"),
        &["huey.results.mysite never", "settings.py:1 warning missing-ttl"],
    );
}

#[test]
fn caches_and_histories_with_no_ttl_warn_and_with_one_do_not() {
    let fastapi = "from fastapi_cache import FastAPICache\nfrom fastapi_cache.backends.redis import RedisBackend\nfrom fastapi_cache.decorator import cache\n";
    for (code, ttl, line, key) in [
        (format!("{fastapi}FastAPICache.init(RedisBackend(r), @@)\n@cache()\ndef f(): pass"), "expire=60", 5, "::{digest}"),
        ("from cacheops import cached\n@cached(@@)\ndef f(): pass\nCACHEOPS_REDIS = 'redis://h'".into(), "timeout=60", 2, "c:{digest}"),
        ("from aiocache import Cache\nc = Cache(Cache.REDIS, namespace='n')\nasync def f(uid): await c.set(f'u:{uid}', 1, @@)".into(), "ttl=60", 3, "n:u:{uid}"),
        ("from langchain_redis import RedisChatMessageHistory as H\ndef f(sid): H(sid, @@)".into(), "ttl=60", 2, "chat:{sid}:{message_id}"),
        ("from langchain_community.cache import RedisCache\nRedisCache(r, @@)".into(), "ttl=60", 2, "{digest}"),
        (
            "from langgraph.checkpoint.redis import RedisSaver\nwith RedisSaver.from_conn_string(url, @@) as s: pass".into(),
            "ttl={'default_ttl': 1}",
            2,
            "checkpoint:{thread_id}:{ns}:{checkpoint_id}",
        ),
    ] {
        assert_gives(&code.replace("@@", ""), &[&format!("app.py:{line} warning missing-ttl"), &format!("{key} never")]);
        assert_gives(&code.replace("@@", ttl), &[&format!("{key} always 60")]);
    }
}

#[test]
fn arq_and_dramatiq_are_judged_in_their_own_terms() {
    let arq =
        "from arq.connections import RedisSettings\nclass WorkerSettings:\n    redis_settings = RedisSettings()\n";
    assert_gives(&format!("{arq}    keep_result_forever = True"), &["app.py:4 warning missing-ttl"]);
    assert_gives(&format!("{arq}    keep_result = 60"), &["arq:result:{job_id} always 60"]);
    let dramatiq = "from dramatiq.results import Results\nfrom dramatiq.results.backends import RedisBackend\nKEEP_SECONDS = 600\n";
    assert_gives(
        &format!("{dramatiq}Results(backend=RedisBackend(), store_results=True, result_ttl=KEEP_SECONDS)"),
        &["app.py:4 error ttl-unit"],
    );
}

#[test]
fn rust_libraries_are_read_from_their_builders() {
    let main = |body: &str| format!("\n--- src/main.rs\nuse std::time::Duration;\n{body}");
    let apalis = "use apalis_redis::{Config, RedisStorage};\nfn main() {\n let mut s = RedisStorage::new(c()).with_config(Config::default().queue(\"mail\"));\n";
    assert_gives(&main(&format!("{apalis}}}")), &["src/main.rs:4 warning missing-ttl", "mail:meta:{task_id} never"]);
    assert_gives(&main(&format!("{apalis} s.vacuum(); }}")), &["mail:data never"]);
    assert_gives(
        &main(
            "use tower_sessions_redis_store::RedisStore;\nfn main() { RedisStore::with_prefix(c(), \"s:\".to_string()); }",
        ),
        &["s:{session_id} always"],
    );
    let actix = "use actix_session::storage::RedisSessionStore;\nfn main() { RedisSessionStore::builder(u()).cache_keygen(|id| format!(\"s:{id}\")).build(); }";
    assert_gives(&main(actix), &["s:{id} always 86400"]);
    assert_gives(
        &main("use cached::RedisCache;\nfn main() { RedisCache::builder(\"p\").build(); }"),
        &["src/main.rs:3 warning missing-ttl"],
    );
}
