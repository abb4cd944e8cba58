//! C#.

mod declarations;
mod expressions;
mod forms;
mod strings;

use std::sync::LazyLock;

use super::sitter::{Concrete, Reader, Spec, Table, scoping};
use crate::builder::Parts;
use crate::grammar::Grammar;
use crate::names::{Around, Names, Opens, Visibility};
use crate::{Flags, Limit, Node, NodeId, ParseError, Span, Tree};

pub(super) struct CSharp;

static SPEC: Spec = Spec {
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    forms: forms::FORMS,
    everywhere: forms::EVERYWHERE,
    type_names: forms::TYPE_NAMES,
    members_in_scope: true,
    finish,
};
static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(&SPEC));

/// The attributes of xUnit, NUnit and MSTest that only a test class has.
const TEST_MARKS: [&str; 9] = [
    "Fact",
    "Theory",
    "Test",
    "TestCase",
    "TestCaseSource",
    "TestFixture",
    "TestClass",
    "TestMethod",
    "DataTestMethod",
];

fn finish(r: &mut Reader) {
    r.flag(Flags::EXPORTED.when(r.is_in_interface()));
    r.mark_test_class(&TEST_MARKS);
}

impl Grammar for CSharp {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        let mut tree = parse_every_branch(text)?;
        // The grammar starts a directive after its `#`.
        for comment in &mut tree.comments {
            if !text[comment.range()].starts_with(['/', '#']) {
                let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
                comment.start =
                    before.strip_suffix('#').map_or(comment.start, |it| it.len() as u32);
            }
        }
        tree.build(test)
    }

    /// A test project's folder is named for it: `Shop.Tests`, `Shop.UnitTests`, `Shop.Tests.Api`.
    fn is_test_path(&self, path: &str) -> bool {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        name.ends_with("Tests.cs")
            || folders.split(['/', '.']).any(|part| part.ends_with("Tests") || part == "Test")
    }
}

/// The grammar reads the first branch of an `#if` and skips the others. With `#else` and `#elif`
/// made comments it reads them all, unless they are alternatives within one construct.
fn parse_every_branch(text: &str) -> Result<Concrete<'_>, Limit> {
    let mut first = Concrete::parse(&TABLE, text, text.as_bytes())?;
    let skipped = first.nodes().filter(|node| node.is("preproc_else"));
    let skipped: Vec<Span> = skipped.map(|node| node.span()).collect();
    if skipped.is_empty() {
        return Ok(first);
    }
    let mut input = text.as_bytes().to_vec();
    for span in &skipped {
        for line in input[span.range()].split_mut(|&byte| byte == b'\n') {
            let start = line.len() - line.trim_ascii_start().len();
            let name = line[start..].strip_prefix(b"#").map(<[u8]>::trim_ascii_start);
            if name.is_some_and(|name| name.starts_with(b"el")) {
                line[start..start + 2].copy_from_slice(b"//");
            }
        }
    }
    let all = Concrete::parse(&TABLE, text, &input)?;
    if all.gaps.len() <= first.gaps.len() {
        return Ok(all);
    }
    first.gaps.extend(skipped);
    first.gaps.sort_unstable();
    Ok(first)
}

impl Names for CSharp {
    fn opens(&self, parent: &Node, _child: &Node) -> Opens {
        scoping::opens(parent)
    }

    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        scoping::visibility(tree, holder, around)
    }
}
