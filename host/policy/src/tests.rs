use lmp_bundled as bundled;
use lmp_mind::Severity;
use lmp_trust::{PublicKey, RevokedKey, SigningKey, TrustedKey};

use crate::*;

fn parse(text: &str) -> Policy {
    Policy::parse(text.as_bytes()).unwrap()
}

fn error(text: &str) -> String {
    Policy::parse(text.as_bytes()).unwrap_err().to_string()
}

fn new_key() -> PublicKey {
    SigningKey::generate().unwrap().public_key()
}

fn pin(name: &str, folder: &str) -> PinnedMind {
    PinnedMind {
        name: name.to_owned(),
        folder: folder.to_owned(),
        digest: lmp_trust::Digest::of(name.as_bytes()),
    }
}

/// A policy that uses every key, with the key of RFC 8032's first test vector.
const FULL: &str = r#"
min-lmp = "0.1"
mode = "advisory"
base = "origin/main"
exclude = ["vendor/", "*.min.js"]
allow-checks = ["unit"]

[rules]
"errors.unwrap" = "required"
"density.complexity" = { options = { max = 20 } }

[[overrides]]
paths = ["scripts/"]
rules = { "density.*" = "off" }

[checks.lint]
command = ["npm", "run", "lint"]
limits = { memory-mib = 256 }

[[minds]]
name = "team"
digest = "sha256:0000000000000000000000000000000000000000000000000000000000000000"

[[keys]]
name = "release"
key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINdamAGCsQq31Uv+08lkBzoO4XLz2qYjJa8CGmj3B1Ea"
roles = ["publisher"]
minds = ["team"]
"#;

/// Approvals in users' repositories name digests, so they may never change.
#[test]
fn the_digest_is_frozen() {
    assert_eq!(
        parse(FULL).digest().to_string(),
        "sha256:2eb2da604cece58e47da2a81efb560a13bcb4f066a42e811703ba1489a44a6a7"
    );
}

#[test]
fn the_digest_is_of_the_meaning() {
    let digest = parse(FULL).digest();
    let respelled = FULL
        .replace(r#"["vendor/", "*.min.js"]"#, "[\n'*.min.js', # why\n'vendor/',\n]")
        .replace(r#"= "required""#, r#"= { severity = "required" }"#)
        .replace("name = \"team\"", "folder = \"mind\"\nname = \"team\"")
        .replace("B1Ea", "B1Ea a comment");
    assert_eq!(
        parse(&format!("\u{feff}format = 1\r\n{}", respelled.replace('\n', "\r\n"))).digest(),
        digest
    );

    let utf16: Vec<_> =
        format!("\u{feff}{FULL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Policy::parse(&utf16).unwrap().digest(), digest);
}

#[test]
fn every_edit_changes_the_digest_and_is_described() {
    let old = parse(FULL);
    for (from, to, described) in [
        ("\"0.1\"", "\"0.0.1\"", "least lmp version"),
        ("\"advisory\"", "\"audit\"", "mode from advisory to audit"),
        ("origin/main", "HEAD", "base"),
        ("vendor/", "src/", "exclusion of \"src/\""),
        ("[\"unit\"]", "[]", "check \"unit\""),
        ("\"required\"", "\"off\"", "`errors.unwrap` from required to off"),
        ("max = 20", "max = 99", "{\"max\":99}"),
        ("scripts/", "**", "path override 1"),
        ("\"lint\"]", "\"true\"]", "check `lint`"),
        ("sha256:0", "sha256:1", "Mind `team`"),
        ("[\"publisher\"]", "[\"publisher\", \"approver\"]", "approver"),
        ("minds = [\"team\"]", "minds = [\"*\"]", "any Mind"),
        ("\"release\"", "\"other\"", "named \"other\""),
    ] {
        let new = parse(&FULL.replace(from, to));
        assert_ne!(new.digest(), old.digest(), "{to}");
        let lines = describe_changes(&old, &new).join("\n");
        assert!(lines.contains(described), "{lines}");
    }
    assert!(describe_changes(&old, &old).is_empty());
}

#[test]
fn a_mistake_names_its_line_and_cure() {
    let key = new_key();
    for (text, expected) in [
        ("\nexlude = []".to_owned(), [":2:1:", "did you mean `exclude`?"]),
        ("mode = \"Enforced\"".to_owned(), [":1:8:", "did you mean `enforced`?"]),
        ("exclude = \"vendor\"".to_owned(), [":1:11:", "a list"]),
        ("exclude = [\n'a',\n'src\\gen']".to_owned(), [":3:1:", "with `/`"]),
        ("[rules]\nerrors.unwrap = 'off'".to_owned(), [":2:", "quote it: \"errors.unwrap\""]),
        ("[rules.errors.unwrap]".to_owned(), [":1:", "quote it: \"errors.unwrap\""]),
        ("[rules]\n'a.b' = 'error'".to_owned(), [":2:9:", "`required`"]),
        ("[rules]\n'a.b' = 'off'\nexclude = []".to_owned(), [":3:", "above the first"]),
        ("mode = “audit”".to_owned(), [":1:", "straight quotes"]),
        ("<<<<<<< HEAD".to_owned(), [":1:", "merge conflict"]),
        ("format = 2\nnew-key = 1".to_owned(), [":1:10:", "upgrade lmp"]),
        ("min-lmp = '999'\nnew-key = 1".to_owned(), [":1:11:", "needs lmp 999.0.0"]),
        (format!("[[keys]]\nkey = '{key}'\nroles = ['publisher']"), [":3:9:", "needs `minds`"]),
        ("[[keys]]\nkey = 'ssh-rsa AAAA'".to_owned(), [":2:7:", "Ed25519"]),
        ("[[minds]]\nname = 'a'\ndigest = ''\nfolder = '../x'".to_owned(), [":4:10:", "minds/a"]),
        ("[checks.a]\ncommand = ['x']\nimage = '--privileged'".to_owned(), [":1:9:", "`image`"]),
    ] {
        let message = error(&text);
        assert!(expected.iter().all(|part| message.contains(part)), "{text}\n{message}");
    }
}

#[test]
fn overrides_apply_in_order_and_never_to_a_locked_rule() {
    let mind = bundled::get(bundled::DEFAULT).unwrap();
    let mut manifest = mind.manifest().clone();
    let rule = manifest.rule("density.complexity").unwrap().clone();
    let policy = parse(
        "[rules]\n'density.complexity' = { severity = 'required', options = { max = 20 } }\n'density.*' = 'off'\n\
         [[overrides]]\npaths = ['src/']\nrules.'density.complexity'.options.max = 30\n\
         [[overrides]]\npaths = ['src/gen/']\nrules.'density.*' = 'off'",
    );
    let at = |path| {
        let setting = policy.setting(&rule, path);
        (setting.severity, setting.options["max"].as_u64().unwrap())
    };
    assert_eq!(at(None), (Some(Severity::Required), 20));
    assert_eq!(at(Some("src/a.ts")), (Some(Severity::Required), 30));
    assert_eq!(at(Some("src/gen/a.ts")), (None, 30));
    policy.validate_against([&manifest]).unwrap();

    manifest.rules.iter_mut().for_each(|rule| rule.locked = true);
    let locked = manifest.rule(&rule.id).unwrap();
    assert_eq!(
        policy.setting(locked, Some("src/gen/a.ts")),
        Policy::default().setting(locked, None)
    );
    let message = policy.validate_against([&manifest]).unwrap_err().to_string();
    assert!(message.contains(":2:1:") && message.contains("locks"), "{message}");

    let typo = parse("[rules]\n'errors.unwarp' = 'off'").validate_against([&manifest]).unwrap_err();
    assert!(typo.to_string().contains("did you mean `errors.unwrap`?"), "{typo}");
}

#[test]
fn edits_keep_comments_and_line_ends() {
    let project = tempfile::tempdir().unwrap();
    let path = project.path().join(POLICY_PATH);
    let original = "# top\r\nmode = 'audit' # why\r\n\r\n[rules]\r\n# 'a.b' = 'off'\r\n";
    lmp_trust::write_atomically(&path, original.as_bytes()).unwrap();
    let (old, new) = (new_key(), new_key());

    let mut file = PolicyFile::open(project.path()).unwrap().unwrap();
    file.pin(&pin("a", "mind")).unwrap();
    file.grant(&TrustedKey::publisher(old, "a")).unwrap();
    file.pin(&pin("b", "minds/b")).unwrap();
    file.grant(&TrustedKey::publisher(new, "a")).unwrap();
    file.revoke(&RevokedKey {
        key: old,
        name: None,
        reason: Some("a \"quoted\"\nreason".to_owned()),
    })
    .unwrap();
    assert!(matches!(file.grant(&TrustedKey::publisher(old, "a")), Err(PolicyError::Revoked(_))));
    assert!(file.save().unwrap());

    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with(original) && !text.replace("\r\n", "").contains('\n'), "{text}");
    assert!(
        text.contains("Who may sign"),
        "the note above the keys outlives the first of them:\n{text}"
    );
    assert_eq!(parse(&text).digest(), file.policy().digest());
    assert_eq!(file.policy().trust().keys().map(|entry| entry.key).collect::<Vec<_>>(), [new]);

    file.grant(&TrustedKey::publisher(new, "a")).unwrap();
    assert!(!file.save().unwrap());

    std::fs::write(&path, original).unwrap();
    file.unpin("b").unwrap();
    assert!(file.save().is_err(), "an edit made meanwhile is not overwritten");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), original);
}

#[test]
fn removing_a_mind_moves_no_other() {
    let project = tempfile::tempdir().unwrap();
    let [a, b] = [pin("a", "mind"), pin("b", "minds/b")];
    let text = format!(
        "minds = [{{ name = 'a', digest = '{}' }}, {{ name = 'b', digest = '{}' }}]\n[rules]\n",
        a.digest, b.digest
    );
    lmp_trust::write_atomically(&project.path().join(POLICY_PATH), text.as_bytes()).unwrap();

    let mut file = PolicyFile::open(project.path()).unwrap().unwrap();
    file.unpin("a").unwrap();
    assert_eq!(file.policy().minds(), [b]);
}
