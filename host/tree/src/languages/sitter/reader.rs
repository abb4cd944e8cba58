//! Turns a grammar's tree into the shared one, as the language's table says.

use std::iter;

use super::concrete::{Concrete, Syntax};
use super::table::{Form, SAME, Selector, Spec};
use crate::builder::{Builder, Parts, Value};
use crate::limits::STACK_BASE;
use crate::{Class, Field, Flags, Kind, NodeId, ParseError, Span};

pub(crate) type Reader<'s> = Builder<'s, &'static Spec>;

impl Concrete<'_> {
    pub fn build(mut self, test: bool) -> Result<Parts, ParseError> {
        let mut reader = Reader::new(self.source, test, self.table.spec);
        reader.parts.comments = std::mem::take(&mut self.comments);
        for &gap in &self.gaps {
            reader.gap(gap, "a syntax error, or syntax that LMP's grammar lacks");
        }
        reader.lower(Field::Item, self.root());
        Ok(reader.finish()?)
    }
}

impl Reader<'_> {
    /// Appends what a construct becomes.
    pub fn lower(&mut self, field: Field, node: Syntax) {
        let symbol = node.symbol();
        if symbol.names_type && self.is_place_of_type(field) {
            self.make(Kind::TypeReference, field, node.span(), |r| r.lower(Field::Name, node));
            return;
        }
        match symbol.form {
            Form::Word(_) if field == Field::Parameter => {
                self.make(Kind::Parameter, field, node.span(), |r| r.lower(Field::Name, node));
            }
            Form::Word(kind) => {
                self.leaf(kind, field, node.span(), Value::written(node.span()));
            }
            Form::Literal(class) => {
                let written = Value::written(node.span());
                let value = if class == Class::Null { Value::NONE } else { written };
                self.literal(class, field, node.span(), value);
            }
            Form::Node(kind, _) => {
                self.build(kind, field, node);
            }
            Form::Flag(flags) => self.flag(flags),
            // These can nest without the tree growing deeper, which is when the builder checks.
            Form::Inline(_) => with_stack(|| self.place(field, node)),
            Form::Custom(build, _) => with_stack(|| build(self, field, node)),
            Form::Comment | Form::Skip => {}
        }
    }

    /// Appends a construct's child with a label, if it has one.
    pub fn lower_part(&mut self, field: Field, node: Syntax, label: &str) {
        if let Some(part) = node.get(label) {
            self.lower(field, part);
        }
    }

    /// Appends a construct as a node of some kind, with its operator and its children.
    pub fn build(&mut self, kind: Kind, field: Field, node: Syntax) -> NodeId {
        use Kind as K;
        let operator = match kind {
            K::BinaryExpression
            | K::AssignmentExpression
            | K::UnaryExpression
            | K::UpdateExpression => node
                .get("operator")
                .or_else(|| node.parts().find(|part| matches!(part.symbol().form, Form::Skip))),
            _ => None,
        };
        let text = operator.map_or("", Syntax::text);
        let kind = if matches!(text, "&&" | "||" | "??") { K::LogicalExpression } else { kind };
        self.make(kind, field, node.span(), |r| {
            if let Some(operator) = operator {
                r.set_value(Value::written(operator.span()));
            }
            r.place(field, node);
            if text == "??=" {
                r.shortcut(node.span().end);
            }
        })
    }

    /// Appends a construct's children, each where its roles say. `same` is what [`SAME`] means.
    pub fn place(&mut self, same: Field, node: Syntax) {
        let roles = &node.symbol().roles;
        let mut others = roles.iter().filter(|role| role.0 == Selector::Other).map(|role| role.1);
        let mut other = None;
        for child in node.children() {
            let (kind, label) = child.ids();
            let selects = |role: &&(Selector, Field)| {
                role.0 == Selector::Label(label) || role.0 == Selector::Kind(kind)
            };
            let chosen = roles.iter().find(selects).map(|role| role.1);
            let field = chosen.or(child.symbol().usual_field).or_else(|| {
                other = others.next().or(other);
                other
            });
            if let Some(field) = field {
                self.lower(if field == SAME { same } else { field }, child);
            }
        }
    }

    /// Appends a node whose children `fill` appends, and gives it what its class promises.
    #[inline]
    pub fn make(
        &mut self,
        kind: Kind,
        field: Field,
        span: Span,
        fill: impl FnOnce(&mut Self),
    ) -> NodeId {
        self.node(kind, field, span, |r| {
            if r.get(r.current()).class() == Class::Function {
                r.enter_function(false);
            }
            fill(r);
            r.complete();
            (r.language.finish)(r);
        })
    }

    /// Appends an expression that stands as a statement.
    pub fn statement(&mut self, field: Field, span: Span, fill: impl FnOnce(&mut Self)) {
        self.make(Kind::ExpressionStatement, field, span, fill);
    }

    /// Appends the text of a span as an identifier.
    pub fn word(&mut self, field: Field, span: Span) -> NodeId {
        self.leaf(Kind::Identifier, field, span, Value::written(span))
    }

    /// The children that a node, finished or not, has so far.
    pub fn built(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let is_open = id == self.current();
        let end = if is_open { self.parts.nodes.len() as NodeId } else { self.get(id).end };
        let within = move |child: NodeId| (child < end).then_some(child);
        iter::successors(within(id + 1), move |&child| within(self.get(child).end))
    }

    /// The current node's first child in a field.
    pub fn built_in(&self, field: Field) -> Option<NodeId> {
        self.built(self.current()).find(|&child| self.get(child).field() == field)
    }

    /// Flags a name, or the names in a pattern, as declared.
    pub fn declare(&mut self, name: NodeId) {
        for id in name..self.get(name).end {
            let node = self.get(id);
            if node.class() == Class::Identifier && (id == name || node.field() == Field::Item) {
                self.flag_node(id, Flags::DECLARES);
            }
        }
    }

    fn is_place_of_type(&self, field: Field) -> bool {
        matches!(field, Field::Type | Field::TypeArgument | Field::Base | Field::Cause)
            || field == Field::Item && self.get(self.current()).class() == Class::Type
    }

    fn complete(&mut self) {
        let node = *self.get(self.current());
        match node.class() {
            Class::Call => {
                if let Some(callee) = self.built_in(Field::Callee) {
                    self.name_after(self.unwrapped(callee));
                }
            }
            Class::Member => {
                if let Some(property) = self.built_in(Field::Property) {
                    self.name_after_key(property, node.has(Flags::COMPUTED));
                }
            }
            Class::Pair => {
                if let Some(key) = self.built_in(Field::Key) {
                    self.name_after(key);
                    self.lend(self.current(), Field::Value);
                }
            }
            Class::Attribute => {
                if let Some(value) = self.built_in(Field::Value) {
                    self.name_attribute_after(value);
                }
            }
            Class::Type => {
                if let Some(name) = self.built_in(Field::Name) {
                    self.name_after(name);
                }
            }
            Class::Assignment => {
                if let Some(left) = self.built_in(Field::Left) {
                    self.lend(left, Field::Right);
                }
            }
            Class::Branch => self.flag(Flags::ELSE_IF.when(node.field() == Field::Else)),
            Class::Case => {
                let pattern = self.built_in(Field::Pattern);
                let is_any = pattern.is_none_or(|it| self.get(it).kind() == Kind::Wildcard);
                self.flag(Flags::DEFAULT.when(is_any && self.built_in(Field::Condition).is_none()));
            }
            Class::Function
            | Class::Definition
            | Class::Parameter
            | Class::Binding
            | Class::Catch
            | Class::Pattern => self.complete_declaration(node.kind(), node.class()),
            _ if node.kind() == Kind::TypeParameter => {
                self.complete_declaration(node.kind(), node.class());
            }
            _ => {}
        }
    }

    fn complete_declaration(&mut self, kind: Kind, class: Class) {
        if let Some(name) = self.built_in(Field::Name) {
            let is_member = matches!(kind, Kind::MethodDefinition | Kind::FieldDefinition);
            if !is_member || self.language.members_in_scope {
                self.declare(name);
            }
            self.name_after(name);
        }
        self.flag(Flags::METHOD.when(kind == Kind::MethodDefinition));
        self.flag(Flags::INLINE.when(matches!(kind, Kind::Lambda | Kind::ClassExpression)));
        match class {
            Class::Function if self.built_in(Field::Body).is_none() => {
                self.set_class(Class::Signature);
            }
            Class::Catch => self.flag(Flags::DEFAULT.when(self.built_in(Field::Type).is_none())),
            Class::Binding => self.lend(self.current(), Field::Value),
            _ => {}
        }
    }

    fn lend(&mut self, holder: NodeId, field: Field) {
        if let Some(held) = self.built_in(field) {
            self.lend_name(holder, held);
        }
    }
}

#[inline]
fn with_stack(work: impl FnOnce()) {
    stacker::maybe_grow(STACK_BASE / 4, STACK_BASE * 4, work);
}
