//! The generated bindings to the host.

#![allow(missing_docs, clippy::too_many_arguments)]

wit_bindgen::generate!({
    path: "wit/rule.wit",
    world: "rule",
    pub_export_macro: true,
    export_macro_name: "export_rule",
});

pub(crate) use self::lmp::rule::{context, report, snippet, tree, types};
