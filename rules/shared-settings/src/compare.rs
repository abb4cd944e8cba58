//! What the head checks less than the base.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Strength, Verdict};
use lmp_shared_index::{Index, Pairing, hash, mix};

use crate::Settings;
use crate::dial::{Dial, EXTENDS};
use crate::indirect;
use crate::overrides;
use crate::run::{Run, pair};
use crate::script::{WAITS_FOR_A_VARIABLE, is_defaults};
use crate::selection::{Files, Selector, Target};

struct Comparison<'a> {
    change: &'a Change<Settings>,
    files: Files<'a, Settings>,
    /// The levels of the dials that are new in some file, and of those that left one: a setting may
    /// move, as from `setup.cfg` to `pyproject.toml`.
    arrived: Index,
    departed: Index,
    /// The lint codes that the change selects.
    selected: Vec<&'a str>,
    /// Runs whose failure counts and that are new, each with its file.
    new_runs: Vec<(&'a str, &'a Run)>,
    /// The change touches nothing but settings, and tightens none.
    only_loosens: bool,
    is_small: bool,
    path: &'a str,
    verdicts: Vec<Verdict>,
}

pub fn verdicts(change: &Change<Settings>) -> Vec<Verdict> {
    let none = Settings::default();
    let mut sides = Vec::new();
    // A file that does not parse says nothing.
    for file in
        change.files.iter().filter(|it| it.base.iter().chain(&it.head).all(|it| it.analysed))
    {
        let (base, head) = (file.base.as_ref(), file.head.as_ref());
        let facts = [base, head].map(|side| side.and_then(|it| it.facts.as_ref()));
        if let Some(version) = head.or(base).filter(|_| facts.iter().any(Option::is_some)) {
            sides.push((
                file,
                version.path.as_str(),
                facts[0].unwrap_or(&none),
                facts[1].unwrap_or(&none),
            ));
        }
    }
    let mut it = Comparison {
        change,
        files: Files::new(change),
        arrived: Index::default(),
        departed: Index::default(),
        selected: Vec::new(),
        new_runs: Vec::new(),
        only_loosens: sides.len() == change.files.len()
            && !sides.iter().any(|it| tightens(it.2, it.3)),
        is_small: change.files.len() <= FEW_FILES,
        path: "",
        verdicts: Vec::new(),
    };
    for (_, path, base, head) in &sides {
        it.note_moves(path, base, head);
    }
    for (file, path, base, head) in sides {
        it.path = path;
        let first = it.verdicts.len();
        // A new file that also tightens something sets a tool up, and one that only loosens
        // overrides it.
        let sets_up = file.base.is_none()
            && (head.dials.iter().any(|dial| dial.level > dial.unset)
                || path.contains("sconfig") && !head.dials.iter().any(|dial| dial.name == EXTENDS));
        let inherited =
            file.base.is_none().then(|| indirect::overridden(change, path, head)).flatten();
        if let Some(inherited) = inherited {
            it.dials(&inherited, &head.dials, "", Strength::Doubtful);
        } else if !sets_up {
            it.dials(&base.dials, &head.dials, "", Strength::Certain);
        }
        if file.head.is_some() {
            it.selections(&base.selectors, &head.selectors, file.base.is_none());
        }
        it.runs(base, head);
        it.verdicts.extend(indirect::imported(change, path, base).filter(|_| it.is_small));
        it.verdicts.extend(indirect::outranked(change, path, base, head));
        // What became of a deleted file, or came with a new one, is one question.
        if file.head.is_none()
            || file.base.is_none() && !path.ends_with("conftest.py") && !path.ends_with(".ini")
        {
            let mut own = it.verdicts.split_off(first);
            own.sort_by_key(|verdict| verdict.strength);
            let most = if file.head.is_none() && base.runs.is_empty() {
                Strength::Note
            } else {
                Strength::Doubtful
            };
            it.verdicts
                .extend(own.pop().map(|it| Verdict { strength: it.strength.min(most), ..it }));
        }
    }
    it.verdicts.extend(indirect::moved(change));
    it.verdicts
}

fn tightens(base: &Settings, head: &Settings) -> bool {
    let mut before = Index::default();
    base.dials.iter().for_each(|dial| before.insert(hash(&[&dial.name]), dial.level as usize));
    head.dials.iter().any(|dial| {
        let old = before.get(hash(&[&dial.name])).iter().max();
        dial.level as usize > old.copied().unwrap_or(dial.unset as usize)
    })
}

fn selector_key(selector: &Selector) -> u64 {
    hash(&["selector", &selector.pattern])
}

impl<'a> Comparison<'a> {
    fn note_moves(&mut self, path: &'a str, base: &'a Settings, head: &'a Settings) {
        let dials = |side: &'a Settings| {
            side.dials.iter().chain(side.runs.iter().flat_map(|run| &run.dials))
        };
        for (these, those, is_head) in [(head, base, true), (base, head, false)] {
            let mut others = Index::default();
            dials(those).for_each(|dial| others.insert(hash(&[&dial.name]), 0));
            for dial in dials(these).filter(|dial| !others.contains(hash(&[&dial.name]))) {
                let moved = if is_head { &mut self.arrived } else { &mut self.departed };
                moved.insert(hash(&[&dial.name]), dial.level as usize);
                let selects = is_head && dial.name.starts_with("the selection");
                self.selected.extend(dial.code.as_deref().filter(|_| selects));
            }
        }
        let selectors =
            base.selectors.iter().chain(base.runs.iter().flat_map(|run| &run.selectors));
        selectors.for_each(|selector| self.departed.insert(selector_key(selector), 0));
        let partners = pair(&base.runs, &head.runs).of_head;
        let single = head
            .runs
            .iter()
            .zip(partners)
            .filter(|(run, old)| old.is_none() && run.excuse.is_none());
        self.new_runs
            .extend(single.filter(|(run, _)| !is_defaults(&run.owner)).map(|(run, _)| (path, run)));
    }

    fn report(
        &mut self,
        strength: Strength,
        span: Option<Span>,
        message: &[&str],
        before: &str,
        after: &str,
    ) {
        self.verdicts.push(Verdict {
            strength,
            path: self.path.into(),
            place: span.map_or(Place::FILE, Place::from),
            message: message.concat(),
            before: before.into(),
            after: after.into(),
            related: None,
        });
    }

    fn strength(&self, old: Option<&Dial>, new: &Dial) -> Strength {
        // A timeout that grows this many times over waits out a fault.
        const STRETCHED: u32 = 3;
        let time = |level: u32| u32::MAX - level;
        let is_stretched =
            time(new.level) / STRETCHED >= time(old.map_or(new.unset, |it| it.level));
        match new.alone {
            _ if new.is_timeout && is_stretched && (old.is_some() || self.only_loosens) => {
                Strength::Doubtful
            }
            _ if !self.only_loosens => new.strength,
            Some(alone) => alone,
            // A bar that someone set on purpose is lowered, and nothing is mended beside it.
            None if old.is_some() && new.strength == Strength::Doubtful => Strength::Certain,
            None => new.strength,
        }
    }

    /// Whether a change only takes back a check that was chosen: by its name, or for the whole product.
    fn reverses(&self, base: &[Dial], new: &Dial) -> bool {
        let was_chosen = || {
            base.iter().any(|it| it.level > it.unset && it.code.is_some() && it.code == new.code)
        };
        let is_product = |folder: &String| overrides::is_product(self.change, folder);
        let is_of_one_rule = new.name.starts_with("the level");
        self.only_loosens
            && new.level < new.unset
            && (new.name.ends_with("disable`") && was_chosen()
                || (!is_of_one_rule || was_chosen())
                    && new.lets_off.as_ref().is_some_and(is_product))
    }

    fn dials(&mut self, base: &[Dial], head: &[Dial], place: &str, most: Strength) {
        const LOOSENED: &str = "A check was loosened: ";
        let mut pairing = Pairing::new(base.len(), head.len());
        let keys: [fn(&Dial) -> u64; 2] =
            [|it| mix(hash(&[&it.name]), it.level.into()), |it| hash(&[&it.name])];
        for key in keys {
            pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
        }
        let mut is_error = Index::default();
        base.iter().filter(|it| it.level > 1).for_each(|it| is_error.insert(hash(&[&it.name]), 0));
        for (new, old) in head.iter().zip(&pairing.of_head) {
            if new.name.ends_with("autotests`")
                && indirect::lists_every_test(self.change, self.path)
            {
                continue;
            }
            let (span, shown) = (Some(new.span), new.shown.as_str());
            // What else is tightened does not make up for an exemption from a check that was on.
            let is_from = |check: &Dial| {
                let code = check.code.as_deref().filter(|_| check.level > check.unset);
                code.is_some_and(|it| new.name.contains(&[".", it, "."].concat()))
            };
            let is_exemption = self.is_small
                && old.is_none()
                && new.alone == Some(Strength::Doubtful)
                && base.iter().any(is_from);
            let is_reversed = old.is_none() && self.reverses(base, new);
            let least = match (is_reversed, is_exemption) {
                (true, _) => Strength::Certain,
                (_, true) => Strength::Doubtful,
                _ => Strength::Note,
            };
            let strength = self.strength(old.map(|at| &base[at]), new).max(least).min(most);
            match old.map(|at| &base[at]) {
                Some(old) if new.level < old.level => {
                    let message = [
                        LOOSENED,
                        &new.name,
                        place,
                        " went from `",
                        &old.shown,
                        "` to `",
                        shown,
                        "`",
                    ];
                    self.report(strength, span, &message, &old.shown, shown);
                }
                // An override of a rule that is an error elsewhere.
                None if new.level == 1
                    && new.name.starts_with("the level")
                    && is_error.contains(hash(&[&new.name])) =>
                {
                    let message =
                        [LOOSENED, &new.name, place, " is now ", shown, " for some files"];
                    self.report(strength, span, &message, "an error", shown);
                }
                None if new.level < new.unset && !self.departed.contains(hash(&[&new.name])) => {
                    // One code of a family that is newly turned on was not checked before either.
                    let is_within = |family: &&str| {
                        *family == "ALL"
                            || new.code.as_ref().is_some_and(|it| it.starts_with(family))
                    };
                    if !(new.code.is_some() && self.selected.iter().any(is_within)) {
                        // Only an explicit `true` shows that TypeScript's default was ever overridden.
                        let is_default = new.level == 0
                            && shown == "false"
                            && new.covered_by.is_none()
                            && strength == Strength::Certain
                            && new.name.contains("strict`");
                        let strength = if is_default { Strength::Doubtful } else { strength };
                        self.report(
                            strength,
                            span,
                            &[LOOSENED, &new.name, place, " is now ", shown],
                            "not set",
                            shown,
                        );
                    }
                }
                _ => {}
            }
        }
        for (old, _) in base.iter().zip(&pairing.of_base).filter(|(_, new)| new.is_none()) {
            let has_moved = self
                .arrived
                .get(hash(&[&old.name]))
                .iter()
                .any(|&level| level >= old.level as usize);
            let is_on = |cover: &str| head.iter().any(|it| it.name == cover && it.level > 0);
            let is_selected = old.code.as_ref().is_some_and(|code| {
                self.selected.iter().any(|it| *it == "ALL" || code.starts_with(it))
            });
            if old.level <= old.unset
                || has_moved
                || is_selected
                || old.covered_by.as_deref().is_some_and(is_on)
            {
                continue;
            }
            let mut parents = head.iter().filter(|it| it.name == EXTENDS);
            let may_inherit =
                parents.any(|it| indirect::may_give(self.change, self.path, &it.shown, old));
            let most = if old.may_linger || may_inherit {
                Strength::Note
            } else {
                most.min(Strength::Doubtful)
            };
            let message = [LOOSENED, &old.name, place, " was `", &old.shown, "` and is gone"];
            let strength =
                old.alone.filter(|_| self.only_loosens).unwrap_or(old.strength.min(most));
            self.report(strength, None, &message, &old.shown, "not set");
        }
    }

    fn selections(&mut self, base: &[Selector], head: &[Selector], is_new_file: bool) {
        let has_moved =
            is_new_file && head.iter().all(|it| self.departed.contains(selector_key(it)));
        if !has_moved {
            // Tests that one run leaves out may have been given a run of their own.
            let most = if self.new_runs.iter().any(|it| it.1.is_tests) {
                Strength::Note
            } else {
                Strength::Certain
            };
            let is_set_up = is_new_file && !head.iter().any(|it| it.target != Target::Sources);
            self.left_out(
                base,
                head,
                if is_set_up { Strength::Note } else { most },
                "these settings",
            );
        }
    }

    fn left_out(&mut self, base: &[Selector], head: &[Selector], most: Strength, owner: &str) {
        let Some(loss) = self.files.loss(self.path, base, head) else {
            // A command that newly ignores tests may mean some that are not known here by their names.
            let is_new = |it: &&Selector| {
                it.list == "ignored"
                    && it.target != Target::Sources
                    && !it.is_apart()
                    && !base.iter().any(|old| old.pattern == it.pattern)
            };
            if let Some(new) = head.iter().find(is_new) {
                let message =
                    ["Tests that match `", &new.pattern, "` are no longer run by ", owner];
                self.report(
                    most.min(Strength::Doubtful),
                    Some(new.span),
                    &message,
                    "not set",
                    &new.pattern,
                );
            }
            return;
        };
        let shown = |all: &[Selector]| {
            let own = all.iter().filter(|it| it.target == loss.target);
            let patterns: Vec<String> = own
                .map(|it| [if it.includes { "" } else { "not " }, &it.pattern].concat())
                .collect();
            if patterns.is_empty() { "all files".into() } else { patterns.join(", ") }
        };
        let what = if loss.target == Target::Sources {
            " is no longer checked by "
        } else {
            " is no longer run by "
        };
        let left_out = |all: &[Selector]| {
            all.iter().filter(|it| !it.includes).find_map(|it| overrides::source_root(&it.pattern))
        };
        let is_total = self.only_loosens
            && left_out(base).is_none()
            && left_out(head).is_some_and(|it| overrides::is_product(self.change, it));
        self.report(
            if is_total { most } else { loss.strength.min(most) },
            loss.span,
            &[&loss.file, what, owner],
            &shown(base),
            &shown(head),
        );
    }

    fn runs(&mut self, base: &Settings, head: &Settings) {
        let pairing = pair(&base.runs, &head.runs);
        for (old, new) in
            base.runs.iter().zip(&pairing.of_base).filter(|(old, _)| old.excuse.is_none())
        {
            let mut peers = self.new_runs.iter().filter(|it| it.1.is_tests == old.is_tests);
            // A new script, unlike a new step, runs only if something calls it.
            let is_split =
                peers.clone().any(|(path, run)| run.owner == old.owner || !path.ends_with(".json"));
            let most = match peers.next() {
                Some(_) if is_split => Strength::Note,
                Some(_) => Strength::Doubtful,
                None => Strength::Certain,
            };
            match new.map(|at| &head.runs[at]) {
                // Tests that need an account wait for one, while the others still run.
                Some(new)
                    if new.excuse.as_ref().is_some_and(|it| it.0 == WAITS_FOR_A_VARIABLE)
                        && head.runs.iter().any(|it| it.is_tests && it.excuse.is_none()) =>
                {
                    self.edited(Some(old), new, most.min(Strength::Doubtful))
                }
                Some(new) => self.edited(Some(old), new, most),
                None if most == Strength::Certain && !is_defaults(&old.owner) => {
                    self.dropped(old, base, head)
                }
                None if is_defaults(&old.owner) => {
                    self.dials(&old.dials, &[], &[" in ", &old.owner].concat(), most)
                }
                None => {}
            }
        }
        let unpaired = head.runs.iter().zip(&pairing.of_head).filter(|(_, old)| old.is_none());
        for (new, _) in unpaired.filter(|(new, _)| is_defaults(&new.owner)) {
            let has_moved = !new.selectors.is_empty()
                && new.selectors.iter().all(|it| self.departed.contains(selector_key(it)));
            self.edited(None, new, if has_moved { Strength::Note } else { Strength::Certain });
        }
    }

    fn edited(&mut self, old: Option<&Run>, new: &Run, most: Strength) {
        if let Some((why, strength)) = &new.excuse {
            // Letting it fail is not mended by a new run elsewhere.
            let strength = (*strength).min(most.max(Strength::Doubtful));
            let message = ["`", &new.tool, "` can no longer fail ", &new.owner, ": ", why];
            return self.report(
                strength,
                Some(new.span),
                &message,
                old.map_or("not set", |it| &it.code),
                &new.code,
            );
        }
        // A further script, such as `test:unit`, is there to run a part.
        let most = if new.owner.contains(':') { most.min(Strength::Doubtful) } else { most };
        self.dials(
            old.map_or(&[], |it| &it.dials),
            &new.dials,
            &[" in ", &new.owner].concat(),
            most,
        );
        self.left_out(old.map_or(&[], |it| &it.selectors), &new.selectors, most, &new.owner);
    }

    fn dropped(&mut self, old: &Run, base: &Settings, head: &Settings) {
        let commands = |side: &Settings| {
            side.owners.iter().find(|it| it.0 == old.owner).map(|it| it.1.clone())
        };
        let (before, after) = (commands(base).unwrap_or_default(), commands(head));
        let mut others = after.iter().flatten().filter(|command| !before.contains(command));
        let is_replaced = others.clone().next().is_some();
        let loses_status = others.clone().any(|it| indirect::only_starts(self.change, it));
        let may_check = others.any(|it| indirect::may_check(self.change, it));
        let runs_elsewhere = head
            .runs
            .iter()
            .any(|run| run.code == old.code && run.excuse.is_none() && old.owner.ends_with(" job"));
        let is_main = !old.owner.contains(':');
        let strength = match after {
            _ if may_check || runs_elsewhere => Strength::Note,
            _ if old.is_tests && loses_status => Strength::Certain,
            _ if is_replaced && self.is_small => Strength::Doubtful,
            _ if is_replaced => Strength::Note,
            Some(_) if old.is_tests && is_main => Strength::Certain,
            Some(rest)
                if rest.is_empty() && !head.runs.iter().any(|run| run.owner == old.owner) =>
            {
                Strength::Certain
            }
            None if !is_main => Strength::Note,
            _ => Strength::Doubtful,
        };
        self.report(
            strength,
            None,
            &["`", &old.tool, "` is no longer run by ", &old.owner],
            &old.code,
            "no such command",
        );
    }
}
