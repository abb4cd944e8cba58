//! Java.

mod forms;
mod irregular;

use std::sync::LazyLock;

use super::sitter::{Concrete, Reader, Spec, Table, scoping};
use crate::builder::Parts;
use crate::grammar::Grammar;
use crate::names::{Around, Names, Namespace, Opens, Visibility};
use crate::{Binding, Flags, Node, NodeId, Origin, ParseError, Tree};

pub(super) struct Java;

static SPEC: Spec = Spec {
    grammar: || tree_sitter_java::LANGUAGE.into(),
    forms: forms::FORMS,
    everywhere: forms::EVERYWHERE,
    type_names: forms::TYPE_NAMES,
    members_in_scope: true,
    finish,
};
static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(&SPEC));

/// The annotations of JUnit and TestNG that only a test class has.
const TEST_MARKS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Nested"];

fn finish(r: &mut Reader) {
    r.flag(Flags::EXPORTED.when(r.is_in_interface()));
    r.mark_test_class(&TEST_MARKS);
}

impl Grammar for Java {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        Concrete::parse(&TABLE, text, text.as_bytes())?.build(test)
    }

    fn is_product_path(&self, path: &str) -> bool {
        path.split('/').skip_while(|folder| *folder != "src").nth(1) == Some("main")
    }

    fn is_test_path(&self, path: &str) -> bool {
        // Maven and Gradle ship what is in `src/main`, and name other source sets for their use.
        let mut folders = path.split('/').skip_while(|folder| *folder != "src");
        match folders.nth(1) {
            Some("main") => false,
            Some(set) if set.ends_with("Test") || matches!(set, "it" | "testFixtures") => true,
            _ => ["Test.java", "Tests.java", "IT.java"].iter().any(|end| path.ends_with(end)),
        }
    }
}

impl Names for Java {
    fn opens(&self, parent: &Node, _child: &Node) -> Opens {
        scoping::opens(parent)
    }

    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        scoping::visibility(tree, holder, around)
    }

    fn declared_in(&self, tree: &Tree, holder: NodeId) -> &'static [Namespace] {
        scoping::declared_apart(tree, holder)
    }

    fn looked_up_in(&self, tree: &Tree, name: NodeId) -> Namespace {
        scoping::looked_up_apart(tree, name)
    }

    fn simplify(&self, binding: &mut Binding) {
        // Its classes need no import, but those of the packages below it do.
        let class = binding.name.strip_prefix("java.lang.");
        if class.is_some_and(|class| class.starts_with(char::is_uppercase)) {
            binding.unwrap_global(Origin::Global, "java.lang.");
            binding.unwrap_global(Origin::Imported, "java.lang.");
        }
    }
}
