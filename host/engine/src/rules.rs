//! Which rules apply to a file, with which options and severity.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use globset::GlobSet;
use lmp_mind::{Options, Rule, Severity, VerifiedMind};
use lmp_policy::Policy;
use lmp_sandbox::{Call, Failure, Limits, Plan, Sandbox, Trigger};
use lmp_tree::Language;

use crate::hash::{self, Key};
use crate::locate::Reporter;
use crate::triggers::{Triggers, globs};
use crate::{Error, lock};

pub struct RuleSet {
    declared: Vec<Arc<Declared>>,
    /// Also the rules that are off, or silent without a base.
    known: HashSet<String>,
    policy: Policy,
    sandbox: Arc<Sandbox>,
    /// By the policy's path overrides that a file matches.
    profiles: Mutex<HashMap<Vec<usize>, Profile>>,
    variants: Mutex<HashMap<Key, Arc<Variant>>>,
}

type Profile = Arc<[Arc<Bound>]>;

/// A rule as its Mind has it.
pub struct Declared {
    pub rule: Rule,
    pub component: Component,
}

pub enum Component {
    Of(VerifiedMind),
    /// An author's own, with its SHA-256.
    Loose(Vec<u8>, String),
}

/// A rule as it applies to some files.
pub struct Bound {
    pub variant: Arc<Variant>,
    declared: Arc<Declared>,
    /// None for a change rule that is off here, but needs these files' facts to judge others.
    pub severity: Option<Severity>,
    /// Covers all that shapes its findings.
    pub key: Key,
}

/// A component under one id, with one set of options.
pub struct Variant {
    declared: Arc<Declared>,
    pub options: String,
    pub limits: Limits,
    pub triggers: Triggers,
    pub change: bool,
    pub context: GlobSet,
    pub key: Key,
    loaded: OnceLock<Result<lmp_sandbox::Rule, Failure>>,
    /// Set if the options were rejected, or once a call has run out of time: waiting for that
    /// again on every file would take hours.
    broken: OnceLock<Failure>,
}

impl RuleSet {
    pub fn new(
        declared: Vec<Declared>,
        policy: Policy,
        has_base: bool,
        sandbox: Arc<Sandbox>,
    ) -> Result<Self, Error> {
        let known = declared.iter().map(|declared| declared.rule.id.clone()).collect();
        let runs = |Declared { rule, .. }: &Declared| {
            let settings = policy.overrides().iter().map(Some).chain([None]);
            (has_base || !rule.needs_base)
                && settings
                    .into_iter()
                    .any(|entry| policy.setting_under(rule, entry).severity.is_some())
        };
        let declared = declared.into_iter().filter(runs).map(Arc::new).collect();
        let set = Self {
            declared,
            known,
            policy,
            sandbox,
            profiles: Mutex::default(),
            variants: Mutex::default(),
        };
        // Bad options are the policy's fault whether or not a file meets them today.
        for matched in
            (0..set.policy.overrides().len()).map(|index| vec![index]).chain([Vec::new()])
        {
            for bound in set.profile(matched).iter() {
                if let Some(Failure::RejectedOptions(why)) = bound.variant.broken.get() {
                    return Err(Error::Invalid(
                        set.policy.rejected_options(bound.id(), why).to_string(),
                    ));
                }
            }
        }
        Ok(set)
    }

    /// No rule has failed in a way that sticks, so it can serve another run.
    pub fn is_sound(&self) -> bool {
        let variants = lock(&self.variants);
        variants
            .values()
            .all(|rule| rule.broken.get().is_none() && rule.loaded.get().is_none_or(Result::is_ok))
    }

    pub fn knows(&self, id: &str) -> bool {
        self.known.contains(id)
    }

    /// A rule that two Minds share is there once, at the stricter severity.
    pub fn for_file(&self, path: &str, language: Language) -> Vec<Arc<Bound>> {
        let overrides = self.policy.overrides().iter().enumerate();
        let matched =
            overrides.filter(|(_, entry)| entry.paths.matches(path)).map(|(index, _)| index);
        let profile = self.profile(matched.collect());
        let mut rules: Vec<_> = profile
            .iter()
            .filter(|bound| bound.declared.rule.scope.contains(path, language))
            .cloned()
            .collect();
        rules.dedup_by_key(|bound| bound.variant.key);
        rules
    }

    /// Sorted by id and variant, the stricter first.
    fn profile(&self, matched: Vec<usize>) -> Profile {
        let mut profiles = lock(&self.profiles);
        let profile = profiles.entry(matched).or_insert_with_key(|matched| {
            let mut bounds: Vec<_> =
                self.declared.iter().filter_map(|rule| self.bind(rule, matched)).collect();
            bounds.sort_by(|a, b| {
                (a.id(), a.variant.key, b.severity).cmp(&(b.id(), b.variant.key, a.severity))
            });
            bounds.into()
        });
        Arc::clone(profile)
    }

    fn bind(&self, declared: &Arc<Declared>, matched: &[usize]) -> Option<Arc<Bound>> {
        let rule = &declared.rule;
        let setting = self
            .policy
            .setting_under(rule, matched.iter().map(|&index| &self.policy.overrides()[index]));
        if setting.severity.is_none() && !rule.change {
            return None;
        }
        let options = lmp_mind::options_json(&setting.options);
        let shape = (
            &rule.id,
            declared.component().1,
            &options,
            &rule.triggers,
            &rule.context,
            &rule.limits,
        );
        let variant_key = hash::key([&json(&shape)[..]]);
        let mut variants = lock(&self.variants);
        let variant = variants.entry(variant_key).or_insert_with(|| {
            Arc::new(Variant::new(declared, &setting.options, variant_key, &self.sandbox))
        });
        let key = hash::key([
            &variant_key[..],
            &json(&(setting.severity, &rule.summary, &rule.remediation)),
        ]);
        Some(Arc::new(Bound {
            variant: Arc::clone(variant),
            declared: Arc::clone(declared),
            severity: setting.severity,
            key,
        }))
    }

    /// Differs when a rule becomes known or unknown, which changes what is said of comments.
    pub fn key(&self) -> Key {
        let mut ids: Vec<_> = self.known.iter().map(String::as_bytes).collect();
        ids.sort_unstable();
        hash::key(ids)
    }
}

/// The latest run's rules. A server meets the same ones again and again.
#[derive(Default)]
pub struct Recent(Mutex<Option<(String, Arc<RuleSet>)>>);

impl Recent {
    pub fn get(
        &self,
        minds: &[VerifiedMind],
        policy: &Policy,
        has_base: bool,
        sandbox: &Arc<Sandbox>,
    ) -> Result<Arc<RuleSet>, Error> {
        let digests: Vec<_> = minds.iter().map(VerifiedMind::digest).collect();
        let key = format!("{digests:?} {} {has_base}", policy.digest());
        if let Some((_, rules)) =
            lock(&self.0).as_ref().filter(|(known, rules)| *known == key && rules.is_sound())
        {
            return Ok(Arc::clone(rules));
        }
        let rules = minds
            .iter()
            .flat_map(|mind| mind.manifest().rules.iter().map(move |rule| (mind, rule)));
        let declared = rules.map(|(mind, rule)| Declared {
            rule: rule.clone(),
            component: Component::Of(mind.clone()),
        });
        let rules = Arc::new(RuleSet::new(
            declared.collect(),
            policy.clone(),
            has_base,
            Arc::clone(sandbox),
        )?);
        *lock(&self.0) = Some((key, Arc::clone(&rules)));
        Ok(rules)
    }
}

impl Declared {
    fn component(&self) -> (&[u8], &str) {
        match &self.component {
            Component::Of(mind) => mind.component(&self.rule),
            Component::Loose(bytes, sha256) => (bytes, sha256),
        }
    }
}

impl Bound {
    pub fn id(&self) -> &str {
        &self.declared.rule.id
    }

    pub fn reporter(&self) -> Option<Reporter<'_>> {
        let Rule { id, summary, remediation, .. } = &self.declared.rule;
        Some(Reporter {
            id,
            severity: self.severity?,
            summary,
            remediation: remediation.as_deref(),
        })
    }
}

impl Variant {
    /// Compiles the component on first use.
    pub fn call<T>(
        &self,
        sandbox: &Sandbox,
        call: impl FnOnce(&lmp_sandbox::Rule) -> Call<T>,
    ) -> Call<T> {
        let load = || {
            let (bytes, sha256) = self.declared.component();
            sandbox
                .load(bytes, sha256)
                .map_err(|error| Failure::Misuse(format!("cannot be loaded: {error}")))
        };
        let outcome =
            match self.broken.get().map_or_else(|| self.loaded.get_or_init(load).as_ref(), Err) {
                Ok(rule) => call(rule),
                Err(failure) => Call { result: Err(failure.clone()), fuel: 0, log: Vec::new() },
            };
        if let Err(failure @ Failure::OutOfTime { .. }) = &outcome.result {
            self.broken.get_or_init(|| failure.clone());
        }
        outcome
    }

    /// The same rule, perhaps with other options.
    pub fn is_kin_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.declared, &other.declared)
            || (self.declared.rule.id == other.declared.rule.id
                && self.declared.component().1 == other.declared.component().1)
    }

    fn new(declared: &Arc<Declared>, options: &Options, key: Key, sandbox: &Sandbox) -> Self {
        let rule = &declared.rule;
        // Until it has a plan it starts on every file, so that a failure to plan is heard.
        let everywhere = Triggers::new(&[Trigger::default()]).expect("an empty trigger is valid");
        let mut variant = Self {
            declared: Arc::clone(declared),
            options: lmp_mind::options_json(options),
            limits: rule.limits,
            triggers: everywhere,
            change: false,
            context: GlobSet::empty(),
            key,
            loaded: OnceLock::new(),
            broken: OnceLock::new(),
        };
        let followed = if *options == rule.options {
            variant.follow(&rule.triggers, rule.change, &rule.context)
        } else {
            let plan = variant.call(sandbox, |loaded| loaded.configure(&variant.options)).result;
            plan.and_then(|Plan { triggers, change, context, .. }| {
                variant.follow(
                    &triggers,
                    change,
                    if rule.context_declared { &rule.context } else { &context },
                )
            })
        };
        if let Err(failure) = followed {
            variant.broken.get_or_init(|| failure);
        }
        variant
    }

    fn follow(
        &mut self,
        triggers: &[Trigger],
        change: bool,
        context: &[String],
    ) -> Result<(), Failure> {
        let misuse = |cause| Failure::Misuse(format!("has a bad trigger or context: {cause}"));
        (self.context, self.triggers) =
            (globs(context).map_err(misuse)?, Triggers::new(triggers).map_err(misuse)?);
        self.change = change;
        Ok(())
    }
}

fn json(value: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a manifest has a JSON form")
}
