//! `lmp-allow RULE: reason` comments, and the code that each one covers.

use std::cell::LazyCell;

use memchr::memmem;

use crate::{Class, Field, Kind, Language, NodeId, Span, Tree};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suppression {
    pub rule: String,
    pub reason: String,
    pub comment: Span,
    /// The statement that the comment follows on its line, or else the next one. In a file with
    /// no tree, lines stand for statements.
    pub covers: Span,
    /// Why the comment is malformed, in which case it suppresses nothing.
    pub problem: Option<String>,
}

impl Tree {
    /// Every comment line that starts with `lmp-allow`, in order.
    pub fn suppressions(&self) -> Vec<Suppression> {
        let source = self.source();
        let mut found = Vec::new();
        let mut read_to = 0;
        let statements = LazyCell::new(|| self.nearest(|id| self.is_statement(id)));
        // The lines of one comment cover the same thing.
        let mut last: Option<(Span, Span)> = None;
        for at in memmem::find_iter(source.as_bytes(), MARKER) {
            let after = at + MARKER.len();
            if at < read_to
                || source[after..].starts_with(|c: char| c.is_alphanumeric() || c == '-')
            {
                continue;
            }
            let Some(comment) = self.comment_led_by(at) else { continue };
            let directive = source[after..comment.end as usize].lines().next().unwrap_or_default();
            read_to = after + directive.len();
            let covers = match last {
                Some((same, covers)) if same == comment => covers,
                _ if self.is_parsed() => {
                    self.covered_statement(comment, &statements).map_or(comment, |id| self.span(id))
                }
                _ => self.covered_line(comment),
            };
            last = Some((comment, covers));
            let (rule, reason, problem) = read_directive(directive);
            found.push(Suppression { rule, reason, comment, covers, problem });
        }
        found
    }

    /// The comment in which only delimiters come before `at` on its line.
    fn comment_led_by(&self, at: usize) -> Option<Span> {
        let source = self.source();
        if !self.is_parsed() {
            let before = source[..at].trim_end_matches([' ', '\t']);
            let mut openers = Language::Text.description().comments.openers();
            let opener = openers.find(|opener| before.ends_with(opener))?;
            let start = before.trim_end_matches(|c| opener.contains(c)).len();
            // Prose that quotes a suppression is not one.
            let is_quoted = source[..start].ends_with(['`', '"', '\'']);
            return (!is_quoted).then(|| {
                Span::from(start..source[at..].find('\n').map_or(source.len(), |end| at + end))
            });
        }
        let comments = self.comments();
        let comment =
            *comments.get(comments.partition_point(|comment| comment.end as usize <= at))?;
        let lead = source.get(comment.start as usize..at)?;
        let syntax = &self.language().description().comments;
        let before = lead.strip_prefix("<!--").unwrap_or(lead).trim_end_matches(|c| {
            " \t/*!#".contains(c) || syntax.openers().any(|opener| opener.contains(c))
        });
        // Other tools' directives share a line as in `# noqa  # lmp-allow`.
        let opens_again =
            [" #", " //"].iter().any(|opener| lead.trim_end_matches(' ').ends_with(opener));
        (before.is_empty() || before.ends_with('\n') || opens_again).then_some(comment)
    }

    fn covered_statement(&self, comment: Span, statements: &[Option<NodeId>]) -> Option<NodeId> {
        let statement_around = |id: NodeId| statements[id as usize];
        let around = self.covering(comment);
        let in_jsx = self.node(around).class() == Class::Element;
        if let Some(code_end) = self.code_before(comment).filter(|_| !in_jsx) {
            // The comma after an entry or an arm is no part of it.
            let has_comma = self.source()[..code_end as usize].ends_with(',');
            let last = code_end.saturating_sub(1 + u32::from(has_comma));
            let statement = statement_around(self.covering(Span::new(last, last + 1)));
            if statement.is_some() {
                return statement;
            }
        }
        let mut next = self
            .first_from(comment.end)
            .filter(|&next| self.span(around).contains(self.span(next)));
        // Python's blocks and YAML's collections start where their first members do.
        while let Some(id) = next
            && !self.is_statement(id)
            && id + 1 < self.node(id).end
            && self.node(id + 1).field() == Field::Item
            && self.span(id + 1).start == self.span(id).start
        {
            next = Some(id + 1);
        }
        let is_member = |&id: &NodeId| {
            self.is_statement(id)
                || self.node(id).field() == Field::Item
                || self.node(id).class() == Class::Pair
        };
        // At the end of a block there is no next statement, and the one around it is not meant.
        let ends_block = next.is_none()
            && self.node(around).end > around + 1
            && matches!(
                self.node(around).class(),
                Class::Block | Class::Definition | Class::Module
            );
        next.filter(is_member).or_else(|| statement_around(around).filter(|_| !ends_block))
    }

    fn is_statement(&self, id: NodeId) -> bool {
        let (node, parent) = (self.node(id), self.parent_node(id));
        if self.language().is_data() {
            return node.class() == Class::Pair || parent.class() == Class::Array;
        }
        match node.field() {
            Field::Item => matches!(
                parent.class(),
                Class::File | Class::Module | Class::Definition | Class::Block
            ),
            Field::Body => parent.kind() == Kind::SwitchCase,
            Field::Case | Field::Catch => true,
            _ => false,
        }
    }

    fn covered_line(&self, comment: Span) -> Span {
        let own = self.line(comment.start);
        let line = if self.code_before(comment).is_some() { own } else { own + 1 };
        let (start, text) = self.line_text(line);
        Span::new(start, start + text.len() as u32)
    }

    /// Where the code ends that comes before a comment on its line.
    fn code_before(&self, comment: Span) -> Option<u32> {
        let before = self.source()[..comment.start as usize].trim_end_matches([' ', '\t']);
        // A notebook's lines are strings.
        let starts_string = || {
            before.ends_with("\\n")
                || before.strip_suffix('"').is_some_and(|lead| {
                    lead.trim_end().ends_with(['[', ',', ':']) && !lead.ends_with('\\')
                })
        };
        let starts_line = before.is_empty()
            || before.ends_with('\n')
            || (self.cell(comment.start).is_some() && starts_string());
        (!starts_line).then_some(before.len() as u32)
    }
}

const MARKER: &str = "lmp-allow";

/// The rule, the reason, and what is wrong with them.
fn read_directive(directive: &str) -> (String, String, Option<String>) {
    let directive = directive.trim_end();
    let directive =
        directive.strip_suffix("*/").or(directive.strip_suffix("-->")).unwrap_or(directive);
    let (rule, reason) = directive.split_once(':').unwrap_or((directive, ""));
    let (rule, reason) = (rule.trim(), reason.trim());
    let in_id = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_' | '/');
    let problem = if rule.is_empty() {
        Some("it names no rule")
    } else if !rule.chars().all(in_id) {
        Some("it must name exactly one rule, then a colon")
    } else if reason.is_empty() {
        Some("it gives no reason")
    } else {
        None
    };
    let problem = problem.map(|problem| format!("{problem}; write `{MARKER} RULE: reason`"));
    (rule.to_owned(), reason.to_owned(), problem)
}
