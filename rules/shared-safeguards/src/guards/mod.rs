//! Guards that a function had, and that are gone or refuse less.

mod bypasses;
mod compare;
mod condition;
mod declared;
mod gates;
mod guard;
mod refusals;
mod relays;
mod retries;
mod swaps;
mod unread;
mod values;
mod weaker;

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Strength, Verdict, Words};
use lmp_shared_index::mix;

use crate::units::{self, Edit, Unit, minus, token};
use compare::{Comparison, Content, NO_CHECK};
use condition::Form;
use guard::{Gate, Guard};
use values::Value;

const CLASSES: [Class; 16] = [
    Class::Binary,
    Class::Conditional,
    Class::Return,
    Class::Logical,
    Class::Import,
    Class::Binding,
    Class::Branch,
    Class::Case,
    Class::Throw,
    Class::Assert,
    Class::Call,
    Class::Macro,
    Class::Attribute,
    Class::Pair,
    Class::Identifier,
    Class::String,
];

/// Words in the name of a call that does a protection's work, wherever it stands.
static PROTECTING: Words = Words::new(
    "verify verified authenticate authorize sanitize sanitise escape encrypt hmac csrf validate \
     validated redact",
);

#[derive(Facts)]
pub struct Guards {
    units: Vec<Unit<Content>>,
    values: Vec<Value>,
    retriers: Vec<String>,
}

pub fn read(file: File) -> Guards {
    let mut units = units::all(file, content);
    let mut limits = Vec::new();
    for unit in &mut units {
        // A guard also changes with the constants that it names.
        for guard in &unit.content.guards {
            unit.shape = mix(unit.shape, guard.identity());
            let terms = guard.terms.iter();
            let limited =
                terms.filter(|it| matches!(it.form, Form::Above | Form::Below | Form::Pattern));
            limits.extend(limited.flat_map(|it| &it.names));
        }
    }
    // A folder of templates may be a generator's examples, or the product's pages.
    let is_product = !units.is_empty() || values::is_template(file) && !file.is_test();
    let values = if is_product { values::read(file, &limits) } else { Vec::new() };
    Guards { units, values, retriers: retries::read(file) }
}

fn content(unit: Node) -> Content {
    let (mut guards, mut tokens, mut waits) = (Vec::new(), Vec::new(), 0);
    let (mut protecting, mut choosers, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    let (mut unread, mut trusting) = (Vec::new(), Vec::new());
    for node in units::find(unit, &CLASSES) {
        if matches!(node.class(), Class::Identifier | Class::String | Class::Import) {
            tokens.push(token(node.value().unwrap_or_default()));
        }
        let name = node.value().filter(|it| node.is(Class::Call) && PROTECTING.in_name(it));
        protecting.extend(
            name.or_else(|| owner_filter(node)).or_else(|| membership(node)).map(String::from),
        );
        let test = Some(node)
            .filter(|it| it.is(Class::Conditional))
            .and_then(|it| it.child(Field::Condition));
        choosers.extend(test.into_iter().flat_map(condition::names));
        calls.extend(node.to::<Call>().map(|it| it.name().into()));
        let alone = node.to::<Call>().filter(|_| unread::is_unread(node));
        unread.extend(alone.map(|it| token(it.name())));
        trusting.extend(swaps::trusting(node).map(String::from));
        waits += usize::from(is_lone_wait(node));
        let found = refusals::at(node).or_else(|| declared::at(node)).unwrap_or_default();
        let Some(first) = found.first() else { continue };
        let Some(gates) = gates::around(node, first) else { continue };
        guards.extend(found.into_iter().map(|mut guard| {
            guard.gates.extend(gates.iter().cloned());
            guard
        }));
    }
    let parameters = unit.children_in(Field::Parameter);
    let signature = parameters.clone().fold(0, |state, it| mix(state, it.shape()));
    Content {
        only_answers: unread::only_answers(unit, &guards),
        unread,
        trusting,
        guards,
        tokens,
        protecting,
        choosers,
        calls,
        waits,
        is_plain_function: unit.is(Class::Function)
            && !unit.has(Flags::METHOD)
            && unit.child(Field::Attribute).is_none()
            && unit.value().is_some(),
        is_decorated: unit.child(Field::Attribute).is_some(),
        signature,
        parameters: parameters.flat_map(condition::names).collect(),
    }
}

/// What keeps a query to one owner's rows: `owner=user`, or `tenant_id = ?` in its text.
fn owner_filter(node: Node) -> Option<&'static str> {
    static OWNERS: Words = Words::new(
        "owner owner_id ownerId tenant tenant_id tenantId user_id userId org_id orgId organization_id account_id",
    );
    let text = node.value()?;
    match node.class() {
        // Django's `owner__in`.
        Class::Pair if OWNERS.has(text.split("__").next()?) => {
            static QUERIES: Words = Words::new("where filter find get update delete");
            let mut above = node.ancestors().take(3).filter_map(Node::value);
            above.any(|it| QUERIES.starts(it)).then_some(text)
        }
        Class::String => {
            text.split_once("WHERE ")?.1.split([' ', '=', '.']).find(|it| OWNERS.has(it))
        }
        _ => None,
    }
}

/// A look-up of a caller's origin or host in a list.
fn membership(node: Node) -> Option<&'static str> {
    static LOOK_UPS: Words = Words::new("in includes has contains");
    static CALLERS: Words = Words::new("origin host hostname netloc referer");
    node.value().filter(|it| {
        matches!(node.class(), Class::Call | Class::Binary)
            && LOOK_UPS.has(it.trim_start_matches("not "))
    })?;
    let item = node.child(Field::Left).or(node.children_in(Field::Argument).last())?;
    Some(node.text()).filter(|it| it.len() < 80 && item.value().is_some_and(|it| CALLERS.has(it)))
}

/// A pause that is no part of a loop or of a handler, as a back-off would be.
fn is_lone_wait(node: Node) -> bool {
    let is_wait = node.is(Class::Call)
        && match node.value() {
            Some("sleep" | "Sleep" | "delay" | "Delay") => true,
            Some("setTimeout") => node.ancestors().take(3).any(|it| it.value() == Some("Promise")),
            _ => false,
        };
    let is_repeated = |it: Node| matches!(it.class(), Class::Loop | Class::Catch | Class::Branch);
    is_wait && !node.ancestors().take(16).any(is_repeated)
}

/// Whether tests name a constant of the product, and nothing else does.
fn is_for_tests<F: Facts>(change: &Change<F>, path: &str, name: &str) -> bool {
    static TESTS: Words = Words::new("test tests spec");
    let mut users = change.search(Side::Head, crate::SOURCES, &[name.into()]);
    users.retain(|it| it != path);
    let is_unused = |text: String| text.matches(name).count() == 1;
    !users.is_empty()
        && users.iter().all(|it| TESTS.in_name(it))
        && change.read(Side::Head, path).is_some_and(is_unused)
}

/// Whether the project has a function of this name that refuses something.
fn refuses_elsewhere<F: Facts>(change: &Change<F>, part: fn(&F) -> &Guards, name: &str) -> bool {
    const MAX_FILES: usize = 6;
    let refuses = |unit: &Unit<Content>| {
        unit.name == name && unit.content.guards.iter().any(|it| !it.is_quiet())
    };
    let paths = if name.len() > 3 {
        change.search(Side::Head, crate::SOURCES, &[name.into()])
    } else {
        Vec::new()
    };
    let mut facts =
        paths.iter().take(MAX_FILES).filter_map(|it| change.version(Side::Head, it)?.facts);
    facts.any(|it| part(&it).units.iter().any(refuses))
}

/// A function with the guards of the new helpers that it names, and their names.
fn with_helpers(unit: &Unit<Content>, helpers: &[&Unit<Content>]) -> (Unit<Content>, Vec<u32>) {
    let (mut content, mut used) = (unit.content.clone(), Vec::new());
    let Some(span) = unit.place.span() else { return (unit.with(content), used) };
    for helper in helpers.iter().filter(|it| unit.content.tokens.contains(&token(&it.name))) {
        let (name, own) = (token(&helper.name), &helper.content);
        used.push(name);
        // A switch before the call stands before all that the helper asks.
        let calls = unit.content.guards.iter().filter(|it| it.mentions(name));
        let switches = calls.map(|call| {
            call.gates.iter().filter(|it| it.is_open && it.precedes.is_none()).cloned().collect()
        });
        let switches: Vec<Gate> = switches.min_by_key(Vec::len).unwrap_or_default();
        content.guards.extend(own.guards.iter().map(|it| Guard {
            span,
            gates: [&it.gates[..], &switches].concat(),
            ..it.clone()
        }));
        content.trusting.extend(own.trusting.iter().cloned());
        // What only passes the arguments along is nothing new.
        content.tokens.retain(|it| *it != name);
        content
            .tokens
            .extend(minus(&own.tokens, &[&own.parameters[..], &own.parameters, &[name]].concat()));
    }
    (unit.with(content), used)
}

/// `part` finds the guards among a rule's facts.
pub fn between<F: Facts>(change: &Change<F>, part: fn(&F) -> &Guards) -> Vec<Verdict> {
    let contents = |side| {
        let facts = change.side(side).filter_map(|it| it.facts.as_ref());
        facts.flat_map(|it| &part(it).units).map(|unit| &unit.content).collect::<Vec<_>>()
    };
    let is_small = change.files.len() <= FEW_FILES;
    let new_functions = units::added(change, &|facts| &part(facts).units);
    let mut helpers = new_functions.clone();
    helpers.retain(|it| !it.content.guards.is_empty() || !it.content.trusting.is_empty());
    let mut head = contents(Side::Head);
    // A guard has not moved to a new function that nothing calls.
    for helper in helpers.iter().filter(|it| it.content.is_plain_function) {
        let (is_it, name) =
            (|it: &&Content| std::ptr::eq(*it, &helper.content), token(&helper.name));
        if !head.iter().any(|it| !is_it(it) && it.tokens.contains(&name)) {
            head.retain(|it| !is_it(it));
        }
    }
    let comparison = Comparison::new(&contents(Side::Base), &head, is_small);
    let mut verdicts = Vec::new();
    let edits = units::edits(change, &|facts| &part(facts).units);
    // One function of one file, with perhaps its imports and constants.
    let is_lone = change.files.len() == 1
        && edits.iter().filter(|it| !it.head.name.is_empty()).count() == 1
        && new_functions.is_empty();
    // A rule may search only so often.
    let mut searches = 0..8;
    let all = if is_small { contents(Side::Head) } else { Vec::new() };
    for edit in edits {
        let (head, used) = with_helpers(edit.head, &helpers);
        let mut found = comparison.of(&Edit { head: &head, ..edit }, &used, is_lone);
        let is_removal = |it: &Verdict| it.strength > Strength::Note && it.after == NO_CHECK;
        let (old, new) = (&edit.base.content.calls, &edit.head.content.calls);
        let added = new.iter().filter(|it| !old.contains(it) && !used.contains(&token(it)));
        let mut added = added.take_while(|_| searches.next().is_some());
        if found.iter().any(is_removal)
            && let Some(name) = added.find(|it| refuses_elsewhere(change, part, it))
        {
            for verdict in found.iter_mut().filter(|it| is_removal(it)) {
                (verdict.strength, verdict.after) =
                    (Strength::Note, ["the checks of `", name, "`"].concat());
            }
        }
        if found.iter().all(|it| it.strength == Strength::Note)
            && let Some(verdict) = unread::verdict(&edit, &new_functions)
        {
            found = vec![verdict];
        }
        if is_small && let Some(verdict) = bypasses::unchecked(&edit, &new_functions, &all) {
            found = vec![verdict];
        }
        verdicts.extend(found);
    }
    verdicts.extend(is_small.then(|| retries::verdict(change, part)).flatten());
    verdicts.extend(relays::verdict(change, &all));
    for (base, head) in change.files.iter().filter_map(ChangedFile::both) {
        if let Some((old, new)) = base.facts.as_ref().zip(head.facts.as_ref()) {
            let is_for_tests = |name: &str| is_for_tests(change, &head.path, name);
            if is_small {
                verdicts.extend(bypasses::unhooked(
                    &head.path,
                    &part(old).units,
                    &part(new).units,
                    &all,
                ));
            }
            let (old, new) = (&part(old).values, &part(new).values);
            verdicts.extend(values::compare(&head.path, old, new, is_small, &is_for_tests));
        }
    }
    verdicts
}
