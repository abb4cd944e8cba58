//! What became of each check that the head does not simply repeat.

use std::cell::OnceCell;

use lmp_shared_index::Index;
use lmp_shared_tests::{Check, Claim, Grip, GuardKind, Op, Relation, Term, blend, hash_text};

use crate::cause::Cause;
use crate::derived::{derived, massaged};
use crate::hindrance::{hindrance, origins};
use crate::implied::{Answer, implied, other_error};
use crate::lineage::{Item, Lineage};
use crate::loss::{Kind, Loss};
use crate::sides::Run;
use crate::words::{literal_words, literals, signed, unsigned, words};
use crate::{mocks, rows, setting};

/// How many checks of the head are weighed against one of the base.
const RIVALS: usize = 48;
/// How many such pairs a change may have weighed, besides one for each check. This bounds its fuel.
const PAIRS: usize = 8_000;

pub struct Comparison {
    pub run: Run,
    pub losses: Vec<Loss>,
    /// For each test of the base, whether any of it is left.
    pub survives: Vec<bool>,
    /// How many checks that can fail are new.
    pub gained: usize,
    /// The tests of the head that have a new check of an exact value.
    pub strengthened: Index,
}

struct Search<'a> {
    lineage: &'a Lineage,
    /// The new checks by their test, and by the calls that they are about.
    by_test: Index,
    by_origin: Index,
    /// The checks that stay, by their test and the calls that they are about.
    kept: Index,
    /// For each literal, the tests whose new checks or steps hold it.
    by_literal: Index,
    data: &'a Index,
    cause: &'a Cause<'a>,
    /// The new checks that were taken to replace one already.
    used: Index,
    pairs: usize,
    /// The first new checks that are about a table which cannot be seen into, or are examples; and
    /// the first others, in case the base had examples.
    opaque: Vec<Item>,
    /// The words of all literals in the head's files of tests.
    words: OnceCell<Index>,
}

/// `data` has, for each word that arrives in files of test data, its rows there.
pub fn compare<'a>(run: Run, data: &Index, cause: &'a Cause<'a>) -> Comparison {
    let lineage = Lineage::trace(run);
    let Run { base, head, .. } = &lineage.run;
    let mut losses = Vec::new();
    let mut survives: Vec<bool> = lineage.heirs.iter().map(Option::is_some).collect();
    let mut search = None;
    let mut examined = vec![0_usize; base.len()];
    for &(Item { test, check }, found) in &lineage.old {
        let heir = found.map(|at| lineage.new[at].0.test).or(lineage.heirs[test]);
        let loss = |kind, site| Loss { kind, test, heir, before: Some(check), after: None, site };
        examined[test] += 1;
        let may_be_mocked =
            |heir: &usize| examined[test] <= 8 && !head[*heir].test.doubles.is_empty();
        if let Some((kind, site)) = heir.filter(may_be_mocked).and_then(|heir| {
            let is_kept =
                found.is_some_and(|at| !mocks::has_left_project(&check, &lineage.new[at].0.check));
            mocks::mocked(&check, is_kept, &base[test].test, &head[heir].test, &cause.needs)
        }) {
            losses.push(loss(kind, Some(site)));
        } else if let Some(at) = found {
            let Item { test: heir, check: new } = lineage.new[at].0;
            if new.claim.key() != check.claim.key()
                && examined[test] <= 8
                && new.claim.subject.spine().all(|link| link.op != Op::Instance)
                && !matches!(implied(&check.claim, &[new]), Answer::Yes)
            {
                let kind = if mocks::is_redirected(&check, &new, &head[heir].test) {
                    Kind::Redirected
                } else {
                    Kind::Respelt
                };
                losses.push(Loss { after: Some(new.claim), ..loss(kind, Some(new.site)) });
            }
        } else {
            let search = search.get_or_insert_with(|| Search::new(&lineage, data, cause));
            let outcome = search.fate(test, &check);
            survives[test] |= outcome.is_none_or(|(kind, _)| kind != Kind::Removed)
                && check.claim.relation.strength() > 1;
            losses.extend(outcome.map(|(kind, rival)| Loss {
                heir: rival.map(|it| it.test).or(heir),
                after: rival.map(|it| it.check.claim),
                ..loss(kind, rival.map(|it| it.check.site))
            }));
        }
    }
    for (test, (old, &heir)) in base.iter().zip(&lineage.heirs).enumerate() {
        let loss = |kind, before, site| Loss { kind, test, heir, before, after: None, site };
        match heir.map(|heir| &head[heir]) {
            Some(new)
                if old.test.checks.iter().any(Check::can_fail)
                    && !old.test.is_partial
                    && !new.test.is_partial =>
            {
                let is_script =
                    !["py", "rs", "go", "java", "cs"].contains(&crate::paths::extension(new.path));
                losses.extend(
                    setting::more_patient(&old.test, &new.test, is_script)
                        .map(|(kind, site)| loss(kind, None, site)),
                );
                let tag = cause.needs.newly_excluded(&old.test, &new.test);
                losses.extend(tag.map(|tag| loss(Kind::Excluded(tag), None, None)));
                let plugin = cause.needs.missing_plugin(&old.test, &new.test);
                losses.extend(plugin.map(|name| loss(Kind::Unrun(name), None, None)));
                let steps = setting::prepared(&old.test, &new.test)
                    .filter(|_| old.test.name == new.test.name);
                losses.extend(steps.map(|(kind, check)| loss(kind, check, None)));
            }
            None if old.test.is_partial && old.test.checks.is_empty() => {
                losses.push(loss(Kind::Removed, None, None))
            }
            _ => {}
        }
    }
    let gained =
        lineage.new.iter().filter(|(item, is_old)| !is_old && item.check.can_fail()).count();
    let mut strengthened = Index::default();
    for (item, _) in lineage.new.iter().filter(|(item, is_old)| {
        !is_old
            && item.check.claim.relation == Relation::Equals
            && item.check.grip != Grip::Incidental
    }) {
        strengthened.add(item.test as u64);
    }
    Comparison { run: lineage.run, losses, survives, gained, strengthened }
}

impl<'a> Search<'a> {
    fn new(lineage: &'a Lineage, data: &'a Index, cause: &'a Cause<'a>) -> Self {
        let [by_test, by_origin, kept, by_literal, used] = Default::default();
        let mut search = Self {
            lineage,
            by_test,
            by_origin,
            kept,
            by_literal,
            data,
            cause,
            used,
            pairs: 0,
            opaque: Vec::new(),
            words: OnceCell::new(),
        };
        let mut old_claims = Index::default();
        lineage.old.iter().for_each(|(item, _)| _ = old_claims.add(item.check.claim.key()));
        for (at, &(Item { test, check }, is_old)) in lineage.new.iter().enumerate() {
            let Claim { subject, expected, .. } = check.claim;
            if !old_claims.contains(check.claim.key())
                && check
                    .open_guards()
                    .all(|guard| guard.kind == GuardKind::When && guard.condition.op != Op::Name)
                && check.claim.relation.strength() > 1
                && !matches!(check.claim.relation, Relation::AnyOf | Relation::OneOf)
            {
                search.note_literals(subject, test, true);
                search.note_literals(
                    expected,
                    test,
                    check.claim.relation.strength() == 4 || expected.is_container(),
                );
            }
            if is_old {
                origins(subject)
                    .for_each(|origin| search.kept.insert(blend(origin.hash, test as u64), at));
                continue;
            }
            search.by_test.insert(test as u64, at);
            if search.opaque.len() < RIVALS / 2
                || search.opaque.len() < RIVALS && rows::is_opaque(&check)
            {
                search.opaque.push(Item { test, check });
            }
            for origin in
                subject.walk().take(24).filter(|part| part.op == Op::Call).chain([subject])
            {
                search.by_origin.insert(origin.hash, at);
            }
        }
        let mut old_steps = Index::default();
        lineage
            .run
            .base
            .iter()
            .flat_map(|entry| &entry.test.effects)
            .for_each(|step| _ = old_steps.add(step.hash));
        for (test, entry) in lineage.run.head.iter().enumerate() {
            let is_call_of_helper =
                |step: &&Term| step.parts.len() > 2 && !old_steps.contains(step.hash);
            entry
                .test
                .effects
                .iter()
                .filter(is_call_of_helper)
                .for_each(|&step| search.note_literals(step, test, true));
        }
        search
    }

    fn note_literals(&mut self, term: Term, test: usize, is_exact: bool) {
        for literal in literals(term) {
            if is_exact {
                self.by_literal.add(!blend(literal.hash, test as u64));
            }
            if self.by_literal.add(blend(literal.hash, test as u64)) {
                self.by_literal.insert(literal.hash, test);
            }
        }
    }

    /// None if what the check said is still said.
    fn fate(&mut self, test: usize, old: &Check) -> Option<(Kind, Option<Item>)> {
        let Lineage { run, heirs, new, .. } = self.lineage;
        let (heir, claim) = (heirs[test], &old.claim);
        if heir.is_some_and(|heir| run.head[heir].test.is_partial) || self.pairs > PAIRS + new.len()
        {
            return Some((Kind::Unknown, None));
        }
        let rivals = self.rivals(old, heir);
        self.pairs += rivals.len() + 1 + self.opaque.len() / 16;
        let hindered =
            |rival: &Item| hindrance((&run.base[test], old), (&run.head[rival.test], &rival.check));
        let (mut sound, mut unsound) = (Vec::new(), Vec::new());
        for rival in rivals.iter().map(|&at| new[at].0) {
            match hindered(&rival) {
                _ if rival.check.grip == Grip::Implicit && claim.relation != Relation::Succeeds => {
                }
                Some(Kind::Widened | Kind::Laxer(_)) if rival.check.claim.key() != claim.key() => {
                    sound.push(rival)
                }
                Some(kind) => unsound.push((kind, rival)),
                None => sound.push(rival),
            }
        }
        let staying = heir.into_iter().flat_map(|heir| {
            origins(claim.subject).map(move |origin| blend(origin.hash, heir as u64))
        });
        let staying = staying
            .flat_map(|key| self.kept.get(key).iter().take(RIVALS / 4))
            .map(|&at| new[at].0.check);
        let mut known: Vec<Check> = sound.iter().map(|rival| rival.check).collect();
        let answer = implied(claim, &known);
        known.extend(staying.filter(|check| {
            (check.history == old.history
                || claim.relation == Relation::Raises && check.claim.subject.op == Op::Thrown)
                && check.can_fail()
        }));
        // A check that stays may count the elements of which a new one speaks.
        let answer = match (answer, implied(claim, &known)) {
            (Answer::Yes, _) | (_, Answer::Yes) => return None,
            (Answer::Differently(Kind::Weakened, _), Answer::No) => Answer::No,
            _ => answer,
        };
        let same = unsound.iter().find(|(_, rival)| rival.check.claim.key() == claim.key());
        let near = || {
            unsound.iter().find(|(_, rival)| {
                rival.check.claim.subject == claim.subject && matches!(answer, Answer::No)
            })
        };
        if let Some(&(kind, rival)) = same.or_else(near) {
            return Some((kind, Some(rival)));
        }
        if claim.relation == Relation::Succeeds && (heir.is_some() || !sound.is_empty()) {
            return None;
        }
        if let Answer::Differently(kind, after) = answer {
            let is_source =
                |rival: &&Item| after.subject.spine().any(|link| link == rival.check.claim.subject);
            let rival = sound
                .iter()
                .find(|it| it.check.claim.key() == after.key())
                .or(sound.iter().find(is_source));
            return Some((
                kind,
                rival.map(|&rival| Item { check: Check { claim: after, ..rival.check }, ..rival }),
            ));
        }
        if let Some((kind, check)) = other_error(claim, &known) {
            return Some((
                kind,
                heir.or(sound.first().map(|it| it.test)).map(|test| Item { test, check }),
            ));
        }
        let unit = origins(claim.subject).next().map_or("", |call| call.text);
        let plain = sound.iter().find_map(|rival| {
            let new = &rival.check;
            let kind = match () {
                _ if rows::has_fewer_rows(claim, &new.claim)
                    || rows::is_left_to_chance(old, &new.claim) =>
                {
                    Kind::Narrowed
                }
                _ if rows::follows_result(claim, &new.claim, &known) => Kind::Weakened,
                _ if rows::loses_count(claim, &new.claim, &known) => {
                    Kind::Laxer("a check of the length")
                }
                _ if new.claim.expected == claim.expected
                    && new.claim.subject.literals != 0
                    && mocks::has_left_project(old, new) =>
                {
                    Kind::Mocked(unit)
                }
                _ => massaged(claim, &new.claim)?,
            };
            Some((kind, Some(*rival)))
        });
        if plain.is_some() {
            return plain;
        }
        let related = sound
            .iter()
            .filter_map(|rival| Some((derived(claim, &rival.check.claim)?, Some(*rival))));
        let related = related.min_by_key(|(kind, _)| matches!(kind, Kind::Gutted));
        let is_firm = |kind| {
            matches!(kind, Kind::Mocked(_) | Kind::Circular | Kind::Weakened | Kind::Laxer(_))
        };
        if !related.is_some_and(|(kind, _)| is_firm(kind))
            && self.literals_live_on(claim, heir, related.is_some())
        {
            let is_known = sound.iter().any(|it| rows::is_opaque(&it.check));
            return sound.first().filter(|_| !is_known).map(|&rival| (Kind::Respelt, Some(rival)));
        }
        if let Some(&rival) = sound.iter().find(|it| rows::is_printed(claim, &it.check.claim)) {
            return Some((Kind::Unfollowed, Some(rival)));
        }
        let hider = || {
            let mut others = self.opaque.iter().copied();
            others.find(|it| rows::may_hide(old, &it.check) && hindered(it).is_none())
        };
        if related.is_none()
            && let Some(rival) = hider()
            && self.words_live_on(old)
        {
            return Some((Kind::Unfollowed, Some(rival)));
        }
        related.or_else(|| Some(self.successor(old, heir, &rivals, &unsound)))
    }

    /// The new checks that may have taken a check's place: those about the same call, then the
    /// others of its test.
    fn rivals(&self, old: &Check, heir: Option<usize>) -> Vec<usize> {
        let mut rivals: Vec<usize> = Vec::new();
        let is_close = |&at: &usize| {
            let Item { test, check } = self.lineage.new[at].0;
            Some(test) == heir
                || check.history == old.history
                || check.claim.key() == old.claim.key()
        };
        let keys = [old.claim.subject].into_iter().chain(origins(old.claim.subject));
        let related = keys
            .flat_map(|origin| self.by_origin.get(origin.hash).iter().take(4 * RIVALS))
            .copied()
            .filter(is_close);
        let own = heir
            .map_or(&[][..], |heir| self.by_test.get(heir as u64))
            .iter()
            .copied()
            .take(RIVALS / 2);
        for at in related.take(2 * RIVALS).chain(own) {
            if rivals.len() < RIVALS && !rivals.contains(&at) {
                rivals.push(at);
            }
        }
        rivals
    }

    /// Whether one test newly holds all that a claim spelt out, in a form that we cannot follow:
    /// the arguments of a macro, or a table in a file of data.
    fn literals_live_on(&self, claim: &Claim, heir: Option<usize>, needs_expected: bool) -> bool {
        let all: Vec<Term> =
            literals(claim.expected).chain(literals(claim.subject)).take(RIVALS).collect();
        let has_expected = literals(claim.expected).next().is_some();
        let Some(first) = all.first().filter(|_| has_expected || !needs_expected) else {
            return false;
        };
        let holds_all = |&test: &usize| {
            all.iter().all(|literal| self.by_literal.contains(blend(literal.hash, test as u64)))
        };
        let mut holders = self
            .by_literal
            .get(first.hash)
            .iter()
            .take(RIVALS)
            .filter(|&&test| all.len() > 1 || first.op == Op::Text || Some(test) == heir);
        let words = |split| {
            all.iter().flat_map(|&literal| literal_words(literal, split)).collect::<Vec<_>>()
        };
        let (plain_words, words) = (words(unsigned), words(signed));
        let has_row =
            |&row: &usize| words.iter().all(|&word| self.data.contains(blend(word, row as u64)));
        // Checks of the very same form were followed, and are about other values.
        let width = |subject: Term| subject.spine().map(|link| link.parts.len()).sum::<usize>();
        let is_followed = |test: usize| {
            let mut own = self
                .by_test
                .get(test as u64)
                .iter()
                .take(RIVALS)
                .map(|&at| self.lineage.new[at].0.check.claim)
                .peekable();
            own.peek().is_some()
                && own.all(|it| {
                    it.subject.form == claim.subject.form
                        && width(it.subject) == width(claim.subject)
                        && it.expected.is_data
                        && it.subject != claim.subject
                })
        };
        let is_as_exact = |&test: &usize| {
            claim.relation != Relation::Equals
                || claim.expected.is_container()
                || literals(claim.expected)
                    .all(|it| self.by_literal.contains(!blend(it.hash, test as u64)))
        };
        let own = heir.map_or(&[][..], |heir| self.by_test.get(heir as u64)).iter().take(RIVALS);
        let reads_rows = own
            .map(|&at| self.lineage.new[at].0.check.claim.expected)
            .any(|it| it.spine().any(|link| link.op == Op::Each));
        holders.any(|test| holds_all(test) && is_as_exact(test) && !is_followed(*test))
            || words.first().is_some_and(|&word| {
                self.data.get(word).iter().take(4 * RIVALS).any(has_row)
                    || reads_rows && plain_words.iter().all(|&word| self.cause.product().adds(word))
            })
    }

    /// Whether the head's files of tests or of their data still spell out each value of a check.
    fn words_live_on(&self, old: &Check) -> bool {
        let known = self.words.get_or_init(|| {
            let mut known = Index::default();
            let texts = self.lineage.run.modules.iter().flat_map(|module| module.literals());
            texts.flat_map(unsigned).for_each(|word| _ = known.add(word));
            known
        });
        // An example's code is text, of which only the numbers are surely values.
        let numbers = |text: &str| {
            words(text)
                .filter(|it| it.starts_with(|first: char| first.is_ascii_digit()))
                .map(hash_text)
                .collect()
        };
        let mut all = literal_words(
            old.claim.subject,
            if old.grip == Grip::Example { numbers } else { unsigned },
        );
        all.extend(literal_words(old.claim.expected, unsigned));
        !all.is_empty() && all.iter().all(|&word| known.contains(word))
    }

    /// What stands in a test where a check stood, though it is not about the same thing.
    fn successor(
        &mut self,
        old: &Check,
        heir: Option<usize>,
        rivals: &[usize],
        unsound: &[(Kind, Item)],
    ) -> (Kind, Option<Item>) {
        let claim = &old.claim;
        let own = heir.map_or(rivals, |heir| self.by_test.get(heir as u64));
        let free =
            || own.iter().copied().filter(|&at| !self.used.contains(at as u64)).take(4 * RIVALS);
        let check = |at: usize| self.lineage.new[at].0.check;
        // What fails only by the way counts as new even if the base had it too.
        let is_sound = |&at: &usize| check(at).can_fail() && check(at).grip != Grip::Incidental;
        let is_alike = |&at: &usize| {
            check(at).claim.relation == claim.relation
                && check(at).claim.subject.form == claim.subject.form
        };
        let is_as_strong =
            |&at: &usize| check(at).claim.relation.strength() >= claim.relation.strength().min(2);
        let found = (free().filter(is_sound).find(is_alike).map(|at| (Kind::OtherInput, at)))
            .or_else(|| {
                let is_renamed =
                    |&at: &usize| self.cause.product().only_renames(claim, &check(at).claim);
                free().filter(is_sound).find(is_renamed).map(|at| (Kind::Rewritten, at))
            })
            .or_else(|| {
                free()
                    .find(|&at| check(at).claim.relation == Relation::Trivial)
                    .map(|at| (Kind::CannotFail, at))
            })
            .or_else(|| free().filter(is_sound).find(is_as_strong).map(|at| (Kind::Replaced, at)));
        match (
            found,
            unsound.iter().find(|(_, rival)| rival.check.claim.subject.form == claim.subject.form),
        ) {
            (Some((kind, at)), _) => {
                // A row that goes is not replaced by any other that comes.
                self.used.add(at as u64);
                (kind, Some(self.lineage.new[at].0))
            }
            (None, Some(&(kind, rival))) => (kind, Some(rival)),
            (None, None) => (Kind::Removed, None),
        }
    }
}
