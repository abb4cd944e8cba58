//! Shell commands that run checks: package scripts, CI steps and pytest's options.

use crate::dial::{Absence, Dial, hundredths};
use crate::setting::Setting;

/// What makes a command succeed whatever the check finds, without its spaces.
const ALWAYS_SUCCEEDS: [&str; 8] =
    ["||true", "||:", "||exit0", ";exit0", ";true", "||echo", "--passWithNoTests", "--exit-zero"];

/// Flags that choose among tests.
const NARROWING: [&str; 12] = [
    "--testPathIgnorePatterns",
    "--testPathPattern",
    "--testPathPatterns",
    "--testNamePattern",
    "--test-name-pattern",
    "--test-skip-pattern",
    "--grep",
    "--exclude",
    "--ignore",
    "--deselect",
    "--skip",
    "-k",
];

/// Whether a script or a word of a command is about checking.
pub fn is_check(name: &str) -> bool {
    const WORDS: [&str; 14] = [
        "test",
        "lint",
        "check",
        "typecheck",
        "type-check",
        "coverage",
        "verify",
        "pytest",
        "jest",
        "vitest",
        "eslint",
        "tsc",
        "clippy",
        "mypy",
    ];
    name.split(':').next().is_some_and(|first| WORDS.contains(&first))
}

pub fn read_script(name: &str, setting: &Setting, dials: &mut Vec<Dial>) {
    let owner = ["the `", name, "` script"].concat();
    let does_nothing = |part: &str| {
        matches!(part.split_ascii_whitespace().next(), None | Some("echo" | "true" | ":" | "exit"))
    };
    let runs = !setting.value.split(['&', ';']).all(does_nothing);
    let mut dial = Dial::new(owner.clone(), runs.into(), 0, setting);
    dial.absence = if name == "test" { Absence::Off } else { Absence::Unknown };
    dials.push(dial);

    let first_new = dials.len();
    read_flags(&owner, setting, dials);
    let is_test_file =
        |word: &&str| !word.contains('*') && (word.contains(".test.") || word.contains(".spec."));
    if setting.value.split_ascii_whitespace().any(|word| is_test_file(&word)) {
        dials.push(present(&owner, "a list of test files", setting));
    }
    // A further script, such as `test:unit`, is there to run a part.
    if name.contains(':') {
        dials[first_new..].iter_mut().for_each(|dial| dial.is_certain = false);
    }
}

pub fn read_steps(setting: &Setting, dials: &mut Vec<Dial>) {
    for line in
        setting.value.lines().filter(|line| line.split_ascii_whitespace().take(4).any(is_check))
    {
        let line = Setting { keys: Vec::new(), value: line, index: None, span: setting.span };
        read_flags("a CI step", &line, dials);
    }
}

pub fn read_flags(owner: &str, setting: &Setting, dials: &mut Vec<Dial>) {
    let compact: String = setting.value.split_ascii_whitespace().collect();
    if ALWAYS_SUCCEEDS.iter().any(|sign| compact.contains(sign)) {
        dials.push(present(owner, "a way to succeed regardless", setting));
    }
    let mut words = setting.value.split([' ', '=']).filter(|word| !word.is_empty()).peekable();
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        let name = ["`", word, "` in ", owner].concat();
        let level = match word {
            "--cov-fail-under" | "--fail-under" | "--fail-under-lines" => hundredths(next),
            "--max-warnings" => next.parse::<u32>().ok().map(|most| u32::MAX - most),
            _ if NARROWING.contains(&word) => {
                dials.push(present(owner, &["`", word, " ", next, "`"].concat(), setting));
                None
            }
            _ => None,
        };
        dials.extend(
            level.map(|level| Dial { shown: next.into(), ..Dial::new(name, level, 0, setting) }),
        );
    }
}

/// Something whose presence loosens a command.
fn present(owner: &str, what: &str, setting: &Setting) -> Dial {
    Dial { shown: "present".into(), ..Dial::new([what, " in ", owner].concat(), 0, 1, setting) }
}
