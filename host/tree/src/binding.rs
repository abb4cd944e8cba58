//! What a name resolves to.

use serde::Serialize;

use crate::NodeId;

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

impl Binding {
    pub(crate) fn new(origin: Origin, name: &str) -> Self {
        Self { origin, name: name.to_owned(), module: String::new(), declaration: None }
    }

    pub(crate) fn imported(module: &str) -> Self {
        let name = module.strip_prefix("node:").unwrap_or(module);
        Self { module: module.to_owned(), ..Self::new(Origin::Imported, name) }
    }

    pub(crate) fn member(mut self, property: &str) -> Self {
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
    pub(crate) fn unwrap_global(&mut self, origin: Origin, object: &str) -> bool {
        let through = self.origin == origin && self.name.starts_with(object);
        if through {
            self.name.drain(..object.len());
            self.module.clear();
            self.origin = Origin::Global;
        }
        through
    }
}
