//! `lmp approve`: a person signs for what no rule can settle.

use std::io::{IsTerminal, Write, stderr, stdin};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lmp_engine::{Keep, Pending, Request, Settings};
use lmp_evidence::{Evidence, ScopeKind};
use lmp_policy::{Approval, Subject};
use lmp_trust::Role;
use serde_json::json;

use crate::exit::Exit;
use crate::progress::Progress;
use crate::project::WorkspaceArg;
use crate::{evaluate, key, output};

/// A shorter start of a fingerprint would too easily name the wrong finding.
const SHORTEST_PREFIX: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The findings to accept; FINGERPRINT@PATH where several files share one [default: list them]
    #[arg(value_name = "FINGERPRINT", conflicts_with = "policy", requires = "reason")]
    fingerprints: Vec<String>,
    /// Accept the change's edit of the policy
    #[arg(long, requires = "reason")]
    policy: bool,
    /// The revision that the change is judged against [default: the policy's, else HEAD]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also run the declared commands, for what only their cross-run finds
    #[arg(long)]
    run_checks: bool,
    /// Evidence of such a run, signed by a trusted attester, to take its findings from
    #[arg(long, value_name = "FILE")]
    attestation: Vec<PathBuf>,
    /// Why, for reviewers and for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// An approver's private key [default: whichever of yours the policy trusts]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let root = args.workspace.root()?;
    let request = Request {
        scope: ScopeKind::Changed,
        base: args.base.clone(),
        keep: Keep::Nowhere,
        use_cache: false,
        run_checks: args.run_checks,
        attestations: args.attestation.clone(),
        ..Request::new(root)
    };
    let engine = evaluate::start(Settings::default())?;
    let evidence = engine.evaluate(&request, &Progress::new())?;
    // They say why an attestation does not count, without which its findings would seem settled.
    for note in evidence.notes.iter().filter(|_| !args.attestation.is_empty()) {
        output::log(format_args!("note: {}", lmp_report::plain(note)));
    }
    let pending = Pending::in_run(&evidence);
    if let Some(problem) = evidence.errors.first().filter(|_| pending.is_empty()) {
        return Err(lmp_engine::Error::Refused(Box::new(problem.clone())).into());
    }

    let scope = &evidence.scope.reason;
    let chosen = if args.policy {
        let edit = pending.iter().find(|item| matches!(item.subject, Subject::Policy { .. }));
        vec![edit.with_context(|| format!("no edit of the policy awaits approval in {scope}; if it is committed, name the base with --base"))?]
    } else if !args.fingerprints.is_empty() {
        let mut chosen = Vec::new();
        for name in &args.fingerprints {
            match find(&pending, name, scope) {
                // An earlier try of this command may have got so far.
                Err(_) if is_approved(&evidence, &pending, name) => {
                    output::log(format_args!("note: {name} is approved already"));
                }
                item => chosen.push(item?),
            }
        }
        if chosen.is_empty() && args.json {
            output::json(&json!({ "approvals": [] }))?;
        }
        chosen
    } else {
        list(&pending, scope, args.json)?;
        let interactive =
            !args.json && !pending.is_empty() && stdin().is_terminal() && stderr().is_terminal();
        if !interactive && args.reason.is_some() {
            bail!("nothing was signed: {}", what_to_pass(&pending, &args, scope));
        }
        if interactive { choose(&pending)? } else { Vec::new() }
    };
    if chosen.is_empty() {
        return Ok(Exit::PASS);
    }

    let trust = engine.trust(&request)?;
    if evidence.workspace.policy_digest.is_none()
        || trust.with_role(Role::Approver).next().is_none()
    {
        let cure = "enrol one with `lmp trust add KEY --role approver`, and have an administrator merge that";
        return Err(Exit::BLOCKED.because(anyhow!("the judging policy has no approver; {cure}")));
    }
    let key = key::signing_key(Role::Approver, args.key.as_deref(), Some(&trust))?;
    if !trust.allows(&key.public_key(), Role::Approver, None) {
        let approvers: Vec<_> =
            trust.with_role(Role::Approver).map(|approver| approver.label()).collect();
        let (signer, approvers) = (key.public_key().fingerprint(), approvers.join(", "));
        return Err(Exit::BLOCKED.because(anyhow!(
            "{signer} is not an approver of the judging policy; ask one of: {approvers}"
        )));
    }
    let reason = args.reason.map_or_else(|| ask("Reason: "), Ok)?;
    let validity = engine.validity(&request)?;
    let mut signed: Vec<(String, &Pending)> = Vec::new();
    for item in chosen {
        if !signed.iter().any(|(_, earlier)| earlier.subject == item.subject) {
            let approval = Approval::sign(item.subject.clone(), validity.clone(), &reason, &key)?;
            signed.push((approval.save(&request.workspace)?, item));
        }
    }
    if args.json {
        let approvals: Vec<_> = signed
            .iter()
            .map(|(file, item)| json!({ "file": file, "subject": item.subject, "lapsesAt": validity.lapses_at() }))
            .collect();
        output::json(&json!({ "approvals": approvals }))?;
    } else {
        signed.iter().try_for_each(|(file, item)| {
            output::text(format_args!("approved {}\n  in {file}", describe(item)))
        })?;
        output::text("Commit the approval with the change.")?;
        if let Some(end) = validity.lapses_at() {
            output::text(format_args!("It lapses unless it is merged before {end}."))?;
        }
    }
    Ok(Exit::PASS)
}

fn find<'a>(pending: &'a [Pending], name: &str, scope: &str) -> Result<&'a Pending> {
    ensure!(
        name.find('@').unwrap_or(name.len()) >= SHORTEST_PREFIX,
        "{name:?} is too short; give at least {SHORTEST_PREFIX} digits of the fingerprint"
    );
    let named = pending.iter().filter_map(|item| match &item.subject {
        Subject::Finding { fingerprint, path, .. } if names(name, fingerprint, path) => {
            Some((item, format!("{fingerprint}@{path}")))
        }
        _ => None,
    });
    match named.unzip::<_, _, Vec<_>, Vec<_>>() {
        (items, _) if items.is_empty() => {
            bail!(
                "no new required finding in {scope} has the fingerprint {name}; `lmp approve` lists them, --base names another base, and --run-checks adds those of a cross-run"
            )
        }
        (items, _) if items.len() == 1 => Ok(items[0]),
        (_, names) => {
            bail!("{name} names findings in several places; choose among {}", names.join(", "))
        }
    }
}

/// Whether `FINGERPRINT[@PATH]` stands for this finding.
fn names(name: &str, fingerprint: &str, path: &str) -> bool {
    let (prefix, wanted) = name.split_once('@').unwrap_or((name, path));
    prefix.len() >= SHORTEST_PREFIX && fingerprint.starts_with(prefix) && wanted == path
}

fn is_approved(evidence: &Evidence, pending: &[Pending], name: &str) -> bool {
    let mut approved = (evidence.approvals.iter())
        .filter_map(|used| used.fingerprint.as_deref().zip(used.path.as_deref()));
    approved.any(|(fingerprint, path)| names(name, fingerprint, path))
        && !findings(pending).any(|(fingerprint, path)| names(name, fingerprint, path))
}

/// The fingerprint and path of each.
fn findings(pending: &[Pending]) -> impl Iterator<Item = (&str, &str)> {
    pending.iter().filter_map(|item| match &item.subject {
        Subject::Finding { fingerprint, path, .. } => Some((fingerprint.as_str(), path.as_str())),
        Subject::Policy { .. } => None,
    })
}

/// For a caller that cannot be asked to choose: a command that signs the first thing pending.
fn what_to_pass(pending: &[Pending], args: &Args, scope: &str) -> String {
    let first = match pending.first().map(|item| &item.subject) {
        None => return format!("nothing awaits approval in {scope}; --base names another base"),
        Some(Subject::Policy { .. }) => "--policy".to_owned(),
        Some(Subject::Finding { fingerprint, path, .. }) => {
            match findings(pending).filter(|(other, _)| other == fingerprint).count() {
                1 => fingerprint.clone(),
                _ => shell_word(&format!("{fingerprint}@{path}")),
            }
        }
    };
    let base = args.base.iter().map(|base| format!(" --base {}", shell_word(base)));
    let files = args.attestation.iter().map(|file| shell_word(&file.to_string_lossy()));
    let mut flags = String::from_iter(base.chain(files.map(|it| format!(" --attestation {it}"))));
    flags.extend(args.run_checks.then_some(" --run-checks"));
    format!("name what to approve, as in: lmp approve {first}{flags} --reason TEXT")
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "@/._-".contains(c));
    let text = lmp_report::plain(text);
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

fn list(pending: &[Pending], scope: &str, json: bool) -> Result<()> {
    if json {
        return output::json(&json!({ "pending": pending }));
    }
    if pending.is_empty() {
        return output::text(format_args!("Nothing awaits approval in {scope}."));
    }
    for (index, item) in pending.iter().enumerate() {
        let hint = if item.needs_approval {
            ""
        } else {
            "\n  (correcting the code would settle this too)"
        };
        output::text(format_args!("{}. {}{hint}", index + 1, describe(item)))?;
    }
    output::text(
        "Sign with `lmp approve FINGERPRINT --reason TEXT` or `lmp approve --policy --reason TEXT`.",
    )
}

fn describe(item: &Pending) -> String {
    let title = match &item.subject {
        Subject::Policy { .. } => "the edit of the policy".to_owned(),
        Subject::Finding { rule, fingerprint, .. } => format!("{rule} {fingerprint}"),
    };
    item.details.iter().fold(title, |text, line| format!("{text}\n  {}", lmp_report::plain(line)))
}

fn choose(pending: &[Pending]) -> Result<Vec<&Pending>> {
    let answer = ask("Numbers to approve (Enter for none): ")?;
    let item = |word: &str| {
        let item =
            word.parse::<usize>().ok().and_then(|number| pending.get(number.checked_sub(1)?));
        item.with_context(|| {
            format!("{word:?} is not a number from 1 to {}; nothing was signed", pending.len())
        })
    };
    answer.split([' ', ',']).filter(|word| !word.is_empty()).map(item).collect()
}

fn ask(question: &str) -> Result<String> {
    write!(stderr(), "{question}")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}
