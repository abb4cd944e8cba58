//! What a generator strips from a file or fills in, before any compiler sees it.

use std::ops::Range;

use crate::Span;
use crate::blanked::{Blanked, lines};
use crate::builder::{Gap, Parts};
use crate::limits::MAX_TEMPLATE_TAG;

/// What opens and closes a tag of Jinja, Liquid, Handlebars, Go, ERB, EJS, Blade or PHP, and
/// whether it stands for a value.
const TAGS: [(&str, &str, bool); 14] = [
    ("{{{", "}}}", true),
    ("{{#", "}}", false),
    ("{{/", "}}", false),
    ("{{else", "}}", false),
    ("{{end", "}}", false),
    ("{{", "}}", true),
    ("{!!", "!!}", true),
    ("{%", "%}", false),
    ("{# ", "#}", false),
    ("<%=", "%>", true),
    ("<%-", "%>", true),
    ("<%", "%>", false),
    ("<?=", "?>", true),
    ("<?php", "?>", false),
];

/// The lines between dashes that open a file, after any shebang, the dashes included.
pub(crate) fn front_matter(text: &str) -> Option<Range<usize>> {
    let is_lead = |&(start, line): &(usize, &str)| {
        line.trim().is_empty() || (start == 0 && line.starts_with("#!"))
    };
    let mut lines = lines(text).skip_while(is_lead);
    // Cargo lets a word follow the dashes, which may be more than three.
    let (start, opener) = lines.next()?;
    let fence = opener.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c.is_whitespace());
    if fence.len() < 3 || fence.contains(|c| c != '-') {
        return None;
    }
    let (end, closer) = lines.find(|(_, line)| line.trim_end() == fence)?;
    Some(start..end + closer.len())
}

/// Whether a generator must rename the path before any tool uses the file.
pub(crate) fn has_variable(path: &str) -> bool {
    path.contains("{{") || path.contains("{%") || path.contains("<%")
}

/// Whether the path is one that projects give to templates.
pub(crate) fn is_template_path(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let holds_templates = |folder: &str| {
        let last_word = folder.rsplit(['_', '-', '.']).next().unwrap_or_default();
        matches!(
            last_word,
            "template" | "templates" | "skeleton" | "blueprints" | "generators" | "includes"
        ) || folder.starts_with("template-")
    };
    let marks = |part| {
        matches!(
            part,
            "j2" | "jinja"
                | "jinja2"
                | "tmpl"
                | "tpl"
                | "template"
                | "erb"
                | "ejs"
                | "hbs"
                | "liquid"
                | "in"
        )
    };
    folders.split('/').any(holds_templates) || name.split('.').skip(1).any(marks)
}

/// A text with a name for each tag that stands for a value, and nothing for any other.
pub(crate) struct Filled {
    code: Blanked,
    tags: Vec<Span>,
}

impl Filled {
    /// None if the text has no tag.
    pub fn new(text: &str) -> Option<Self> {
        let (mut code, mut tags, mut read_to) = (Blanked::new(text), Vec::new(), 0);
        for start in memchr::memchr2_iter(b'{', b'<', text.as_bytes()) {
            let rest = &text[start..text.floor_char_boundary(start + MAX_TEMPLATE_TAG)];
            let opened = TAGS.iter().find(|tag| start >= read_to && rest.starts_with(tag.0));
            let Some(&(opener, closer, is_value)) = opened else { continue };
            let Some(length) = rest[opener.len()..].find(closer) else { continue };
            let tag = &rest[..opener.len() + length + closer.len()];
            read_to = start + tag.len();
            code.blank(start..read_to);
            if is_value {
                code.write(start, &"_".repeat(tag.find('\n').unwrap_or(tag.len())));
            }
            tags.push(Span::from(start..read_to));
        }
        (!tags.is_empty()).then_some(Self { code, tags })
    }

    pub fn text(&self) -> &str {
        self.code.text()
    }

    /// Whether a tag is on the line of an offset.
    pub fn has_tag_near(&self, offset: u32) -> bool {
        let (text, at) = (self.code.bytes(), offset as usize);
        let start = memchr::memrchr(b'\n', &text[..at]).unwrap_or(0);
        let end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        self.tags.iter().any(|tag| tag.start as usize <= end && start < tag.end as usize)
    }

    /// Says in the tree of [`Filled::text`] that the tags were not read.
    pub fn note_gaps(&self, mut parts: Parts) -> Parts {
        let gaps = self.tags.iter().map(|&span| Gap { span, reason: "a template's tag".into() });
        parts.gaps.extend(gaps);
        parts.gaps.sort_by_key(|gap| gap.span);
        parts
    }
}
