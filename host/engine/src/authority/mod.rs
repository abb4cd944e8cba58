//! Step 2: which policy, Minds and rules judge. A change cannot pick its own.

mod approvals;
pub mod builtin;
mod choice;
mod folder;
mod local;
mod reader;
mod records;
mod reviews;
mod rules;
mod triggers;
pub mod upgrade;
mod variant;

use std::sync::Arc;

use lmp_bundled as bundled;
use lmp_evidence::{MindRecord, Override, PolicyChange, Problem, ProblemKind, Setting};
use lmp_mind::{Package, Refusal, VerifiedMind};
use lmp_policy::{FOLDER, InForce, Mode, POLICY_PATH, PinnedMind, Policy, effective_diff};
use lmp_sandbox::Sandbox;
use lmp_trust::{Home, Trust};

pub use self::approvals::Approvals;
use self::folder::Folder;
use self::reader::Reader;
pub use self::reader::RecentFolders;
pub use self::records::{record, trail};
use self::reviews::Reviews;
pub use self::rules::{Bound, Recent, RuleSet, Rules, SECURITY, Selection};
pub use self::triggers::{Subject, globs};
pub use self::variant::{Component, Declared, Variant};
use crate::select::Sides;
use crate::{Error, MindChoice, Request};

/// Rules that are being tried know nothing of the project's comments, and its broken files are not theirs.
const TRIAL_POLICY: &str = "[rules]\n'lmp.suppression' = 'off'\n'lmp.syntax' = 'advisory'\n";

#[derive(Default)]
pub struct Authority {
    pub policy: Option<Policy>,
    /// The policy's keys or, where there is none, the user's.
    pub trust: Trust,
    pub mode: Mode,
    /// Empty if any Mind was refused.
    pub minds: Vec<VerifiedMind>,
    pub refused: Vec<MindRecord>,
    pub problems: Vec<Problem>,
    pub policy_change: Option<PolicyChange>,
    pub approvals: Approvals,
    pub reviews: Reviews,
    pub overrides: Vec<Override>,
    pub notes: Vec<String>,
    /// Files that the change puts into the policy folder, where they have no business, each with
    /// its SHA-256.
    pub strays: Vec<(String, String)>,
    /// The policy folder differs from `HEAD`'s.
    pub uncommitted: bool,
}

impl Authority {
    pub fn establish(
        sides: &Sides,
        request: &Request,
        home: Option<&Home>,
        sandbox: &Sandbox,
        recent: &RecentFolders,
    ) -> Result<Self, Error> {
        if let Some(mind) = &request.trial {
            let policy = Policy::parse(TRIAL_POLICY.as_bytes()).ok();
            return Ok(Self { minds: vec![mind.clone()], policy, ..Self::default() });
        }
        let _span = tracing::info_span!("verify").entered();
        let mut read = Reader::new(recent);
        let head = read.folder(&sides.head)?;
        let tip = sides.tip.as_ref().map(|tip| read.folder(tip)).transpose()?;
        let starts =
            sides.starts.iter().map(|start| read.folder(start)).collect::<Result<Vec<_>, _>>()?;
        let starts: Vec<&Folder> = starts.iter().map(|start| &**start).collect();

        let committed = sides.committed.as_ref().map(|commit| read.folder(commit)).transpose()?;
        let uncommitted = committed
            .is_some_and(|folder| !Arc::ptr_eq(&folder, &head) && folder.files != head.files);

        let mut authority = Self { uncommitted, ..Self::default() };
        let in_base = tip.as_ref().and_then(|tip| tip.policy().ok().flatten());
        authority.reviews = Reviews::weigh(request.ci.as_ref(), in_base, &mut authority.notes);
        let judge = authority.choose_policy(
            &head,
            tip.as_deref(),
            &starts,
            sides,
            request.previews_policy(),
        )?;
        authority.policy =
            judge.policy().map_err(|error| Error::Invalid(error.to_owned()))?.cloned();
        authority.trust = match (&authority.policy, home) {
            (Some(policy), _) => policy.trust().clone(),
            (None, Some(home)) => {
                lmp_policy::user_trust(home).map_err(|error| Error::Invalid(error.to_string()))?
            }
            (None, None) => Trust::default(),
        };
        if !std::ptr::eq(judge, &*head) {
            authority.verify_own_copies(&head, &starts);
        }
        authority.minds = authority.minds_of(judge, &head, sandbox)?;
        let brought = head.strays().filter(|(path, bytes)| {
            !starts.iter().any(|start| start.files.get(path) == Some(bytes))
        });
        authority.strays = brought
            .map(|(path, bytes)| (format!("{FOLDER}/{path}"), lmp_trust::sha256_hex(bytes)))
            .collect();
        if let Some(policy) = head.policy().ok().flatten().filter(|_| !std::ptr::eq(judge, &*head))
        {
            // A change must not land with rules that no later run could read.
            if authority.policy_change.is_some() {
                local::mind(&head, policy, &[], sandbox)?;
            }
        }
        if let Some(choice) = request.mind.as_ref().filter(|_| authority.refused.is_empty()) {
            authority.follow(choice, request)?;
        }
        if !authority.refused.is_empty() {
            authority.minds.clear();
        }
        authority.choose_mode(request);
        Ok(authority)
    }

    fn choose_policy<'a>(
        &mut self,
        head: &'a Folder,
        tip: Option<&'a Folder>,
        starts: &[&Folder],
        sides: &Sides,
        preview: bool,
    ) -> Result<&'a Folder, Error> {
        let working = head.policy().map_err(|error| Error::Invalid(error.to_owned()))?;
        let in_base = |error| Error::Invalid(format!("in the base commit, {error}"));
        let ruling =
            tip.filter(|_| !preview).map(Folder::policy).transpose().map_err(in_base)?.flatten();
        let earlier: Vec<_> = tip.into_iter().chain(starts.iter().copied()).collect();
        if let Some(policy) = ruling.or(working) {
            self.approvals = Approvals::brought(
                head,
                &earlier,
                policy.trust(),
                sides.branch.as_ref(),
                &mut self.notes,
            );
        }
        let (Some(tip), Some(ruling)) = (tip, ruling) else {
            if preview {
                self.overrides.push(Override { setting: Setting::Policy, value: "preview".into() });
            } else if working.is_some() && !starts.is_empty() {
                self.notes.push("the base has no policy yet, so the working one applies".into());
            }
            return Ok(head);
        };

        let own = head.digest();
        let edited =
            earlier.iter().all(|folder| folder.digest() != own || folder.checks() != head.checks());
        let mut removed = approvals::removed(head, starts);
        if !removed.is_empty()
            && let Some(revert) = sides.revert()
        {
            let (before, after) = (Folder::read(&revert.before)?, Folder::read(&revert.after)?);
            let undone = approvals::of_findings_added(&before, &after);
            removed.retain(|id| !undone.contains(id));
        }
        if !edited && removed.is_empty() {
            return Ok(tip);
        }
        let mut changes = match working {
            _ if !edited => Vec::new(),
            Some(working) => [
                lmp_policy::describe_changes(ruling, working),
                mind_changes((tip, ruling), (head, working)),
                local::changes(tip, head),
            ]
            .concat(),
            None => vec!["removes the policy".to_owned()],
        };
        changes.extend(
            removed.iter().map(|id| {
                format!("removes the spent approval {id}, which could then be used again")
            }),
        );
        let from = ruling.digest().to_string();
        // Consent to an edit must not stretch to approvals that are removed afterwards.
        let to = if removed.is_empty() {
            own.unwrap_or_default()
        } else {
            lmp_evidence::digest_of(&(own, removed))
        };
        let approved = self.approvals.allow_step(&from, &to)
            || self.reviews.allow_policy_edit(&mut self.approvals.used);
        if !approved && edited && starts.iter().all(|start| start.digest() != tip.digest()) {
            // The step from the tip's policy to this one would undo the tip's newer edit.
            self.problems.push(moved("rebase, then approve again", false));
            return Ok(tip);
        } else if !approved && self.approvals.has_stale_step(&from) {
            self.problems.push(moved("it must be approved again", true));
        } else if !approved {
            self.problems.push(unapproved(ruling));
        }
        self.policy_change = Some(PolicyChange { from, to, changes, approved });
        Ok(if approved && edited { head } else { tip })
    }

    /// Puts the Mind that the caller asks for in place of the policy's.
    fn follow(&mut self, choice: &MindChoice, request: &Request) -> Result<(), Error> {
        let (mind, value) = match choice {
            MindChoice::Name(name) => (choice::named(name, &self.minds)?, name.clone()),
            MindChoice::Path(path) => {
                let place = choice::within(path, &request.workspace);
                match choice::packaged(path, &self.trust, request)? {
                    Ok(mind) => {
                        let value = place.map_or(mind.name().to_owned(), |at| format!("./{at}"));
                        (mind, value)
                    }
                    Err(refusal) => {
                        let name = path.file_name().unwrap_or_default().to_string_lossy();
                        self.refuse(&name, "", place, &refusal);
                        return Ok(());
                    }
                }
            }
        };
        if matches!(&self.minds[..], [only] if only.digest() == mind.digest()) {
            return Ok(());
        }
        if let Some(policy) = self.policy.as_ref().filter(|_| !request.caller.may_weaken())
            && let Some(lost) = choice::lost_rule(policy, &self.minds, &mind)
        {
            return Err(Error::Weakens(format!(
                "the Mind `{}` does not enforce {lost} as the policy does; leave the Mind out",
                mind.name()
            )));
        }
        self.overrides.push(Override { setting: Setting::Mind, value });
        self.minds = vec![mind];
        Ok(())
    }

    /// The base's copies judge, but a change must not land with broken ones of its own.
    fn verify_own_copies(&mut self, head: &Folder, starts: &[&Folder]) {
        let Ok(Some(policy)) = head.policy() else { return };
        for pinned in policy.minds() {
            if self.policy_change.is_some()
                || !starts.iter().any(|start| head.has_same(start, &pinned.folder))
            {
                self.verify(pinned, &[head], policy);
            }
        }
    }

    /// The change's copy of a Mind may stand in for a damaged one, under the same pin and keys:
    /// otherwise no change could ever repair it.
    fn minds_of(
        &mut self,
        folder: &Folder,
        head: &Folder,
        sandbox: &Sandbox,
    ) -> Result<Vec<VerifiedMind>, Error> {
        let policy = folder.policy().ok().flatten();
        let mut minds = match policy.filter(|policy| !policy.minds().is_empty()) {
            Some(policy) => policy
                .minds()
                .iter()
                .filter_map(|pinned| self.verify(pinned, &[folder, head], policy))
                .collect(),
            None => Vec::from_iter(bundled::get(bundled::DEFAULT)),
        };
        if let Some(policy) = policy.filter(|_| self.refused.is_empty()) {
            // An edit that awaits approval blocks the run anyway, and may be what mends these rules.
            let awaits_approval = self.policy_change.as_ref().is_some_and(|edit| !edit.approved);
            match local::mind(folder, policy, &minds, sandbox) {
                Err(error) if awaits_approval => {
                    self.notes.push(format!("the base's own rules did not run: {error}"));
                    return Ok(minds);
                }
                local => minds.extend(local?),
            }
            let manifests = minds.iter().map(VerifiedMind::manifest);
            policy
                .validate_against(manifests)
                .map_err(|error| Error::Invalid(error.to_string()))?;
        }
        Ok(minds)
    }

    fn verify(
        &mut self,
        pinned: &PinnedMind,
        copies: &[&Folder],
        policy: &Policy,
    ) -> Option<VerifiedMind> {
        let mut attempts = copies.iter().map(|folder| folder.verify(pinned, policy.trust()));
        let verified =
            attempts.next()?.or_else(|refusal| attempts.find_map(Result::ok).ok_or(refusal));
        let place = format!("{FOLDER}/{}", pinned.folder);
        verified
            .map_err(|refusal| {
                self.refuse(&pinned.name, &pinned.digest.to_string(), Some(place), &refusal)
            })
            .ok()
    }

    fn refuse(&mut self, name: &str, digest: &str, path: Option<String>, refusal: &Refusal) {
        let place = path.as_ref().map(|path| format!(" in {path}")).unwrap_or_default();
        let message = format!("the Mind `{name}`{place} is refused: {}", refusal.problem());
        let problem = Problem {
            cure: Some(refusal.cure()),
            path,
            ..Problem::new(ProblemKind::Mind, message)
        };
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
            self.refused.push(MindRecord {
                id: name.to_owned(),
                version: String::new(),
                digest: digest.to_owned(),
                instructions_digest: String::new(),
                signature_status: refusal.signature_status(),
                signer: refusal.signer().map(|key| key.to_string()),
            });
        }
    }

    fn choose_mode(&mut self, request: &Request) {
        let usual = self.policy.as_ref().map_or(Mode::Enforced, Policy::mode);
        self.mode = match request.mode.unwrap_or(usual) {
            Mode::Enforced if request.previews_policy() => Mode::Advisory,
            mode => mode,
        };
        if self.mode != usual {
            self.overrides.push(Override { setting: Setting::Mode, value: self.mode.to_string() });
        }
    }
}

/// A digest tells an approver nothing, so this says what each replaced Mind does differently.
fn mind_changes(old: (&Folder, &Policy), new: (&Folder, &Policy)) -> Vec<String> {
    let open = |(folder, policy): (&Folder, &Policy)| -> Vec<_> {
        let open = |mind: &PinnedMind| Package::open(folder.files.subfolder(&mind.folder)).ok();
        policy.minds().iter().filter_map(open).collect()
    };
    let (olds, news) = (open(old), open(new));
    let before = InForce { policy: old.1, minds: olds.iter().map(Package::manifest).collect() };
    let after = InForce { policy: new.1, minds: news.iter().map(Package::manifest).collect() };
    let differences = news.iter().filter_map(|new| {
        let old = olds.iter().find(|old| old.manifest().name == new.manifest().name)?;
        let is_replaced = old.digest() != new.digest();
        is_replaced.then(|| effective_diff((old, &before), (new, &after)).to_string())
    });
    differences
        .flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>())
        .filter(|line| !line.is_empty())
        .collect()
}

fn moved(next: &str, needs_approval: bool) -> Problem {
    let message =
        format!("this change edits the policy, and the base's policy moved meanwhile: {next}");
    let path = Some(POLICY_PATH.to_owned());
    Problem { path, needs_approval, ..Problem::new(ProblemKind::Policy, message) }
}

fn unapproved(ruling: &Policy) -> Problem {
    let cure = match ruling.trust().with_role(lmp_trust::Role::Approver).next() {
        _ if ruling.review().policy_edits && !ruling.review().approvers.is_empty() => {
            "a reviewer whom the policy lists approves the pull request, or an approver runs `lmp approve --policy --reason TEXT`; `--preview-policy` tries the edit first"
        }
        Some(_) => {
            "an approver runs `lmp approve --policy --reason TEXT` with the same base, and commits the approval; `--preview-policy` tries the edit first"
        }
        None => {
            "the policy has no approver, so the edit takes an administrator's merge (or, with no base branch, a commit); `--preview-policy` tries it first"
        }
    };
    let message =
        "this change edits the policy that judges it, and no approver has signed the edit";
    Problem {
        cure: Some(cure.to_owned()),
        path: Some(POLICY_PATH.to_owned()),
        ..Problem::new(ProblemKind::Policy, message)
    }
}
