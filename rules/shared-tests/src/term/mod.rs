//! Values as a run knows them: literals, and calls of code that it cannot see.

mod number;
mod operator;
mod pattern;
mod render;
mod usual;

use std::ops::Deref;

use crate::limits::WALK;

pub use number::parse_number;
pub use usual::on_usual_machine;

/// The type of a record whose fields can also be read by position.
pub const TUPLE: &str = "tuple";
/// The field of a mock that lists the arguments of each call.
pub const CALLS: &str = "call_list";
/// The fields of a mock that say how often it was called, and with which arguments.
pub const CALL_COUNT: &str = "call_count";
pub const CALL_ARGS: &str = "call_args";
/// The operator for what `Promise.allSettled` reports of one call.
pub const SETTLED: &str = "settled";
/// The condition of a test whose class no runner collects by itself. Its owner is that class.
pub const RUN_BY_OTHERS: &str = "other code runs it";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Number,
    Text,
    Bool,
    Null,
    Regex,
    List,
    /// Its parts are keywords; its text is its type, if it names one.
    Record,
    /// A named argument or field.
    Keyword,
    /// A name from outside the test code. Its one part, which is not hashed, names its module.
    Name,
    Module,
    Member,
    /// The callee, then the arguments.
    Call,
    Operator,
    /// A function of the test code.
    Closure,
    /// A class of the test code.
    Class,
    /// An object of such a class.
    Instance,
    /// Any element of its part.
    Each,
    /// The error that its part raises or returns.
    Thrown,
    /// A mock object or function.
    Double,
    /// `expect(part)`, waiting for its matcher. Its text is the modifier so far.
    Subject,
    /// A wildcard, which may name a type.
    Any,
    /// Its part, within the tolerance that is its number.
    Near,
}

/// A value. Terms are equal when they were made in the same way. They are never freed.
#[derive(Clone, Copy)]
pub struct Term(&'static Parts);

#[derive(Clone, Copy)]
pub struct Parts {
    pub op: Op,
    pub text: &'static str,
    pub parts: &'static [Term],
    pub number: f64,
    pub hash: u64,
    /// A hash of its literals alone, which a renaming leaves as it is.
    pub literals: u32,
    /// A hash of all but its literals.
    pub form: u32,
    /// Where the run keeps a closure, class or instance.
    pub(crate) slot: u32,
    /// The key of a dictionary's entry, if that is no plain name; or the pattern that a text was.
    key: Option<Term>,
    /// It is made of literals alone.
    pub is_data: bool,
    /// It was this when last seen, but other code may have changed it since.
    pub is_volatile: bool,
}

/// One hash from two; their order matters.
pub fn blend(state: u64, value: u64) -> u64 {
    let mixed = (state.rotate_left(23) ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

pub fn hash_text(text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    let last = rest.iter().fold(text.len() as u64, |word, &byte| word << 8 | u64::from(byte));
    words.iter().fold(blend(7, last), |state, word| blend(state, u64::from_le_bytes(*word)))
}

/// `assert_equal`, `assertEqual` and `AssertEqual` are one name.
pub fn fold_case(name: &str) -> String {
    let letters = name.bytes().take(48).filter(|byte| byte.is_ascii_alphanumeric());
    letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

impl Deref for Term {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Term {
    pub fn new(op: Op, text: &'static str, parts: &[Self]) -> Self {
        Self::make(op, text, parts, 0.0)
    }

    fn make(op: Op, text: &'static str, parts: &[Self], number: f64) -> Self {
        let own = match op {
            // Beyond this a float no longer tells whole numbers apart.
            Op::Number if text.len() > 15 && !text.contains('.') => hash_text(text),
            Op::Number => number::hash(number),
            Op::Record | Op::Call | Op::Near => 0,
            _ => hash_text(text),
        };
        let is_literal = matches!(op, Op::Number | Op::Text | Op::Bool | Op::Null | Op::Regex);
        let mut hash = blend(op as u64, own);
        let (mut literals, mut form) =
            (if is_literal && op != Op::Null { hash as u32 } else { 0 }, hash);
        let mut is_data =
            is_literal || matches!(op, Op::List | Op::Record | Op::Keyword | Op::Near);
        for part in parts.iter().filter(|_| !matches!(op, Op::Name | Op::Double)) {
            // The order of named fields and arguments says nothing.
            if part.op == Op::Keyword {
                hash = hash.wrapping_add(part.hash);
                form = form.wrapping_add(part.form.into());
            } else {
                hash = blend(hash, part.hash);
                form = blend(form, part.form.into());
            }
            literals = literals.wrapping_add(part.literals);
            is_data &= part.is_data;
        }
        let form = if is_data { 0 } else { form as u32 };
        let is_volatile = parts.iter().any(|part| part.is_volatile);
        let parts = if parts.is_empty() { &[][..] } else { parts.to_vec().leak() };
        Self::keep(Parts {
            op,
            text,
            parts,
            number,
            hash,
            literals,
            form,
            slot: 0,
            key: None,
            is_data,
            is_volatile,
        })
    }

    fn keep(parts: Parts) -> Self {
        Self(Box::leak(Box::new(parts)))
    }

    pub fn number(value: f64) -> Self {
        Self::make(Op::Number, "", &[], value)
    }

    pub(crate) fn numeral(text: &'static str) -> Self {
        Self::make(Op::Number, text, &[], parse_number(text).unwrap_or_default())
    }

    pub(crate) fn string(text: &'static str) -> Self {
        Self::new(Op::Text, text, &[])
    }

    pub fn boolean(value: bool) -> Self {
        Self::new(Op::Bool, if value { "true" } else { "false" }, &[])
    }

    pub fn null() -> Self {
        Self::new(Op::Null, "null", &[])
    }

    pub(crate) fn list(items: &[Self]) -> Self {
        Self::new(Op::List, "", items)
    }

    pub(crate) fn name(name: &'static str) -> Self {
        Self::new(Op::Name, name, &[])
    }

    pub(crate) fn keyword(name: &'static str, value: Self) -> Self {
        Self::new(Op::Keyword, name, &[value])
    }

    pub(crate) fn thrown(self) -> Self {
        let is_error = self.op == Op::Thrown || self.is_operator("collected");
        if is_error { self } else { Self::new(Op::Thrown, "", &[self]) }
    }

    pub(crate) fn near(self, tolerance: f64) -> Self {
        Self::make(Op::Near, "", &[self], tolerance)
    }

    pub(crate) fn call(callee: Self, arguments: &[Self]) -> Self {
        Self::new(Op::Call, callee.text, &[&[callee], arguments].concat())
    }

    pub(crate) fn in_slot(self, slot: usize) -> Self {
        Self::keep(Parts { slot: slot as u32, ..*self })
    }

    pub(crate) fn with_key(self, key: Option<Self>) -> Self {
        if key.is_some() { Self::keep(Parts { key, ..*self }) } else { self }
    }

    pub(crate) fn key(self) -> Self {
        self.key.unwrap_or_else(|| Self::string(self.text))
    }

    pub(crate) fn volatile(self) -> Self {
        let needs_mark = !self.is_volatile && (self.is_data || self.is_container());
        if needs_mark { Self::keep(Parts { is_volatile: true, ..*self }) } else { self }
    }

    pub(crate) fn is_same_evaluation(self, other: Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }

    pub fn is_container(self) -> bool {
        matches!(self.op, Op::List | Op::Record)
    }

    /// A literal that nothing can have changed.
    pub fn is_fixed(self) -> bool {
        self.is_data && !self.is_volatile
    }

    pub fn is_operator(self, operator: &str) -> bool {
        self.op == Op::Operator && self.text == operator
    }

    pub fn as_number(self) -> Option<f64> {
        (self.op == Op::Number).then_some(self.number)
    }

    pub fn part(self, index: usize) -> Option<Self> {
        self.parts.get(index).copied()
    }

    /// The arguments of a call, or the parts of anything else.
    pub fn arguments(self) -> &'static [Self] {
        self.parts.get(usize::from(self.op == Op::Call)..).unwrap_or_default()
    }

    /// The value of a named argument or field.
    pub fn get(self, name: &str) -> Option<Self> {
        let mut named = self.parts.iter().rev();
        named.find(|part| part.op == Op::Keyword && part.text == name)?.part(0)
    }

    /// What a method is called on, or a field is read from.
    pub fn receiver(self) -> Option<Self> {
        let member = if self.op == Op::Call { self.part(0)? } else { self };
        member.part(0).filter(|_| member.op == Op::Member)
    }

    /// The name of the module or object that a name, field or called function belongs to.
    pub fn owner(self) -> &'static str {
        let named = if self.op == Op::Call { self.parts[0] } else { self };
        named.part(0).filter(|_| matches!(named.op, Op::Name | Op::Member)).map_or("", |it| it.text)
    }

    /// It, and what it was derived from: `a.b().c`, `a.b()`, `a.b`, `a`. Arguments are left aside.
    pub fn spine(self) -> impl Iterator<Item = Self> + Clone {
        let inner = |term: &Self| match term.op {
            Op::Call | Op::Member | Op::Operator | Op::Thrown | Op::Each | Op::Subject => {
                term.part(0)
            }
            _ => None,
        };
        std::iter::successors(Some(self), inner).take(WALK)
    }

    /// It and the terms within it.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        let mut waiting = vec![self];
        let next = move || {
            let term = waiting.pop()?;
            if !matches!(term.op, Op::Name | Op::Double) {
                waiting.extend(term.parts.iter().take(WALK).rev());
            }
            Some(term)
        };
        std::iter::from_fn(next).take(WALK)
    }

    pub fn holds(self, other: Self) -> bool {
        self.walk().any(|term| term == other)
    }

    /// It, with one term in the place of another.
    pub fn replaced(self, old: Self, new: Self, depth: usize) -> Self {
        if self == old {
            return new;
        }
        if depth == 0
            || !matches!(self.op, Op::Call | Op::Member | Op::Operator)
            || self.parts.len() > 4
        {
            return self;
        }
        let parts: Vec<Self> =
            self.parts.iter().map(|part| part.replaced(old, new, depth - 1)).collect();
        Self::new(self.op, self.text, &parts)
    }

    /// A field or element, looked up if this is a literal that has it.
    pub fn member(self, name: &'static str) -> Self {
        if self.op == Op::Member && self.text == CALLS && parse_number(name).is_some() {
            return self.parts[0].member(CALL_ARGS);
        }
        let index = parse_number(name).filter(|_| self.op == Op::List && !self.has_spread());
        let found = match index {
            Some(index) if index < 0.0 => self.part((self.parts.len() as f64 + index) as usize),
            Some(index) => self.part(index as usize),
            None if self.op == Op::Record && self.text == TUPLE => {
                self.get(name).or_else(|| self.part(parse_number(name)? as usize)?.part(0))
            }
            None if self.is_container() => self.get(name),
            None if self.is_operator(SETTLED) && name == "value" => self.part(0),
            None if self.is_operator(SETTLED) && name == "reason" => self.part(0).map(Self::thrown),
            // `Point(x=1).x`, as in a row that is a data class.
            None if self.op == Op::Instance => self.get(name).map(Self::volatile),
            None => None,
        };
        match found {
            Some(value) if self.is_volatile => value.volatile(),
            Some(value) => value,
            None => Self::new(Op::Member, name, &[self]),
        }
    }

    pub fn element(self, index: usize) -> Self {
        self.member(number::format(index as f64).leak())
    }

    pub(crate) fn has_spread(self) -> bool {
        self.parts.iter().any(|part| part.is_operator("..."))
    }

    /// A literal as it reads within a string.
    pub(crate) fn as_text(self) -> Option<&'static str> {
        match self.op {
            Op::Text | Op::Bool => Some(self.text),
            Op::Number => Some(number::format(self.number).leak()),
            _ => None,
        }
    }
}

/// The last segment of a module's path, without a file's extension: `cart` for `../cart/index.js`.
pub fn stem(module: &str) -> &str {
    let mut segments = module.rsplit(['/', '.', ':']).filter(|segment| {
        !matches!(*segment, "" | "js" | "ts" | "jsx" | "tsx" | "mjs" | "cjs" | "index" | "*")
    });
    segments.next().unwrap_or_default()
}
