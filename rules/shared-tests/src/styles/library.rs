//! The standard libraries' ways to convert, measure and compare a value.

use super::numbers::numeric;
use super::{Called, outcome};
use crate::limits::{COUNTED_ROWS, ROWS, TEXT_BYTES};
use crate::outline::Dialect;
use crate::term::{CALL_COUNT, Op, TUPLE, Term, fold_case, parse_number};

/// A call as the plainer term that it amounts to.
pub fn simplify(call: &Called) -> Option<Term> {
    if let Some(value) = named_tuple(call).or_else(|| worked_out(call)).or_else(|| numeric(call)) {
        return Some(value);
    }
    let is_namespace =
        is_namespace(&call.owner) && call.receiver.is_none_or(|it| it.op == Op::Name);
    let is_method = call.receiver.is_some() && !is_namespace;
    if !(is_method || is_namespace || call.owner.is_empty() && is_built_in(call)) {
        return None;
    }
    let mut operands: Vec<Term> = call.receiver.filter(|_| is_method).into_iter().collect();
    operands.extend(&call.positional);
    // A method of one of the project's classes may have any name.
    if is_method && operands[0].op == Op::Name && super::is_capitalised(operands[0].text) {
        return None;
    }
    converted(call, &operands, is_method)
        .or_else(|| compared(call, &operands, is_method))
        .or_else(|| if is_method { None } else { built(call, &operands) })
}

/// The language's own functions of literals, so that a formula is known by its value.
fn worked_out(call: &Called) -> Option<Term> {
    let is_own = call.owner.is_empty() && call.dialect == Dialect::Python;
    let text = call.receiver.filter(|it| it.op == Op::Text && it.is_fixed()).map(|it| it.text);
    let texts = |parts: &mut dyn Iterator<Item = &'static str>| {
        Term::list(&parts.map(Term::string).collect::<Vec<_>>())
    };
    match (call.name.as_str(), call.positional.as_slice(), text) {
        ("bool", &[value], _) if is_own && value.is_data => value.truth().map(Term::boolean),
        ("list", &[value], _) if is_own && value.op == Op::Text => {
            Some(texts(&mut value.text.split_inclusive(|_| true)))
        }
        ("int" | "float", &[value], _) if is_own && value.op == Op::Text => {
            parse_number(value.text.trim_ascii()).map(Term::number)
        }
        ("len", &[value], _)
            if value.op == Op::Text && value.is_fixed() && value.text.is_ascii() =>
        {
            Some(Term::number(value.text.len() as f64))
        }
        ("isalnum" | "isalpha" | "isdigit" | "isascii", [], Some(text)) => {
            let fits = |letter: char| match call.name.as_str() {
                "isalnum" => letter.is_ascii_alphanumeric(),
                "isalpha" => letter.is_ascii_alphabetic(),
                "isdigit" => letter.is_ascii_digit(),
                _ => letter.is_ascii(),
            };
            let is_known = !text.is_empty() && (text.is_ascii() || call.name == "isascii");
            is_known.then(|| Term::boolean(text.chars().all(fits)))
        }
        ("strip" | "trim", [], Some(text)) => Some(Term::string(text.trim_ascii())),
        ("splitlines" | "lines", [], Some(text)) => Some(texts(&mut text.lines())),
        ("split", [], Some(text)) => Some(texts(&mut text.split_ascii_whitespace())),
        ("split", &[sign], Some(text)) if sign.op == Op::Text && !sign.text.is_empty() => {
            Some(texts(&mut text.split(sign.text)))
        }
        ("repeat", &[count], Some(_)) => Some(Term::binary(call.receiver?, "*", count)),
        ("join", &[argument], _) => {
            let (sign, list) = if text.is_some() {
                (call.receiver?, argument)
            } else {
                (argument, call.receiver?)
            };
            let parts = list.parts.iter().map(|it| it.as_text()).collect::<Option<Vec<_>>>()?;
            let is_known = list.op == Op::List && list.is_fixed() && sign.op == Op::Text;
            let length: usize = parts.iter().map(|it| it.len() + sign.text.len()).sum();
            (is_known && length <= TEXT_BYTES).then(|| Term::string(parts.join(sign.text).leak()))
        }
        _ => None,
    }
}

/// A value of a class that Python's `namedtuple` made.
fn named_tuple(call: &Called) -> Option<Term> {
    let class = call.term.parts[0];
    let fields = class.part(2).filter(|_| class.op == Op::Call && class.text == "namedtuple")?;
    let listed = fields.parts.iter().map(|field| field.text);
    let names = listed.chain(fields.text.split([' ', ',']).filter(|name| !name.is_empty()));
    let field = |(at, name)| {
        Term::keyword(name, call.term.get(name).or(call.argument(at)).unwrap_or_else(Term::null))
    };
    Some(Term::new(Op::Record, TUPLE, &names.enumerate().map(field).collect::<Vec<_>>()))
}

fn is_namespace(owner: &str) -> bool {
    matches!(
        owner,
        "math"
            | "object"
            | "objects"
            | "array"
            | "arrays"
            | "list"
            | "set"
            | "map"
            | "stream"
            | "intstream"
            | "arguments"
            | "collections"
            | "string"
            | "strings"
            | "bytes"
            | "slices"
            | "maps"
            | "reflect"
            | "cmp"
            | "errors"
            | "re"
            | "regexp"
            | "pytest"
            | "np"
            | "numpy"
            | "duration"
            | "timespan"
            | "datetime"
            | "time"
            | "optional"
            | "vec"
            | "box"
            | "f64"
            | "f32"
            | "flag"
            | "env"
            | "copy"
            | "textwrap"
            | "promise"
            | "asyncio"
            | "offset"
    )
}

fn is_built_in(call: &Called) -> bool {
    let name = call.term.text;
    match call.dialect {
        Dialect::Python => matches!(
            name,
            "len"
                | "abs"
                | "round"
                | "str"
                | "list"
                | "tuple"
                | "set"
                | "frozenset"
                | "sorted"
                | "isinstance"
                | "range"
                | "zip"
                | "enumerate"
                | "all"
                | "any"
                | "dict"
                | "type"
                | "bool"
                | "float"
                | "getattr"
                | "hasattr"
                | "approx"
        ),
        Dialect::Script => {
            matches!(name, "String" | "Boolean" | "Set" | "Map" | "RegExp" | "structuredClone")
        }
        Dialect::Rust => matches!(name, "Some" | "Ok" | "Err" | "vec" | "cfg" | "option_env"),
        Dialect::Go => matches!(name, "len" | "string" | "append" | "float64" | "int" | "int64"),
        Dialect::Java | Dialect::CSharp => {
            matches!(name, "arguments" | "asList" | "TestCaseData" | "ArrayList" | "HashSet")
        }
    }
}

/// Calls that pass a value on, or take a measure of it.
fn converted(call: &Called, operands: &[Term], is_method: bool) -> Option<Term> {
    let (&first, rest) = operands.split_first()?;
    let unary = |operator| Term::operator(operator, &[first]);
    Some(match (call.name.as_str(), rest) {
        ("unwrap" | "expect", _) if call.dialect == Dialect::Rust => first,
        ("unwraperr" | "expecterr" | "err", _) if is_method && call.dialect == Dialect::Rust => {
            first.thrown()
        }
        ("err", []) if call.dialect == Dialect::Rust => unary("Err"),
        ("getmessage" | "error", []) if first.op == Op::Thrown => first,
        (
            "clone" | "cloned" | "copied" | "tostring" | "toowned" | "into" | "asstr" | "asref"
            | "asderef" | "asslice" | "tovec" | "iter" | "intoiter" | "collect" | "tolist"
            | "toarray" | "stream" | "orelsethrow" | "structuredclone" | "deepcopy",
            [],
        ) => first,
        (
            "some" | "ok" | "str" | "string" | "list" | "tuple" | "bool" | "boolean" | "float"
            | "float64" | "int" | "int64" | "from" | "freeze" | "arraylist" | "resolve" | "run"
            | "dedent" | "escape" | "compile" | "mustcompile" | "regexp" | "new",
            [],
        ) if !is_method && call.owner != "errors" => first,
        ("get", []) if is_method && call.dialect == Dialect::Java && first.op == Op::Call => first,
        ("len" | "size" | "length" | "count", []) => first.length(),
        ("value" | "asu16", []) if first.op == Op::Number => first,
        ("abs", []) => unary("abs"),
        ("callcount", []) => first.receiver()?.member(CALL_COUNT),
        ("round" | "tofixed", []) => Term::operator("round", &[first, Term::number(0.0)]),
        ("round" | "tofixed", &[places]) if places.op == Op::Number => {
            Term::operator("round", &[first, places])
        }
        ("toprecision", &[digits]) if digits.op == Op::Number => {
            Term::operator("digits", &[first, digits])
        }
        ("sorted" | "sort" | "tosorted" | "set" | "frozenset" | "hashset", _)
            if is_method == (call.name == "sort" || call.name == "tosorted") =>
        {
            if first.op == Op::List && first.is_data { first } else { unary("sorted") }
        }
        ("lower" | "upper" | "casefold" | "tolower" | "tolowercase" | "touppercase", []) => {
            unary("lower")
        }
        ("strip" | "trim" | "trimspace" | "rstrip" | "trimend", []) if !first.is_data => {
            unary("trim")
        }
        ("type" | "getclass" | "gettype", []) if is_method != (call.name == "type") => {
            unary("type")
        }
        ("all", []) if !is_method && call.dialect == Dialect::Python => match first.op {
            Op::List => {
                first.parts.iter().fold(Term::boolean(true), |all, &it| Term::binary(it, "&&", all))
            }
            _ if first.is_operator("map") => first.parts[0],
            _ => return None,
        },
        ("all", []) if call.owner == "promise" => first,
        ("any", []) if first.op == Op::List && call.owner.is_empty() => {
            first.parts.iter().fold(Term::boolean(false), |any, &it| Term::binary(it, "||", any))
        }
        ("every" | "all" | "allmatch", &[test]) if test.is_operator("fn") => outcome(test),
        ("items" | "entries" | "entryset", []) if first.op == Op::Record => {
            let entry = |field: &Term| Term::list(&[field.key(), field.part(0).unwrap_or(*field)]);
            Term::list(&first.parts.iter().map(entry).collect::<Vec<_>>())
        }
        ("values", []) if first.op == Op::Record => {
            Term::list(&first.parts.iter().filter_map(|field| field.part(0)).collect::<Vec<_>>())
        }
        ("keys", []) if first.op == Op::Record => {
            Term::list(&first.parts.iter().map(|field| field.key()).collect::<Vec<_>>())
        }
        ("slice" | "take" | "skip", &[count, ..])
            if first.op == Op::List && count.op == Op::Number =>
        {
            let (start, end) = if call.name == "take" {
                (None, Some(count))
            } else {
                (Some(count), rest.get(1).copied())
            };
            first.slice(start, end)
        }
        ("stepby", &[step]) if first.op == Op::List => first.stepped(Some(step)),
        ("get" | "at" | "getattr", &[key])
            if key.is_data && (first.is_container() || key.op == Op::Number || !is_method) =>
        {
            first.member(key.as_text()?)
        }
        ("get" | "getordefault", &[key, default])
            if is_method
                && key.op == Op::Text
                && default.is_data
                && default.op != Op::Null
                && !default.is_container()
                && call.dialect != Dialect::Go =>
        {
            Term::binary(first.member(key.text), "??", default)
        }
        ("getattr", &[key, default]) if key.op == Op::Text => {
            if default.op == Op::Null {
                first.member(key.text)
            } else {
                Term::binary(first.member(key.text), "??", default)
            }
        }
        ("first" | "getfirst", []) if is_method => first.element(0),
        ("enumerate", []) if first.op == Op::List => {
            let row = |(at, &item): (usize, &Term)| Term::list(&[Term::number(at as f64), item]);
            Term::list(&first.parts.iter().enumerate().map(row).collect::<Vec<_>>())
        }
        ("zip", _) if operands.iter().any(|list| list.op == Op::List) => {
            let lists = operands.iter().filter(|list| list.op == Op::List);
            let rows = 0..lists.map(|list| list.parts.len()).min()?;
            let row =
                |at| Term::list(&operands.iter().map(|list| list.element(at)).collect::<Vec<_>>());
            Term::list(&rows.map(row).collect::<Vec<_>>())
        }
        ("var" | "varos" | "optionenv", []) if !is_method => unary("env"),
        ("cfg", []) => first,
        ("bool", &[default, _]) if call.owner == "flag" => default,
        _ => return None,
    })
}

/// Calls that are true or false of a value.
fn compared(call: &Called, operands: &[Term], is_method: bool) -> Option<Term> {
    let (&first, rest) = operands.split_first()?;
    let is_set = || {
        if first.is_data {
            Term::boolean(first.op != Op::Null)
        } else {
            first.equals(Term::null()).negated()
        }
    };
    let raises = || {
        if first.is_operator("env") { first.negated() } else { Term::operator("raises", &[first]) }
    };
    // The options of Go's `cmp` that leave something out of a comparison.
    let is_lenient = |it: Term| {
        ["IgnoreFields", "IgnoreMap", "IgnoreSlice", "IgnoreTypes", "Sort", "EquateApprox"]
            .iter()
            .any(|start| it.text.starts_with(start))
    };
    let options = rest.get(1..).unwrap_or_default();
    let leniency =
        options.iter().flat_map(|it| it.walk()).find(|it| call.owner == "cmp" && is_lenient(*it));
    let part =
        |value: Term| leniency.map_or(value, |option| Term::operator("without", &[value, option]));
    Some(match (call.name.as_str(), rest) {
        ("equal", &[other, ..]) if leniency.is_some() => part(first).equals(part(other)),
        (
            "equals" | "equal" | "eq" | "deepequal" | "deepequals" | "sequenceequal" | "arrayequal",
            &[other, ..],
        ) => first.equals(other),
        ("equalfold" | "equalsignorecase", &[other]) => {
            Term::operator("lower", &[first]).equals(other)
        }
        ("is", &[other]) if call.owner == "errors" => first.thrown().equals(other),
        ("as", &[other]) if call.owner == "errors" => {
            Term::operator("is a", &[first.thrown(), other])
        }
        ("is", &[other]) if call.owner == "object" => first.equals(other),
        ("diff", &[other, ..]) if call.owner == "cmp" => {
            Term::operator("diff", &[part(other), part(first)])
        }
        ("includes" | "contains" | "has" | "containskey", &[part]) => {
            Term::binary(part, "in", first)
        }
        ("containsall" | "issuperset", &[parts]) if parts.op == Op::List => {
            Term::operator("has all", &[first, parts])
        }
        ("startswith" | "hasprefix", &[part]) => Term::binary(first, "starts", part),
        ("endswith" | "hassuffix", &[part]) => Term::binary(first, "ends", part),
        ("search" | "match" | "fullmatch" | "matchstring", &[text, ..])
            if !is_method || first.op == Op::Text =>
        {
            Term::operator("matches", &[text, first])
        }
        ("test", &[text]) if first.op == Op::Regex => Term::operator("matches", &[text, first]),
        ("isinstance", &[class]) => Term::operator("is a", &[first, class]),
        ("isarray", []) => Term::operator("is a", &[first, Term::name("Array")]),
        ("hasattr", &[name]) => first.member(name.text).equals(Term::null()).negated(),
        ("isempty", []) => first.length().equals(Term::number(0.0)),
        ("issome" | "ispresent", []) => is_set(),
        ("isnone", []) => is_set().negated(),
        ("iserr", []) => raises(),
        ("isok", []) if call.dialect == Dialect::Rust => raises().negated(),
        ("approx", _) => near(call, first, rest.first().copied(), 1e-6),
        ("isclose" | "allclose", &[expected, ..]) => first.equals(near(call, expected, None, 1e-9)),
        _ => return None,
    })
}

/// An expected value with the tolerance that a call's named arguments give it.
pub fn near(call: &Called, expected: Term, relative: Option<Term>, default: f64) -> Term {
    let named = |names: &[&str]| {
        let keywords = call.term.arguments().iter().filter(|it| it.op == Op::Keyword);
        keywords
            .filter(|it| names.contains(&fold_case(it.text).as_str()))
            .find_map(|it| it.parts[0].usual_number())
    };
    let absolute = named(&["abs", "abstol", "atol", "epsilon", "delta", "tolerance"]);
    let relative =
        named(&["rel", "reltol", "rtol", "maxrelative"]).or(relative.and_then(Term::as_number));
    let size =
        expected.walk().filter_map(Term::as_number).fold(0.0, |size: f64, it| size.max(it.abs()));
    let size = if size > 0.0 { size } else { 1.0 };
    let relative = relative.or(absolute.is_none().then_some(default)).unwrap_or_default();
    expected.near(absolute.unwrap_or_default().max(relative * size))
}

/// Literals that are written as calls. Durations are in milliseconds.
fn built(call: &Called, operands: &[Term]) -> Option<Term> {
    let scaled = |factor: f64| Some(Term::number(operands.first()?.as_number()? * factor));
    let keywords = || call.term.arguments().iter().filter(|it| it.op == Op::Keyword).copied();
    match (call.owner.as_str(), call.name.as_str()) {
        ("optional", "of") => operands.first().copied(),
        ("optional", "empty") => Some(Term::null()),
        ("map", "of") => {
            let entry = |pair: &[Term; 2]| Some(Term::keyword(pair[0].as_text()?, pair[1]));
            let fields: Option<Vec<Term>> = operands.as_chunks().0.iter().map(entry).collect();
            Some(Term::new(Op::Record, "", &fields?))
        }
        (_, "map") if operands.len() == 1 => entries(operands[0]).or(Some(operands[0])),
        (
            _,
            "of" | "aslist" | "arguments" | "vec" | "singletonlist" | "emptylist" | "testcasedata"
            | "entry",
        )
        | ("vec", "new") => Some(Term::list(operands)),
        (_, "arraylist") if operands.is_empty() => Some(Term::list(&[]).volatile()),
        (_, "dict") if operands.is_empty() => {
            Some(Term::new(Op::Record, "", &keywords().collect::<Vec<_>>()))
        }
        (_, "dict") => {
            let field = |pair: &Term| {
                let (key, value) = (pair.part(0)?, pair.part(1)?);
                Some(Term::keyword(key.as_text()?, value).with_key(Some(key)))
            };
            let fields: Option<Vec<Term>> = entries(operands[0])?.parts.iter().map(field).collect();
            Some(Term::new(
                Op::Record,
                "",
                &fields?.into_iter().chain(keywords()).collect::<Vec<_>>(),
            ))
        }
        (_, "append") if operands.first()?.op == Op::List && operands[0].parts.len() < ROWS => {
            Some(Term::list(&[operands[0].parts, &operands[1..]].concat()))
        }
        (_, "range") => match *operands {
            [end] => Some(Term::operator("..", &[Term::number(0.0), end])),
            [start, end] => Some(Term::operator("..", &[start, end])),
            _ => None,
        },
        (_, "offset" | "within") => operands.first().copied(),
        (_, "frommillis" | "ofmillis" | "frommilliseconds" | "duration") => scaled(1.0),
        (_, "fromsecs" | "fromsecsf64" | "ofseconds" | "fromseconds") => scaled(1e3),
        (_, "ofminutes" | "fromminutes") => scaled(6e4),
        (_, "timedelta") => Some(Term::number(
            call.term.get("seconds").filter(|_| keywords().count() == 1)?.as_number()? * 1e3,
        )),
        _ => None,
    }
}

/// The pairs that a map keeps of a short list of them: the last for each key.
fn entries(list: Term) -> Option<Term> {
    let is_pair = |it: &Term| it.op == Op::List && it.parts.len() == 2;
    if list.op != Op::List
        || list.is_volatile
        || list.parts.len() > 64
        || !list.parts.iter().all(is_pair)
    {
        return None;
    }
    let mut kept: Vec<Term> = Vec::new();
    for &pair in list.parts {
        kept.retain(|it| it.parts[0] != pair.parts[0]);
        kept.push(pair);
    }
    Some(Term::list(&kept))
}

impl Term {
    /// The elements that a loop over it visits, if they are known.
    pub(crate) fn elements(self) -> Option<Vec<Self>> {
        self.rows(COUNTED_ROWS)
    }

    /// Its elements, also if it is a range of no more than `counted` numbers.
    pub(crate) fn rows(self, counted: f64) -> Option<Vec<Self>> {
        match (self.op, self.parts) {
            (Op::List | Op::Record, parts) if parts.len() <= ROWS && !self.has_spread() => {
                // An empty list that others may fill says nothing.
                (!parts.is_empty() || !self.is_volatile).then(|| parts.to_vec())
            }
            (Op::Operator, &[start, end]) if self.text == ".." => {
                let (start, end) = (start.as_number()?, end.as_number()?);
                let steps = (0..(end - start) as usize).map(|at| Self::number(start + at as f64));
                (end - start <= counted).then(|| steps.collect())
            }
            _ => None,
        }
    }

    /// Every so many of its elements, from the end if the step is negative.
    pub(crate) fn stepped(self, step: Option<Self>) -> Self {
        let Some(step) = step else { return self };
        let stride = step.number.abs() as usize;
        if self.op != Op::List || step.op != Op::Number || stride == 0 {
            return Self::operator("slice", &[self, step]);
        }
        let mut items = self.parts.to_vec();
        if step.number < 0.0 {
            items.reverse();
        }
        Self::list(&items.into_iter().step_by(stride).collect::<Vec<_>>())
    }

    pub(crate) fn slice(self, start: Option<Self>, end: Option<Self>) -> Self {
        let length = self.parts.len();
        let index = |bound: Option<Self>, default| match bound.map(Self::as_number) {
            None => Some(default),
            Some(at) => {
                at.map(|at| (if at < 0.0 { length as f64 + at } else { at } as usize).min(length))
            }
        };
        match (self.op, index(start, 0), index(end, length)) {
            (Op::List, Some(start), Some(end)) => {
                Self::list(self.parts.get(start..end).unwrap_or_default())
            }
            _ => Self::operator(
                "slice",
                &[self, start.unwrap_or_else(Self::null), end.unwrap_or_else(Self::null)],
            ),
        }
    }
}
