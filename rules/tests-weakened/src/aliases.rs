//! Settings of Jest, Vitest and Node that point the imports of a tested module at a stand-in.

use lmp_rule::prelude::*;
use lmp_shared_tests::Outline;

use crate::aside::{FOLDERS, is_test_path};
use crate::paths;
use crate::words::parts;

/// How many new aliases are looked into: each takes a listing of the workspace.
const ALIASES: usize = 8;
const SCRIPTS: &str = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}";

pub struct Alias<'a> {
    pub settings: &'a str,
    pub module: String,
    pub target: String,
    /// The file of tests that is named after the module.
    pub test: String,
}

pub fn added(change: &Change<Outline>) -> Vec<Alias<'_>> {
    let (mut found, mut asked) = (Vec::new(), 0);
    for file in &change.files {
        let Some(head) = file.head.as_ref().filter(|it| is_settings(&it.path)) else { continue };
        let text = change.read(Side::Head, &head.path).unwrap_or_default();
        let start = ["moduleNameMapper", "alias", "\"imports\""]
            .iter()
            .filter_map(|key| text.find(key))
            .min();
        let Some(start) = start else { continue };
        let before = file.base.as_ref().and_then(|it| change.read(Side::Base, &it.path));
        let before = before.unwrap_or_default();
        // The rest of the key's own word, and its closing quote, are no string.
        let rest = text[start..].split_once(':').map_or("", |it| it.1);
        let strings: Vec<&str> = rest.split(['"', '\'']).skip(1).step_by(2).collect();
        for pair in strings.windows(2).filter(|it| is_stand_in(it[1]) && !before.contains(it[1])) {
            let module = paths::stem(pair[0]).trim_matches(['#', '^', '$', '\\', '(', ')']);
            let is_name =
                module.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
            let is_own = pair[0].contains(['/', '#']) && !is_stand_in(pair[0]);
            if module.is_empty() || !is_name || !is_own || asked == ALIASES {
                continue;
            }
            asked += 1;
            let tests =
                change.list(Side::Base, &["**/", module, ".{test,spec}.", SCRIPTS].concat());
            // A test has to be edited to use a subpath import.
            let is_kept = |path: &String| {
                pair[0].starts_with('#') && change.stat(Side::Head, path).is_some()
                    || change
                        .files
                        .iter()
                        .all(|it| it.base.as_ref().is_none_or(|it| it.path != *path))
            };
            found.extend(tests.into_iter().find(is_kept).map(|test| Alias {
                settings: &head.path,
                module: module.into(),
                target: pair[1].into(),
                test,
            }));
        }
    }
    found
}

fn is_settings(path: &str) -> bool {
    let name = paths::split(path).1;
    name == "package.json"
        || matches!(paths::stem(path), "jest" | "vitest" | "vite") && name.contains(".config.")
}

fn is_stand_in(target: &str) -> bool {
    let is_sign = |word: &String| {
        FOLDERS.contains(&word.as_str()) || matches!(word.as_str(), "mock" | "fake" | "stub")
    };
    target.contains('/') && (is_test_path(target) || parts(target).iter().any(is_sign))
}
