//! Lists the files under `bundled/` with their hashes, for the compiler to embed.

use std::error::Error;
use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs, io};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=bundled");
    let mut paths = Vec::new();
    for folder in ["minds", "rules"] {
        list(Path::new("bundled"), folder, &mut paths)?;
    }
    paths.sort();

    let mut table = String::from("&[\n");
    for path in paths {
        let file = format!("/bundled/{path}");
        let bytes = format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))");
        let sha256 = Sha256::digest(fs::read(Path::new("bundled").join(&path))?);
        writeln!(table, "    ({path:?}, {bytes}, {:?}),", sha256.as_slice())?;
    }
    table.push(']');
    fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), table)?;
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
