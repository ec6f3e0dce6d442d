//! Runs small applications with the real libraries, and holds every key that lands against the models.

use std::path::Path;
use std::process::Command;

use redis::Commands;
use serde_json::Value;

use crate::common::{Server, report, repository};
use crate::fit::{allows_ttl, fitting_key, pattern};

/// How much of a TTL may run out before it is read.
const SLACK_MS: i64 = 90_000;

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn celery() {
    check("celery", python(), &["shop_celery-task-meta-{task_id}", "shop/orders", "shop/wholesale"]);
}

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn rq() {
    check("rq", python(), &["rq:job:{job_id}", "rq:results:{job_id}", "rq:queue:parcels"]);
}

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn huey() {
    check("huey", python(), &["huey.results.shopmail", "huey.r.reports.{task_id}", "huey.schedule.shopmail"]);
}

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn dramatiq() {
    check("dramatiq", python(), &["{digest}", "shop:{queue}.XQ", "shop:{queue}.msgs"]);
}

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn django_sessions() {
    check("django-sessions", python(), &["shop:3:django.contrib.sessions.cache{session_id}"]);
}

#[test]
#[ignore = "needs redis-server and the Python libraries"]
fn flask_limiter_and_flask_session() {
    let limits = ["LIMITS:LIMITER/{limit}", "mv:LIMITER/{limit}", "LIMITS:{{LIMITER/{limit}"];
    check("flask", python(), &[&limits[..], &["visit:{session_id}"]].concat());
}

#[test]
#[ignore = "needs redis-server, and builds a crate"]
fn cached() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--locked", "--target-dir"]);
    cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential"));
    check("cached", cargo, &["cached-redis-store:quotes:{item}", "shop:names:{item}"]);
}

fn python() -> Command {
    let mut python = Command::new("python3");
    python.args(["-B", "main.py"]);
    python
}

/// `expected` are patterns that must have had a key, so that an application which wrote little does not pass.
fn check(fixture: &str, mut program: Command, expected: &[&str]) {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let (server, folder) =
        (Server::start(&["--bind", "127.0.0.1", "--port", &port]), repository("fixtures/libraries").join(fixture));
    let output = program.current_dir(&folder).env("PORT", port).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let (inferred, connection) = (report(&folder, &["keys"]), &mut server.connect());
    let (mut faults, mut seen) = (Vec::new(), Vec::new());
    for name in connection.keys::<_, Vec<String>>("*").unwrap() {
        let (data_type, left): (String, i64) = (connection.key_type(&name).unwrap(), connection.pttl(&name).unwrap());
        match fitting_key(&inferred, &name, &data_type) {
            Some(key) if allows_ttl(key, left > 0) && left <= longest(key) && key["library"].is_string() => {
                // A family may have several lifetimes, of which the longest is reported.
                seen.extend(
                    (left < 0 || key["ttl_ms"].is_null() || left > longest(key) - SLACK_MS).then(|| pattern(key)),
                );
            }
            Some(key) => faults.push(format!("{name} has PTTL {left}, against {key}")),
            None => faults.push(format!("no pattern fits the {data_type} {name:?}")),
        }
    }
    faults.extend(expected.iter().filter(|it| !seen.contains(it)).map(|it| format!("no key fits {it}")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn longest(key: &Value) -> i64 {
    key["ttl_ms"].as_i64().unwrap_or(i64::MAX)
}
