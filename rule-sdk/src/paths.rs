//! Paths as a person writes them in a policy, which is as `.gitignore` has them.

use crate::glob;

/// Whether one of `patterns` covers `path`. A name with no `/` matches at any depth, and a folder
/// covers all that is in it.
///
/// ```
/// use lmp_rule::prelude::*;
///
/// let patterns = ["infra/".to_owned(), "*.sql".to_owned(), "/docs".to_owned()];
/// assert!(path_matches(&patterns, "infra/prod/main.tf") && path_matches(&patterns, "db/a.sql"));
/// assert!(path_matches(&patterns, "docs/a.md") && !path_matches(&patterns, "site/docs/a.md"));
/// ```
pub fn path_matches(patterns: &[String], path: &str) -> bool {
    path_globs(patterns).any(|pattern| glob(&pattern, path))
}

/// The plain globs that match what `patterns` do, for [`Trigger::paths`](crate::Trigger::paths).
pub fn path_globs(patterns: &[String]) -> impl Iterator<Item = String> {
    patterns.iter().flat_map(|pattern| {
        let rooted = pattern.strip_prefix("./").or(pattern.strip_prefix('/'));
        let body = rooted.unwrap_or(pattern).trim_end_matches('/');
        let anchored = rooted.is_some() || body.contains('/') || body == "**";
        let itself = [if anchored { "" } else { "**/" }, body].concat();
        let within = (!itself.ends_with("**")).then(|| [&itself, "/**/*"].concat());
        let names_file = !pattern.ends_with('/') || within.is_none();
        names_file.then_some(itself).into_iter().chain(within)
    })
}
