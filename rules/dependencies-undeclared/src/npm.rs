//! JavaScript and TypeScript.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Ecosystem;

use crate::facts::{FileFacts, Use, is_guarded, is_listed};
use crate::project::{Project, Setting, Verdict, declares, folder, manifests};

/// Node's modules that need no `node:` prefix, and those of other hosts.
const BUILT_IN: &str = "fs path util os url assert async_hooks buffer child_process cluster console \
    constants crypto dgram diagnostics_channel dns domain events http http2 https inspector module \
    net perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls \
    trace_events tty v8 vm wasi worker_threads zlib bun vscode k6 meteor pnpapi";

/// Prefixes of the modules that a framework supplies, with the dependency that shows its use.
const SUPPLIED: [(&str, &str); 12] = [
    ("@jest/", "jest"),
    ("@theme", "@docusaurus/core"),
    ("@site/", "@docusaurus/core"),
    ("@generated/", "@docusaurus/core"),
    ("@docusaurus/", "@docusaurus/core"),
    ("@ember/", "ember-source"),
    ("@glimmer/", "ember-source"),
    ("vue", "nuxt"),
    ("h3", "nuxt"),
    ("server-only", "next"),
    ("client-only", "next"),
    ("@expo/", "expo"),
];

/// A tsconfig may extend itself by mistake.
const MAX_EXTENDS: usize = 16;

pub fn read_source(file: File, facts: &mut FileFacts) {
    for node in file.triggered() {
        let specifier = match node.class() {
            Class::Import => node.child(Field::Source),
            Class::Call if node.value() == Some("require") && is_loader(node) => {
                node.child(Field::Argument)
            }
            Class::Module => {
                facts
                    .provides
                    .extend(node.child(Field::Name).and_then(Node::string).map(String::from));
                None
            }
            _ => None,
        };
        if let Some(specifier) = specifier
            && let Some(package) = specifier.string().and_then(package_of)
        {
            let is_type_only = node.has(Flags::TYPE_ONLY) || file.name().contains(".d.");
            facts.add_use(package, specifier, is_type_only, is_guarded(node));
        }
    }
    if file.name().contains(".config.") || file.name().starts_with(['w', '.']) {
        read_aliases(file, facts);
    }
}

pub fn read_settings(file: File, facts: &mut FileFacts) {
    let Some(data) = file.data() else { return };
    let keys = |table: Option<Node>| table.into_iter().flat_map(Node::pairs).filter_map(Pair::key);
    for table in
        [data.lookup(&["compilerOptions", "paths"]), data.get("imports"), data.get("browser")]
    {
        facts.provides.extend(keys(table).map(String::from));
    }
    facts.is_lax = facts.provides.iter().any(|pattern| pattern == "*");
    facts.base_url =
        data.lookup(&["compilerOptions", "baseUrl"]).and_then(Node::string).map(String::from);
    if let Some(extends) = data.get("extends") {
        facts.extends.extend(
            [extends].into_iter().chain(extends.items()).filter_map(Node::string).map(String::from),
        );
    }
    read_aliases(file, facts);
}

pub fn verdict(project: &Project, around: &[Setting], used: &Use) -> Verdict {
    let (package, manifests) = (used.package.as_str(), manifests(around, Ecosystem::Npm));
    let declared = |name: &str| manifests.iter().any(|(_, manifest)| declares(manifest, name));
    let Some((nearest, _)) = manifests.first().filter(|_| !declared(package)) else {
        return Verdict::Declared;
    };
    let has_types =
        declared(&["@types/", &package.trim_start_matches('@').replace('/', "__")].concat());
    let is_supplied = SUPPLIED
        .iter()
        .any(|(prefix, framework)| package.starts_with(prefix) && declared(framework));
    if has_types && used.is_type_only || is_supplied {
        return Verdict::Declared;
    }

    // TypeScript drops an import that is used only as a type, however it is written.
    let mut is_unsure = has_types;
    let exists_in = |root: &str| project.has(root, &format!("{{{package}.*,{package}/**}}"));
    for (path, facts) in with_extended(project, around) {
        let root = facts.base_url.as_ref().map(|url| join(path, &[url, "/"].concat()));
        if facts.provides(package) || root.is_some_and(|root| exists_in(&root)) {
            return Verdict::Declared;
        }
        let is_foreign = [".toml", ".yml", ".yaml"].iter().any(|ending| path.ends_with(ending));
        is_unsure |= facts.is_lax && !is_foreign;
    }
    let siblings = project.everywhere(&|path| path.ends_with("package.json"));
    let mut names = siblings.iter().filter_map(|(_, facts)| facts.manifest.as_ref()?.name.as_ref());
    if names.any(|name| name == package) {
        return Verdict::Declared;
    }
    let root = folder(nearest);
    let ambient = project.list(root, "**/*.d.ts");
    let mut ambient = ambient.iter().filter_map(|path| project.facts(path));
    // Such a declaration may describe a virtual module, or merely quieten the compiler.
    is_unsure = is_unsure
        || exists_in(root)
        || exists_in(&[root, "src/"].concat())
        || ambient.any(|facts| facts.provides(package));
    if is_unsure { Verdict::Unsure } else { Verdict::Missing }
}

/// The package that a specifier names, unless it is a path, a URL, a built-in or an alias by its form.
fn package_of(specifier: &str) -> Option<&str> {
    let segments = if specifier.starts_with('@') { 2 } else { 1 };
    let package = &specifier
        [..specifier.match_indices('/').nth(segments - 1).map_or(specifier.len(), |(at, _)| at)];
    let name = package.strip_prefix('@').unwrap_or(package);
    let is_name = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.contains('/') == (segments == 2)
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    (is_name && !is_listed(BUILT_IN, package)).then_some(package)
}

/// The global `require`, or one from `createRequire`; not the parameter of a bundle or an AMD module.
fn is_loader(call: Node) -> bool {
    let Some(callee) = call.child(Field::Callee).filter(|callee| callee.is(Class::Identifier))
    else {
        return false;
    };
    let holder = callee.resolve().declaration.and_then(Node::parent);
    holder.is_none_or(|holder| {
        holder.child(Field::Value).and_then(Node::value) == Some("createRequire")
    })
}

/// The aliases and externals of bundlers and test runners.
fn read_aliases(file: File, facts: &mut FileFacts) {
    for pair in file.root().find(&[Class::Pair]) {
        let key = pair.value().unwrap_or_default();
        let is_table = is_listed(
            "alias aliases resolveAlias moduleNameMapper externals external remotes _moduleAliases",
            key,
        );
        let Some(table) = pair.child(Field::Value).filter(|_| is_table) else { continue };
        let is_written_out = matches!(table.class(), Class::Object | Class::Array)
            && !table.children().any(|entry| entry.is(Class::Spread));
        facts.is_lax |= !is_written_out && !key.starts_with("external");
        for entry in table.items() {
            let name = entry.get("find").unwrap_or(entry).value().unwrap_or_default();
            // A regular expression stands for whatever starts with its fixed part.
            let name = name.trim_start_matches(['/', '^']).trim_end_matches('$');
            facts.provides.push(match name.split_once(['(', '\\', '[', '$']) {
                Some((fixed, _)) => [fixed, "*"].concat(),
                None => name.into(),
            });
        }
    }
}

/// Some settings, and the tsconfigs that they extend.
fn with_extended<'a>(project: &'a Project, around: &[Setting<'a>]) -> Vec<Setting<'a>> {
    let mut all = around.to_vec();
    let mut next = 0;
    while let Some(&(path, facts)) =
        all.get(next).filter(|_| all.len() < around.len() + MAX_EXTENDS)
    {
        next += 1;
        for target in facts.extends.iter().map(|target| join(path, target)) {
            let is_target =
                |path: &str| path == target || path.strip_suffix(".json") == Some(&target);
            all.extend(project.everywhere(&is_target));
        }
    }
    all
}

/// A path that is relative to a file, as one relative to the workspace.
fn join(file: &str, relative: &str) -> String {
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
