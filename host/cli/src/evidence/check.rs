//! `lmp evidence verify` and `replay`: is a record intact, and is it true?

use std::path::PathBuf;

use anyhow::Result;
use lmp_engine::{Replay, ReplayOutcome, ReplayRequest, Request, Settings};
use lmp_evidence::{Artifact, ArtifactError};
use lmp_trust::Role;
use serde_json::json;

use super::{RUN, Runs, refusal};
use crate::exit::Exit;
use crate::progress::Progress;
use crate::project::MindArg;
use crate::{evaluate, output};

/// A forged record can differ in every finding. The JSON has them all.
const DIFFERENCES_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct VerifyArgs {
    #[arg(help = RUN, default_value = "latest")]
    run: PathBuf,
    /// Fail unless a trusted attester signed it
    #[arg(long)]
    require_trusted: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ReplayArgs {
    #[arg(help = RUN, default_value = "latest")]
    run: PathBuf,
    /// Take the files from this commit [default: the working tree, or the index for a staged run]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// The base that the run should have used [default: believe the recorded commits]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    mind: MindArg,
    /// Run the declared commands again too
    #[arg(long)]
    run_checks: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn verify(runs: &Runs, args: VerifyArgs) -> Result<Exit> {
    let Artifact { evidence, signers } = intact(runs, &args.run, args.json)?;
    let trust = evaluate::start(Settings::default())?.trust(&Request::new(runs.root.clone()))?;
    let attester = signers.iter().find(|key| trust.allows(key, Role::Attester, None));
    let signer = attester.or(signers.first());
    let (status, standing) = match signer {
        None => ("unsigned", "unsigned: anyone could have written it".to_owned()),
        Some(key) if attester.is_some() => {
            ("verified", format!("signed by {}, a trusted attester", key.fingerprint()))
        }
        Some(key) if trust.is_revoked(key) => (
            "revoked",
            format!("signed by {}, which is revoked and not trusted", key.fingerprint()),
        ),
        Some(key) => (
            "untrusted",
            format!("signed by {}, which is not a trusted attester here", key.fingerprint()),
        ),
    };
    let same_semantics = evidence.engine.semantics == lmp_engine::SEMANTICS;
    if args.json {
        output::json(&json!({
            "intact": true, "trusted": attester.is_some(), "signatureStatus": status, "signer": signer,
            "runId": evidence.run_id, "state": evidence.state, "resultDigest": evidence.result_digest,
            "engine": evidence.engine, "sameSemantics": same_semantics,
        }))?;
    } else {
        let next = if same_semantics {
            "`lmp evidence replay` checks that it is also true.".to_owned()
        } else {
            format!(
                "It is from other engine semantics, so replay it with lmp {}.",
                evidence.engine.version
            )
        };
        output::text(format_args!(
            "intact, {standing}\n{}\n{}",
            lmp_report::headline(&evidence),
            lmp_report::plain(&next)
        ))?;
    }
    Ok(if args.require_trusted && attester.is_none() { Exit::BLOCKED } else { Exit::PASS })
}

pub fn replay(runs: &Runs, args: ReplayArgs) -> Result<Exit> {
    let recorded = intact(runs, &args.run, args.json)?.evidence;
    let from = ReplayRequest {
        workspace: runs.root.clone(),
        revision: args.rev,
        base: args.base,
        mind: args.mind.choice(&runs.root)?,
        run_checks: args.run_checks,
    };
    let engine = evaluate::start(Settings { fresh_code: true, ..Settings::default() })?;
    let replay = engine.replay(&recorded, &from, &Progress::new())?;
    if args.json { output::json(&replay) } else { output::text(describe(&replay)) }?;
    Ok(match replay.outcome {
        ReplayOutcome::Confirmed => Exit::PASS,
        ReplayOutcome::Differs => Exit::FAILED,
        ReplayOutcome::OtherSemantics | ReplayOutcome::Failed => Exit::ERROR,
    })
}

/// An altered record is an answer too, so a program that asked for JSON gets some.
fn intact(runs: &Runs, run: &std::path::Path, json: bool) -> Result<Artifact> {
    let file = runs.find(run)?;
    Artifact::read(&file).or_else(|error| {
        if json
            && !matches!(error, ArtifactError::Unreadable { .. } | ArtifactError::NewerFormat(_))
        {
            output::json(
                &json!({ "intact": false, "trusted": false, "error": error.to_string() }),
            )?;
        }
        Err(refusal(&file, error))
    })
}

fn describe(replay: &Replay) -> String {
    let Replay { recorded_state, recorded_digest, differences, believed, .. } = replay;
    let mut lines = vec![match replay.outcome {
        ReplayOutcome::Confirmed => format!("confirmed: {recorded_state}, {recorded_digest}"),
        ReplayOutcome::Differs => {
            "differs: these inputs do not give the recorded result".to_owned()
        }
        ReplayOutcome::OtherSemantics => {
            "not replayed: the record is from other engine semantics".to_owned()
        }
        ReplayOutcome::Failed => "not replayed: the run's inputs cannot be had here".to_owned(),
    }];
    lines.extend(
        differences
            .iter()
            .take(DIFFERENCES_SHOWN)
            .map(|line| format!("  {}", lmp_report::plain(line))),
    );
    if differences.len() > DIFFERENCES_SHOWN {
        lines.push(format!("  and {} more", differences.len() - DIFFERENCES_SHOWN));
    }
    if replay.outcome == ReplayOutcome::Confirmed {
        lines.extend(
            believed.iter().map(|line| format!("  taken on trust: {}", lmp_report::plain(line))),
        );
    }
    lines.join("\n")
}
