//! The change's edits of its tests, each of which can be undone, or done without the code's.

mod inline;
mod manifests;

use std::collections::HashSet;

use lmp_checks::{File, Files};
use lmp_tree::{NodeId, Tree};

use crate::product::Product;
use crate::roles::{Role, Roles};
use crate::syntax::{self, text};
use crate::words::{file_name, words};

pub struct Edit {
    pub role: Role,
    pub path: String,
    /// Another path only where the file has moved with the code.
    pub base_path: String,
    pub old: Version,
    pub new: Version,
    command: Vec<String>,
}

/// A test that the change adds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewTest {
    pub path: String,
    pub line: u32,
    pub name: String,
}

/// One side of an edited file.
pub struct Version {
    pub file: Option<File>,
    pub tree: Option<Tree>,
    /// The tree's items that are test code.
    pub items: Vec<NodeId>,
    examples: Vec<String>,
    /// The part of the file that is about tests.
    text: String,
}

pub fn find(base: &Files, head: &Files, roles: &Roles, product: &Product<'_>) -> Vec<Edit> {
    let changed = || roles.changed.iter().map(String::as_str);
    let is_added_test = |path: &&str| base.get(path).is_none() && roles.of(path) == Role::Test;
    let mut pairs = Vec::new();
    let mut taken = HashSet::new();
    for from in changed().filter(|path| base.get(path).is_some()) {
        let heir = match roles.of(from) {
            _ if head.get(from).is_some() => None,
            Role::Test => {
                changed().filter(is_added_test).find(|to| product.moved_with_code(from, to))
            }
            _ => product.moved_file(from),
        };
        pairs.push((from, heir.filter(|to| taken.insert(*to)).unwrap_or(from)));
    }
    let added = changed().filter(|path| base.get(path).is_none() && !taken.contains(path));
    pairs.extend(added.map(|path| (path, path)));

    let edit = |(from, to): (&str, &str)| {
        let role = roles.of(from);
        Edit {
            role,
            path: to.to_owned(),
            base_path: from.to_owned(),
            old: Version::read(from, base.get(from), role, &roles.command),
            new: Version::read(to, head.get(to), role, &roles.command),
            command: roles.command.clone(),
        }
    };
    pairs.into_iter().map(edit).filter(Edit::is_of_tests).collect()
}

/// Those that no edited file of the base has, under that name or with that body.
pub fn new_tests(edits: &[Edit]) -> Vec<NewTest> {
    let old: Vec<_> = edits.iter().flat_map(|edit| edit.old.tests()).collect();
    let names: HashSet<_> = old.iter().map(|&(_, _, name)| name).collect();
    let shapes: HashSet<_> = old.iter().map(|&(tree, id, _)| tree.shape_hash(id, true)).collect();
    let mut tests = Vec::new();
    // Tests inside a new file of code cannot run without it.
    for edit in edits.iter().filter(|edit| edit.role == Role::Test || edit.old.file.is_some()) {
        for (tree, id, name) in edit.new.tests() {
            if !names.contains(name) && !shapes.contains(&tree.shape_hash(id, true)) {
                let line = tree.position(tree.span(id).start).line;
                tests.push(NewTest { path: edit.path.clone(), line, name: name.to_owned() });
            }
        }
    }
    tests
}

impl Version {
    fn read(path: &str, file: Option<&File>, role: Role, command: &[String]) -> Self {
        let whole = file.map_or(String::new(), |file| lossy(file).into_owned());
        let tree = file.and_then(|file| syntax::parse(path, file));
        let (mut items, mut examples) = (Vec::new(), Vec::new());
        let text = match (role, &tree) {
            (Role::Code, Some(tree)) => {
                (items, examples) = (inline::items(tree), inline::examples(tree));
                let texts = items.iter().map(|&id| text(tree, id));
                texts.chain(examples.iter().map(String::as_str)).collect::<Vec<_>>().join("\n")
            }
            (Role::Code, None) => String::new(),
            (Role::Manifest, _) => {
                let name = file_name(path);
                let text = if file.is_some() { whole.as_str() } else { manifests::empty(name) };
                manifests::settings(name, text, command).unwrap_or_default()
            }
            (Role::Test | Role::Settings, _) => {
                items.extend(tree.iter().flat_map(|tree| tree.children(0)));
                whole
            }
        };
        Self { file: file.cloned(), tree, items, examples, text }
    }

    pub fn tests(&self) -> Vec<(&Tree, NodeId, &str)> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let tests = self.items.iter().flat_map(|&item| syntax::tests(tree, item));
        tests.map(|(id, name)| (tree, id, name)).collect()
    }

    fn item_texts(&self) -> Vec<&str> {
        self.tree.iter().flat_map(|tree| self.items.iter().map(|&id| text(tree, id))).collect()
    }
}

impl Edit {
    fn is_of_tests(&self) -> bool {
        match self.role {
            Role::Test | Role::Settings => true,
            // What stood in a deleted file has gone with it.
            Role::Code | Role::Manifest => {
                self.new.file.is_some() && self.old.text != self.new.text
            }
        }
    }

    pub fn had_tests(&self) -> bool {
        self.role == Role::Code && !self.old.text.is_empty()
    }

    /// The part of the file that is about tests, before and after.
    pub fn texts(&self) -> (String, String) {
        (self.old.text.clone(), self.new.text.clone())
    }

    pub fn tested_bytes(&self) -> [Option<Vec<u8>>; 2] {
        [&self.old, &self.new].map(|version| match self.role {
            Role::Test | Role::Settings => version.file.as_ref().map(|file| file.bytes.to_vec()),
            Role::Code | Role::Manifest => Some(version.text.clone().into_bytes()),
        })
    }

    /// Gives the change's files the base's tests.
    pub fn undo(&self, files: &mut Files) {
        let file = self.graft(&self.new, &self.old, false, &str::to_owned, &|_| true);
        files.set(&self.path, None);
        files.set(if self.role == Role::Code { &self.path } else { &self.base_path }, file);
    }

    /// Gives the base's files the change's tests.
    pub fn redo(&self, files: &mut Files) {
        let file = self.graft(&self.old, &self.new, false, &str::to_owned, &|_| true);
        files.set(&self.base_path, None);
        files.set(if self.role == Role::Code { &self.base_path } else { &self.path }, file);
    }

    /// Like `undo`, but with the code's new names. An excused edit stays, but for its doctests.
    pub fn adapt(&self, files: &mut Files, excused: bool, product: &Product<'_>) {
        let stays = |example: &str| !words(example).any(|word| product.is_removed(word));
        let file = self.graft(&self.new, &self.old, excused, &|text| product.renamed(text), &stays);
        files.set(&self.path, file);
    }

    /// The file of `code`, with the tests of `tests`.
    fn graft(
        &self,
        code: &Version,
        tests: &Version,
        keeps_its_own: bool,
        adapt: &dyn Fn(&str) -> String,
        stays: &dyn Fn(&str) -> bool,
    ) -> Option<File> {
        let rewritten = |file: &File, text: String| File { kind: file.kind, ..File::regular(text) };
        match (self.role, &code.tree) {
            (Role::Code, Some(tree)) => {
                let mut text = match keeps_its_own || code.item_texts() == tests.item_texts() {
                    true => tree.source().to_owned(),
                    false => inline::graft(tree, tests.tree.as_ref(), adapt),
                };
                let examples = tests.examples.iter().filter(|example| stays(example));
                let examples = examples.filter(|example| !code.examples.contains(example));
                let lacking =
                    examples.map(|old| adapt(old)).filter(|new| !code.examples.contains(new));
                for (number, example) in lacking.enumerate() {
                    text += &inline::carrier(tree.language(), number, &example);
                }
                let file = code.file.as_ref()?;
                Some(if text == tree.source() { file.clone() } else { rewritten(file, text) })
            }
            (Role::Code, None) => code.file.clone(),
            _ if keeps_its_own => code.file.clone(),
            (Role::Manifest, _) => {
                let (name, file) = (file_name(&self.path), code.file.as_ref()?);
                let other = tests.file.as_ref().map_or(manifests::empty(name).into(), lossy);
                let text = manifests::graft(name, &lossy(file), &other, &self.command);
                Some(text.map_or_else(|| file.clone(), |text| rewritten(file, text)))
            }
            // Snapshots and other data say what is expected, and follow nothing.
            (Role::Test, _) if tests.tree.is_none() => tests.file.clone(),
            (Role::Test | Role::Settings, _) => {
                let (file, text) = (tests.file.as_ref()?, adapt(&tests.text));
                Some(if text == tests.text { file.clone() } else { rewritten(file, text) })
            }
        }
    }
}

fn lossy(file: &File) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(&file.bytes)
}
