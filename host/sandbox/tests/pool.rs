//! What the command line cannot reach. The rest is in the end-to-end tests.

use std::path::Path;
use std::sync::Arc;

use lmp_sandbox::{Limits, LoadError, Sandbox, Settings};
use lmp_tree::{Language, Tree};

fn component() -> Vec<u8> {
    let compiled = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/rules/compiled");
    std::fs::read(compiled.join("1.0.0/security-eval/component.wasm")).unwrap()
}

#[test]
fn more_callers_than_slots_all_get_the_same_answer() {
    let sandbox = Sandbox::new(Settings { workers: 1, ..Settings::default() }).unwrap();
    let rule = sandbox.load_bytes(&component()).unwrap();
    let tree = Arc::new(Tree::text_only("a.txt", Language::Text, "text".into(), false));
    // Many triggered nodes make a call last long enough to overlap the others.
    let call = || rule.check_file("{}", &Limits::default(), &tree, &[0; 50_000]);
    let alone = call();
    assert!(alone.result.is_ok() && alone.fuel > 0, "{alone:?}");
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..20).for_each(|_| assert_eq!(call(), alone)));
        }
    });
}

#[test]
fn code_is_never_stored_under_another_components_digest() {
    let cache = tempfile::tempdir().unwrap();
    let settings = Settings { cache_dir: Some(cache.path().into()), workers: 1, native_code: &[] };
    let refusal = Sandbox::new(settings).unwrap().load(&component(), &"0".repeat(64));
    assert!(matches!(refusal, Err(LoadError::WrongDigest { .. })), "{refusal:?}");
    assert_eq!(cache.path().read_dir().unwrap().count(), 0);
}
