//! What Java and C# declare alike: variables, annotations and test classes.

use super::{Reader, Syntax};
use crate::{Class, Field, Flags, Kind, NodeId, Span};

impl Reader<'_> {
    /// One binding for each declarator in `list`. The first takes the type, and the attributes of
    /// `owner`, whose modifiers flag them all.
    pub fn declarators(&mut self, kind: Kind, owner: Syntax, list: Syntax) {
        let mut flags = None;
        let mut declarators = list.children().filter(|it| it.is("variable_declarator")).peekable();
        while let Some(declarator) = declarators.next() {
            let mut span = declarator.span();
            if declarators.peek().is_none() && kind == Kind::PropertyDefinition {
                span.end = owner.span().end;
            }
            let id = self.make(kind, Field::Item, span, |r| {
                match flags {
                    Some(flags) => r.flag(flags),
                    None => {
                        r.cover(Span::new(owner.span().start, span.end));
                        r.place(Field::Item, owner);
                        r.lower_part(Field::Type, list, "type");
                    }
                }
                r.place(Field::Item, declarator);
            });
            flags = Some(self.get(id).flags());
        }
    }

    /// Whether the current node is a member of an interface, and so public unless it says otherwise.
    pub fn is_in_interface(&self) -> bool {
        let node = self.get(self.current());
        node.field() == Field::Item && self.get(node.parent).kind() == Kind::Trait
    }

    /// Makes test code of the current class if it or one of its members has one of these attributes,
    /// or if it extends a `…TestCase`.
    pub fn mark_test_class(&mut self, marks: &[&str]) {
        let class = self.current();
        if self.get(class).class() != Class::Definition || self.get(class).has(Flags::TEST) {
            return;
        }
        let is_mark = |id: NodeId| {
            let name = self.text_of(id).unwrap_or_default();
            self.get(id).class() == Class::Attribute
                && marks.contains(&name.strip_suffix("Attribute").unwrap_or(name))
        };
        let is_test = self.built(class).any(|child| match self.get(child).field() {
            Field::Base => self.text_of(child).is_some_and(|base| base.ends_with("TestCase")),
            Field::Item => self.built(child).any(is_mark),
            _ => is_mark(child),
        });
        if is_test {
            (class..self.parts.nodes.len() as NodeId)
                .for_each(|id| self.flag_node(id, Flags::TEST));
        }
    }
}

/// An annotation or attribute: its name, or a call of it if it has parentheses.
pub(crate) fn attribute(r: &mut Reader, field: Field, node: Syntax) {
    let Some(name) = node.get("name") else { return };
    r.make(Kind::Attribute, field, node.span(), |r| match node.children().nth(1) {
        Some(arguments) => {
            r.make(Kind::CallExpression, Field::Value, name.span(), |r| {
                r.cover(arguments.span());
                r.lower(Field::Callee, name);
                r.lower(Field::Argument, arguments);
            });
        }
        None => r.lower(Field::Value, name),
    });
}

/// `a[b]`.
pub(crate) fn index(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::MemberExpression, field, node.span(), |r| {
        r.flag(Flags::COMPUTED);
        r.place(field, node);
    });
}

/// `_`.
pub(crate) fn wildcard(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::Wildcard, field, node.span(), |_| {});
}

/// A dotted name with no space or comment in it.
pub(crate) fn dotted(name: Syntax) -> String {
    let mut segments = Vec::new();
    let mut pending = vec![name];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "identifier" => segments.push(part.text()),
            "type_argument_list" => {}
            _ => pending.extend(part.children()),
        }
    }
    segments.reverse();
    segments.join(".")
}
