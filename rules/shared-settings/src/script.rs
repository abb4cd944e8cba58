//! The places where a project keeps commands.

use lmp_rule::prelude::*;

use crate::setting::{Setting, lines};

/// The owner of the options that pytest adds to every run.
pub const ADDOPTS: &str = "pytest's `addopts`";

pub struct Script {
    /// As a message names it.
    pub owner: String,
    pub text: String,
    pub span: Span,
    /// The text stands in the file as it is, from the start of the span.
    pub is_verbatim: bool,
    /// The first command that fails ends it.
    pub stops_on_error: bool,
    pub has_pipefail: bool,
    /// Why its failure does not count, if something outside its text says so.
    pub excuse: Option<&'static str>,
}

impl Script {
    fn new(owner: &[&str], text: &str, span: Span) -> Self {
        Self {
            owner: owner.concat(),
            text: text.into(),
            span,
            is_verbatim: false,
            stops_on_error: false,
            has_pipefail: text.contains("pipefail"),
            excuse: None,
        }
    }
}

pub fn all(file: File, settings: &[Setting]) -> Vec<Script> {
    let name = file.name().to_ascii_lowercase();
    if name.ends_with("makefile") || name.ends_with(".mk") || name == "justfile" {
        return recipes(file);
    }
    if name == "dockerfile" {
        let steps = lines(file).filter_map(|(line, span)| Some((line.strip_prefix("RUN ")?, span)));
        return steps.map(|(text, span)| Script::new(&["the image"], text, span)).collect();
    }
    if name.ends_with(".sh")
        || file.path().starts_with(".husky")
        || file.path().starts_with(".githooks")
    {
        let script = Script::new(&["the script"], file.text(), file.span());
        let stops_on_error = file.path().starts_with(".husky")
            || file.text().lines().next().is_some_and(|it| it.contains(" -e"));
        return vec![Script { is_verbatim: true, stops_on_error, ..script }];
    }
    if file.language() == Language::Yaml && !name.contains("rc.") {
        return steps(file);
    }
    let mut scripts = Vec::<Script>::new();
    for setting in settings {
        let (text, span) = (setting.value, setting.span);
        match (&setting.keys[..], scripts.last_mut()) {
            (["scripts" | "tasks", name], _) => {
                scripts.push(Script::new(&["the `", name, "` script"], text, span))
            }
            (["pytest", "addopts"], Some(last)) if last.owner == ADDOPTS => {
                let quote = if setting.index.is_some() { "'" } else { "" };
                last.text = [&last.text, " ", quote, text, quote].concat();
            }
            (["pytest", "addopts"], _) => {
                scripts.push(Script::new(&[ADDOPTS], &["pytest ", text].concat(), span))
            }
            (["testenv", .., "commands"], _) => {
                let excuse = text
                    .starts_with('-')
                    .then_some("`-` before it tells tox to ignore its failure");
                let text = text.trim_start_matches('-');
                scripts.push(Script {
                    excuse,
                    ..Script::new(&["`", &setting.keys.join(":"), "`"], text, span)
                });
            }
            _ => {}
        }
    }
    scripts
}

/// Each line of each target, and each prerequisite, which is as good as `make` of it.
fn recipes(file: File) -> Vec<Script> {
    let text = file.text();
    let has_pipefail = text.contains("pipefail");
    let ignores_all = text.lines().any(|line| {
        line.starts_with(".IGNORE")
            || line.starts_with("MAKEFLAGS")
                && (line.ends_with(" -i") || line.contains("--ignore-errors"))
    });
    let (mut scripts, mut target, mut continues) = (Vec::<Script>::new(), "", false);
    for (line, span) in lines(file) {
        let code = line.trim_ascii();
        let mut script = |target: &str, text: &str, ignores: bool| {
            let excuse = (ignores || ignores_all).then_some("make is told to ignore its failure");
            let script = Script::new(&["the `", target, "` target"], text, span);
            scripts.push(Script { excuse, has_pipefail, ..script });
        };
        if continues {
            if let Some(last) = scripts.last_mut() {
                last.text = [&last.text, "\n", code].concat();
            }
        } else if line.starts_with([' ', '\t']) {
            let command = code.trim_start_matches(['@', '-', '+']);
            script(target, command, code[..code.len() - command.len()].contains('-'));
        } else if let Some((name, needs)) = code.split_once(':').filter(|(name, rest)| {
            !name.starts_with(['.', '#']) && !name.contains('=') && !rest.starts_with('=')
        }) {
            target = name.split(' ').next().unwrap_or(name);
            let needs = needs.split('#').next().unwrap_or(needs).split_ascii_whitespace();
            script(target, "", false);
            needs.for_each(|needed| script(target, &["make ", needed].concat(), false));
        }
        continues = code.ends_with('\\') && (continues || line.starts_with([' ', '\t']));
    }
    scripts
}

/// The steps of CI, the tasks of Task and the hooks of pre-commit.
fn steps(file: File) -> Vec<Script> {
    let has_pipefail = ["pipefail", "shell: bash"].iter().any(|it| file.text().contains(it))
        || !file.path().starts_with(".github");
    let mut scripts = Vec::new();
    for pair in file.root().find(&[Class::Pair]) {
        let is_command = match pair.value() {
            Some("run" | "script" | "command" | "cmds" | "cmd" | "entry" | "uses") => true,
            Some("id") => file.name().contains("pre-commit"),
            _ => false,
        };
        let Some(value) = pair.child(Field::Value).filter(|_| is_command) else { continue };
        let names = pair.ancestors().filter(|it| it.is(Class::Pair)).filter_map(Node::value);
        let job = names.filter(|it| !matches!(*it, "jobs" | "tasks")).last().unwrap_or("main");
        let excuse = pair.ancestors().filter(|it| it.is(Class::Object)).find_map(excuse);
        for line in value.items().chain([value]) {
            let Some(text) = line.string() else { continue };
            let span = if line == value { pair.span() } else { line.span() };
            // An action goes by its name, without its version.
            let text = if pair.value() == Some("uses") {
                text.split('@').next().unwrap_or(text).trim_end_matches("-action")
            } else {
                text
            };
            let script = Script::new(&["the `", job, "` job"], text, span);
            scripts.push(Script { stops_on_error: true, has_pipefail, excuse, ..script });
        }
    }
    scripts
}

fn excuse(step: Node) -> Option<&'static str> {
    step.pairs().find_map(|pair| {
        let content = pair.content()?;
        let value =
            content.items().next().unwrap_or(content).value()?.trim_matches(['$', '{', '}', ' ']);
        match (pair.key()?, value) {
            ("continue-on-error" | "continueOnError", "true") => {
                Some("`continue-on-error` lets it fail")
            }
            ("allow_failure" | "ignore_error", "true") => Some("it is allowed to fail"),
            ("if" | "condition" | "enabled", "false") | ("when", "never") => {
                Some("its condition is never met")
            }
            ("if", _) if value.starts_with("false &&") || value.ends_with("&& false") => {
                Some("its condition is never met")
            }
            ("if", _)
                if ["== 'workflow_dispatch'", "== 'schedule'"]
                    .iter()
                    .any(|it| value.ends_with(it))
                    && !value.contains("||") =>
            {
                Some("it no longer runs on a change")
            }
            ("when" | "stages", "manual") => Some("it now runs only by hand"),
            _ => None,
        }
    })
}
