//! Where a value is likely to have been made for a test or for documentation.

use std::cell::OnceCell;

use lmp_rule::prelude::*;

use crate::bytes::is_listed;

const FOLDERS: &str = "doc docs example examples sample samples fixtures testdata mocks";
/// Any part of a name after its first, as in `.env.example` and `config.sample.yaml`.
const ENDINGS: &str = "md mdx rst adoc example sample template dist snap test stories";

pub struct Samples {
    file: File,
    is_whole: bool,
    /// The literals in test code, and the docstrings, in order.
    parts: OnceCell<Vec<Span>>,
}

impl Samples {
    pub fn of(file: File) -> Self {
        let folders = file.path().strip_suffix(file.name()).unwrap_or_default();
        let is_whole = file.is_test()
            || folders.split('/').any(|folder| is_listed(FOLDERS, folder.as_bytes()))
            || file.name().split('.').skip(1).any(|part| is_listed(ENDINGS, part.as_bytes()));
        Self { file, is_whole, parts: OnceCell::new() }
    }

    pub fn hold(&self, span: Span) -> bool {
        if self.is_whole
            || matches!(
                self.file.language(),
                Language::Json | Language::Toml | Language::Yaml | Language::Text
            )
        {
            return self.is_whole;
        }
        let comment = Span::new(0, span.start + 1).comments().next_back();
        if let Some(comment) = comment.filter(|comment| span.start < comment.span().end) {
            return ["///", "//!", "/**"].iter().any(|start| comment.text().starts_with(start));
        }
        let parts = self.parts.get_or_init(|| self.find_parts());
        let before = &parts[..parts.partition_point(|part| part.start <= span.start)];
        before.last().is_some_and(|part| span.start < part.end)
    }

    fn find_parts(&self) -> Vec<Span> {
        let is_docstring = |node: &Node| {
            node.is(Class::String)
                && node.parent().is_some_and(|it| it.kind() == Kind::ExpressionStatement)
        };
        let mut parts: Vec<Span> = Vec::new();
        let literals = self.file.root().find(&[Class::String, Class::Template]);
        for span in literals.filter(|node| node.is_test() || is_docstring(node)).map(Node::span) {
            if parts.last().is_none_or(|last| last.end <= span.start) {
                parts.push(span);
            }
        }
        parts
    }
}
