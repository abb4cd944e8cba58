//! Tells made-up data from a default.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Strength, Words, bare, claims_success, fixed, follow, literal, local_function, result_of,
};

/// Words in the name of something that does not claim to be real.
static PRETENCE: Words = Words::new(
    "mock mocked fake dummy sample demo stub stubbed synthetic simulated simulate canned fabricated bogus",
);
/// Words in a made-up value.
static FILLER: Words = Words::new("mock fake dummy sample demo lorem doe acme");
static RANDOM: Words =
    Words::new("random rand randint uniform gauss gen_range Intn NextDouble nextInt faker");
/// Things that are random, or a stand-in, by design.
static BY_DESIGN: Words = Words::new(
    "id uuid key token nonce salt secret seed jitter backoff delay retry port name hash password \
     color rate size count index",
);
/// Words in the name of something for which a default is the real thing.
static SETTINGS: Words = Words::new(
    "setting settings config configuration conf option options preference preferences prefs theme \
     layout style policy limit limits timeout locale flags state initial template schema params \
     manifest version dimensions viewport position menu nav meta metadata",
);
/// Keys of a record that owns up to being no answer.
static ADMISSIONS: Words = Words::new(
    "error errors err message reason stale fallback estimated unavailable degraded offline status \
     code detail",
);
/// Words in the name of a call that gets data from elsewhere.
static SOURCES: Words =
    Words::new("fetch get request query read load lookup find call send urlopen execute download");
const MAX_NODES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Failure,
    Absence,
}

/// How sure it is that a value is made up, and what to call it.
pub fn judge(value: Node, cause: Cause) -> Option<(Strength, &'static str)> {
    let written = bare(value);
    let written =
        written.to::<Function>().and_then(|it| result_of(it.body())).map_or(written, bare);
    let is_name = matches!(written.class(), Class::Identifier | Class::Member | Class::Call);
    let name = written.value().filter(|_| is_name).unwrap_or_default();
    let names = || {
        let inwards = std::iter::successors(Some(written), |it| {
            it.child(Field::Callee).or(it.child(Field::Object))
        });
        let spread =
            written.items().take(1).filter(|it| it.is(Class::Spread)).flat_map(Node::children);
        inwards
            .take(5)
            .chain(spread)
            .chain(
                written
                    .child(Field::Argument)
                    .filter(|_| matches!(name, "list" | "deepcopy" | "structuredClone")),
            )
            .filter(|it| matches!(it.class(), Class::Identifier | Class::Member))
    };
    // A name such as `sample` may well be a parameter or a measurement.
    let is_constant = |it: Node| {
        let binding = it.resolve();
        binding.origin == Origin::Imported
            || binding.declaration.is_some_and(|it| {
                it.enclosing::<Function>().is_none_or(|owner| {
                    it.field() == Field::Name && it.parent() == Some(*owner) || it == *owner
                })
            })
            || it.is(Class::Member) && it.field() == Field::Callee
    };
    let is_pretence = |it: Node| {
        let name = it.value().unwrap_or_default();
        PRETENCE.in_name(name)
            && !BY_DESIGN.in_name(&name.replace("rate", ""))
            && name != "sample"
            && !name.to_ascii_lowercase().contains("sample_rate")
            && !name.contains("ampleRate")
            && is_constant(it)
    };
    if names().any(is_pretence) {
        return Some((Strength::Certain, "made-up data"));
    }
    // Elsewhere, only a literal list of records says enough; following every `a || b` would cost much.
    let is_offered = written.is(Class::Array) || name.to_ascii_lowercase().contains("fallback");
    if cause == Cause::Absence && !is_offered {
        return None;
    }

    let data = names()
        .map(follow)
        .find(|it| matches!(it.class(), Class::Array | Class::Object))
        .unwrap_or(follow(written));
    let helper = data.to::<Call>().and_then(local_function);
    let data = helper.and_then(|it| result_of(it.body())).map_or(data, follow);
    let scope = helper.map_or(data, Function::body);
    let parts = || scope.descendants().take(MAX_NODES).chain([scope]);
    let function = value.enclosing::<Function>().and_then(Function::name).unwrap_or_default();
    let target = value
        .parent()
        .and_then(|it| it.child(Field::Left))
        .filter(|it| *it != value)
        .and_then(Node::value);
    let owners = [name, target.unwrap_or(function)];
    let is_about = |list: &Words| owners.iter().any(|name| list.in_name(name));
    let admits = |keys: &Words| {
        data.pairs().any(|pair| {
            pair.key().is_some_and(|key| keys.in_name(key))
                && pair.content().and_then(Node::boolean) != Some(false)
        })
    };

    let is_random = parts().any(|it| {
        it.is(Class::Identifier)
            && it.value().is_some_and(|name| RANDOM.has(name))
            && !it
                .ancestors()
                .take(6)
                .filter(|it| matches!(it.class(), Class::Pair | Class::Binding))
                .filter_map(Node::value)
                .any(|it| BY_DESIGN.in_name(it))
    });
    if is_random && cause == Cause::Failure && !is_about(&BY_DESIGN) {
        return Some((Strength::Certain, "random values"));
    }
    if is_about(&SETTINGS) || SETTINGS.in_name(value.file().name()) {
        return None;
    }
    let is_filler = |it: Node| {
        let is_text = matches!(it.class(), Class::String | Class::Text) && it.field() != Field::Key;
        it.value()
            .filter(|text| is_text && text.len() < 60)
            .is_some_and(|text| FILLER.in_name(text) || text.contains("@example."))
    };
    if data.descendants().take(MAX_NODES).chain([data]).any(is_filler) {
        return Some((Strength::Certain, "made-up data"));
    }
    let is_default = owners.iter().any(|name| name.to_ascii_lowercase().contains("default"));
    let figures = |node: Node| {
        let numbers =
            node.descendants().take(MAX_NODES).chain([node]).filter(|it| it.is(Class::Number));
        numbers
            .filter_map(literal)
            .filter(|it| !matches!(it.as_str(), "0" | "1"))
            .collect::<Vec<_>>()
    };
    let is_record = |it: Node| {
        let is_built = it.is(Class::Call) && fixed(it).is_some_and(|it| it.len() > 1);
        is_built || it.is(Class::Object) && it.items().nth(1).is_some()
    };
    let rows: Vec<Node> = data
        .children()
        .filter(|it| matches!(it.field(), Field::Item | Field::Argument))
        .map(bare)
        .collect();
    let is_table = !data.is(Class::Object)
        && !rows.is_empty()
        && rows.iter().all(|it| is_record(*it))
        && fixed(data).is_some();
    let sure = |is_sure| if is_sure { Strength::Certain } else { Strength::Doubtful };
    if is_table && (cause == Cause::Failure || !figures(data).is_empty()) {
        let is_sure =
            cause == Cause::Failure && (!is_default && rows.len() > 1 || !figures(data).is_empty());
        return Some((sure(is_sure), "invented records"));
    }
    if cause == Cause::Absence {
        return None;
    }
    let is_caught =
        value.ancestors().take(4).any(|it| it.is(Class::Catch) || it.value() == Some("catch"));
    if is_record(data) && claims_success(data) && is_caught && !data.text().contains("rror") {
        return Some((Strength::Doubtful, "a report of success"));
    }
    let figures = figures(data);
    let is_measure = figures.iter().any(|it| it.contains('.'));
    let is_sourced = SOURCES.in_name(function)
        || is_caught
            && value.ancestors().find(|it| it.is(Class::Try)).is_some_and(|it| {
                it.find(&[Class::Call])
                    .take(8)
                    .any(|it| SOURCES.in_name(it.value().unwrap_or_default()))
            });
    let is_data = is_record(data)
        || data.is(Class::Array) && fixed(data).is_some()
        || data.is(Class::Number) && is_measure;
    (is_data && is_sourced && !figures.is_empty() && !admits(&ADMISSIONS))
        .then(|| (sure(is_measure && !is_default && !data.is(Class::Number)), "invented figures"))
}
