//! The types generated from `rule.wit`, and their conversions to and from the public ones.

use crate::limits::{MESSAGE_BYTES, RELATED};
use crate::log::clip;

mod generated {
    wasmtime::component::bindgen!({ path: "wit", world: "rule" });
}

pub use generated::lmp::rule::context::Entry;
pub use generated::lmp::rule::report::Edit;
pub use generated::lmp::rule::snippet::{Parsed, SyntaxError};
pub use generated::lmp::rule::tree::{Binding, Origin};
pub use generated::lmp::rule::types::{
    Change, ChangedFile, Description, File, Finding, Marks, Plan, Side, Span, Trigger, Version,
};

/// About the size of an empty related place. Fuel depends on it, so it is not this platform's.
const RELATED_OVERHEAD: usize = 64;

impl Finding {
    /// The memory that keeping this finding takes.
    pub fn weight(&self) -> usize {
        let optional = [&self.observed, &self.expected, &self.remediation, &self.key];
        let related = self.related.iter().map(|related| {
            RELATED_OVERHEAD + related.message.len() + related.path.as_ref().map_or(0, String::len)
        });
        self.message.len()
            + optional.into_iter().flatten().map(String::len).sum::<usize>()
            + related.sum::<usize>()
    }
}

impl From<Finding> for crate::Finding {
    fn from(finding: Finding) -> Self {
        let prose = |text| clip(text, MESSAGE_BYTES);
        let related = finding.related.into_iter().take(RELATED).map(|related| crate::Related {
            path: related.path,
            span: related.span.into(),
            message: prose(related.message),
        });
        Self {
            node: finding.node,
            span: finding.span.map(Into::into),
            message: prose(finding.message),
            // Left whole: a secret in it must still be recognisable when it is masked.
            observed: finding.observed,
            expected: finding.expected.map(prose),
            remediation: finding.remediation.map(prose),
            related: related.collect(),
            key: finding.key,
            measure: finding.measure,
            fix: None,
            marks: crate::Marks {
                sensitive: finding.marks.contains(Marks::SENSITIVE),
                needs_approval: finding.marks.contains(Marks::NEEDS_APPROVAL),
                uncertain: finding.marks.contains(Marks::UNCERTAIN),
            },
        }
    }
}

impl From<Span> for lmp_tree::Span {
    fn from(Span { start, end }: Span) -> Self {
        Self { start, end }
    }
}

impl From<lmp_tree::Span> for Span {
    fn from(lmp_tree::Span { start, end }: lmp_tree::Span) -> Self {
        Self { start, end }
    }
}

impl From<Side> for crate::Side {
    fn from(side: Side) -> Self {
        match side {
            Side::Base => Self::Base,
            Side::Head => Self::Head,
        }
    }
}

impl From<Description> for crate::Description {
    fn from(Description { id, docs, options_schema }: Description) -> Self {
        Self { id, docs, options_schema }
    }
}

impl From<Plan> for crate::Plan {
    fn from(Plan { triggers, change, needs_base, context }: Plan) -> Self {
        let triggers = triggers.into_iter().map(Into::into).collect();
        Self { triggers, change, needs_base, context }
    }
}

impl From<Trigger> for crate::Trigger {
    fn from(trigger: Trigger) -> Self {
        Self {
            languages: trigger.languages,
            paths: trigger.paths,
            text: trigger.text,
            kinds: trigger.kinds,
            classes: trigger.classes,
            names: trigger.names,
            with_flags: trigger.with_flags,
            without_flags: trigger.without_flags,
            min_lines: trigger.min_lines,
            inside: trigger.inside,
            min_inside: trigger.min_inside,
        }
    }
}

impl From<&crate::Version> for Version {
    fn from(version: &crate::Version) -> Self {
        let crate::Version { path, language, test, analysed, facts } = version.clone();
        Self { path, language, test, analysed, facts }
    }
}

impl From<crate::Stat> for Entry {
    fn from(crate::Stat { kind, size, sha256 }: crate::Stat) -> Self {
        Self { kind: kind.to_owned(), size, sha256 }
    }
}

impl From<&crate::Change> for Change {
    fn from(change: &crate::Change) -> Self {
        let files = change.files.iter().map(|file| ChangedFile {
            base: file.base.as_ref().map(Into::into),
            head: file.head.as_ref().map(Into::into),
        });
        Self { has_base: change.has_base, files: files.collect() }
    }
}

impl From<&lmp_tree::Tree> for File {
    fn from(tree: &lmp_tree::Tree) -> Self {
        Self {
            path: tree.path().to_owned(),
            language: tree.language().name().to_owned(),
            test: tree.is_test(),
            length: tree.source().len() as u32,
            nodes: tree.len() as u32,
        }
    }
}

impl From<lmp_tree::Binding> for Binding {
    fn from(binding: lmp_tree::Binding) -> Self {
        Self {
            origin: match binding.origin {
                lmp_tree::Origin::Global => Origin::Global,
                lmp_tree::Origin::Local => Origin::Local,
                lmp_tree::Origin::Imported => Origin::Imported,
                lmp_tree::Origin::Unknown => Origin::Unknown,
            },
            name: binding.name,
            module: binding.module,
            declaration: binding.declaration,
        }
    }
}
