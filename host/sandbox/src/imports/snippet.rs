//! `lmp:rule/snippet`: a rule's own text, parsed as a file would be.

use std::cell::RefCell;
use std::collections::HashMap;

use lmp_tree::{ParseError, Tree};
use wasmtime::Result;
use wasmtime::component::LinkerInstance;

use super::charge;
use crate::call::State;
use crate::limits::{KEPT_SNIPPETS, SNIPPET_BYTES, price};
use crate::{Failure, wire};

type Parsed = Result<wire::Parsed, wire::SyntaxError>;

thread_local! {
    /// A rule remembers nothing, so it asks for the same few texts in every file.
    static KNOWN: RefCell<HashMap<(String, String), Parsed>> = RefCell::default();
}

pub fn define(mut snippet: LinkerInstance<'_, State>) -> Result<()> {
    snippet.func_wrap("parse", |mut store, asked: (String, String)| {
        let bytes = asked.0.len() + asked.1.len();
        if bytes > SNIPPET_BYTES {
            let excess = format!("asked to parse {bytes} bytes, and may ask for {SNIPPET_BYTES}");
            return Err(Failure::Misuse(excess).into());
        }
        charge(&mut store, price::PARSE + bytes as u64 * price::PARSE_PER_BYTE, 0)?;
        Ok((KNOWN.with_borrow_mut(|known| {
            if known.len() >= KEPT_SNIPPETS {
                known.clear();
            }
            known.entry(asked).or_insert_with_key(|(path, text)| parse(path, text)).clone()
        }),))
    })
}

fn parse(path: &str, text: &str) -> Parsed {
    let refuse = |offset, message: String| wire::SyntaxError { offset, message };
    let tree: Tree = lmp_tree::parse(path, lmp_tree::classify(path), text.to_owned(), false)
        .map_err(|failure| match failure.error {
            ParseError::Syntax { span, message, .. } => refuse(span.start, message),
            other => refuse(0, other.to_string()),
        })?;
    if let Some(gap) = tree.gaps().first() {
        return Err(refuse(gap.span.start, "a syntax error".to_owned()));
    }
    let values = (0..tree.len() as u32).map(|node| tree.value(node).map(String::from));
    Ok(wire::Parsed { nodes: tree.words().to_vec(), values: values.collect() })
}
