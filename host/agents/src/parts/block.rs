//! A run of lines between two marker lines, in Markdown or in code.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_json::Value;

use super::part::{Part, Scaffold};

/// Its value is the text between the markers, with LF line ends.
pub struct Block {
    begin: String,
    end: String,
    place: Place,
}

#[derive(PartialEq, Eq)]
enum Place {
    /// At the end, as a paragraph of its own.
    Paragraph,
    Last,
    /// Below the `#!` line, as the rest of a script may `exit` or `exec`.
    First,
}

const LINE_END: &str = "line end";
const BLANK_LINE: &str = "blank line";

impl Block {
    pub fn in_markdown() -> Self {
        let (begin, end) =
            ("<!-- lending-mind:begin -->".into(), "<!-- lending-mind:end -->".into());
        Self { begin, end, place: Place::Paragraph }
    }

    /// Several workspaces may share a script, each with its own `label`.
    pub fn in_script(label: &str) -> Self {
        Self { place: Place::First, ..Self::in_list(label) }
    }

    pub fn in_list(label: &str) -> Self {
        let marker = |edge| format!("# lending-mind:{edge} ({})", label.escape_debug());
        Self { begin: marker("begin"), end: marker("end"), place: Place::Last }
    }

    pub fn in_javascript() -> Self {
        let marker = |edge| format!("// lending-mind:{edge}");
        Self { begin: marker("begin"), end: marker("end"), place: Place::Last }
    }

    /// `inner` between the markers.
    pub(super) fn around(&self, inner: &str) -> String {
        format!("{}\n{inner}{}\n", self.begin, self.end)
    }

    /// The block with its markers, and without.
    pub(super) fn find(&self, text: &str) -> Result<Option<(Range<usize>, Range<usize>)>> {
        match (&lines_equal_to(&self.begin, text)[..], &lines_equal_to(&self.end, text)[..]) {
            ([], []) => Ok(None),
            ([begin], [end]) if begin.end <= end.start => {
                Ok(Some((begin.start..end.end, begin.end..end.start)))
            }
            _ => bail!("it must have `{}` and then `{}`, once each", self.begin, self.end),
        }
    }
}

impl Part for Block {
    fn read(&self, text: &str) -> Result<Option<Value>> {
        Ok(self.find(text)?.map(|(_, inner)| text[inner].replace("\r\n", "\n").into()))
    }

    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let mut block = self.around(value.as_str().unwrap_or_default());
        let range = match self.find(text)? {
            Some((whole, _)) => whole,
            None => {
                let at = match self.place {
                    Place::First if text.starts_with("#!") => {
                        text.find('\n').map_or(text.len(), |end| end + 1)
                    }
                    Place::First => 0,
                    Place::Paragraph | Place::Last => text.len(),
                };
                let unfinished = at > 0 && !text[..at].ends_with('\n');
                for (needed, name) in
                    [(unfinished, LINE_END), (at > 0 && self.place == Place::Paragraph, BLANK_LINE)]
                {
                    if needed {
                        block.insert(0, '\n');
                        scaffold.insert(name.into());
                    }
                }
                at..at
            }
        };
        let block = if text.contains("\r\n") { block.replace('\n', "\r\n") } else { block };
        Ok([&text[..range.start], &block, &text[range.end..]].concat())
    }

    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String> {
        let Some((whole, _)) = self.find(text)? else {
            return Ok(text.to_owned());
        };
        let (mut before, after) = (&text[..whole.start], &text[whole.end..]);
        if scaffold.contains(BLANK_LINE) && without_line_end(before).ends_with('\n') {
            before = without_line_end(before);
        }
        if scaffold.contains(LINE_END) && after.is_empty() {
            before = without_line_end(before);
        }
        Ok([before, after].concat())
    }
}

fn lines_equal_to(marker: &str, text: &str) -> Vec<Range<usize>> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        (line.trim() == marker).then_some(end - line.len()..end)
    });
    lines.collect()
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}
