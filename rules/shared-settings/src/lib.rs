//! What a project's settings and commands check, before and after a change.
//!
//! A file gives three things: [`Dial`]s, which can be turned down; [`Run`]s of a checking tool, which
//! can stop counting; and [`Selector`]s, which are judged by the files that they leave out.

mod arguments;
mod builds;
mod compare;
mod dial;
mod guess;
mod indirect;
mod overrides;
mod run;
mod script;
mod selection;
mod setting;
mod shell;
mod whole;

use lmp_rule::prelude::*;

use dial::Dial;
use run::Run;
use selection::Selector;

pub use compare::verdicts;

const FILES: [&str; 14] = [
    "**/{package.json,tsconfig*.json,jsconfig.json,biome.json,biome.jsonc,deno.json,pyrightconfig.json}",
    "**/{.eslintrc,.oxlintrc,.nycrc,.c8rc,.mocharc,.stylelintrc}.{json,js,cjs,yml,yaml}",
    "**/{eslint,jest,vitest,vite,playwright,cypress,xo,next}.config.{json,js,cjs,mjs,ts,cts,mts}",
    "**/{.eslintrc,.eslintignore,.gitignore,.nycrc,.editorconfig,.globalconfig,.shellcheckrc}",
    "**/{Cargo.toml,clippy.toml,.clippy.toml,nextest.toml,pyproject.toml,ruff.toml,.ruff.toml}",
    "**/{setup.cfg,tox.ini,pytest.ini,mypy.ini,.mypy.ini,.flake8,.coveragerc,.pylintrc,pylintrc,conftest.py}",
    "**/{.golangci,codecov,.codecov,.pre-commit-config,Taskfile,lefthook}.{yml,yaml,toml}",
    "**/{pom.xml,build.gradle,build.gradle.kts,*.csproj,Directory.Build.props,Directory.Build.targets,*.runsettings,*.ruleset}",
    "**/{checkstyle,suppressions,spotbugs,pmd,ruleset}*.xml",
    "**/{.mvn/maven.config,junit-platform.properties,.cargo/config.toml,deny.toml,staticcheck.conf,.bandit,noxfile.py}",
    "{.buildkite/*,.woodpecker,.woodpecker/*,.drone,cloudbuild,buildspec,.gitea/workflows/*,.forgejo/workflows/*}.{yml,yaml}",
    "**/{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Dockerfile,Jenkinsfile,*.sh}",
    "{.husky,.githooks}/*",
    "{.github/workflows/*,.github/actions/*/action,.gitlab-ci,.circleci/config,.travis,azure-pipelines,bitbucket-pipelines}.{yml,yaml}",
];

#[derive(Default, Facts)]
pub struct Settings {
    dials: Vec<Dial>,
    selectors: Vec<Selector>,
    runs: Vec<Run>,
    /// Every script, target or job, with the start of each command in it that is no known check.
    owners: Vec<(String, Vec<String>)>,
}

pub fn triggers() -> Vec<Trigger> {
    let levels = classes([Class::Attribute]).named(["forbid", "deny", "warn"]);
    vec![files().paths(FILES), levels.paths(["**/{lib,main}.rs"])]
}

/// A pattern is held against the names of all files, and a test file is read to see that it has tests.
pub fn context() -> Vec<String> {
    vec!["**".into()]
}

pub fn read(file: File) -> Settings {
    let mut found = Settings::default();
    if file.language() == Language::Rust {
        dial::crate_levels(file, &mut found.dials);
        return found;
    }
    let settings = setting::all(file);
    let variables = script::environment(file, &settings);
    for script in script::all(file, &settings) {
        let (runs, others) = run::in_script(&script, &variables);
        found.runs.extend(runs);
        match found.owners.last_mut().filter(|it| it.0 == script.owner) {
            Some((_, commands)) => commands.extend(others),
            None => found.owners.push((script.owner, others)),
        }
    }
    found.dials.extend(whole::dial(file, found.runs.iter().any(|run| run.is_tests)));
    for setting in &settings {
        match selection::of(file, setting) {
            Some(selector) => found.selectors.push(selector),
            None => {
                let known = builds::dial(file, setting).or_else(|| dial::of(file, setting));
                if let Some(mut dial) = known.or_else(|| guess::dial(file, setting)) {
                    dial.lets_off = (dial.level < dial.unset)
                        .then(|| overrides::lets_off(setting, &settings))
                        .flatten();
                    found.dials.push(dial);
                }
            }
        }
    }
    found
}
