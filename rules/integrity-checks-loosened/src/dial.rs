//! What the settings of well-known tools mean for how much is checked.

use lmp_rule::prelude::*;

use crate::command;
use crate::setting::{self, Setting};

/// The dial that stands for a tsconfig's `extends`, from which a removed flag may be inherited.
pub const EXTENDS: &str = "`extends`";

/// One setting that can be turned up or down.
#[derive(Facts)]
pub struct Dial {
    /// As a message shows it. It also identifies the dial.
    pub name: String,
    /// Higher is stricter.
    pub level: u32,
    /// The level of the dial where it is not written.
    pub unset: u32,
    pub shown: String,
    pub span: Span,
    /// Whether writing it below `unset` is seldom innocent.
    pub is_certain: bool,
    pub absence: Absence,
    /// A dial that implies this one while it is on.
    pub covered_by: Option<String>,
}

/// What it means when a dial is deleted.
#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Absence {
    Off,
    /// A preset may still set it, or it was renamed.
    Unknown,
}

/// TypeScript's flags that `strict` implies.
const STRICT_FAMILY: [&str; 4] =
    ["strict", "noImplicitAny", "noImplicitThis", "useUnknownInCatchVariables"];
/// The beginnings of other flags, of TypeScript and mypy, that check more when true.
const TIGHTENING: [&str; 10] = [
    "noUnused",
    "noImplicit",
    "noUnchecked",
    "noFallthrough",
    "exactOptional",
    "checkJs",
    "strict",
    "disallow_",
    "warn_",
    "check_untyped",
];
/// Flags that check less when true.
const LOOSENING: [&str; 8] = [
    "noCheck",
    "suppressImplicitAnyIndexErrors",
    "ignore_errors",
    "ignore_missing_imports",
    "passWithNoTests",
    "dangerouslyIgnoreUnhandledErrors",
    "continue-on-error",
    "allow_failure",
];
/// Lists of checks that are switched off, or of tests that are left out.
const EXEMPTIONS: [&str; 6] = [
    "ignore",
    "extend-ignore",
    "disable",
    "disable_error_code",
    "testPathIgnorePatterns",
    "testIgnore",
];
/// Lists of files that go unchecked. Build output is often added to them for good reason.
const EXCLUSIONS: [&str; 7] = [
    "exclude",
    "extend-exclude",
    "ignores",
    "ignorePatterns",
    "omit",
    "coveragePathIgnorePatterns",
    "per-file-ignores",
];
const PYTHON_TOOLS: [&str; 7] =
    ["ruff", "mypy", "pyright", "flake8", "pylint", "coverage", "pytest"];

pub fn all(file: File) -> Vec<Dial> {
    let mut dials = Vec::new();
    if file.language() == Language::Rust {
        crate_levels(file, &mut dials);
        return dials;
    }
    let is_ci = file.path().starts_with(".git");
    for setting in setting::all(file) {
        let keys = setting.keys.as_slice();
        match keys {
            ["scripts" | "tasks", name] if command::is_check(name) => {
                command::read_script(name, &setting, &mut dials)
            }
            ["pytest", "addopts"] => {
                command::read_flags("pytest's `addopts`", &setting, &mut dials)
            }
            [.., "run" | "script"] if is_ci => command::read_steps(&setting, &mut dials),
            [.., "continue-on-error" | "allow_failure"] => dials.extend(flag(&setting)),
            _ if is_ci => {}
            ["extends"] if file.name().contains("sconfig") => {
                dials.push(Dial::new(EXTENDS.into(), 0, 0, &setting))
            }
            ["lints", ..] | ["workspace", "lints", ..] => dials.extend(lint(&setting, "lints")),
            _ if keys.contains(&"rules") => dials.extend(lint(&setting, "rules")),
            _ if is_about_checks(file, keys) => {
                dials.extend(
                    flag(&setting).or_else(|| threshold(&setting)).or_else(|| list_entry(&setting)),
                );
            }
            _ => {}
        }
    }
    dials
}

impl Dial {
    pub fn new(name: String, level: u32, unset: u32, setting: &Setting) -> Self {
        let (shown, span) = (setting.value.into(), setting.span);
        Self {
            name,
            level,
            unset,
            shown,
            span,
            is_certain: true,
            absence: Absence::Off,
            covered_by: None,
        }
    }
}

/// Manifests and bundler configurations hold much else, under the same words.
fn is_about_checks(file: File, keys: &[&str]) -> bool {
    let first = keys.first().copied().unwrap_or_default();
    match file.name() {
        "Cargo.toml" => false,
        "package.json" => matches!(first, "jest" | "nyc" | "c8" | "eslintConfig" | "xo"),
        "pyproject.toml" | "setup.cfg" | "tox.ini" => PYTHON_TOOLS.contains(&first),
        name => !name.starts_with("vite") || keys.contains(&"test"),
    }
}

fn flag(setting: &Setting) -> Option<Dial> {
    let key = *setting.keys.last()?;
    let is_on = setting.value.eq_ignore_ascii_case("true");
    if !is_on && !setting.value.eq_ignore_ascii_case("false") {
        return None;
    }
    let owner = if setting.keys.len() > 1 && PYTHON_TOOLS.contains(&setting.keys[0]) {
        &setting.keys[..]
    } else {
        &[key][..]
    };
    let name = quoted(owner);
    let is_override = setting.keys.contains(&"overrides");
    if LOOSENING.contains(&key) {
        let mut dial = Dial::new(name, u32::from(!is_on), 1, setting);
        // That is how mypy is told of a dependency without types.
        dial.is_certain = !(is_override && key == "ignore_missing_imports");
        return Some(dial);
    }
    if !STRICT_FAMILY.contains(&key) && !TIGHTENING.iter().any(|start| key.starts_with(start)) {
        return None;
    }
    let is_mypy = owner[0] == "mypy";
    let is_implied = STRICT_FAMILY.contains(&key) || key.starts_with("strict") || is_mypy;
    // Writing `false` is of use only against a default or an inherited `true`.
    let mut dial = Dial::new(name, if is_on { 2 } else { 0 }, 1, setting);
    dial.is_certain = is_implied;
    let strict = [&owner[..owner.len() - 1], &["strict"]].concat();
    dial.covered_by = (is_implied && key != "strict").then(|| quoted(&strict));
    Some(dial)
}

fn threshold(setting: &Setting) -> Option<Dial> {
    let key = *setting.keys.last()?;
    let level = match (key, setting.value) {
        ("typeCheckingMode", mode) => {
            ["off", "basic", "standard", "strict"].iter().position(|it| *it == mode)? as u32
        }
        (
            "fail_under" | "fail-under" | "lines" | "branches" | "functions" | "statements",
            number,
        ) => hundredths(number)?,
        _ => return None,
    };
    let unset = if key == "typeCheckingMode" { 2 } else { 0 };
    Some(Dial::new(quoted(&setting.keys), level, unset, setting))
}

fn list_entry(setting: &Setting) -> Option<Dial> {
    let keys: Vec<&str> = setting.keys.iter().copied().filter(|key| *key != "lint").collect();
    let key = *keys.last()?;
    if matches!(key, "select" | "extend-select") {
        let name = ["the selection of `", setting.value, "` in `", keys[0], "`"].concat();
        let mut dial = Dial::new(name, 1, 0, setting);
        dial.shown = "on".into();
        dial.absence = Absence::Unknown;
        return Some(dial);
    }
    let is_certain = EXEMPTIONS.contains(&key) || keys == ["test", "exclude"];
    if !is_certain && !keys.iter().any(|key| EXCLUSIONS.contains(key)) {
        return None;
    }
    let is_output = ["node_modules", "dist", "build", "coverage", ".venv"]
        .iter()
        .any(|it| setting.value.contains(it));
    let mut dial = Dial::new(["`", setting.value, "` in ", &quoted(&keys)].concat(), 0, 1, setting);
    dial.is_certain = is_certain;
    dial.shown = "listed".into();
    (!is_output).then_some(dial)
}

/// `name = "deny"`, `name = { level = "deny" }` or `name: ["error", options]`.
fn lint(setting: &Setting, table: &str) -> Option<Dial> {
    let start = setting.keys.iter().position(|key| *key == table)? + 1;
    let keys = &setting.keys[start..];
    let keys = keys.strip_suffix(&["level"]).unwrap_or(keys);
    // ESLint nests a rule's options under it; Cargo and Biome put a group before it.
    let is_number = setting.value.len() == 1;
    if setting.index.is_some_and(|index| index > 0) || keys.len() > if is_number { 1 } else { 2 } {
        return None;
    }
    let name = keys.last().filter(|name| **name != "priority")?;
    lint_level(name, setting)
}

fn lint_level(name: &str, setting: &Setting) -> Option<Dial> {
    let level = match setting.value {
        "off" | "allow" | "0" => 0,
        "warn" | "info" | "1" => 1,
        "error" | "deny" | "2" => 2,
        "forbid" => 3,
        _ => return None,
    };
    let mut dial = Dial::new(["the level of `", name, "`"].concat(), level, 1, setting);
    dial.absence =
        if matches!(setting.value, "deny" | "forbid") { Absence::Off } else { Absence::Unknown };
    Some(dial)
}

/// `#![deny(..)]` at the top of a crate.
fn crate_levels(file: File, dials: &mut Vec<Dial>) {
    let attributes = file.triggered().filter_map(Node::to::<Attribute>);
    for attribute in attributes.filter(|attribute| attribute.parent() == Some(file.root())) {
        for lint in attribute.arguments() {
            let setting = Setting {
                keys: Vec::new(),
                value: attribute.name(),
                index: None,
                span: lint.span(),
            };
            dials.extend(lint.value().and_then(|name| lint_level(name, &setting)));
        }
    }
}

/// `87.5` as 8750.
pub fn hundredths(number: &str) -> Option<u32> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = [fraction, "00"].concat().get(..2)?.parse::<u32>().ok()?;
    whole.parse::<u32>().ok()?.checked_mul(100)?.checked_add(fraction)
}

fn quoted(keys: &[&str]) -> String {
    ["`", &keys.join("."), "`"].concat()
}
