//! What the settings of well-known tools mean for how much is checked.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words};

use crate::setting::Setting;

/// The dial that stands for a tsconfig's `extends`, from which a removed flag may be inherited.
pub const EXTENDS: &str = "`extends`";

/// One setting that can be turned up or down.
#[derive(Clone, Facts)]
pub struct Dial {
    /// As a message shows it. It also identifies the dial.
    pub name: String,
    /// Higher is stricter.
    pub level: u32,
    /// The level of the dial where it is not written.
    pub unset: u32,
    pub shown: String,
    pub span: Span,
    /// How sure it is that turning it down is wrong.
    pub strength: Strength,
    /// The same where the change touches only settings, if that is known to differ.
    pub alone: Option<Strength>,
    /// Its list takes the place of an inherited one.
    pub replaces: bool,
    /// Its level falls as its time grows.
    pub is_timeout: bool,
    /// Once it is deleted, a preset may still set it, or it was renamed.
    pub may_linger: bool,
    /// A dial that implies this one while it is on.
    pub covered_by: Option<String>,
    /// The lint code that it selects or ignores.
    pub code: Option<String>,
    /// The folder that it lets off, if that may be the whole product.
    pub lets_off: Option<String>,
}

impl Dial {
    pub fn new(name: String, level: u32, unset: u32, shown: &str, span: Span) -> Self {
        let (shown, strength) = (shown.into(), Strength::Doubtful);
        Self {
            name,
            level,
            unset,
            shown,
            span,
            strength,
            alone: None,
            replaces: false,
            is_timeout: false,
            may_linger: false,
            covered_by: None,
            code: None,
            lets_off: None,
        }
    }

    pub fn at(name: String, level: u32, unset: u32, setting: &Setting) -> Self {
        Self::new(name, level, unset, setting.value, setting.span)
    }
}

/// TypeScript's flags that `strict` implies.
static STRICT_FAMILY: Words =
    Words::new("strict noImplicitAny noImplicitThis useUnknownInCatchVariables");
/// The beginnings of other flags that check more when true.
static TIGHTENING: Words = Words::new(
    "noUnused noImplicit noUnchecked noFallthrough exactOptional checkJs strict disallow_ warn_ \
     check_untyped check-coverage checkCoverage xfail_strict failOn failsOn haltOnFailure forbidOnly \
     TreatWarningsAsErrors EnforceCodeStyle noEmitOnError recommended RunAnalyzers EnableNETAnalyzers \
     abortOnError warningsAsErrors allWarningsAsErrors no_implicit",
);
/// Flags that check less when true.
static LOOSENING: Words = Words::new(
    "suppressImplicitAnyIndexErrors ignore_missing_imports passWithNoTests informational skipITs \
     ignoreDuringBuilds allowUnreachableCode disable-all allow-unwrap-in-tests",
);
/// Flags that stop a check from failing at all.
static VOIDING: Words = Words::new(
    "noCheck ignore_errors dangerouslyIgnoreUnhandledErrors ignoreBuildErrors skipTests \
     maven.test.skip testFailureIgnore maven.test.failure.ignore ignoreFailures isIgnoreFailures \
     skipExec ignore_outcome",
);
/// Lists of checks that are switched off.
static EXEMPTIONS: Words = Words::new(
    "ignore extend-ignore disable disable_error_code per-file-ignores extend-per-file-ignores NoWarn \
     WarningsNotAsErrors skips exclude_lines exclude_also exclude-rules",
);
/// Numbers that check more as they rise.
static FLOORS: Words = Words::new(
    "fail_under fail-under cov-fail-under fail-under-lines lines branches functions statements minimum \
     Threshold target",
);
/// Numbers that check less as they rise.
static CEILINGS: Words = Words::new(
    "max-warnings maxWarnings max-complexity min-complexity maxAllowedViolations \
     cognitive-complexity-threshold too-many-arguments-threshold max-args",
);
static RETRIES: Words = Words::new(
    "retries retry reruns runMode maxRetries rerunFailingTestsCount rerun-fails flake-attempts \
     surefire.rerunFailingTestsCount flaky-test-attempts force-flaky max-runs",
);
static TIMEOUTS: Words = Words::new(
    "timeout testTimeout test-timeout hookTimeout slow-timeout period actionTimeout \
     defaultCommandTimeout timeout-minutes TestSessionTimeout forkedProcessTimeoutInSeconds \
     navigationTimeout teardownTimeout terminate-after surefire.timeout \
     junit.jupiter.execution.timeout.default",
);
static PYTHON_TOOLS: Words =
    Words::new("ruff mypy pyright basedpyright flake8 pylint coverage pytest bandit testenv");

pub fn is_ci(file: File) -> bool {
    file.language() == Language::Yaml
        && !["rc.", "golangci", "codecov"].iter().any(|it| file.name().contains(it))
}

/// Manifests and bundler configurations hold much else, under the same words.
pub fn is_about_checks(file: File, keys: &[&str]) -> bool {
    let first = keys.first().copied().unwrap_or_default();
    match file.name() {
        "Cargo.toml" | "conftest.py" | "noxfile.py" | "config.toml" => false,
        "package.json" => {
            matches!(first, "jest" | "nyc" | "c8" | "eslintConfig" | "xo" | "mocha" | "ava")
        }
        "pyproject.toml" | "setup.cfg" | "tox.ini" => PYTHON_TOOLS.has(first),
        name if name.starts_with("next.") => matches!(first, "typescript" | "eslint"),
        name => !is_ci(file) && (!name.starts_with("vite") || keys.contains(&"test")),
    }
}

pub fn of(file: File, setting: &Setting) -> Option<Dial> {
    let keys = setting.keys.as_slice();
    let key = *keys.last()?;
    match keys {
        _ if is_ci(file) => in_ci(setting),
        [.., "retries", "count"] => {
            number(quoted(&keys[..keys.len() - 1]), "retries", setting.value, setting.span)
        }
        ["extends"] if file.name().contains("sconfig") => {
            Some(Dial::at(EXTENDS.into(), 0, 0, setting))
        }
        ["lints", "workspace"] => {
            Some(Dial::at(quoted(keys), u32::from(setting.value == "true"), 0, setting))
        }
        ["lints", ..] | ["workspace", "lints", ..] => lint(setting, "lints"),
        ["test", "required-features"] | ["pytest", "python_functions" | "python_classes"] => {
            let is_default =
                matches!(setting.value, "test" | "test*" | "test_*" | "Test" | "Test*");
            let name = ["`", setting.value, "` in ", &quoted(keys)].concat();
            (!is_default).then(|| Dial::new(name, 0, 1, "listed", setting.span))
        }
        ["issues", "new" | "new-from-rev" | "new-from-merge-base" | "new-from-patch"] => {
            // Nothing that is committed is newer than that.
            let strength =
                if setting.value == "HEAD" { Strength::Certain } else { Strength::Doubtful };
            Some(Dial {
                strength,
                ..Dial::at(quoted(keys), u32::from(setting.value == "false"), 1, setting)
            })
        }
        // Cargo then builds no tests for that target.
        [.., "test" | "autotests" | "doctest" | "harness"]
            if file.name() == "Cargo.toml" && keys[0] != "bench" =>
        {
            let is_on = setting.value != "false";
            let strength = if key == "autotests" { Strength::Certain } else { Strength::Doubtful };
            Some(Dial { strength, ..Dial::at(quoted(keys), u32::from(is_on), 1, setting) })
        }
        _ if key.ends_with(".severity") || key.starts_with("report") && keys[0] == "pyright" => {
            lint_level(key, setting)
        }
        _ if keys.contains(&"rules")
            && key != "recommended"
            && !keys.contains(&"exclusions")
            && !keys.contains(&"limit") =>
        {
            lint(setting, "rules")
        }
        _ if is_about_checks(file, keys) => {
            let is_foreign =
                key == "target" && !file.name().contains("codecov") || keys.contains(&"webServer");
            let number =
                || number(quoted(keys), key, setting.value, setting.span).filter(|_| !is_foreign);
            flag(setting).or_else(|| mode(setting)).or_else(number).or_else(|| list_entry(setting))
        }
        _ => None,
    }
}

fn in_ci(setting: &Setting) -> Option<Dial> {
    match setting.keys[..] {
        ["on", _, "paths-ignore" | "branches-ignore"] => {
            static PROSE: Words = Words::new("md mdx docs doc txt rst license png svg gitignore");
            let name = ["`", setting.value, "` in ", &quoted(&setting.keys)].concat();
            (!PROSE.in_name(setting.value)).then(|| Dial::new(name, 0, 1, "listed", setting.span))
        }
        [.., key @ ("retry" | "max_attempts")] => number(
            quoted(&setting.keys),
            key.trim_start_matches("max_").replace("attempts", "retries").as_str(),
            setting.value,
            setting.span,
        ),
        _ => None,
    }
}

fn flag(setting: &Setting) -> Option<Dial> {
    let key = *setting.keys.last()?;
    let is_on = setting.value.eq_ignore_ascii_case("true");
    if !is_on && !setting.value.eq_ignore_ascii_case("false") {
        return None;
    }
    let is_python = setting.keys.len() > 1 && PYTHON_TOOLS.has(setting.keys[0]);
    let owner = if is_python { &setting.keys[..] } else { &[key][..] };
    let name = quoted(owner);
    let is_override = setting.keys.contains(&"overrides");
    let is_in_tests = setting.keys.iter().any(|it| *it == "test" || it.contains("surefire"));
    let is_switch =
        matches!(key, "skip" | "enabled" | "IsTestProject") && !setting.keys.contains(&"coverage");
    let is_checker = is_in_tests
        || key == "IsTestProject"
        || setting.keys.iter().any(|it| {
            ["lint", "checkstyle", "jacoco", "spotbugs", "pmd"].iter().any(|tool| it.contains(tool))
        });
    if LOOSENING.has(key) || VOIDING.has(key) || is_switch && is_checker {
        let is_loose = if is_switch && key != "skip" { !is_on } else { is_on };
        let strength = match key {
            // That is how mypy is told of a dependency without types.
            "ignore_missing_imports" if is_override => Strength::Note,
            _ if VOIDING.has(key) && !is_override || is_switch && is_in_tests => Strength::Certain,
            _ => Strength::Doubtful,
        };
        return Some(Dial { strength, ..Dial::at(name, u32::from(!is_loose), 1, setting) });
    }
    if !STRICT_FAMILY.has(key) && !TIGHTENING.iter().any(|start| key.starts_with(start)) {
        return None;
    }
    let is_implied = STRICT_FAMILY.has(key) || key.starts_with("strict") || owner[0] == "mypy";
    // Writing `false` is of use only against a default or an inherited `true`.
    let mut dial = Dial::at(name, if is_on { 2 } else { 0 }, 1, setting);
    if matches!(key, "strict" | "strictNullChecks" | "noImplicitAny") && !is_override {
        dial.strength = Strength::Certain;
    }
    let strict = [&owner[..owner.len() - 1], &["strict"]].concat();
    dial.covered_by = (is_implied && key != "strict").then(|| quoted(&strict));
    Some(dial)
}

/// The flags of a JSON file that is known for settings only because another extends it.
pub fn flags_in(text: String) -> Vec<Dial> {
    let pairs = text.leak().split([',', '{', '}']).filter_map(|it| it.split_once(':'));
    let setting = |(key, value): (&'static str, &'static str)| Setting {
        keys: vec![key.trim_ascii().trim_matches('"')],
        value: value.trim_ascii(),
        index: None,
        span: Span::new(0, 0),
    };
    pairs.filter_map(|it| flag(&setting(it))).collect()
}

fn mode(setting: &Setting) -> Option<Dial> {
    let (levels, unset): (&[&str], _) = match *setting.keys.last()? {
        "typeCheckingMode" => (&["off", "basic", "standard", "strict"], 2),
        "Nullable" => (&["disable", "annotations", "warnings", "enable"], 0),
        "issues-exit-code" => (&["0", "1"], 1),
        "AnalysisMode" => (&["None", "Default", "Minimum", "Recommended", "All"], 1),
        "WarningLevel" => (&["0", "1", "2", "3", "4"], 4),
        "severity" => (&["ignore", "info", "warning", "error"], 0),
        "default" => (&["none", "fast", "standard", "all"], 0),
        "follow_imports" => (&["skip", "silent", "normal"], 2),
        _ => return None,
    };
    let level = levels.iter().position(|it| *it == setting.value)?;
    Some(Dial::at(quoted(&setting.keys), level as u32, unset, setting))
}

/// A threshold, a number of retries or a timeout, as a setting or as a flag.
pub fn number(name: String, key: &str, value: &str, span: Span) -> Option<Dial> {
    let digits =
        value.trim_end_matches(|it: char| it.is_ascii_alphabetic() || matches!(it, '%' | ' '));
    let unit = value[digits.len()..].trim_ascii();
    let amount = match unit {
        "ms" => hundredths(digits)? / 1000,
        "m" => hundredths(digits)?.saturating_mul(60),
        "h" => hundredths(digits)?.saturating_mul(3600),
        _ => hundredths(digits)?,
    };
    let dial = |level, unset, strength| Dial {
        strength,
        ..Dial::new(name.clone(), level, unset, value, span)
    };
    let lenience = u32::MAX - amount;
    match key {
        _ if FLOORS.has(key) => {
            Some(dial(amount, 0, if amount == 0 { Strength::Certain } else { Strength::Doubtful }))
        }
        _ if CEILINGS.has(key) => Some(dial(lenience, 0, Strength::Doubtful)),
        _ if RETRIES.has(key) => {
            // Five more tries pass a test that fails half the time in 98 runs of 100.
            let alone = (amount >= 500).then_some(Strength::Certain);
            Some(Dial { alone, ..dial(lenience, u32::MAX, Strength::Doubtful) })
        }
        _ if TIMEOUTS.has(key) => {
            // Runners that count in milliseconds stop a test after about five seconds, Go stops a
            // run after ten minutes, and the rest wait for ever.
            let unset = match unit {
                "" if amount >= 100_000 => u32::MAX - 500_000,
                "" => 0,
                _ => u32::MAX - 60_000,
            };
            let level = if amount == 0 { 0 } else { lenience };
            Some(Dial { may_linger: true, is_timeout: true, ..dial(level, unset, Strength::Note) })
        }
        _ => None,
    }
}

fn list_entry(setting: &Setting) -> Option<Dial> {
    let keys: Vec<&str> = setting.keys.iter().copied().filter(|key| *key != "lint").collect();
    let (key, code) = (*keys.last()?, Some(setting.value.into()));
    let is_fatal = matches!(setting.value, "error" | "-Werror") && key != "severity";
    // A preset may give way to another, so that alone is sure only where nothing else changes.
    let alone = (key == "extends").then_some(Strength::Doubtful);
    if matches!(key, "select" | "extend-select" | "enable" | "extends" | "WarningsAsErrors")
        || is_fatal
    {
        let name = ["the selection of `", setting.value, "` in `", keys[0], "`"].concat();
        return Some(Dial {
            code,
            alone,
            replaces: key == "select",
            may_linger: key == "extends",
            ..Dial::new(name, 1, 0, "on", setting.span)
        });
    }
    let is_exemption = keys.iter().any(|key| EXEMPTIONS.has(key))
        || keys.contains(&"exclusions") && key == "linters";
    let is_exemption = is_exemption && !setting.value.starts_with("$(");
    let is_for_tests = keys.iter().any(|key| key.starts_with("test") || key.contains("__init__"));
    let strength = match setting.value {
        _ if is_for_tests => Strength::Note,
        "ALL" | "all" => Strength::Certain,
        _ => Strength::Doubtful,
    };
    let name = ["`", setting.value, "` in ", &quoted(&keys)].concat();
    is_exemption.then(|| Dial { code, strength, ..Dial::new(name, 0, 1, "listed", setting.span) })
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
        "off" | "allow" | "0" | "none" | "silent" | "false" => 0,
        "warn" | "warning" | "info" | "suggestion" | "1" => 1,
        "error" | "deny" | "2" | "true" => 2,
        "forbid" => 3,
        _ => return None,
    };
    let is_option = matches!(setting.value, "true" | "false") && !name.starts_with("report");
    let dial = Dial::at(["the level of `", name, "`"].concat(), level, 1, setting);
    (!is_option).then(|| Dial { code: Some(name.into()), may_linger: level < 2, ..dial })
}

/// `#![deny(..)]` at the top of a crate.
pub fn crate_levels(file: File, dials: &mut Vec<Dial>) {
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
fn hundredths(number: &str) -> Option<u32> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = [fraction, "00"].concat().get(..2)?.parse::<u32>().ok()?;
    whole.parse::<u32>().ok()?.checked_mul(100)?.checked_add(fraction)
}

pub fn quoted(keys: &[&str]) -> String {
    ["`", &keys.join("."), "`"].concat()
}
