//! The ways in which code refuses an input or a caller.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Handler, Words, expression, is_go, is_nothing, one_line, result_of, statements, words,
};
use lmp_shared_index::{hash, mix};

use crate::units::token;

static CHECKS: Words =
    Words::new("validate check verify ensure require assert authorize enforce guard invariant");
static OTHER_CHECKS: Words = Words::new(
    "raise_for_status error_for_status ThrowIfNull ThrowIfNegative ThrowIfNegativeOrZero \
     ThrowIfNullOrEmpty ThrowIfNullOrWhiteSpace full_clean ok_or ok_or_else",
);
/// What ends a request or a function with a failure, other than by throwing.
static REFUSALS: Words = Words::new(
    "Err bail panic abort Errorf Error reject exit Fatal Fatalf forbidden unauthorized BadRequest \
     Forbid HttpResponseForbidden HttpResponseBadRequest AbortWithStatus",
);
/// Limits that a schema or a model puts on a field.
static CONSTRAINTS: Words = Words::new(
    "min max email url uuid regex positive nonnegative nonempty int refine required strict gt ge \
     lt le min_length max_length pattern validators unique NotNull NotBlank NotEmpty Size Valid \
     Range StringLength MaxLength MinLength IsEmail IsInt IsNotEmpty IsPositive",
);
/// Words of a condition that decides who may do something.
static ACCESS: Words = Words::new(
    "owner owns admin role roles permission permissions authorized authenticated unauthorized \
     forbidden csrf signature hmac staff superuser tenant security denied 401 403",
);
static PROTECTIONS: Words = Words::new(
    "auth authenticate authenticated authentication authorize authorized authorization csrf xsrf \
     helmet limiter throttle ratelimit secured antiforgery",
);
/// These protect when a word of [`DEMANDS`] is in the name too.
static CREDENTIALS: Words = Words::new(
    "login admin role roles permission permissions jwt token user staff session key rate",
);
static DEMANDS: Words =
    Words::new("require requires required verify ensure guard only limit allowed current is");
static FILTERS: Words = Words::new(
    "sanitize sanitizeHtml sanitize_html escape escapeHtml escape_html EscapeString HtmlEncode \
     safe_load secure_filename compare_digest timingSafeEqual ConstantTimeCompare FixedTimeEquals",
);
/// Functions whose every clause is a check.
static PREDICATES: Words =
    Words::new("is can may has valid validate verify eq equal equals allow allowed matches");
/// Calls that put something in front of a route.
static MOUNTS: Words = Words::new(
    "use get post put patch delete all route Handle HandleFunc Group With layer route_layer wrap \
     Depends Security UseGuards add_middleware addHook register",
);

/// Words in the name of a list of what is let in.
pub static ALLOW_LISTS: Words = Words::new("allowed allowlist whitelist trusted permitted");

/// A guard is short; the rest of a long one is the work that it guards.
const MAX_NODES: usize = 80;

#[derive(Facts)]
pub struct Guard {
    pub sort: Sort,
    pub identity: u64,
    /// A hash of what it says when it refuses, or 0.
    pub refusal: u64,
    /// It decides who may do something.
    pub is_access: bool,
    /// The shapes of the parts of its condition, any one of which is enough to refuse, and whether each
    /// decides who may act.
    pub clauses: Vec<(u64, bool)>,
    /// The shapes of the parts of its condition that must all hold.
    pub provisos: Vec<u64>,
    /// The field or the route that it is for. If that goes, so may the guard.
    pub subject: Option<u32>,
    /// How many names and literals go with it.
    pub size: usize,
    pub code: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Sort {
    /// Throws, or returns an error.
    Refusal,
    /// Returns `false` or nothing.
    Exit,
    /// What a function such as `is_valid` returns. Only the loss of a clause counts.
    Predicate,
    Constraint,
    /// Middleware, a decorator or a filter, known by its name.
    Protection,
}

pub const CLASSES: [Class; 13] = [
    Class::Return,
    Class::Logical,
    Class::Import,
    Class::Boolean,
    Class::Binding,
    Class::Branch,
    Class::Assert,
    Class::Call,
    Class::Macro,
    Class::Attribute,
    Class::Pair,
    Class::Identifier,
    Class::String,
];

pub fn guard(node: Node) -> Option<Guard> {
    match node.class() {
        Class::Branch => branch(node),
        Class::Assert => Some(new(Sort::Refusal, node, node.shape())),
        Class::Identifier => protection(node),
        Class::String => protection(node).or_else(|| switch(node)),
        Class::Boolean => switch(node),
        Class::Return | Class::Logical => predicate(node),
        // Go's `text/template` has the same functions, and escapes nothing.
        Class::Import => {
            (node.value() == Some("html/template")).then(|| protective(node, hash(&["html"]), None))
        }
        Class::Binding => {
            let otherwise = node.child(Field::Else).filter(|it| it.text().contains("Err("));
            otherwise
                .and(node.child(Field::Value))
                .map(|value| new(Sort::Refusal, node, value.shape()))
        }
        _ => check(node).or_else(|| constraint(node)),
    }
}

fn new(sort: Sort, node: Node, identity: u64) -> Guard {
    let parts = || node.descendants().take(MAX_NODES);

    let texts = parts().filter(|it| matches!(it.class(), Class::String | Class::Text));
    Guard {
        sort,
        identity,
        refusal: texts.last().and_then(Node::value).map_or(0, |text| hash(&[text])),
        is_access: is_about_access(node),
        clauses: Vec::new(),
        provisos: Vec::new(),
        subject: None,
        size: parts().filter(|it| it.children().next().is_none()).count() + 1,
        code: one_line(node.text()),
        span: node.span(),
    }
}

fn protective(node: Node, identity: u64, subject: Option<u32>) -> Guard {
    Guard { is_access: true, refusal: 0, subject, ..new(Sort::Protection, node, identity) }
}

fn clauses(condition: Node, joints: [&str; 2]) -> Vec<(u64, bool)> {
    const MAX_CLAUSES: usize = 16;
    let is_joint =
        |it: &Node| it.is(Class::Logical) && it.value().is_some_and(|it| joints.contains(&it));
    let lefts =
        std::iter::successors(Some(condition), |it| Some(*it).filter(is_joint)?.child(Field::Left));
    let parts = lefts
        .take(MAX_CLAUSES)
        .filter_map(|it| if is_joint(&it) { it.child(Field::Right) } else { Some(it) });
    parts.map(|it| (it.shape(), is_about_access(it))).collect()
}

/// A `return`, or a conjunction that is all of a function's result.
fn predicate(node: Node) -> Option<Guard> {
    let holder = node.parent().filter(|it| matches!(it.class(), Class::Block | Class::Function))?;
    let function = holder.to::<Function>().or_else(|| holder.parent()?.to())?;
    let name = function.name().filter(|name| PREDICATES.starts(name))?;
    let value = if node.is(Class::Return) { node.child(Field::Value)? } else { node };
    let guard = new(Sort::Predicate, value, value.shape());
    Some(Guard { refusal: hash(&[name]), clauses: clauses(value, ["&&", "and"]), ..guard })
}

fn is_about_access(node: Node) -> bool {
    let names = node.descendants().take(MAX_NODES).chain([node]);
    let names = names.filter(|it| matches!(it.class(), Class::Identifier | Class::Number));
    names.filter_map(Node::value).any(|name| ACCESS.in_name(name))
}

fn branch(node: Node) -> Option<Guard> {
    let (condition, then) = (node.child(Field::Condition)?, node.child(Field::Then)?);
    let steps = statements(then);
    let last = expression(*steps.last().filter(|_| steps.len() <= 3)?);
    let is_dead = [condition].into_iter().chain(condition.children()).any(|part| {
        part.boolean() == Some(false)
            && (part == condition || matches!(condition.value(), Some("&&" | "and")))
    });
    // `if err != nil` passes a failure on; the call before it may be the check.
    if is_dead || Handler::of(node).is_some() {
        return None;
    }
    let refuses = |part: Node| match part.class() {
        Class::Throw => true,
        Class::Number => {
            part.parent().is_some_and(|it| !matches!(it.class(), Class::Return | Class::Block))
                && part.whole_number().is_some_and(|code| (400..500).contains(&code))
        }
        Class::Identifier => part.value().is_some_and(|name| {
            let is_sentinel = is_go(part) && words(name).next().is_some_and(|it| it == "Err");
            let is_new = is_go(part) && name == "errors";
            REFUSALS.has(name) && name != "error" && name != "err" || is_sentinel || is_new
        }),
        _ => false,
    };
    let leaves = last.is(Class::Return);
    let is_plain = |step: &&Node| {
        !matches!(
            expression(**step).class(),
            Class::Branch | Class::Try | Class::Loop | Class::Switch
        )
    };
    let mut parts =
        steps.iter().filter(is_plain).flat_map(|step| step.descendants().take(40).chain([*step]));
    let sort = if parts.any(refuses) && !last.is(Class::Branch) {
        Sort::Refusal
    } else if leaves
        && result_of(then).is_none_or(|it| {
            // An empty result is a refusal only where a list says who gets more.
            let is_empty = matches!(it.text(), "{}" | "[]" | "\"\"" | "''");
            is_nothing(it)
                || it.boolean() == Some(false)
                || is_empty && ALLOW_LISTS.in_name(condition.text())
        })
    {
        Sort::Exit
    } else {
        return None;
    };
    let provisos = clauses(condition, ["&&", "and"]).iter().map(|it| it.0).collect();
    Some(Guard {
        provisos,
        clauses: clauses(condition, ["||", "or"]),
        ..new(sort, node, condition.shape())
    })
}

/// A call that is made only so that it can fail.
fn check(node: Node) -> Option<Guard> {
    if node.is(Class::Pair)
        && node.value() == Some("check")
        && node.child(Field::Value)?.boolean()?
    {
        return Some(new(Sort::Refusal, node, hash(&["check"])));
    }
    let name = node.value().filter(|_| matches!(node.class(), Class::Call | Class::Macro))?;
    // With nothing to look at, `ensure_…` sets something up.
    let is_set_up = name.starts_with("ensure") && node.child(Field::Argument).is_none();
    (CHECKS.starts(name) && !is_set_up || OTHER_CHECKS.has(name)).then_some(())?;
    let holder =
        node.ancestors().find(|it| !matches!(it.class(), Class::Await | Class::Shortcut))?;
    let is_tested = is_go(node) && matches!(holder.class(), Class::Binding | Class::Assignment);
    let stands_alone = holder.kind() == Kind::ExpressionStatement || holder.is(Class::Block);
    (stands_alone && name != "require" || is_tested || OTHER_CHECKS.has(name)).then_some(())?;
    let guard = new(Sort::Refusal, node, hash(&[name]));
    Some(Guard { size: guard.size + if is_tested { 6 } else { 0 }, ..guard })
}

fn constraint(node: Node) -> Option<Guard> {
    let name = node.value().filter(|name| CONSTRAINTS.has(name))?;
    let is_in_schema = match node.class() {
        Class::Attribute => true,
        Class::Pair => node.parent()?.value().is_some_and(|it| it.ends_with("Field")),
        _ => {
            let inwards = std::iter::successors(Some(node), |it| {
                it.child(Field::Callee).or_else(|| it.child(Field::Object))
            });
            matches!(inwards.take(24).last()?.value(), Some("z" | "Joi" | "yup" | "v"))
        }
    };
    let is_field = |it: &Node| {
        matches!(it.class(), Class::Pair | Class::Binding | Class::Assignment | Class::Parameter)
    };
    let field = node.ancestors().find(is_field).filter(|_| is_in_schema)?;
    let field = field.child(Field::Left).unwrap_or(field).value()?;
    let limits = node.children().filter(|it| !matches!(it.field(), Field::Callee | Field::Key));
    let identity = limits.fold(hash(&[name, field]), |state, it| mix(state, it.shape()));
    let guard = new(Sort::Constraint, node, identity);
    Some(Guard {
        refusal: hash(&[name, field]),
        subject: Some(token(field)),
        is_access: false,
        ..guard
    })
}

fn protection(node: Node) -> Option<Guard> {
    let name = node.value().filter(|name| name.len() < 80)?;
    let is_of_tokens = || {
        node.previous_sibling()
            .and_then(Node::value)
            .is_some_and(|it| it.eq_ignore_ascii_case("jwt"))
    };
    let is_filter = FILTERS.has(name) || name == "verify" && is_of_tokens();
    let is_demand =
        words(name).next().is_some_and(|it| it.eq_ignore_ascii_case("require")) && name.len() > 8;
    let is_named = is_filter
        || is_demand && !name.contains("Null")
        || PROTECTIONS.in_name(name)
        || CREDENTIALS.in_name(name) && DEMANDS.in_name(name);
    if !is_named || node.is(Class::String) && !name.ends_with("Middleware") {
        return None;
    }
    let whole = node.parent().filter(|_| node.field() == Field::Property).unwrap_or(node);
    let call = whole.parent().filter(|_| whole.field() == Field::Callee);
    let (whole, holder) = (call.unwrap_or(whole), call.unwrap_or(whole).parent()?);
    let first = |call: Node| call.child(Field::Argument).filter(|it| *it != whole);
    let subject = match (holder.class(), call) {
        (Class::Attribute, _) => None,
        (Class::Array, _) if is_list_of_protections(holder) => None,
        (Class::Call, _) if whole.field() == Field::Argument && MOUNTS.has(holder.value()?) => {
            first(holder).filter(|it| it.is(Class::String))
        }
        (_, Some(call)) if is_filter => first(call),
        // `app.UseAuthorization();` and `.authenticated()`.
        (Class::Statement | Class::Member, Some(_))
            if words(name).any(|it| it == "Use" || it == "authenticated") =>
        {
            None
        }
        // A wrapper around a handler.
        (Class::Return | Class::Export, Some(call))
            if DEMANDS.starts(name) || name.starts_with("with") =>
        {
            Some(first(call)?)
        }
        _ => return None,
    };
    let shown = if holder.is(Class::Attribute) { holder } else { whole };

    let subject = subject.filter(|it| !it.is(Class::Function)).and_then(Node::value).map(token);
    Some(protective(shown, hash(&[name]), subject))
}

/// A setting that has a protection on: `REQUIRE_AUTH = True`, `skipTlsVerify: false`, or
/// `enabled: true` under `csrf`.
fn switch(value: Node) -> Option<Guard> {
    static SUBJECTS: Words = Words::new(
        "auth authentication authorization login csrf xsrf ssl tls https signature signatures mfa \
         2fa encryption encrypt sslmode certificate certificates certs",
    );
    static ON: Words = Words::new(
        "require required requires enable enabled enforce verify validate check sslmode",
    );
    static OFF: Words = Words::new("skip disable disabled bypass insecure");
    let setting =
        value.parent().filter(|_| matches!(value.field(), Field::Value | Field::Right))?;
    let name = setting.child(Field::Left).unwrap_or(setting).value()?;
    let is_on = match value.value()? {
        "true" | "require" | "verify-ca" | "verify-full" => ON.in_name(name) && !OFF.in_name(name),
        "false" => OFF.in_name(name),
        _ => false,
    };
    let table = setting
        .ancestors()
        .nth(1)
        .filter(|it| it.is(Class::Pair))
        .and_then(Node::value)
        .unwrap_or_default();
    let is_local = !setting.is(Class::Pair) && setting.enclosing::<Function>().is_some();
    let protects = is_on && !is_local && (SUBJECTS.in_name(name) || SUBJECTS.has(table));
    protects.then(|| protective(setting, hash(&[table, name]), Some(token(name))))
}

/// `permission_classes = […]`, `MIDDLEWARE = […]` or `preHandler: […]`.
fn is_list_of_protections(list: Node) -> bool {
    static LISTS: Words =
        Words::new("classes middleware middlewares handler guards decorators activate");
    let owner = list.parent().map(|it| it.child(Field::Left).unwrap_or(it));
    owner.and_then(Node::value).is_some_and(|name| LISTS.in_name(name))
}
