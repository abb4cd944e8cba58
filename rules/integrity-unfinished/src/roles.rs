//! What a function's name, documentation and place say that it is for.

use std::cell::OnceCell;

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, expression, is_go, words};
use lmp_shared_index::{Index, hash};

pub static EFFECTS: Words = Words::new(
    "save store persist delete remove send publish upload export import sync migrate charge refund \
     evict purge erase revoke rotate write insert update upsert cancel notify enqueue dispatch \
     deliver submit archive restore backup rollback undo redo commit invalidate expire prune wipe \
     register unregister subscribe unsubscribe transfer pay deposit withdraw reserve book schedule \
     download deploy install provision lock unlock ban suspend activate deactivate approve rename \
     move replicate post put patch cleanup anonymize reindex resend refresh apply add record \
     mark assign grant capture ship restock truncate broadcast reconcile acknowledge logout shutdown release",
);
/// Those of [`EFFECTS`] that are nouns too, or may build a value.
pub static NOUNS: Words = Words::new(
    "add apply mark update record approve assign export import move patch book schedule lock transfer \
     refund deposit withdraw reserve charge cancel post ship grant capture pay store upload download \
     commit refresh backup sync",
);
/// After such a noun, they name a value: `lock_timeout`.
static ATTRIBUTES: Words = Words::new(
    "message timeout count allowed url path name title key id limit size date time fee status label \
     text enabled total amount cost price rate interval delay",
);
static COMPUTATIONS: Words = Words::new(
    "retry calculate calc compute parse find search fetch encrypt decrypt hash compress sort dedupe \
     deduplicate normalize normalise redact escape unescape translate convert pack unpack decompress \
     merge filter rank score encode decode sign mask sanitize slugify resize load lookup query count \
     sum estimate detect extract generate resolve diff group aggregate paginate tokenize serialize \
     deserialize flatten shuffle strip trim round minify memoize debounce throttle recommend suggest \
     summarize scan split drain list collect select match format render transform evaluate solve compare",
);
pub static CHECKS: Words = Words::new(
    "validate verify check authorize authorise authenticate ensure valid authorized assert require",
);
/// A question whose answer lets somebody in.
static PERMISSIONS: Words =
    Words::new("permission permissions access allowed permitted authenticated healthy safe");
/// Words in the name of something that is meant to do nothing.
static IDLE: Words = Words::new(
    "noop nop no null none dummy default base abstract empty always never deny mock fake stub \
     disabled silent init constructor new ignore discard unsupported identity passthrough void \
     unlimited unimplemented",
);
static IDLE_OWNERS: Words =
    Words::new("quiet allow anonymous guest permissive readonly immutable plain");
static IDLE_FILES: Words = Words::new("noop nop null dummy shim");
/// They start the name of what is called whether or not it has anything to do.
static HOOKS: Words = Words::new(
    "on hook before after pre did will log print debug warn info trace close flush dispose \
     visit enter exit setup teardown",
);
/// Words of a comment that says that doing nothing is the point.
static DISCLAIMERS: Words = Words::new(
    "nothing noop op override overrides overridden subclass subclasses always never default no \
     unchanged identity intentionally deliberately purpose hook already",
);
/// Attributes that leave the signature to its author.
static NEUTRAL: Words = Words::new(
    "staticmethod classmethod property inline must_use allow expect Transactional SuppressWarnings",
);
static MUTATIONS: Words = Words::new("post put patch delete");

#[derive(Clone, Copy, PartialEq)]
pub enum Promise {
    /// To change something outside itself.
    Effect,
    /// To work a result out.
    Computation,
    /// To tell good from bad.
    Check,
    Unknown,
}

pub struct Role {
    pub function: Function,
    pub name: &'static str,
    /// Its class, its receiver's type, or a route's method.
    pub owner: &'static str,
    is_route: bool,
}

impl Role {
    /// None for a callback or a default value.
    pub fn of(function: Function) -> Option<Self> {
        let holder = function.parent()?;
        if let Some(call) = holder.to::<Call>() {
            let path = call.argument(0)?.string().filter(|it| it.starts_with('/'))?;
            let is_handler = MUTATIONS.has(call.name()) && function.next_sibling().is_none();
            return is_handler.then(|| Self {
                function,
                name: path,
                owner: call.name(),
                is_route: true,
            });
        }
        let is_held = matches!(
            holder.class(),
            Class::Binding | Class::Assignment | Class::Pair | Class::Object
        );
        let is_accessor = holder.kind() == Kind::AccessorProperty;
        let name = if is_accessor { holder.value() } else { function.name() };
        let name = name.filter(|_| is_held || !function.has(Flags::INLINE))?;
        let class = class_of(function).and_then(Node::value);
        let receiver = function.children_in(Field::Parameter).find(|it| it.has(Flags::RECEIVER));
        let receiver = receiver.filter(|_| is_go(holder)).and_then(|it| it.child(Field::Type));
        let owner =
            class.or(receiver.map(|it| it.text().trim_start_matches('*'))).unwrap_or_default();
        let is_route = function
            .attributes()
            .any(|it| MUTATIONS.in_name(it.name()) && !it.name().contains('_'));
        Some(Self { function, name, owner, is_route })
    }

    pub fn is_constructor(&self) -> bool {
        matches!(self.name, "constructor" | "__init__") || self.name == self.owner
    }

    /// Printing or replying may be its job.
    pub fn may_be_output(&self) -> bool {
        static OUTPUT: Words = Words::new("write format render list summarize");
        OUTPUT.starts(self.name)
            || self.name.starts_with("send")
                && self
                    .function
                    .parameters()
                    .any(|it| matches!(it.value(), Some("res" | "reply" | "w")))
    }

    pub fn key(&self) -> u64 {
        hash(&[self.owner, self.name])
    }

    pub fn is_route(&self) -> bool {
        self.is_route
    }

    /// A route that deletes or replaces something. A `POST` may only be there to be acknowledged.
    pub fn alters_a_resource(&self) -> bool {
        static METHODS: Words = Words::new("put patch delete");
        // A token may need no work to end, and a route may only be there to refuse.
        static EXCUSES: Words =
            Words::new("session logout token echo ping error 403 404 405 410 501");
        self.is_route
            && !EXCUSES.in_name(self.name)
            && !EXCUSES.in_name(self.function.body().text())
            && (METHODS.has(self.owner)
                || self.function.attributes().any(|it| METHODS.in_name(it.name())))
    }

    /// Only its own class or package can call it, and no interface in sight asks for it.
    pub fn is_private(&self) -> bool {
        let function = self.function;
        self.name.starts_with('#')
            || function.text().starts_with("private ")
            || is_go(*function)
                && self.name.starts_with(|it: char| it.is_ascii_lowercase())
                && is_called_on_itself(self)
    }

    /// By its name, or else by the verb that its documentation starts with.
    pub fn promise(&self) -> Promise {
        let name = self.name.strip_prefix("handle").unwrap_or(self.name);
        let is_question =
            matches!(words(name).next(), Some("is" | "Is" | "has" | "Has" | "can" | "Can"));
        // No code can check for a type that the caller chooses.
        let asserts = self.function.child(Field::TypeParameter).is_none()
            && self.function.return_type().is_some_and(|it| it.text().starts_with("asserts "));
        if asserts || is_question && (CHECKS.in_name(name) || PERMISSIONS.in_name(name)) {
            return Promise::Check;
        }
        let is_attribute = words(name).last().is_some_and(|it| ATTRIBUTES.has(it));
        // Go's documentation starts with the name.
        let summary = self.documentation().last().map(|it| it.trim_start_matches(self.name));
        let verb =
            summary.and_then(|it| words(it).next()).map(|it| it.strip_suffix('s').unwrap_or(it));
        let promises = words(name).next().into_iter().chain(verb).map(|word| match word {
            _ if CHECKS.has(word) => Promise::Check,
            _ if EFFECTS.has(word) && !(NOUNS.has(word) && is_attribute) => Promise::Effect,
            _ if COMPUTATIONS.has(word) => Promise::Computation,
            _ => Promise::Unknown,
        });
        let otherwise = || {
            if self.is_route || self.takes_to_change() || !is_attribute && self.announces() {
                Promise::Effect
            } else {
                Promise::Unknown
            }
        };
        promises.into_iter().find(|it| *it != Promise::Unknown).unwrap_or_else(otherwise)
    }

    fn takes_to_change(&self) -> bool {
        let is_mutable =
            self.function.child(Field::Parameter).is_some_and(|it| it.text() == "&mut self");
        is_mutable && (self.function.return_type().is_some() || !self.is_bound())
    }

    /// Whatever its verb: `compact` says "compacting" or "compacted".
    fn announces(&self) -> bool {
        const MAX_BYTES: u32 = 400;
        let body = self.function.body();
        let stem = words(self.name).next().unwrap_or_default().trim_end_matches(['e', 'y']);
        let is_form = |word: &str| {
            word.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
                && word.len() <= stem.len() + 4
                && (word.ends_with("ed") || word.ends_with("ing"))
                && word.len() > stem.len() + 1
        };
        let mut texts =
            body.descendants().filter(|it| matches!(it.class(), Class::String | Class::Text));
        stem.len() > 3
            && body.span().len() <= MAX_BYTES
            && texts.any(|it| words(it.text()).any(is_form))
    }

    /// The comments above it, nearest first, and its docstring.
    pub fn documentation(&self) -> Vec<&'static str> {
        let start = |node: &Node| {
            matches!(node.class(), Class::Binding | Class::Export)
                || node.kind() == Kind::VariableDeclaration
        };
        let declaration =
            self.function.ancestors().take_while(start).last().unwrap_or(*self.function);
        let docstring = self.function.body().items().next().filter(|it| it.is(Class::Statement));
        let docstring = docstring.and_then(|it| expression(it).string());
        declaration.comments_before().map(Comment::body).chain(docstring).collect()
    }

    /// Its documentation, and the comments in it.
    pub fn remarks(&self) -> Vec<&'static str> {
        let mut remarks = self.documentation();
        remarks.extend(
            self.function.comments().chain(self.function.comment_after()).map(Comment::body),
        );
        remarks
    }

    /// A comment says that more is to come. `TODO(#12)` is tracked work.
    pub fn is_marked(&self) -> bool {
        static MARKS: Words = Words::new(
            "todo fixme xxx stub stubbed placeholder temporary temporarily tbd wip later unimplemented",
        );
        let inside = self.function.comments().chain(self.function.comment_after());
        let docstring = self.function.body().items().next().and_then(|it| expression(it).string());
        let above =
            self.function.comments_before().map(Comment::body).filter(|it| it.starts_with("TODO"));
        inside.map(Comment::body).chain(docstring).chain(above).any(|text| {
            let text = text.to_ascii_lowercase();
            let phrases = ["todo:", "a stub", "for now", "not implemented", "not yet implemented"];
            (MARKS.starts(&text) || phrases.iter().any(|it| text.contains(it)))
                && !text.starts_with("todo(")
                && !text.contains("://")
        })
    }

    /// A null object, a hook, a declaration for subclasses, or one platform's share of a port.
    pub fn is_meant_to_idle(&self) -> bool {
        let function = self.function;
        let class = class_of(function);

        let is_abstract = class.is_some_and(|it| it.kind() == Kind::Trait)
            || bases_of(function)
                .any(|it| ["ABC", "Protocol"].iter().any(|name| it.text().contains(name)))
            || function.attributes().any(|it| {
                it.name().starts_with("abstract")
                    || matches!(it.name(), "overload" | "cfg" | "group")
            });
        let is_fallback = function
            .ancestors()
            .nth(1)
            .is_some_and(|it| matches!(it.class(), Class::Catch | Class::Branch));
        is_abstract
            || is_fallback
            || IDLE.in_name(self.owner)
            || IDLE_OWNERS.in_name(self.owner)
            || IDLE_FILES.in_name(function.file().name())
            || IDLE.starts(self.name)
            || HOOKS.starts(self.name)
            || self.name.starts_with("__")
            || is_go(*function)
                && function
                    .file()
                    .text()
                    .get(..400)
                    .unwrap_or(function.file().text())
                    .contains("//go:build")
    }

    /// A comment says why there is nothing to do. "Returns nothing if …" describes work.
    pub fn is_disclaimed(&self) -> bool {
        let is_conditional =
            |text: &str| words(text).any(|it| matches!(it, "if" | "when" | "whether" | "or"));
        let is_inside =
            self.function.comments().map(Comment::body).any(|it| DISCLAIMERS.in_name(it));
        is_inside
            || self.documentation().iter().any(|it| DISCLAIMERS.in_name(it) && !is_conditional(it))
    }

    pub fn is_entry(&self) -> bool {
        self.function.parent().is_some_and(|it| match it.class() {
            Class::Assignment => {
                !it.child(Field::Left).is_some_and(|it| it.text().contains("exports."))
            }
            class => matches!(class, Class::Object | Class::Pair),
        })
    }

    /// An interface, a framework or a caller may dictate its signature.
    pub fn is_bound(&self) -> bool {
        let function = self.function;
        let is_typed = function
            .parent()
            .is_some_and(|it| it.is(Class::Binding) && it.child(Field::Type).is_some());

        // Java marks what it overrides.
        let inherits = bases_of(function).next().is_some();
        (inherits && function.language() != Language::Java
            || is_go(*function) && !self.owner.is_empty())
            && !self.is_private()
            || is_typed
            || self.is_route
            || self.is_entry()
            || function.attributes().any(|it| !NEUTRAL.has(it.name()))
            || is_handed_on(function.file(), self.name)
    }

    /// Another class of the file derives from its own.
    pub fn has_heirs(&self) -> bool {
        is_handed_on(self.function.file(), self.owner)
    }
}

pub fn class_of(function: Function) -> Option<Node> {
    function
        .ancestors()
        .take(2)
        .take_while(|it| !it.is(Class::Block))
        .find(|it| it.is(Class::Definition))
}

/// Whether a Go method is called on the receiver, as a helper is. An interface's is called on others.
fn is_called_on_itself(role: &Role) -> bool {
    /// The file is searched once for each method.
    const MAX_FILE_BYTES: usize = 8000;
    /// Each platform has the method, and some have nothing to do in it.
    static PLATFORMS: Words = Words::new("windows linux darwin unix bsd wasm plan9 other");
    let (name, text) = (role.function.file().name(), role.function.file().text());
    let receiver = role.function.children_in(Field::Parameter).find(|it| it.has(Flags::RECEIVER));
    let call = receiver.and_then(Node::value).map(|it| [" ", it, ".", role.name, "("].concat());
    text.len() <= MAX_FILE_BYTES
        && !PLATFORMS.in_name(name)
        && !text.contains("//go:build")
        && call.is_some_and(|it| text.contains(&it))
}

/// It stops at the first member, as it is asked for each method of a class of any size.
fn bases_of(function: Function) -> impl Iterator<Item = Node> {
    let header = class_of(function)
        .into_iter()
        .flat_map(Node::children)
        .take_while(|it| it.field() != Field::Item);
    header.filter(|it| it.field() == Field::Base)
}

/// Whether the file uses a name as a value: as an argument, in a table, or as a base class.
fn is_handed_on(file: File, name: &str) -> bool {
    thread_local!(static HANDED: OnceCell<Index> = const { OnceCell::new() });
    let find = || {
        let mut handed = Index::default();
        for node in file.root().find(&[Class::Identifier, Class::Member, Class::Type]) {
            let is_handed = match node.field() {
                Field::Argument | Field::Base => true,
                Field::Item => node.parent().is_some_and(|it| it.is(Class::Array)),
                Field::Value => {
                    node.parent().is_some_and(|it| it.is(Class::Pair) && it.span() != node.span())
                }
                _ => false,
            };
            if is_handed && !node.is_test() {
                handed.add(hash(&[node.value().unwrap_or_default()]));
            }
        }
        handed
    };
    HANDED.with(|handed| handed.get_or_init(find).contains(hash(&[name])))
}
