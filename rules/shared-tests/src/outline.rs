//! A file's test code, packed small enough to keep as facts.
//!
//! Each node is a byte for its class and one for its field, whose high bits say what follows: its
//! value, its kind and flags, its span, and its children up to a closing byte.

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use crate::blocks::{Block, BlockKind, SkipKind, blocks};
use crate::examples::{Example, examples};
use crate::limits::TEXT_BYTES;
use crate::term::{blend, hash_text};

pub(crate) const CLOSE: u8 = 0xff;
pub(crate) const HAS_VALUE: u8 = 0x80;
pub(crate) const HAS_KIND: u8 = 0x40;
pub(crate) const HAS_SPAN: u8 = 0x80;
pub(crate) const HAS_CHILDREN: u8 = 0x40;

/// Flags of our own, above the tree's 24: a test, a suite, a skip that `tests.skipped` reports,
/// and the title of a test.
pub(crate) const TEST: Flags = Flags(1 << 24);
pub(crate) const SUITE: Flags = Flags(1 << 25);
pub(crate) const PLAINLY_SKIPPED: Flags = Flags(1 << 26);
const TITLE: Flags = Flags(1 << 27);
/// A class whose tests run only under the classes that inherit them.
pub(crate) const ABSTRACT: Flags = Flags(1 << 28);
/// JavaScript's `function*`.
pub(crate) const GENERATOR: Flags = Flags(1 << 29);

const KEPT_FLAGS: [Flags; 7] = [
    Flags::ASYNC,
    Flags::DEFAULT,
    Flags::STATIC,
    Flags::REST,
    Flags::RECEIVER,
    Flags::COMPUTED,
    Flags::OPAQUE,
];

/// The languages that have tests. JavaScript and TypeScript are one.
#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Dialect {
    Script,
    Python,
    Rust,
    Go,
    Java,
    CSharp,
}

/// What a file is to the tests, as far as it shows by itself.
#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Role {
    /// It is test code where the tree says so.
    Plain,
    /// Its path says that all of it serves tests.
    Support,
    /// It looks like a helper of tests, and is one unless other code uses it.
    Apt,
    /// It looks like any other code, but is small enough to keep in case it proves a helper.
    Small,
}

#[derive(Facts)]
pub struct Outline {
    pub role: Role,
    pub dialect: Dialect,
    /// A hash of all its test code.
    pub shape: u64,
    pub has_tests: bool,
    /// The parts that are test code, in a file that also has other code.
    pub parts: Vec<Span>,
    /// Go's `//go:build` line.
    pub constraint: String,
    /// The distinct values, end to end, in the order of their first use.
    pub(crate) words: String,
    pub(crate) nodes: Bytes,
    pub(crate) count: usize,
    pub(crate) examples: Vec<Example>,
}

/// Read in one copy, where a `Vec<u8>` is read byte by byte.
pub(crate) struct Bytes(pub Vec<u8>);

impl Facts for Bytes {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.len().write(out);
        out.extend_from_slice(&self.0);
    }

    fn read(input: &mut &[u8]) -> Self {
        let length = usize::read(input);
        Self(input.split_off(..length).unwrap_or_default().to_vec())
    }
}

impl Outline {
    /// None for a language without tests.
    pub fn of(file: File, role: Role) -> Option<Self> {
        Self::without(file, role, &blocks(file), &[])
    }

    /// The outline of a file that has these blocks, but for some of them, which are in their order.
    pub fn without(file: File, role: Role, found: &[Block], omitted: &[Node]) -> Option<Self> {
        let dialect = match file.language() {
            Language::JavaScript | Language::TypeScript => Dialect::Script,
            Language::Python => Dialect::Python,
            Language::Rust => Dialect::Rust,
            Language::Go => Dialect::Go,
            Language::Java => Dialect::Java,
            Language::CSharp => Dialect::CSharp,
            _ => return None,
        };
        let mut packer = Packer { omitted, ..Packer::default() };
        for block in found {
            let is_plain = block.skip.is_some_and(|skip| {
                skip.kind == SkipKind::Always && !(dialect == Dialect::Rust && skip.has_reason)
            });
            let kind = if block.kind == BlockKind::Test { TEST } else { SUITE };
            packer.mark(block.node, kind | PLAINLY_SKIPPED.when(is_plain));
            packer.mark(block.title, TITLE);
            if dialect == Dialect::Script {
                let generator =
                    block.node.children_in(Field::Argument).find(|it| is_generator(*it));
                generator.into_iter().for_each(|function| packer.mark(function, GENERATOR));
            }
            packer.mark(block.node, ABSTRACT.when(block.is_abstract));
        }
        let is_whole = role != Role::Plain
            || file.is_test()
            || dialect == Dialect::Script && found.iter().any(|block| !block.node.is_test());
        let examples = examples(file);
        for example in &examples {
            packer.shape =
                blend(blend(packer.shape, hash_text(&example.code)), hash_text(&example.output));
        }
        let mut docstrings =
            examples.iter().filter(|_| dialect == Dialect::Python).map(|it| it.span).peekable();
        let mut parts = Vec::new();
        packer.open(file.root(), true);
        for item in file.root().items() {
            let own: Vec<Span> =
                std::iter::from_fn(|| docstrings.next_if(|it| it.start < item.span().end))
                    .collect();
            parts.extend(own.into_iter().filter(|_| !is_whole && !item.is_test()));
            let has_test = || found.iter().any(|block| item.contains(block.node));
            if is_whole || item.is_test() || has_test() {
                packer.pack(item);
                parts.extend((!is_whole).then_some(item.span()));
            } else if item.is(Class::Import) || matches!(item.kind(), Kind::Import | Kind::Use) {
                packer.pack(item);
            }
        }
        packer.nodes.push(CLOSE);
        let mut comments = file.comments().take(8).map(Comment::text);
        let constraint = comments.find_map(|text| text.strip_prefix("//go:build "));
        Some(Self {
            role,
            dialect,
            shape: packer.shape,
            has_tests: !examples.is_empty()
                || found.iter().any(|block| block.kind == BlockKind::Test),
            parts,
            constraint: constraint.unwrap_or_default().trim_ascii().into(),
            words: packer.words,
            nodes: Bytes(packer.nodes),
            count: packer.count,
            examples,
        })
    }

    /// Whether only its users can tell that it is test code.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.role, Role::Apt | Role::Small)
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.count
    }
}

#[derive(Default)]
struct Packer<'a> {
    omitted: &'a [Node],
    nodes: Vec<u8>,
    words: String,
    numbers: Index,
    distinct: usize,
    marks: Index,
    shape: u64,
    count: usize,
}

impl Packer<'_> {
    fn mark(&mut self, node: Node, flags: Flags) {
        self.marks.insert(identity(node), flags.0 as usize);
    }

    fn omits(&self, node: Node) -> bool {
        matches!(node.class(), Class::Call | Class::Function)
            && self.omitted.binary_search(&node).is_ok()
    }

    fn pack(&mut self, top: Node) {
        let mut open = Vec::new();
        let mut next = Some(top);
        loop {
            if let Some(node) = next.filter(|it| !self.omits(*it)) {
                let children = node.children().filter(move |child| is_needed(*child, node));
                let has_children = children.clone().next().is_some();
                (0..holes_before(node)).for_each(|_| self.wildcard());
                self.open(node, has_children);
                open.extend(has_children.then_some(children));
            }
            let Some(children) = open.last_mut() else { return };
            next = children.next();
            if next.is_none() {
                open.pop();
                self.nodes.push(CLOSE);
                self.shape = blend(self.shape, 0);
            }
        }
    }

    fn open(&mut self, node: Node, has_children: bool) {
        let (class, field, kind) = (node.class(), node.field(), node.kind());
        let may_be_marked = matches!(class, Class::Call | Class::Function | Class::Definition)
            || matches!(field, Field::Name | Field::Argument);
        let marks = if may_be_marked { self.marks.get(identity(node)) } else { &[] };
        let marks = marks.iter().fold(0, |all, &mark| all | mark as u32);
        let mut flags = Flags(marks);
        if !matches!(class, Class::Identifier | Class::String | Class::Number)
            && class != Class::Statement
        {
            for flag in KEPT_FLAGS {
                flags = flags | flag.when(node.has(flag));
            }
        }
        let value = node.value().or_else(|| number_format(node));
        let has_kind = flags != Flags::NONE
            || !matches!(
                kind,
                Kind::Identifier
                    | Kind::Literal
                    | Kind::MemberExpression
                    | Kind::CallExpression
                    | Kind::ExpressionStatement
                    | Kind::BlockStatement
                    | Kind::Property
            );
        let has_span = flags.contains(TITLE)
            || matches!(class, Class::Call | Class::Macro | Class::Assert | Class::Throw)
            || matches!(class, Class::Attribute | Class::Function);
        let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        self.nodes.push(class.0 | bit(value.is_some(), HAS_VALUE) | bit(has_kind, HAS_KIND));
        self.nodes.push(field.0 as u8 | bit(has_span, HAS_SPAN) | bit(has_children, HAS_CHILDREN));
        self.shape = blend(
            self.shape,
            u64::from(flags.0) << 16 | u64::from(class.0) << 8 | u64::from(field.0),
        );
        self.count += 1;
        if let Some(value) = value {
            self.word(value);
        }
        if has_kind {
            (kind.0, flags.0).write(&mut self.nodes);
        }
        if has_span {
            (node.span().start, node.span().len()).write(&mut self.nodes);
        }
    }

    fn wildcard(&mut self) {
        self.nodes.extend([Class::Pattern.0 | HAS_KIND, Field::Item.0 as u8]);
        (Kind::Wildcard.0, Flags::NONE.0).write(&mut self.nodes);
        self.shape = blend(self.shape, Kind::Wildcard.0.into());
        self.count += 1;
    }

    /// The number of a word already used, from 1; or 0 and the length of a new one.
    fn word(&mut self, text: &str) {
        let key = hash_text(text);
        self.shape = blend(self.shape, key);
        if let Some(number) = self.numbers.get(key).first() {
            return number.write(&mut self.nodes);
        }
        self.distinct += 1;
        self.numbers.insert(key, self.distinct);
        let start = self.words.len();
        self.words.push_str(&text[..text.floor_char_boundary(TEXT_BYTES)]);
        if text.len() > TEXT_BYTES {
            self.words.extend((0..16).map(|at| char::from(b'a' + (key >> (at * 4)) as u8 % 16)));
        }
        (0_usize, self.words.len() - start).write(&mut self.nodes);
    }
}

fn is_generator(node: Node) -> bool {
    node.is(Class::Function) && {
        let text = node.text().trim_start_matches("async").trim_ascii_start();
        text.strip_prefix("function").is_some_and(|it| it.trim_ascii_start().starts_with('*'))
    }
}

/// The `.2f` of Python's `f"{value:.2f}"`, which the tree leaves out.
fn number_format(node: Node) -> Option<&'static str> {
    let text = node.is(Class::Template).then(|| node.text())?;
    let (field, format) = text.strip_prefix('f')?.trim_matches(['"', '\'']).rsplit_once(':')?;
    format.strip_suffix('}').filter(|it| it.ends_with('f') && field.rfind('{') == Some(0))
}

fn identity(node: Node) -> u64 {
    let span = node.span();
    blend(u64::from(span.start) << 32 | u64::from(span.end), node.class().0.into())
}

/// How many elements `[, second]` or Go's `rows[:2]` passes over before this one. The tree has no
/// nodes for them.
fn holes_before(node: Node) -> usize {
    if node.field() != Field::Item {
        return 0;
    }
    let Some(pattern) =
        node.parent().filter(|it| matches!(it.kind(), Kind::ArrayPattern | Kind::Slice))
    else {
        return 0;
    };
    let offset = node.span().start.saturating_sub(pattern.span().start) as usize;
    let before = pattern.text().get(..offset).unwrap_or_default();
    let mut signs = before.bytes().rev().filter(|sign| !sign.is_ascii_whitespace());
    if pattern.kind() == Kind::Slice {
        return usize::from(signs.take(2).eq(*b":["));
    }
    let commas = signs.clone().take_while(|&sign| sign == b',').count();
    // Unless it is the first, one comma only ends the element before it.
    if signs.nth(commas) == Some(b'[') { commas } else { commas.saturating_sub(1) }
}

/// Leaves out most types, and the names that their parent's value repeats.
fn is_needed(child: Node, parent: Node) -> bool {
    match child.field() {
        Field::TypeParameter => false,
        Field::Type => match parent.class() {
            Class::Parameter => parent.has(Flags::RECEIVER),
            Class::Function | Class::Signature | Class::Cast | Class::Assignment => false,
            _ => true,
        },
        Field::Property | Field::Key => {
            parent.has(Flags::COMPUTED) || parent.value().is_none() || child.is(Class::Number)
        }
        _ => true,
    }
}
