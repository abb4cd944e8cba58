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
     ThrowIfNullOrEmpty ThrowIfNullOrWhiteSpace full_clean",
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
     secure_filename compare_digest timingSafeEqual ConstantTimeCompare FixedTimeEquals",
);
/// Calls that put something in front of a route.
static MOUNTS: Words = Words::new(
    "use get post put patch delete all route Handle HandleFunc Group With layer route_layer wrap \
     Depends Security UseGuards add_middleware addHook register",
);

#[derive(Facts)]
pub struct Guard {
    pub sort: Sort,
    pub identity: u64,
    /// A hash of what it says when it refuses, or 0.
    pub refusal: u64,
    /// It decides who may do something.
    pub is_access: bool,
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
    Constraint,
    /// Middleware, a decorator or a filter, known by its name.
    Protection,
}

pub const CLASSES: [Class; 8] = [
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
        Class::Identifier | Class::String => protection(node),
        _ => check(node).or_else(|| constraint(node)),
    }
}

fn new(sort: Sort, node: Node, identity: u64) -> Guard {
    // A guard is short; the rest of a long one is the work that it guards.
    const MAX_NODES: usize = 80;
    let parts = || node.descendants().take(MAX_NODES);
    let names = parts().filter(|it| matches!(it.class(), Class::Identifier | Class::Number));
    let texts = parts().filter(|it| matches!(it.class(), Class::String | Class::Text));
    Guard {
        sort,
        identity,
        refusal: texts.last().and_then(Node::value).map_or(0, |text| hash(&[text])),
        is_access: names.filter_map(Node::value).any(|name| ACCESS.in_name(name)),
        subject: None,
        size: parts().filter(|it| it.children().next().is_none()).count() + 1,
        code: one_line(node.text()),
        span: node.span(),
    }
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
    if is_dead || is_go(node) && Handler::of(node).is_some() {
        return None;
    }
    let refuses = |part: Node| match part.class() {
        Class::Throw => true,
        Class::Number => part.whole_number().is_some_and(|code| (400..500).contains(&code)),
        Class::Identifier => part.value().is_some_and(|name| {
            let is_sentinel = is_go(part) && words(name).next().is_some_and(|it| it == "Err");
            let is_new = is_go(part) && name == "errors";
            REFUSALS.has(name) && name != "error" && name != "err" || is_sentinel || is_new
        }),
        _ => false,
    };
    let leaves = last.is(Class::Return);
    let mut parts = steps.iter().flat_map(|step| step.descendants().take(40).chain([*step]));
    let sort = if parts.any(refuses) && !last.is(Class::Branch) {
        Sort::Refusal
    } else if leaves
        && result_of(then).is_none_or(|it| is_nothing(it) || it.boolean() == Some(false))
    {
        Sort::Exit
    } else {
        return None;
    };
    Some(new(sort, node, condition.shape()))
}

/// A call that is made only so that it can fail.
fn check(node: Node) -> Option<Guard> {
    let name = node.value().filter(|_| matches!(node.class(), Class::Call | Class::Macro))?;
    (CHECKS.starts(name) || OTHER_CHECKS.has(name)).then_some(())?;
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
    let is_filter = FILTERS.has(name);
    let is_named = is_filter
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
    let guard = new(Sort::Protection, shown, hash(&[name]));
    let subject = subject.filter(|it| !it.is(Class::Function)).and_then(Node::value).map(token);
    Some(Guard { is_access: true, refusal: 0, subject, ..guard })
}

/// `permission_classes = […]`, `MIDDLEWARE = […]` or `preHandler: […]`.
fn is_list_of_protections(list: Node) -> bool {
    static LISTS: Words =
        Words::new("classes middleware middlewares handler guards decorators activate");
    let owner = list.parent().map(|it| it.child(Field::Left).unwrap_or(it));
    owner.and_then(Node::value).is_some_and(|name| LISTS.in_name(name))
}
