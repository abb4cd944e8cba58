//! Walks a document: its text, its comments, and the elements whose content is not markup.

use std::ops::Range;

use super::Markup;
use super::code::{Form, Reader};
use super::tags::Tag;
use crate::templates::front_matter;
use crate::{Field, Limit, ParseError, Span};

impl Reader<'_> {
    pub(super) fn document(&mut self) -> Result<(), ParseError> {
        let mut at = if self.format == Markup::Astro { self.astro_script()? } else { 0 };
        // How many of Vue's `<template>` are open. Outside them, a file has only blocks.
        let mut templates = 0_usize;
        while let Some(length) = memchr::memchr2(b'<', b'{', &self.text.as_bytes()[at..]) {
            at += length;
            at = match &self.text.as_bytes()[at..] {
                [b'{', ..] if self.format.has_braces() => self.braces_in_text(at)?,
                [b'{', b'{', ..] if templates > 0 => self.interpolation(at)?,
                [b'<', b'!', b'-', b'-', ..] => self.comment(at)?,
                [b'<', b'/', ..] => {
                    templates -= usize::from(templates > 0 && names(self.text, at + 2, "template"));
                    at + 2
                }
                [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    let tag = self.tag(at)?;
                    let is_vue = self.format == Markup::Vue;
                    let is_template = is_vue
                        && tag.is("template")
                        && tag.lang().is_none_or(|lang| lang == "html");
                    let is_block = is_vue && templates == 0 && !is_template;
                    templates += usize::from(is_template && !tag.closes_itself);
                    self.content(&tag, is_block)?
                }
                _ => at + 1,
            };
        }
        Ok(())
    }

    fn astro_script(&mut self) -> Result<usize, ParseError> {
        // Astro lets comments come before the dashes.
        let first = self
            .text
            .find("\n---")
            .filter(|&at| !self.text[..at].contains("---") && is_comment(&self.text[..at]));
        let from = first.unwrap_or(0);
        let Some(fenced) = front_matter(&self.text[from..]) else { return Ok(0) };
        let script = self.text[from..][fenced.clone()].trim_end();
        let start = from + fenced.start + script.len() - script.trim_start_matches('-').len();
        let end = from + fenced.start + script.trim_end_matches('-').len();
        self.script(start..end.max(start), true, true)?;
        Ok(from + fenced.end)
    }

    fn comment(&mut self, at: usize) -> Result<usize, Limit> {
        // A browser also ends one at `<!-->` and at `--!>`.
        let mut from = at + 2;
        let end = loop {
            let Some(closer) = self.find(from, ">")? else { break self.text.len() };
            from = closer + 1;
            if self.text[..closer].ends_with("--") || self.text[..closer].ends_with("--!") {
                break from;
            }
        };
        self.tree.parts.comments.push(Span::from(at..end));
        Ok(end)
    }

    /// Vue's `{{ expression }}`.
    fn interpolation(&mut self, at: usize) -> Result<usize, ParseError> {
        let Some(end) = self.find(at + 2, "}}")? else { return Ok(at + 2) };
        let written = super::directives::without_entities(self.text, at + 2..end);
        let Some(code) = self.parse_or_note(&written, Form::Expression)? else { return Ok(at + 2) };
        self.append(&code, Field::Item);
        Ok(end + 2)
    }

    /// Reads what follows a tag if that is not markup, and returns where markup goes on.
    fn content(&mut self, tag: &Tag<'_>, is_block: bool) -> Result<usize, ParseError> {
        let is_empty = tag.closes_itself && self.format != Markup::Html;
        let is_text = tag.is("style")
            || tag.has("v-pre")
            || tag.has("is:raw")
            || (tag.is("textarea") && self.format == Markup::Html);
        // Within SVG these hold markup after all.
        let may_be_text = self.format == Markup::Html
            && ["title", "xmp", "iframe", "noembed", "noframes", "noscript"]
                .iter()
                .any(|name| tag.is(name));
        let is_script =
            if self.format == Markup::Html { tag.is("script") } else { tag.name == "script" };
        if is_empty || !(is_script || is_block || is_text || may_be_text) {
            return Ok(tag.end);
        }
        let closer = self.closer(tag)?;
        let content = tag.end..closer.unwrap_or(self.text.len());
        if is_script {
            self.script_element(tag, content.clone())?;
        } else if closer.is_none()
            || (!is_block && !tag.is("textarea") && has_script(&self.text[content.clone()]))
        {
            return Ok(tag.end);
        } else if let Some(lang) = tag.lang().filter(|_| tag.is("template")) {
            self.tree.gap(
                Span::from(content.clone()),
                crate::error::clip(&format!("a template in {lang:?}")),
            );
        }
        Ok(content.end)
    }

    fn script_element(&mut self, tag: &Tag<'_>, content: Range<usize>) -> Result<(), ParseError> {
        let kind =
            super::directives::without_entities(self.text, tag.value_range("type").unwrap_or(0..0));
        let kind = kind.text().trim().to_ascii_lowercase();
        let is_code = matches!(&*kind, "" | "module" | "ts")
            || kind.contains(['{', '<'])
            || ["script", "babel", "jsx"].iter().any(|part| kind.contains(part))
                && !kind.contains("coffee");
        // A browser pays no heed to `lang`.
        match tag.lang().filter(|_| self.format != Markup::Html).unwrap_or("js") {
            // Data, or a template for a library to fill in.
            _ if !is_code
                && [
                    "json",
                    "importmap",
                    "speculationrules",
                    "template",
                    "html",
                    "plain",
                    "shader",
                ]
                .iter()
                .any(|part| kind.contains(part)) =>
            {
                Ok(())
            }
            lang @ ("js" | "jsx" | "javascript" | "babel" | "ts" | "tsx" | "typescript")
                if is_code =>
            {
                let is_typescript = lang.starts_with('t') || self.format == Markup::Astro;
                let is_compiled = self.format != Markup::Html && !tag.has("is:inline");
                self.script(content, is_typescript, is_compiled)
            }
            lang => {
                let reason = format!("a script in {:?}", if is_code { lang } else { &kind });
                self.tree.gap(Span::from(content), crate::error::clip(&reason));
                Ok(())
            }
        }
    }

    /// Where the end tag starts.
    fn closer(&mut self, tag: &Tag<'_>) -> Result<Option<usize>, Limit> {
        // After `<!--` and `<script>` in a script, a browser takes one `</script>` for text.
        let escapes = self.format == Markup::Html && tag.is("script");
        let (mut at, mut escaped, mut nested) = (tag.end, false, false);
        while let Some(found) = self.find(at, "<")? {
            if self.text[at..found].contains("-->") {
                (escaped, nested) = (false, false);
            }
            at = found + 1;
            self.spend(1)?;
            if self.text[at..].starts_with('/')
                && names(self.text, at + 1, tag.name)
                && !std::mem::take(&mut nested)
            {
                return Ok(Some(found));
            }
            escaped |= escapes && self.text[at..].starts_with("!--");
            nested |= escaped && names(self.text, at, "script");
        }
        Ok(None)
    }

    /// Svelte's and Astro's `{…}`. What is not code is searched as markup.
    fn braces_in_text(&mut self, at: usize) -> Result<usize, ParseError> {
        let Some(braces) = self.braces(at)? else { return Ok(at + 1) };
        match (braces.name, &braces.code) {
            (Some(name), Some(code)) => {
                self.append_named(name, Span::from(at..braces.end), code, Field::Item)
            }
            (None, Some(code)) => self.append(code, Field::Item),
            (_, None) => {}
        }
        Ok(braces.end)
    }
}

/// Whether the name of a tag is at an offset, in any case.
fn names(text: &str, at: usize, name: &str) -> bool {
    let Some((written, rest)) = text.as_bytes()[at..].split_at_checked(name.len()) else {
        return false;
    };
    written.eq_ignore_ascii_case(name.as_bytes())
        && rest.first().is_none_or(|next| next.is_ascii_whitespace() || b"/>".contains(next))
}

fn has_script(text: &str) -> bool {
    text.match_indices('<').any(|(at, _)| names(text, at + 1, "script"))
}

fn is_comment(text: &str) -> bool {
    ["//", "/*", "<!--"].iter().any(|opener| text.trim_start().starts_with(opener))
}
