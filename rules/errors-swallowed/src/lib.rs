//! A handler that does nothing makes a failure look like success.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Doubtful, Handler, Importance, Strength, Words, discarded, importance, is_go, is_nothing,
    says_why,
};
use lmp_shared_comments::{gives_reason, is_introduced, statement_of};

/// Go has no types here to say which calls return an error. These do, and it matters.
static FALLIBLE: Words = Words::new(
    "write save store insert update create commit exec send publish unmarshal decode mkdir rename \
     copy flush sync atoi parse open read marshal",
);

/// With this much text on either side of a handler, a person would have broken the line many times.
const MINIFIED_BYTES: u32 = 2_000;

#[derive(Options)]
struct Options {
    /// Allow an empty handler whose comment gives a reason.
    #[option(default = true)]
    allow_comment: bool,
    /// Also report handlers of specific exceptions, such as `except KeyError: pass`.
    specific: bool,
    /// Check test code too.
    tests: bool,
    /// What becomes of a finding that is sometimes right.
    #[option(default = "advise")]
    doubtful: Doubtful,
}

fn triggers(options: &Options) -> [Trigger; 6] {
    [
        classes([Class::Catch]),
        calls(["catch"]).languages(Language::ECMASCRIPT),
        calls(["suppress"]).languages([Language::Python]),
        classes([Class::Pattern]).named(["Err"]).languages([Language::Rust]),
        classes([Class::Branch]).languages([Language::Go]),
        kinds([Kind::Wildcard]).languages([Language::Go]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "errors.swallowed", on = triggers(options))]
fn check(node: Node, options: &Options, report: &mut Report) {
    let found =
        if node.kind() == Kind::Wildcard { blank(node) } else { empty_handler(node, options) };
    let Some((place, mut strength)) = found else { return };
    if options.allow_comment {
        let statement = if place.is(Class::Catch) || place.is(Class::Case) {
            place
        } else {
            statement_of(place)
        };
        let above = statement.comments_before().filter(|_| is_introduced(statement));
        let comments: Vec<Comment> =
            place.comments().chain(place.comment_after()).chain(above).collect();
        if comments.iter().copied().any(says_why) {
            return;
        }
        // "Ignore" shows that it is on purpose, though not why.
        if comments.into_iter().any(gives_reason) {
            strength = Strength::Doubtful;
        }
    }
    if options.doubtful.reports(strength) && !is_minified(place) {
        let expected = match options.allow_comment {
            true => "code that handles or passes on the error, or a comment on why it is harmless",
            false => "code that handles or passes on the error",
        };
        let subject = if node.kind() == Kind::Wildcard { "`_`" } else { "this handler" };
        let finding = report.at(place).message([subject, " discards the error"].concat());
        options.doubtful.grade(strength, finding.expected(expected));
    }
}

/// A bundler wrote such a line, and dropped the comments that gave the reasons.
fn is_minified(place: Node) -> bool {
    let (span, length) = (place.span(), place.file().span().end);
    let around =
        [span.start.saturating_sub(MINIFIED_BYTES), (span.end + MINIFIED_BYTES).min(length)];
    let is_long = around[1] - around[0] > MINIFIED_BYTES;
    is_long && place.language() == Language::JavaScript && {
        let text = &place.file().text().as_bytes()[around[0] as usize..around[1] as usize];
        text.iter().filter(|byte| **byte == b'\n').count() < 3
    }
}

fn empty_handler(node: Node, options: &Options) -> Option<(Node, Strength)> {
    let holder = match node.class() {
        Class::Pattern => {
            node.ancestors().take(2).find(|it| matches!(it.class(), Class::Case | Class::Branch))?
        }
        Class::Call if node.language() == Language::Python => node.parent()?.parent()?,
        _ => node,
    };
    let handler = Handler::of(holder)?;
    let place = match holder.class() {
        Class::Call => handler.body.parent().filter(|it| it.is(Class::Function))?,
        Class::With => node,
        _ => holder,
    };
    // In Rust, a name such as `_timeout` says what is dropped.
    let is_named = |name: &str| !matches!(name.trim_start_matches('_'), "e" | "err" | "error");
    let is_picked = node.is(Class::Pattern)
        && (!handler.is_broad || node.items().filter_map(Node::value).any(is_named));
    let is_specific = !handler.is_broad && node.language() == Language::Python && !options.specific;
    let has_else = is_go(node) && node.child(Field::Else).is_some();
    (!is_picked && !is_specific && !has_else).then_some(())?;

    let is_filler =
        |it: &Node| it.kind() == Kind::ContinueStatement && it.language() == Language::Python;
    let steps = handler.statements();
    let is_empty = steps
        .iter()
        .all(|it| is_filler(it) || it.kind() == Kind::TupleExpression && is_nothing(*it));
    // `() => undefined`, with the result unused.
    let is_mute = matches!(steps[..], [only] if is_nothing(only)) && handler.loses_work();
    (is_empty || is_mute).then_some(())?;
    let calls = handler.calls();
    let is_clean_up =
        !calls.is_empty() && calls.into_iter().all(|it| importance(it) == Importance::CleanUp);
    let is_sure = is_empty
        && if handler.is_broad || node.language() != Language::Python {
            handler.loses_work()
        } else {
            options.specific
        };
    let strength = if is_sure { Strength::Certain } else { Strength::Doubtful };
    (!is_clean_up).then_some((place, strength))
}

/// Go's `_ = save(x)` and `n, _ := strconv.Atoi(s)`.
fn blank(wildcard: Node) -> Option<(Node, Strength)> {
    let holder = wildcard
        .ancestors()
        .take(2)
        .find(|it| matches!(it.class(), Class::Assignment | Class::Binding))?;
    let call = discarded(holder)
        .filter(|_| wildcard.next_sibling().is_none_or(|it| it.field() != Field::Item))?;
    // These mostly fill a buffer, or a reply whose failure has nobody left to tell.
    let is_reply = matches!(call.name(), "Write" | "WriteString" | "WriteByte" | "WriteRune");
    let matters = FALLIBLE.starts(call.name())
        && importance(call) == Importance::Needed
        && !is_reply
        && !call.name().contains("Rune");
    matters.then_some((holder, Strength::Doubtful))
}
