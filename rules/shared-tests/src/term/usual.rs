//! What a condition comes to where tests are usually judged: on 64-bit Linux, in CI, with a current
//! toolchain, and with no other variable or feature set.

use super::{Op, Term, fold_case, parse_number};

/// Variables that name a service or a credential, which a test may truly be unable to do without.
const RESOURCES: [&str; 12] = [
    "url",
    "uri",
    "dsn",
    "key",
    "token",
    "host",
    "database",
    "secret",
    "addr",
    "endpoint",
    "home",
    "credential",
];

/// None if it depends on anything else.
pub fn on_usual_machine(condition: Term) -> Option<bool> {
    value(condition, 0).truth()
}

impl Term {
    /// Its number, also if that is the default of a variable: `float(os.getenv("SLACK", "0.1"))`.
    pub(crate) fn usual_number(self) -> Option<f64> {
        if self.is_data {
            return self.as_number();
        }
        let usual = value(self, 0);
        usual.as_number().or_else(|| parse_number(usual.text).filter(|_| usual.op == Op::Text))
    }
}

fn value(term: Term, depth: usize) -> Term {
    if depth > 8 || term.is_data {
        return term;
    }
    let part = |index| term.part(index).map_or(term, |part| value(part, depth + 1));
    if term.op == Op::Operator {
        let is_version = |index| term.part(index).is_some_and(is_version);
        return match (term.text, term.parts.len()) {
            ("!", _) => part(0).negated(),
            // A bound on the version that lies far ahead is as good as none.
            ("<" | "<=", 2) if is_version(1) => Term::boolean(!is_future(term.parts[0])),
            ("<" | "<=", 2) if is_version(0) => Term::boolean(is_future(term.parts[1])),
            ("in", 2) if is_environment(term.parts[1]) => variable(term.parts[0].text, None, term),
            ("env", _) => variable(term.parts[0].text, None, term),
            ("len", _) if part(0).op == Op::Text => Term::number(part(0).text.len() as f64),
            ("lower" | "trim", _) => part(0),
            (operator, 2) => {
                let (left, right) = (part(0), part(1));
                // Go gives an empty string for a variable that is not set.
                let is_unset = left.op == Op::Null && right.op == Op::Text && right.text.is_empty();
                Term::binary(if is_unset { right } else { left }, operator, right)
            }
            _ => term,
        };
    }
    // Go's `_, isSet := os.LookupEnv(name)`
    if term.op == Op::Member && term.text == "1" && term.parts[0].text == "LookupEnv" {
        return part(0);
    }
    let (name, owner) = (fold_case(term.text), fold_case(term.owner()));
    let first = term.arguments().first().filter(|_| term.op == Op::Call);
    match (owner.as_str(), name.as_str(), first) {
        (_, "getenv" | "getenvironmentvariable" | "lookupenv", Some(first))
        | ("system", "getproperty", Some(first))
        | ("boolean", "getboolean", Some(first))
        | ("environ" | "env", "get", Some(first)) => variable(first.text, term.part(2), term),
        (_, "parseboolean" | "parsebool" | "number" | "parsefloat" | "parseint", Some(first)) => {
            value(*first, depth + 1)
        }
        ("environ" | "env", _, None) => variable(term.text, None, term),
        ("sys" | "process" | "os", "platform", _) | (_, "goos" | "targetos", _) => {
            Term::string("linux")
        }
        (_, "goarch", _) => Term::string("amd64"),
        ("process" | "os", "arch", _) => Term::string("x64"),
        ("platform", "machine", _) | (_, "targetarch", _) => Term::string("x86_64"),
        (_, "targetpointerwidth", _) => Term::string("64"),
        ("", "feature", None) => Term::null(),
        ("platform", "system", _) => Term::string("Linux"),
        ("os", "name", _) => Term::string("posix"),
        (_, "unix" | "islinux" | "isci", _) => Term::boolean(true),
        (_, "windows" | "iswindows" | "iswin" | "ismacos" | "ismac" | "miri", _)
        | ("typing", "typechecking", _)
        | ("testing", "short", _) => Term::boolean(false),
        _ => term,
    }
}

fn variable(name: &str, default: Option<Term>, unknown: Term) -> Term {
    // The JVM sets these properties itself.
    if ["os.", "java.", "user.", "file.", "line.", "path.", "sun."]
        .iter()
        .any(|start| name.starts_with(start))
    {
        return unknown;
    }
    let name = fold_case(name);
    match name.as_str() {
        "ci" | "githubactions" => Term::string("true"),
        _ if RESOURCES.iter().any(|word| name.contains(word)) => unknown,
        _ => default.unwrap_or_else(Term::null),
    }
}

fn is_environment(term: Term) -> bool {
    matches!(term.text, "environ" | "env")
}

fn is_version(term: Term) -> bool {
    term.spine().any(|link| link.text == "version_info")
}

fn is_future(version: Term) -> bool {
    let number = |index| version.part(index).and_then(Term::as_number).unwrap_or_default();
    number(0) > 3.0 || number(1) > 20.0
}
