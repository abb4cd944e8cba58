//! Where an import leads, worked out from its text and the importing file's path.

use lmp_rule::prelude::*;

pub struct Target {
    /// As written.
    pub module: String,
    /// The files that it may be, likeliest first.
    pub paths: Vec<String>,
}

impl Target {
    /// Several for `from a import b, c`, where each name may be a module.
    pub fn all(node: Node, roots: &[String]) -> Vec<Self> {
        let targets = match node.language() {
            Language::Rust => rust(node).map(|target| vec![target]),
            Language::Python => python(node, roots),
            Language::Go => go(node).map(|target| vec![target]),
            Language::Java | Language::CSharp => namespaced(node).map(|target| vec![target]),
            _ => ecmascript(node, roots).map(|target| vec![target]),
        };
        targets.unwrap_or_default()
    }

    /// Whether it is this module or one below it.
    pub fn is_within(&self, module: &str) -> bool {
        self.module
            .strip_prefix(module)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
    }
}

fn ecmascript(node: Node, roots: &[String]) -> Option<Target> {
    let specifier = match node.to::<Call>() {
        Some(call) => call.argument(0).filter(|_| call.callee().is_global())?.string()?,
        None => node.value()?,
    };
    let mut paths = Vec::new();
    let mut add = |start: Vec<&str>, rest: &'static str| {
        let path = walk(start, rest.split('/'), "..", ".").join("/");
        let stem = path.strip_suffix(".js").unwrap_or(&path);
        paths.extend(
            ["", ".ts", ".tsx", ".js", ".jsx", "/index.ts", "/index.js"]
                .map(|ending| [stem, ending].concat()),
        );
    };
    if specifier.starts_with('.') {
        add(folder(node), specifier);
    } else {
        let aliased = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/"));
        // A bare name alone is a package; `config` need not be `src/config`.
        for root in roots.iter().filter(|_| specifier.contains('/')) {
            add(segments(root), aliased.unwrap_or(specifier));
        }
    }
    Some(Target { module: specifier.trim_start_matches("node:").into(), paths })
}

fn python(node: Node, roots: &[String]) -> Option<Vec<Target>> {
    let written = node.value()?;
    let module = written.trim_start_matches('.');
    let dots = written.len() - module.len();
    let mut package = folder(node);
    package.truncate(package.len().saturating_sub(dots.saturating_sub(1)));
    let starts =
        if dots > 0 { vec![package] } else { roots.iter().map(|root| segments(root)).collect() };

    let target = |name: &str| {
        let mut paths = Vec::new();
        for start in &starts {
            let inner = module.split('.').chain([name]);
            candidates(
                &walk(start.clone(), inner, "..", "*"),
                start.len(),
                [".py", "/__init__.py"],
                &mut paths,
            );
        }
        let dot = if name.is_empty() || module.is_empty() { "" } else { "." };
        Target { module: [written, dot, name].concat(), paths }
    };
    let names: Vec<_> = node.items().filter_map(Node::value).map(target).collect();
    Some(if names.is_empty() { vec![target("")] } else { names })
}

fn rust(node: Node) -> Option<Target> {
    let module = match node.class() {
        Class::Import => node.value()?.trim_start_matches(':').into(),
        // A path through a `use` was judged there, and a longer path covers its parts.
        _ if node.field() == Field::Object && node.parent()?.kind() == Kind::Path => return None,
        _ => {
            let links = std::iter::successors(Some(node), |link| link.child(Field::Object));
            let mut names: Vec<&str> =
                links.clone().map(|link| link.value().unwrap_or_default()).collect();
            names.reverse();
            let is_rooted = matches!(names[0], "crate" | "super" | "self");
            (is_rooted || links.last()?.resolve().origin == Origin::Global)
                .then(|| names.join("::"))?
        }
    };
    let mut here = folder(node);
    let root = here.iter().rposition(|segment| *segment == "src").map_or(here.len(), |at| at + 1);
    let stem = node.file().name().trim_end_matches(".rs");
    here.extend((!matches!(stem, "mod" | "lib" | "main")).then_some(stem));
    let depth = here.len();
    for inline in node.ancestors().filter(|above| above.is(Class::Module)) {
        here.insert(depth, inline.value()?);
    }

    let mut paths = Vec::new();
    let (first, rest) = module.split_once("::").unwrap_or((&module, ""));
    match first {
        "crate" => here.truncate(root),
        "super" => _ = here.pop(),
        "self" => {}
        _ => return Some(Target { module, paths }),
    }
    candidates(&walk(here, rest.split("::"), "super", "*"), root, [".rs", "/mod.rs"], &mut paths);
    Some(Target { module, paths })
}

/// Without `go.mod`, the module's own path is taken to be any start of the import's.
fn go(node: Node) -> Option<Target> {
    const STANDARD: [&str; 20] = [
        "archive",
        "compress",
        "container",
        "crypto",
        "database",
        "debug",
        "encoding",
        "go",
        "hash",
        "html",
        "image",
        "io",
        "log",
        "math",
        "net",
        "os",
        "path",
        "runtime",
        "sync",
        "text",
    ];
    let module = node.value()?;
    let steps = segments(module);
    let mut paths = Vec::new();
    if !STANDARD.contains(steps.first()?) {
        // On a forge, the first three segments name the repository.
        let least = if matches!(steps[0], "github.com" | "gitlab.com") { 3 } else { 1 };
        let folders = (least..steps.len()).map(|start| steps[start..].join("/"));
        paths = below_each_ancestor(node, &folders.collect::<Vec<_>>(), "/_.go");
    }
    Some(Target { module: module.into(), paths })
}

/// A Java or C# name is the project's own if it starts as the file's package or namespace does.
fn namespaced(node: Node) -> Option<Target> {
    let module = node.value()?.trim_end_matches(".*");
    let steps: Vec<&str> = module.split('.').collect();
    let is_own = |item: &Node| item.kind() == Kind::Package || item.is(Class::Module);
    let own = node.file().root().items().find(is_own).and_then(Node::value).unwrap_or_default();
    let shared = own.split('.').zip(&steps).take_while(|(own, step)| own == *step).count();
    let is_java = node.language() == Language::Java;
    let least = if is_java && own.split('.').count() > 2 { 2 } else { 1 };
    let paths = if shared < least {
        Vec::new()
    } else if is_java {
        below_each_ancestor(node, &[steps.join("/") + ".java", steps.join("/") + "/_.java"], "")
    } else {
        // `A.B.C` may lie in the folder `A.B.C`, `A.B/C`, `A/B/C` or `B/C`.
        let project = |end: usize| [&[&*steps[..end].join(".")], &steps[end..]].concat().join("/");
        let folders = (1..=steps.len()).rev().map(project).chain([steps[1..].join("/")]);
        below_each_ancestor(node, &folders.collect::<Vec<_>>(), "/_.cs")
    };
    Some(Target { module: module.into(), paths })
}

/// Each of `inner` below the workspace, then below each folder on the way to the file.
fn below_each_ancestor(node: Node, inner: &[String], ending: &str) -> Vec<String> {
    let (mut start, mut paths) = (String::new(), Vec::new());
    for next in folder(node).into_iter().chain([""]) {
        paths.extend(inner.iter().map(|inner| [&start, inner, ending].concat()));
        start = [&start, next, "/"].concat();
    }
    paths
}

/// The end of a path may name an item rather than a module, so each shorter one is tried too.
fn candidates(path: &[&str], least: usize, endings: [&str; 2], paths: &mut Vec<String>) {
    for length in (least + 1..=path.len()).rev() {
        paths.extend(endings.map(|ending| path[..length].join("/") + ending));
    }
}

fn walk<'a>(
    mut path: Vec<&'a str>,
    steps: impl Iterator<Item = &'a str>,
    up: &str,
    stay: &str,
) -> Vec<&'a str> {
    for step in steps.filter(|step| !step.is_empty() && *step != stay) {
        if step == up {
            path.pop();
        } else {
            path.push(step);
        }
    }
    path
}

fn folder(node: Node) -> Vec<&'static str> {
    let mut folder = segments(node.file().path());
    folder.pop();
    folder
}

fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect()
}
