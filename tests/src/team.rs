//! Projects that have adopted LMP, with their keys and Minds.

use std::fs;

use serde_json::Value;

use crate::{Project, Run};

pub const POLICY: &str = ".lending-mind/config.toml";

/// Source that the Mind of [`Project::mind_source`] stops.
pub const VIOLATION: &str = "export const run = (code) => eval(code);\n";

const FIXTURES: &str =
    "=== found\n--- a.js\neval(code);\n!!! a.js\n\n=== clean\n--- a.js\nrun();\n";

/// A private key beside a project.
pub struct Key {
    pub file: String,
    /// `ssh-ed25519 AAAA…`
    pub public: String,
}

impl Project {
    /// A repository whose `main` has a policy with the Mind `team` and one approver, checked out on
    /// the branch `work`.
    pub fn adopted() -> (Self, Key) {
        let project = Self::repository();
        project.write("src/app.js", "export const one = 1;\n");
        let approver = project.adopt();
        project.commit("Adopt LMP");
        project.branch("work");
        (project, approver)
    }

    /// Writes that policy, and returns its approver.
    pub fn adopt(&self) -> Key {
        self.lmp(&["init", "--mind", &self.mind_package("team", "1.0.0", "")]).exits(0);
        let approver = self.key("first");
        self.enrol(&approver, "approver");
        approver
    }

    pub fn key(&self, name: &str) -> Key {
        let file = self.beside(&format!("{name}.key"));
        let made = self.lmp(&["key", "generate", "--out", &file, "--json"]).exits(0).json();
        Key { file, public: made["publicKey"].as_str().expect("a public key").to_owned() }
    }

    pub fn enrol(&self, key: &Key, role: &str) {
        self.lmp(&["trust", "add", &key.public, "--role", role]).exits(0);
    }

    /// The source of a small Mind that requires `security.eval`, with `more` of `mind.toml`.
    pub fn mind_source(&self, name: &str, version: &str, more: &str) -> String {
        let folder = self.outside(&format!("{name}-{version}-source"));
        let toml = format!(
            "name = \"{name}\"\nversion = \"{version}\"\npublisher = \"Tests\"\n\n\
             [rules.\"security.eval\"]\nseverity = \"required\"\nlanguages = [\"javascript\"]\n\
             remediation = \"Call a function.\"\nguidance = \"fixed-code\"\n{more}"
        );
        fs::create_dir_all(folder.join("fixtures")).expect("a source folder");
        for (file, text) in [
            ("mind.toml", toml.as_str()),
            ("guidance.md", "## Fixed code\n\nNever run a string.\n"),
            ("fixtures/security.eval.case", FIXTURES),
        ] {
            fs::write(folder.join(file), text).expect("a source file");
        }
        folder.display().to_string()
    }

    /// That Mind, built and not signed.
    pub fn mind_package(&self, name: &str, version: &str, more: &str) -> String {
        let package = self.beside(&format!("{name}-{version}"));
        let source = self.mind_source(name, version, more);
        self.lmp(&["mind", "build", &source, "--out", &package]).exits(0);
        package
    }

    /// [`Self::outside`], as an argument.
    pub fn beside(&self, name: &str) -> String {
        self.outside(name).display().to_string()
    }

    /// Replaces text that the file must have.
    #[track_caller]
    pub fn edit(&self, relative: &str, from: &str, to: &str) -> &Self {
        let text = self.read(relative);
        assert!(text.contains(from), "no {from:?} in {relative}:\n{text}");
        self.write(relative, text.replacen(from, to, 1))
    }

    /// Starts a branch here.
    pub fn branch(&self, name: &str) {
        self.git(&["switch", "--quiet", "--create", name]);
    }

    pub fn switch(&self, name: &str) {
        self.git(&["switch", "--quiet", name]);
    }

    /// Commits, has the gate pass the branch, and merges it into `main`, where it leaves the project.
    #[track_caller]
    pub fn land(&self) -> Value {
        let commit = self.commit("Work");
        let evidence = self.gate().exits(0).json();
        self.switch("main");
        self.git(&["merge", "--quiet", "--no-edit", &commit]);
        evidence
    }

    /// The required check of a pull request against `main`.
    pub fn gate(&self) -> Run {
        self.lmp(&["evaluate", "--base", "main", "--json"])
    }

    /// Approves `--policy` or a fingerprint against `main`.
    pub fn approve(&self, what: &str, key: &Key) -> Run {
        self.lmp(&["approve", what, "--base", "main", "--reason", "Agreed", "--key", &key.file])
    }
}

/// The fingerprints of the findings with this status, in order.
pub fn fingerprints(evidence: &Value, status: &str) -> Vec<String> {
    let findings = evidence["findings"].as_array().into_iter().flatten();
    let chosen = findings.filter(|f| f["status"] == status && f["severity"] == "required");
    chosen.filter_map(|finding| Some(finding["fingerprint"].as_str()?.to_owned())).collect()
}
