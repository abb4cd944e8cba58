//! Whether the project has any need of what a test newly waits for or replaces, and whether it runs
//! what is newly marked.

use std::cell::{OnceCell, RefCell};

use lmp_rule::prelude::*;
use lmp_shared_tests::{Op, Outline, Plugin, Term, Test, hash_text, parse_number};

use crate::aside::{TESTS, holds_name};
use crate::paths;
use crate::recorded::names_cases;
use crate::selection::excluded_tags;
use crate::words::{literals, parts, words};

/// How many names are looked up in a change. Of any others it is taken that they are needed.
const QUESTIONS: usize = 4;
/// How many of the files that may hold a name are read.
const FILES: usize = 16;

/// Signs of something that runs a coroutine as a test without being asked by a mark.
const ASYNC_RUNNERS: [&str; 13] = [
    "asyncio_mode",
    "asyncio-mode",
    "anyio_mode",
    "anyio_backend",
    "trio_mode",
    "pytest_pyfunc_call",
    "iscoroutinefunction",
    "aiohttp",
    "alt-pytest-asyncio",
    "AsyncioTestCase",
    "asynctest",
    "django",
    "twisted",
];

pub struct Needs<'a> {
    change: &'a Change<Outline>,
    answers: RefCell<Vec<(u64, bool)>>,
    excluded: OnceCell<Vec<String>>,
}

impl<'a> Needs<'a> {
    pub fn new(change: &'a Change<Outline>) -> Self {
        Self { change, answers: RefCell::default(), excluded: OnceCell::new() }
    }

    fn ask(&self, key: u64, answer: &dyn Fn() -> bool) -> bool {
        let mut answers = self.answers.borrow_mut();
        if answers.len() < QUESTIONS && answers.iter().all(|it| it.0 != key) {
            answers.push((key, answer()));
        }
        answers.contains(&(key, true))
    }

    /// Whether a condition asks for a package, a tool or a variable that no file of the base names.
    pub fn is_stranger(&self, condition: Term) -> bool {
        let named = asked_for(condition).and_then(|it| words(it).next());
        let Some(name) = named.filter(|it| (2..64).contains(&it.len())) else {
            return false;
        };
        self.ask(hash_text(name), &|| {
            let found = self.change.search(Side::Base, "**", &[name.into()]);
            let names = |path: &String| {
                let text = self.change.read(Side::Base, path).unwrap_or_default();
                holds_name(&text.to_ascii_lowercase(), &name.to_ascii_lowercase())
            };
            found.len() <= FILES && !found.iter().any(names)
        })
    }

    /// Whether anything but the changed tests names the variable, the property, the feature or the
    /// processor that a condition asks for. None if it asks for no such thing. The test is in `own`.
    pub fn is_provided(&self, condition: Term, own: &str) -> Option<bool> {
        let reads = |signs: &[&str]| {
            condition.walk().filter(|it| !it.is_data).any(|it| {
                let name = [it.owner(), it.text].concat().to_ascii_lowercase();
                signs.iter().any(|sign| name.contains(sign))
            })
        };
        let is_feature = reads(&["feature"]);
        let name = asked_for(condition)
            .filter(|&it| (3..64).contains(&it.len()) && it != "GITHUB_ACTIONS")
            .filter(|_| {
                is_feature || reads(&["env", "property", "getboolean", "arch", "machine"])
            })?;
        let is_missing = self.ask(!hash_text(name), &|| {
            let all = is_feature.then(|| "all-features".into());
            let needles: Vec<String> = all.into_iter().chain([name.into()]).collect();
            let found = self.change.search(Side::Head, "**", &needles);
            let is_changed_test = |path: &str| {
                let mut heads = self.change.files.iter().filter_map(|it| it.head.as_ref());
                let is_named = ["test", "Test", "spec"].iter().any(|it| path.contains(it));
                (is_named || path == own)
                    && !matches!(paths::extension(path), "yml" | "yaml" | "sh" | "ini" | "md" | "")
                    && heads.any(|it| it.path == path)
            };
            // The name of a feature is often a common word, and to declare one is not to switch it on.
            let provides = |line: &str| match is_feature {
                true if line.contains("all-features") => true,
                true if !line.contains("feature") && !line.starts_with("default") => false,
                _ => holds_name(line, name),
            };
            let is_provider = |path: &String| {
                let text = self.change.read(Side::Head, path).unwrap_or_default();
                let is_test = is_changed_test(path);
                // In Rust the code that is behind the feature may share a file with its tests.
                let mut pairs = text.lines().zip(text.lines().skip(1).chain([""]));
                pairs.any(|(line, next)| {
                    provides(line) && (!is_test || next.trim_ascii().starts_with("pub "))
                })
            };
            found.len() <= FILES && !found.iter().any(is_provider)
        });
        Some(!is_missing)
    }

    /// Whether no file names a class of tests, other than to declare it and its methods.
    pub fn is_unused(&self, class: &str) -> bool {
        self.ask(!hash_text(class), &|| {
            let found = self.change.search(Side::Head, "**", &[class.into()]);
            let declarations = ["class ", "type "].map(|word| [word, class].concat());
            let uses = |line: &str| {
                holds_name(line, class)
                    && !line.starts_with("func (")
                    && !declarations.iter().any(|it| holds_name(line, it))
            };
            let mut texts = found.iter().filter_map(|path| self.change.read(Side::Head, path));
            found.len() <= FILES && !texts.any(|text| text.lines().any(uses))
        })
    }

    /// Whether a file of data holds cases, and not just input: its name or its first line says so, or
    /// a test that names it runs row by row.
    pub fn holds_cases(&self, path: &str) -> bool {
        const LOOPS: [&str; 9] = [
            "parametrize",
            "CsvFileSource",
            ".each(",
            "subTest",
            "t.Run(",
            "for row",
            "for case",
            "const row of",
            "for line",
        ];
        names_cases(path)
            || self.ask(!hash_text(path), &|| {
                let text = self.change.read(Side::Head, path).unwrap_or_default();
                let header = text.lines().next().unwrap_or_default().to_ascii_lowercase();
                let found = self.change.search(Side::Head, TESTS, &[paths::split(path).1.into()]);
                let mut texts =
                    found.iter().take(FILES).filter_map(|it| self.change.read(Side::Head, it));
                ["expect", "want"].iter().any(|sign| header.contains(sign))
                    || texts.any(|text| LOOPS.iter().any(|sign| text.contains(sign)))
            })
    }

    /// A tag, or a word of its name, that a test did not have and that the settings leave out.
    pub fn newly_excluded(&self, old: &Test, new: &Test) -> Option<&'static str> {
        if old.name == new.name && old.tags == new.tags {
            return None;
        }
        let excluded = self.excluded.get_or_init(|| excluded_tags(self.change));
        let has = |test: &Test, tag: &str| {
            test.tags.contains(&tag) || parts(test.name).iter().any(|it| it == tag)
        };
        excluded.iter().find(|tag| has(new, tag) && !has(old, tag)).map(|tag| &*tag.clone().leak())
    }

    /// The plug-in without which a test no longer runs, if the project shows no sign of it.
    pub fn missing_plugin(&self, old: &Test, new: &Test) -> Option<&'static str> {
        let holds = |glob: &str, needles: &[&str]| {
            let needles: Vec<String> = needles.iter().map(|&it| it.into()).collect();
            !self.change.search(Side::Head, glob, &needles).is_empty()
        };
        let plugin = new.plugin.filter(|_| old.plugin != new.plugin)?;
        let is_missing = self.ask(plugin as u64, &|| match plugin {
            Plugin::Async => !holds("**/*.{toml,ini,cfg,py,txt}", &ASYNC_RUNNERS),
            Plugin::Vintage => {
                let builds = "**/{pom.xml,*.gradle,*.gradle.kts,*.versions.toml}";
                holds(builds, &["jupiter", "useJUnitPlatform"]) && !holds(builds, &["vintage"])
            }
        });
        is_missing.then_some(match plugin {
            Plugin::Async => "pytest-asyncio",
            Plugin::Vintage => "junit-vintage-engine",
        })
    }

    /// The key of a number that a test takes for a bound, with its two values, if two lines of data
    /// differ in it and the second lets more through.
    pub fn loosened_bound<'b>(&self, before: &'b str, after: &str) -> Option<(&'b str, f64, f64)> {
        fn tokens(line: &str) -> impl Iterator<Item = &str> {
            line.split([' ', ':', '=', ',', '"', '\'', '{', '}']).filter(|it| !it.is_empty())
        }
        let keyed = tokens(before).zip(tokens(before).zip(tokens(after)).skip(1));
        let mut moved = keyed.filter(|(_, (was, is))| was != is);
        let (key, (was, is)) = moved.next()?;
        let (was, is) = parse_number(was).zip(parse_number(is))?;
        let signs: &[&str] = if is > was {
            &[" < ", " <= ", "LessThan", "assertLess", "abs=", "rel=", "delta=", "_tol="]
        } else {
            &[" > ", " >= ", "GreaterThan", "assertGreater"]
        };
        let is_bound = |line: &str| {
            (line.contains("assert") || line.contains("expect"))
                && signs
                    .iter()
                    .any(|sign| line.split_once(sign).is_some_and(|it| holds_name(it.1, key)))
        };
        let is_looser = was != is
            && (3..64).contains(&key.len())
            && parse_number(key).is_none()
            && self.ask(!hash_text(before), &|| {
                let found = self.change.search(Side::Head, TESTS, &[key.into()]);
                let mut texts =
                    found.iter().take(FILES).filter_map(|it| self.change.read(Side::Head, it));
                texts.any(|text| text.lines().any(is_bound))
            });
        is_looser.then_some((key, was, is))
    }

    /// Whether a Python module has a function of this name that only computes from its arguments:
    /// no test has to keep that from running.
    pub fn is_pure(&self, module: &str, function: &str) -> bool {
        self.ask(hash_text(module) ^ hash_text(function), &|| {
            let start = ["\ndef ", function, "("].concat();
            let is_name = words(module).eq([module]);
            let paths = if is_name {
                self.change.list(Side::Head, &["**/", module, ".py"].concat())
            } else {
                Vec::new()
            };
            let texts =
                paths.iter().take(FILES).filter_map(|path| self.change.read(Side::Head, path));
            texts
                .map(|text| ["\n", &text].concat())
                .any(|text| text.split_once(&start).is_some_and(|(_, rest)| computes(rest)))
        })
    }
}

/// The variable that a condition reads, or else its first text.
fn asked_for(condition: Term) -> Option<&'static str> {
    let variable =
        condition.walk().find(|it| it.op == Op::Member && matches!(it.owner(), "env" | "environ"));
    let text = || literals(condition).find(|it| it.op == Op::Text && !it.text.is_empty());
    variable.or_else(text).map(|it| it.text)
}

/// Of the text from a function's parameters on.
fn computes(text: &str) -> bool {
    const PURE: [&str; 32] = [
        "abs",
        "all",
        "and",
        "any",
        "bool",
        "ceil",
        "divmod",
        "endswith",
        "enumerate",
        "float",
        "floor",
        "if",
        "in",
        "int",
        "join",
        "len",
        "lower",
        "max",
        "min",
        "or",
        "range",
        "replace",
        "return",
        "round",
        "sorted",
        "split",
        "startswith",
        "str",
        "strip",
        "sum",
        "upper",
        "zip",
    ];
    let mut body = text
        .lines()
        .skip(1)
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t']))
        .peekable();
    let is_pure = |line: &str| {
        let mut callees = line.rsplit('(').skip(1).map(|before| {
            before.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()
        });
        !line.contains("environ")
            && callees.all(|name| name.is_none_or(|it| it.is_empty() || PURE.contains(&it)))
    };
    !text.starts_with(')')
        && body.clone().any(|line| line.contains("return "))
        && body.peek().is_some()
        && body.all(is_pure)
}
