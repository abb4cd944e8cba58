//! The Minds and components that are part of the binary.
//!
//! `files/minds/NAME/` is a package without its `rules/`; all share `files/rules/`.

use lmp_mind::{Files, MANIFEST_FILE, Manifest, VerifiedMind};
use lmp_sandbox::NativeCode;

/// The Mind that applies where none is chosen.
pub const DEFAULT: &str = "baseline";

/// Sorted by path.
static FILES: &[(&str, &[u8], [u8; 32])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The components, as the build compiled them for this platform.
#[allow(unsafe_code, reason = "native code cannot be validated")]
// SAFETY: the build script pairs each digest with what `lmp_codegen` made of the bytes it hashed.
pub static NATIVE_CODE: &[NativeCode] = include!(concat!(env!("OUT_DIR"), "/native.rs"));

pub fn names() -> Vec<&'static str> {
    between("minds/", "/mind.json")
}

/// A bundled Mind. Only its manifest is read, and no file is copied.
pub fn get(name: &str) -> Option<VerifiedMind> {
    let manifest_bytes = file(&format!("minds/{name}/{MANIFEST_FILE}"))?;
    let manifest: Manifest = serde_json::from_slice(manifest_bytes).ok()?;
    let mut files = Files::default();
    files.insert(MANIFEST_FILE, manifest_bytes);
    for path in manifest.files.keys() {
        let shared = path.starts_with("rules/");
        files.insert(
            path,
            if shared { file(path)? } else { file(&format!("minds/{name}/{path}"))? },
        );
    }
    Some(VerifiedMind::embedded(files, manifest))
}

/// The ids of the bundled components, whether or not a bundled Mind uses them.
pub fn component_ids() -> Vec<&'static str> {
    between("rules/", ".wasm")
}

pub fn component(id: &str) -> Option<&'static [u8]> {
    file(&format!("rules/{id}.wasm"))
}

/// The bare SHA-256 of a [`component`].
pub fn component_sha256(id: &str) -> Option<String> {
    let path = format!("rules/{id}.wasm");
    FILES.iter().find(|(known, ..)| *known == path).map(|(.., sha256)| hex::encode(sha256))
}

/// Spares hashing and copying those of `files` that are embedded ones. Most of a vendored Mind is,
/// and comparing is many times quicker.
pub fn recognize(files: &mut Files) {
    files.recognize(FILES.iter().map(|(_, bytes, sha256)| (*bytes, *sha256)));
}

fn file(path: &str) -> Option<&'static [u8]> {
    FILES.binary_search_by(|(known, ..)| (*known).cmp(path)).ok().map(|at| FILES[at].1)
}

fn between(prefix: &str, suffix: &str) -> Vec<&'static str> {
    FILES.iter().filter_map(|(path, ..)| path.strip_prefix(prefix)?.strip_suffix(suffix)).collect()
}

#[cfg(test)]
mod tests {
    use lmp_mind::Package;
    use lmp_sandbox::{Sandbox, Settings};

    use super::*;

    #[test]
    fn two_sandboxes_can_hold_the_same_rule() {
        let id = "security.eval";
        let load = |()| {
            let settings = Settings { cache_dir: None, workers: 1, native_code: NATIVE_CODE };
            // With no bytes to compile, only the native code can serve.
            Sandbox::new(settings).unwrap().load(&[], &component_sha256(id).unwrap()).unwrap()
        };
        for rule in [(); 2].map(load) {
            assert_eq!(rule.describe().result.unwrap().id, id);
        }
    }

    #[test]
    fn every_bundled_mind_is_an_intact_package() {
        assert!(names().contains(&DEFAULT));
        for name in names() {
            let mind = get(name).unwrap_or_else(|| panic!("`{name}` is stale; run rules/build"));
            let package = Package::open(mind.package().files().clone()).unwrap();
            assert_eq!((package.digest(), mind.name()), (mind.digest(), name));
        }
    }
}
