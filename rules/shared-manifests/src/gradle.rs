//! Gradle's scripts and version catalogs. A script is a program, so only what it spells out is seen.

use lmp_rule::prelude::*;

use crate::manifest::{Ecosystem, Manifest, Role, Source};
use crate::table::{entries, span_in, string_at};

pub fn script(file: File) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Maven, None);
    let text = file.text();
    let strings = strings(text);
    for (at, &(code, string)) in strings.iter().enumerate() {
        // The string `ahead` places on, if `word` introduces it.
        let after = |ahead: usize, word: &str| {
            strings.get(at + ahead).filter(|(code, _)| last_word(code) == word).map(|it| it.1)
        };
        let line = code.rsplit('\n').next().unwrap_or(code);
        let span = span_in(text, string);
        match (last_word(code), after(1, "name"), after(1, "version")) {
            _ if line.contains("exclude") => {}
            ("group", Some(name), _) => {
                let version = after(2, "version").unwrap_or_default();
                add(&mut manifest, &[string, ":", name].concat(), version, span, Role::Direct);
            }
            // A plug-in with no version comes with Gradle, or is declared in another script.
            ("id", _, Some(version)) => add(&mut manifest, string, version, span, Role::Direct),
            _ => {
                if let Some((name, version)) = coordinates(string) {
                    add(&mut manifest, name, version, span, Role::Direct);
                }
            }
        }
    }
    manifest
}

pub fn catalog(data: Node) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Maven, None);
    for (_, value, span) in entries(data.get("libraries")).chain(entries(data.get("plugins"))) {
        let field = |key| string_at(Some(value), &[key]);
        let version = field("version").unwrap_or_default();
        let (name, version) = match (value.string(), field("group").zip(field("name"))) {
            (Some(short), _) => {
                let (name, version) =
                    coordinates(short).or(short.split_once(':')).unwrap_or((short, ""));
                (name.into(), version)
            }
            (_, Some((group, name))) => ([group, ":", name].concat(), version),
            _ => (field("module").or(field("id")).unwrap_or_default().into(), version),
        };
        add(&mut manifest, &name, version, span, Role::Catalog);
    }
    manifest
}

fn add(manifest: &mut Manifest, name: &str, version: &str, span: Span, role: Role) {
    let is_any = version == "+" || version.starts_with("latest.");
    let source = if is_any { Source::Wildcard } else { Source::Registry };
    manifest.add(name, source, version, span).role = role;
}

/// `group:artifact:version` as a name and a version. Without a version, the group must have a dot,
/// to tell it from an image or a task.
fn coordinates(string: &str) -> Option<(&str, &str)> {
    let is_name = |part: &&str| {
        part.starts_with(|first: char| first.is_ascii_alphabetic())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let mut parts = string.split(':');
    let (group, artifact) = (parts.next().filter(is_name)?, parts.next().filter(is_name)?);
    let version = parts.next().unwrap_or_default();
    let is_version = version.starts_with(|it: char| it.is_ascii_digit() || "$+[(".contains(it))
        || version.starts_with("latest.");
    (is_version || group.contains('.'))
        .then(|| (&string[..group.len() + 1 + artifact.len()], version))
}

/// Each string outside comments, with the code between it and the last string or comment.
fn strings(text: &str) -> Vec<(&str, &str)> {
    let (mut found, mut start, mut at) = (Vec::new(), 0, 0);
    while at < text.len() {
        let (open, close) = match text.as_bytes()[at..] {
            [b'/', b'/', ..] => (2, "\n"),
            [b'/', b'*', ..] => (2, "*/"),
            [b'"', b'"', b'"', ..] => (3, "\"\"\""),
            [b'"', ..] => (1, "\""),
            [b'\'', ..] => (1, "'"),
            _ => {
                at += 1;
                continue;
            }
        };
        let rest = &text[at + open..];
        // A quote that is left open, as in a regular expression, ends with its line.
        let end = if open == 1 {
            rest.find([char::from(close.as_bytes()[0]), '\n'])
        } else {
            rest.find(close)
        };
        let Some(length) = end else { break };
        if open != 2 {
            found.push((&text[start..at], &rest[..length]));
        }
        at += open + length + close.len();
        start = at;
    }
    found
}

/// `name` in `, name: ` and in `name = `.
fn last_word(code: &str) -> &str {
    let code = code.trim_end_matches([' ', '(', ':', '=']);
    code.rsplit(|it: char| !it.is_ascii_alphanumeric()).next().unwrap_or_default()
}
