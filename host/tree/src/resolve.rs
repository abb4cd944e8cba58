//! What a name refers to, through imports and aliases. No types are known.

use serde::Serialize;

use crate::limits::{MAX_ALIAS_HOPS, MAX_NAME_SEGMENTS};
use crate::scopes::{Declaration, Namespace, Scopes};
use crate::{Class, Field, Flags, Kind, Language, NodeId, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Declared nowhere in the file: a global, a built-in, a prelude or crate name.
    Global,
    Local,
    Imported,
    /// Not a name, such as the result of a call.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Binding {
    pub origin: Origin,
    /// The full name after following aliases, joined by `.` in every language.
    pub name: String,
    /// The module as the import spells it; empty unless imported.
    pub module: String,
    /// The identifier that declares the first segment, as it is written at the use.
    pub declaration: Option<NodeId>,
}

impl Tree {
    /// Resolves a name, a path or member chain, or the callee of a call, macro or attribute.
    pub fn resolve(&self, id: NodeId) -> Binding {
        let mut id = id;
        if self.node(id).class() == Class::Attribute {
            id = self.child(id, Field::Value).unwrap_or(id);
        }
        let part = match (self.node(id).kind(), self.node(id).class()) {
            (Kind::MetaList, _) | (_, Class::Call | Class::Macro) => self.child(id, Field::Callee),
            (_, Class::Type | Class::Element) => self.child(id, Field::Name),
            _ => None,
        };
        let mut binding = self.follow(part.unwrap_or(id), 0);
        if self.language() == Language::Python {
            binding.unwrap_global(Origin::Imported, "builtins.");
            binding.unwrap_global(Origin::Global, "__builtins__.");
        } else if self.language().is_ecmascript() {
            let objects = ["globalThis.", "window.", "self.", "global."];
            while objects.iter().any(|object| binding.unwrap_global(Origin::Global, object)) {}
        }
        binding
    }

    /// The string in `require("m")`, `await import("m")`, `__import__("m")` or `import_module("m")`.
    pub(crate) fn loaded_module(&self, id: NodeId) -> Option<NodeId> {
        let loaders: &[&str] = match self.language() {
            Language::Python => &["__import__", "import_module"],
            Language::Rust => &[],
            _ => &["require"],
        };
        let source = match self.node(id).class() {
            Class::Await => self.child(self.child(id, Field::Value)?, Field::Source),
            Class::Call if loaders.contains(&self.value(id)?) => self.child(id, Field::Argument),
            _ => None,
        };
        source.filter(|&source| self.node(source).class() == Class::String)
    }

    fn follow(&self, expression: NodeId, hops: u32) -> Binding {
        let mut properties = Vec::new();
        let mut root = self.parts.unwrapped(expression);
        while self.node(root).class() == Class::Member && properties.len() < MAX_NAME_SEGMENTS {
            let (Some(property), Some(object)) =
                (self.value(root), self.child(root, Field::Object))
            else {
                return Binding::new(Origin::Unknown, "");
            };
            properties.push(property);
            root = self.parts.unwrapped(object);
        }
        let binding = match self.node(root).class() {
            Class::Identifier => self.follow_name(root, hops),
            _ if self.node(root).kind() == Kind::Alias => Binding {
                declaration: self.yaml_anchor(root),
                ..Binding::new(Origin::Local, self.value(root).unwrap_or_default())
            },
            _ => match self.loaded_module(root).and_then(|source| self.value(source)) {
                Some(module) => Binding::imported(module),
                None => Binding::new(Origin::Unknown, ""),
            },
        };
        properties.into_iter().rev().fold(binding, Binding::member)
    }

    fn follow_name(&self, id: NodeId, hops: u32) -> Binding {
        let (node, name) = (self.node(id), self.value(id).unwrap_or_default());
        let is_member = matches!(node.field(), Field::Property | Field::Key)
            && !self.parent_node(id).has(Flags::COMPUTED);
        if is_member {
            return Binding::new(Origin::Unknown, "");
        }
        let is_self = self.language() == Language::Rust
            && matches!(name, "self" | "Self" | "super" | "crate");
        if is_self || matches!(node.kind(), Kind::ThisExpression | Kind::Super) {
            return Binding::new(Origin::Local, name);
        }
        let namespace = self.namespace(id);
        let declaration = match self.scopes().lookup(name, namespace, id) {
            // A declaration is outside the range that can see it, where that range starts after it.
            found if node.has(Flags::DECLARES) && self.language() != Language::Python => {
                Declaration { name: id, fixed: found.is_none_or(|found| found.fixed) }
            }
            _ if node.has(Flags::DECLARES) && self.parent_node(id).class() != Class::Assignment => {
                Declaration { name: id, fixed: true }
            }
            Some(declaration) => declaration,
            None => return Binding::new(Origin::Global, name),
        };
        let target =
            (hops < MAX_ALIAS_HOPS).then(|| self.target(declaration, id, hops + 1)).flatten();
        let binding = target.filter(|target| target.origin != Origin::Unknown);
        let binding = binding.unwrap_or_else(|| Binding::new(Origin::Local, name));
        Binding { declaration: Some(declaration.name), ..binding }
    }

    /// What a declaration imports, or is an alias of.
    fn target(&self, declaration: Declaration, used_at: NodeId, hops: u32) -> Option<Binding> {
        let holder = self.scopes().holder(declaration.name);
        match self.node(holder).class() {
            Class::ImportedName => {
                let module = Binding::imported(self.value(self.node(holder).parent)?);
                Some(match self.value(holder)? {
                    "default" | "*" if self.language().is_ecmascript() => module,
                    name => module.member(name),
                })
            }
            Class::Import if self.language() == Language::Rust => self.rust_import(holder, used_at),
            Class::Import => {
                let mut binding = Binding::imported(self.value(holder)?);
                // `import a.b` declares `a`, where `import a.b as c` declares the whole.
                if self.span(declaration.name).start == self.span(holder).start {
                    binding.name = self.value(declaration.name)?.to_owned();
                }
                Some(binding)
            }
            Class::Binding if declaration.fixed => {
                let keys = self.destructured_keys(declaration.name, holder)?;
                Some(
                    keys.into_iter().rev().fold(
                        self.follow(self.child(holder, Field::Value)?, hops),
                        Binding::member,
                    ),
                )
            }
            Class::Assignment
                if declaration.fixed
                    && declaration.name == holder + 1
                    && self.value(holder) == Some("=") =>
            {
                Some(self.follow(self.child(holder, Field::Right)?, hops))
            }
            _ => None,
        }
    }

    /// The keys that lead from a binding's value to one of its names, innermost first.
    fn destructured_keys(&self, name: NodeId, holder: NodeId) -> Option<Vec<&str>> {
        let mut keys = Vec::new();
        for id in self.ancestry(name).skip(1).take_while(|&id| id != holder) {
            match self.node(id).kind() {
                Kind::ObjectPattern | Kind::AssignmentPattern => {}
                Kind::Property if self.language().is_ecmascript() => keys.push(self.value(id)?),
                _ => return None,
            }
        }
        Some(keys)
    }

    fn rust_import(&self, import: NodeId, used_at: NodeId) -> Option<Binding> {
        let path = self.value(import)?;
        let (first, rest) = path.split_once("::").unwrap_or((path, ""));
        // After `use anyhow::anyhow`, `anyhow::Result` still starts at the crate.
        if self.value(used_at) == Some(first)
            && self.parent_node(used_at).kind() == Kind::Path
            && !rest.is_empty()
        {
            return Some(Binding::new(Origin::Global, first));
        }
        // In `use std::thread; use thread::sleep`, one import goes on from another.
        let earlier = self
            .scopes()
            .lookup(first, Namespace::Type, import)
            .map(|found| self.node(found.name).parent);
        let earlier = earlier.filter(|&earlier| self.node(earlier).class() == Class::Import);
        let start = earlier
            .and_then(|earlier| self.value(earlier))
            .filter(|start| start.split("::").next() != Some(first));
        let mut name = start.unwrap_or(first).to_owned();
        if !rest.is_empty() {
            name = format!("{name}::{rest}");
        }
        Some(Binding {
            module: path.to_owned(),
            ..Binding::new(Origin::Imported, &name.replace("::", "."))
        })
    }

    fn namespace(&self, id: NodeId) -> Namespace {
        match (self.parent_node(id).kind(), self.node(id).field()) {
            _ if self.language() == Language::Python => Namespace::Value,
            (Kind::MacroCall, Field::Callee) | (Kind::Attribute, _) | (Kind::MetaList, _) => {
                Namespace::Macro
            }
            (Kind::TSTypeReference | Kind::TypeReference | Kind::Path, _) | (_, Field::Type) => {
                Namespace::Type
            }
            _ => Namespace::Value,
        }
    }

    fn yaml_anchor(&self, alias: NodeId) -> Option<NodeId> {
        let anchors = &self.parts.anchors;
        let index = anchors.binary_search_by_key(&alias, |&(alias, _)| alias).ok()?;
        Some(anchors[index].1)
    }

    fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::new(self))
    }
}

impl Binding {
    fn new(origin: Origin, name: &str) -> Self {
        Self { origin, name: name.to_owned(), module: String::new(), declaration: None }
    }

    fn imported(module: &str) -> Self {
        let name = module.strip_prefix("node:").unwrap_or(module);
        Self { module: module.to_owned(), ..Self::new(Origin::Imported, name) }
    }

    fn member(mut self, property: &str) -> Self {
        if self.origin != Origin::Unknown {
            // Python's `from . import a` names `.a`.
            if !self.name.ends_with('.') {
                self.name.push('.');
            }
            self.name.push_str(property);
        }
        self
    }

    /// Makes a plain global of a name that is reached through the global object.
    fn unwrap_global(&mut self, origin: Origin, object: &str) -> bool {
        let through = self.origin == origin && self.name.starts_with(object);
        if through {
            self.name.drain(..object.len());
            self.module.clear();
            self.origin = Origin::Global;
        }
        through
    }
}
