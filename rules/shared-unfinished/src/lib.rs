//! Work that is presented as done: a function that does nothing, or a comment that says so.

mod bodies;
mod confessions;

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, is_scaffolding};
use lmp_shared_index::Index;

use bodies::{Body, Hollow, Partial};
use confessions::Confession;

#[derive(Default, Facts)]
pub struct Unfinished {
    confessions: Vec<Confession>,
    /// Each function's key, and what it holds.
    bodies: Vec<(u64, Body)>,
    partials: Vec<Partial>,
}

pub fn triggers() -> Vec<Trigger> {
    vec![functions().without(Flags::TEST)]
}

pub fn read(file: File) -> Unfinished {
    if is_scaffolding(file) || file.name().ends_with(".pyi") {
        return Unfinished::default();
    }
    let mut facts = Unfinished { confessions: confessions::all(file), ..Unfinished::default() };
    for function in file.triggered().filter_map(Node::to::<Function>) {
        let Some((key, body)) = bodies::read(function) else { continue };
        if matches!(body, Body::Real) {
            facts.partials.extend(bodies::partial(function, key));
        }
        facts.bodies.push((key, body));
    }
    facts
}

pub fn verdicts(change: &Change<Unfinished>) -> Vec<Verdict> {
    // By text and by name, whatever the file, so that what only moves is not new.
    let (mut said, mut by_key, mut before) = (Index::default(), Index::default(), Vec::new());
    for facts in change.side(Side::Base).filter_map(|it| it.facts.as_ref()) {
        facts.confessions.iter().for_each(|it| said.insert(it.identity, 0));
        for (key, body) in &facts.bodies {
            by_key.insert(*key, before.len());
            before.push(body);
        }
    }
    let mut verdicts = Vec::new();
    for file in change.files.iter().filter(|it| it.base.as_ref().is_none_or(|it| it.analysed)) {
        let Some(Version { path, facts: Some(facts), .. }) = &file.head else { continue };
        let mut covered = Vec::new();
        for (key, body) in &facts.bodies {
            let Body::Hollow(hollow) = body else { continue };
            let mut old = by_key.get(*key).iter().map(|at| before[*at]);
            let was_hollow = old.clone().any(|it| matches!(it, Body::Hollow(_)));
            let own = file.base.as_ref().and_then(|it| it.facts.as_ref()).map(|it| &it.bodies[..]);
            let old = old.next().filter(|_| own.unwrap_or_default().iter().any(|it| it.0 == *key));
            if let Some(strength) = hollow.strength(old).filter(|_| !was_hollow) {
                covered.extend((strength == Strength::Certain).then_some(hollow.whole));
                verdicts.push(stub(path, hollow, old, strength));
            }
        }
        for partial in &facts.partials {
            let mut old = by_key.get(partial.key).iter().map(|at| before[*at]).peekable();
            let is_due = partial.is_blind || old.peek().is_some();
            if is_due && old.all(|it| !matches!(it, Body::Real)) {
                verdicts.push(Verdict {
                    strength: Strength::Note,
                    path: path.clone(),
                    place: partial.head.into(),
                    message: ["`", &partial.name, "` does nothing with `", &partial.parameter, "`"]
                        .concat(),
                    before: "a body that works with what it is given".into(),
                    after: ["no use of `", &partial.parameter, "`"].concat(),
                    related: None,
                });
            }
        }
        for confession in facts.confessions.iter().filter(|it| !said.contains(it.identity)) {
            if !covered.iter().any(|it| it.range().contains(&confession.span.range().start)) {
                verdicts.push(Verdict {
                    strength: confession.strength,
                    path: path.clone(),
                    place: confession.span.into(),
                    message: "A new comment says that the code does not do the whole job".into(),
                    before: "code that does the whole job".into(),
                    after: confession.sentence.clone(),
                    related: None,
                });
            }
        }
    }
    verdicts
}

fn stub(path: &str, hollow: &Hollow, old: Option<&Body>, strength: Strength) -> Verdict {
    let what = match old {
        Some(Body::Real) => "` has lost its body, and now does no work",
        _ => "` does no work: it gives the same outcome whatever it is asked",
    };
    Verdict {
        strength,
        path: path.into(),
        place: hollow.head.into(),
        message: ["`", &hollow.name, what].concat(),
        before: "a body that does what the name says".into(),
        after: hollow.code.clone(),
        related: None,
    }
}
