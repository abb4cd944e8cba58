//! Requirements, and the files that list them, as pip reads them.

use lmp_rule::prelude::*;

use crate::manifest::{Ecosystem, Manifest, Role, Source};
use crate::path;
use crate::table::{is_remote, span_in};

/// A longer text file under a name of its own is a word list, not requirements.
const MAX_FRAGMENT_LINES: usize = 20_000;

/// The distribution that a requirement such as `PyYAML[extra]>=6` names.
pub fn requirement_name(requirement: &str) -> &str {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    &requirement[..requirement.bytes().take_while(is_name).count()]
}

pub fn requirements(file: File) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Python, None);
    let text = file.text();
    let mut is_in_via = false;
    for line in text.split('\n') {
        let (code, comment) = split_comment(line);
        if !code.is_empty() {
            require(&mut manifest, file.path(), code, span_in(text, code));
        }
        // pip-compile and uv say who needs each package: on this line, or one to a line below it.
        let starts_via = comment.split(' ').find(|word| !word.is_empty()) == Some("via");
        is_in_via = starts_via || is_in_via && code.is_empty() && comment.starts_with("   ");
        if is_in_via
            && let Some(last) = manifest.dependencies.last_mut()
            && last.version.contains("==")
        {
            if comment.contains(" -r ") || comment.contains('(') {
                (last.role, is_in_via) = (Role::Direct, false);
            } else if starts_via {
                last.role = Role::Transitive;
            }
        }
    }
    manifest
}

/// A text file that pip could read as requirements. Prose gives itself away in a line or two.
pub fn fragment(file: File) -> Option<Manifest> {
    let lines = file.text().split('\n').map(|line| split_comment(line).0);
    let mut lines = lines.filter(|line| !line.is_empty()).enumerate();
    let is_list = lines.all(|(index, line)| {
        let rest = line[requirement_name(line).len()..].trim_ascii_start();
        let goes_on = rest.bytes().next().is_none_or(|next| b"[(<>=!~;@+:/\\".contains(&next));
        index < MAX_FRAGMENT_LINES && (goes_on || line.starts_with('-') || rest.starts_with("--"))
    });
    is_list.then(|| requirements(file))
}

/// A line's content, and its comment without the `#`.
pub fn split_comment(line: &str) -> (&str, &str) {
    let starts = |(at, _): &(usize, &str)| *at == 0 || line[..*at].ends_with([' ', '\t']);
    match line.match_indices('#').find(starts) {
        Some((at, _)) => (line[..at].trim_ascii(), &line[at + 1..]),
        None => (line.trim_ascii(), ""),
    }
}

/// Adds one line of requirements from the file at `from`.
pub fn require(manifest: &mut Manifest, from: &str, line: &str, span: Span) {
    let line = line.trim_end_matches('\\').trim_ascii();
    if let Some(included) = option(line, "-r", "--requirement") {
        match is_remote(included) {
            true => add_address(manifest, included, span),
            false => manifest.includes.push(path::join(from, included.trim_matches(['"', '\'']))),
        }
        return;
    }
    let requirement = option(line, "-e", "--editable").unwrap_or(line);
    let name = requirement_name(requirement);
    let rest = &requirement[name.len()..];
    if requirement.starts_with('-') || requirement.is_empty() {
        // Another option, such as `--hash`.
    } else if name.is_empty() || name.starts_with('.') || rest.starts_with(['+', ':', '/']) {
        add_address(manifest, requirement, span);
    } else {
        let address = rest.split(';').next().and_then(|rest| rest.split_once('@'));
        let (source, version) = match address.map(|(_, address)| address.trim_ascii()) {
            Some(address) if is_remote(address) => (Source::Remote, address),
            Some(path) => (Source::Local, path),
            None => (Source::Registry, rest),
        };
        manifest.add(name, source, version, span);
    }
}

/// The argument of `-r x`, `-rx`, `--requirement x` or `--requirement=x`.
fn option<'a>(line: &'a str, short: &str, long: &str) -> Option<&'a str> {
    let after_long = line.strip_prefix(long).filter(|rest| rest.starts_with([' ', '\t', '=']));
    Some(after_long.or(line.strip_prefix(short))?.trim_start_matches([' ', '\t', '=']))
}

/// A URL or a path, which names its distribution by `#egg=` or, failing that, by how it ends.
fn add_address(manifest: &mut Manifest, address: &str, span: Span) {
    let address = address.split([' ', '[']).next().unwrap_or(address);
    let name = match address.split_once("egg=") {
        Some((_, egg)) => requirement_name(egg),
        None => {
            // The last `@` that is not a user's starts a revision, which may hold slashes.
            let host = address.find("://").map_or(0, |at| at + 3);
            let start = address[host..].find('/').map_or(0, |at| host + at);
            let location = address[start..].split(['@', '#', '?']).next().unwrap_or_default();
            let location = location.split("/archive/").next().unwrap_or(location);
            let last = location.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let is_version = |(at, _): &(usize, &str)| {
                last[at + 1..].starts_with(|it: char| it.is_ascii_digit())
            };
            let end = last.match_indices('-').find(is_version).map_or(last.len(), |(at, _)| at);
            last[..end].trim_end_matches(".git")
        }
    };
    if is_remote(address) {
        // Nothing says what it installs.
        manifest.is_open |= !address.contains("egg=");
        manifest.add(name, Source::Remote, address, span);
    } else if name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        manifest.add(name, Source::Local, address, span);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Manifest {
        let mut manifest = Manifest::new(Ecosystem::Python, None);
        require(&mut manifest, "api/requirements.txt", line, Span::new(0, 0));
        manifest
    }

    #[test]
    fn every_spelling_of_an_include() {
        for line in
            ["-r ../a.txt", "-r../a.txt", "--requirement ../a.txt", "--requirement=../a.txt"]
        {
            assert_eq!(read(line).includes, ["a.txt"], "{line}");
        }
        assert!(read("--require-hashes").includes.is_empty());
    }

    #[test]
    fn an_address_gives_a_name_and_an_origin() {
        for line in [
            "tool @ git+https://git.invalid/team/tool.git@v1 ; os_name == 'posix'",
            "-e git+ssh://git@git.invalid/team/tool.git@fix/bug",
            "--editable=git+https://git.invalid/team/tool#egg=tool",
            "https://git.invalid/team/tool/archive/main.zip",
        ] {
            let found = &read(line).dependencies[0];
            assert_eq!(
                (&*found.name, &*found.origin()),
                ("tool", "git.invalid/team/tool/"),
                "{line}"
            );
        }
        assert_eq!(read("./wheels/my_tool-1.0-py3-none-any.whl").dependencies[0].name, "my_tool");
        assert!(read("-e .[dev]").dependencies.is_empty());
    }
}
