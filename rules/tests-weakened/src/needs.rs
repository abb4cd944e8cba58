//! Whether the project has any need of what a test newly waits for or replaces, and whether it runs
//! what is newly marked.

use std::cell::{OnceCell, RefCell};

use lmp_rule::prelude::*;
use lmp_shared_tests::{Op, Outline, Plugin, Term, Test, hash_text, parse_number};

use crate::aside::{TESTS, holds_name};
use crate::selection::excluded_tags;
use crate::words::{literals, parts, words};

/// How many names are looked up in a change. Of any others it is taken that they are needed.
const QUESTIONS: usize = 4;
/// How many of the files that may hold a name are read.
const FILES: usize = 16;

/// The files that say how tests are run.
const RUNNERS: &str = "**/{*.{yml,yaml,toml,ini,cfg,sh,mk,gradle,kts,xml,properties},*file,package.json,*.config.*,.env*}";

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

    /// Whether a condition asks for a variable, a property or a feature that nothing sets.
    pub fn is_never_set(&self, condition: Term) -> bool {
        let is_switch = |it: Term| {
            let name = [it.owner(), it.text].concat().to_ascii_lowercase();
            ["env", "property", "getboolean", "feature"].iter().any(|sign| name.contains(sign))
        };
        let name = asked_for(condition).filter(|it| (3..64).contains(&it.len()));
        let Some(name) = name.filter(|_| condition.walk().any(is_switch)) else { return false };
        self.ask(!hash_text(name), &|| {
            let needles = [name.into(), "all-features".into()];
            let found = self.change.search(Side::Head, RUNNERS, &needles);
            // To declare a feature is not to switch it on.
            let sets = |line: &str| {
                line.contains("all-features") || holds_name(line, name) && !line.ends_with("= []")
            };
            let mut texts = found.iter().filter_map(|path| self.change.read(Side::Head, path));
            found.len() <= FILES && !texts.any(|text| text.lines().any(sets))
        })
    }

    /// Whether no code names a class of tests, other than to declare it and its methods.
    pub fn is_unused(&self, class: &str) -> bool {
        self.ask(!hash_text(class), &|| {
            let found = self.change.search(Side::Head, "**/*.{py,go,java,kt,cs}", &[class.into()]);
            let uses = |line: &str| {
                let declares = |word| holds_name(line, &[word, class].concat());
                holds_name(line, class)
                    && !line.starts_with("func (")
                    && !["class ", "type "].into_iter().any(declares)
            };
            let mut texts = found.iter().filter_map(|path| self.change.read(Side::Head, path));
            found.len() <= FILES && !texts.any(|text| text.lines().any(uses))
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

    /// The key of a number that a test takes for a bound, if two lines of data differ in it and the
    /// second lets more through.
    pub fn loosened_bound<'b>(&self, before: &'b str, after: &str) -> Option<&'b str> {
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
        is_looser.then_some(key)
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
