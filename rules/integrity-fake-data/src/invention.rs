//! Tells made-up data from a default.

use lmp_rule::prelude::*;

use crate::sites::{Site, names};
use lmp_shared_code::{
    Strength, Words, bare, claims_success, fixed, follow, function_of, literal, local_function,
    result_of,
};

/// Words in the name of something that does not claim to be real.
static PRETENCE: Words = Words::new(
    "mock mocked fake dummy sample demo stub stubbed synthetic simulated simulate canned fabricated bogus",
);
/// Words in a made-up value.
static FILLER: Words = Words::new("mock fake dummy sample demo lorem doe acme");
static RANDOM: Words = Words::new(
    "random rand randint uniform gauss gen_range Intn NextDouble nextInt faker randrange nextDouble normalvariate",
);
/// Things that are random, or a stand-in, by design.
pub static BY_DESIGN: Words = Words::new(
    "id uuid key token nonce salt secret seed jitter backoff delay retry port name hash password \
     color size count index colour hue avatar shard bucket partition wait sleep minute offset stagger",
);
/// Words in the name of something for which a default is the real thing.
pub static SETTINGS: Words = Words::new(
    "setting settings config configuration conf option options preference preferences prefs theme \
     layout style policy limit limits timeout locale flags state initial template schema params \
     manifest version dimensions viewport position menu nav meta metadata",
);
/// Words in the name of something that only the world can tell.
pub static MEASURES: Words = Words::new(
    "price prices rate rates quote balance amount cost salary revenue sales stock inventory \
     temperature temp celsius fahrenheit humidity pressure wind rainfall weather forecast reading \
     readings sensor probe measurement voltage battery speed altitude depth weight kg kwh distance \
     km miles eta lat lon lng latitude longitude coordinates coords score rating stars age dose \
     pulse bpm usage uptime latency population votes followers viewers listeners visitors \
     views downloads occupancy coverage heart glucose oxygen spo2 vitals fare premium tide aqi \
     totals tally stats statistics",
);
/// Keys of a record that owns up to being no answer.
static ADMISSIONS: Words = Words::new(
    "error errors err message reason stale fallback estimated unavailable degraded offline status \
     code detail ok success",
);
/// Words in the name of a call that gets data from elsewhere.
static SOURCES: Words =
    Words::new("fetch get request query read load lookup find call send urlopen execute download");
const MAX_NODES: usize = 200;
/// Bounds the work on each `a || b`.
const MAX_RECORD_BYTES: u32 = 400;

#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Cause {
    Failure,
    Absence,
}

/// Whether a call gets data from elsewhere. `get` may as well look in a map.
pub fn is_source(call: Node) -> bool {
    let call = if call.is(Class::Await) { bare(call) } else { call };
    call.is(Class::Call)
        && call.value().is_some_and(|name| name != "get" && name != "find" && SOURCES.in_name(name))
}

/// How sure it is that a value is made up, and what to call it.
pub fn judge(value: Node, cause: Cause) -> Option<(Strength, &'static str)> {
    let written = bare(value);
    let written =
        written.to::<Function>().and_then(|it| result_of(it.body())).map_or(written, bare);
    let names = names_in(written);
    let pretences = names.iter().filter(|name| is_pretence(**name));
    if let Some(strength) = pretences.map(|name| sure(!builds_from_input(*name))).max() {
        return Some((strength, "made-up data"));
    }
    let name = names.first().and_then(|it| it.value()).unwrap_or_default();
    // Most of `a || b` are plain defaults, and following each would cost much.
    let is_offered = written.is(Class::Array)
        || written.kind() == Kind::ListComprehension
        || written.is(Class::Identifier)
            && name.len() > 2
            && !name.contains(|it: char| it.is_ascii_lowercase())
        || name.to_ascii_lowercase().contains("fallback");
    if cause == Cause::Absence && !is_offered {
        let is_made_up = matches!(written.class(), Class::Call | Class::Object)
            && written.span().len() < MAX_RECORD_BYTES
            && parts(written).any(is_filler)
            && is_record(written);
        return is_made_up.then_some((Strength::Doubtful, "made-up data"));
    }

    let is_collection = |it: &Node| matches!(it.class(), Class::Array | Class::Object);
    let data = names.into_iter().map(follow).find(is_collection).unwrap_or_else(|| follow(written));
    let helper = data.to::<Call>().and_then(local_function).map(Function::body);
    let function = function_of(value).and_then(Function::name).unwrap_or_default();
    let target = value.parent().and_then(|it| it.child(Field::Left)).filter(|it| *it != value);
    let fallback = Fallback {
        value,
        cause,
        data: helper.and_then(result_of).map_or(data, follow),
        function,
        owners: [name, target.and_then(Node::value).unwrap_or(function)],
    };
    if cause == Cause::Failure
        && is_random(helper.unwrap_or(data))
        && !fallback.is_about(&BY_DESIGN)
    {
        Some((Strength::Certain, "random values"))
    } else if fallback.is_about(&SETTINGS) || SETTINGS.in_name(value.file().name()) {
        None
    } else if parts(fallback.data).any(is_filler) {
        Some((Strength::Certain, "made-up data"))
    } else {
        fallback.records().map(|it| (it, "invented records")).or_else(|| fallback.single())
    }
}

/// `(80, 24)` or `{ width: 640, height: 480 }`: a program has to draw at some size.
pub fn is_size(site: &Site) -> bool {
    static SURFACES: Words = Words::new("size winsize terminal screen resolution");
    static SIDES: Words = Words::new("width columns cols");
    let data = follow(bare(site.value));
    if !matches!(data.class(), Class::Array | Class::Object | Class::Call) || data.span().len() > 80
    {
        return false;
    }
    let function = || function_of(site.value).and_then(Function::name);
    match &figures(data)[..] {
        [across, down] if across == "80" && matches!(down.as_str(), "24" | "25") => true,
        [across, down] if !across.contains('.') && !down.contains('.') => {
            SIDES.in_name(data.text())
                || names(site.wanted).chain(function()).any(|it| SURFACES.in_name(it))
        }
        _ => false,
    }
}

/// The names that a value is taken from: `a` and `b` in `a.b()`, `[...a]` or `list(a)`.
fn names_in(value: Node) -> Vec<Node> {
    let inwards = std::iter::successors(Some(value), |it| {
        it.child(Field::Callee).or(it.child(Field::Object))
    });
    let spread = value.items().take(1).filter(|it| it.is(Class::Spread)).flat_map(Node::children);
    let is_copy = matches!(value.value(), Some("list" | "deepcopy" | "structuredClone"));
    let copied = value.child(Field::Argument).filter(|_| is_copy);
    let names = inwards.take(5).chain(spread).chain(copied);
    names.filter(|it| matches!(it.class(), Class::Identifier | Class::Member)).collect()
}

/// A constant or a function whose name says that it is not real. A local `sample` is a measurement.
fn is_pretence(node: Node) -> bool {
    static SAMPLING: Words =
        Words::new("sample sample_rate sampleRate DEFAULT_SAMPLE_RATE defaultSampleRate");
    let name = node.value().unwrap_or_default();
    if !PRETENCE.in_name(name) || BY_DESIGN.in_name(name) || SAMPLING.has(name) {
        return false;
    }
    let binding = node.resolve();
    let is_top_level =
        |name: Node| function_of(name).is_none_or(|it| it.child(Field::Name) == Some(name));
    binding.origin == Origin::Imported
        || binding.declaration.is_some_and(is_top_level)
        || node.is(Class::Member) && node.field() == Field::Callee
}

/// `Image::from_dummy(url)` may build a real thing from what it is given. Only its name says otherwise,
/// unless its body is in sight.
fn builds_from_input(name: Node) -> bool {
    let constructor = name.parent().filter(|it| {
        name.field() == Field::Object && matches!(it.value(), Some("new" | "from" | "of"))
    });
    let callee = Some(constructor.unwrap_or(name)).filter(|it| it.field() == Field::Callee);
    callee.and_then(|it| it.parent()?.to::<Call>()).is_some_and(|call| {
        let invents = |it: Function| is_random(it.body()) || parts(it.body()).any(is_filler);
        call.children_in(Field::Argument).any(|it| fixed(it).is_none())
            && !local_function(call).is_some_and(invents)
    })
}

fn parts(node: Node) -> impl Iterator<Item = Node> {
    node.descendants().take(MAX_NODES).chain([node])
}

pub fn is_random(code: Node) -> bool {
    let is_by_design = |node: Node| {
        let owners = node
            .ancestors()
            .take(6)
            .filter(|it| matches!(it.class(), Class::Pair | Class::Binding));
        owners.filter_map(Node::value).any(|name| BY_DESIGN.in_name(name))
    };
    let mut names = parts(code).filter(|it| it.is(Class::Identifier));
    names.any(|it| it.value().is_some_and(|name| RANDOM.has(name)) && !is_by_design(it))
}

pub fn is_filler(node: Node) -> bool {
    let is_text = matches!(node.class(), Class::String | Class::Text) && node.field() != Field::Key;
    let text = node.value().filter(|text| is_text && text.len() < 60);
    // `m.login.dummy` is a name, and what a value is compared with is no value.
    let is_value = |text: &str| !text.contains('.') || text.contains([' ', '@']);
    let is_compared =
        || node.ancestors().take(2).any(|it| it.is(Class::Binary) && it.value() != Some("+"));
    text.is_some_and(|text| {
        (FILLER.in_name(text) || text.contains("@example.")) && is_value(text) && !is_compared()
    })
}

/// The numbers in a value, other than those that say "none" or "one".
fn figures(node: Node) -> Vec<String> {
    let numbers =
        parts(node).filter(|it| it.is(Class::Number) && !is_refusal(*it)).filter_map(literal);
    numbers.filter(|it| !matches!(it.as_str(), "0" | "1")).collect()
}

/// The status in `return "Gone", 410`.
pub fn is_refusal(number: Node) -> bool {
    matches!(number.whole_number(), Some(400..=404 | 409 | 410 | 422 | 429 | 500..=504))
        && number.parent().is_some_and(|it| it.kind() == Kind::TupleExpression)
}

fn is_record(node: Node) -> bool {
    let is_built = node.is(Class::Call) && fixed(node).is_some_and(|it| it.len() > 1);
    is_built || node.is(Class::Object) && node.items().nth(1).is_some()
}

fn sure(is_sure: bool) -> Strength {
    if is_sure { Strength::Certain } else { Strength::Doubtful }
}

struct Fallback {
    /// As it is written where it stands in.
    value: Node,
    cause: Cause,
    /// What that comes to, through constants and helpers.
    data: Node,
    function: &'static str,
    /// Its own name, and that of the variable or the function that it is for.
    owners: [&'static str; 2],
}

impl Fallback {
    fn is_about(&self, list: &Words) -> bool {
        self.owners.iter().any(|name| list.in_name(name))
    }

    fn is_default(&self) -> bool {
        self.owners.iter().any(|name| name.to_ascii_lowercase().contains("default"))
    }

    /// A list of records, written out or counted off.
    fn records(&self) -> Option<Strength> {
        let (data, has_failed) = (self.data, self.cause == Cause::Failure);
        if data.kind() == Kind::ListComprehension {
            let row = data.children().find(|it| it.is(Class::Object))?;
            let is_counted = !figures(row).is_empty() && data.text().contains("range(");
            return is_counted.then_some(Strength::Doubtful);
        }
        let rows = data.children().filter(|it| matches!(it.field(), Field::Item | Field::Argument));
        let rows: Vec<Node> = rows.take(MAX_NODES).map(bare).collect();
        let is_table =
            !data.is(Class::Object) && !rows.is_empty() && rows.iter().all(|it| is_record(*it));
        fixed(data).filter(|_| is_table)?;
        let has_figures = !figures(data).is_empty();
        let is_sure = has_failed && (has_figures || rows.len() > 1 && !self.is_default());
        (has_failed || has_figures && !self.is_default()).then_some(sure(is_sure))
    }

    /// One record or one number, in place of what could not be fetched.
    fn single(&self) -> Option<(Strength, &'static str)> {
        let data = self.data;
        let is_reply =
            data.value().is_some_and(|it| it.ends_with("Response") || it.ends_with("Error"));
        if is_reply {
            return None;
        }
        if self.cause == Cause::Absence {
            let is_invented = is_record(data)
                && figures(data).iter().any(|it| it.contains('.'))
                && !self.owners[0].to_ascii_lowercase().contains("default")
                && self.follows_a_fetch();
            return is_invented.then_some((Strength::Doubtful, "invented figures"));
        }
        let mut above = self.value.ancestors().take(4);
        let is_caught = above.any(|it| it.is(Class::Catch) || it.value() == Some("catch"));
        if is_caught && is_record(data) && claims_success(data) && !data.text().contains("rror") {
            return Some((Strength::Doubtful, "a report of success"));
        }
        let figures = figures(data);
        let is_measure = figures.iter().any(|it| it.contains('.'));
        let is_sure = match data.class() {
            _ if figures.is_empty() || data.pairs().any(admits) || !self.is_for_a_source() => {
                return None;
            }
            // `1.0842` is no one's choice of a default.
            Class::Number if is_measure => figures[0].len() > 4,
            Class::Array if fixed(data).is_some() => is_measure || figures.len() > 1,
            _ if is_record(data) => is_measure || figures.len() > 1,
            _ => return None,
        };
        Some((sure(is_sure && !self.is_default()), "invented figures"))
    }

    /// Its function has asked elsewhere for data before it.
    fn follows_a_fetch(&self) -> bool {
        let code = function_of(self.value).into_iter().flat_map(|it| parts(it.body()));
        let mut earlier = code.filter(|it| it.span().start < self.value.span().start);
        earlier.any(|it| it.is(Class::Await) || is_source(it))
    }

    fn is_for_a_source(&self) -> bool {
        let receiver = self.value.parent().and_then(|it| it.to::<Call>()?.receiver());
        let attempt = self.value.ancestors().take(6).find(|it| it.is(Class::Try));
        let mut tried = attempt.into_iter().flat_map(parts).filter(|it| it.is(Class::Call));
        SOURCES.in_name(self.function)
            || receiver.is_some_and(is_source)
            || tried.any(|call| SOURCES.in_name(call.value().unwrap_or_default()))
    }
}

/// `error: …`, `stale: true` or `ok: false`.
pub fn admits(pair: Pair) -> bool {
    let is_good_news = matches!(pair.key(), Some("ok" | "success"));
    pair.key().is_some_and(|key| ADMISSIONS.in_name(key))
        && pair.content().and_then(Node::boolean) != Some(is_good_news)
}
