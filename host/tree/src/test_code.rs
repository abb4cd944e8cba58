//! Which files are test code by convention.

use lmp_vocabulary::{classify, file_name};

use crate::languages::grammar;

/// Whether a workspace-relative path is test code by the conventions of its language.
pub fn is_test_path(path: &str) -> bool {
    let name = file_name(path);
    let mut folders = path[..path.len() - name.len()].split('/');
    folders.any(|folder| {
        matches!(
            folder,
            "test"
                | "tests"
                | "spec"
                | "e2e"
                | "benches"
                | "testdata"
                | "cypress"
                | "__tests__"
                | "__test__"
                | "__mocks__"
                | "__fixtures__"
        )
    }) || grammar(classify(path).language).is_test_path(path)
}
