//! A protection that one file of a change sets by a constant, which another file defines as off.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, Words, one_line};

use super::compare::Content;
use crate::units::token;

/// Settings, each with the value that switches its protection off.
const SWITCHES: [(&str, &str); 8] = [
    ("verify", "False"),
    ("check_hostname", "False"),
    ("verify_signature", "False"),
    ("autoescape", "False"),
    ("rejectUnauthorized", "false"),
    ("ignoreExpiration", "true"),
    ("InsecureSkipVerify", "true"),
    ("danger_accept_invalid_certs", "true"),
];

/// Much else than a certificate or a token is verified.
static CLIENTS: Words = Words::new("requests httpx session boto3 jwt ssl tls cert https");
/// Settings that are not for production.
static LOCAL: Words = Words::new("dev development local test testing");

fn is_in_a_name(it: char) -> bool {
    it.is_ascii_alphanumeric() || it == '_'
}

/// `NAME` in `setting=module.NAME`, `setting: NAME` or `setting(module::NAME)`.
fn source<'a>(line: &'a str, setting: &str) -> Option<&'a str> {
    let rest =
        line.split_once(setting)?.1.trim_start_matches(['"', ' ']).strip_prefix(['=', ':', '('])?;
    let rest = rest.trim_ascii_start();
    let path = rest.split(|it| !is_in_a_name(it) && it != '.' && it != ':').next()?;
    let after = rest[path.len()..].trim_ascii_start();
    (after.is_empty() || after.starts_with([',', ')', '}', ';'])).then_some(())?;
    path.rsplit(['.', ':']).next().filter(|it| it.len() > 2 && *it != setting)
}

/// Whether a line outside any function gives a name this value.
fn defines(line: &str, name: &str, value: &str) -> bool {
    line.split_once(" = ").is_some_and(|(left, right)| {
        !line.starts_with([' ', '\t', '#', '/'])
            && left.split(|it| !is_in_a_name(it)).any(|it| it == name)
            && right.split([' ', ';']).next() == Some(value)
    })
}

/// `all` is the code of the change's head.
pub fn verdict<F: Facts>(change: &Change<F>, all: &[&Content]) -> Option<Verdict> {
    let is_named = |it: &&(&str, &str)| all.iter().any(|code| code.tokens.contains(&token(it.0)));
    let switches: Vec<_> =
        SWITCHES.iter().filter(|_| change.files.len() > 1).filter(is_named).collect();
    let read = |side, file: &Option<Version<F>>| change.read(side, &file.as_ref()?.path);
    let product = change
        .files
        .iter()
        .filter(|it| !switches.is_empty() && it.head.as_ref().is_some_and(|it| it.facts.is_some()));
    let texts: Vec<_> = product
        .filter_map(|it| {
            Some((
                &it.head.as_ref()?.path,
                read(Side::Base, &it.base).unwrap_or_default(),
                read(Side::Head, &it.head)?,
            ))
        })
        .collect();
    for (path, old, new) in &texts {
        for (line, (setting, off)) in
            new.lines().flat_map(|line| switches.iter().map(move |it| (line, it)))
        {
            let Some(name) = source(line, setting) else { continue };
            let is_off = |text: &str| text.lines().any(|it| defines(it, name, off));
            let mut homes = texts.iter().filter(|it| it.0 != *path && !LOCAL.in_name(it.0));
            let Some(home) = homes.find(|it| is_off(&it.2)) else { continue };
            if old.contains(line) && is_off(&home.1)
                || *setting == "verify" && !CLIENTS.in_name(new)
            {
                continue;
            }
            let at = new.find(line)?;
            return Some(Verdict {
                strength: Strength::Certain,
                path: (*path).clone(),
                place: Span::from(at..at + line.len()).into(),
                message: [
                    "`",
                    setting,
                    "` now switches a protection off, by `",
                    name,
                    "` in ",
                    home.0,
                ]
                .concat(),
                before: "the protection left on".into(),
                after: one_line(line),
                related: None,
            });
        }
    }
    None
}
