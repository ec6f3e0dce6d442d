//! Runs a service with Celery and sessions, and then the commands of `docs/redis-is-full.md` on it.

use std::path::Path;
use std::process::{Command, Output};

use crate::common::{Server, project, report, repository};
use crate::servers::{entry, free_ports, run};

#[test]
#[ignore = "needs redis-server, git and the Python libraries"]
fn the_guide_goes_from_a_dump_to_a_gate_that_holds() {
    let [port] = free_ports();
    let server = Server::start(&["--bind", "127.0.0.1", "--port", &port, "--repl-diskless-sync-delay", "0"]);
    let source = |name: &str| std::fs::read_to_string(repository("fixtures/service").join(name)).unwrap();
    let files = ["shop.py", "keylint.toml", "tests/traffic.py"].map(|name| (name, source(name)));
    let folder = project(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    let shell = |script: &str| shell(folder.path(), &format!("redis://127.0.0.1:{port}"), script);
    let succeeds = |script: &str| {
        let output = shell(script);
        assert!(
            output.status.success(),
            "{script}\n{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    };
    succeeds(
        "git init -q . && git config user.name shop && git config user.email shop@example.org && git add . && git commit -qm start",
    );
    succeeds("PYTHONPATH=. python3 -B tests/traffic.py");

    let (guide, mut printed) = (std::fs::read_to_string(repository("docs/redis-is-full.md")).unwrap(), String::new());
    for (language, block) in guide.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match language {
            "sh" => printed = succeeds(block),
            "diff" => {
                let side =
                    |sign| block.lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
                std::fs::write(folder.path().join("shop.py"), source("shop.py").replace(&side('-'), &side('+')))
                    .unwrap();
            }
            // The figures vary a little from run to run, and the widths of the columns with them.
            _ => block.lines().for_each(|line| assert!(words(&printed).contains(&words(line)), "{line}\n{printed}")),
        }
    }

    let found = report(folder.path(), &["verify", "--rdb", "dump.rdb"]);
    let traced = found["explained_bytes"].as_f64().unwrap() / found["total_bytes"].as_f64().unwrap();
    println!("{:.1}% of the bytes are traced", traced * 100.0);
    assert!(traced >= 0.98);
    let libraries = ["celery-task-meta-{task_id}", "session:{session_id}"].map(|it| &entry(&found, it)["library"]);
    assert_eq!(libraries, ["Celery", "Flask-Session"]);
    assert!(run::<i64>(&server, "TTL receipt:10000") > 29 * 86_400);
    std::fs::write(folder.path().join("shop.py"), source("shop.py")).unwrap();
    assert_eq!(shell("keylint diff HEAD").status.code(), Some(1));
}

fn shell(folder: &Path, url: &str, script: &str) -> Output {
    let tools = Path::new(env!("CARGO_BIN_EXE_keylint")).parent().unwrap();
    let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env("PATH", path).env("REDIS_URL", url).output().unwrap()
}

fn words(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).collect()
}
