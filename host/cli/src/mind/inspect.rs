//! `lmp mind verify`, `list`, `show` and `diff`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use lmp_bundled as bundled;
use lmp_mind::{
    Manifest, MindDiff, Refusal, Severity, SignatureStatus, VerifiedMind, Version, options_json,
};
use lmp_policy::{FOLDER, PolicyFile};
use lmp_report::plain;
use lmp_trust::{Digest, PublicKey};
use serde::Serialize;
use serde_json::json;

use super::locate::Located;
use crate::exit::Exit;
use crate::output;
use crate::policy::trust_in_force;
use crate::project::WorkspaceArg;

#[derive(clap::Args)]
pub struct ProjectArgs {
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct MindArgs {
    /// A folder, or the name of one of the project's Minds or of a bundled one
    mind: PathBuf,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A package, a source folder, or the name of one of the project's Minds or of a bundled one
    old: PathBuf,
    /// The same, to compare it with
    new: PathBuf,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn verify(MindArgs { mind, project }: MindArgs) -> Result<Exit> {
    let policy = project.policy()?;
    let verdict = Located::find(&mind, policy.as_ref())?.verify(&trust_in_force(policy.as_ref())?);
    let standing = Standing::of(&mind.to_string_lossy(), &verdict);
    if project.json { output::json(&standing) } else { output::text(&standing) }?;
    Ok(if verdict.is_ok() { Exit::PASS } else { Exit::BLOCKED })
}

pub fn list(project: ProjectArgs) -> Result<Exit> {
    let mut vendored = Vec::new();
    if let Some(file) = project.policy()? {
        for mind in file.policy().minds() {
            let folder = Some(format!("{FOLDER}/{}", mind.folder));
            vendored.push(Standing { folder, ..Standing::of(&mind.name, &file.verify(mind)?) });
        }
    }
    let minds = bundled::names().into_iter().filter_map(bundled::get);
    let bundled: Vec<_> = minds.map(|mind| Standing::of("", &Ok(mind))).collect();
    if project.json {
        output::json(&json!({ "project": vendored, "bundled": bundled }))?;
        return Ok(Exit::PASS);
    }
    let mut text = String::from("In this project:\n");
    for standing in &vendored {
        writeln!(text, "  {standing}")?;
    }
    if vendored.is_empty() {
        writeln!(text, "  none, so the bundled {} applies", bundled::DEFAULT)?;
    }
    text += "\nBundled:\n";
    let width = bundled.iter().map(|standing| standing.name.len()).max().unwrap_or_default();
    for Standing { name, version, description, .. } in &bundled {
        let version = version.as_ref().map(Version::to_string).unwrap_or_default();
        writeln!(text, "  {name:width$}  {version}  {description}")?;
    }
    output::text(text)?;
    Ok(Exit::PASS)
}

/// Shows any intact package, since a stranger's must be looked at before it is trusted. The text
/// of its guidance is left to `lmp instructions`, which verifies first.
pub fn show(MindArgs { mind, project }: MindArgs) -> Result<Exit> {
    let policy = project.policy()?;
    let located = Located::find(&mind, policy.as_ref())?;
    let status = match (&located, located.verify(&trust_in_force(policy.as_ref())?)) {
        (Located::Source(_), _) => SignatureStatus::Unsigned,
        (_, verdict) => verdict
            .map_or_else(|refusal| refusal.signature_status(), |mind| mind.signature_status()),
    };
    let package = located.package()?;
    let (manifest, digest, signers) = (package.manifest(), package.digest(), package.signers());
    if project.json {
        output::json(
            &json!({ "digest": digest, "signatureStatus": status, "signers": signers, "manifest": manifest }),
        )?;
        return Ok(Exit::PASS);
    }
    let Manifest { name, version, publisher, description, review, extends, .. } = manifest;
    // A stranger wrote these, and must not be able to add a line about the signature.
    let (publisher, description) = (plain(publisher), plain(description));
    let mut text = format!("{name} {version} by {publisher} ({review})\n");
    if !description.is_empty() {
        writeln!(text, "{description}")?;
    }
    writeln!(text, "\ndigest     {digest}\nsignature  {status}")?;
    for signer in signers {
        writeln!(text, "signed by  {signer}")?;
    }
    if !extends.is_empty() {
        writeln!(text, "extends    {}", plain(&extends.join(", ")))?;
    }
    write_contents(&mut text, manifest)?;
    output::text(text)?;
    Ok(Exit::PASS)
}

pub fn diff(DiffArgs { old, new, project }: DiffArgs) -> Result<Exit> {
    let policy = project.policy()?;
    let open = |argument| Located::find(argument, policy.as_ref())?.package();
    let diff = MindDiff::between(&open(&old)?, &open(&new)?);
    if project.json { output::json(&diff) } else { output::text(&diff) }?;
    Ok(Exit::PASS)
}

impl ProjectArgs {
    fn policy(&self) -> Result<Option<PolicyFile>> {
        Ok(PolicyFile::open(&self.workspace.root()?)?)
    }
}

/// A Mind and the verdict on it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Standing {
    name: String,
    version: Option<Version>,
    description: String,
    digest: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    signature_status: SignatureStatus,
    signer: Option<PublicKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refusal: Option<String>,
}

impl Standing {
    /// A refused Mind goes by `label`, as nothing that it says of itself can be believed.
    fn of(label: &str, verdict: &Result<VerifiedMind, Refusal>) -> Self {
        let mind = verdict.as_ref().ok();
        let (signature_status, signer) = match verdict {
            Ok(mind) => (mind.signature_status(), mind.signer()),
            Err(refusal) => (refusal.signature_status(), refusal.signer()),
        };
        Self {
            name: mind.map_or(label, VerifiedMind::name).to_owned(),
            version: mind.map(|mind| mind.manifest().version.clone()),
            description: mind.map(|mind| mind.manifest().description.clone()).unwrap_or_default(),
            digest: mind.map(VerifiedMind::digest),
            folder: None,
            signature_status,
            signer,
            refusal: verdict.as_ref().err().map(Refusal::to_string),
        }
    }
}

impl std::fmt::Display for Standing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))?;
        self.folder.iter().try_for_each(|folder| write!(f, " in {folder}"))?;
        match (&self.refusal, self.signer) {
            (Some(refusal), _) => write!(f, " is refused: {refusal}"),
            (None, Some(signer)) => write!(f, " is verified, signed by {}", signer.fingerprint()),
            (None, None) => write!(f, " is part of this lmp"),
        }
    }
}

fn write_contents(text: &mut String, manifest: &Manifest) -> std::fmt::Result {
    for (severity, heading) in
        [(Severity::Required, "Required rules"), (Severity::Advisory, "Advisory rules")]
    {
        let rules = manifest.rules.iter().filter(|rule| rule.severity == severity).map(|rule| {
            let mut facts = vec![rule.scope.to_string()];
            facts.extend(rule.locked.then(|| "locked".to_owned()));
            facts.extend(
                (!rule.options.is_empty())
                    .then(|| format!("options {}", options_json(&rule.options))),
            );
            facts.extend(
                (!rule.context.is_empty()).then(|| format!("reads {}", rule.context.join(", "))),
            );
            format!("{} ({})\n      {}", rule.id, plain(&facts.join("; ")), plain(&rule.summary))
        });
        write_list(text, heading, rules)?;
    }
    let checks =
        manifest.checks.iter().map(|check| format!("{}: {}", check.name, json!(check.command)));
    write_list(text, "Checks, which run only if a policy allows them", checks)?;
    let sections = manifest
        .guidance
        .iter()
        .map(|section| format!("{} ({})", plain(&section.title), section.scope));
    write_list(text, "Guidance", sections)?;
    let sources = manifest.sources.iter().map(|source| {
        let url =
            source.url.as_ref().map(|url| format!("\n      {}", plain(url))).unwrap_or_default();
        format!("{} ({}, {}){url}", plain(&source.title), plain(&source.publisher), source.kind)
    });
    write_list(text, "Sources, which do not endorse this Mind", sources)
}

fn write_list(
    text: &mut String,
    heading: &str,
    items: impl Iterator<Item = String>,
) -> std::fmt::Result {
    for (at, item) in items.enumerate() {
        if at == 0 {
            writeln!(text, "\n{heading}:")?;
        }
        writeln!(text, "  {item}")?;
    }
    Ok(())
}
