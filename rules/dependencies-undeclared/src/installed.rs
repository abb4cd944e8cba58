//! What a clean install brings although no manifest asks for it: by lockfiles, and by commands.

use std::cell::OnceCell;

use lmp_shared_index::{Cache, Index, hash};
use lmp_shared_manifests::{Ecosystem, path, requirement_name};

use crate::ecosystems::installed_by_commands;
use crate::names;
use crate::project::Project;

/// Files whose commands, or in tox's case whose lines, install Python packages.
const SCRIPTS: [&str; 2] = [
    "**/{tox.ini,noxfile.py,Makefile,Dockerfile*,*.Dockerfile,Containerfile,.gitlab-ci.yml}",
    ".github/workflows/*",
];

pub struct Installed<'a> {
    project: &'a Project<'a>,
    lockfiles: OnceCell<Vec<String>>,
    locked: Cache<&'static Index>,
    scripts: OnceCell<(Vec<String>, Index)>,
}

impl<'a> Installed<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            lockfiles: OnceCell::new(),
            locked: Cache::default(),
            scripts: OnceCell::new(),
        }
    }

    /// The lockfile nearest above a file.
    pub fn lockfile(&self, file: &str) -> Option<&str> {
        let all = self.lockfiles.get_or_init(|| match self.project.ecosystem {
            Ecosystem::Npm => self.project.list(
                "",
                "**/{package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,bun.lock}",
            ),
            Ecosystem::Python => {
                self.project.list("", "**/{uv.lock,poetry.lock,pdm.lock,Pipfile.lock,pylock.toml}")
            }
            Ecosystem::Cargo => self.project.list("", "**/Cargo.lock"),
            _ => Vec::new(),
        });
        let above = all.iter().filter(|lockfile| file.starts_with(path::folder(lockfile)));
        above.max_by_key(|lockfile| path::folder(lockfile).len()).map(String::as_str)
    }

    /// Whether a lockfile has a package that is imported by this name.
    pub fn locks(&self, lockfile: &str, package: &str) -> bool {
        let ecosystem = self.project.ecosystem;
        let locked = self.locked.get(hash(&[lockfile]), || {
            let mut keys = Index::default();
            let text = self.project.read(lockfile).unwrap_or_default();
            for name in text.split('\n').filter_map(|line| locked_name(lockfile, line)) {
                names::dependency_keys(ecosystem, name)
                    .into_iter()
                    .for_each(|key| _ = keys.add(key));
            }
            Box::leak(Box::new(keys))
        });
        names::import_keys(ecosystem, package).iter().any(|key| locked.contains(*key))
    }

    /// Whether a file can import whatever is installed, declared or not. In Python it can. In
    /// JavaScript that takes one flat `node_modules`, which pnpm and Yarn 2 make only on request.
    pub fn is_flat(&self, file: &str) -> bool {
        let read = |name: &str| {
            path::folders_above(file).find_map(|folder| self.project.read(&[folder, name].concat()))
        };
        match self.project.ecosystem {
            Ecosystem::Python => true,
            Ecosystem::Npm => {
                let workspace = read("pnpm-workspace.yaml");
                if workspace.is_none()
                    && !self.lockfile(file).is_some_and(|it| it.ends_with("pnpm-lock.yaml"))
                {
                    return read(".yarnrc.yml")
                        .is_none_or(|settings| settings.contains("node-modules"));
                }
                let settings =
                    [workspace, read(".npmrc")].map(Option::unwrap_or_default).join("\n");
                let mut lines = settings.split('\n').map(str::to_ascii_lowercase);
                lines.any(|line| {
                    line.contains("hoist") && !line.contains("false") && !line.starts_with('#')
                })
            }
            _ => false,
        }
    }

    /// A build or test script that installs a Python module.
    pub fn script_for(&self, module: &str) -> Option<&str> {
        let (paths, installs) = self.scripts.get_or_init(|| {
            let paths: Vec<String> =
                SCRIPTS.iter().flat_map(|it| self.project.list("", it)).collect();
            let mut installs = Index::default();
            for (at, path) in paths.iter().enumerate() {
                let text = self.project.read(path).unwrap_or_default().replace("\\\n", " ");
                let lines = text.split('\n').filter(|_| path.ends_with("tox.ini"));
                let listed = lines
                    .map(|line| requirement_name(line.trim_start_matches("deps =").trim_ascii()));
                for name in installed_by_commands(&text).chain(listed) {
                    let keys = names::dependency_keys(Ecosystem::Python, name);
                    keys.into_iter().for_each(|key| installs.insert(key, at));
                }
            }
            (paths, installs)
        });
        let keys = names::import_keys(Ecosystem::Python, module);
        keys.iter().find_map(|key| installs.get(*key).first()).map(|&at| paths[at].as_str())
    }
}

/// The package that a line of a lockfile introduces. Tools write these files, always laid out the
/// same way, and a tree of one would cost far more than its lines.
fn locked_name<'a>(lockfile: &str, line: &'a str) -> Option<&'a str> {
    let before_version = |entry: &'a str| {
        let entry = entry.trim_start_matches(['"', '\'', '/']);
        let at = entry.get(1..)?.find('@')?;
        (!entry.starts_with(' ')).then(|| &entry[..=at])
    };
    let rest = match &lockfile[path::folder(lockfile).len()..] {
        "yarn.lock" => return before_version(line),
        "pnpm-lock.yaml" => return before_version(line.strip_prefix("  ")?),
        "bun.lock" => line.strip_prefix("    \"").filter(|_| line.contains("\": ["))?,
        "Pipfile.lock" => line.strip_prefix("        \"").filter(|_| line.ends_with('{'))?,
        name if name.ends_with(".json") => {
            line.trim_ascii_start().strip_prefix("\"node_modules/")?
        }
        _ => line.strip_prefix("name = \"")?,
    };
    rest.split('"').next()
}
