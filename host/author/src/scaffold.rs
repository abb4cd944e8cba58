//! Writes a new rule or Mind from templates.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use lmp_trust::{DiskError, disk};

use crate::error::Error;

const MIND: [(&str, &str); 3] = [
    ("mind.toml", include_str!("../templates/mind/mind.toml")),
    ("guidance.md", include_str!("../templates/mind/guidance.md")),
    ("fixtures/team.no-fetch.case", include_str!("../templates/mind/no-fetch.case")),
];

const RULE: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("../templates/rule/manifest.toml")),
    ("README.md", include_str!("../templates/rule/README.md")),
    ("src/lib.rs", include_str!("../templates/rule/lib.rs")),
    ("cases/dialogs.case", include_str!("../templates/rule/dialogs.case")),
    (".gitignore", "/target/\n/rule.wasm\n"),
];

/// The SDK of this very version, so that a rule builds with no registry holding it.
const SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// Starts a Mind's source, and returns its name, which is by default the folder's.
pub fn mind(folder: &Path, name: Option<String>) -> Result<String, Error> {
    let invalid = |why: &str| Error::Invalid(format!("{why}; give another with --name"));
    let name = name.or_else(|| name_of(folder));
    let name = name.ok_or_else(|| invalid("the folder's name makes no name for a Mind"))?;
    lmp_mind::check_name(&name).map_err(|why| invalid(&why))?;
    if lmp_bundled::get(&name).is_some() {
        return Err(invalid(&format!("`{name}` is the name of a bundled Mind")));
    }
    create(folder, MIND.map(|(file, text)| (file, text.replace("{{name}}", &name))))?;
    Ok(name)
}

/// Starts a rule's crate, and returns its id, which is by default `team.` and the folder's name.
pub fn rule(folder: &Path, id: Option<String>) -> Result<String, Error> {
    let invalid = |why: &str| Error::Invalid(format!("{why}; give another with --id"));
    let id = id.or_else(|| Some(format!("team.{}", name_of(folder)?)));
    let id = id.ok_or_else(|| invalid("the folder's name makes no rule id"))?;
    lmp_mind::check_rule_id(&id).map_err(|why| invalid(&why))?;
    // A crate's name cannot start with a digit, and must not be one of the SDK's.
    let package = format!("rule-{}", id.replace('.', "-"));
    let fill = |text: &str| text.replace("{{id}}", &id).replace("{{package}}", &package);
    let sdk = SDK.iter().map(|&(name, text)| (name, text.to_owned()));
    create(folder, RULE.map(|(name, text)| (name, fill(text))).into_iter().chain(sdk))?;
    Ok(id)
}

/// Creates `folder` with these files, whole or not at all. It may exist if it is empty.
fn create<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = (&'a str, String)>,
) -> Result<(), Error> {
    let unusable = |why| Error::Invalid(format!("{} {why}; name a new folder", folder.display()));
    let existed = match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => true,
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        Ok(Some(_)) => return Err(unusable("is not empty".to_owned())),
        Err(error) => return Err(unusable(format!("cannot be used ({error})"))),
    };
    let mut written = Vec::new();
    let result = files.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        written.push(folder.join(name.split('/').next().unwrap_or(name)));
        fs::create_dir_all(disk::parent(&path))
            .and_then(|()| fs::write(&path, text))
            .map_err(DiskError::of("write", &path))
    });
    if result.is_err() {
        // The error that led here is the one to report.
        for path in written {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
        if !existed {
            let _ = fs::remove_dir(folder);
        }
    }
    Ok(result?)
}

/// The folder's own name, as lower-case words joined by `-`.
fn name_of(folder: &Path) -> Option<String> {
    let absolute = std::path::absolute(folder).ok()?;
    let name = absolute.file_name()?.to_string_lossy().to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
}
