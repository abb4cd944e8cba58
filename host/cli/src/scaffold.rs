//! Writes a new folder from templates.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// Creates `folder` with these files, whole or not at all. It may exist if it is empty.
pub fn create<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a str, String)>) -> Result<()> {
    let shown = folder.display();
    let existed = match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => true,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => false,
        Ok(Some(_)) => bail!("{shown} is not empty; name a new folder"),
        Err(error) => bail!("{shown} cannot be used ({error}); name a new folder"),
    };
    let mut written = Vec::new();
    let result = files.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        written.push(folder.join(name.split('/').next().unwrap_or(name)));
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))
    });
    if result.is_err() {
        remove(&written);
        if !existed {
            let _ = fs::remove_dir(folder);
        }
    }
    result
}

/// The folder's own name, as lower-case words joined by `-`.
pub fn name_of(folder: &Path) -> Option<String> {
    let absolute = std::path::absolute(folder).ok()?;
    let name = absolute.file_name()?.to_string_lossy().to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
}

/// The error that led here is the one to report.
fn remove(paths: &[PathBuf]) {
    for path in paths {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}
