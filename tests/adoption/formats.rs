use serde_json::{Value, json};

use crate::common;
use crate::scratch::{HOSTILE_KEY, Repository, column, command, leak, python, succeed};

const AWKWARD_PATH: &str = "app/a, b:c%.py";

/// The call follows a character of four bytes.
fn awkward() -> Repository {
    Repository::with(&[(AWKWARD_PATH, &python("save", r#"_ = "𐐀"; r.set(f"cart:{uid}", "x")"#))])
}

fn from_subfolder(repository: &Repository, format: &str) -> String {
    common::keylint(&repository.path().join("app"), &["check", "--format", format]).stdout
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn each_format_has_its_own_paths_and_columns() {
    let repository = awkward();
    let characters = repository.report("check")["findings"][0]["column"].as_u64().unwrap();

    let sarif = parsed(&from_subfolder(&repository, "sarif"));
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "app/a%2C%20b%3Ac%25.py");
    assert_eq!(place["region"]["startColumn"], characters);
    assert!(result["message"]["text"].as_str().unwrap().contains("cart:{{uid}}"));

    let github = from_subfolder(&repository, "github");
    let start = format!("::warning file=app/a%2C b%3Ac%25.py,line=7,endLine=7,col={characters},");
    assert!(github.starts_with(&start) && github.lines().count() == 1, "{github}");

    let gitlab = parsed(&from_subfolder(&repository, "gitlab"));
    assert_eq!(gitlab[0]["location"], json!({ "path": AWKWARD_PATH, "lines": { "begin": 7, "end": 7 } }));

    let rdjson = parsed(&from_subfolder(&repository, "rdjson"));
    let place = &rdjson["diagnostics"][0]["location"];
    assert_eq!(place["path"], "a, b:c%.py");
    assert_eq!(place["range"]["start"], json!({ "line": 7, "column": characters + 3 }));
}

#[test]
fn an_annotation_of_several_lines_has_no_columns() {
    let repository = Repository::with(&[("a.py", &python("save", "r.set(\n        f'a:{uid}', 1\n    )"))]);
    let github = repository.keylint("check --format github").stdout;
    assert!(github.starts_with("::warning file=a.py,line=7,endLine=9,title="), "{github}");
}

#[test]
fn fingerprints_are_distinct_and_survive_moved_lines() {
    let code = python("all", "r.keys(uid)\n    r.keys(uid)");
    let repository = Repository::with(&[("a.py", &code)]);
    let before = parsed(&repository.keylint("check --format gitlab").stdout);
    repository.write("a.py", &format!("\n\n{code}"));
    let after = parsed(&repository.keylint("check --format gitlab").stdout);
    assert_eq!(column(&before, "fingerprint"), column(&after, "fingerprint"));
    assert_ne!(before[0]["fingerprint"], before[1]["fingerprint"]);
}

#[test]
fn suggestions_make_the_same_edit_as_fix() {
    let code = python("save", "r.set(f'é:{uid}', 1)\n    r.expire(f'é:{uid}', 60)");
    let repository = Repository::with(&[("a.py", &code)]);
    let report = parsed(&repository.keylint("check --format rdjson --min-severity info").stdout);
    let offset = |position: &Value| {
        let lines = code.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize - 1);
        lines.map(str::len).sum::<usize>() + position["column"].as_u64().unwrap() as usize - 1
    };
    let mut edited = code.clone();
    for edit in report["diagnostics"][0]["suggestions"].as_array().unwrap().iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        edited.replace_range(range, edit["text"].as_str().unwrap());
    }
    repository.keylint("check --fix --min-severity info");
    assert_ne!(edited, code);
    assert_eq!(edited, repository.read("a.py"));
}

#[test]
fn one_run_writes_several_reports() {
    let repository = awkward();
    assert_eq!(repository.keylint("check --color always --output human=a.txt --output gitlab=b.json").code, 1);
    assert_eq!(repository.read("a.txt"), repository.keylint("check").stdout);
    assert_eq!(repository.read("b.json"), repository.keylint("check --format gitlab").stdout);
    for (output, cause) in
        [("sarif", "a format and a file"), ("xml=a", "the formats are"), ("json=no/a", "cannot write no/a")]
    {
        let ran = repository.keylint(&format!("check --output {output}"));
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}

#[test]
#[ignore = "needs check-jsonschema and the SARIF schema"]
fn sarif_fits_the_schema() {
    let repository = awkward();
    repository.write("hostile.py", &leak(HOSTILE_KEY));
    repository.write("related.py", &python("save", "r.set(f'b:{uid}', 1)\n    r.hget(f'b:{uid}', 'a')"));
    repository.write("broken.rs", "use redis; fn (");
    repository.keylint("check --select all --min-severity info --output sarif=full.json");
    repository.keylint("check --ignore all --output sarif=empty.json");
    let run = &parsed(&repository.read("full.json"))["runs"][0];
    assert!(run["results"].as_array().unwrap().iter().any(|result| result["relatedLocations"][0]["id"] == 1));
    assert_ne!(run["invocations"][0]["toolExecutionNotifications"], json!([]));
    assert!(!repository.read("full.json").contains(": \"\""), "GitHub refuses empty strings");
    let schema = common::repository("target/tools/sarif-schema.json");
    succeed(
        command("check-jsonschema", repository.path())
            .args(["--regex-variant=nonunicode", "--schemafile"])
            .arg(schema)
            .args(["full.json", "empty.json"]),
    );
}

#[test]
#[ignore = "needs cmarkgfm, GitHub's Markdown renderer"]
fn key_text_stays_text_when_rendered() {
    let repository = Repository::with(&[]);
    repository.write("a.py", &leak(HOSTILE_KEY));
    repository.write("b|`@octocat.py", &leak("`@octocat|<b>`"));
    repository.keylint("diff HEAD --select missing-ttl --output markdown=page.md");
    let render = "import cmarkgfm; print(cmarkgfm.github_flavored_markdown_to_html(open('page.md').read(), 1 << 17))";
    let html = succeed(command("python3", repository.path()).args(["-c", render]));

    assert!(!["<img", "<a ", "<b>"].iter().any(|tag| html.contains(tag)), "{html}");
    let outside_code: String = html.split("<code>").map(|part| part.rsplit("</code>").next().unwrap()).collect();
    assert!(html.contains("@octocat") && !outside_code.contains("@octocat"), "{html}");
    // A stray pipe would push the last cell out of its row.
    assert_eq!(html.matches("assumed</td>\n</tr>").count(), 2, "{html}");
    assert_eq!(html.matches(".py:7</code></td>\n</tr>").count(), 2, "{html}");
}

#[test]
fn completions_load_in_bash_and_offer_the_options() {
    let repository = Repository::empty();
    repository.write("script", &repository.keylint("completions bash").stdout);
    let complete =
        ". ./script; COMP_WORDS=(keylint check --wr); COMP_CWORD=2; _keylint keylint --wr check; echo $COMPREPLY";
    assert_eq!(succeed(command("bash", repository.path()).args(["-c", complete])), "--write-baseline");
}

#[test]
fn a_key_with_backticks_is_one_code_span() {
    let repository = Repository::with(&[("a.py", &leak("a`b` c"))]);
    let rdjson = parsed(&repository.keylint("check --select missing-ttl --format rdjson").stdout);
    let markdown = repository.keylint("check --select missing-ttl --format markdown").stdout;
    for text in [rdjson["diagnostics"][0]["message"].as_str().unwrap(), &markdown] {
        assert!(text.contains("``a`b` c:{uid}`` never expires"), "{text}");
    }
}
