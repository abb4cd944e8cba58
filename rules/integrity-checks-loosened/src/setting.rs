//! A configuration file as a flat list of values, whatever its format.

use lmp_rule::prelude::*;

/// One scalar. Each element of a list is a setting of its own under the list's keys.
pub struct Setting {
    /// Outermost first. INI sections and the tools of `pyproject.toml` give the same keys.
    pub keys: Vec<&'static str>,
    pub value: &'static str,
    /// Its position, if it is in a list.
    pub index: Option<usize>,
    pub span: Span,
}

pub fn all(file: File) -> Vec<Setting> {
    let mut settings = if file.language() == Language::Text { in_ini(file) } else { in_tree(file) };
    let implied = match file.name().trim_start_matches('.') {
        "ruff.toml" => Some("ruff"),
        "coveragerc" => Some("coverage"),
        "pyrightconfig.json" => Some("pyright"),
        _ => None,
    };
    for setting in &mut settings {
        setting.keys.retain(|key| !matches!(*key, "tool" | "ini_options"));
        setting.keys.splice(..0, implied);
    }
    settings
}

fn in_tree(file: File) -> Vec<Setting> {
    let mut settings = Vec::new();
    let mut previous: Option<(Node, usize)> = None;
    for node in file.root().find(&[Class::String, Class::Number, Class::Boolean]) {
        let Some((value, parent)) =
            node.value().zip(node.parent()).filter(|_| node.field() != Field::Key)
        else {
            continue;
        };
        let pairs = node.ancestors().filter(|above| above.is(Class::Pair));
        let mut keys: Vec<_> = pairs.map(|pair| pair.value().unwrap_or_default()).collect();
        keys.reverse();
        let index = parent.is(Class::Array).then(|| match previous {
            Some((list, index)) if list == parent => index + 1,
            _ => usize::from(node.previous_sibling().is_some()),
        });
        previous = index.map(|index| (parent, index));
        let span = if parent.is(Class::Pair) { parent.span() } else { node.span() };
        settings.push(Setting { keys, value, index, span });
    }
    settings
}

fn in_ini(file: File) -> Vec<Setting> {
    let mut settings = Vec::new();
    let (mut section, mut key, mut offset) = ("", "", 0);
    for raw in file.text().split('\n') {
        let line = raw.trim_ascii();
        let start = offset + raw.len() - raw.trim_ascii_start().len();
        offset += raw.len() + 1;
        let mut values = line;
        if line.starts_with(['#', ';']) {
            continue;
        } else if let Some(name) = raw.strip_prefix('[') {
            section = name.trim_ascii_end().trim_end_matches(']');
            continue;
        } else if let Some((name, rest)) =
            raw.split_once('=').filter(|_| !raw.starts_with([' ', '\t']))
        {
            (key, values) = (name.trim_ascii(), rest);
        }
        let section = if section.starts_with("mypy-") { "mypy:overrides" } else { section };
        for value in values.split(',').map(str::trim_ascii).filter(|value| !value.is_empty()) {
            let keys = section.split(':').chain([key]).collect();
            settings.push(Setting {
                keys,
                value,
                index: None,
                span: (start..start + line.len()).into(),
            });
        }
    }
    settings
}
