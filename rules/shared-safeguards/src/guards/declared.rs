//! Guards that are declared: the limits of a schema's fields, middleware, decorators and filters.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, words};
use lmp_shared_index::{hash, mix};

use super::condition::{Form, Term, parts};
use super::guard::{Guard, Sort};
use crate::units::token;
use crate::{amount, pattern};

/// Limits that a schema or a model puts on a field.
static CONSTRAINTS: Words = Words::new(
    "email url uuid regex positive nonnegative nonempty int integer refine superRefine required \
     multipleOf multiple_of strict pattern matches validators unique enum oneof NotNull NotBlank NotEmpty Valid Validated \
     IsEmail IsInt IsNotEmpty IsPositive IsUUID IsUrl IsEnum IsIn PositiveOrZero EmailAddress \
     RegularExpression Must deny_unknown_fields number boolean field_validator model_validator validator validates",
);
static CEILINGS: Words = Words::new(
    "max maximum lt le lte max_length MaxLength maxItems max_value StringLength MaximumLength \
     LessThan LessThanOrEqualTo DecimalMax MaxValueValidator",
);
static FLOORS: Words = Words::new(
    "min minimum gt ge gte min_length MinLength minItems min_value MinimumLength GreaterThan \
     GreaterThanOrEqualTo DecimalMin MinValueValidator exclusiveMinimum",
);
static RANGES: Words = Words::new("Range Size Length InclusiveBetween");
static CHECKED_TYPES: Words = Words::new(
    "EmailStr HttpUrl AnyUrl PositiveInt PositiveFloat NonNegativeInt StrictInt StrictStr",
);
/// What a chain of limits starts with.
static BUILDERS: Words = Words::new("z Joi yup v RuleFor body param");
static PROTECTIONS: Words = Words::new(
    "auth authenticate authenticated authentication authorize authorized authorization csrf xsrf \
     helmet limiter throttle ratelimit secured antiforgery hsts protect",
);
/// These protect when a word of [`DEMANDS`] is in the name too.
static CREDENTIALS: Words = Words::new(
    "login admin role roles permission permissions jwt token user staff session key rate owner \
     signature authority",
);
static DEMANDS: Words = Words::new(
    "require requires required verify ensure guard only limit limiting allowed current is check has",
);
/// A protection with one of these asks for more than a login.
static PRIVILEGES: Words =
    Words::new("admin role roles permission permissions owner staff superuser authority policy");
static FILTERS: Words = Words::new(
    "sanitize sanitizeHtml sanitize_html escape escapeHtml escape_html EscapeString HtmlEncode \
     htmlEscape escapeHtml4 safe_load secure_filename safe_join compare_digest timingSafeEqual \
     ConstantTimeCompare FixedTimeEquals checkpw CompareHashAndPassword constructEvent redact",
);
/// Calls that put something in front of a route.
static MOUNTS: Words = Words::new(
    "use get post put patch delete all route Handle HandleFunc Group With layer route_layer wrap \
     Depends Security UseGuards add_middleware addHook register",
);

pub fn at(node: Node) -> Option<Vec<Guard>> {
    match node.class() {
        Class::String if node.field() == Field::Label => tag(node),
        Class::Identifier if node.field() == Field::Type => constraint(node),
        Class::Identifier | Class::String => Some(vec![protection(node)?]),
        // Go's `text/template` has the same functions, and escapes nothing. But the import also
        // leaves with the last template, so losing it is never certain.
        Class::Import => (node.value() == Some("html/template"))
            .then(|| vec![Guard { is_access: false, ..protective(node, "html", None) }]),
        Class::Call | Class::Pair | Class::Attribute => constraint(node),
        _ => None,
    }
}

fn limit(node: Node, field: &str, name: &str, amount: Option<u64>) -> Guard {
    let term = Term::new(hash(&[field, name]), vec![token(field)]);
    let term = match amount {
        Some(amount) if CEILINGS.has(name) => term.limited(Form::Above, hash(&[field]), amount),
        Some(amount) if FLOORS.has(name) => term.limited(Form::Below, hash(&[field]), amount),
        _ => term,
    };
    let (refusal, subject) = (hash(&[name, field]), Some(token(field)));
    Guard { refusal, subject, is_access: false, ..Guard::new(Sort::Constraint, node, vec![term]) }
}

/// Go's `validate:"required,min=1"`.
fn tag(node: Node) -> Option<Vec<Guard>> {
    let (text, field) = (node.value()?, node.parent()?.value()?);
    let (_, rest) = text.split_once("validate:\"").or(text.split_once("binding:\""))?;
    let rules = rest.split('"').next()?.split(',').filter(|it| !matches!(*it, "omitempty" | "-"));
    let rules = rules.map(|it| it.split_once('=').unwrap_or((it, "")));
    Some(rules.map(|(name, value)| limit(node, field, name, amount::parse(value))).collect())
}

fn constraint(node: Node) -> Option<Vec<Guard>> {
    let name = node.value()?;
    let is_range = RANGES.has(name);
    let is_limit = CONSTRAINTS.has(name) || CEILINGS.has(name) || FLOORS.has(name) || is_range;
    let holder = node.parent().filter(|_| is_limit || CHECKED_TYPES.has(name))?;
    let in_attribute = || node.ancestors().take(4).any(|it| it.is(Class::Attribute));
    let mut field = None;
    let is_in_schema = match node.class() {
        Class::Identifier => !is_limit,
        // Its pairs are read by themselves.
        Class::Attribute => node.find(&[Class::Pair]).all(|it| it.value() == Some("message")),
        Class::Pair => {
            let owner = holder.value().unwrap_or_default();
            node.child(Field::Value)?.boolean() != Some(false)
                && (owner.ends_with("Field")
                    || matches!(owner, "conint" | "constr" | "Query" | "Column")
                    || in_attribute()
                    || holder.is(Class::Object) && holder.get("type").is_some())
        }
        _ => {
            let root = root_of(node)?;
            let first = root.parent().and_then(|it| it.child(Field::Argument));
            field = first.and_then(|it| it.child(Field::Body).unwrap_or(it).value());
            BUILDERS.has(root.value()?) || name.ends_with("Validator")
        }
    };
    is_in_schema.then_some(())?;
    let is_field = |it: &Node| match it.class() {
        Class::Pair => it.value() != Some("validators"),
        Class::Binding | Class::Assignment | Class::Parameter | Class::Function => true,
        _ => false,
    };
    let owner = || {
        let owner = node.ancestors().take(32).find(is_field)?;
        owner.child(Field::Left).unwrap_or(owner).value()
    };
    let field = field.filter(|_| !name.ends_with("Validator")).or_else(owner)?;
    let content = node.child(Field::Value).unwrap_or(node);
    let mut values = content.children_in(Field::Argument);
    let first = values.next().unwrap_or(content);
    if let Some(second) = values.next().filter(|_| is_range) {
        let ends = [("min", first), ("max", second)];
        return Some(ends.map(|(end, it)| limit(node, field, end, amount::of(it))).into());
    }
    let mut guard = limit(node, field, name, amount::of(first));
    let term = &mut guard.terms[0];
    if let Some(text) = pattern::written(lmp_shared_code::follow(first)) {
        (term.form, term.text) = (Form::Pattern, text.into());
        term.identity = mix(term.identity, hash(&[text]));
    }
    if node.is(Class::Call) {
        guard.size = 4;
    }
    Some(vec![guard])
}

/// What a chain of calls and members starts with.
fn root_of(chain: Node) -> Option<Node> {
    let inner = |it: &Node| it.child(Field::Callee).or_else(|| it.child(Field::Object));
    std::iter::successors(Some(chain), inner).take(24).last()
}

/// Whether a value is named as a schema, or is built as one in this file.
pub fn is_schema(value: Node) -> bool {
    let is_built = || {
        let built = Some(lmp_shared_code::follow(value)).filter(|it| it.is(Class::Call));
        built.and_then(root_of).and_then(Node::value).is_some_and(|it| BUILDERS.has(it))
    };
    value.value().is_some_and(|it| it.to_ascii_lowercase().ends_with("schema")) || is_built()
}

fn protective(node: Node, name: &str, subject: Option<u32>) -> Guard {
    let own = parts(node).take(16).filter_map(Node::value);
    let is_privileged = own.into_iter().any(|it| PRIVILEGES.in_name(it));
    let identity = mix(hash(&[name]), is_privileged.into());
    let term = Term { is_access: is_privileged, ..Term::new(identity, Vec::new()) };
    Guard { is_access: true, refusal: 0, subject, ..Guard::new(Sort::Protection, node, vec![term]) }
}

fn protection(node: Node) -> Option<Guard> {
    let name = node.value().filter(|name| name.len() < 80)?;
    let is_of = |module: &str| {
        let object = node.previous_sibling().and_then(Node::value);
        object.is_some_and(|it| it.eq_ignore_ascii_case(module))
    };
    let is_filter = FILTERS.has(name)
        || name == "verify" && is_of("jwt")
        || name == "quote" && is_of("shlex")
        || name == "clean" && (is_of("bleach") || is_of("nh3") || is_of("jsoup"));
    let is_demand =
        words(name).next().is_some_and(|it| it.eq_ignore_ascii_case("require")) && name.len() > 8;
    let is_named = is_filter
        || is_demand && !name.contains("Null")
        || PROTECTIONS.in_name(name)
        || CREDENTIALS.in_name(name) && DEMANDS.in_name(name);
    static WAIVERS: Words = Words::new("optional exempt skip ignore disable");
    if !is_named || node.is(Class::String) && !name.ends_with("Middleware") || WAIVERS.in_name(name)
    {
        return None;
    }
    let whole = node.parent().filter(|_| node.field() == Field::Property).unwrap_or(node);
    let call = whole.parent().filter(|_| whole.field() == Field::Callee);
    let (whole, holder) = (call.unwrap_or(whole), call.unwrap_or(whole).parent()?);
    let first = |call: Node| call.child(Field::Argument).filter(|it| *it != whole);
    let subject = match (holder.class(), call) {
        // Spring's `@PreAuthorize("permitAll()")` protects nothing.
        (Class::Attribute, _) if holder.text().contains("(\"permitAll") => return None,
        (Class::Attribute, _) => None,
        (Class::Array, _) if is_list_of_protections(holder) => None,
        (Class::Call, _) if whole.field() == Field::Argument && MOUNTS.has(holder.value()?) => {
            first(holder).filter(|it| it.is(Class::String))
        }
        (_, Some(call)) if is_filter => first(call),
        // `app.UseAuthorization();`, `.RequireAuthorization()` and `.authenticated()`.
        (Class::Statement | Class::Member, Some(_))
            if words(name).any(|it| matches!(it, "Use" | "Require" | "authenticated"))
                || matches!(name, "hasRole" | "hasAuthority") =>
        {
            None
        }
        // A wrapper around a handler.
        (Class::Return | Class::Export, Some(call))
            if DEMANDS.starts(name) && !name.starts_with("has") || name.starts_with("with") =>
        {
            Some(first(call)?)
        }
        _ => return None,
    };
    let shown = if holder.is(Class::Attribute) { holder } else { whole };
    let subject = subject.filter(|it| !it.is(Class::Function)).and_then(Node::value).map(token);
    let mut guard = protective(shown, name, subject);
    // One on a whole router or class is another guard than one on a route, and may replace many.
    let is_wide = holder.value().is_some_and(|it| it.eq_ignore_ascii_case("use"))
        || holder.is(Class::Attribute)
            && holder.parent().is_some_and(|it| it.is(Class::Definition));
    guard.terms[0].identity ^= u64::from(is_wide);
    Some(guard)
}

/// `permission_classes = […]`, `MIDDLEWARE = […]` or `preHandler: […]`.
fn is_list_of_protections(list: Node) -> bool {
    static LISTS: Words =
        Words::new("classes middleware middlewares handler guards decorators activate request");
    let owner = list.parent().map(|it| it.child(Field::Left).unwrap_or(it));
    owner.and_then(Node::value).is_some_and(|name| LISTS.in_name(name))
}
