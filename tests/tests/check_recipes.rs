//! The check that `lmp init` offers for each test runner, run for real. `tests/runners/run` runs
//! the slow ones.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;

use lmp_tests::{Project, Run, repository, tool};

const JS: &str = "exports.double = (n) => n * 2;\n";

/// Takes the offer, which must be in the manual, and lets `adapt` point it to this machine's tools.
/// In `code` and `tests`, doubling 3 gives 6.
fn try_recipe(project: &Project, [code, tests]: [&str; 2], adapt: impl Fn(&str) -> String) {
    let offer = project.lmp(&["init", "--json"]).exits(0).json()["policy"]["offeredCheck"].clone();
    let recipe = offer["toml"].as_str().unwrap();
    project.lmp(&["init"]).says(recipe);
    assert!(fs::read_to_string(repository().join("docs/checks.md")).unwrap().contains(recipe));
    let policy = project.read(".lending-mind/config.toml");
    project.write(".lending-mind/config.toml", format!("{policy}\n{}", adapt(recipe)));
    project.write(".gitignore", "node_modules\n.venv\n").commit("Start");
    assert!(!project.lmp(&["init"]).stdout.contains("[checks."));

    project.edit(code, "n * 2", "n * 3").edit(tests, "6", "9");
    let evidence = project.evaluate(&["--changed-only", "--run-checks"]);
    let check = &evidence["checks"][0];
    assert!(check["status"] == "passed" && check["crossRun"]["status"] == "failed", "{check:#}");
    let failed = check["crossRun"]["failedTests"].to_string();
    assert!(failed.contains("oubles") && !failed.contains("ero"), "{check:#}");
}

/// A copy of what `tests/tools runners` installed, as a mount may not be a link.
fn install(project: &Project, folder: &str) -> Option<()> {
    tool("bwrap")?;
    let installed = tool(&format!("runners/{folder}"))?;
    Run::of(project.command("cp").arg("-R").arg(installed).arg(folder)).exits(0);
    Some(())
}

/// As the manual says for a Node that is not in `/usr`.
fn with_node(recipe: &str) -> String {
    let node = tool("node").unwrap().canonicalize().unwrap();
    let prefix = node.ancestors().nth(2).unwrap().display();
    let path = format!("env = {{ PATH = \"{prefix}/bin:/usr/bin:/bin\"");
    let recipe = recipe.replace("mounts = [", &format!("mounts = [\"{prefix}\", "));
    if recipe.contains("env = {") {
        recipe.replace("env = {", &format!("{path},"))
    } else {
        format!("{recipe}{path} }}\n")
    }
}

fn javascript(manifest: &str, imports: &str, assertion: &str) -> Project {
    let project = Project::repository();
    let test = |name: &str, n: &str, twice: &str| {
        format!("test('{name}', () => {{ {} }});\n", assertion.replace('A', n).replace('B', twice))
    };
    let tests = [imports, &test("doubles", "3", "6"), &test("zero", "0", "0")].concat();
    project.write("package.json", manifest).write("double.js", JS).write("double.test.js", tests);
    project
}

#[test]
fn node_test() {
    if tool("bwrap").and(tool("node")).is_none() {
        return;
    }
    let project = javascript(
        r#"{ "scripts": { "test": "node --test" } }"#,
        "const assert = require('node:assert');\nconst test = require('node:test');\nconst { double } = require('./double');\n",
        "assert.equal(double(A), B);",
    );
    try_recipe(&project, ["double.js", "double.test.js"], with_node);
}

#[test]
#[ignore = "slow"]
fn jest() {
    let project = javascript(
        r#"{ "devDependencies": { "jest": "30" } }"#,
        "const { double } = require('./double');\n",
        "expect(double(A)).toEqual(B);",
    );
    let Some(()) = install(&project, "node_modules") else { return };
    try_recipe(&project, ["double.js", "double.test.js"], with_node);
}

#[test]
#[ignore = "slow"]
fn vitest() {
    let project = javascript(
        r#"{ "type": "module", "devDependencies": { "vitest": "5" } }"#,
        "import { expect, test } from 'vitest';\nimport { double } from './double.js';\n",
        "expect(double(A)).toEqual(B);",
    );
    project.edit("double.js", "exports.double", "export const double");
    project.write("vitest.config.js", "export default { test: { environment: 'node' } };\n");
    let Some(()) = install(&project, "node_modules") else { return };
    try_recipe(&project, ["double.js", "double.test.js"], with_node);
}

#[test]
#[ignore = "slow"]
fn pytest() {
    let project = Project::repository();
    let tests = "from twice import double\n\ndef test_doubles():\n    assert double(3) == 6\n\n\
                 def test_zero():\n    assert double(0) == 0\n";
    project
        .write("pyproject.toml", "[tool.pytest.ini_options]\n")
        .write("tests/test_twice.py", tests);
    project.write("src/twice.py", "def double(n):\n    return n * 2\n");
    let Some(()) = install(&project, ".venv") else { return };
    try_recipe(&project, ["src/twice.py", "tests/test_twice.py"], str::to_owned);
}

#[test]
#[ignore = "slow"]
fn cargo_test() {
    let Some(_) = tool("bwrap").and(tool("rustup")) else { return };
    let project = Project::repository();
    let code = "/// ```\n/// assert_eq!(twice::double(0), 0);\n/// ```\npub fn double(n: u8) -> u8 { n * 2 }\n\n\
                #[cfg(test)]\nmod tests {\n    #[test]\n    fn doubles() { assert_eq!(super::double(3), 6); }\n}\n";
    project
        .write("Cargo.toml", "[package]\nname = \"twice\"\nedition = \"2021\"\n")
        .write("src/lib.rs", code);
    try_recipe(&project, ["src/lib.rs", "src/lib.rs"], str::to_owned);
}

#[test]
#[ignore = "slow"]
fn go_test() {
    let Some(go) = tool("bwrap").and(tool("conda/go-nocgo/go")) else { return };
    let project = Project::repository();
    let test = |name: &str, n: u8, twice: u8| {
        format!(
            "func Test{name}(t *testing.T) {{\n\tif Double({n}) != {twice} {{\n\t\tt.Fail()\n\t}}\n}}\n"
        )
    };
    let tests =
        ["package twice\n\nimport \"testing\"\n\n", &test("Doubles", 3, 6), &test("Zero", 0, 0)];
    project.write("go.mod", "module twice\n\ngo 1.22\n").write("twice_test.go", tests.concat());
    project.write("twice.go", "package twice\n\nfunc Double(n int) int { return n * 2 }\n");
    // This Go is not in /usr, and the module needs no download.
    let here = |recipe: &str, go: &Path| {
        let go = go.to_str().unwrap();
        recipe.replace("/usr/local/go", go).replace("~/go/pkg/mod", go)
    };
    try_recipe(&project, ["twice.go", "twice_test.go"], |recipe| here(recipe, &go));
}
