//! The release archive, and the recipes of docs/ci.md, run as they are written.
#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use lmp_tests::{Project, Run, binary, repository, tool};
use serde_json::json;

/// The release archive of the binaries under test, and its checksum.
fn release() -> &'static (PathBuf, String) {
    static RELEASE: OnceLock<(PathBuf, String)> = OnceLock::new();
    RELEASE.get_or_init(|| {
        let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release");
        let mut release = std::process::Command::new(repository().join(".ci/release"));
        release.arg("--out").arg(&out).arg("--binaries").arg(binary("lmp").parent().unwrap());
        let archive = PathBuf::from(Run::of(&mut release).exits(0).stdout.trim_end());
        let sums = fs::read_to_string(out.join("SHA256SUMS")).unwrap();
        let (sum, name) = sums.trim_end().split_once("  ").unwrap();
        assert_eq!(out.join(name), archive);
        (archive, sum.to_owned())
    })
}

#[test]
fn the_archive_has_working_binaries_completions_and_a_manual() {
    let (project, (archive, _)) = (Project::empty(), release());
    Run::of(project.command("tar").arg("-xzf").arg(archive).current_dir(project.outside("")))
        .exits(0);
    let name = archive.file_name().unwrap().to_str().unwrap().strip_suffix(".tar.gz").unwrap();
    assert!(name.starts_with(concat!("lmp-", env!("CARGO_PKG_VERSION"), "-")));
    let folder = project.outside(name);

    project.write("run.js", "eval(s);\n");
    Run::of(project.command(folder.join("lmp")).arg("evaluate")).exits(1).says("security.eval");
    Run::of(project.command(folder.join("lmp-mcp")).arg("--version")).exits(0);
    let complete = "source \"$0\"; COMP_WORDS=(lmp eval); COMP_CWORD=1; _lmp lmp eval lmp; echo \"${COMPREPLY[@]}\"";
    Run::of(
        project.command("bash").args(["-c", complete]).arg(folder.join("completions/lmp.bash")),
    )
    .says("evaluate\n");
    let contents = [
        ("completions/_lmp", "#compdef lmp"),
        ("completions/lmp.fish", "run-checks"),
        ("man/man1/lmp.1", "evaluate"),
        ("man/man1/lmp-evaluate.1", r"run\-checks"),
        ("LICENSE-MIT", "the LMP authors"),
        ("LICENSE-APACHE", "Apache License"),
        ("LICENSE-THIRD-PARTY", "==== wasmtime v"),
    ];
    for (file, text) in contents {
        assert!(fs::read_to_string(folder.join(file)).unwrap().contains(text), "{file}");
    }
}

/// The release's file whose name starts and ends so.
fn released(start: &str, end: &str) -> PathBuf {
    let files = fs::read_dir(release().0.parent().unwrap()).unwrap().map(|entry| entry.unwrap());
    let mut names = files.map(|entry| (entry.file_name().into_string().unwrap(), entry.path()));
    names.find(|(name, _)| name.starts_with(start) && name.ends_with(end)).unwrap().1
}

#[test]
fn the_wheel_installs_and_judges_with_no_rust() {
    let Some(python) = tool("venv/bin/python") else { return };
    let project = Project::empty();
    let mut pip = project.command(python);
    pip.args(["-m", "pip", "install", "--no-index", "--no-cache-dir", "--prefix"]);
    Run::of(pip.arg(project.outside("env")).arg(released("lending_mind-", ".whl"))).exits(0);
    project.write("run.js", "eval(s);\n");
    let installed = |name: &str| project.command(project.outside("env/bin").join(name));
    Run::of(installed("lmp").env("PATH", "").arg("evaluate")).exits(1).says("security.eval");
    Run::of(installed("lmp-mcp").arg("--version")).exits(0).says("lmp-mcp");
}

#[test]
fn the_npm_packages_find_the_program_that_one_of_them_carries() {
    let (Some(npm), Some(node)) = (tool("npm"), tool("node")) else { return };
    let project = Project::repository();
    let path = format!("{}:/usr/bin:/bin", node.parent().unwrap().display());
    let packages =
        ["lending-mind-lmp-linux-", "lending-mind-lmp-0", "lending-mind-mcp-", "create-lmp-"];
    let mut install = project.command(npm);
    install.env("PATH", &path).env("npm_config_cache", project.outside("npm-cache"));
    install.args(["install", "--offline", "--no-audit", "--prefix"]).arg(project.outside("tools"));
    Run::of(install.args(packages.map(|start| released(start, ".tgz")))).exits(0);

    let run = |name: &str, argument: &str| {
        let mut command = project.command(project.outside("tools/node_modules/.bin").join(name));
        Run::of(command.env("PATH", &path).arg(argument))
    };
    project.write("run.js", "eval(s);\n");
    run("lmp", "evaluate").exits(1).says("security.eval");
    run("lending-mind-mcp", "--version").exits(0).says("lmp-mcp");
    run("create-lmp", ".").exits(0);
    assert!(project.path(".lending-mind/config.toml").exists());
}

#[test]
fn the_action_and_the_hook_run_only_an_archive_with_their_checksum() {
    let (project, (archive, sum)) = (Project::empty(), release());
    let run = |sum: &str| {
        let mut script = project.command(repository().join(".ci/with-archive"));
        script.env("XDG_CACHE_HOME", project.outside("cache"));
        Run::of(script.args([&format!("file://{}", archive.display()), sum, "evaluate"]))
    };
    project.write("run.js", "eval(s);\n");
    run(&"0".repeat(64)).exits(2).says("nothing was run");
    run(sum).exits(1).says("security.eval");
}

#[test]
fn the_release_workflow_and_the_hooks_definition_pass_their_linters() {
    let (Some(actionlint), Some(pre_commit)) = (tool("actionlint"), tool("pre-commit")) else {
        return;
    };
    let project = Project::repository();
    Run::of(project.command(actionlint).arg(repository().join(".github/workflows/release.yml")))
        .exits(0);
    let hooks = repository().join(".pre-commit-hooks.yaml");
    let mut validate = project.command(pre_commit);
    validate.env("PRE_COMMIT_HOME", project.outside("pre-commit"));
    Run::of(validate.arg("validate-manifest").arg(hooks)).exits(0);
}

#[test]
fn actionlint_accepts_the_workflow() {
    let Some(actionlint) = tool("actionlint") else { return };
    Run::of(
        Project::empty()
            .command(actionlint)
            .arg(repository().join("docs/recipes/github-actions.yml")),
    )
    .exits(0);
}

/// A repository whose `origin/main` has a policy, checked out on the branch of a pull request.
struct PullRequest {
    project: Project,
    python: PathBuf,
    attester: String,
}

impl PullRequest {
    fn open() -> Option<Self> {
        let (python, _) = (tool("venv/bin/python")?, tool("curl")?);
        let project = Project::repository();
        let key = project.outside("ci").to_str().unwrap().to_owned();
        project.lmp(&["init"]).exits(0);
        project.lmp(&["key", "generate", "--out", &key]).exits(0);
        project.lmp(&["trust", "add", &format!("{key}.pub"), "--role", "attester"]).exits(0);
        project.write("old.js", "eval(old);\n").commit("Adopt LMP");
        project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        project.git(&["checkout", "--quiet", "--detach"]);
        Some(Self { project, python, attester: fs::read_to_string(key).unwrap() })
    }

    /// The job, and the folder that it would upload.
    fn run_workflow(&self, secret: &str, checksum: &str) -> (Run, PathBuf) {
        let temp = tempfile::tempdir_in(self.project.outside("")).unwrap().keep();
        let values = json!({
            "LMP_ARCHIVE_URL": format!("file://{}", release().0.display()),
            "LMP_ARCHIVE_SHA256": checksum,
            "github.base_ref": "main",
            "runner.temp": temp,
            "secrets.LMP_ATTESTER_KEY": secret,
        });
        let mut runner = self.project.command(&self.python);
        runner.args(
            ["tests/peers/workflow.py", "docs/recipes/github-actions.yml"]
                .map(|path| repository().join(path)),
        );
        (Run::of(runner.arg(values.to_string())), temp.join("evidence"))
    }
}

#[test]
fn the_workflow_gates_a_pull_request_and_leaves_signed_evidence() {
    let Some(request) = PullRequest::open() else { return };
    let (project, checksum) = (&request.project, &release().1);
    project.write("new.js", "eval(code);\n").commit("Run code");
    project.git(&["tag", "origin/main"]);
    let (job, uploaded) = request.run_workflow(&request.attester, checksum);
    assert!(!job.exits(1).says("::error file=new.js,line=1").stdout.contains("old.js"));
    assert!(fs::read_to_string(uploaded.join("report.html")).unwrap().contains("Needs revision"));

    let files = fs::read_dir(uploaded).unwrap().map(|entry| entry.unwrap().path());
    let runs = Vec::from_iter(
        files.filter(|path| path.extension().is_some_and(|extension| extension == "json")),
    );
    let [evidence] = &runs[..] else { panic!("{runs:?}") };
    let attester = fs::read_to_string(project.outside("ci.pub")).unwrap();
    let attester = attester.split_whitespace().nth(1).unwrap();
    project
        .lmp(&["evidence", "verify", "--any-signer", "--json", evidence.to_str().unwrap()])
        .exits(0)
        .says(attester);
    project.lmp(&["evidence", "replay", evidence.to_str().unwrap()]).exits(0);

    // A fork's pull request gets no secrets, and is gated all the same.
    project.write("new.js", "JSON.parse(code);\n").commit("Parse it instead");
    request.run_workflow("", checksum).0.exits(0).says("pass: ");
}

#[test]
fn the_workflow_refuses_a_loosened_policy_and_another_archive() {
    let Some(request) = PullRequest::open() else { return };
    let project = &request.project;
    let policy = project.read(".lending-mind/config.toml");
    project.write(
        ".lending-mind/config.toml",
        format!(
            "{policy}\n[[overrides]]\npaths = [\"*\"]\nrules = {{ \"security.eval\" = \"off\" }}\n"
        ),
    );
    project.write("new.js", "eval(code);\n").commit("Allow eval");
    request
        .run_workflow(&request.attester, &release().1)
        .0
        .exits(3)
        .says("::error ")
        .says("blocked");

    let (job, uploaded) = request.run_workflow(&request.attester, &"0".repeat(64));
    job.exits(1).says("FAILED");
    assert!(!uploaded.exists());
}

#[test]
fn pre_commit_stops_a_commit_that_adds_a_required_finding() {
    let Some(pre_commit) = tool("pre-commit") else { return };
    let project = Project::repository();
    project.lmp(&["init"]).exits(0);
    project.write(
        ".pre-commit-config.yaml",
        fs::read(repository().join("docs/recipes/pre-commit.yml")).unwrap(),
    );
    project.write("old.js", "eval(old);\n").commit("Adopt LMP");
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths(
        [binary("lmp").parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited)),
    )
    .unwrap();
    let run = |program: &Path, args: &[&str]| {
        Run::of(
            project
                .command(program)
                .args(args)
                .env("PATH", &path)
                .env("PRE_COMMIT_HOME", project.outside("pre-commit")),
        )
    };
    run(&pre_commit, &["install"]).exits(0);

    let commit = |source: &str| {
        project.write("new.js", source).git(&["add", "new.js"]);
        run(Path::new("git"), &["commit", "--message", "Add new.js"])
    };
    commit("eval(code);\n").exits(1).says("security.eval");
    commit("JSON.parse(code);\n").exits(0).says("Passed");
}
