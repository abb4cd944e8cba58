//! The shell's `eval`, which has uses that nothing else serves.

use lmp_rule::prelude::*;

/// Whether a variable or a download becomes code. A local tool's output, as in
/// `eval "$(ssh-agent)"`, is how such tools are meant to be used, and so is `getopt`'s `eval set --`.
pub fn evaluates_data(call: Call) -> bool {
    let mut words = call.arguments();
    let is_eval = call.name() == "eval" || words.next().and_then(Node::string) == Some("eval");
    let sets_arguments = words.clone().next().is_some_and(|first| {
        let text = first.text().trim_start_matches(['"', '\'']);
        text == "set" || text.starts_with("set --")
    });
    is_eval && !sets_arguments && call.callee().is_global() && words.any(holds_data)
}

fn holds_data(word: Node) -> bool {
    match (word.class(), word.kind()) {
        (Class::Template, _) => word.items().any(holds_data),
        (Class::Identifier, _) => !is_fixed(word),
        (_, Kind::Expansion) => !word.text().starts_with("$(("),
        (_, Kind::Substitution) => {
            let mut commands = word.find(&[Class::Call]).filter_map(Node::value);
            commands.any(|name| matches!(name, "curl" | "wget" | "echo" | "printf"))
        }
        _ => false,
    }
}

/// Whether the script sets a variable, and only ever to fixed text.
fn is_fixed(variable: Node) -> bool {
    let root = variable.file().root();
    let mut values = root.find(&[Class::Assignment, Class::Binding]).filter_map(|write| {
        let target = write.child(Field::Left).or(write.child(Field::Name))?;
        let value = write.child(Field::Right).or(write.child(Field::Value));
        value.filter(|_| target.value() == variable.value())
    });
    let is_read = root.find(&[Class::Call]).any(|call| {
        call.value() == Some("read")
            && call.children().any(|word| word.string() == variable.value())
    });
    let is_literal = |value: Node| matches!(value.class(), Class::String | Class::Number);
    !is_read && values.next().is_some_and(is_literal) && values.all(is_literal)
}
