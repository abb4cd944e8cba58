//! JSON, TOML and YAML, as one kind of tree.

pub(crate) mod json;
pub(crate) mod toml;
pub(crate) mod yaml;

use crate::builder::{Builder, Parts};
use crate::grammar::Grammar;
use crate::names::Names;
use crate::{Class, ParseError, Span};

pub(super) struct DataFormat(pub fn(&str, bool) -> Result<Parts, ParseError>);

impl Names for DataFormat {}

impl Grammar for DataFormat {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        self.0(text, test)
    }
}

type Data<'s> = Builder<'s, ()>;

/// The comments, which the parsers drop: outside strings, `opener` can start nothing else.
fn comments(source: &str, parts: &Parts, opener: u8) -> Vec<Span> {
    let mut strings: Vec<Span> = parts
        .nodes
        .iter()
        .filter(|node| node.class() == Class::String)
        .map(|node| node.span)
        .collect();
    strings.sort_unstable();
    let mut strings = strings.into_iter().peekable();
    let mut comments: Vec<Span> = Vec::new();
    for at in memchr::memchr_iter(opener, source.as_bytes()) {
        while strings.next_if(|string| string.end as usize <= at).is_some() {}
        let in_string = strings.peek().is_some_and(|string| string.start as usize <= at);
        if !in_string && comments.last().is_none_or(|last| last.end as usize <= at) {
            let length = match source[at..].strip_prefix("/*") {
                Some(body) => body.find("*/").map(|length| length + "/**/".len()),
                None => source[at..].find('\n'),
            };
            comments.push(Span::from(at..length.map_or(source.len(), |length| at + length)));
        }
    }
    comments
}
