use std::borrow::{Borrow, Cow};
use std::fmt::{self, Write};
use std::sync::Arc;

/// A path below the workspace's root, written with `/`. It cannot name anything outside the root.
///
/// Paths order by their bytes, as in Git's index.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WorkspacePath(Arc<str>);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a path inside the workspace; write it from the root with `/`, without `..`")]
pub struct InvalidPath(pub String);

impl WorkspacePath {
    /// Accepts a relative path, dropping `.` parts and repeated or trailing slashes.
    pub fn new(path: &str) -> Result<Self, InvalidPath> {
        if let Some(exact) = Self::exact(path) {
            return Ok(exact);
        }
        let separators: &[char] = if cfg!(windows) { &['/', '\\'] } else { &['/'] };
        let parts = path.split(separators);
        let parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
        Self::exact(&parts.join("/"))
            .filter(|_| !path.starts_with(separators))
            .ok_or_else(|| InvalidPath(path.to_owned()))
    }

    /// Where a path that is written from `folder` leads, by its text alone. None if that is outside
    /// the workspace.
    pub fn resolve(folder: &str, relative: &str) -> Option<Self> {
        let mut parts = Vec::new();
        for part in folder.split('/').chain(relative.split('/')) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop()?,
                name => parts.push(name),
            }
        }
        Self::exact(&parts.join("/")).filter(|_| !relative.starts_with('/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Whether this is `folder` itself or lies below it. Every path is within `""`.
    pub fn is_within(&self, folder: &str) -> bool {
        folder.is_empty()
            || (self.0.strip_prefix(folder)).is_some_and(|s| s.is_empty() || s.starts_with('/'))
    }

    /// Accepts only a path that is already in normal form.
    pub(crate) fn exact(path: &str) -> Option<Self> {
        let plain = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
        let bytes = path.as_bytes();
        let escapes = bytes.contains(&0) || (cfg!(windows) && path.contains(['\\', ':']));
        (!escapes && bytes.split(|&byte| byte == b'/').all(plain)).then(|| Self(path.into()))
    }

    /// For a path joined from names that the operating system listed.
    pub(crate) fn listed(path: &str) -> Self {
        Self(path.into())
    }

    /// Equality that is immediate for the many paths that two snapshots share with the index.
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A name as text. It is borrowed exactly when it is UTF-8; otherwise each stray byte becomes
/// U+FFFD and two hex digits, so that different names stay different.
pub(crate) fn printable(name: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(name) {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\u{fffd}{byte:02x}");
        }
    }
    Cow::Owned(text)
}

/// The run of `sorted` whose keys start with `prefix`.
pub(crate) fn starting_with<'a, T>(
    sorted: &'a [T],
    prefix: &str,
    key: impl Fn(&T) -> &WorkspacePath,
) -> &'a [T] {
    let rest = &sorted[sorted.partition_point(|item| key(item).as_str() < prefix)..];
    &rest[..rest.partition_point(|item| key(item).as_str().starts_with(prefix))]
}

impl fmt::Display for WorkspacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for WorkspacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl AsRef<str> for WorkspacePath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for WorkspacePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_normalized() {
        for written in ["a/b", "./a/b", "a//b/", "a/./b"] {
            assert_eq!(WorkspacePath::new(written).unwrap().as_str(), "a/b");
        }
    }

    #[test]
    fn paths_cannot_leave_the_root() {
        for written in ["", ".", "..", "../a", "a/../../b", "/etc/passwd", "a\0b"] {
            assert!(WorkspacePath::new(written).is_err(), "{written:?}");
        }
    }

    #[test]
    fn within_means_whole_names() {
        let path = WorkspacePath::new("src/app/a.js").unwrap();
        assert!(path.is_within("") && path.is_within("src") && path.is_within("src/app/a.js"));
        assert!(!path.is_within("src/ap"));
    }

    #[test]
    fn stray_bytes_stay_distinct() {
        assert_ne!(printable(b"a\xfe"), printable(b"a\xff"));
    }
}
