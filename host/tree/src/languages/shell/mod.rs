//! Shell scripts, as Bash reads them, and Bats tests.

mod commands;
mod forms;
mod words;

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
        Concrete::parse(&TABLE, text, &respelt(text))?.build(test)
    }

    fn is_test_path(&self, path: &str) -> bool {
        let name = file_name(path);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        name.ends_with(".bats") || stem.starts_with("test_") || stem.ends_with("_test")
    }
}

/// Spells two things that the grammar lacks in ways that it knows.
fn respelt(text: &str) -> Vec<u8> {
    let mut input = text.as_bytes().to_vec();
    for line in input.split_mut(|&byte| byte == b'\n') {
        let indentation = line.len() - line.trim_ascii_start().len();
        let code = &mut line[indentation..];
        if code.starts_with(b"@test ") {
            test_as_function(code);
        } else if let Some(rest) = code.strip_prefix(b"for ") {
            // `for name do` needs a `;`.
            let end = "for ".len() + rest.iter().take_while(|byte| **byte != b' ').count();
            if code[end..] == *b" do" || code[end..].starts_with(b" do ") {
                code[end] = b';';
            }
        }
    }
    input
}

/// Bats itself turns `@test "name" {` into the head of a function.
fn test_as_function(line: &mut [u8]) {
    let opens = |at: &usize| {
        line[at - 1..].starts_with(b" {") && line.get(at + 1).is_none_or(|&next| next == b' ')
    };
    if let Some(brace) = (1..line.len()).find(opens) {
        line[..brace].fill(b' ');
        line[..3].copy_from_slice(b"t()");
    }
}

impl Names for Shell {
    fn declared_in(&self, tree: &Tree, holder: NodeId) -> &'static [Namespace] {
        scoping::declared_apart(tree, holder)
    }

    fn looked_up_in(&self, tree: &Tree, name: NodeId) -> Namespace {
        scoping::looked_up_apart(tree, name)
    }
}
