//! The tools that describe Minds. Each reads the policy and the packages afresh.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lmp_bundled as bundled;
use lmp_engine::{Guide, MindChoice};
use lmp_evidence::{Mode, Problem, ProblemKind, SignatureStatus, State};
use lmp_mind::{Files, VerifiedMind};
use lmp_policy::{Policy, PolicyFile};
use lmp_report::plain;
use serde_json::{Value, json};

use super::paging;
use super::tool::Call;
use crate::answer::{Answer, Failure, clip};
use crate::limits;
use crate::project::{Place, Project};

pub fn list(call: &Call) -> Result<Answer, Failure> {
    let place = call.project.place(call.arguments.workspace.as_deref())?;
    let (guide, mut answer) =
        match call.project.engine()?.guide(&place.workspace, None).map_err(Failure::from) {
            Ok(guide) => (Some(guide), Answer { text: String::new(), data: json!({}) }),
            Err(Failure::Refused(problem)) => (None, Answer::refused(&problem)),
            Err(invalid) => return Err(invalid),
        };
    let (active, policy) =
        guide.as_ref().map_or((&[][..], None), |guide| (guide.minds(), guide.policy()));
    let others = bundled::names()
        .into_iter()
        .filter(|name| active.iter().all(|mind| mind.name() != *name))
        .filter_map(bundled::get);
    let (mut lines, mut minds) =
        (Vec::from_iter(answer.text.lines().map(str::to_owned)), Vec::new());
    for (mind, applies) in
        active.iter().cloned().map(|mind| (mind, true)).chain(others.map(|mind| (mind, false)))
    {
        let pinned = policy.and_then(|policy| policy.mind(mind.name())).filter(|_| applies);
        let path = pinned.map(|pinned| {
            call.project.name_of(&place.workspace.join(lmp_policy::FOLDER).join(&pinned.folder))
        });
        let description = clip(&mind.manifest().description, limits::FIELD_BYTES);
        let standing = match (&path, applies) {
            (Some(path), _) => format!("applies here, from {path}"),
            (None, true) => "applies here".into(),
            (None, false) => "available".into(),
        };
        lines.push(plain(&format!("{}; {standing}. {description}", line(&mind))).into_owned());
        let mut entry = identity(&mind);
        (entry["active"], entry["packagePath"], entry["description"]) =
            (applies.into(), path.into(), description.into());
        minds.push(entry);
    }
    answer.text = lines.join("\n");
    answer.data["minds"] = minds.into();
    Ok(answer)
}

pub fn verify(call: &Call) -> Result<Answer, Failure> {
    examine(call, |_| Ok(()))
}

pub fn validate(call: &Call) -> Result<Answer, Failure> {
    let sandbox = call.project.engine()?.sandbox();
    examine(call, |mind| {
        mind.manifest().rules.iter().try_for_each(|rule| {
            if call.observer.cancelled() {
                return Err("the call was cancelled".into());
            }
            let (bytes, sha256) = mind.component(rule);
            let loaded = sandbox
                .load(bytes, sha256)
                .map_err(|error| format!("the rule {} does not load: {error}", rule.id))?;
            loaded
                .configure(&rule.options_json())
                .result
                .map(drop)
                .map_err(|failure| format!("the rule {} {failure}", rule.id))
        })
    })
}

pub fn instructions(call: &Call) -> Result<Answer, Failure> {
    let (place, guide) = open(call)?;
    let relative = |path: &String| {
        Ok(place.workspace.relative(&call.project.resolve(&place.folder, path)?)?)
    };
    let paths = call.arguments.paths.iter().map(relative).collect::<Result<Vec<_>, Failure>>()?;
    let instructions = guide.instructions(&paths);
    let fields = json!({ "minds": instructions.minds, "digest": instructions.digest });
    paging::of_text(&instructions.text, call.arguments.cursor.as_deref(), &fields)
}

pub fn explain(call: &Call) -> Result<Answer, Failure> {
    let rule = open(call)?.1.explain(&call.arguments.rule_id)?;
    let short = |text: &str| clip(text, limits::FIELD_BYTES).into_owned();
    let fields = json!({
        "ruleId": rule.rule_id,
        "mind": rule.mind,
        "severity": rule.severity,
        "locked": rule.locked,
        "summary": short(&rule.summary),
        "remediation": rule.remediation.as_deref().map(short),
    });
    paging::of_text(&rule.to_string(), call.arguments.cursor.as_deref(), &fields)
}

pub fn context(call: &Call) -> Result<Answer, Failure> {
    let (place, guide) = open(call)?;
    let policy = guide.policy();
    let read = guide.minds().iter().flat_map(|mind| mind.manifest().languages());
    let mut languages = BTreeSet::from_iter(read.map(|language| language.name()));
    languages.remove("text");
    let data = json!({
        "engine": { "version": lmp_engine::VERSION, "semantics": lmp_engine::SEMANTICS },
        "minds": guide.minds().iter().map(identity).collect::<Value>(),
        "instructionsDigest": guide.instructions(&[]).digest,
        "workspace": {
            "path": call.project.name_of(&place.workspace),
            "pathHash": place.workspace.path_hash(),
            "policyDigest": policy.map(Policy::digest),
            "mode": policy.map_or(Mode::Enforced, Policy::mode),
            "base": policy.and_then(Policy::base),
        },
        "capabilities": {
            "tools": call.tools.iter().map(|tool| tool.name).collect::<Value>(),
            "languages": languages,
            "runsCommands": false,
        },
    });
    Ok(Answer { text: format!("{data:#}"), data })
}

/// The whole guidance of the project at the root.
pub fn guidance(project: &Project, mind: Option<&str>) -> Result<String, Failure> {
    let place = project.place(None)?;
    let choice = project.mind(&place, mind)?;
    Ok(project.engine()?.guide(&place.workspace, choice.as_ref())?.instructions(&[]).text)
}

fn open(call: &Call) -> Result<(Place, Guide), Failure> {
    let (place, choice) = choose(call)?;
    let guide = call.project.engine()?.guide(&place.workspace, choice.as_ref())?;
    Ok((place, guide))
}

fn choose(call: &Call) -> Result<(Place, Option<MindChoice>), Failure> {
    let place = call.project.place(call.arguments.workspace.as_deref())?;
    let choice = match (&call.arguments.package_path, &call.arguments.mind) {
        (Some(_), Some(_)) => {
            return Err(Failure::Invalid("give `packagePath` or `mind`, not both".into()));
        }
        (Some(path), None) => Some(MindChoice::Path(call.project.find(&place, path)?)),
        (None, mind) => call.project.mind(&place, mind.as_deref())?,
    };
    Ok((place, choice))
}

/// Verifies the chosen Minds, and puts each to a further test.
fn examine(
    call: &Call,
    test: impl Fn(&VerifiedMind) -> Result<(), String>,
) -> Result<Answer, Failure> {
    let (place, choice) = choose(call)?;
    let invalid = |problem: &Problem, status: Option<SignatureStatus>| {
        let mut answer = Answer::refused(problem);
        answer.text.extend(status.map(|status| format!("\nsignatureStatus: {status}")));
        (answer.data["valid"], answer.data["signatureStatus"]) = (false.into(), json!(status));
        Ok(answer)
    };
    let guide = match call
        .project
        .engine()?
        .guide(&place.workspace, choice.as_ref())
        .map_err(Failure::from)
    {
        Err(Failure::Refused(problem)) => {
            return invalid(&problem, fault(call.project, &place.workspace, choice));
        }
        guide => guide?,
    };
    for mind in guide.minds() {
        if let Err(cause) = test(mind) {
            return invalid(&Problem::new(ProblemKind::Rule, cause), Some(mind.signature_status()));
        }
    }
    let lines: Vec<_> =
        guide.minds().iter().map(|mind| format!("{}: {}", State::Pass, line(mind))).collect();
    let data = json!({
        "state": State::Pass,
        "valid": true,
        "signatureStatus": guide.minds().first().map(VerifiedMind::signature_status),
        "minds": guide.minds().iter().map(identity).collect::<Value>(),
    });
    Ok(Answer { text: lines.join("\n"), data })
}

/// A label for a refusal that the engine has already made: what is wrong with the package on disk, if anything.
fn fault(
    project: &Project,
    workspace: &Path,
    choice: Option<MindChoice>,
) -> Option<SignatureStatus> {
    project.resolve(workspace, lmp_policy::POLICY_PATH).ok()?;
    let policy = PolicyFile::open(workspace).ok()?.map(|file| file.policy().clone());
    let trust = policy
        .as_ref()
        .map(|policy| policy.trust().clone())
        .or_else(|| lmp_policy::user_trust(&lmp_trust::Home::locate()?).ok());
    let packages: Vec<(PathBuf, Option<lmp_trust::Digest>)> = match choice {
        Some(MindChoice::Path(path)) => vec![(path, None)],
        _ => (policy.iter().flat_map(Policy::minds))
            .map(|pinned| (Path::new(lmp_policy::FOLDER).join(&pinned.folder), Some(pinned.digest)))
            .collect(),
    };
    let trust = trust.unwrap_or_default();
    packages.into_iter().find_map(|(path, pin)| {
        let files =
            project.resolve(workspace, path).ok().and_then(|folder| Files::read_dir(folder).ok());
        lmp_mind::verify(files.unwrap_or_default(), &trust, pin)
            .err()
            .map(|refusal| refusal.signature_status())
    })
}

fn identity(mind: &VerifiedMind) -> Value {
    json!({
        "id": mind.name(),
        "version": mind.manifest().version,
        "digest": mind.digest(),
        "instructionsDigest": mind.instructions_digest(),
        "signatureStatus": mind.signature_status(),
        "signer": mind.signer().map(|key| key.to_string()),
        "rules": mind.manifest().rules.len(),
    })
}

fn line(mind: &VerifiedMind) -> String {
    let manifest = mind.manifest();
    format!(
        "{} {} ({}, {} rules, {})",
        mind.name(),
        manifest.version,
        mind.signature_status(),
        manifest.rules.len(),
        mind.digest()
    )
}
