//! `package.json`.

use lmp_rule::prelude::*;

use crate::{Ecosystem, Manifest, Source, entries};

pub fn read(data: Node) -> Option<Manifest> {
    // A lone `{ "type": "module" }` marks a folder; it declares no package.
    if data.pairs().all(|pair| pair.key() == Some("type")) && data.get("type").is_some() {
        return None;
    }
    let mut manifest = Manifest::new(Ecosystem::Npm, data.get("name"));
    for (section, table, _) in entries(Some(data)) {
        let is_peer = section == "peerDependencies";
        if !is_peer
            && !matches!(section, "dependencies" | "devDependencies" | "optionalDependencies")
        {
            continue;
        }
        for (name, version, span) in entries(Some(table)) {
            let version = version.string().unwrap_or_default();
            let alias = version.strip_prefix("npm:").map(split_alias);
            let source = match source(alias.map_or(version, |alias| alias.1)) {
                // A peer that accepts any version leaves the choice to the application.
                Source::Wildcard if is_peer => Source::Registry,
                source => source,
            };
            manifest.add(name, source, span).package = alias.map(|alias| alias.0.into());
        }
    }
    Some(manifest)
}

/// `@scope/name@^1` as its name and its version.
fn split_alias(alias: &str) -> (&str, &str) {
    alias.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((alias, "*"))
}

fn source(version: &str) -> Source {
    const LOCAL: [&str; 7] = ["workspace:", "file:", "link:", "portal:", "patch:", ".", "/"];
    if LOCAL.iter().any(|prefix| version.starts_with(prefix)) {
        Source::Local
    } else if version.contains('/') && !version.starts_with("jsr:") {
        Source::Remote
    } else if matches!(version, "" | "*" | "x" | "latest") {
        Source::Wildcard
    } else {
        Source::Registry
    }
}
