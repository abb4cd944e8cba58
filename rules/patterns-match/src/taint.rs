//! `mode: taint`: follows values from sources to sinks, within a function.
//!
//! The code is walked in the order in which it runs, with the set of tainted variables and fields.
//! Both arms of a branch are taken and joined, and a loop is walked twice. A call passes on the taint
//! of its receiver and arguments.

use lmp_rule::prelude::*;

use crate::formula::{self, Place, within};
use crate::read::{Marker, Taint};

/// A rule's stack is small. Deeper code is judged flatly: tainted if any part of it is.
const DEPTH: u32 = 100;
/// Each loop that is walked twice doubles the work for all that is within it.
const REPEATED_LOOPS: u32 = 3;

pub fn tainted_sinks(taint: &Taint, file: File) -> Vec<Place> {
    let whole = Place::whole(file);
    let marks = |markers: &[Marker]| -> Vec<Mark> {
        let of = |marker: &Marker| {
            let &Marker { by_side_effect, exact, .. } = marker;
            formula::places(&marker.formula, &whole).into_iter().map(move |place| Mark {
                place,
                by_side_effect,
                exact,
            })
        };
        markers.iter().flat_map(of).collect()
    };
    let sinks = marks(&taint.sinks);
    let sources = if sinks.is_empty() { Vec::new() } else { marks(&taint.sources) };
    if sources.is_empty() {
        return Vec::new();
    }
    let mut flows = Vec::new();
    for (formula, from, to) in &taint.propagators {
        let ends =
            |place: Place| Some((place.span, place.env.get(from)?.node?, place.env.get(to)?.node?));
        flows.extend(formula::places(formula, &whole).into_iter().filter_map(ends));
    }
    let sanitizers = marks(&taint.sanitizers);
    let mut walk = Walk {
        sources,
        sanitizers,
        sinks,
        flows,
        tainted: Vec::new(),
        hits: Vec::new(),
        depth: 0,
        loops: 0,
    };
    walk.value(file.root());
    walk.hits
}

struct Mark {
    place: Place,
    by_side_effect: bool,
    exact: bool,
}

impl Mark {
    fn covers(&self, span: Span) -> bool {
        self.place.span == span || (!self.exact && within(span, self.place.span))
    }
}

struct Walk {
    sources: Vec<Mark>,
    sanitizers: Vec<Mark>,
    sinks: Vec<Mark>,
    /// Where a propagator matches, and what taint flows from and to there.
    flows: Vec<(Span, Node, Node)>,
    /// Variables and their fields, as `a.b`.
    tainted: Vec<String>,
    hits: Vec<Place>,
    depth: u32,
    loops: u32,
}

impl Walk {
    /// Runs `node`, and says whether its value is tainted.
    fn value(&mut self, node: Node) -> bool {
        let span = node.span();
        self.depth += 1;
        let mut tainted = if self.depth > DEPTH { self.flat(node) } else { self.run(node) };
        self.depth -= 1;
        for at in 0..self.flows.len() {
            let (place, from, to) = self.flows[at];
            if place == span && self.flat(from) {
                self.set(to, true);
            }
        }
        for is_source in [true, false] {
            let marks = if is_source { &self.sources } else { &self.sanitizers };
            let Some(mark) = marks.iter().find(|mark| mark.covers(span)) else { continue };
            tainted = is_source;
            if mark.by_side_effect && mark.place.span == span {
                self.set(node, is_source);
            }
        }
        if tainted {
            // A sink that is no one node, such as `$...ARGS`, is each of its parts.
            let reached = |sink: &&Mark| {
                sink.covers(span) || (sink.place.node.is_none() && within(span, sink.place.span))
            };
            self.hits.extend(self.sinks.iter().filter(reached).map(|sink| sink.place.clone()));
        }
        tainted
    }

    fn run(&mut self, node: Node) -> bool {
        match node.class() {
            Class::Identifier => self.holds(node),
            Class::Member => {
                let object = self.part(node, Field::Object);
                let index = node.has(Flags::COMPUTED) && self.part(node, Field::Property);
                // `a.b` is not tainted by `a.c`, though `a` as a whole is.
                let is_marked = |object: Node| {
                    self.sources.iter().any(|mark| {
                        within(mark.place.span, object.span()) || mark.covers(object.span())
                    })
                };
                match path(node) {
                    Some(_) if !node.child(Field::Object).is_some_and(is_marked) => {
                        index || (object && self.holds(node))
                    }
                    _ => object || index,
                }
            }
            Class::Call
                if node.child(Field::Callee).is_some_and(|callee| callee.is(Class::Member)) =>
            {
                let receiver =
                    node.child(Field::Callee).and_then(|callee| callee.child(Field::Object));
                self.all(node)
                    | receiver.is_some_and(|receiver| {
                        self.holds(receiver) && !self.is_sanitized(receiver)
                    })
            }
            Class::Pair => self.part(node, Field::Value),
            Class::Assignment => {
                let adds = node.value() != Some("=") && self.part(node, Field::Left);
                let tainted = self.part(node, Field::Right) || adds;
                node.children_in(Field::Left).for_each(|target| self.assign(target, tainted));
                tainted
            }
            Class::Binding | Class::Parameter | Class::Other
                if node.child(Field::Name).is_some() =>
            {
                let tainted = self.part(node, Field::Value)
                    || self.sources.iter().any(|mark| mark.covers(node.span()));
                node.children_in(Field::Name).for_each(|name| self.assign(name, tainted));
                tainted
            }
            Class::Function => {
                let outside = self.tainted.clone();
                self.all(node);
                self.tainted = outside;
                false
            }
            Class::Branch | Class::Conditional | Class::Switch | Class::Try => self.arms(node),
            Class::Loop => self.repeat(node),
            Class::Block | Class::File => node.children().fold(false, |_, child| self.value(child)),
            _ => self.all(node),
        }
    }

    fn all(&mut self, node: Node) -> bool {
        let mut children: Vec<_> = node
            .children()
            .filter(|child| !matches!(child.field(), Field::Type | Field::Name))
            .collect();
        // A comprehension's `for` runs before the element that is written ahead of it.
        children.sort_by_key(|child| !child.is(Class::Loop) || !child.has(Flags::INLINE));
        children.into_iter().fold(false, |tainted, child| self.value(child) | tainted)
    }

    fn part(&mut self, node: Node, field: Field) -> bool {
        node.child(field).is_some_and(|child| self.value(child))
    }

    /// What decides the way taints nothing. An arm that leaves adds nothing to what follows.
    fn arms(&mut self, node: Node) -> bool {
        let is_arm = |child: &Node| {
            matches!(child.field(), Field::Then | Field::Else | Field::Case | Field::Catch)
        };
        for child in
            node.children().filter(|child| !is_arm(child) && child.field() != Field::Finally)
        {
            self.value(child);
        }
        let before = self.tainted.clone();
        let is_total = node.child(Field::Else).is_some() && !node.is(Class::Try);
        let (mut after, mut tainted) = (if is_total { Vec::new() } else { before.clone() }, false);
        for arm in node.children().filter(is_arm) {
            self.tainted.clone_from(&before);
            tainted |= self.value(arm);
            if !matches!(arm.items().last().unwrap_or(arm).class(), Class::Return | Class::Throw) {
                self.join(&mut after);
            }
        }
        self.tainted = after;
        self.part(node, Field::Finally);
        tainted
    }

    fn repeat(&mut self, node: Node) -> bool {
        let items = self.part(node, Field::Right);
        node.children_in(Field::Left).for_each(|target| self.assign(target, items));
        let mut after = self.tainted.clone();
        self.loops += 1;
        for _ in 0..if self.loops > REPEATED_LOOPS { 1 } else { 2 } {
            for child in
                node.children().filter(|child| !matches!(child.field(), Field::Left | Field::Right))
            {
                self.value(child);
            }
            let known = after.len();
            self.join(&mut after);
            if after.len() == known {
                break;
            }
        }
        self.loops -= 1;
        self.tainted = after;
        false
    }

    fn join(&self, into: &mut Vec<String>) {
        let new: Vec<_> =
            self.tainted.iter().filter(|path| !into.contains(path)).cloned().collect();
        into.extend(new);
    }

    fn assign(&mut self, target: Node, tainted: bool) {
        let tainted = tainted || self.sources.iter().any(|mark| mark.place.span == target.span());
        if matches!(target.class(), Class::Identifier | Class::Member) {
            if tainted {
                let reached = self.sinks.iter().filter(|sink| sink.place.span == target.span());
                self.hits.extend(reached.map(|sink| sink.place.clone()));
            }
            return self.set(target, tainted);
        }
        for part in
            target.children().filter(|part| !matches!(part.field(), Field::Key | Field::Type))
        {
            self.assign(part, tainted);
        }
    }

    /// Writing one element leaves the others as they were.
    fn set(&mut self, target: Node, tainted: bool) {
        let Some(path) = path(target) else { return };
        if !target.has(Flags::COMPUTED) {
            self.tainted.retain(|known| !is_part_of(known, &path));
        }
        if tainted && !self.tainted.contains(&path) {
            self.tainted.push(path);
        }
    }

    /// It, what it is part of, or a part of it is tainted.
    fn holds(&self, node: Node) -> bool {
        let related = |path: String| {
            self.tainted.iter().any(|known| is_part_of(&path, known) || is_part_of(known, &path))
        };
        !self.tainted.is_empty() && path(node).is_some_and(related)
    }

    fn is_sanitized(&self, node: Node) -> bool {
        self.sanitizers.iter().any(|mark| mark.covers(node.span()))
    }

    fn flat(&self, node: Node) -> bool {
        let is_tainted = |part: Node| {
            let is_variable =
                part.is(Class::Identifier) && !matches!(part.field(), Field::Property | Field::Key);
            (is_variable && self.holds(part)
                || self.sources.iter().any(|mark| mark.covers(part.span())))
                && !self.is_sanitized(part)
        };
        [node].into_iter().chain(node.descendants()).any(is_tainted)
    }
}

/// `a.b` for `a.b` and for `a.b[i]`.
fn path(mut node: Node) -> Option<String> {
    let mut parts = Vec::new();
    while node.is(Class::Member) {
        parts.extend(node.value().filter(|_| !node.has(Flags::COMPUTED)));
        node = node.child(Field::Object)?;
    }
    parts.push(node.value().filter(|_| node.is(Class::Identifier))?);
    parts.reverse();
    Some(parts.join("."))
}

fn is_part_of(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
