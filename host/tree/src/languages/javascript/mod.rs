//! JavaScript, TypeScript and JSX, parsed by oxc.

mod declarations;
mod expressions;
mod jsx;
mod modules;
mod names;
mod patterns;
mod scan;
mod statements;
mod types;

use std::cell::Cell;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::builder::{Builder, Parts};
use crate::grammar::Grammar;
use crate::limits::MAX_KEPT_ARENA;
use crate::{Field, Flags, Kind, NodeId, ParseError, Span, watchdog};
use lmp_vocabulary::{extension, file_name};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EcmaScript {
    JavaScript,
    TypeScript,
}

impl Grammar for EcmaScript {
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        let dialect = match self {
            Self::JavaScript => SourceType::jsx(),
            Self::TypeScript => typescript_dialect(path),
        };
        parse(text, with_module_kind(dialect, path), test)
    }

    fn is_test_path(&self, path: &str) -> bool {
        let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let marks = |part| matches!(part, "test" | "test-d" | "spec" | "e2e-spec" | "cy" | "bench");
        stem == "test" || stem.split('.').skip(1).any(marks)
    }
}

fn typescript_dialect(path: &str) -> SourceType {
    let name = file_name(path);
    // `styles.d.css.ts` is a declaration file too.
    let is_declaration =
        name.rsplit('.').skip(1).take(2).any(|part| part == "d") && !name.starts_with("d.");
    match &*extension(path) {
        "tsx" => SourceType::tsx(),
        _ if is_declaration => SourceType::d_ts(),
        _ => SourceType::ts(),
    }
}

#[derive(Default)]
struct JavaScript {
    /// Within `declare`, which describes names that exist anyway and so hides none.
    is_ambient: bool,
}

type Js<'s> = Builder<'s, JavaScript>;

thread_local! {
    static ARENA: Cell<Option<Allocator>> = const { Cell::new(None) };
}

fn with_module_kind(dialect: SourceType, path: &str) -> SourceType {
    match &*extension(path) {
        "mjs" | "mts" => dialect.with_module(true),
        _ => dialect.with_unambiguous(true),
    }
}

fn parse(text: &str, dialect: SourceType, test: bool) -> Result<Parts, ParseError> {
    let measure = scan::measure(text, dialect.is_typescript(), dialect.is_jsx())?;
    if measure.is_bounded {
        measure.stack.run(|| parse_here(text, dialect, test))
    } else {
        watchdog::run(text, measure.stack, move |text| parse_here(text, dialect, test))?
    }
}

fn parse_here(text: &str, dialect: SourceType, test: bool) -> Result<Parts, ParseError> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        allow_v8_intrinsics: false,
        enable_ident_hashes: false,
    };
    let mut arena = ARENA.take().unwrap_or_default();
    let parts = {
        let parsed = Parser::new(&arena, text, dialect).with_options(options).parse();
        match first_error(&parsed, text, dialect) {
            Some(error) => Err(error),
            None => flatten(&parsed.program, text, test),
        }
    };
    if arena.capacity() <= MAX_KEPT_ARENA {
        arena.reset();
        ARENA.set(Some(arena));
    }
    parts
}

fn flatten(program: &Program<'_>, text: &str, test: bool) -> Result<Parts, ParseError> {
    let mut js = Js::new(text, test, JavaScript::default());
    js.body(&program.directives, &program.body);
    let shebang = program.hashbang.iter().map(|line| line.span);
    js.parts.comments =
        shebang.chain(program.comments.iter().map(|comment| comment.span)).map(at).collect();
    Ok(js.finish()?)
}

fn first_error(parsed: &ParserReturn<'_>, text: &str, dialect: SourceType) -> Option<ParseError> {
    // The parser also applies some of the compiler's checks, which projects commonly skip for
    // declaration files. It has built a whole tree all the same.
    let skips_checks = dialect.is_typescript_definition() && !parsed.panicked;
    let errors = parsed
        .diagnostics
        .errors()
        .filter(|error| !(skips_checks && error.code.scope.as_deref() == Some("TS")))
        .map(|error| (error.labels.first().map(|label| at(label.span())), error));
    let Some((span, error)) = errors.min_by_key(|(span, _)| span.map(|span| span.start)) else {
        return parsed
            .panicked
            .then(|| ParseError::syntax(text, Span::default(), "the parser gave up", None));
    };
    let span = span.unwrap_or_default();
    let is_annotated = || {
        let (before, rest) = text.split_at_checked(span.start as usize).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let starts = ["type", "import type", "export type", "opaque", "declare", "interface"];
        rest.starts_with([':', '?', '<']) || starts.iter().any(|start| line.starts_with(start))
    };
    let is_flow = parsed.is_flow_language
        || (dialect.is_javascript() && (text.contains("@flow") || is_annotated()));
    let hint = if is_flow { Some(FLOW_HINT) } else { error.help.as_deref() };
    Some(ParseError::syntax(text, span, &error.message, hint))
}

const FLOW_HINT: &str = "this looks like a Flow type annotation, which LMP cannot parse; \
    add the file to `exclude` in .lending-mind/config.toml, or name it .ts if it is TypeScript";

#[inline]
fn at(span: oxc_span::Span) -> Span {
    Span::new(span.start, span.end)
}

impl Js<'_> {
    #[inline]
    fn word(&mut self, kind: Kind, field: Field, span: oxc_span::Span, name: &str) -> NodeId {
        let value = self.intern(at(span), name);
        self.leaf(kind, field, at(span), value)
    }

    #[inline]
    fn identifier(&mut self, field: Field, span: oxc_span::Span, name: &str) -> NodeId {
        self.word(Kind::Identifier, field, span, name)
    }

    #[inline]
    fn declare(&mut self, field: Field, name: &oxc_ast::ast::BindingIdentifier<'_>) -> NodeId {
        let id = self.identifier(field, name.span, &name.name);
        self.flag_node(id, Flags::DECLARES.when(!self.language.is_ambient));
        id
    }

    /// Appends the current node's `Name`, which is its value too.
    fn declare_name(&mut self, name: &oxc_ast::ast::BindingIdentifier<'_>) {
        let id = self.declare(Field::Name, name);
        self.name_after(id);
    }

    /// A node with no children and no value.
    fn bare(&mut self, kind: Kind, field: Field, span: oxc_span::Span) -> NodeId {
        self.leaf(kind, field, at(span), crate::builder::Value::NONE)
    }
}
