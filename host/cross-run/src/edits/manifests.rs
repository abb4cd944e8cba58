//! Files that hold the runner's settings beside the project's own.

use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use toml::{Table, Value};

const NPM: [&str; 6] = ["jest", "mocha", "ava", "c8", "nyc", "tap"];
const PYTHON: [&[&str]; 3] = [&["tool", "pytest"], &["tool", "coverage"], &["tool", "tox"]];
const CARGO: [&[&str]; 6] = [
    &["test"],
    &["package", "autotests"],
    &["lib", "test"],
    &["lib", "doctest"],
    &["lib", "harness"],
    &["profile", "test"],
];

/// Nested values keep their text, as the order of the keys in `exports` matters.
type Object = BTreeMap<String, Box<RawValue>>;

/// The manifest `code`, with the runner's settings of `tests`. `None` if either does not parse.
pub fn graft(name: &str, code: &str, tests: &str, command: &[String]) -> Option<String> {
    let [code, tests] = [code, tests].map(|text| text.trim_start_matches('\u{feff}'));
    match name {
        "package.json" => npm(code, tests, command),
        "pyproject.toml" => tables(code, tests, &PYTHON),
        "Cargo.toml" => tables(code, tests, &CARGO),
        _ => Some(sections(code, false) + &sections(tests, true)),
    }
}

/// The runner's settings alone.
pub fn settings(name: &str, text: &str, command: &[String]) -> Option<String> {
    graft(name, empty(name), text, command)
}

pub fn empty(name: &str) -> &'static str {
    if name == "package.json" { "{}" } else { "" }
}

fn npm(code: &str, tests: &str, command: &[String]) -> Option<String> {
    let (mut code, tests): (Object, Object) =
        (serde_json::from_str(code).ok()?, serde_json::from_str(tests).ok()?);
    let scripts = |manifest: &Object| -> Option<Object> {
        serde_json::from_str(manifest.get("scripts").map_or("{}", |scripts| scripts.get())).ok()
    };
    let runs_tests = |name: &String| name.contains("test") || command.contains(name);
    let mut merged = scripts(&code)?;
    merged.retain(|name, _| !runs_tests(name));
    merged.extend(scripts(&tests)?.into_iter().filter(|(name, _)| runs_tests(name)));
    code.insert("scripts".to_owned(), to_raw_value(&merged).ok()?);
    code.retain(|key, _| !NPM.contains(&key.as_str()));
    code.extend(tests.into_iter().filter(|(key, _)| NPM.contains(&key.as_str())));
    serde_json::to_string_pretty(&code).ok()
}

fn tables(code: &str, tests: &str, paths: &[&[&str]]) -> Option<String> {
    let (mut code, tests): (Table, Table) = (code.parse().ok()?, tests.parse().ok()?);
    for path in paths {
        let (key, outer) = path.split_last()?;
        let holder = outer.iter().try_fold(&tests, |table, key| table.get(*key)?.as_table());
        let wanted = holder.and_then(|table| table.get(*key));
        if wanted.is_none() && outer.first().is_some_and(|first| !code.contains_key(*first)) {
            continue;
        }
        let table = outer.iter().try_fold(&mut code, |table, key| {
            table.entry(*key).or_insert_with(|| Value::Table(Table::new())).as_table_mut()
        })?;
        match wanted {
            Some(value) => table.insert((*key).to_owned(), value.clone()),
            None => table.remove(*key),
        };
    }
    toml::to_string(&code).ok()
}

/// The sections of an INI file that are the runner's, or those that are not.
fn sections(text: &str, of_runner: bool) -> String {
    let (mut kept, mut inside) = (String::new(), false);
    for line in text.lines() {
        if line.starts_with('[') {
            inside = ["[tool:pytest", "[coverage:", "[tox"].iter().any(|own| line.starts_with(own));
        }
        if inside == of_runner {
            kept.extend([line, "\n"]);
        }
    }
    kept
}
