//! The comments and attributes that linters, type checkers and coverage tools obey.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, words};

pub struct Directive {
    pub tool: &'static str,
    /// One empty code stands for all.
    pub codes: Vec<&'static str>,
    pub span: Span,
    /// It says why.
    pub has_reason: bool,
}

/// Every directive in a comment holds one of these.
pub const SIGNS: [&str; 18] = [
    "disable",
    "ignore",
    "@ts-",
    "noqa",
    "nosec",
    "no cover",
    "nosemgrep",
    "nosonar",
    "$flow",
    "nolint",
    "skip-file",
    "nopmd",
    "pyright:",
    "mypy:",
    "/* eslint ",
    "checkstyle:",
    "noinspection",
    "no branch",
];

/// Fewer are another tool's directive, or "TODO fix".
const MIN_REASON_WORDS: usize = 3;

/// How each starts, longer ones first, and whether codes follow.
const COMMENTS: [(&str, bool); 51] = [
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
    ("pylint: skip-file", false),
    ("nolint", true),
    ("lint:file-ignore", true),
    ("lint:ignore", true),
    ("NOPMD", false),
    ("pragma warning disable", true),
    ("nullable disable", false),
    ("shellcheck disable", true),
    ("#nosec", false),
    ("pragma: no branch", false),
    ("node:coverage ignore", false),
    ("node:coverage disable", false),
    ("CHECKSTYLE:OFF", false),
    ("noinspection", true),
    ("ReSharper disable", false),
    ("revive:disable", false),
    ("mypy: allow-untyped-defs", false),
    ("mypy: no-strict-optional", false),
];

pub fn all(file: File) -> Vec<Directive> {
    let attributes = file.triggered().filter_map(Node::to::<Attribute>);
    let mut directives: Vec<_> = attributes.flat_map(in_attribute).collect();
    for comment in file.comments().filter(|_| file.language() != Language::Rust) {
        // Python stacks them: `# type: ignore  # noqa`.
        let parts = if file.language() == Language::Python { usize::MAX } else { 1 };
        directives
            .extend(comment.body().splitn(parts, '#').filter_map(|part| in_comment(part, comment)));
    }
    directives
}

fn in_comment(text: &'static str, comment: Comment) -> Option<Directive> {
    if let Some(directive) = inline_setting(text, comment) {
        return Some(directive);
    }
    let (tool, has_codes, rest) = COMMENTS.iter().find_map(|&(tool, has_codes)| {
        let rest = strip_loosely(text, tool)?;
        let is_whole = !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '-');
        (is_whole && !rest.trim_ascii().starts_with("stop")).then_some((tool, has_codes, rest))
    })?;
    // For these, what follows a space is a remark, not a code.
    let needs_mark = tool.contains(": ") || matches!(tool, "noqa" | "nolint");
    let list =
        rest.strip_prefix([':', '=', '[']).or((!needs_mark).then_some(rest)).filter(|_| has_codes);
    let list = list
        .unwrap_or_default()
        .split("--")
        .next()?
        .split("//")
        .next()?
        .split([']', ':', '#'])
        .next()?;
    let names = list.split(',').filter_map(|code| code.split_ascii_whitespace().next());
    let mut codes: Vec<_> = names.map(|code| code.trim_matches('"')).collect();
    if codes.is_empty() {
        codes.push("");
    }
    let is_part =
        |word: &&str| codes.iter().chain([&tool]).any(|it| words(it).any(|it| it == *word));
    let remark = words(comment.body()).filter(|word| !is_part(word));
    let has_reason = remark.count() >= MIN_REASON_WORDS;
    Some(Directive { tool, codes, span: comment.span(), has_reason })
}

/// A rule that a file turns off for itself: `eslint eqeqeq: "off"`, `pyright: reportAny=false`.
fn inline_setting(text: &'static str, comment: Comment) -> Option<Directive> {
    let (tool, rest) = ["eslint ", "pyright:"]
        .into_iter()
        .find_map(|tool| Some((tool.trim_ascii_end(), text.trim_ascii().strip_prefix(tool)?)))?;
    let settings = rest.split(',').filter_map(|it| it.split_once([':', '=']));
    let is_off = |level: &str| matches!(words(level).next(), Some("off" | "0" | "false" | "none"));
    let off = settings.filter(|(_, level)| is_off(level));
    let codes: Vec<_> = off.map(|(name, _)| name.trim_matches([' ', '"'])).collect();
    (!codes.is_empty()).then(|| Directive { tool, codes, span: comment.span(), has_reason: false })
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
    let span = attribute.span();
    let is_remark = |it: Comment| {
        !it.text().starts_with("///")
            && !it.text().starts_with("/**")
            && words(it.body()).count() >= MIN_REASON_WORDS
    };
    let has_reason = attribute
        .comment_after()
        .into_iter()
        .chain(attribute.comments_before().take(1))
        .any(is_remark)
        || attribute
            .find(&[Class::Pair])
            .any(|it| matches!(it.value(), Some("reason" | "Justification" | "justification")));
    if attribute.language() != Language::Rust {
        let texts = attribute.find(&[Class::String]).filter(|it| {
            it.parent().is_some_and(|it| !it.is(Class::Pair) || it.value() == Some("value"))
        });
        let mut codes: Vec<_> =
            texts.filter_map(Node::string).map(|it| if it == "all" { "" } else { it }).collect();
        // C# names a category first.
        codes.drain(..usize::from(attribute.name() == "SuppressMessage" && codes.len() > 1));
        codes.extend(codes.is_empty().then_some(""));
        return vec![Directive { tool: attribute.name(), codes, span, has_reason }];
    }
    let lists: Vec<Node> = match attribute.name() {
        "cfg_attr" => attribute.arguments().skip(1).collect(),
        _ => attribute.child(Field::Value).into_iter().collect(),
    };
    let directives = lists.into_iter().filter_map(|list| {
        let tool = list.value().filter(|name| matches!(*name, "allow" | "expect"))?;
        let lints = list.children_in(Field::Argument).filter(|lint| !lint.is(Class::Pair));
        Some(Directive { tool, codes: lints.map(Node::text).collect(), span, has_reason })
    });
    directives.collect()
}

/// How much a directive silences.
#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Reach {
    /// One named finding, in one place.
    Narrow,
    /// One named type error, in one place.
    OneType,
    /// One named finding, in much code; or any finding of a linter, on one line.
    Wide,
    /// Any type error on one line.
    Types,
    /// One named type error, in a whole file.
    TypesOfAFile,
    /// All that a tool would say of a file or an item.
    Everything,
}

impl Directive {
    pub fn reach(&self, code: &str) -> Reach {
        const OF_A_FILE: [&str; 16] = [
            "eslint",
            "pyright:",
            "mypy: no-strict-optional",
            "eslint-disable",
            "oxlint-disable",
            "tslint:disable",
            "deno-lint-ignore-file",
            "biome-ignore-all",
            "@ts-nocheck",
            "ruff: noqa",
            "flake8: noqa",
            "mypy: ignore-errors",
            "mypy: disable-error-code",
            "pylint: skip-file",
            "nullable disable",
            "lint:file-ignore",
        ];
        /// Words in the codes of what a library or a style gives rise to.
        static NO_FAULTS: Words = Words::new(
            "import imports unknown unused private stub stubs override missing untyped unnecessary deprecated",
        );
        let is_of_a_file = OF_A_FILE.contains(&self.tool) || self.span.text().starts_with("#![");
        let is_of_an_item =
            matches!(self.tool, "SuppressWarnings" | "pragma warning disable" | "no_type_check");
        match code {
            "warnings" | "clippy::all" => Reach::Everything,
            "" | "all" if is_of_a_file || is_of_an_item => Reach::Everything,
            "" if matches!(self.tool, "@ts-ignore" | "type: ignore" | "pyright: ignore") => {
                Reach::Types
            }
            // It fails once the error is gone, as a code would.
            "" if self.tool == "@ts-expect-error" => Reach::OneType,
            "unchecked" | "rawtypes" => Reach::OneType,
            _ if code.starts_with("CS86") => Reach::OneType,
            _ if matches!(self.tool, "type: ignore" | "pyright: ignore")
                && !code.contains("mport") =>
            {
                Reach::OneType
            }
            _ if is_of_a_file
                && (self.tool.starts_with("pyright") || self.tool.starts_with("mypy"))
                && !NO_FAULTS.in_name(code) =>
            {
                Reach::TypesOfAFile
            }
            "" | "all" => Reach::Wide,
            _ if is_of_a_file => Reach::Wide,
            _ => Reach::Narrow,
        }
    }
}
