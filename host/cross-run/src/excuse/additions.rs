//! Tells what new arguments and new tests need from set-up, which alters what old tests find.

use lmp_tree::{Class, Field, NodeId, Tree};

use crate::edits::Edit;
use crate::syntax::{self, class, text, value};
use crate::words::{has_part, mentions, module_name, words};

/// Parts of the names, and of the attributes, of what a runner calls unasked.
const HOOKS: [&str; 8] =
    ["setup", "up", "teardown", "down", "before", "after", "autouse", "initialize"];

/// Attributes that a test needs once the code that it calls is async.
const RUNTIMES: [&str; 3] = ["asyncio", "anyio", "tokio"];

/// Whether each added node is a test, or only declares what a new argument or test uses.
/// `follows` says that the code has changed under the file's tests.
pub fn serve_what_is_new(
    tree: &Tree,
    added: &[NodeId],
    arguments: &[NodeId],
    follows: bool,
) -> bool {
    let uses = |text: &str, name: &str| words(text).filter(|word| *word == name).count();
    let is_needed = |name: &str| {
        let within =
            |ids: &[NodeId]| ids.iter().map(|&id| uses(text(tree, id), name)).sum::<usize>();
        let all = uses(tree.source(), name);
        within(arguments) > 0 || (all > 1 && within(added) == all)
    };
    added.iter().all(|&id| match class(tree, id) {
        Class::Attribute => follows && has_part(text(tree, id), &RUNTIMES),
        // What a `with` that now wraps old statements enters.
        _ if tree.parent(id).is_some_and(|up| class(tree, up) == Class::With) => false,
        _ => !syntax::tests(tree, id).is_empty() || only_declares(tree, id, &is_needed),
    })
}

/// Whether it is a new file of declarations, which another edited file names.
pub fn are_imported_helpers(edit: &Edit, all: &[Edit], tree: &Tree, added: &[NodeId]) -> bool {
    let mut others = all.iter().filter(|other| other.path != edit.path);
    edit.old.file.is_none()
        && added.iter().all(|&id| only_declares(tree, id, &|_| true))
        && others.any(|other| mentions(&other.texts().1, module_name(&edit.path)))
}

/// It gives meaning to names that are `wanted`, and does nothing until they are used.
fn only_declares(tree: &Tree, id: NodeId, wanted: &dyn Fn(&str) -> bool) -> bool {
    let runs_now =
        |id| !matches!(class(tree, id), Class::Function | Class::Definition) || is_hook(tree, id);
    let is_own = |left: NodeId| match class(tree, left) {
        Class::Member => tree.child(left, Field::Object).is_some_and(|owner| {
            matches!(text(tree, owner), "self" | "cls" | "this") && wanted(value(tree, left))
        }),
        Class::Identifier => wanted(value(tree, left)),
        _ => false,
    };
    let is_statement = |id| {
        tree.parent(id)
            .is_some_and(|up| matches!(class(tree, up), Class::Statement | Class::Function))
    };
    syntax::walk(tree, id, runs_now).into_iter().all(|id| match class(tree, id) {
        Class::Assignment => syntax::in_field(tree, id, Field::Left).all(is_own),
        // What a `beforeEach` is given is judged by itself.
        Class::Call if is_statement(id) => is_registration(tree, id),
        Class::Function | Class::Definition if !runs_now(id) => tree.value(id).is_none_or(wanted),
        Class::Identifier if syntax::declares(tree, id) => {
            let owner = tree.parent(id).map(|up| class(tree, up));
            matches!(owner, Some(Class::Parameter | Class::Function)) || wanted(value(tree, id))
        }
        Class::With => false,
        _ => !is_bare_statement(tree, id),
    })
}

/// A statement such as `delete a.b` or `await f()`, which is there for its effect.
fn is_bare_statement(tree: &Tree, id: NodeId) -> bool {
    tree.node(id).field() == Field::Value
        && tree.parent(id).is_some_and(|up| class(tree, up) == Class::Statement)
        && class(tree, id) != Class::String
}

fn is_registration(tree: &Tree, id: NodeId) -> bool {
    class(tree, id) == Class::Call && has_part(value(tree, id), &HOOKS)
}

fn is_hook(tree: &Tree, id: NodeId) -> bool {
    let name = value(tree, id);
    let mut marks = syntax::in_field(tree, id, Field::Attribute);
    name == "init"
        || name.starts_with("pytest_")
        || has_part(name, &HOOKS)
        || marks.any(|mark| has_part(text(tree, mark), &HOOKS))
        || tree.parent(id).is_some_and(|up| is_registration(tree, up))
}
