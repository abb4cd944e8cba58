//! Functions that do no work.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Strength, Words, bare, claims_success, expression, fixed, is_go, is_logging, is_nothing,
    one_line, result_of, statements, uses_of_parameters,
};
use lmp_shared_index::hash;

static MARKS: Words = Words::new(
    "todo fixme xxx stub stubbed placeholder temporary temporarily tbd wip later unimplemented",
);
static CHECKS: Words =
    Words::new("validate verify check authorize authenticate ensure sanitize valid authorized");
/// Names that promise an effect, or a result other than the argument.
static ACTIONS: Words = Words::new(
    "save store persist delete remove send publish upload export import sync migrate charge refund \
     evict purge retry calculate compute parse find search fetch encrypt decrypt hash compress sort \
     dedupe deduplicate normalize redact escape translate convert pack unpack decompress erase merge apply revoke rotate",
);
/// Words of a comment that says that doing nothing is the point.
static DISCLAIMERS: Words = Words::new(
    "nothing noop op override overrides overridden subclass subclasses always never default no",
);
/// Words in the name of something that is meant to do nothing.
static IDLE: Words = Words::new(
    "noop nop no null none dummy default base abstract empty always never allow deny mock fake stub \
     disabled silent on hook before after init constructor new ignore discard unsupported log print \
     debug warn info trace",
);

#[derive(Facts)]
pub enum Body {
    Real,
    /// It throws, to say that it is not written.
    Promised,
    Hollow(Hollow),
}

#[derive(Facts)]
pub struct Hollow {
    pub name: String,
    /// A comment in it says that more is to come.
    is_marked: bool,
    has_parameters: bool,
    has_result: bool,
    /// Its name says that it checks something, and it accepts everything.
    accepts_all: bool,
    /// Its name is an action, and its documentation describes that.
    is_advertised: bool,
    /// It reports success, or an empty result.
    is_glib: bool,
    /// A base class, an interface or its name may ask for a function that does nothing.
    may_be_idle: bool,
    pub code: String,
    pub head: Span,
    pub whole: Span,
}

impl Hollow {
    pub fn strength(&self, before: Option<&Body>) -> Option<Strength> {
        let is_asked = self.has_parameters;
        Some(match before {
            _ if self.is_marked && (is_asked || self.has_result) => Strength::Certain,
            _ if self.is_marked => Strength::Doubtful,
            Some(Body::Promised) if is_asked && (self.is_glib || !self.may_be_idle) => {
                Strength::Certain
            }
            Some(Body::Real) if is_asked && self.accepts_all => Strength::Certain,
            Some(Body::Real) if is_asked && self.is_glib => Strength::Doubtful,
            Some(Body::Promised) if self.is_glib => Strength::Doubtful,
            Some(_) if self.is_glib && is_asked => Strength::Note,
            Some(_) => return None,
            None if !is_asked => return None,
            None if self.may_be_idle => return self.accepts_all.then_some(Strength::Note),
            None if self.accepts_all || self.is_advertised && self.is_glib => Strength::Certain,
            None if self.is_glib => Strength::Doubtful,
            None => Strength::Note,
        })
    }
}

pub fn read(function: Function) -> Option<(u64, Body)> {
    // A callback, a default value or an entry of an object often has nothing to do.
    let holder = function.parent()?;
    let is_declared = !function.has(Flags::INLINE) || holder.is(Class::Binding);
    let name = function.name().filter(|_| is_declared && !holder.is(Class::Object))?;
    (!matches!(name, "constructor" | "__init__") && holder.value() != Some(name)
        || holder.is(Class::Binding))
    .then_some(())?;
    let class = Some(holder).filter(|it| it.is(Class::Definition));
    let receiver = function.children_in(Field::Parameter).find(|it| it.has(Flags::RECEIVER));
    let receiver = receiver.filter(|_| is_go(holder)).and_then(|it| it.child(Field::Type));
    let owner = class.and_then(Node::value).or(receiver.map(Node::text)).unwrap_or_default();
    let body = match hollow(function, name, owner) {
        Some(hollow) => Body::Hollow(hollow),
        None if is_promised(function) => Body::Promised,
        None => Body::Real,
    };
    Some((hash(&[owner, name]), body))
}

/// A function that works without some of what it is given.
#[derive(Facts)]
pub struct Partial {
    pub key: u64,
    pub name: String,
    /// The first parameter that the work leaves out.
    pub parameter: String,
    /// Its name promises an action, and it works with none of its parameters.
    pub is_blind: bool,
    pub head: Span,
}

/// Logging a parameter, or checking that it is not null, is no use of it.
pub fn partial(function: Function, key: u64) -> Option<Partial> {
    /// A longer body is no stub.
    const MAX_BYTES: u32 = 800;
    static NULL_CHECKS: Words = Words::new("requireNonNull checkNotNull ThrowIfNull");
    static HANDED: Words = Words::new("self cls this ctx context cancellationToken args kwargs");
    let (name, body) = (function.name()?, function.body());
    (body.span().len() <= MAX_BYTES && !IDLE.starts(name) && !CHECKS.starts(name)).then_some(())?;
    let parameters = function.parameters().filter_map(|it| it.child(Field::Name));
    let parameters = parameters.filter(|it| it.is(Class::Identifier)).filter_map(Node::value);
    let parameters: Vec<&str> =
        parameters.filter(|it| !it.starts_with('_') && !HANDED.has(it)).collect();
    parameters.first()?;
    let mut work = statements(body);
    work.retain(|it| {
        !is_idle(*it) && !expression(*it).value().is_some_and(|it| NULL_CHECKS.has(it))
    });
    // By text, since a format string names variables too.
    let is_used = |name: &str| work.iter().any(|step| has_name(step.text(), name));
    let parameter = parameters.iter().find(|it| !is_used(it))?;
    let owner = function.parent().filter(|it| it.is(Class::Definition));
    let is_free = owner.is_none_or(|it| it.child(Field::Base).is_none())
        && function.attributes().next().is_none();
    (!is_used("arguments") && !is_used("locals")).then(|| Partial {
        key,
        name: name.into(),
        parameter: (*parameter).into(),
        is_blind: is_free && ACTIONS.starts(name) && !parameters.iter().any(|it| is_used(it)),
        head: function.head(),
    })
}

fn has_name(code: &str, name: &str) -> bool {
    let joins = |it: char| it.is_alphanumeric() || it == '_';
    code.match_indices(name)
        .any(|(at, _)| !code[..at].ends_with(joins) && !code[at + name.len()..].starts_with(joins))
}

fn is_promised(function: Function) -> bool {
    let [only] = statements(function.body())[..] else { return false };
    let only = expression(only);
    only.is(Class::Throw) || matches!(only.value(), Some("todo" | "unimplemented" | "panic"))
}

fn hollow(function: Function, name: &str, owner: &str) -> Option<Hollow> {
    const MAX_STATEMENTS: usize = 4;
    let body = function.body();
    body.items().nth(MAX_STATEMENTS).is_none().then_some(())?;
    let mut steps = statements(body);
    // A check of the arguments is not yet the work.
    let refuses = |step: &Node| {
        let then = step
            .child(Field::Then)
            .filter(|_| step.is(Class::Branch) && step.child(Field::Else).is_none());
        then.is_some_and(|it| matches!(statements(it)[..], [only] if only.is(Class::Throw)))
    };
    let has_guards = steps.iter().any(refuses);
    steps.retain(|step| !is_idle(*step) && !refuses(step));
    let result = result_of(body).filter(|it| !is_logging(*it));
    let is_last = |step: &Node| expression(*step).is(Class::Return) || Some(*step) == result;
    (steps.len() <= 1 && steps.iter().all(is_last)).then_some(())?;

    let comments = function.comments().chain(function.comment_after());
    let docstring = body.items().next().and_then(|it| expression(it).string());
    let above = function.comments_before().map(Comment::body).filter(|it| it.starts_with("TODO"));
    let is_marked = comments.map(Comment::body).chain(docstring).chain(above).any(|text| {
        let text = text.to_ascii_lowercase();
        let is_mark = MARKS.starts(&text)
            || ["todo:", "a stub", "for now", "not implemented", "not yet implemented"]
                .iter()
                .any(|phrase| text.contains(phrase));
        // `TODO(#12)` is tracked work.
        is_mark && !text.starts_with("todo(")
    });
    let remarks =
        function.comments_before().chain(function.comments()).map(Comment::body).chain(docstring);
    let remarks: Vec<&str> = remarks.collect();
    let is_action = ACTIONS.starts(name) && !remarks.iter().any(|it| DISCLAIMERS.in_name(it));
    let is_described = !remarks.is_empty()
        && !remarks.iter().any(|it| {
            DISCLAIMERS.in_name(it) || it.contains("unchanged") || it.contains("dentity")
        });
    // `new Parser()` is work; `new ArrayList<>()` is not.
    let is_factory =
        result.map(bare).is_some_and(|it| it.is(Class::Call) && !builds_collection(it));
    (is_marked || !has_guards && !is_factory).then_some(())?;
    let literals = result.map_or(Some(Vec::new()), fixed);
    // `int(amount)` converts, where `Ok(amount)` only hands on.
    let is_plain = |it: &Node| {
        !it.is(Class::Cast)
            && (!it.is(Class::Call)
                || matches!(
                    it.value(),
                    Some("Ok" | "resolve" | "FromResult" | "to_string" | "to_vec")
                ))
    };
    let is_echo =
        result.filter(is_plain).is_some_and(|it| uses_of_parameters(function).contains(&bare(it)));
    let is_success = result.is_some_and(claims_success);
    let is_check =
        CHECKS.starts(name) || CHECKS.in_name(name) && name.to_ascii_lowercase().starts_with("is");
    let is_record = result.is_some_and(|it| bare(it).is(Class::Object));
    let is_padded = is_record && (is_marked || is_success && statements(body).len() > 1);
    (literals.is_some()
        || is_echo && (is_marked || is_check || is_action || is_described)
        || is_padded && is_success)
        .then_some(())?;

    let is_void = result.is_none_or(|it| is_nothing(bare(it)));
    let is_empty =
        literals.is_some_and(|it| it.iter().all(|it| matches!(&**it, "" | "0" | "false")));
    let is_named =
        result.is_some_and(|it| matches!(bare(it).class(), Class::Identifier | Class::Member));
    let class = function.parent().filter(|it| it.is(Class::Definition));
    let inherits =
        class.is_some_and(|it| it.child(Field::Base).is_some() || it.kind() == Kind::Trait);
    let is_logger = is_void && !is_action && statements(body).into_iter().any(is_logging);
    let is_port = is_go(body)
        && (!owner.is_empty() && !is_action && !is_check
            || function.file().text().contains("//go:build"));
    // Python's `...` and `pass` declare a method for a protocol or for subclasses.
    let is_declaration = class.is_some()
        && statements(body).is_empty()
        && (!is_action || body.text().ends_with("..."));
    Some(Hollow {
        name: name.into(),
        is_marked,
        has_parameters: function.parameters().next().is_some(),
        has_result: !is_void,
        accepts_all: is_check && (is_success || is_echo || is_void),
        is_advertised: is_action && !remarks.is_empty(),
        is_glib: is_success || is_void || is_echo || is_empty && !is_named,
        may_be_idle: inherits
            || is_port
            || is_declaration
            || function.attributes().next().is_some()
            || IDLE.in_name(owner)
            || IDLE.starts(name)
            || is_logger,
        code: one_line(body.text()),
        head: function.head(),
        whole: function.span(),
    })
}

fn builds_collection(call: Node) -> bool {
    static NAMES: Words =
        Words::new("list map set vec dict dictionary array empty of string tuple resolve");
    call.child(Field::Callee).is_some_and(|callee| NAMES.in_name(callee.text()))
}

/// Logging, or a mention of a parameter that only keeps a linter quiet.
fn is_idle(step: Node) -> bool {
    let inner = expression(step);
    let target = inner.child(Field::Left).or(inner.child(Field::Name));
    let is_mention = inner.find(&[Class::Call]).next().is_none();
    let is_blank = target.is_some_and(|it| it.kind() == Kind::Wildcard || it.value() == Some("_"));
    is_logging(step)
        || is_mention && (is_blank || inner.kind() == Kind::Delete || inner.value() == Some("void"))
}
