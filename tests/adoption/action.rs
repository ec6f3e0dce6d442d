//! The GitHub Action's script, on a checkout like the one that `actions/checkout` makes.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{self, Ran};
use crate::github_api::{Api, BOT, TOKEN};
use crate::scratch::{HOSTILE_KEY, Repository, command, expiring, leak, path_with_keylint, python, run, succeed};

struct Job {
    ran: Ran,
    summary: String,
}

/// Reviews a pull request that adds these files, while its target has gained a leak of its own.
fn review_with(api: &Api, files: &[(&str, &str)], inputs: &[(&str, &str)]) -> Job {
    let origin = Repository::with(&[("old.py", &leak("old"))]);
    let base = origin.git(&["rev-parse", "HEAD"]);
    origin.git(&["checkout", "-b", "topic"]);
    files.iter().for_each(|(path, text)| origin.write(path, text));
    let head = origin.commit();
    origin.git(&["checkout", "main"]);
    origin.write("meanwhile.py", &leak("meanwhile"));
    origin.commit();
    origin.git(&["checkout", "-b", "trial-merge"]);
    origin.git(&["merge", "--no-edit", "topic"]);
    let checkout = origin.shallow_clone();

    let event = json!({ "pull_request": { "number": 7, "base": { "sha": base }, "head": { "sha": head } } });
    run_job(api, checkout.path(), &event, inputs)
}

fn run_job(api: &Api, workspace: &Path, event: &Value, inputs: &[(&str, &str)]) -> Job {
    let runner = common::project(&[("event.json", &event.to_string()), ("summary.md", "")]);
    let ran = run(command("python3", workspace)
        .args(["-B".into(), common::repository("action/review.py")])
        .env("PATH", path_with_keylint())
        .env("GITHUB_EVENT_PATH", runner.path().join("event.json"))
        .env("GITHUB_STEP_SUMMARY", runner.path().join("summary.md"))
        .envs([("GITHUB_API_URL", &*api.url), ("GITHUB_REPOSITORY", "team/shop"), ("no_proxy", "127.0.0.1")])
        .envs([("GITHUB_EVENT_NAME", "pull_request"), ("INPUT_PATHS", "."), ("INPUT_BASE", ""), ("INPUT_ARGS", "")])
        .envs([("INPUT_COMMENT", "true"), ("INPUT_TOKEN", TOKEN), ("INPUT_COMMENT_AUTHOR", BOT)])
        .env("INPUT_WORKING_DIRECTORY", ".")
        .envs(inputs.iter().copied()));
    assert_eq!(ran.stderr, "");
    Job { ran, summary: std::fs::read_to_string(runner.path().join("summary.md")).unwrap() }
}

fn review(api: &Api, code: &str) -> Job {
    review_with(api, &[("cart.py", code)], &[])
}

#[test]
#[ignore = "needs python3"]
fn posts_once_and_then_updates() {
    let api = Api::start();
    assert_eq!(review(&api, "").ran.code, 0);
    assert!(api.bodies().is_empty(), "a clean first run posts nothing");

    let job = review(&api, &leak("cart"));
    assert_eq!(job.ran.code, 1);
    assert!(job.ran.stdout.starts_with("::warning file=cart.py,line=7,"), "{}", job.ran.stdout);
    let [body] = &api.bodies()[..] else { panic!("{:?}", api.bodies()) };
    assert!(body.contains("1 new finding") && body.contains("| adds `cart:{uid}` | +"), "{body}");
    assert!(!body.contains("old:") && !body.contains("meanwhile:") && body.ends_with(&job.summary), "{body}");

    review(&api, &leak("cart"));
    assert_eq!(review(&api, &expiring("cart")).ran.code, 0);
    review(&api, "");
    let [body] = &api.bodies()[..] else { panic!("{:?}", api.bodies()) };
    assert!(body.contains("no new findings") && !body.contains("cart"), "{body}");
    assert_eq!(api.state().requests, ["GET", "GET", "POST", "GET", "GET", "PATCH", "GET", "PATCH"]);
}

#[test]
#[ignore = "needs python3"]
fn finds_its_own_comment_on_the_second_page() {
    let api = Api::start();
    let marked = "<!-- keylint . -->\nold";
    for (login, body) in [(Some("someone"), marked), (Some(BOT), "another linter"), (None, marked)].repeat(40) {
        api.state().add(login, body);
    }
    api.state().add(Some(BOT), marked);
    let before = api.bodies();
    review(&api, &leak("cart"));
    assert_eq!(api.state().requests, ["GET", "GET", "PATCH"]);
    assert_eq!(api.bodies()[..120], before[..120]);
    assert!(api.bodies()[120].contains("cart:{uid}"));
}

#[test]
#[ignore = "needs python3"]
fn a_report_that_is_too_long_keeps_the_top_of_each_table() {
    let api = Api::start();
    let writes: Vec<_> =
        (0..300).map(|n| python(&format!("save{n}"), &format!("r.set(f'é{n}x:{{uid}}', 1)"))).collect();
    let job = review_with(&api, &[("many.py", &writes.concat())], &[("INPUT_ARGS", "--select missing-ttl")]);
    assert!(job.summary.chars().count() > 65_536 && !job.summary.contains(" more; "));
    let body = &api.bodies()[0];
    assert!(body.contains("300 new findings") && body.contains("| adds `é") && body.contains("`missing-ttl`"));
    assert!(body.contains("more; see the job's summary."));
    assert!(body.lines().filter(|line| line.starts_with('|')).all(|line| line.ends_with('|')));
}

#[test]
#[ignore = "needs python3"]
fn a_read_only_token_falls_back_to_the_summary() {
    let api = Api::start();
    api.state().is_read_only = true;
    let job = review(&api, &expiring("cart"));
    assert_eq!(job.ran.code, 0);
    assert!(job.summary.contains("adds `cart:{uid}`") && job.ran.stdout.contains("read-only"), "{}", job.ran.stdout);
    assert_eq!(api.state().requests, ["GET", "POST"]);
}

#[test]
#[ignore = "needs python3"]
fn server_errors_are_retried_without_posting_twice() {
    let api = Api::start();
    api.state().outages.push_back(503);
    api.state().loses_reply = true;
    let job = review(&api, &leak("cart"));
    assert_eq!(api.state().requests, ["GET", "GET", "POST", "GET"]);
    assert!(api.bodies().len() == 1 && !job.ran.stdout.contains("::notice"), "{}", job.ran.stdout);
}

#[test]
#[ignore = "needs python3"]
fn text_from_the_project_starts_no_workflow_command() {
    let api = Api::start();
    let files = [("a\n::error::x.py", &*leak(HOSTILE_KEY)), ("##[error]x.rs", "use redis; fn (")];
    let job = review_with(&api, &files, &[("INPUT_ARGS", "--select missing-ttl")]);
    let commands: Vec<_> = job.ran.stdout.split_terminator(['\n', '\r']).map(|line| line.split('=').next()).collect();
    assert_eq!(commands, [Some("::warning file"), Some("::notice title")], "{}", job.ran.stdout);
}

#[test]
#[ignore = "needs python3"]
fn bad_inputs_fail_with_their_cause() {
    let api = Api::start();
    for (input, cause) in [
        (("INPUT_BASE", "absent"), "fetch-depth"),
        (("INPUT_ARGS", "'open"), "the input `args`"),
        (("INPUT_WORKING_DIRECTORY", "absent"), "no folder"),
        (("INPUT_COMMENT", "yes"), "true or false"),
        (("GITHUB_EVENT_NAME", "pull_request_target"), "not the pull request"),
    ] {
        let Ran { code, stdout, .. } = review_with(&api, &[], &[input]).ran;
        assert!(code == 2 && stdout.starts_with("::error") && stdout.contains(cause), "{stdout}");
    }
    assert!(api.state().requests.is_empty());
}

#[test]
#[ignore = "needs python3"]
fn a_merge_queue_is_reviewed_from_a_checkout_in_a_subfolder() {
    let (api, origin) = (Api::start(), Repository::with(&[("old.py", &leak("old"))]));
    let event = json!({ "merge_group": { "base_sha": origin.git(&["rev-parse", "HEAD"]) } });
    for prefix in ["cart", "seen"] {
        origin.write(&format!("{prefix}.py"), &leak(prefix));
        origin.commit();
    }
    let workspace = common::project(&[]);
    succeed(command("git", workspace.path()).args(["clone", "--depth=1", &origin.url(), "shop"]));
    let queue = ("GITHUB_EVENT_NAME", "merge_group");

    let job = run_job(&api, workspace.path(), &event, &[queue, ("INPUT_WORKING_DIRECTORY", "shop")]);
    assert!(job.ran.code == 1 && job.summary.contains("2 new findings"), "{}", job.ran.stdout);
    assert!(job.ran.stdout.starts_with("::warning file=cart.py,") && api.state().requests.is_empty());
    let outside = run_job(&api, workspace.path(), &event, &[queue]).ran;
    assert!(outside.code == 2 && outside.stdout.contains("`working-directory`"), "{}", outside.stdout);
}

#[test]
#[ignore = "needs python3"]
fn a_push_only_installs() {
    let checkout = Repository::with(&[("old.py", &leak("old"))]);
    let job = run_job(&Api::start(), checkout.path(), &json!({}), &[("GITHUB_EVENT_NAME", "push")]);
    assert_eq!((job.ran.code, &*job.summary), (0, ""));
}
