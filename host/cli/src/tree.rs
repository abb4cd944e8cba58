//! `lmp tree`: what rules see of a file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lmp_tree::limits::MAX_TEXT_BYTES;
use lmp_tree::{
    Binding, Class, Field, FileClass, Language, NodeId, Origin, ParseError, Position, Role, Span,
    Tree,
};
use serde::{Serialize, Serializer};

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A file in any language that LMP reads
    file: PathBuf,
    /// Print the nodes as JSON, with byte spans and what each call refers to
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let tree = load(&args.file)?;
    if let Some(unread) = tree.unread() {
        output::log(format_args!("note: {unread}"));
    }
    if args.json {
        output::json(&Document::of(&tree))?;
    } else {
        output::text(tree.outline(true))?;
    }
    Ok(Exit::PASS)
}

fn load(file: &Path) -> Result<Tree> {
    let bytes = read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let here = std::env::current_dir().unwrap_or_default();
    let relative = file.strip_prefix(here).unwrap_or(file);
    let path = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let class = lmp_tree::classify_with(&path, &bytes);
    if let Role::Unsupported(language) = class.role {
        output::log(format_args!(
            "note: LMP has no parser for {language}; rules read {path} as text"
        ));
    }
    let text = lmp_tree::decode(&bytes, class.language)
        .map_err(|error| Exit::FAILED.because(anyhow!("{path}: {error}")))?;
    // Folders above the workspace, which an absolute path has, say nothing about test code.
    let is_test = lmp_tree::is_test_path(if relative.is_absolute() {
        path.rsplit('/').next().unwrap_or_default()
    } else {
        &path
    });
    parse(&path, class, text, is_test)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    ensure!(file.metadata()?.is_file(), "it is not a regular file");
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Exit::ERROR.because(lmp_tree::Limit::Size));
    }
    Ok(bytes)
}

fn parse(path: &str, class: FileClass, text: String, is_test: bool) -> Result<Tree> {
    lmp_tree::parse(path, class, text, is_test).map_err(|failure| match failure.error {
        ParseError::Limit(limit) => Exit::ERROR.because(anyhow!("{path}: {limit}")),
        ParseError::Unsupported(reason) => Exit::FAILED.because(anyhow!("{path}: {reason}")),
        ParseError::Syntax { span, message, hint } => {
            let Position { line, column } =
                Tree::text_only(path, class.language, failure.text, false).position(span.start);
            let help = hint.map(|hint| format!("\nhelp: {hint}")).unwrap_or_default();
            Exit::FAILED.because(anyhow!("{path}:{line}:{column}: {message}{help}"))
        }
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'t> {
    path: &'t str,
    language: Language,
    test: bool,
    opaque_macros: u32,
    comments: &'t [Span],
    /// Flat, since a reader's JSON parser may not nest as deeply as code does.
    #[serde(serialize_with = "nodes")]
    nodes: &'t Tree,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node<'t> {
    id: NodeId,
    parent: Option<NodeId>,
    field: Option<&'static str>,
    class: Option<&'static str>,
    kind: Option<&'static str>,
    flags: Vec<&'static str>,
    value: Option<&'t str>,
    span: Span,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    callee: Option<Binding>,
}

impl<'t> Document<'t> {
    fn of(tree: &'t Tree) -> Self {
        Self {
            path: tree.path(),
            language: tree.language(),
            test: tree.is_test(),
            opaque_macros: tree.opaque_macros(),
            comments: tree.comments(),
            nodes: tree,
        }
    }
}

impl<'t> Node<'t> {
    fn of(tree: &'t Tree, id: NodeId) -> Self {
        let node = tree.node(id);
        let (start, end) = (tree.position(node.span.start), tree.position(node.span.end));
        let calls = matches!(node.class(), Class::Call | Class::Macro | Class::Attribute);
        Self {
            id,
            parent: tree.parent(id),
            field: node.field().name().filter(|_| node.field() != Field::None),
            class: node.class().name(),
            kind: node.kind().name(),
            flags: node.flags().names().collect(),
            value: tree.value(id),
            span: node.span,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            callee: calls
                .then(|| tree.resolve(id))
                .filter(|binding| binding.origin != Origin::Unknown),
        }
    }
}

fn nodes<S: Serializer>(tree: &&Tree, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq((0..tree.len() as NodeId).map(|id| Node::of(tree, id)))
}
