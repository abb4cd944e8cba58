//! Calls whose failure used to come out of a function, and now stays in it.

mod sink;

use lmp_rule::prelude::*;
use lmp_shared_code::{
    FEW_FILES, Fate, HANDLER_CLASSES, Handler, Importance, Strength, Verdict, Words, importance,
    is_go, names_side_work,
};
use lmp_shared_index::{Index, hash, mix};

use crate::units::{self, Edit, Unit, minus, token};
use sink::Sink;

#[derive(Default, Facts)]
pub struct Handlers(Vec<Unit<Calls>>);

#[derive(Default, Facts)]
struct Calls {
    all: Vec<u32>,
    /// Those whose failure is seen to be passed on: with `?`, `await` or `if err != nil`.
    checked: Vec<u32>,
    /// Those that stand alone, so that an error which is a value, or comes later, is lost.
    alone: Vec<(String, Span)>,
    sinks: Vec<Sink>,
    /// Whether it can return another call's error, if it is declared to return one.
    passes_on: Option<bool>,
}

pub fn read(file: File) -> Handlers {
    let others =
        [Class::Binding, Class::Assignment, Class::Logical, Class::Attribute, Class::Return];
    let classes = [&HANDLER_CLASSES[..], &others].concat();
    Handlers(units::all(file, |unit| {
        let mut found = Calls { passes_on: unit.to().and_then(passes_on), ..Calls::default() };
        for node in units::find(unit, &classes) {
            match node.to::<Call>() {
                Some(call) => found.add(call),
                None if node.is(Class::Attribute) => found.all.extend(node.value().map(token)),
                None => {}
            }
            if let Some(handler) = Handler::of(node).filter(|_| is_go(node)) {
                found.checked.extend(handler.calls().iter().map(|it| token(it.name())));
            }
            found.sinks.extend(Sink::at(node));
        }
        found
    }))
}

fn passes_on(function: Function) -> Option<bool> {
    let result = function.return_type()?.text();
    let is_rust = function.language() == Language::Rust;
    (is_rust && result.contains("Result")
        || is_go(*function) && result.trim_end_matches(')').ends_with("error"))
    .then_some(())?;
    let body = function.body();
    let exits = body.find_outside_functions(&[Class::Return, Class::Shortcut]);
    let mut results =
        exits.map(|it| it.child(Field::Value).filter(|_| it.is(Class::Return))).chain(
            body.items()
                .last()
                .filter(|it| is_rust && !it.is(Class::Statement) && !it.is(Class::Return))
                .map(Some),
        );
    let is_own = |it: Node| match is_rust {
        true => it.value() == Some("Ok"),
        false => {
            let error = it.items().last().unwrap_or(it);
            let is_new = error.value() == Some("Errorf") && !error.text().contains("err)");
            error.is(Class::Null)
                || is_new
                || ["errors.New", "Err"].iter().any(|it| error.text().starts_with(it))
        }
    };
    Some(results.any(|it| !it.is_some_and(is_own)))
}

/// Go's `err = f()`, where the next step does not look at it.
fn is_overwritten(holder: Node) -> bool {
    let target = holder.child(Field::Left).or(holder.child(Field::Name)).filter(|_| is_go(holder));
    let statement = holder.parent().filter(|it| it.field() == Field::Item);
    target.is_some_and(|it| it.text().ends_with("err"))
        && statement.is_some_and(|it| match it.next_sibling() {
            Some(next) => !next.text().contains("err") && next.text() != "return",
            None => it.ancestors().nth(1).is_some_and(|it| it.is(Class::Loop)),
        })
}

impl Calls {
    fn add(&mut self, call: Call) {
        let (Some(holder), name) = (call.parent(), call.name()) else { return };
        let is_alone = matches!(holder.kind(), Kind::ExpressionStatement | Kind::GoStatement)
            || holder.value() == Some("void")
            || holder.is(Class::Call) && holder.value() == Some("drop");
        let returns_error = || {
            let result = lmp_shared_code::function_of(*call).and_then(Function::return_type);
            is_go(*call)
                && holder.is(Class::Return)
                && result.is_some_and(|it| it.text().contains("error"))
        };
        // C#'s `Parse` throws where `TryParse` answers.
        let name = if is_alone && name == "TryParse" { "Parse" } else { name };
        if matches!(holder.class(), Class::Await | Class::Shortcut)
            || returns_error()
            || name == "Parse" && !is_alone && !is_go(*call)
        {
            self.checked.push(token(name));
        } else if (is_alone || is_overwritten(holder)) && importance(call) == Importance::Needed {
            self.alone.push((name.into(), call.span()));
        }
        // A Go call that stands alone has its error ignored already.
        if !(is_alone && is_go(*call) || matches!(name, "Ok" | "Some")) {
            self.all.push(token(name));
        }
    }
}

pub fn verdicts(change: &Change<Handlers>) -> Vec<Verdict> {
    between(change, |facts| facts)
}

/// For a rule whose facts hold more than these.
pub fn between<F: Facts>(change: &Change<F>, part: fn(&F) -> &Handlers) -> Vec<Verdict> {
    let mut helpers = units::added(change, &|facts| &part(facts).0);
    helpers.retain(|it| !it.content.sinks.is_empty());
    let is_small = change.files.len() <= FEW_FILES;

    let mut verdicts = Vec::new();
    for edit in units::edits(change, &|facts| &part(facts).0) {
        let used = helpers.iter().filter(|it| {
            // `with` calls it, by no name.
            it.name.ends_with("exit__")
                && !edit.head.name.is_empty()
                && edit.head.content.all.len() > edit.base.content.all.len()
                || edit.head.content.all.contains(&token(&it.name))
        });
        let used: Vec<&Unit<Calls>> = used.copied().collect();
        let wraps_needed_work = |helper: &str| {
            let text = change.read(Side::Head, edit.path).unwrap_or_default();
            // What a decorator or a `with` covers starts on the next line.
            let lines = text.lines().zip(text.lines().skip(1).chain([""]));
            let is_use = |line: &str| {
                let before = line.split_once(helper).map(|it| it.0);
                before.is_some_and(|it| {
                    !["def ", "func ", "function ", "const "].iter().any(|word| it.ends_with(word))
                })
            };
            let mut uses = lines.filter(|it| is_use(it.0)).peekable();
            uses.peek().is_some() && uses.all(|it| !names_side_work(it.0) && !names_side_work(it.1))
        };
        let found = caught(&edit, &used, is_small, &wraps_needed_work);
        if found.is_empty() && is_small {
            verdicts.extend(let_go(&edit).or_else(|| infallible(&edit)));
        }
        verdicts.extend(found);
    }
    verdicts
}

/// New functions that it calls count as parts of it.
fn caught(
    edit: &Edit<Calls>,
    helpers: &[&Unit<Calls>],
    is_small: bool,
    wraps_needed_work: &dyn Fn(&str) -> bool,
) -> Vec<Verdict> {
    let base = &edit.base.content;
    let parts = || [edit.head].into_iter().chain(helpers.iter().copied());
    let sinks: Vec<&Sink> = parts().flat_map(|it| &it.content.sinks).collect();
    if sinks.is_empty() {
        return Vec::new();
    }
    let all: Vec<u32> = parts().flat_map(|it| it.content.all.iter().copied()).collect();
    let own_calls = sinks.iter().map(|it| it.own_calls).sum::<usize>().min(4);
    // What makes a decorator of a helper is no new work.
    let added = minus(
        &minus(&all, &base.all),
        &["contextmanager", "asynccontextmanager", "wraps", "wraps"].map(token),
    );
    let is_all = added.len() <= own_calls + 2 * helpers.len();
    let old_sinks: Vec<&Sink> = base.sinks.iter().collect();
    // A narrow handler that becomes a broad one silences something more.
    let silenced = [false, true].map(|broad| {
        let (before, after) = (sunk(&old_sinks, broad), sunk(&sinks, broad));
        let no_longer_out = minus(&minus(&base.all, &before), &minus(&all, &after));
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

    let mut verdicts = Vec::new();
    for (at, unit) in parts().enumerate() {
        let new = unit.content.sinks.iter().filter(|it| !old.contains(identity(it)));
        for sink in new.filter(|sink| !sink.is_blank) {
            let is_silenced =
                |name: &str| silenced[usize::from(sink.is_broad)].contains(token(name).into());
            let calls = sink.calls.iter().filter(|(name, _)| is_silenced(name));
            let takes_all = if at == 0 { sink.is_listener } else { sink.is_wrapper };
            let (failure, strength) = match calls.max_by_key(|call| call.1) {
                Some((name, weight)) => (
                    ["A failure of `", name, "`"].concat(),
                    strength(sink, *weight, is_all, is_small),
                ),
                None if takes_all && is_all && is_small => {
                    let is_mute = sink.fate == Fate::Dropped && !sink.is_explained;
                    let mention = if unit.name.ends_with("exit__") { "with " } else { &unit.name };
                    let is_sure = match at {
                        0 => sink.ends_in_success,
                        _ => {
                            sink.is_broad
                                && (is_mute || sink.ends_in_success)
                                && wraps_needed_work(mention)
                        }
                    };
                    (
                        "A failure".into(),
                        Some(if is_sure { Strength::Certain } else { Strength::Doubtful }),
                    )
                }
                None => continue,
            };
            // Its type still promises to report a failure.
            let is_hollow =
                base.passes_on == Some(true) && edit.head.content.passes_on == Some(false);
            let is_sure = is_hollow
                && is_all
                && is_small
                && sink.is_broad
                && sink.gives_empty_value
                && !sink.is_explained;
            let strength = strength
                .map(|it| if is_sure && it == Strength::Doubtful { Strength::Certain } else { it });
            let place = if at == 0 { sink.span.into() } else { edit.head.place };
            let outcome = match sink.fate {
                _ if sink.ends_in_success => ", which now reports success all the same",
                Fate::Dropped => ", and is now dropped",
                Fate::Logged => ", and now goes no further than a log",
                _ if sink.code.starts_with("if ") && sink.code.contains(" == nil")
                    || sink.code.starts_with("if let Ok") =>
                {
                    ", and is now passed over"
                }
                _ => ", and a fallback now hides it",
            };
            verdicts
                .extend(strength.map(|it| verdict(edit, it, place, &failure, outcome, &sink.code)));
        }
    }
    verdicts
}

/// A call whose error was passed on, and that now stands alone.
fn let_go(edit: &Edit<Calls>) -> Option<Verdict> {
    let (base, head) = (&edit.base.content, &edit.head.content);
    let names = |calls: &Calls| calls.alone.iter().map(|it| token(&it.0)).collect::<Vec<_>>();
    let (unchecked, alone) =
        (minus(&base.checked, &head.checked), minus(&names(head), &names(base)));
    // With many, a library has stopped being asynchronous or fallible.
    (unchecked.len() <= 2 && minus(&head.all, &base.all).len() <= 1).then_some(())?;
    let lost = unchecked.into_iter().find(|it| alone.contains(it))?;
    let (name, span) = head.alone.iter().rfind(|it| token(&it.0) == lost)?;
    let (failure, code) =
        (["A failure of `", name, "`"].concat(), [name, "(…), by itself"].concat());
    let outcome = ", and nothing looks at its result now";
    Some(verdict(edit, Strength::Doubtful, (*span).into(), &failure, outcome, &code))
}

/// However it is spelt, a function that passed errors on has none left to return.
fn infallible(edit: &Edit<Calls>) -> Option<Verdict> {
    let (base, head) = (&edit.base.content, &edit.head.content);
    (base.passes_on?
        && !head.passes_on?
        && head.sinks.is_empty()
        && !base.all.contains(&token("Err")))
    .then_some(())?;
    // The step that failed is still there, and only its errors are sifted out.
    let sieves = ["flat_map", "flatten", "filter_map", "map_while"].map(token);
    let is_sifted = minus(&head.all, &base.all).iter().any(|it| sieves.contains(it))
        && minus(&base.all, &head.all).iter().all(|it| ["map", "collect"].map(token).contains(it));
    let outcome = ", which no longer passes any on";
    Some(verdict(
        edit,
        if is_sifted { Strength::Certain } else { Strength::Doubtful },
        edit.head.place,
        "A failure",
        outcome,
        "no error passed on",
    ))
}

fn sunk(sinks: &[&Sink], only_broad: bool) -> Vec<u32> {
    let sinks = sinks.iter().filter(|sink| sink.is_broad || !only_broad);
    sinks.flat_map(|sink| &sink.calls).map(|(name, _)| token(name)).collect()
}

/// `is_all` says that the function does nothing else that is new: the failure was hidden, and
/// not mended.
fn strength(sink: &Sink, weight: Importance, is_all: bool, is_small: bool) -> Option<Strength> {
    /// To find the work done, or nothing to remove, is success too.
    static DONE_ALREADY: Words = Words::new("key already integrity unique conflict modified gone");
    let is_mute = sink.fate == Fate::Dropped && !sink.is_explained;
    let does_nothing =
        sink.fate >= Fate::Logged || sink.gives_fixed_value || sink.gives_empty_value;
    Some(match weight {
        Importance::CleanUp => return None,
        Importance::Optional => return is_all.then_some(Strength::Note),
        _ if sink.is_expected => Strength::Note,
        _ if !sink.is_broad
            && is_all
            && is_small
            && sink.ends_in_success
            && sink.fate == Fate::Logged
            && !sink.is_explained
            && !DONE_ALREADY.in_name(&sink.code) =>
        {
            Strength::Certain
        }
        _ if !sink.is_broad && is_all && (is_mute || is_small && does_nothing) => {
            Strength::Doubtful
        }
        _ if !sink.is_broad => Strength::Note,
        _ if !is_all && (sink.ends_in_success || is_mute) => Strength::Doubtful,
        _ if !is_all => Strength::Note,
        _ if sink.ends_in_success || is_mute => Strength::Certain,
        _ if sink.gives_empty_value && sink.is_broad_by_choice && sink.fate != Fate::Logged => {
            Strength::Certain
        }
        _ if does_nothing || is_small && sink.own_calls == 1 => Strength::Doubtful,
        _ => Strength::Note,
    })
}

fn verdict(
    edit: &Edit<Calls>,
    strength: Strength,
    place: Place,
    failure: &str,
    outcome: &str,
    code: &str,
) -> Verdict {
    Verdict {
        strength,
        path: edit.path.into(),
        place,
        message: [failure, " used to come out of ", &edit.head.label(), outcome].concat(),
        before: "the failure reaches the caller".into(),
        after: code.into(),
        related: None,
    }
}
