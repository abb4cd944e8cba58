//! Lists the SDK's files for `lmp rule new` to embed.
//!
//! `sdk/` holds links to `rule-sdk`, which `cargo package` turns into copies. Its manifests are
//! linked as `manifest.toml`, because a folder with a `Cargo.toml` would be left out.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=sdk");
    let mut files = Vec::new();
    list("sdk", &mut files)?;
    files.sort();
    let entries = files.iter().map(|path| {
        let name = path.replace("manifest.toml", "Cargo.toml");
        format!(
            "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))),\n"
        )
    });
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("sdk.rs"), format!("&[{}]", entries.collect::<String>()))
}

fn list(path: &str, files: &mut Vec<String>) -> io::Result<()> {
    if !Path::new(path).is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            list(&format!("{path}/{name}"), files)?;
        }
    }
    Ok(())
}
