//! `pyproject.toml`, `setup.py`, `setup.cfg`, `Pipfile`, Conda environments and inline scripts.

use lmp_rule::prelude::*;

use crate::format::{Format, SCRIPT_MARK};
use crate::manifest::{Ecosystem, Manifest, Role, Source};
use crate::path;
use crate::pip::{require, split_comment};
use crate::table::{add_entry, entries, one_or_many, span_in, string_at};

/// Where `pyproject.toml` has lists of requirements, or tables of such lists.
const LISTS: [&[&str]; 8] = [
    &["project", "dependencies"],
    &["project", "optional-dependencies"],
    &["dependency-groups"],
    &["tool", "uv", "dev-dependencies"],
    &["tool", "pdm", "dev-dependencies"],
    &["tool", "rye", "dev-dependencies"],
    &["tool", "flit", "metadata", "requires"],
    &["tool", "flit", "metadata", "requires-extra"],
];

/// How many variables of a `setup.py` are followed. One may refer to itself.
const MAX_VARIABLES: usize = 64;

pub fn pyproject(file: File) -> Option<Manifest> {
    let data = file.data()?;
    let (project, poetry) = (data.get("project"), data.lookup(&["tool", "poetry"]));
    let name = string_at(project, &["name"]).or(string_at(poetry, &["name"]));
    let mut manifest = Manifest::new(Ecosystem::Python, name);

    LISTS.iter().for_each(|keys| add_lists(&mut manifest, data.lookup(keys)));
    for (_, environment, _) in entries(data.lookup(&["tool", "hatch", "envs"])) {
        add_lists(&mut manifest, environment.get("dependencies"));
        add_lists(&mut manifest, environment.get("extra-dependencies"));
    }
    add_tables(&mut manifest, poetry, "group");
    add_tables(&mut manifest, data.lookup(&["tool", "pixi"]), "feature");
    add_files(&mut manifest, data);
    let is_dynamic = |it: Node| it.items().any(|item| item.string() == Some("dependencies"));
    manifest.is_open |= data.lookup(&["project", "dynamic"]).is_some_and(is_dynamic)
        && manifest.includes.is_empty()
        && poetry.is_none();
    if project.or(poetry).is_none() && manifest.dependencies.is_empty() {
        return None;
    }

    add_lists(&mut manifest, data.lookup(&["build-system", "requires"]));
    manifest.add_as(Role::Override, |manifest| {
        for key in ["override-dependencies", "constraint-dependencies"] {
            add_lists(manifest, data.lookup(&["tool", "uv", key]));
        }
    });
    add_sources(&mut manifest, data.lookup(&["tool", "uv", "sources"]));
    Some(manifest)
}

/// Each string in a list, or in a table's lists.
fn add_lists(manifest: &mut Manifest, lists: Option<Node>) {
    let strings = lists.into_iter().flat_map(|lists| lists.find(&[Class::String]));
    strings.filter(|string| string.field() == Field::Item).for_each(|it| add_lines(manifest, it));
}

/// A string of requirements, one to a line.
fn add_lines(manifest: &mut Manifest, string: Node) {
    for line in string.string().unwrap_or_default().split('\n') {
        require(manifest, string.file().path(), split_comment(line).0, string.span());
    }
}

/// The tables of Poetry or Pixi, and those of its groups.
fn add_tables(manifest: &mut Manifest, tool: Option<Node>, groups: &str) {
    let groups = entries(tool.and_then(|tool| tool.get(groups))).map(|(_, group, _)| group);
    for holder in tool.into_iter().chain(groups) {
        for (_, table, _) in entries(Some(holder)).filter(|entry| entry.0.ends_with("dependencies"))
        {
            for (name, value, span) in entries(Some(table)).filter(|entry| entry.0 != "python") {
                one_or_many(value).for_each(|choice| _ = add_entry(manifest, name, choice, span));
            }
        }
    }
}

/// The files that setuptools, or Hatch's plug-in, reads the dependencies from.
fn add_files(manifest: &mut Manifest, data: Node) {
    let dynamic = entries(data.lookup(&["tool", "setuptools", "dynamic"]));
    let dynamic = dynamic.filter(|entry| entry.0.ends_with("dependencies")).map(|entry| entry.1);
    for table in
        dynamic.chain(data.lookup(&["tool", "hatch", "metadata", "hooks", "requirements_txt"]))
    {
        let names = table.find(&[Class::String]).filter_map(Node::string);
        manifest.includes.extend(names.map(|name| path::join(data.file().path(), name)));
    }
}

/// uv takes a package from its source in place of the registry.
fn add_sources(manifest: &mut Manifest, sources: Option<Node>) {
    let normalize = |name: &str| Ecosystem::Python.normalize(name);
    for (name, value, span) in entries(sources) {
        for choice in one_or_many(value) {
            let source = add_entry(manifest, name, choice, span);
            source.role = Role::Override;
            if source.source == Source::Local {
                let name = normalize(name);
                let named =
                    manifest.dependencies.iter_mut().filter(|it| normalize(&it.name) == name);
                named
                    .filter(|it| it.source == Source::Registry)
                    .for_each(|it| it.source = Source::Local);
            }
        }
    }
}

pub fn setup_script(file: File) -> Option<Manifest> {
    let is_setup =
        |call: &Node| call.value() == Some("setup") && call.child(Field::Argument).is_some();
    let call = file.root().find(&[Class::Call]).find(is_setup)?;
    let mut manifest = Manifest::new(Ecosystem::Python, string_at(Some(call), &["name"]));
    let is_list = |key: &str| {
        key != "python_requires" && (key.ends_with("_requires") || key.ends_with("_require"))
    };
    // Whether they are the call's own arguments, or those of a `dict` that is spread into it.
    let pairs = file.root().find(&[Class::Pair]).filter_map(Node::to::<Pair>);
    let mut pending: Vec<Node> =
        pairs.filter(|pair| pair.key().is_some_and(is_list)).filter_map(Pair::content).collect();
    let is_spread = call.children().any(|argument| argument.is(Class::Spread));
    if pending.is_empty() && !is_spread {
        return None;
    }

    let mut is_computed = pending.is_empty();
    let mut followed = Vec::new();
    while let Some(value) = pending.pop() {
        match value.class() {
            Class::String => add_lines(&mut manifest, value),
            Class::Array | Class::Object | Class::Binary | Class::Spread => {
                pending.extend(value.children())
            }
            Class::Pair => pending.extend(value.child(Field::Value)),
            Class::Identifier if followed.contains(&value.value()) => {}
            Class::Identifier if followed.len() < MAX_VARIABLES => {
                followed.push(value.value());
                let before = pending.len();
                pending.extend(values_of(value));
                is_computed |= pending.len() == before;
            }
            _ => is_computed = true,
        }
    }
    // The usual computation reads a requirements file.
    let strings = file.root().find(&[Class::String]).filter_map(Node::string);
    let is_file = |name: &&str| is_computed && Format::of(name) == Some(Format::Requirements);
    manifest.includes.extend(strings.filter(is_file).map(|name| path::join(file.path(), name)));
    manifest.is_open |= is_computed && manifest.includes.is_empty();
    Some(manifest)
}

/// What the file assigns or appends to a variable.
fn values_of(variable: Node) -> impl Iterator<Item = Node> {
    let is_it = move |node: Node| node.is(Class::Identifier) && node.value() == variable.value();
    let nodes = variable.file().root().find(&[Class::Assignment, Class::Call]);
    nodes.filter_map(move |node| match node.to::<Call>() {
        Some(call) => {
            let adds =
                matches!(call.name(), "append" | "extend") && call.receiver().is_some_and(is_it);
            call.argument(0).filter(|_| adds)
        }
        None => {
            let left = node.child(Field::Left)?;
            node.child(Field::Right).filter(|_| is_it(left.child(Field::Object).unwrap_or(left)))
        }
    })
}

pub fn setup_cfg(file: File) -> Option<Manifest> {
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    let text = file.text();
    let (mut section, mut is_in_list, mut declares) = ("", false, false);
    for line in text.split('\n') {
        let mut value = split_comment(line).0;
        if value.is_empty() || value.starts_with(';') {
            continue;
        } else if line.starts_with('[') {
            (section, is_in_list) = (value, false);
            continue;
        } else if !line.starts_with([' ', '\t']) {
            let (key, rest) = value.split_once(['=', ':']).unwrap_or((value, ""));
            is_in_list = section == "[options.extras_require]"
                || matches!(
                    key.trim_ascii(),
                    "install_requires" | "setup_requires" | "tests_require"
                );
            value = rest.trim_ascii();
        }
        declares |= is_in_list;
        match value.strip_prefix("file:") {
            _ if !is_in_list || value.is_empty() => {}
            Some(names) => {
                let paths = names.split(',').map(|name| path::join(file.path(), name.trim_ascii()));
                manifest.includes.extend(paths);
            }
            None => require(&mut manifest, file.path(), value, span_in(text, value)),
        }
    }
    declares.then_some(manifest)
}

pub fn pipfile(file: File) -> Manifest {
    const RESERVED: [&str; 4] = ["source", "requires", "scripts", "pipenv"];
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    for (_, category, _) in entries(file.data()).filter(|entry| !RESERVED.contains(&entry.0)) {
        for (name, value, span) in entries(Some(category)) {
            let dependency = add_entry(&mut manifest, name, value, span);
            // `pipenv install` itself writes `*`, and the lockfile holds the version.
            if dependency.source == Source::Wildcard {
                dependency.source = Source::Registry;
            }
        }
    }
    manifest
}

pub fn conda(file: File) -> Option<Manifest> {
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    for item in file.data()?.get("dependencies")?.items() {
        match item.string().and_then(|spec| spec.rsplit("::").next()) {
            Some(spec) => require(&mut manifest, file.path(), spec, item.span()),
            None => add_lists(&mut manifest, item.get("pip")),
        }
    }
    manifest.dependencies.retain(|dependency| !matches!(&*dependency.name, "python" | "pip"));
    Some(manifest)
}

/// A script with inline metadata (PEP 723) is its own manifest.
pub fn inline_script(file: File) -> Option<Manifest> {
    if file.language() != Language::Python {
        return None;
    }
    let is_mark =
        |it: &Comment| it.span().len() as usize == SCRIPT_MARK.len() && it.text() == SCRIPT_MARK;
    let mut comments = file.comments();
    comments.find(is_mark)?;
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    let lines = comments.take_while(|comment| comment.text() != "# ///");
    for comment in lines.skip_while(|comment| !comment.body().starts_with("dependencies")) {
        let mut rest = split_comment(comment.body()).0;
        while let Some(at) = rest.find(['"', '\'', ']']) {
            let mark = char::from(rest.as_bytes()[at]);
            let Some((string, after)) = rest[at + 1..].split_once(mark).filter(|_| mark != ']')
            else {
                return Some(manifest);
            };
            require(&mut manifest, file.path(), string, comment.span());
            rest = after;
        }
    }
    Some(manifest)
}
