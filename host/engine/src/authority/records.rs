//! Minds and rules as the evidence names them.

use lmp_evidence::{MindRecord, SourceRecord, Trail};
use lmp_mind::{Rule, VerifiedMind};

pub fn record(mind: &VerifiedMind) -> MindRecord {
    MindRecord {
        id: mind.name().to_owned(),
        version: mind.manifest().version.to_string(),
        digest: mind.digest().to_string(),
        instructions_digest: mind.instructions_digest().to_string(),
        signature_status: mind.signature_status(),
        signer: mind.signer().map(|key| key.to_string()),
    }
}

pub fn trail(mind: &VerifiedMind, rule: &Rule) -> Trail {
    let manifest = mind.manifest();
    let preference = rule.preference.as_deref().and_then(|id| manifest.preference(id));
    let sources = preference
        .iter()
        .flat_map(|preference| &preference.sources)
        .filter_map(|id| manifest.source(id));
    let sources = sources.map(|source| SourceRecord {
        publisher: source.publisher.clone(),
        title: source.title.clone(),
        url: source.url.clone(),
        kind: source.kind.to_string(),
        digest: source.digest.clone(),
        interpretation: source.interpretation.clone(),
    });
    let guidance = rule.guidance.as_deref().and_then(|id| mind.section(id));
    Trail {
        sources: sources.collect(),
        preference: preference.map(|preference| preference.statement.clone()).unwrap_or_default(),
        guidance: guidance.map(|guidance| guidance.text.trim().to_owned()).unwrap_or_default(),
        docs: rule.docs.clone(),
    }
}
