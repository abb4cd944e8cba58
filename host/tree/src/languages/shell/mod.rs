//! Shell scripts, as Bash reads them, and Bats tests.

mod commands;
mod forms;
mod words;

use std::borrow::Cow;
use std::sync::LazyLock;

use lmp_vocabulary::file_name;

use super::sitter::{Concrete, Spec, Table, scoping};
use crate::builder::Parts;
use crate::grammar::Grammar;
use crate::names::{Names, Namespace};
use crate::{NodeId, ParseError, Tree};

pub(super) struct Shell;

static SPEC: Spec = Spec {
    grammar: || tree_sitter_bash::LANGUAGE.into(),
    forms: forms::FORMS,
    everywhere: &[],
    type_names: "",
    members_in_scope: true,
    finish: |_| {},
};
static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(&SPEC));

impl Grammar for Shell {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        Concrete::parse(&TABLE, text, &with_tests_as_functions(text))?.build(test)
    }

    fn is_test_path(&self, path: &str) -> bool {
        let name = file_name(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        name.ends_with(".bats") || stem.starts_with("test_") || stem.ends_with("_test")
    }
}

/// Bats itself turns each line `@test "name" {` into the head of a function.
fn with_tests_as_functions(text: &str) -> Cow<'_, [u8]> {
    let mut input = Cow::Borrowed(text.as_bytes());
    if !text.contains("@test ") {
        return input;
    }
    for line in input.to_mut().split_mut(|&byte| byte == b'\n') {
        let start = line.len() - line.trim_ascii_start().len();
        let opens = |at: &usize| {
            line[at - 1..].starts_with(b" {") && line.get(at + 1).is_none_or(|&next| next == b' ')
        };
        if line[start..].starts_with(b"@test ")
            && let Some(brace) = (start + 1..line.len()).find(opens)
        {
            line[start..brace].fill(b' ');
            line[start..start + 3].copy_from_slice(b"t()");
        }
    }
    input
}

impl Names for Shell {
    fn declared_in(&self, tree: &Tree, holder: NodeId) -> &'static [Namespace] {
        scoping::declared_apart(tree, holder)
    }

    fn looked_up_in(&self, tree: &Tree, name: NodeId) -> Namespace {
        scoping::looked_up_apart(tree, name)
    }
}
