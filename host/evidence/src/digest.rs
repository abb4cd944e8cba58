//! `resultDigest`. The fields are spelled out, not taken from the record's types, so that adding
//! a field to the record cannot change the digest of a stored run.

use std::io::{self, BufWriter, Write};

use ring::digest::{Context, SHA256};
use serde::{Serialize, Serializer};

use crate::Evidence;

impl Evidence {
    pub(crate) fn derived_digest(&self) -> String {
        let minds = Array(self.minds.iter().map(|mind| &mind.digest));
        let files = self
            .scope
            .files
            .iter()
            .map(|f| (&f.path, &f.sha256, f.status, f.analysis, &f.base_path, &f.base_sha256));
        let reads = self
            .scope
            .context_reads
            .iter()
            .map(|r| (&r.rule_id, r.side, r.access, &r.path, &r.sha256));
        let findings = self.findings.iter().map(|f| {
            let related = f.related.iter().map(|r| (&r.path, r.line, r.column, &r.message));
            (
                &f.rule_id,
                f.severity,
                f.status,
                &f.path,
                [f.line, f.column, f.end_line, f.end_column],
                [&f.message, &f.observed, &f.expected, &f.remediation],
                &f.fingerprint,
                f.needs_approval,
                f.measure,
                &f.suppression,
                Array(related),
            )
        });
        digest_of(&(
            self.engine.semantics,
            minds,
            &self.workspace.policy_digest,
            Array(files),
            Array(reads),
            Array(findings),
            self.state,
        ))
    }
}

/// `sha256:HEX` of a value's compact JSON.
pub fn digest_of(value: &impl Serialize) -> String {
    let mut hasher = BufWriter::with_capacity(1 << 14, Hasher(Context::new(&SHA256)));
    serde_json::to_writer(&mut hasher, value).expect("our own values have a JSON form");
    let Ok(Hasher(context)) = hasher.into_inner() else { unreachable!("hashing cannot fail") };
    format!("sha256:{}", hex::encode(context.finish()))
}

struct Array<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

struct Hasher(Context);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
