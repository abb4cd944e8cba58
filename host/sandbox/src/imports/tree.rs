//! `lmp:rule/tree`: the file of a `check-file` call.

use lmp_tree::{Tree, WORDS_PER_NODE};
use wasmtime::Result;
use wasmtime::component::LinkerInstance;

use super::{Store, charge};
use crate::call::{State, Subject};
use crate::limits::price;
use crate::{Failure, wire};

pub fn define(mut tree: LinkerInstance<'_, State>) -> Result<()> {
    tree.func_wrap("nodes", |mut store, (first, count): (u32, u32)| {
        let words = with_node(&store, first)?.words();
        let rest = &words[first as usize * WORDS_PER_NODE..];
        let words =
            rest[..rest.len().min((count as usize).saturating_mul(WORDS_PER_NODE))].to_vec();
        charge(&mut store, 0, size_of_val(words.as_slice()))?;
        Ok((words,))
    })?;
    tree.func_wrap("text", |mut store, (span,): (wire::Span,)| {
        let text = text(file(&store)?, span)?.to_owned();
        charge(&mut store, 0, text.len())?;
        Ok((text,))
    })?;
    tree.func_wrap("value", |mut store, (node,): (u32,)| {
        let value = with_node(&store, node)?.value(node).map(String::from);
        charge(&mut store, 0, value.as_ref().map_or(0, String::len))?;
        Ok((value,))
    })?;
    tree.func_wrap("comments", |mut store, (): ()| {
        let spans: Vec<wire::Span> =
            file(&store)?.comments().iter().map(|&span| span.into()).collect();
        charge(&mut store, 0, size_of_val(spans.as_slice()))?;
        Ok((spans,))
    })?;
    tree.func_wrap("line", |mut store, (offset,): (u32,)| {
        charge(&mut store, 0, 0)?;
        let tree = file(&store)?;
        if offset as usize > tree.source().len() {
            return Err(outside(tree, format_args!("the offset {offset}")).into());
        }
        Ok((tree.line(offset),))
    })?;
    tree.func_wrap("resolve", |mut store, (node,): (u32,)| {
        let binding = wire::Binding::from(with_node(&store, node)?.resolve(node));
        charge(&mut store, price::RESOLVE, binding.name.len() + binding.module.len())?;
        Ok((binding,))
    })?;
    tree.func_wrap("shape", |mut store, (node, anonymous): (u32, bool)| {
        let tree = with_node(&store, node)?;
        let (nodes, span) = (subtree_size(tree, node), tree.span(node));
        charge(
            &mut store,
            nodes * price::SHAPE_PER_NODE,
            span.end.saturating_sub(span.start) as usize,
        )?;
        Ok((file(&store)?.shape_hash(node, anonymous),))
    })?;
    tree.func_wrap("find", |mut store, (root, classes): (u32, Vec<u8>)| {
        let tree = with_node(&store, root)?;
        let (passed, found) = (subtree_size(tree, root), tree.find(root, &classes));
        let copied = classes.len() + size_of_val(found.as_slice());
        charge(&mut store, passed * price::FIND_PER_NODE, copied)?;
        Ok((found,))
    })
}

pub fn file<'a>(store: &'a Store<'_>) -> Result<&'a Tree, Failure> {
    match &store.data().subject {
        Subject::File(tree) => Ok(tree),
        _ => Err(Failure::Misuse("used the current file outside `check-file`".into())),
    }
}

/// The file, if it has `node`.
pub fn with_node<'a>(store: &'a Store<'_>, node: u32) -> Result<&'a Tree, Failure> {
    let tree = file(store)?;
    let nodes = tree.len();
    if node as usize >= nodes {
        return Err(Failure::Misuse(format!("named node {node} in a file of {nodes} nodes")));
    }
    Ok(tree)
}

/// The text of a span that lies in the file, runs forwards and splits no character.
pub fn text(tree: &Tree, wire::Span { start, end }: wire::Span) -> Result<&str, Failure> {
    let text = tree.source().get(start as usize..end as usize);
    text.ok_or_else(|| outside(tree, format_args!("the span {start}..{end}")))
}

fn outside(tree: &Tree, place: std::fmt::Arguments<'_>) -> Failure {
    let length = tree.source().len();
    Failure::Misuse(format!("named {place}, which is no whole part of the file's {length} bytes"))
}

fn subtree_size(tree: &Tree, node: u32) -> u64 {
    (tree.node(node).end - node).into()
}
