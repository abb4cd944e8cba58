//! The comments and attributes that linters, type checkers and coverage tools obey.

use lmp_rule::prelude::*;

pub struct Directive {
    pub tool: &'static str,
    /// One empty code stands for all.
    pub codes: Vec<&'static str>,
    pub span: Span,
}

/// Every directive in a comment holds one of these.
pub const SIGNS: [&str; 9] =
    ["disable", "ignore", "@ts-", "noqa", "nosec", "no cover", "nosemgrep", "nosonar", "$flow"];

/// How each starts, longer ones first, and whether codes follow.
const COMMENTS: [(&str, bool); 33] = [
    ("eslint-disable-next-line", true),
    ("eslint-disable-line", true),
    ("eslint-disable", true),
    ("oxlint-disable-next-line", true),
    ("oxlint-disable-line", true),
    ("oxlint-disable", true),
    ("tslint:disable", false),
    ("biome-ignore-all", true),
    ("biome-ignore-start", true),
    ("biome-ignore", true),
    ("deno-lint-ignore-file", true),
    ("deno-lint-ignore", true),
    ("@ts-ignore", false),
    ("@ts-expect-error", false),
    ("@ts-nocheck", false),
    ("$FlowFixMe", false),
    ("istanbul ignore", false),
    ("c8 ignore", false),
    ("v8 ignore", false),
    ("noqa", true),
    ("ruff: noqa", true),
    ("flake8: noqa", true),
    ("type: ignore", true),
    ("pyright: ignore", true),
    ("ty: ignore", true),
    ("pyre-ignore", false),
    ("mypy: ignore-errors", false),
    ("mypy: disable-error-code", true),
    ("pylint: disable", true),
    ("pragma: no cover", false),
    ("nosec", false),
    ("nosemgrep", false),
    ("NOSONAR", false),
];

pub fn all(file: File) -> Vec<Directive> {
    if file.language() == Language::Rust {
        return file.triggered().filter_map(Node::to::<Attribute>).flat_map(in_attribute).collect();
    }
    let mut directives = Vec::new();
    for comment in file.comments() {
        // Python stacks them: `# type: ignore  # noqa`.
        let parts = if file.language() == Language::Python { usize::MAX } else { 1 };
        directives.extend(
            comment.body().splitn(parts, '#').filter_map(|part| in_comment(part, comment.span())),
        );
    }
    directives
}

fn in_comment(text: &'static str, span: Span) -> Option<Directive> {
    let (tool, has_codes, rest) = COMMENTS.iter().find_map(|&(tool, has_codes)| {
        let rest = strip_loosely(text, tool)?;
        let is_whole = !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '-');
        (is_whole && !rest.trim_ascii().starts_with("stop")).then_some((tool, has_codes, rest))
    })?;
    let is_python = tool.contains(':') || tool == "noqa";
    let list =
        rest.strip_prefix([':', '=', '[']).or((!is_python).then_some(rest)).filter(|_| has_codes);
    let list = list.unwrap_or_default().split("--").next()?.split([']', ':']).next()?;
    let names = list.split(',').filter_map(|code| code.split_ascii_whitespace().next());
    let mut codes: Vec<_> = names.map(|code| code.trim_matches('"')).collect();
    if codes.is_empty() {
        codes.push("");
    }
    Some(Directive { tool, codes, span })
}

/// Strips a prefix whatever its case and spacing, as the tools do.
fn strip_loosely<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut rest = text;
    for wanted in prefix.bytes().filter(|byte| *byte != b' ') {
        rest = rest.trim_ascii_start();
        rest = rest.get(1..).filter(|_| rest.as_bytes()[0].eq_ignore_ascii_case(&wanted))?;
    }
    Some(rest)
}

fn in_attribute(attribute: Attribute) -> Vec<Directive> {
    let lists: Vec<Node> = match attribute.name() {
        "cfg_attr" => attribute.arguments().skip(1).collect(),
        _ => attribute.child(Field::Value).into_iter().collect(),
    };
    let directives = lists.into_iter().filter_map(|list| {
        let tool = list.value().filter(|name| matches!(*name, "allow" | "expect"))?;
        let lints = list.children_in(Field::Argument).filter(|lint| !lint.is(Class::Pair));
        Some(Directive { tool, codes: lints.map(Node::text).collect(), span: attribute.span() })
    });
    directives.collect()
}
