//! `package.json`, `pnpm-workspace.yaml` and `deno.json`.

use lmp_rule::prelude::*;

use crate::manifest::{Ecosystem, Manifest, Role, Source};
use crate::path;
use crate::table::{entries, is_remote, string_at};

pub fn package(file: File) -> Option<Manifest> {
    let mut manifest = Manifest::new(Ecosystem::Npm, string_at(file.data(), &["name"]));
    let Some(data) = file.data() else { return Some(manifest) };
    // A lone `{ "type": "module" }` marks a folder; it declares no package.
    if data.pairs().all(|pair| pair.key() == Some("type")) && data.get("type").is_some() {
        return None;
    }
    for section in ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"] {
        for (name, version, span) in entries(data.get(section)) {
            let version = match version.string().unwrap_or_default() {
                // A peer that accepts any version leaves the choice to the application.
                any if section == "peerDependencies" && source(any) == Source::Wildcard => ">=0",
                version => version,
            };
            add(&mut manifest, name, version, span, Role::Direct);
        }
    }
    // npm and Yarn keep these at the top, pnpm under its name, and Bun under `workspaces`.
    for holder in [Some(data), data.get("pnpm"), data.get("workspaces")].into_iter().flatten() {
        add_settings(&mut manifest, holder);
    }
    Some(manifest)
}

pub fn pnpm_workspace(data: Node) -> Option<Manifest> {
    let mut manifest = Manifest::new(Ecosystem::Npm, None);
    add_settings(&mut manifest, data);
    (!manifest.dependencies.is_empty()).then_some(manifest)
}

pub fn deno(file: File) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Npm, string_at(file.data(), &["name"]));
    let Some(data) = file.data() else { return manifest };
    let scopes = entries(data.get("scopes")).map(|(_, scope, _)| scope);
    for map in data.get("imports").into_iter().chain(scopes) {
        for (name, target, span) in entries(Some(map)) {
            let target = target.string().unwrap_or_default().trim_end_matches('/');
            let is_package = target.starts_with("npm:") || target.starts_with("jsr:");
            let target = if is_package || is_remote(target) { target } else { "." };
            add(&mut manifest, name.trim_end_matches('/'), target, span, Role::Direct);
        }
    }
    manifest
        .includes
        .extend(string_at(Some(data), &["importMap"]).map(|map| path::join(file.path(), map)));
    manifest
}

/// Catalogs and overrides.
fn add_settings(manifest: &mut Manifest, holder: Node) {
    let named = entries(holder.get("catalogs")).map(|(_, catalog, _)| catalog);
    for catalog in holder.get("catalog").into_iter().chain(named) {
        for (name, version, span) in entries(Some(catalog)) {
            add(manifest, name, version.value().unwrap_or_default(), span, Role::Catalog);
        }
    }
    for table in ["overrides", "resolutions"].into_iter().filter_map(|key| holder.get(key)) {
        // npm nests them, with `.` for the package whose table it is.
        for pair in table.find(&[Class::Pair]).filter_map(Node::to::<Pair>) {
            let owner = pair.enclosing::<Pair>().filter(|_| pair.key() == Some("."));
            if let Some(selector) = owner.unwrap_or(pair).key()
                && let Some(version) = pair.content().and_then(Node::string)
            {
                let span = pair.child(Field::Key).unwrap_or(*pair).span();
                add(manifest, selected(selector), version, span, Role::Override);
            }
        }
    }
}

fn add(manifest: &mut Manifest, name: &str, version: &str, span: Span, role: Role) {
    let alias = version.strip_prefix("npm:").or(version.strip_prefix("jsr:"));
    let (package, version) = match alias.map(|alias| alias.trim_start_matches('/')) {
        // Yarn and pnpm also write a plain range after the registry's name.
        Some(range) if range.starts_with(['^', '~', '>', '=', '*']) || is_number(range) => {
            (name, range)
        }
        Some(alias) => split_version(alias),
        None => (name, version),
    };
    let dependency = manifest.add(name, source(version), version, span);
    dependency.package = (package != name).then(|| package.into());
    dependency.role = role;
}

fn is_number(text: &str) -> bool {
    text.split('.').next().is_some_and(|major| major.bytes().all(|byte| byte.is_ascii_digit()))
}

/// `@scope/name@^1/path` as its name and its version.
fn split_version(specifier: &str) -> (&str, &str) {
    match specifier.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&specifier[..at], specifier[at + 1..].split('/').next().unwrap_or("")),
        None => (specifier, "*"),
    }
}

/// The package that an override's key ends in: `c` in `a@1>c`, `a/c@^2` and `**/c`.
fn selected(selector: &str) -> &str {
    let is_step = |(at, _): &(usize, &str)| !selector[..*at].ends_with(['@', ' ']);
    let last =
        selector.rmatch_indices('>').find(is_step).map_or(selector, |(at, _)| &selector[at + 1..]);
    let mut start = path::folder(last).len();
    let scope = path::folder(last[..start].trim_end_matches('/')).len();
    if last[scope..].starts_with('@') {
        start = scope;
    }
    split_version(&last[start..]).0
}

fn source(version: &str) -> Source {
    const LOCAL: [&str; 10] =
        ["workspace:", "catalog:", "file:", "link:", "portal:", "patch:", "~/", ".", "/", "$"];
    if LOCAL.iter().any(|prefix| version.starts_with(prefix)) {
        Source::Local
    } else if version.contains('/') || version.starts_with("gist:") {
        Source::Remote
    } else if matches!(version, "" | "*" | "x" | "latest") {
        Source::Wildcard
    } else {
        Source::Registry
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_override_names_the_last_package_of_its_selector() {
        for selector in ["ms", "ms@^2", "ms@>=2 <3", "debug@4>ms", "**/ms", "@a/b/ms"] {
            assert_eq!(super::selected(selector), "ms", "{selector}");
        }
        for selector in ["@a/b", "@a/b@1", "x>@a/b", "x/@a/b"] {
            assert_eq!(super::selected(selector), "@a/b", "{selector}");
        }
    }
}
