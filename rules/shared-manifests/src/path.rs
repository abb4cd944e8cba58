//! Paths within the workspace.

/// The path up to and including its last `/`.
pub fn folder(path: &str) -> &str {
    &path[..path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)]
}

/// The folder whose code a manifest serves: its own, unless that is a `requirements` folder.
pub fn owner(manifest: &str) -> &str {
    let own = folder(manifest);
    let is_list = [".txt", ".in", ".pip"].iter().any(|extension| manifest.ends_with(extension));
    let outer =
        own.strip_suffix("requirements/").filter(|outer| is_list && folder(outer) == *outer);
    outer.unwrap_or(own)
}

/// The folders that hold a file, nearest first, the workspace's root last.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| inner.strip_suffix('/').map(folder))
}

/// A path that is relative to a file, as one relative to the workspace.
pub fn join(file: &str, relative: &str) -> String {
    let mut path = String::from(folder(file));
    for segment in relative.split_inclusive('/') {
        match segment {
            "./" | "/" => {}
            "../" => path.truncate(folder(path.trim_end_matches('/')).len()),
            _ => path.push_str(segment),
        }
    }
    path
}

/// Whether the file is data for a test or a generator, which is never installed or run in place.
pub fn is_sample(path: &str) -> bool {
    folder(path).split('/').any(|name| {
        name.contains("{{")
            || matches!(
                name.trim_matches('_'),
                "fixtures" | "fixture" | "testdata" | "testfixtures" | "templates" | "template"
            )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_named_requirements_serves_its_parent() {
        assert_eq!(owner("api/requirements/dev.txt"), "api/");
        assert_eq!(owner("old-requirements/dev.txt"), "old-requirements/");
        assert_eq!(owner("requirements/package.json"), "requirements/");
    }

    #[test]
    fn a_relative_path_is_joined_to_its_file() {
        assert_eq!(join("a/b/c.txt", "./../d/e.txt"), "a/d/e.txt");
        assert_eq!(folders_above("a/b/c").collect::<Vec<_>>(), ["a/b/", "a/", ""]);
    }
}
