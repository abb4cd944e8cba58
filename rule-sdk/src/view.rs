//! Typed views of the classes that rules ask about most. Each dereferences to its [`Node`].

use std::ops::Deref;

use crate::{Class, Field, Flags, Node, Place, Span};

/// A [`Node`] known to be of some sort. A rule's function is called for the triggered nodes that
/// are of the sort that it takes.
pub trait View: Copy {
    /// The view of a node, if it is of this sort.
    fn of(node: Node) -> Option<Self>;
}

impl View for Node {
    fn of(node: Node) -> Option<Self> {
        Some(node)
    }
}

macro_rules! views {
    ($($(#[$doc:meta])* $view:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $view(Node);

        impl View for $view {
            fn of(node: Node) -> Option<Self> {
                node.is(Class::$view).then_some(Self(node))
            }
        }

        impl Deref for $view {
            type Target = Node;

            fn deref(&self) -> &Node {
                &self.0
            }
        }

        impl From<$view> for Place {
            fn from(view: $view) -> Self {
                view.0.into()
            }
        }
    )*};
}

views! {
    /// A call, a method call, `new`, or a tagged template.
    Call,
    /// A Rust macro invocation.
    Macro,
    /// `a.b`, `a[b]` or `a::b`.
    Member,
    /// A function, method, closure or lambda that has a body.
    Function,
    /// A decorator or a Rust attribute.
    Attribute,
    /// A reference to one other module. `require("m")` is a [`Call`].
    Import,
    /// A `catch` or `except` clause.
    Catch,
    /// An entry of an object, a keyword argument, or a JSX attribute.
    Pair,
}

impl Call {
    /// The last segment of the callee as written: `c` in `a.b.c()`. Empty if it has none.
    pub fn name(self) -> &'static str {
        self.value().unwrap_or_default()
    }

    /// What is called.
    pub fn callee(self) -> Node {
        required(self.0, Field::Callee)
    }

    /// What a method is called on: `a.b` in `a.b.c()`, or `a::b` in `a::b::c()`.
    pub fn receiver(self) -> Option<Node> {
        self.callee().without_casts().to().map(Member::object)
    }

    /// The positional arguments. [`Node::get`] finds a keyword argument.
    pub fn arguments(self) -> impl Iterator<Item = Node> + Clone {
        let all = self.0.children_in(Field::Argument);
        all.filter(|argument| !argument.is(Class::Pair))
    }

    /// One positional argument, counted from 0.
    pub fn argument(self, index: usize) -> Option<Node> {
        self.arguments().nth(index)
    }

    /// From the last segment of the callee to the end: `c(x)` in `a.b.c(x)`. In a long chain this
    /// is the part to [`show`](crate::Finding::show).
    pub fn tail(self) -> Span {
        let member = self.callee().to::<Member>();
        let first = member.map_or(self.0, Member::property);
        Span::new(first.span().start, self.span().end)
    }
}

impl Macro {
    /// The last segment of its path, without the `!`.
    pub fn name(self) -> &'static str {
        self.value().unwrap_or_default()
    }

    /// Its arguments: expressions where they parse, else tokens.
    pub fn arguments(self) -> impl Iterator<Item = Node> + Clone {
        self.0.children_in(Field::Argument)
    }
}

impl Member {
    /// The property's name, unless it is computed from something other than a string.
    pub fn name(self) -> Option<&'static str> {
        self.value()
    }

    /// `a` in `a.b`.
    pub fn object(self) -> Node {
        required(self.0, Field::Object)
    }

    /// `b` in `a.b`.
    pub fn property(self) -> Node {
        required(self.0, Field::Property)
    }
}

impl Function {
    /// Its own name, or that of the binding, pair or assignment that holds it.
    pub fn name(self) -> Option<&'static str> {
        self.value()
    }

    /// What to call it in a message: its name in backticks, or "this function".
    pub fn label(self) -> String {
        match self.name() {
            Some(name) => ["`", name, "`"].concat(),
            None => "this function".into(),
        }
    }

    /// Its parameters, without `self`, `cls` or `this`.
    pub fn parameters(self) -> impl Iterator<Item = Node> + Clone {
        let all = self.0.children_in(Field::Parameter);
        all.filter(|parameter| !parameter.has(Flags::RECEIVER))
    }

    /// The declared return type.
    pub fn return_type(self) -> Option<Node> {
        self.child(Field::Type)
    }

    /// A block or an expression.
    pub fn body(self) -> Node {
        required(self.0, Field::Body)
    }

    /// Its decorators or attributes.
    pub fn attributes(self) -> impl Iterator<Item = Attribute> + Clone {
        self.0.children().filter_map(Attribute::of)
    }

    /// The part to [`show`](crate::Finding::show) for a finding about all of it: its name, or if it
    /// has none, what precedes its body.
    pub fn head(self) -> Span {
        self.child(Field::Name).map_or_else(
            || {
                let head = Span::new(self.span().start, self.body().span().start);
                let length = head.text().trim_ascii_end().len() as u32;
                Span::new(head.start, head.start + length)
            },
            Node::span,
        )
    }
}

impl Attribute {
    /// The last segment of its path: `test` in `#[tokio::test]`.
    pub fn name(self) -> &'static str {
        self.value().unwrap_or_default()
    }

    /// What is in its parentheses, keyword arguments included.
    pub fn arguments(self) -> impl Iterator<Item = Node> + Clone {
        let content = self.child(Field::Value).unwrap_or(self.0);
        content.children_in(Field::Argument)
    }
}

impl Import {
    /// The module as written: `./a`, `a::b::c`, `..a`. None if it is computed.
    pub fn module(self) -> Option<&'static str> {
        self.value()
    }
}

impl Catch {
    /// The name that it gives the error, if it is a plain one.
    pub fn name(self) -> Option<&'static str> {
        self.value()
    }

    /// The exceptions that it names.
    pub fn caught(self) -> Option<Node> {
        self.child(Field::Type)
    }

    /// Its block.
    pub fn body(self) -> Node {
        required(self.0, Field::Body)
    }
}

impl Pair {
    /// The key's name or string, unless it is computed.
    pub fn key(self) -> Option<&'static str> {
        self.value()
    }

    /// The value under the key.
    pub fn content(self) -> Option<Node> {
        self.child(Field::Value)
    }
}

/// A child that its class always has. Should a later language lack it, the node stands in.
fn required(node: Node, field: Field) -> Node {
    node.child(field).unwrap_or(node)
}
