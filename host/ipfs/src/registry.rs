//! The registry index: a JSON file that maps names and versions to CIDs.
//!
//! It is a directory and grants no trust. What it leads to is verified like any other download.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use semver::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Client, ContentError, Endpoint, Error, limits};

const FORMAT: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Registry {
    registry_version: u64,
    /// Sorted by name, then version.
    minds: Vec<Release>,
    /// Fields that a later LMP or another tool added, kept when the file is rewritten.
    #[serde(flatten)]
    other: BTreeMap<String, Value>,
    #[serde(skip)]
    location: String,
}

/// One version of one package.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub id: String,
    pub version: Version,
    pub digest: String,
    pub signer: String,
    pub cid: String,
    pub availability: Availability,
    /// The gateway through which it was read back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gateway: Option<String>,
    /// Each file's URL on that gateway, by path.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    #[serde(flatten)]
    pub other: BTreeMap<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Availability {
    /// On the publisher's own node. Nothing is known of whether anyone else can reach it.
    Local,
    /// Held by a public pinning service.
    Pinned,
}

impl Registry {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::REGISTRY_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::disk("read the registry index", path))?;
        Self::parse(&bytes, path.display().to_string())
    }

    /// As [`Self::read`], but a file that does not exist yet is an empty index.
    pub fn read_or_new(path: &Path) -> Result<Self, Error> {
        match Self::read(path) {
            Err(Error::Disk { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(Self {
                registry_version: FORMAT,
                minds: Vec::new(),
                other: BTreeMap::new(),
                location: path.display().to_string(),
            }),
            other => other,
        }
    }

    pub fn download(client: &Client<'_>, from: &Endpoint) -> Result<Self, Error> {
        let from = from.clone().protected()?;
        let over = ContentError::over_bytes(limits::REGISTRY_BYTES, "a registry index");
        let reply = client.get(from.url(), "application/json")?;
        Self::parse(&reply.bytes(limits::REGISTRY_BYTES, over)?, from.to_string())
    }

    pub fn releases(&self) -> &[Release] {
        &self.minds
    }

    /// The named version, or else the highest that is no pre-release.
    pub fn find(&self, id: &str, version: Option<&Version>) -> Result<&Release, Error> {
        let named = || self.minds.iter().filter(|release| release.id == id);
        let wanted = |found: &Version| version.map_or(found.pre.is_empty(), |v| v == found);
        let matching = named().filter(|release| wanted(&release.version));
        matching.max_by_key(|release| &release.version).ok_or_else(|| {
            let mut known: Vec<_> = named().map(|r| format!("{id}@{}", r.version)).collect();
            if known.is_empty() {
                known = self.minds.iter().map(|release| release.id.clone()).collect();
                known.dedup();
            }
            let asked = version.map_or_else(|| id.to_owned(), |version| format!("{id}@{version}"));
            self.problem(match known.is_empty() {
                true => format!("has no {asked}; it is empty"),
                false => format!("has no {asked}; it has {}", known.join(", ")),
            })
        })
    }

    /// Fails if this version was released with other contents. A version never changes its meaning.
    pub fn admits(&self, id: &str, version: &Version, digest: &str) -> Result<(), Error> {
        match self.find(id, Some(version)) {
            Ok(earlier) if earlier.digest != digest => Err(self.problem(format!(
                "already has {id}@{version} with other contents ({}); raise the version",
                earlier.digest
            ))),
            _ => Ok(()),
        }
    }

    /// Adds a release to the index at `path`, which is replaced whole or not at all.
    /// Returns the entry as it now stands.
    pub fn record(path: &Path, release: Release) -> Result<Release, Error> {
        // A link to the index stays a link.
        let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(Error::disk("create", folder))?;
        // Publishers take turns. The lock is the folder's, as the file is replaced; where a folder
        // cannot be locked, the last writer wins.
        let _turn = File::open(folder).inspect(|folder| drop(folder.lock()));

        let mut registry = Self::read_or_new(path)?;
        registry.admits(&release.id, &release.version, &release.digest)?;
        if let Ok(earlier) = registry.find(&release.id, Some(&release.version))
            && (earlier.availability, release.availability)
                == (Availability::Pinned, Availability::Local)
        {
            return Ok(earlier.clone());
        }
        let key = |release: &Release| (release.id.clone(), release.version.clone());
        registry.minds.retain(|earlier| key(earlier) != key(&release));
        registry.minds.push(release.clone());
        registry.minds.sort_by_key(key);
        (registry.replace(path, folder)).map_err(Error::disk("write the registry index", path))?;
        Ok(release)
    }

    fn replace(&self, path: &Path, folder: &Path) -> io::Result<()> {
        let mut bytes = serde_json::to_vec_pretty(self)?;
        bytes.push(b'\n');
        if bytes.len() as u64 > limits::REGISTRY_BYTES {
            return Err(io::Error::other("it would be too large to read; remove old releases"));
        }
        // Made like any other file: a temporary file's usual mode would hide it from a web server.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(&bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|error| error.error)
    }

    fn parse(bytes: &[u8], location: String) -> Result<Self, Error> {
        let problem = |problem| Error::Registry { location: location.clone(), problem };
        if bytes.len() as u64 > limits::REGISTRY_BYTES {
            return Err(problem(format!("is over {} MiB", limits::REGISTRY_BYTES >> 20)));
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let malformed =
            |error| problem(format!("is malformed: {error}; restore it from version control"));

        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Format {
            registry_version: u64,
        }
        let format = serde_json::from_slice::<Format>(bytes).map_err(malformed)?.registry_version;
        if !(1..=FORMAT).contains(&format) {
            return Err(problem(format!(
                "has format {format}, and this lmp reads {FORMAT}; upgrade lmp"
            )));
        }
        let registry = serde_json::from_slice::<Self>(bytes).map_err(malformed)?;
        Ok(Self { location, ..registry })
    }

    fn problem(&self, problem: String) -> Error {
        Error::Registry { location: self.location.clone(), problem }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn release(version: &str, digest: &str, availability: Availability) -> Release {
        Release {
            id: "team".to_owned(),
            version: version.parse().unwrap(),
            digest: digest.to_owned(),
            signer: "key".to_owned(),
            cid: "cid".to_owned(),
            availability,
            gateway: None,
            files: BTreeMap::new(),
            other: BTreeMap::new(),
        }
    }

    #[test]
    fn publishers_at_once_lose_nothing_and_the_highest_version_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("registry.json");
        let versions = ["1.2.0", "1.10.0", "1.9.0", "2.0.0-rc.1"];
        std::thread::scope(|scope| {
            for version in versions {
                scope.spawn(|| {
                    Registry::record(path, release(version, "a", Availability::Local)).unwrap()
                });
            }
        });
        let registry = Registry::read(path).unwrap();
        assert_eq!(registry.releases().len(), versions.len());
        assert_eq!(registry.find("team", None).unwrap().version.to_string(), "1.10.0");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_version_keeps_its_contents_and_its_pin() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("registry.json");
        let record =
            |digest, availability| Registry::record(path, release("1.0.0", digest, availability));
        record("a", Availability::Local).unwrap();
        assert_eq!(record("a", Availability::Pinned).unwrap().availability, Availability::Pinned);
        assert_eq!(record("a", Availability::Local).unwrap().availability, Availability::Pinned);
        assert!(
            record("b", Availability::Pinned)
                .unwrap_err()
                .to_string()
                .contains("raise the version")
        );
    }

    #[test]
    fn an_index_that_is_not_understood_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("registry.json");
        for (text, complaint) in [(r#"{"registryVersion":2}"#, "format 2"), ("{", "malformed")] {
            fs::write(path, text).unwrap();
            let refused = Registry::record(path, release("1.0.0", "a", Availability::Local));
            assert!(refused.unwrap_err().to_string().contains(complaint));
            assert_eq!(fs::read_to_string(path).unwrap(), text);
        }
    }

    #[test]
    fn unknown_fields_survive() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("registry.json");
        fs::write(path, r#"{"registryVersion":1,"minds":[],"note":"ours"}"#).unwrap();
        Registry::record(path, release("1.0.0", "a", Availability::Local)).unwrap();
        assert!(fs::read_to_string(path).unwrap().contains("ours"));
    }
}
