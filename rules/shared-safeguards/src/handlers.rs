//! Calls whose failure used to come out of a function, and now stays in it.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Fate, HANDLER_CLASSES, Handler, Importance, Strength, Verdict, Words, bare, claims_success,
    discarded, fixed, function_of, importance, is_go, is_logging, one_line, result_of, says_why,
};

use lmp_shared_index::{Index, hash, mix};

use crate::units::{self, Edit, Unit, minus, token};

/// For these, `true` may be the careful answer.
static QUESTIONS: Words = Words::new("is has should needs can was exists");

#[derive(Facts)]
pub struct Handlers(Vec<Unit<Calls>>);

#[derive(Facts)]
struct Calls {
    all: Vec<u32>,
    sinks: Vec<Sink>,
}

/// A place where errors end.
#[derive(Facts)]
struct Sink {
    calls: Vec<(String, Importance)>,
    fate: Fate,
    is_broad: bool,
    /// It is broad although the language lets it name what it expects.
    is_broad_by_choice: bool,
    is_explained: bool,
    gives_empty_value: bool,
    /// The function goes on to say that all went well.
    ends_in_success: bool,
    /// `errors.swallowed` reports it.
    is_blank: bool,
    /// How many calls it makes itself.
    own_calls: usize,
    code: String,
    span: Span,
}

pub fn read(file: File) -> Handlers {
    Handlers(units::all(file, |unit| {
        let classes =
            [&HANDLER_CLASSES[..], &[Class::Binding, Class::Assignment, Class::Logical]].concat();
        let (mut all, mut sinks) = (Vec::new(), Vec::new());
        for node in units::find(unit, &classes) {
            // A Go call that stands alone has its error ignored already.
            let is_ignored =
                || is_go(node) && node.parent().is_some_and(|it| it.is(Class::Statement));
            if node.is(Class::Call) && !is_ignored() && !matches!(node.value(), Some("Ok" | "Some"))
            {
                all.push(token(node.value().unwrap_or_default()));
            }
            sinks.extend(Handler::of(node).and_then(handled).or_else(|| dropped(node)));
        }
        Calls { all, sinks }
    }))
}

fn named(call: Call) -> (String, Importance) {
    (call.name().into(), importance(call))
}

fn handled(handler: Handler) -> Option<Sink> {
    let fate = Some(handler.fate()).filter(|fate| *fate != Fate::PassedOn)?;
    // Whatever it returns, a `finally` never looks at the error.
    let fate = if handler.node.field() == Field::Finally { Fate::Dropped } else { fate };
    let (node, values) = (handler.node, handler.values());
    let is_empty = |value: &Node| {
        fixed(*value).is_some_and(|it| it.iter().all(|text| matches!(text.as_str(), "" | "0")))
    };
    let values: Vec<Node> = values.into_iter().filter(|it| !is_logging(*it)).collect();
    let gives_empty_value = !values.is_empty() && values.iter().all(is_empty);
    let shown = if node.is(Class::Call) { handler.body } else { node };
    let comments = || shown.comments().chain(shown.comment_after()).chain(node.comments_before());
    let is_typed =
        matches!(node.class(), Class::Catch | Class::With) && !node.language().is_ecmascript();
    Some(Sink {
        calls: handler.calls().into_iter().map(named).collect(),
        fate: if gives_empty_value && fate == Fate::Dropped { Fate::Replaced } else { fate },
        is_broad: handler.is_broad,
        is_broad_by_choice: handler.is_broad && is_typed,
        is_explained: comments().any(says_why),
        gives_empty_value,
        ends_in_success: ends_in_success(handler, &values),
        is_blank: handler.is_broad
            && handler.statements().is_empty()
            && comments().next().is_none()
            && handler.loses_work(),
        own_calls: handler.body.find(&[Class::Call]).count() + 1,
        code: one_line(shown.text()),
        span: shown.span(),
    })
}

fn ends_in_success(handler: Handler, values: &[Node]) -> bool {
    let Some(function) = function_of(handler.node) else { return false };
    let returns_error = function.return_type().is_some_and(|it| it.text().contains("error"));
    let is_no_error = |value: &Node| match is_go(*value) {
        true => returns_error && value.items().last().unwrap_or(*value).is(Class::Null),
        false => value.is(Class::Call) && value.value() == Some("Ok"),
    };
    let is_question = QUESTIONS.starts(function.name().unwrap_or_default());
    let is_claim =
        |value: Node| claims_success(value) && !(is_question && bare(value).is(Class::Boolean));
    match values {
        [] => {
            let leaves = handler.body.find_outside_functions(&[Class::Return]).next().is_some();
            let last = result_of(function.body()).filter(|last| *last > handler.node);
            !leaves && last.is_some_and(is_claim)
        }
        _ => values.iter().any(|value| is_no_error(value) || is_claim(*value)),
    }
}

fn dropped(node: Node) -> Option<Sink> {
    let holder = node.ancestors().find(|it| !it.is(Class::Await));
    let is_used = node.is(Class::Call) && holder.is_some_and(|it| !it.is(Class::Statement));
    let is_settled = !is_used && node.is(Class::Call) && node.value() == Some("allSettled");
    let call =
        if is_settled { ("all".into(), Importance::Needed) } else { named(discarded(node)?) };
    let statement = node.parent().filter(|it| it.is(Class::Statement)).unwrap_or(node);
    Some(Sink {
        calls: vec![call],
        fate: if is_used { Fate::Replaced } else { Fate::Dropped },
        is_broad: true,
        is_broad_by_choice: false,
        is_explained: statement.comments_before().chain(statement.comment_after()).any(says_why),
        gives_empty_value: is_used,
        ends_in_success: false,
        is_blank: false,
        own_calls: 2,
        code: one_line(node.text()),
        span: node.span(),
    })
}

pub fn verdicts(change: &Change<Handlers>) -> Vec<Verdict> {
    between(change, |facts| facts)
}

/// For a rule whose facts hold more than these.
pub fn between<F: Facts>(change: &Change<F>, part: fn(&F) -> &Handlers) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for edit in units::edits(change, &|facts| &part(facts).0) {
        let (base, head) = (&edit.base.content, &edit.head.content);
        if head.sinks.is_empty() {
            continue;
        }
        let new_calls = minus(&head.all, &base.all).len();
        let is_all = new_calls <= head.sinks.iter().map(|it| it.own_calls).sum::<usize>().min(4);
        // A narrow handler that becomes a broad one silences something more.
        let silenced = [false, true].map(|broad| {
            let (before, after) = (sunk(base, broad), sunk(head, broad));
            let no_longer_out = minus(&minus(&base.all, &before), &minus(&head.all, &after));
            let newly_in = minus(&after, &before);
            let mut both = Index::default();
            for name in minus(&no_longer_out, &minus(&no_longer_out, &newly_in)) {
                both.add(name.into());
            }
            both
        });
        let identity = |sink: &Sink| {
            sink.calls.iter().fold(hash(&[&sink.code]), |state, it| mix(state, token(&it.0).into()))
        };
        let mut old = Index::default();
        base.sinks.iter().for_each(|sink| old.insert(identity(sink), 0));
        for sink in head.sinks.iter().filter(|sink| !sink.is_blank) {
            let is_silenced =
                |name: &str| silenced[usize::from(sink.is_broad)].contains(token(name).into());
            let calls = sink.calls.iter().filter(|(name, _)| is_silenced(name));
            let is_old = old.contains(identity(sink));
            if let Some((name, weight)) = calls.max_by_key(|call| call.1).filter(|_| !is_old) {
                let strength = strength(sink, *weight, is_all);
                verdicts.extend(strength.map(|strength| verdict(&edit, sink, name, strength)));
            }
        }
    }
    verdicts
}

fn sunk(calls: &Calls, only_broad: bool) -> Vec<u32> {
    let sinks = calls.sinks.iter().filter(|sink| sink.is_broad || !only_broad);
    sinks.flat_map(|sink| &sink.calls).map(|(name, _)| token(name)).collect()
}

/// `is_all` says that the function does nothing else that is new: the failure was hidden, and
/// not mended.
fn strength(sink: &Sink, weight: Importance, is_all: bool) -> Option<Strength> {
    let is_mute = sink.fate == Fate::Dropped && !sink.is_explained;
    Some(match weight {
        Importance::CleanUp => return None,
        Importance::Optional => return is_all.then_some(Strength::Note),
        _ if !sink.is_broad && is_all && is_mute => Strength::Doubtful,
        _ if !sink.is_broad => Strength::Note,
        _ if !is_all && (sink.ends_in_success || is_mute) => Strength::Doubtful,
        _ if !is_all => Strength::Note,
        _ if sink.ends_in_success || is_mute => Strength::Certain,
        _ if sink.gives_empty_value && sink.is_broad_by_choice && sink.fate != Fate::Logged => {
            Strength::Certain
        }
        _ if sink.gives_empty_value || sink.fate >= Fate::Logged => Strength::Doubtful,
        _ => Strength::Note,
    })
}

fn verdict(edit: &Edit<Calls>, sink: &Sink, call: &str, strength: Strength) -> Verdict {
    let outcome = match sink.fate {
        _ if sink.ends_in_success => ", which now reports success all the same",
        Fate::Dropped => ", and is now dropped",
        Fate::Logged => ", and is now only logged",
        _ => ", and a fallback now hides it",
    };
    let owner = edit.head.label();
    Verdict {
        strength,
        path: edit.path.into(),
        place: sink.span.into(),
        message: ["A failure of `", call, "` used to come out of ", &owner, outcome].concat(),
        before: ["a failure of `", call, "` reaches the caller"].concat(),
        after: sink.code.clone(),
        related: None,
    }
}
