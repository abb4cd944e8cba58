//! Native code on disk. It is executed unvalidated, so anything doubtful about an entry is a miss.
//!
//! An entry is the code followed by a checksum of the code and of the entry's name. The name holds
//! the component's digest and a hash of the compiler, its settings and the CPU's features.

use std::fs::{self, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128_with_seed};

use crate::limits::CACHE_BYTES;

/// Raised when the layout changes, or what a component must pass before it is stored.
const FORMAT: u32 = 1;
const CHECKSUM_BYTES: usize = 16;
const EXTENSION: &str = "native";

#[derive(Debug)]
pub struct CodeCache {
    dir: PathBuf,
    engine: u64,
    max_bytes: u64,
}

impl CodeCache {
    pub fn new(dir: PathBuf, engine: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (FORMAT, env!("CARGO_PKG_VERSION"), engine).hash(&mut hasher);
        Self { dir, engine: hasher.finish(), max_bytes: CACHE_BYTES }
    }

    pub fn get(&self, sha256: &str) -> Option<Vec<u8>> {
        let name = self.name(sha256)?;
        let path = self.dir.join(&name);
        let metadata = fs::symlink_metadata(&path).ok()?;
        if !metadata.is_file() || metadata.len() > self.max_bytes || !is_ours(&metadata) {
            return None;
        }
        let mut code = fs::read(path).ok()?;
        let stored = code.split_off(code.len().checked_sub(CHECKSUM_BYTES)?);
        (stored == checksum(&name, &code)).then_some(code)
    }

    /// A cache that cannot be written only makes the next run slower, so errors are dropped.
    pub fn put(&self, sha256: &str, code: &[u8]) {
        if let Some(name) = self.name(sha256) {
            let _ = self.write(&name, code).and_then(|()| self.prune());
        }
    }

    fn name(&self, sha256: &str) -> Option<String> {
        let is_digest = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_digest.then(|| format!("{sha256}-{:016x}.{EXTENSION}", self.engine))
    }

    /// There is no `fsync`: the checksum catches what a crash leaves behind.
    fn write(&self, name: &str, code: &[u8]) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.dir)?;
        // The extension lets `prune` remove what a killed process left.
        let mut file = tempfile::NamedTempFile::with_suffix_in(format!(".{EXTENSION}"), &self.dir)?;
        file.write_all(code)?;
        file.write_all(&checksum(name, code))?;
        file.persist(self.dir.join(name))?;
        Ok(())
    }

    /// Removes the oldest entries until the rest fit.
    fn prune(&self) -> io::Result<()> {
        let mut entries: Vec<(SystemTime, u64, PathBuf)> = fs::read_dir(&self.dir)?
            .filter_map(|entry| {
                let entry = entry.ok()?;
                let (path, metadata) = (entry.path(), entry.metadata().ok()?);
                let modified = metadata.modified().ok()?;
                (path.extension()? == EXTENSION).then_some((modified, metadata.len(), path))
            })
            .collect();
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total += size;
            if total > self.max_bytes {
                // Another run may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn checksum(name: &str, code: &[u8]) -> [u8; CHECKSUM_BYTES] {
    xxh3_128_with_seed(code, xxh3_64(name.as_bytes())).to_le_bytes()
}

/// A checksum stops accidents, not another user who shares the folder.
#[cfg(unix)]
fn is_ours(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

#[cfg(not(unix))]
fn is_ours(_: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(digit: char) -> String {
        digit.to_string().repeat(64)
    }

    fn cache(dir: &tempfile::TempDir, engine: &str) -> CodeCache {
        CodeCache::new(dir.path().join("code"), engine)
    }

    fn path(cache: &CodeCache, digit: char) -> PathBuf {
        cache.dir.join(cache.name(&digest(digit)).unwrap())
    }

    #[test]
    fn every_truncation_and_every_changed_byte_is_a_miss() {
        let dir = tempfile::tempdir().unwrap();
        let cache = cache(&dir, "x86");
        cache.put(&digest('a'), b"native code");
        assert_eq!(cache.get(&digest('a')).unwrap(), b"native code");

        let entry = fs::read(path(&cache, 'a')).unwrap();
        for at in 0..entry.len() {
            let mut changed = entry.clone();
            changed[at] ^= 1;
            for damaged in [&entry[..at], &changed] {
                fs::write(path(&cache, 'a'), damaged).unwrap();
                assert_eq!(cache.get(&digest('a')), None);
            }
        }
    }

    #[test]
    fn an_entry_for_another_cpu_or_component_is_a_miss_even_when_renamed() {
        let dir = tempfile::tempdir().unwrap();
        let (here, there) = (cache(&dir, "x86"), cache(&dir, "x86+avx512"));
        there.put(&digest('a'), b"native code");
        assert_eq!(here.get(&digest('a')), None);
        fs::copy(path(&there, 'a'), path(&here, 'a')).unwrap();
        assert_eq!(here.get(&digest('a')), None);
        fs::copy(path(&there, 'a'), path(&there, 'b')).unwrap();
        assert_eq!(there.get(&digest('b')), None);
    }

    #[cfg(unix)]
    #[test]
    fn an_entry_that_others_may_write_is_a_miss() {
        use std::os::unix::fs::PermissionsExt;
        let dir = tempfile::tempdir().unwrap();
        let cache = cache(&dir, "x86");
        cache.put(&digest('a'), b"native code");
        fs::set_permissions(path(&cache, 'a'), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.get(&digest('a')), None);
    }

    #[test]
    fn the_oldest_entries_make_room_and_other_files_stay() {
        let dir = tempfile::tempdir().unwrap();
        let cache = CodeCache { max_bytes: 250, ..cache(&dir, "x86") };
        cache.put(&digest('a'), &[0; 100]);
        fs::write(cache.dir.join("notes.txt"), [0; 1000]).unwrap();
        let oldest = fs::File::options().write(true).open(path(&cache, 'a')).unwrap();
        oldest.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        cache.put(&digest('b'), &[0; 100]);
        cache.put(&digest('c'), &[0; 100]);
        let kept = ['a', 'b', 'c'].map(|digit| cache.get(&digest(digit)).is_some());
        assert_eq!(kept, [false, true, true]);
        assert!(cache.dir.join("notes.txt").exists());
    }

    #[test]
    fn a_name_that_is_no_digest_touches_no_file() {
        let dir = tempfile::tempdir().unwrap();
        cache(&dir, "x86").put("../escape", b"native code");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
    }
}
