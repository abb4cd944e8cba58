//! Packages and envelopes. The key is made afresh, so a replayed input meets another signature.

use anyhow::{Context, Result};
use lmp_mind::{Files, Package, VerifiedMind};
use lmp_policy::{Approval, Subject};
use lmp_tree::Language;
use lmp_trust::dsse::Envelope;
use lmp_trust::{SigningKey, Trust, TrustedKey};

use crate::{Input, Target};

const SIGNATURE: &str = "mind.sig";

pub fn packages() -> Result<Target> {
    let key = SigningKey::generate()?;
    let mut package = Package::open(small_package()?)?;
    package.sign(&key);
    let mut trust = Trust::default();
    trust.grant(TrustedKey::publisher(key.public_key(), &package.manifest().name));
    let intact = package.files().clone();
    lmp_mind::verify(intact.clone(), &trust, None)?;
    let mut seeds: Vec<Input> = intact
        .iter()
        .map(|(name, bytes)| Input { name: name.into(), bytes: bytes.into() })
        .collect();
    seeds.push(Input { name: "rules/unlisted.wasm".into(), bytes: b"\0asm".into() });
    let check = move |input: &Input| {
        let mut files = intact.clone();
        // No bytes stand for no file.
        if input.bytes.is_empty() {
            files.remove(&input.name);
        } else {
            files.insert(input.name.clone(), input.bytes.clone());
        }
        let is_intact = files.iter().eq(intact.iter());
        assert_eq!(lmp_mind::verify(files.clone(), &trust, None).is_ok(), is_intact);
        // A publisher may sign anything, so the manifest's reader must be safe by itself.
        files.remove(SIGNATURE);
        lmp_mind::accept_unsigned(files).map(|mind| read_through(&mind)).is_ok()
            && input.name != SIGNATURE
    };
    Ok(Target { seeds, words: JSON, check: Box::new(check) })
}

pub fn envelopes() -> Result<Target> {
    let key = SigningKey::generate()?;
    let digest = |text: &str| lmp_trust::Digest::of(text.as_bytes()).to_string();
    let approval = Approval::sign(
        Subject::Policy { from: digest("a"), to: digest("b") },
        Default::default(),
        "why",
        &key,
    )?;
    let mut twice = Envelope::sign("text/plain", b"hello".to_vec(), &key);
    twice.add_signature(&SigningKey::generate()?);
    let signed = [Envelope::parse(&approval.to_bytes())?, twice];
    let unsigned = Envelope::unsigned("text/plain", b"other".to_vec());
    let seeds = signed
        .iter()
        .chain([&unsigned])
        .map(|envelope| Input { name: "envelope".into(), bytes: envelope.to_bytes() })
        .collect();
    let check = move |input: &Input| {
        if let Ok(read) = Approval::parse(&input.bytes) {
            assert!(read.signers().is_empty() || read.id() == approval.id());
        }
        if let Ok(canonical) = Envelope::parse_canonical(&input.bytes) {
            assert_eq!(canonical.to_bytes(), input.bytes);
        }
        let Ok(envelope) = Envelope::parse(&input.bytes) else { return false };
        if envelope.verify().is_ok_and(|signers| !signers.is_empty()) {
            let content = |envelope: &Envelope| {
                (envelope.payload_type().to_owned(), envelope.payload().to_vec())
            };
            assert!(signed.iter().any(|original| content(original) == content(&envelope)));
        }
        true
    };
    Ok(Target { seeds, words: JSON, check: Box::new(check) })
}

#[rustfmt::skip]
pub const JSON: &[&str] = &[
    "{", "}", "[", "]", "{}", "[]", ",", ":", "\"", "\"\"", "null", "true", "0", "1", "-1", "1e999", "4294967296",
    "18446744073709551616", "\\u0000", "\\ud800", "\\", "é", " ", "\n", "=", "A", "-", "_", "../", "/", "*", "**",
    "\"a\":1,", "required", "rust", "sha256:",
];

/// The baseline cut down to two rules, as hashing all of its files would take most of the time.
fn small_package() -> Result<Files> {
    let baseline = lmp_bundled::get("baseline").context("no baseline is bundled")?;
    let all = baseline.package().files();
    let mut manifest: serde_json::Value =
        serde_json::from_slice(all.get("mind.json").context("no manifest")?)?;
    manifest["rules"].as_array_mut().context("no rules")?.truncate(2);
    let rules = manifest["rules"].to_string();
    let listed = manifest["files"].as_object_mut().context("no files")?;
    listed.retain(|path, _| path == "guidance.md" || rules.contains(path.as_str()));
    let mut files = Files::default();
    for path in listed.keys() {
        files.insert(path.clone(), baseline.file(path).to_vec());
    }
    files.insert("mind.json", serde_json::to_vec_pretty(&manifest)?);
    Ok(files)
}

fn read_through(mind: &VerifiedMind) {
    mind.instructions_digest();
    mind.guidance(&[("a.rs", Language::Rust), ("b/c.ts", Language::TypeScript)]);
    for rule in &mind.manifest().rules {
        let (bytes, sha256) = mind.component(rule);
        assert_eq!(lmp_trust::sha256_hex(bytes), sha256);
    }
}
