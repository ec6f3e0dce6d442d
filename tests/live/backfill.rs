//! The script of `migrate --ttl`.

use crate::common::{Server, keylint, project, repository};
use crate::script::{Script, assert_says};
use crate::servers::{fill, run};

const DAY: i64 = 86_400;

#[test]
#[ignore = "needs redis-6.2.6 and redis-py"]
fn only_the_patterns_keys_without_a_ttl_get_one_and_it_is_jittered() {
    let schema = "[keys]\n'session:{sid}' = {}\n'session:index' = {}\n'session:{sid}:owner' = {}";
    let script = Script::new(project(&[("keylint.toml", schema)]).path(), &["session:{id}", "--ttl", "30d"]);
    // The oldest server, which has no EXPIRE NX.
    let server = Server::start_program("redis-6.2.6", &[]);
    fill(&server, 500, "call('SET', 'session:' .. n, n)");
    let others = ["SET session:short x EX 5000", "SET session:index x", "SET session:1:owner x", "SADD session:all x"];
    others.iter().for_each(|command| run::<()>(&server, command));
    let ttl = |id: &str| run::<i64>(&server, &format!("TTL session:{id}"));

    let counts = ["given a TTL: 500\n", "had one: 1\n", "another type: 1\n", "fit the pattern: 2\n"];
    assert_says(&script.run(&server.url(), &["--dry-run"]), 1, &counts);
    assert_eq!(ttl("1"), -1);
    assert_says(&script.run(&server.url(), &[]), 1, &counts);
    assert_eq!(["index", "1:owner", "all"].map(ttl), [-1; 3]);
    assert!((1..=5000).contains(&ttl("short")));

    let mut by_day = [0; 3];
    (1..=500).for_each(|id| by_day[((ttl(&id.to_string()) - 30 * DAY) / DAY) as usize] += 1);
    assert!(by_day.iter().all(|&keys| keys > 120), "{by_day:?}");
    assert_says(&script.run(&server.url(), &[]), 1, &["given a TTL: 0\n", "had one: 501\n"]);
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn the_strings_of_an_entity_expire_together() {
    let server = Server::start(&[]);
    run::<()>(&server, "MSET club:7:alias a club:7:mail m");
    let script = Script::new(&repository("fixtures/live/club"), &["club:{id}", "--ttl", "1h", "--jitter", "100d"]);
    assert_says(&script.run(&server.url(), &[]), 0, &["given a TTL: 2\n"]);
    let [alias, mail] = ["alias", "mail"].map(|field| run::<i64>(&server, &format!("EXPIRETIME club:7:{field}")));
    assert!(alias > 0 && (alias - mail).abs() < 60);
}

#[test]
fn keys_that_the_code_has_left_behind_get_a_script_with_a_warning() {
    let ran = keylint(&repository("fixtures/live/shop"), &["migrate", "tmp:{id}", "--ttl", "1d"]);
    assert_says(&ran, 0, &["GLOB = b\"tmp:*\"", "No code or schema names `tmp:{id}`"]);
}
