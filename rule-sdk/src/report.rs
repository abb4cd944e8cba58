//! Findings, and the places that they point at.

use crate::bindings::{report, types};
use crate::{Facts, Node, Side, Span};

/// Where [`macro@crate::rule`] functions and `check_file` send their findings.
pub struct Report(Outbox<OpenFile>);

impl Report {
    pub(crate) fn new(docs: &'static str) -> Self {
        Self(Outbox::new(docs))
    }

    /// Reports a finding at a node, a comment, a span or the whole file.
    ///
    /// Prefer a node: its shape and the items around it let the host recognise the finding after
    /// the code was moved or reformatted.
    pub fn at(&mut self, place: impl Into<Place>) -> &mut Finding {
        self.0.start(OpenFile, place.into())
    }
}

/// Where [`ChangeRule::check_change`](crate::ChangeRule::check_change) sends its findings.
pub struct ChangeReport(Outbox<(Side, String)>);

impl ChangeReport {
    pub(crate) fn new(docs: &'static str) -> Self {
        Self(Outbox::new(docs))
    }

    /// Reports a finding in a file of one side. A head finding with no twin on the base side is
    /// new. A head finding may name a deleted file.
    pub fn at(&mut self, side: Side, path: &str, place: impl Into<Place>) -> &mut Finding {
        self.0.start((side, path.into()), place.into())
    }
}

/// Part of a file, or all of it. Unlike a [`Node`], it can be kept in [`Facts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    node: Option<u32>,
    span: Option<Span>,
}

impl Place {
    /// The file as a whole.
    pub const FILE: Self = Self { node: None, span: None };

    /// Its bytes, unless it is the whole file.
    pub fn span(self) -> Option<Span> {
        self.span
    }
}

impl From<Node> for Place {
    fn from(node: Node) -> Self {
        Self { node: Some(node.0), span: Some(node.span()) }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { node: None, span: Some(span) }
    }
}

impl Facts for Place {
    fn write(&self, out: &mut Vec<u8>) {
        (self.node, self.span).write(out);
    }

    fn read(input: &mut &[u8]) -> Self {
        let (node, span) = Facts::read(input);
        Self { node, span }
    }
}

/// A finding being written. It is reported whether or not anything more is said about it.
pub struct Finding(types::Finding, Fix);

#[derive(Default)]
struct Fix {
    edits: Vec<report::Edit>,
    needs_thought: bool,
    /// Set with the first edit, so that a rule with no fixes carries none of this.
    deliver: Option<fn(&Self)>,
}

impl Finding {
    /// What is wrong, in a sentence. Defaults to the first paragraph of the rule's docs.
    pub fn message(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.message = text.into();
        self
    }

    /// What was found. Defaults to the code shown.
    pub fn observed(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.observed = Some(text.into());
        self
    }

    /// What should be there instead.
    pub fn expected(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.expected = Some(text.into());
        self
    }

    /// How to mend this very finding. It takes the place of the Mind's remediation.
    pub fn remediation(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.remediation = Some(text.into());
        self
    }

    /// Shows only this part, such as a function's name. The finding is still about its node.
    pub fn show(&mut self, place: impl Into<Place>) -> &mut Self {
        self.0.span = place.into().span.map(Span::to_wire);
        self
    }

    /// Points at another place in the same file that explains the finding.
    pub fn related(&mut self, place: impl Into<Place>, message: impl Into<String>) -> &mut Self {
        self.relate(None, place.into(), message.into())
    }

    /// Points at a place in another file that explains the finding.
    pub fn related_in(
        &mut self,
        path: &str,
        place: impl Into<Place>,
        message: impl Into<String>,
    ) -> &mut Self {
        self.relate(Some(path.into()), place.into(), message.into())
    }

    /// Identifies the finding within its file, in place of its node's shape.
    pub fn key(&mut self, key: impl Into<String>) -> &mut Self {
        self.0.key = Some(key.into());
        self
    }

    /// A size, such as a complexity. A finding that has one is new only when it rose.
    pub fn measure(&mut self, size: u32) -> &mut Self {
        self.0.measure = Some(size);
        self
    }

    /// Adds an edit that mends the finding: `text` in place of `span`. Edits may not overlap, and only
    /// a finding from `check_file` can have any. `lmp fix` applies them.
    pub fn fix(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.1.edits.push(report::Edit { span: span.to_wire(), text: text.into() });
        self.1.deliver = Some(|fix| report::fix(&fix.edits, !fix.needs_thought));
        self
    }

    /// Like [`fix`](Self::fix), for an edit that may change what the code does. Reports show it, and
    /// `lmp fix` leaves it to a person.
    pub fn suggest(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.1.needs_thought = true;
        self.fix(span, text)
    }

    /// The code shown holds a secret: the host masks it in every output.
    pub fn sensitive(&mut self) -> &mut Self {
        self.mark(types::Marks::SENSITIVE)
    }

    /// Only a person can settle this finding.
    pub fn needs_approval(&mut self) -> &mut Self {
        self.mark(types::Marks::NEEDS_APPROVAL)
    }

    /// The rule cannot be sure, so the finding is advisory whatever the rule's severity.
    pub fn uncertain(&mut self) -> &mut Self {
        self.mark(types::Marks::UNCERTAIN)
    }

    fn mark(&mut self, mark: types::Marks) -> &mut Self {
        self.0.marks = types::Marks::from_bits_retain(self.0.marks.bits() | mark.bits());
        self
    }

    fn relate(&mut self, path: Option<String>, place: Place, message: String) -> &mut Self {
        let span = place.span.unwrap_or(Span::new(0, 0)).to_wire();
        self.0.related.push(types::Related { path, span, message });
        self
    }
}

/// Holds the latest finding while the rule adds to it, and sends it when the next one starts.
struct Outbox<A: Address> {
    docs: &'static str,
    pending: Option<(A, Finding)>,
}

/// Where a finding goes. A rule then carries only the binding that it uses.
trait Address {
    fn deliver(&self, finding: &types::Finding);
}

struct OpenFile;

impl Address for OpenFile {
    fn deliver(&self, finding: &types::Finding) {
        report::in_file(finding);
    }
}

impl Address for (Side, String) {
    fn deliver(&self, finding: &types::Finding) {
        report::in_change(self.0.to_wire(), &self.1, finding);
    }
}

impl<A: Address> Outbox<A> {
    fn new(docs: &'static str) -> Self {
        Self { docs, pending: None }
    }

    fn start(&mut self, address: A, place: Place) -> &mut Finding {
        self.send();
        let finding = Finding(
            types::Finding {
                node: place.node,
                span: place.span.map(Span::to_wire),
                message: String::new(),
                observed: None,
                expected: None,
                remediation: None,
                related: Vec::new(),
                key: None,
                measure: None,
                marks: types::Marks::empty(),
            },
            Fix::default(),
        );
        &mut self.pending.insert((address, finding)).1
    }

    fn send(&mut self) {
        if let Some((address, Finding(finding, fix))) = &mut self.pending {
            if finding.message.is_empty() {
                finding.message = summary(self.docs);
            }
            address.deliver(finding);
            if let Some(deliver) = fix.deliver {
                deliver(fix);
            }
        }
    }
}

impl<A: Address> Drop for Outbox<A> {
    fn drop(&mut self) {
        self.send();
    }
}

/// The first paragraph that is not a heading, on one line.
fn summary(docs: &str) -> String {
    let mut text = String::new();
    let mut start = 0;
    for bytes in docs.as_bytes().split(|&byte| byte == b'\n') {
        let line = docs.get(start..start + bytes.len()).unwrap_or_default().trim_ascii();
        start += bytes.len() + 1;
        match (line.as_bytes(), text.is_empty()) {
            ([] | [b'#', ..], true) => continue,
            ([], false) => break,
            (_, false) => text.push(' '),
            (_, true) => {}
        }
        text.push_str(line);
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_default_message_is_the_first_paragraph() {
        let docs = "# team.rule\r\n\r\nOne line\r\nand another.\r\n\r\n## Why\r\n";
        assert_eq!(super::summary(docs), "One line and another.");
    }
}
