//! Against a real Kubo, offline and on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use lmp_tests::{Project, Run, tool};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::packages::{Publisher, assert_in_force, install};
use crate::server::Server;

const CHUNK: usize = 256 << 10;

struct Kubo {
    program: PathBuf,
    scratch: Project,
    daemon: Option<Child>,
}

impl Kubo {
    fn new() -> Option<Self> {
        let kubo = Self { program: tool("ipfs")?, scratch: Project::empty(), daemon: None };
        // This profile listens on free loopback ports and knows no peers.
        kubo.run(&["init", "--profile=test"]);
        let mut config: Value = serde_json::from_str(&kubo.scratch.read("ipfs/config")).unwrap();
        config["AutoConf"]["Enabled"] = json!(false);
        config["Routing"]["Type"] = json!("none");
        kubo.scratch.write("ipfs/config", config.to_string());
        Some(kubo)
    }

    fn started() -> Option<Self> {
        let mut kubo = Self::new()?;
        let daemon = kubo.command(&["daemon"]).stdout(Stdio::piped()).spawn().unwrap();
        let output = kubo.daemon.insert(daemon).stdout.as_mut().unwrap();
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains("Daemon is ready")));
        Some(kubo)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.command(&self.program);
        command.env("IPFS_PATH", self.scratch.path("ipfs")).env("IPFS_TELEMETRY", "off");
        command.arg("--offline").args(args);
        command
    }

    fn run(&self, args: &[&str]) -> String {
        Run::of(&mut self.command(args)).exits(0).stdout.trim().to_owned()
    }

    fn api(&self) -> String {
        let address = self.scratch.read("ipfs/api");
        format!("http://127.0.0.1:{}", address.trim().rsplit('/').next().unwrap())
    }

    fn gateway(&self) -> String {
        self.scratch.read("ipfs/gateway").trim().to_owned()
    }
}

impl Drop for Kubo {
    fn drop(&mut self) {
        if let Some(daemon) = &mut self.daemon {
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }
}

#[test]
fn cids_equal_kubos_for_seeded_random_folders() {
    let Some(kubo) = Kubo::new() else { return };
    let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let folders = ["", "", "rules/", "a/b/c/", "a-b/", "Ünï code/", ".hidden/"];
    let sizes = [0, 1, 4000, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 3 * CHUNK + 17];
    let mut names = Vec::new();
    for package in 0..12 {
        names.push(format!("random-{package}"));
        fs::create_dir_all(
            kubo.scratch.path(&format!("random-{package}/{}", ["", "empty"][package % 2])),
        )
        .unwrap();
        for file in 0..random.random_range(0..8) {
            let mut bytes = vec![0; sizes[random.random_range(0..sizes.len())]];
            if random.random_ratio(3, 4) {
                random.fill_bytes(&mut bytes);
            }
            let folder = folders[random.random_range(0..folders.len())];
            let stem = ["a", "a.b", "Z", ".dot"][random.random_range(0..4)];
            kubo.scratch.write(&format!("random-{package}/{folder}{stem}{file}"), bytes);
        }
    }
    // One chunk more than a node can link, and more names than an unsharded folder holds.
    kubo.scratch.write("two-levels/file", vec![1; 174 * CHUNK + 1]);
    for file in 0..1100 {
        kubo.scratch.write(&format!("sharded/{file:0>240}"), file.to_string());
    }
    names.extend(["two-levels", "sharded"].map(String::from));

    for name in &names {
        let ours = kubo.scratch.lmp(&["mind", "cid", name]).exits(0).stdout;
        assert_eq!(
            ours.trim(),
            kubo.run(&["add", "-r", "-Q", "--only-hash", "--cid-version=1", name]),
            "{name}"
        );
    }
}

#[test]
fn a_mind_is_published_installed_and_enforced() {
    let Some(kubo) = Kubo::started() else { return };
    let publisher = Publisher::new();
    publisher.edit("minds/team/mind.toml", "format = 1", "format = 1\nextends = [\"baseline\"]");
    publisher.edit("minds/team/guidance.md", "Make every", &"Be careful.\n".repeat(50_000));
    let package = publisher.package("1.0.0");
    let publish = |flags: &[&str]| {
        let args = ["mind", "publish", &package.folder, "--kubo", &kubo.api(), "--json"];
        publisher.project.lmp(&[&args, flags].concat()).exits(0).json()
    };

    // The configuration says only "any free port", so the files come back through the RPC.
    assert_eq!(publish(&[])["files"], json!({}));
    let entry = publish(&["--gateway", &kubo.gateway()]);
    assert_eq!((&entry["cid"], &entry["availability"]), (&json!(package.cid), &json!("local")));
    assert_eq!(entry["files"].as_object().unwrap().len(), package.files().len());
    let port = kubo.gateway().rsplit(':').next().unwrap().to_owned();
    kubo.run(&["config", "Addresses.Gateway", &format!("/ip4/127.0.0.1/tcp/{port}")]);
    assert_eq!(publish(&[]), entry);
    assert!(kubo.run(&["pin", "ls", "--type=recursive"]).contains(&package.cid));
    assert_eq!(kubo.run(&["add", "-r", "-Q", "--cid-version=1", &package.folder]), package.cid);

    let index = publisher.project.path("registry.json");
    let by_name = kubo.gateway().replace("127.0.0.1", "localhost");
    let uri = package.uri();
    for source in [
        [uri.as_str(), "--gateway", &by_name],
        ["team@1.0.0", "--registry", index.to_str().unwrap()],
    ] {
        let project = Project::empty();
        install(&project, &[&source[..], &["--trust", &publisher.key]].concat()).exits(0);
        assert_in_force(&project, &package);
    }

    // The same package, as others might have added it.
    for layout in [&["--cid-version=0"][..], &["--chunker=size-1000", "--max-directory-links=2"]] {
        let cid = kubo.run(&[&["add", "-r", "-Q", &package.folder], layout].concat());
        let project = Project::empty();
        install(
            &project,
            &[&format!("ipfs://{cid}"), "--gateway", &kubo.gateway(), "--trust", &publisher.key],
        )
        .exits(0);
        assert_in_force(&project, &package);
    }
    let exported = kubo.command(&["dag", "export", &package.cid]).output().unwrap().stdout;
    let project = Project::empty();
    project.write("team.car", exported);
    install(&project, &["team.car", "--trust", &publisher.key]).exits(0);
}

#[test]
fn release_tests_everything_first_and_verifies_the_whole_index() {
    let Some(kubo) = Kubo::started() else { return };
    let publisher = Publisher::new();
    publisher.start("other");
    let release = || {
        let (api, gateway) = (kubo.api(), kubo.gateway());
        (publisher.project).lmp(&[
            "mind",
            "release",
            "minds",
            "--key",
            "key",
            "--kubo",
            &api,
            "--gateway",
            &gateway,
        ])
    };
    let fixture = "minds/team/fixtures/team.no-fetch.case";
    publisher.edit(fixture, "await fetch(", "await fetcH(");
    release().exits(1).says("team.no-fetch").says("nothing was published");
    assert!(!publisher.project.path("registry.json").exists());

    publisher.edit(fixture, "fetcH", "fetch");
    release().exits(0).says("2 of 2");
    let index = publisher.project.read("registry.json");
    release().exits(0);
    publisher.edit("minds/team/guidance.md", "Make every", "Make each");
    release().exits(2).says("raise the version");
    assert_eq!(publisher.project.read("registry.json"), index);

    // An older entry that has gone bad is found, though it is not being released.
    let mut index: Value = serde_json::from_str(&index).unwrap();
    index["minds"][1]["cid"] = index["minds"][0]["cid"].clone();
    publisher.project.write("registry.json", index.to_string());
    publisher.set_version("0.2.0");
    release().exits(1).says("team 0.1.0 cannot be installed").says("2 of 3");
}

#[test]
fn a_pin_that_fails_under_status_200_is_not_recorded() {
    let publisher = Publisher::new();
    let package = publisher.package("1.0.0");
    let answer = json!({ "Root": { "Cid": { "/": package.cid }, "PinErrorMsg": "disk full" } });
    let node = Server::start(move |_, response| response.send(200, &[], answer.to_string()));
    publisher
        .project
        .lmp(&["mind", "publish", &package.folder, "--kubo", &node.url])
        .exits(4)
        .says("disk full");
    assert!(!publisher.project.path("registry.json").exists());
}
