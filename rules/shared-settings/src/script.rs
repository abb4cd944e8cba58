//! The places where a project keeps commands.

use lmp_rule::prelude::*;

use crate::setting::{Setting, lines};

pub const WAITS_FOR_A_VARIABLE: &str = "it now runs only where a variable is set";

/// The owner of the options that pytest adds to every run.
const ADDOPTS: &str = "pytest's `addopts`";
const MAVEN_OPTIONS: &str = "Maven's options";

/// It runs nothing itself, but adds to every run.
pub fn is_defaults(owner: &str) -> bool {
    matches!(owner, ADDOPTS | MAVEN_OPTIONS)
}

#[derive(Clone)]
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
    /// Something outside its text decides whether it runs.
    pub is_conditional: bool,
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
            is_conditional: false,
            excuse: None,
        }
    }
}

pub fn all(file: File, settings: &[Setting]) -> Vec<Script> {
    let name = file.name().to_ascii_lowercase();
    if name.ends_with("makefile") || name.ends_with(".mk") || name == "justfile" {
        return recipes(file);
    }
    if name == "jenkinsfile" {
        return stages(file);
    }
    if name == "noxfile.py" {
        return sessions(file);
    }
    if name == "maven.config" {
        let text = ["mvn test ", &file.text().replace('\n', " ")].concat();
        return vec![Script::new(&[MAVEN_OPTIONS], &text, file.span())];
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
            ([.., "scripts" | "tasks", name], _) => {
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

/// The variables of a shell script or of CI, and those that a Makefile exports.
pub fn environment(file: File, settings: &[Setting]) -> Vec<(&'static str, &'static str)> {
    const MAX_VARIABLES: usize = 100;
    let listed = settings.iter().filter_map(|it| match it.keys[..] {
        [.., "env" | "variables" | "environment", name] => Some((name, it.value)),
        _ => None,
    });
    let lines =
        file.text().lines().filter(|_| matches!(file.language(), Language::Shell | Language::Text));
    let assigned = lines.filter_map(|line| line.trim_start_matches("export ").split_once('='));
    let assigned = assigned.map(|(name, value)| {
        (
            name.trim_end_matches([' ', ':', '?', '+']),
            value.trim_matches([' ', '"', '\'', '(', ')']),
        )
    });
    let is_plain = |it: &(&str, &str)| !it.0.contains([' ', '\t']) && !it.1.contains(['$', '`']);
    listed.chain(assigned).filter(is_plain).take(MAX_VARIABLES).collect()
}

/// Jenkins's `sh '…'`.
fn stages(file: File) -> Vec<Script> {
    let (mut scripts, mut is_caught) = (Vec::new(), false);
    for (line, span) in lines(file) {
        is_caught |= line.contains("catchError") || line.contains("warnError");
        let excuse =
            (is_caught || line.contains("returnStatus")).then_some("Jenkins is told to go on");
        let mut parts = line.split(['\'', '"']);
        while let Some((before, text)) = parts.next().zip(parts.next()) {
            if ["sh", "bat", "script:"]
                .iter()
                .any(|it| before.trim_end_matches([' ', '(']).ends_with(it))
            {
                scripts.push(Script { excuse, ..Script::new(&["the pipeline"], text, span) });
            }
        }
        is_caught &= !line.contains('}');
    }
    scripts
}

/// Nox's `session.run("pytest", …)`.
fn sessions(file: File) -> Vec<Script> {
    let calls = file.root().find(&[Class::Call]).filter_map(Node::to::<Call>);
    let script = |call: Call| {
        let words = call.arguments().filter_map(Node::string).map(|it| ["'", it, "' "].concat());
        let owner = ["the `", call.enclosing::<Function>()?.name()?, "` session"];
        let codes = call.get("success_codes").filter(|all| all.items().any(|it| it.text() == "1"));
        let excuse = codes.map(|_| "its failure is among the `success_codes`");
        Some(Script { excuse, ..Script::new(&owner, &words.collect::<String>(), call.span()) })
    };
    calls.filter(|call| call.name() == "run").filter_map(script).collect()
}

/// A Makefile's variables, each as it is written in a recipe and with its last value.
fn variables(file: File) -> Vec<(String, String)> {
    const MAX_VARIABLES: usize = 100;
    let mut all = Vec::<(String, String)>::new();
    let lines = file.text().lines().filter(|line| !line.starts_with(['\t', ' ', '#']));
    for (left, value) in lines.filter_map(|line| line.split_once('=')).take(MAX_VARIABLES) {
        let name = left.trim_start_matches("export ").trim_end_matches([' ', '\t', ':', '?', '+']);
        let (name, value) = (["$(", name, ")"].concat(), value.split(" #").next().unwrap_or(value));
        let value = expand(value.trim_ascii(), &all);
        match all.iter_mut().find(|it| it.0 == name) {
            Some(old) if left.ends_with('+') => old.1 = [&old.1, " ", &value].concat(),
            Some(old) => old.1 = value,
            None => all.push((name, value)),
        }
    }
    all
}

fn expand(text: &str, variables: &[(String, String)]) -> String {
    // Variables that double each other must not fill the memory.
    const MAX_BYTES: usize = 500;
    let mut text = String::from(text);
    for (name, value) in variables {
        // A tool that is looked up goes by its variable's name.
        let is_lookup = value.contains("$(shell") && !value.contains("grep");
        if text.len() < MAX_BYTES && value.len() < MAX_BYTES && !is_lookup && text.contains(name) {
            text = text.replace(name, value);
        }
    }
    text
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
    let variables = variables(file);
    let is_one_shell = text.contains("\n.ONESHELL") || text.starts_with(".ONESHELL");
    let is_one_shell = is_one_shell && !text.contains(".SHELLFLAGS");
    let (mut scripts, mut target, mut continues) = (Vec::<Script>::new(), "", false);
    let mut conditions = 0;
    for (line, span) in lines(file) {
        let code = line.trim_ascii();
        let is_recipe = line.starts_with([' ', '\t']);
        conditions +=
            i32::from(["ifeq", "ifneq", "ifdef", "ifndef"].iter().any(|it| line.starts_with(it)));
        conditions -= i32::from(line.starts_with("endif"));
        let mut script = |target: &str, text: &str, ignores: bool| {
            let excuse = (ignores || ignores_all).then_some("make is told to ignore its failure");
            let script =
                Script::new(&["the `", target, "` target"], &expand(text, &variables), span);
            scripts.push(Script { excuse, has_pipefail, is_conditional: conditions > 0, ..script });
        };
        if continues {
            if let Some(last) = scripts.last_mut() {
                last.text =
                    [&last.text, "\n", &expand(code.trim_start_matches('@'), &variables)].concat();
            }
        } else if is_recipe {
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
        continues = code.ends_with('\\') && (continues || is_recipe)
            || is_one_shell && is_recipe && file.text()[span.range().end..].starts_with("\n\t");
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
            Some(
                "run" | "script" | "command" | "commands" | "cmds" | "cmd" | "bash" | "entry"
                | "uses",
            ) => true,
            Some("id") => file.name().contains("pre-commit"),
            _ => false,
        };
        let Some(value) = pair.child(Field::Value).filter(|_| is_command) else { continue };
        let names = pair.ancestors().filter(|it| it.is(Class::Pair)).filter_map(Node::value);
        let job = names.filter(|it| !matches!(*it, "jobs" | "tasks")).last().unwrap_or("main");
        let excuse = pair.ancestors().filter(|it| it.is(Class::Object)).find_map(excuse);
        let owners = pair.ancestors().filter(|it| it.is(Class::Object));
        let mut tests = owners.filter_map(|it| it.get("if")?.string());
        let is_conditional = tests
            .any(|it| !["always()", "cancelled()", "success()"].iter().any(|any| it.contains(any)));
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
            scripts.push(Script {
                stops_on_error: true,
                has_pipefail,
                is_conditional,
                excuse,
                ..script
            });
        }
    }
    scripts
}

fn excuse(step: Node) -> Option<&'static str> {
    step.pairs().find_map(|pair| {
        let content = pair.content()?;
        // GitLab's `rules: [{ when: never }]`.
        if pair.key() == Some("rules") && content.items().count() == 1 {
            return content.items().find_map(excuse);
        }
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
            ("if", _) if value.starts_with("vars.") && !value.contains(['!', '|']) => {
                Some(WAITS_FOR_A_VARIABLE)
            }
            ("when" | "stages", "manual") => Some("it now runs only by hand"),
            _ => None,
        }
    })
}
