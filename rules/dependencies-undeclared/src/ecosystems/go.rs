//! Go, where an import's path starts with that of its module.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Ecosystem;

use crate::facts::{FileFacts, Use, Verdict};
use crate::names;
use crate::project::Loaded;

pub fn read_source(file: File, facts: &mut FileFacts) {
    // The go command neither builds such a file nor keeps its imports in `go.mod`.
    let header = Span::new(0, file.data().map_or(0, |package| package.span().start));
    let is_doubtful = header.comments().any(|comment| comment.body() == "go:build ignore")
        || file.path().split('/').any(|name| name.starts_with('_'));
    for import in file.triggered().filter_map(Node::to::<Import>) {
        let path = import.module().unwrap_or_default();
        // Only the standard library and the project's own modules have no host name.
        let host = path.split('/').next().unwrap_or_default();
        if host.contains('.') && !host.starts_with('.') {
            facts.add_use(Use { is_doubtful, ..Use::new(Ecosystem::Go, path, *import) });
        }
    }
}

pub fn verdict(around: &[&'static Loaded], package: &str) -> Verdict {
    let Some(module) = around.iter().find(|file| file.path.ends_with("go.mod")) else {
        return Verdict::Unmanaged;
    };
    // The modules of one `go.work` see each other, and each other's requirements.
    let workspace = around.iter().find(|file| file.path.ends_with("go.work"));
    let members = workspace.and_then(|file| file.facts.manifest.as_ref()).map(|it| &it.includes);
    let is_visible = |file: &&&Loaded| {
        file.path == module.path || members.is_some_and(|all| all.contains(&file.path))
    };
    let keys = names::import_keys(Ecosystem::Go, package);
    match around.iter().filter(is_visible).any(|file| file.facts.declares(&keys)) {
        true => Verdict::Declared,
        false => Verdict::Missing,
    }
}
