//! A node of the file's tree, and the ways from it to others.

use std::iter;

use crate::bindings::tree;
use crate::{Class, Comment, Field, File, Flags, Kind, Language, Pair, Span, View, store};

/// A node of the file being checked. Nodes compare by their order in the tree.
///
/// `lmp tree FILE` prints a file's nodes, and `docs/trees.md` lists each class's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(crate) u32);

/// What a node is.
impl Node {
    /// What it means, in terms that every language shares.
    pub fn class(self) -> Class {
        Class(store::words(self.0)[1] as u8)
    }

    /// The construct as its language names it.
    pub fn kind(self) -> Kind {
        Kind(store::words(self.0)[0] as u16)
    }

    /// Its place in its parent.
    pub fn field(self) -> Field {
        Field((store::words(self.0)[0] >> 16) as u16)
    }

    /// Whether it has this class.
    pub fn is(self, class: Class) -> bool {
        self.class() == class
    }

    /// Whether it has all of these flags.
    pub fn has(self, flags: Flags) -> bool {
        Flags(store::words(self.0)[1] >> 8).contains(flags)
    }

    /// Whether it is test code.
    pub fn is_test(self) -> bool {
        self.has(Flags::TEST)
    }

    /// The node as a [`Call`](crate::Call) or another view, if it is one.
    pub fn to<V: View>(self) -> Option<V> {
        V::of(self)
    }

    /// A name, an operator, or a literal's decoded value.
    pub fn value(self) -> Option<&'static str> {
        store::value(self.0)
    }

    /// A hash of it and its descendants, without layout, comments, quotes or parentheses.
    pub fn shape(self) -> u64 {
        tree::shape(self.0, false)
    }

    /// Like [`shape`](Self::shape), but the names that its function declares count only by their
    /// order.
    pub fn anonymous_shape(self) -> u64 {
        tree::shape(self.0, true)
    }
}

/// Where it is.
impl Node {
    /// The file that it is in.
    pub fn file(self) -> File {
        File(())
    }

    /// The language of its file.
    pub fn language(self) -> Language {
        self.file().language()
    }

    /// Its bytes in the file.
    pub fn span(self) -> Span {
        let words = store::words(self.0);
        Span::new(words[4], words[5])
    }

    /// Its source text.
    pub fn text(self) -> &'static str {
        self.span().text()
    }

    /// The comments within it.
    pub fn comments(self) -> impl DoubleEndedIterator<Item = Comment> + Clone {
        self.span().comments()
    }

    /// The run of comments that only space separates from its start, nearest first.
    pub fn comments_before(self) -> impl Iterator<Item = Comment> {
        let mut start = self.span().start;
        let earlier = Span::new(0, start).comments().rev();
        earlier.take_while(move |comment| {
            let gap = Span::new(comment.span().end, start);
            start = comment.span().start;
            gap.text().trim_ascii().is_empty()
        })
    }

    /// The comment that follows it on its last line.
    pub fn comment_after(self) -> Option<Comment> {
        let span = self.span();
        let next = Span::new(span.end, u32::MAX).comments().next()?;
        (next.span().line() == span.end_line()).then_some(next)
    }
}

/// The nodes around it.
impl Node {
    /// None for the root.
    pub fn parent(self) -> Option<Self> {
        (self.0 != 0).then(|| Self(store::words(self.0)[2]))
    }

    /// Its parent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        iter::successors(self.parent(), |node| node.parent())
    }

    /// The nearest ancestor that is a `V`.
    pub fn enclosing<V: View>(self) -> Option<V> {
        self.ancestors().find_map(V::of)
    }

    /// Its children, in order.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.0 + 1, self.end());
        iter::from_fn(move || {
            let child = (next < end).then_some(Self(next))?;
            next = child.end();
            Some(child)
        })
    }

    /// Its children in one field.
    pub fn children_in(self, field: Field) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.field() == field)
    }

    /// Its first child in one field.
    pub fn child(self, field: Field) -> Option<Self> {
        self.children_in(field).next()
    }

    /// The statements of a block, the elements of an array, the members of a class, and so on.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children_in(Field::Item)
    }

    /// The next child of its parent.
    pub fn next_sibling(self) -> Option<Self> {
        (self.end() < self.parent()?.end()).then(|| Self(self.end()))
    }

    /// The previous child of its parent.
    pub fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent()?;
        let mut node = Self(self.0 - 1);
        while node != parent && node.parent()? != parent {
            node = node.parent()?;
        }
        (node != parent).then_some(node)
    }

    /// Every node below it, in order. [`find`](Self::find) is cheaper where classes will do.
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone {
        (self.0 + 1..self.end()).map(Self)
    }

    /// The nodes below it that have one of these classes, in order.
    pub fn find(self, classes: &[Class]) -> impl Iterator<Item = Self> + Clone + use<> {
        let numbers: Vec<u8> = classes.iter().map(|class| class.0).collect();
        tree::find(self.0, &numbers).into_iter().map(Self)
    }

    /// Like [`find`](Self::find), but leaves out what lies within a function below this node.
    pub fn find_outside_functions(self, classes: &[Class]) -> impl Iterator<Item = Self> + use<> {
        let keep_functions = classes.contains(&Class::Function);
        let mut resume = 0;
        let found = self.find(&[classes, &[Class::Function]].concat());
        found.filter(move |node| {
            if node.0 < resume {
                return false;
            }
            if node.is(Class::Function) {
                resume = node.end();
                return keep_functions;
            }
            true
        })
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        (self.0..self.end()).contains(&other.0)
    }

    /// The expression under any `as`, `satisfies` or `!`.
    pub fn without_casts(self) -> Self {
        let mut node = self;
        while node.is(Class::Cast)
            && let Some(inner) = node.child(Field::Value)
        {
            node = inner;
        }
        node
    }

    fn end(self) -> u32 {
        store::words(self.0)[3]
    }
}

/// Literals and data, in source files and manifests alike.
impl Node {
    /// The decoded text of a string literal.
    pub fn string(self) -> Option<&'static str> {
        self.value_if(Class::String)
    }

    /// The value of a number literal that is whole and not negative.
    pub fn whole_number(self) -> Option<u64> {
        self.value_if(Class::Number)?.parse().ok()
    }

    /// The value of a boolean literal.
    pub fn boolean(self) -> Option<bool> {
        self.value_if(Class::Boolean).map(|value| value == "true")
    }

    /// The entries of an object, or the keyword arguments of a call.
    pub fn pairs(self) -> impl Iterator<Item = Pair> + Clone {
        self.children().filter_map(Pair::of)
    }

    /// The value under a key of an object, or of a call's keyword argument. Of duplicates, the last.
    pub fn get(self, key: &str) -> Option<Self> {
        let matching = self.pairs().filter(|pair| pair.key() == Some(key));
        matching.last()?.content()
    }

    /// [`get`](Self::get), through nested objects.
    pub fn lookup(self, keys: &[&str]) -> Option<Self> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    fn value_if(self, class: Class) -> Option<&'static str> {
        self.is(class).then(|| self.value()).flatten()
    }
}

/// Names.
impl Node {
    /// What an identifier or a member chain refers to; for a call, a macro or an attribute, what
    /// its callee does. This follows imports and constant aliases, and knows nothing of types.
    pub fn resolve(self) -> Binding {
        let binding = tree::resolve(self.0);
        Binding {
            origin: match binding.origin {
                tree::Origin::Global => Origin::Global,
                tree::Origin::Local => Origin::Local,
                tree::Origin::Imported => Origin::Imported,
                tree::Origin::Unknown => Origin::Unknown,
            },
            name: binding.name,
            module: binding.module,
            declaration: binding.declaration.map(Self),
        }
    }

    /// Whether it names a global itself: `eval` or `globalThis.eval`, but neither `model.eval` nor
    /// an `eval` that the file declares.
    pub fn is_global(self) -> bool {
        let binding = self.resolve();
        binding.origin == Origin::Global && !binding.name.as_bytes().contains(&b'.')
    }

    /// The full name of what it refers to outside this file, whether global or imported:
    /// `console.log`, `child_process.exec`, `std.thread.sleep`.
    pub fn external_name(self) -> Option<String> {
        let binding = self.resolve();
        matches!(binding.origin, Origin::Global | Origin::Imported).then_some(binding.name)
    }
}

/// What a name refers to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Binding {
    /// Where its first segment comes from.
    pub origin: Origin,
    /// The full name after following aliases, joined by `.` in every language.
    pub name: String,
    /// The module as the import spells it; empty unless imported.
    pub module: String,
    /// Where its first segment is declared.
    pub declaration: Option<Node>,
}

/// Where a name comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Declared nowhere in the file: a global, a built-in, a prelude or crate name.
    Global,
    /// Declared in the file.
    Local,
    /// Taken from another module.
    Imported,
    /// Not a name, such as the result of a call.
    Unknown,
}
