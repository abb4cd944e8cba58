//! What a function leaves undone.

use lmp_rule::prelude::*;
use lmp_shared_code::Strength::{Certain, Doubtful, Note};
use lmp_shared_code::{Words, bare, literal, one_line};

use crate::calls::{self, Test};
use crate::flow::{Does, Flow, Step};
use crate::gaps::Gap;
use crate::reading::Reading;
use crate::results::Outcome;
use crate::roles::{EFFECTS, NOUNS, Promise, Role};
use crate::vacant::{copy, only_asked_for};
use crate::{hollow, parameters};

/// A longer body is no stub, and is only searched for the names of its parameters.
const MAX_BODY_BYTES: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Facts)]
pub enum State {
    Real,
    /// It throws, to say that it is not written.
    Unwritten,
    /// It is empty, or does no work and has a to-do.
    Awaited,
    Hollow,
}

#[derive(Facts)]
pub struct Body {
    pub key: u64,
    pub state: State,
    pub arity: u32,
    pub flaws: Option<Box<Flaws>>,
}

#[derive(Facts)]
pub struct Flaws {
    pub name: String,
    pub code: String,
    pub head: Span,
    pub whole: Span,
    pub gaps: Vec<Gap>,
}

pub fn read(function: Function) -> Option<Body> {
    let role = Role::of(function)?;
    let (names, body) = (parameters::names(function), function.body());
    let (state, mut gaps) = if role.is_constructor() {
        (State::Real, Vec::new())
    } else if body.span().len() > MAX_BODY_BYTES {
        let unused = names
            .iter()
            .filter(|it| !body.text().contains(**it) && !body.text().contains("locals()"));
        (
            State::Real,
            unused.filter_map(|it| parameters::ignored(&role, it, false, false)).collect(),
        )
    } else {
        judge(&Reading::of(&role, &names))
    };
    if role.is_constructor() || role.name == "new" || role.name.starts_with("New") {
        gaps.extend(names.iter().filter_map(|it| parameters::shelved(function, it)));
    }
    let flaws = (!gaps.is_empty()).then(|| {
        let (name, code) = (role.name.into(), one_line(body.text()));
        Box::new(Flaws { name, code, head: function.head(), whole: function.span(), gaps })
    });
    Some(Body { key: role.key(), state, arity: names.len() as u32, flaws })
}

fn judge(reading: &Reading) -> (State, Vec<Gap>) {
    let flow = &reading.flow;
    let mut only_checks = false;
    if !flow.acts() {
        if let Some(failure) = flow.sure_failure() {
            return (State::Unwritten, unwritten(reading, failure).into_iter().collect());
        }
        let result = reading.sole_outcome();
        if let Some(gap) = result.and_then(|it| hollow::gap(reading, it)) {
            let is_blank = result == Some(Outcome::Nothing) && flow.steps.len() <= 1;
            let is_awaited = is_blank || reading.role.is_marked();
            return (if is_awaited { State::Awaited } else { State::Hollow }, vec![gap]);
        }
        if let Some(gap) = without_effect(reading).or_else(|| shallow_check(reading)) {
            return (State::Real, vec![gap]);
        }
        only_checks = flow.may_fail() && result.is_some();
    }
    let uses_all = only_checks || flow.is_live("arguments") || flow.is_live("locals");
    let unused = || reading.parameters.iter().filter(|it| !uses_all && !flow.is_live(it));
    let is_blind = unused().count() == reading.parameters.len();
    let gaps = unused()
        .filter_map(|it| parameters::ignored(reading.role, it, flow.is_logged(it), is_blind));
    let asked_for = reading
        .parameters
        .iter()
        .filter(|_| !uses_all)
        .filter_map(|it| only_asked_for(reading, it));
    (
        State::Real,
        gaps.chain(asked_for)
            .chain(dropped(reading))
            .chain(copy(reading))
            .chain(blank_cases(reading))
            .chain(imitation(reading))
            .collect(),
    )
}

/// It is named for an effect, and has none.
fn without_effect(reading: &Reading) -> Option<Gap> {
    /// These build a value as often as they store one.
    static BUILDS: Words = Words::new("add mark update record assign export move patch");
    let (role, flow) = (reading.role, &reading.flow);
    (reading.promise == Promise::Effect && !role.is_meant_to_idle()).then_some(())?;
    let is_verb = EFFECTS.starts(role.name) && !NOUNS.starts(role.name);
    let is_report = |step: &Step| match reading.outcome(step) {
        Outcome::Computed => is_verb && step.value.is_some_and(|it| is_tally(bare(it), flow)),
        outcome => outcome != Outcome::Constant,
    };
    let last = flow.all(Does::Gives).last().map_or(Outcome::Nothing, |it| reading.outcome(it));
    // What gives its argument on one path gives an altered one on the others.
    let alters = last == Outcome::Receipt
        && flow.all(Does::Gives).any(|it| reading.outcome(it) == Outcome::Echo);
    (flow.all(Does::Gives).all(is_report) && last != Outcome::Empty && !alters).then_some(())?;
    let may_build = BUILDS.starts(role.name) && !role.is_route() && last != Outcome::Nothing;
    let grade = if may_build || role.is_disclaimed() { Note } else { Doubtful };
    // It says that it has done it, and no call of it is only taken for a getter.
    let mut values = flow.steps.iter().filter(|it| it.does != Does::Logs).filter_map(|it| it.value);
    let is_sure = grade == Doubtful
        && (is_verb || role.alters_a_resource())
        && matches!(last, Outcome::Success | Outcome::Receipt | Outcome::Computed)
        && !values.any(|it| match calls::replies(it) {
            true => it.children_in(Field::Argument).any(|it| calls::acts(it, 0)),
            false => calls::acts(it, 0),
        });
    let if_filled = if is_sure { Certain } else { grade };
    let may_be_meant = role.is_bound() && !role.alters_a_resource()
        || reading.parameters.is_empty()
        || last == Outcome::Computed;
    let if_new = if may_be_meant { grade } else { if_filled };
    let what = "is named for an effect, but only reads, checks or logs";
    Some(Gap::new("effect", &[what], [Some(if_new), Some(if_filled), Some(grade)]))
}

/// A counter, or the answer to a question: all that an effect leaves to be returned.
fn is_tally(value: Node, flow: &Flow) -> bool {
    static QUESTIONS: Words = Words::new("has contains includes exists bool boolean");
    let name = value.value().unwrap_or_default();
    match value.class() {
        Class::Identifier => {
            flow.stores_of(name).next().and_then(|it| it.value?.whole_number()) == Some(0)
        }
        Class::Binary => matches!(name, ">" | "!=" | "!==" | "in" | "is not"),
        _ => value.is(Class::Call) && QUESTIONS.starts(name),
    }
}

/// It is named for an effect, and only sleeps and sets what the screen shows.
fn imitation(reading: &Reading) -> Option<Gap> {
    let body = reading.role.function.body();
    (reading.flow.acts()
        && EFFECTS.in_name(reading.role.name)
        && body.text().contains("setTimeout"))
    .then_some(())?;
    let is_show = |call: Node| {
        let name = call.value().unwrap_or_default();
        let is_setter =
            name.starts_with("set") && call.to::<Call>().is_some_and(|it| it.receiver().is_none());
        let is_fixed = call.children_in(Field::Argument).all(|it| literal(it).is_some());
        calls::waits(call)
            || calls::logs(call)
            || matches!(name, "Promise" | "preventDefault")
            || is_setter && is_fixed
    };
    let mut acts = body.find(&[Class::Call, Class::Assignment]);
    let is_awaited = body.find(&[Class::Await]).any(|it| it.text().contains("setTimeout"));
    let what = "only waits and sets fixed values";
    (is_awaited && acts.all(is_show)).then(|| Gap::new("imitation", &[what], [Some(Doubtful); 3]))
}

/// One named case gives a blank, where others call for their result.
fn blank_cases(reading: &Reading) -> impl Iterator<Item = Gap> {
    static BLANKS: Words = Words::new("none empty null off disabled default unknown ");
    let flow = &reading.flow;
    let label_of = |step: &Step| {
        let condition = flow.condition_for(step)?;
        let operand = condition
            .child(Field::Right)
            .filter(|_| matches!(condition.value(), Some("==" | "===")));
        operand.unwrap_or(condition).string().filter(|it| !BLANKS.has(it))
    };
    let is_blank = |it: Node| {
        it.string() == Some("")
            || matches!(it.class(), Class::Array | Class::Object) && it.items().next().is_none()
    };
    let cases = flow.all(Does::Gives).filter_map(move |it| Some((label_of(it)?, bare(it.value?))));
    let (blank, others): (Vec<_>, Vec<_>) = cases.partition(|it| is_blank(it.1));
    let has_work = others.iter().any(|it| it.1.is(Class::Call));
    blank.into_iter().filter(move |_| has_work).map(|(label, _)| {
        Gap::new(
            label,
            &["gives an empty result for `", label, "`"],
            [Some(Note), Some(Doubtful), Some(Note)],
        )
    })
}

/// It is named for a check, and asks only whether its data are there, or how long they are.
fn shallow_check(reading: &Reading) -> Option<Gap> {
    static PROOFS: Words =
        Words::new("verify authenticate authorize authorise signature checksum digest hmac");
    static VALIDITY: Words = Words::new("valid validate");
    static SIZES: Words = Words::new("length len size count empty present required format");
    let (flow, name) = (&reading.flow, reading.role.name);
    let is_check = reading.promise == Promise::Check || name.ends_with("atches");
    (is_check && !SIZES.in_name(name) && !flow.steps.is_empty()).then_some(())?;
    let is_shallow = |step: &Step| match step.does {
        Does::Decides(test) => test <= Test::Size,
        Does::Gives => step.value.is_none_or(|it| {
            let is_fixed = matches!(
                reading.outcome(step),
                Outcome::Nothing | Outcome::Success | Outcome::Empty
            );
            is_fixed || !bare(it).is(Class::Identifier) && calls::test_of(it) <= Test::Size
        }),
        Does::Refuses => flow.test_for(step).is_some(),
        does => does == Does::Logs,
    };
    flow.steps.iter().all(is_shallow).then_some(())?;
    let grade =
        if PROOFS.in_name(name) { Doubtful } else { VALIDITY.in_name(name).then_some(Note)? };
    let what = "checks only that its data are there, or how long they are";
    Some(Gap::new("shallow", &[what], [Some(grade); 3]))
}

/// It works a value out and never uses it.
fn dropped(reading: &Reading) -> Option<Gap> {
    let flow = &reading.flow;
    let is_worked_out =
        |it: Node| !it.is(Class::Function) && it.descendants().any(|it| it.is(Class::Identifier));
    let mut stores = flow.all(Does::Stores).filter(|it| it.value.is_some_and(is_worked_out));
    let is_lost = |name: &str| !flow.is_live(name) && !name.starts_with('_');
    let name = stores.find(|it| matches!(it.stores[..], [name] if is_lost(name)))?.stores[0];
    let result = reading.sole_outcome();
    let is_glib = matches!(result, Some(Outcome::Empty | Outcome::Success | Outcome::Echo));
    let needs_it = matches!(reading.promise, Promise::Check | Promise::Computation);
    let grade = match flow.is_logged(name) {
        _ if is_glib && needs_it && !flow.may_fail() => Doubtful,
        false if !flow.acts() && result != Some(Outcome::Nothing) => {
            if needs_it {
                Doubtful
            } else {
                Note
            }
        }
        _ => return None,
    };
    let what = ["works out `", name, "`, which has no part in its result"];
    Some(Gap::new(name, &what, [Some(grade); 3]))
}

/// It always fails. A plain "not implemented" that an interface may ask for is left to `hygiene.stub`.
fn unwritten(reading: &Reading, failure: Node) -> Option<Gap> {
    let role = reading.role;
    let said = failure.text().to_ascii_lowercase();
    let says = |any: &[&str]| any.iter().any(|it| said.contains(it));
    let has_message =
        failure.descendants().any(|it| matches!(it.class(), Class::String | Class::Text));
    let is_bare = says(&["supported"]) && !has_message;
    let may_be_abstract = matches!(failure.language(), Language::Python | Language::JavaScript)
        && !role.owner.is_empty();
    let is_reported = says(&["implemented"])
        && !calls::is_failure(failure)
        && reading.flow.steps.len() == 1
        && (!may_be_abstract || says(&["yet"]));
    let is_meant = role.is_meant_to_idle()
        || role.is_disclaimed()
        || role.has_heirs()
        || says(&["subclass", "overrid", "abstract", "must"]);
    let what = ["is not written: it always fails"];
    let is_plain = is_reported || failure.is(Class::Macro) && failure.value() == Some("todo");
    if is_plain {
        let is_own = !is_meant
            && !role.is_bound()
            && !says(&["support", "platform", "available", "disabled"]);
        return is_own.then(|| Gap::new("unwritten", &what, [Some(Certain), None, Some(Certain)]));
    }
    ((is_bare || says(&["implemented", " yet", "coming soon"])) && !is_meant).then_some(())?;
    // An interface may have operations that not every class offers.
    let is_optional = says(&["support"]) && !says(&[" yet"]) && role.is_bound();
    let grade = Some(if is_optional { Note } else { Doubtful });
    Some(Gap::new("unwritten", &what, [grade, None, Some(Doubtful)]))
}
