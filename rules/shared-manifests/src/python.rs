//! `pyproject.toml`, `setup.py`, `setup.cfg`, `Pipfile` and requirements files.

use lmp_rule::prelude::*;

use crate::{Ecosystem, Manifest, Source, entries, source_in_toml};

/// The distribution that a requirement such as `PyYAML[extra]>=6` names.
pub fn requirement_name(requirement: &str) -> &str {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    &requirement[..requirement.bytes().take_while(is_name).count()]
}

pub fn read(file: File) -> Option<Manifest> {
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    let declares = match file.name() {
        "pyproject.toml" => pyproject(file.data()?, &mut manifest),
        "setup.py" => setup_script(file, &mut manifest),
        "setup.cfg" | "Pipfile" => sections(file, &mut manifest),
        name if name.ends_with(".txt") || name.ends_with(".in") => {
            manifest.is_compiled =
                file.text().split('\n').any(|line| line.trim_ascii().starts_with("# via"));
            lines(file).for_each(|(_, line, span)| require(&mut manifest, line, span));
            true
        }
        _ => false,
    };
    (declares || !manifest.dependencies.is_empty()).then_some(manifest)
}

/// True if the file describes a project.
fn pyproject(data: Node, manifest: &mut Manifest) -> bool {
    let (project, poetry) = (data.get("project"), data.lookup(&["tool", "poetry"]));
    let described = project.or(poetry);
    manifest.name = described.and_then(|table| table.get("name")?.string()).map(String::from);

    let mut lists = vec![data.lookup(&["build-system", "requires"])];
    for pair in data.find(&[Class::Pair]).filter_map(Node::to::<Pair>) {
        let Some((key, value)) = pair.key().zip(pair.content()) else { continue };
        match key {
            "optional-dependencies" | "dependency-groups" => lists.push(Some(value)),
            "dynamic" => {
                manifest.is_open |= value.items().any(|item| item.string() == Some("dependencies"))
            }
            "dependencies" | "dev-dependencies"
                if value.is(Class::Object) && poetry.is_some_and(|it| it.contains(value)) =>
            {
                for (name, value, span) in entries(Some(value)).filter(|entry| entry.0 != "python")
                {
                    manifest.add(name, source_in_toml(value), span);
                }
            }
            // PEP 621, and the environments of uv, PDM and Hatch.
            "dependencies" | "dev-dependencies" | "extra-dependencies" => lists.push(Some(value)),
            _ => {}
        }
    }
    let strings = lists.into_iter().flatten().flat_map(|list| list.find(&[Class::String]));
    for string in strings.filter(|string| string.field() == Field::Item) {
        require(manifest, string.string().unwrap_or_default(), string.span());
    }
    for (name, value, _) in entries(data.lookup(&["tool", "uv", "sources"])) {
        let named = manifest.dependencies.iter_mut().filter(|dependency| dependency.name == name);
        named.for_each(|dependency| dependency.source = source_in_toml(value));
    }
    if described.is_none() && data.get("dependency-groups").is_none() {
        manifest.dependencies.clear();
    }
    described.is_some()
}

fn setup_script(file: File, manifest: &mut Manifest) -> bool {
    let mut declares = false;
    for call in file.root().find(&[Class::Call]).filter(|call| call.value() == Some("setup")) {
        manifest.name = call.get("name").and_then(Node::string).map(String::from);
        manifest.is_open |= call.children().any(|argument| argument.is(Class::Spread));
        for (key, value, _) in entries(Some(call)) {
            if !key.ends_with("_requires") && !key.ends_with("_require") || key == "python_requires"
            {
                continue;
            }
            declares = true;
            let computed = [Class::Identifier, Class::Call];
            manifest.is_open |=
                computed.contains(&value.class()) || value.find(&computed).next().is_some();
            for string in
                value.find(&[Class::String]).filter(|string| string.field() == Field::Item)
            {
                require(manifest, string.string().unwrap_or_default(), string.span());
            }
        }
    }
    declares || manifest.is_open
}

/// The two formats that are read by line.
fn sections(file: File, manifest: &mut Manifest) -> bool {
    let (mut section, mut in_list) = ("", false);
    for (is_indented, line, span) in lines(file) {
        if line.starts_with('[') {
            (section, in_list) = (line, false);
        } else if section.ends_with("packages]") && !section.starts_with("[options") {
            require(manifest, requirement_name(line.trim_start_matches('"')), span);
        } else if !is_indented {
            let (key, value) = line.split_once('=').unwrap_or((line, ""));
            in_list = section == "[options.extras_require]"
                || matches!(
                    key.trim_ascii(),
                    "install_requires" | "setup_requires" | "tests_require"
                );
            if in_list {
                require(manifest, value.trim_ascii(), span);
            }
        } else if in_list {
            require(manifest, line, span);
        }
    }
    manifest.is_open
}

/// Each line that has content: whether it is indented, its text without any comment, and its span.
fn lines(file: File) -> impl Iterator<Item = (bool, &'static str, Span)> {
    let mut offset = 0;
    file.text().split('\n').filter_map(move |raw| {
        let start = offset + raw.len() - raw.trim_ascii_start().len();
        offset += raw.len() + 1;
        let line = raw.trim_ascii_start();
        let is_comment = |at: &usize| {
            line.as_bytes()[*at] == b'#' && (*at == 0 || line.as_bytes()[at - 1] == b' ')
        };
        let line = line[..(0..line.len()).find(is_comment).unwrap_or(line.len())].trim_ascii_end();
        (!line.is_empty())
            .then(|| (raw.starts_with([' ', '\t']), line, Span::from(start..start + line.len())))
    })
}

fn require(manifest: &mut Manifest, requirement: &str, span: Span) {
    let requirement = requirement.strip_prefix("-e ").unwrap_or(requirement).trim_ascii();
    let name = requirement_name(requirement);
    let is_remote = requirement.contains("://") && !requirement.contains("file://");
    match (name.as_bytes().first(), requirement.as_bytes().get(name.len())) {
        // An included file is found by its own name, if that says what it is.
        (Some(b'-'), _) if name == "-r" => {
            manifest.is_open |= !requirement.contains("requirements")
        }
        (None, _) | (Some(b'-' | b'.'), _) => {}
        // A bare URL, or `file: requirements.txt`.
        (_, Some(b'+' | b':' | b'/')) => match requirement.split_once("#egg=") {
            Some((_, egg)) => _ = manifest.add(requirement_name(egg), Source::Remote, span),
            None if is_remote => {
                manifest.is_open = true;
                manifest.add(requirement, Source::Remote, span).is_indirect = true;
            }
            None => manifest.is_open = true,
        },
        _ => {
            _ = manifest.add(name, if is_remote { Source::Remote } else { Source::Registry }, span)
        }
    }
}
