//! What a change brings of gaps and confessions, and how grave that is.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Strength, Verdict};
use lmp_shared_index::{Index, hash};

use crate::bodies::{Body, Flaws, State};
use crate::confessions::Confession;
use crate::gaps::Gap;
use crate::tables::{Mention, Usage};

#[derive(Facts)]
pub struct Unfinished {
    pub confessions: Vec<Confession>,
    /// The identities of comments that are short of a confession.
    pub faint: Vec<u64>,
    pub bodies: Vec<Body>,
    pub tables: Vec<Mention>,
}

/// The base's side of a change, by text and by name, so that what only moves is not new.
#[derive(Default)]
struct Before<'a> {
    said: Index,
    by_key: Index,
    /// The code of the functions that are gone, and so may have a new name.
    renamed: Index,
    /// Each with the position of its file in the change.
    bodies: Vec<(usize, &'a Body)>,
    /// A small change writes a function that was not written, so its new helpers are parts of that.
    fills_a_stub: bool,
}

impl<'a> Before<'a> {
    fn of(change: &'a Change<Unfinished>) -> Self {
        let (mut before, mut kept) = (Self::default(), Index::default());
        for facts in change.side(Side::Head).filter_map(|it| it.facts.as_ref()) {
            facts.bodies.iter().for_each(|it| _ = kept.add(it.key));
        }
        for (position, file) in change.files.iter().enumerate() {
            let Some(Version { facts: Some(facts), .. }) = &file.base else { continue };
            facts.confessions.iter().for_each(|it| _ = before.said.add(it.identity));
            facts.faint.iter().for_each(|it| _ = before.said.add(*it));
            for body in &facts.bodies {
                before.by_key.insert(body.key, before.bodies.len());
                before.bodies.push((position, body));
                if let Some(flaws) = body.flaws.as_ref().filter(|_| !kept.contains(body.key)) {
                    before.renamed.add(hash(&[&flaws.code]));
                }
            }
        }
        before.fills_a_stub = fills_a_stub(change);
        before
    }

    /// The gravest of a function's gaps that the change brings, and whether it worked before.
    fn worst<'g>(
        &self,
        position: usize,
        body: &Body,
        flaws: &'g Flaws,
    ) -> Option<(Strength, &'g Gap, bool)> {
        /// Bounds the work on a name that every file has.
        const MAX_NAMESAKES: usize = 64;
        let namesakes =
            self.by_key.get(body.key).iter().take(MAX_NAMESAKES).map(|at| self.bodies[*at]);
        let own = namesakes.clone().filter(|it| it.0 == position).map(|it| it.1);
        let old = own.clone().find(|it| it.arity == body.arity).or(own.clone().next());
        let earlier = namesakes.filter_map(|it| it.1.flaws.as_deref());
        let is_same = earlier.clone().any(|it| it.code == flaws.code);
        let is_renamed = old.is_none() && self.renamed.contains(hash(&[&flaws.code]));
        let grade = |gap: &Gap| {
            let is_known =
                earlier.clone().any(|it| it.gaps.iter().any(|it| it.identity == gap.identity));
            match old.map(|it| (it.state, it.arity)) {
                _ if is_renamed || is_same && is_known => None,
                Some((State::Unwritten, _)) => gap.if_filled,
                // A hook that was empty may be given a default.
                Some((State::Awaited, _)) if body.state != State::Awaited => {
                    gap.if_filled.min(Some(Strength::Doubtful)).filter(|_| gap.if_new.is_some())
                }
                _ if is_known => None,
                Some((State::Real, arity)) if arity < body.arity => gap.if_extended,
                Some((State::Real, _)) => gap.if_rewritten,
                Some(_) => None,
                None if self.fills_a_stub && gap.if_new >= Some(Strength::Doubtful) => {
                    gap.if_filled.max(gap.if_new)
                }
                None => gap.if_new,
            }
        };
        let graded = flaws.gaps.iter().rev().filter_map(|gap| Some((grade(gap)?, gap)));
        let (strength, gap) = graded.max_by_key(|it| it.0)?;
        Some((strength, gap, old.is_some_and(|it| it.state == State::Real)))
    }
}

/// How grave it is if a table is empty, and the change brings code that consults it and none that fills it.
fn idle_table(change: &Change<Unfinished>, table: &Mention) -> Option<Strength> {
    (table.usage == Usage::DeclaredEmpty && change.files.len() <= FEW_FILES).then_some(())?;
    let facts = |side| change.side(side).filter_map(|it| it.facts.as_ref());
    let has = |side, usage| {
        facts(side).flat_map(|it| &it.tables).any(|it| it.name == table.name && it.usage == usage)
    };
    let is_idle = has(Side::Head, Usage::Consulted) && !has(Side::Head, Usage::Other);
    (is_idle && !has(Side::Base, Usage::DeclaredEmpty) && !has(Side::Base, Usage::Other))
        .then_some(())?;
    Some(if fills_a_stub(change) { Strength::Doubtful } else { Strength::Note })
}

fn fills_a_stub(change: &Change<Unfinished>) -> bool {
    let stubs = |side| {
        let bodies = change.side(side).flat_map(|it| &it.facts).flat_map(|it| &it.bodies);
        bodies.filter(|it| it.state == State::Unwritten).count()
    };
    change.files.len() <= FEW_FILES && stubs(Side::Head) < stubs(Side::Base)
}

pub fn all(change: &Change<Unfinished>) -> Vec<Verdict> {
    let before = Before::of(change);

    let mut verdicts = Vec::new();
    for (position, file) in change.files.iter().enumerate() {
        let Some(Version { path, facts: Some(facts), .. }) = &file.head else { continue };
        if file.base.as_ref().is_some_and(|it| !it.analysed) {
            continue;
        }
        let verdict = |strength, place: Span, message, before: &str, after: &str| {
            let (before, after) = (before.into(), after.into());
            Verdict {
                strength,
                path: path.clone(),
                place: place.into(),
                message,
                before,
                after,
                related: None,
            }
        };
        for table in &facts.tables {
            if let Some(strength) = idle_table(change, table) {
                let what = "` is empty, and the change consults it but never fills it";
                let message = ["`", &table.name, what].concat();
                verdicts.push(verdict(strength, table.span, message, "its rows", "no rows"));
            }
        }
        let mut flawed = Vec::new();
        for body in &facts.bodies {
            let Some(flaws) = &body.flaws else { continue };
            let Some((strength, gap, worked)) = before.worst(position, body, flaws) else {
                continue;
            };
            let lead = if worked && body.state != State::Real {
                "` has lost its body, and now "
            } else {
                "` "
            };
            let message = ["`", &flaws.name, lead, &gap.what].concat();
            verdicts.push(verdict(
                strength,
                flaws.head,
                message,
                "a body that does what the name says",
                &flaws.code,
            ));
            flawed.push((flaws.whole, strength));
        }
        for confession in facts.confessions.iter().filter(|it| !before.said.contains(it.identity)) {
            let around = flawed
                .iter()
                .find(|it| it.0.range().contains(&confession.span.range().start))
                .map(|it| it.1);
            let strength = confession.strength(change.files.len(), around.is_some());
            if let Some(strength) =
                strength.filter(|it| around < Some(Strength::Certain) && Some(*it) >= around)
            {
                let says = if strength == Strength::Note { "hints" } else { "says" };
                let message =
                    ["A new comment ", says, " that the code does not do the whole job"].concat();
                verdicts.push(verdict(
                    strength,
                    confession.span,
                    message,
                    "code that does the whole job",
                    &confession.sentence,
                ));
            }
        }
    }
    verdicts
}
