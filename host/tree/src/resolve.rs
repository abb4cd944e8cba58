//! What a name refers to, through imports and aliases. No types are known.

use crate::binding::{Binding, Origin};
use crate::limits::{MAX_ALIAS_HOPS, MAX_NAME_SEGMENTS};
use crate::names::Imported;
use crate::scopes::{Declaration, Scopes};
use crate::{Class, Field, Flags, Kind, NodeId, Tree};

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
        self.grammar.simplify(&mut binding);
        binding
    }

    /// The string in `require("m")`, `await import("m")`, `__import__("m")` or `import_module("m")`.
    pub(crate) fn loaded_module(&self, id: NodeId) -> Option<NodeId> {
        let loaders = self.grammar.loaders();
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
        for _ in 0..MAX_NAME_SEGMENTS {
            let (object, property) = match self.node(root).class() {
                Class::Member => (self.child(root, Field::Object), self.value(root)),
                Class::Call => {
                    match (self.grammar.wrapped(self, root), self.grammar.reflected(self, root)) {
                        (Some(function), _) => {
                            root = self.parts.unwrapped(function);
                            continue;
                        }
                        (_, Some((object, name))) => (Some(object), self.value(name)),
                        _ => break,
                    }
                }
                _ => break,
            };
            let (Some(object), Some(property)) = (object, property) else {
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
        if self.grammar.is_receiver(name)
            || matches!(node.kind(), Kind::ThisExpression | Kind::Super)
        {
            return Binding::new(Origin::Local, name);
        }
        let namespace = self.grammar.looked_up_in(self, id);
        let declaration = match self.scopes().lookup(name, namespace, id) {
            // A declaration is outside the range that can see it, where that range starts after it.
            found if node.has(Flags::DECLARES) && !self.grammar.assignment_declares() => {
                found.filter(|found| found.name == id).unwrap_or(Declaration {
                    name: id,
                    fixed: found.is_none_or(|found| found.fixed),
                    assigned: None,
                })
            }
            _ if node.has(Flags::DECLARES) && self.parent_node(id).class() != Class::Assignment => {
                Declaration { name: id, fixed: true, assigned: None }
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
            Class::Import | Class::ImportedName => {
                self.grammar.imported(self, Imported { holder, name: declaration.name, used_at })
            }
            Class::Binding if declaration.fixed => {
                let keys = self.destructured_keys(declaration.name, holder)?;
                Some(keys.into_iter().rev().fold(
                    self.follow(declaration.assigned.or(self.child(holder, Field::Value))?, hops),
                    Binding::member,
                ))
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
                Kind::Property => keys.push(self.value(id)?),
                _ => return None,
            }
        }
        Some(keys)
    }

    fn yaml_anchor(&self, alias: NodeId) -> Option<NodeId> {
        let anchors = &self.parts.anchors;
        let index = anchors.binary_search_by_key(&alias, |&(alias, _)| alias).ok()?;
        Some(anchors[index].1)
    }

    pub(crate) fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| Scopes::new(self))
    }
}
