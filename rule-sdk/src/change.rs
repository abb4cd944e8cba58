//! Rules that judge a change as a whole.

use crate::bindings::{context, types};
use crate::{ChangeReport, Facts, File, Language, Options, Report, Trigger};

/// A rule that compares the two sides of a change, or needs several files at once.
///
/// It works in two steps. [`check_file`](Self::check_file) reduces one file to facts, which the
/// host caches. [`check_change`](Self::check_change) then sees every changed file's facts from
/// both sides, but no trees.
///
/// ```
/// use lmp_rule::prelude::*;
///
/// struct KeepExports;
///
/// #[rule(id = "team.keep-exports")]
/// impl ChangeRule for KeepExports {
///     type Options = ();
///     type Facts = Vec<String>;
///
///     const NEEDS_BASE: bool = true;
///
///     fn triggers(_: &()) -> Vec<Trigger> {
///         vec![functions().with(Flags::EXPORTED)]
///     }
///
///     fn check_file(file: File, _: &(), _: &mut Report) -> Option<Vec<String>> {
///         let functions = file.triggered().filter_map(Node::to::<Function>);
///         Some(functions.filter_map(|function| function.name()).map(String::from).collect())
///     }
///
///     fn check_change(change: &Change<Vec<String>>, _: &(), report: &mut ChangeReport) {
///         for (base, head) in change.files.iter().filter_map(ChangedFile::both) {
///             let kept = |name| head.facts.iter().flatten().any(|other| other == name);
///             for name in base.facts.iter().flatten().filter(|name| head.analysed && !kept(*name)) {
///                 report
///                     .at(Side::Head, &head.path, Place::FILE)
///                     .key(name)
///                     .message(format!("`{name}` is no longer exported"));
///             }
///         }
///     }
/// }
/// ```
pub trait ChangeRule {
    /// What a Mind can set; `()` for nothing.
    type Options: Options;

    /// What the rule remembers about a file.
    type Facts: Facts;

    /// The rule has nothing to say without a base, so a whole-workspace run leaves it out.
    const NEEDS_BASE: bool = false;

    /// Which files `check_file` is called for, and with which nodes.
    fn triggers(options: &Self::Options) -> Vec<Trigger>;

    /// Globs of the files that `check_change` asks to list and read. The Mind has the last word.
    fn context(_options: &Self::Options) -> Vec<String> {
        Vec::new()
    }

    /// Reduces one triggered file, of either side, to facts. It may report findings too.
    fn check_file(file: File, options: &Self::Options, report: &mut Report) -> Option<Self::Facts>;

    /// Judges the change. Called only if a trigger held on either side, a trigger's paths and
    /// languages cover a changed file that could not be read, or the rule has no trigger.
    fn check_change(
        change: &Change<Self::Facts>,
        options: &Self::Options,
        report: &mut ChangeReport,
    );
}

/// Before the change, or after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before.
    Base,
    /// After.
    Head,
}

impl Side {
    pub(crate) fn to_wire(self) -> types::Side {
        match self {
            Self::Base => types::Side::Base,
            Self::Head => types::Side::Head,
        }
    }
}

/// The changed files, and the way to the others that the Mind lets the rule see.
#[non_exhaustive]
pub struct Change<F> {
    /// False when a whole workspace is judged: every file then stands as added.
    pub has_base: bool,
    /// The files added, deleted, edited or renamed.
    pub files: Vec<ChangedFile<F>>,
}

impl<F: Facts> Change<F> {
    pub(crate) fn from_wire(change: types::Change) -> Self {
        let files = change.files.into_iter().map(|file| ChangedFile {
            base: file.base.map(Version::from_wire),
            head: file.head.map(Version::from_wire),
        });
        Self { has_base: change.has_base, files: files.collect() }
    }

    /// The changed files that exist on one side.
    pub fn side(&self, side: Side) -> impl Iterator<Item = &Version<F>> {
        self.files.iter().filter_map(move |file| file.side(side))
    }

    /// The paths within the rule's context that match a glob, sorted.
    pub fn list(&self, side: Side, glob: &str) -> Vec<String> {
        context::list(side.to_wire(), glob)
    }

    /// Those of [`list`](Self::list)'s paths whose files hold one of some strings, ASCII case aside.
    ///
    /// It parses nothing, so it is the cheap way to the few files worth a [`version`](Self::version).
    /// A rule may search 64 times in a change, for 4,096 bytes of glob and needles each.
    pub fn search(&self, side: Side, glob: &str, needles: &[String]) -> Vec<String> {
        context::search(side.to_wire(), glob, needles)
    }

    /// The text of a file within the rule's context.
    pub fn read(&self, side: Side, path: &str) -> Option<String> {
        context::read(side.to_wire(), path)
    }

    /// The facts of a file within the rule's context, changed or not.
    pub fn version(&self, side: Side, path: &str) -> Option<Version<F>> {
        context::facts(side.to_wire(), path).map(Version::from_wire)
    }

    /// What stands at a path that changed or is within the rule's context, text or not.
    pub fn stat(&self, side: Side, path: &str) -> Option<Stat> {
        let context::Entry { kind, size, sha256 } = context::stat(side.to_wire(), path)?;
        let kind = match kind.as_str() {
            "file" => EntryKind::File,
            "link" => EntryKind::Link,
            "submodule" => EntryKind::Submodule,
            _ => EntryKind::Other,
        };
        Some(Stat { kind, size, sha256 })
    }
}

/// What stands at a path, whether or not it can be read as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stat {
    /// A file, or something in its place.
    pub kind: EntryKind,
    /// Bytes; 0 for what is no file.
    pub size: u64,
    /// In hex. As a finding's key, it binds an approval to these very contents.
    pub sha256: String,
}

/// What a path can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A symbolic link, which is never followed.
    Link,
    /// A Git submodule.
    Submodule,
    /// Anything else, such as a pipe.
    Other,
}

/// A file that was added, deleted, edited or renamed.
#[non_exhaustive]
pub struct ChangedFile<F> {
    /// None if the file was added.
    pub base: Option<Version<F>>,
    /// None if the file was deleted.
    pub head: Option<Version<F>>,
}

impl<F> ChangedFile<F> {
    /// The file on one side.
    pub fn side(&self, side: Side) -> Option<&Version<F>> {
        match side {
            Side::Base => self.base.as_ref(),
            Side::Head => self.head.as_ref(),
        }
    }

    /// The base and the head, if the file was edited or renamed.
    pub fn both(&self) -> Option<(&Version<F>, &Version<F>)> {
        self.base.as_ref().zip(self.head.as_ref())
    }
}

/// One side of a file.
#[non_exhaustive]
pub struct Version<F> {
    /// Relative to the workspace, with `/`.
    pub path: String,
    /// What the file is written in.
    pub language: Language,
    /// The whole file is test code.
    pub test: bool,
    /// False if the file has no text, or should have a tree and has none. Its facts are then
    /// unknown rather than absent.
    pub analysed: bool,
    /// What `check_file` returned; none if nothing triggered it.
    pub facts: Option<F>,
}

impl<F: Facts> Version<F> {
    fn from_wire(version: types::Version) -> Self {
        Self {
            path: version.path,
            language: Language::from_name(&version.language),
            test: version.test,
            analysed: version.analysed,
            facts: version.facts.map(|bytes| F::read(&mut bytes.as_slice())),
        }
    }
}
