//! What Maven, Gradle, MSBuild and Cargo can be told about running their checks at all.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words};

use crate::dial::{Dial, quoted};
use crate::setting::Setting;

/// Words in the name of a plugin or a task that checks.
pub static CHECKERS: Words = Words::new(
    "test surefire failsafe checkstyle pmd spotbugs jacoco errorprone nullaway detekt ktlint lint \
     enforcer spotless",
);

pub fn is_build(file: File) -> bool {
    let ends = ["pom.xml", ".gradle", ".kts", ".csproj", ".props", ".targets", ".runsettings"];
    ends.iter().any(|it| file.name().ends_with(it))
}

pub fn dial(file: File, setting: &Setting) -> Option<Dial> {
    use Strength::{Certain, Doubtful};
    let (keys, value) = (&setting.keys[..], setting.value);
    let checker = keys.iter().find(|it| CHECKERS.in_name(it)).copied();
    let name = |keys: &[&str]| ["`", value, "` in ", &quoted(keys)].concat();
    let loosens = |strength, keys: &[&str]| {
        Some(Dial { strength, ..Dial::new(name(keys), 0, 1, "given", setting.span) })
    };
    let checks = |name: String| Some(Dial::new(name, 1, 0, "given", setting.span));
    match keys {
        // Cargo's own configuration.
        [.., "rustflags"] if matches!(value, "--cap-lints=deny" | "--cap-lints=forbid") => None,
        [.., "rustflags"] if value.contains("cap-lints") || value == "-Awarnings" => {
            loosens(Certain, keys)
        }
        [.., "rustflags"] if value.starts_with("-A") => loosens(Doubtful, keys),
        [.., "rustflags"] if value.starts_with("-D") => checks(name(keys)),
        ["target", _, "runner"] if matches!(value, "true" | "echo") => loosens(Certain, keys),
        _ if !is_build(file) => None,
        _ if keys.iter().any(|it| it.ends_with("onlyIf")) => {
            let strength = if keys.last() == Some(&"false") { Certain } else { Doubtful };
            Some(Dial {
                strength,
                ..Dial::new(quoted(&[checker?, "onlyIf"]), 0, 1, "given", setting.span)
            })
        }
        [.., "phase"] if value == "none" => loosens(Certain, &[checker?, "phase"]),
        [.., "goal"] if value.contains("check") || value == "verify" || value == "enforce" => {
            checks(name(&[checker?, "goal"]))
        }
        ["plugins", "id"] if CHECKERS.in_name(value) => {
            checks(["the plugin `", value, "`"].concat())
        }
        [.., "dependsOn"] if CHECKERS.in_name(value) => checks(name(keys)),
        [
            ..,
            key @ ("excludeTags" | "includeTags" | "excludedGroups" | "groups"
            | "excludeCategories"),
        ] => loosens(Doubtful, &[checker?, key]),
        [.., key @ ("includeTestsMatching" | "TestCaseFilter" | "VSTestTestCaseFilter")]
        | [.., "configuration", key @ "test"] => loosens(Doubtful, &[key]),
        [.., "excludedTaskNames"] | [.., "excludedTaskNames", "add"] if CHECKERS.in_name(value) => {
            loosens(Certain, &["excludedTaskNames"])
        }
        // Without it, Gradle finds no test of JUnit 5.
        [.., "useJUnitPlatform"] => checks("`useJUnitPlatform`".into()),
        [.., key]
            if key.ends_with(".skip") && *key != "maven.test.skip" && CHECKERS.in_name(key) =>
        {
            Some(Dial::at(quoted(&[key]), u32::from(value != "true"), 1, setting))
        }
        _ => None,
    }
}
