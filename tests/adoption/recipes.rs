//! The workflows, the action's manifest and the recipes in the docs, held against their tools' own checkers.

use crate::common;
use crate::scratch::{Repository, command, succeed};

#[test]
#[ignore = "needs actionlint, check-jsonschema and pre-commit"]
fn workflows_and_recipes_are_valid() {
    let read = |path: &str| std::fs::read_to_string(common::repository(path)).unwrap();
    let repository = Repository::empty();
    for path in ["action.yml", ".github/workflows/release.yml", ".pre-commit-hooks.yaml"] {
        repository.write(path, &read(path));
    }
    // Each recipe starts with a comment that names its file. As a local action, ours has its inputs checked.
    for block in read("docs/integrations.md").split("```yaml\n# ").skip(1) {
        let (path, recipe) = block.split("```").next().unwrap().split_once('\n').unwrap();
        repository.write(path, &recipe.replace("OWNER/keylint@REV", "./"));
    }
    assert!(repository.read(".github/workflows/keylint.yml").contains("uses: ./"));
    for check in [
        "actionlint",
        "check-jsonschema --builtin-schema vendor.github-actions action.yml",
        "check-jsonschema --builtin-schema vendor.gitlab-ci .gitlab-ci.yml",
        "pre-commit validate-manifest .pre-commit-hooks.yaml",
        "pre-commit validate-config .pre-commit-config.yaml",
    ] {
        let home = repository.path().join(".git/pre-commit");
        succeed(command("sh", repository.path()).args(["-c", check]).env("PRE_COMMIT_HOME", home));
    }
}
