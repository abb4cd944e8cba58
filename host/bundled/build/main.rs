//! Lists the files under `files/` with their hashes, for the compiler to embed.

mod native;

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

fn main() -> anyhow::Result<()> {
    println!("cargo::rerun-if-changed=files");
    let mut paths = Vec::new();
    for folder in ["minds", "rules"] {
        list(Path::new("files"), folder, &mut paths)?;
    }
    paths.sort();

    let mut table = String::from("&[\n");
    let mut components = Vec::new();
    for path in paths {
        let file = format!("/files/{path}");
        let bytes = format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))");
        let content = fs::read(Path::new("files").join(&path))?;
        let sha256 = Sha256::digest(&content);
        writeln!(table, "    ({path:?}, {bytes}, {:?}),", sha256.as_slice())?;
        if path.starts_with("rules/") {
            components.push(native::Component { sha256: hex::encode(sha256), bytes: content });
        }
    }
    table.push(']');
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("bundled.rs"), table)?;
    fs::write(out.join("native.rs"), native::table(&components, &out)?)?;
    Ok(())
}

/// A missing folder is empty: the binary that builds the bundled Minds must compile without them.
fn list(root: &Path, folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    let entries = match fs::read_dir(root.join(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') {
            continue;
        }
        let path = format!("{folder}/{name}");
        if entry.file_type()?.is_dir() {
            list(root, &path, paths)?;
        } else {
            paths.push(path);
        }
    }
    Ok(())
}
