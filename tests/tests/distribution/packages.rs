//! Signed packages to ship, and their bytes in each form that a gateway serves.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use cid::Cid;
use lmp_tests::{Project, Run};

pub type Files = BTreeMap<String, Vec<u8>>;

/// A project that holds the source of the Mind `team`, and a key to sign it with.
pub struct Publisher {
    pub project: Project,
    pub key: String,
}

pub struct Package {
    pub folder: String,
    pub car_file: String,
    pub cid: String,
}

impl Publisher {
    pub fn new() -> Self {
        let project = Project::empty();
        project.lmp(&["key", "generate", "--out", "key"]).exits(0);
        let key = project.path("key.pub").display().to_string();
        let publisher = Self { project, key };
        publisher.start("team");
        publisher
    }

    /// The scaffold's one rule, without the baseline that it extends, which keeps tests quick.
    pub fn start(&self, name: &str) {
        self.project.lmp(&["mind", "new", &format!("minds/{name}")]).exits(0);
        self.edit(&format!("minds/{name}/mind.toml"), "extends = [\"baseline\"]", "");
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.project.read(file);
        assert!(text.contains(old), "{file} lacks {old}");
        self.project.write(file, text.replace(old, new));
    }

    pub fn set_version(&self, version: &str) {
        let text = self.project.read("minds/team/mind.toml");
        let line = text.lines().find(|line| line.starts_with("version")).unwrap();
        self.edit("minds/team/mind.toml", line, &format!("version = \"{version}\""));
    }

    pub fn unsigned(&self, version: &str) -> String {
        self.set_version(version);
        let folder = self.project.path(&format!("built/{version}")).display().to_string();
        self.project.lmp(&["mind", "build", "minds/team", "--out", &folder]).exits(0);
        folder
    }

    pub fn package(&self, version: &str) -> Package {
        let folder = self.unsigned(version);
        self.project.lmp(&["mind", "sign", &folder, "--key", "key"]).exits(0);
        let car_file = format!("{folder}.car");
        let export = self.project.lmp(&["mind", "export", &folder, "--out", &car_file, "--json"]);
        let cid = export.exits(0).json()["cid"].as_str().unwrap().to_owned();
        Package { folder, car_file, cid }
    }

    /// A new project that has installed `package` and trusts this publisher.
    pub fn customer(&self, package: &Package) -> Project {
        let project = Project::empty();
        install(&project, &[&package.folder, "--trust", &self.key]).exits(0);
        project
    }
}

impl Package {
    pub fn uri(&self) -> String {
        format!("ipfs://{}", self.cid)
    }

    pub fn files(&self) -> Files {
        files_in(self.folder.as_ref())
    }

    pub fn car(&self) -> Vec<u8> {
        fs::read(&self.car_file).unwrap()
    }

    /// The CAR's header, and then each block after its CID.
    pub fn sections(&self) -> Vec<Vec<u8>> {
        let (car, mut sections) = (self.car(), Vec::new());
        let mut rest = car.as_slice();
        while !rest.is_empty() {
            let digits = rest.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
            let digits = rest.split_off(..digits).unwrap().iter().rev();
            let length = digits.fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f));
            sections.push(rest.split_off(..length).unwrap().to_vec());
        }
        sections
    }

    pub fn blocks(&self) -> Files {
        let split = |mut section: &[u8]| {
            (Cid::read_bytes(&mut section).unwrap().to_string(), section.to_vec())
        };
        self.sections()[1..].iter().map(|section| split(section)).collect()
    }
}

pub fn install(project: &Project, args: &[&str]) -> Run {
    project.lmp(&[&["mind", "install"], args].concat())
}

/// `bytes` after their length, as in a CAR file and in protobuf.
pub fn framed(bytes: &[u8]) -> Vec<u8> {
    let (mut length, mut framed) = (bytes.len(), Vec::new());
    while length >= 0x80 {
        framed.push(length as u8 | 0x80);
        length >>= 7;
    }
    framed.push(length as u8);
    framed.extend(bytes);
    framed
}

pub fn files_in(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if path.is_dir() {
            let inner = files_in(&path).into_iter();
            files.extend(inner.map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else {
            files.insert(name.to_owned(), fs::read(&path).unwrap());
        }
    }
    files
}

/// The vendored Mind is exactly `package`, and it stops what it is meant to.
#[track_caller]
pub fn assert_in_force(project: &Project, package: &Package) {
    assert!(files_in(&project.path(".lending-mind/mind")) == package.files());
    project.write("app.js", "fetch('/orders');\n");
    let evidence = project.evaluate(&[]);
    assert_eq!(evidence["state"], "needs_revision", "{evidence:#}");
    assert_eq!(evidence["findings"][0]["ruleId"], "team.no-fetch");
}
