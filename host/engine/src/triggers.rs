//! Decides whether a rule starts on a file, and on which nodes.

use aho_corasick::AhoCorasick;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use lmp_sandbox::Trigger;
use lmp_tree::{Language, Selector, Tree};

pub struct Triggers(Vec<Compiled>);

struct Compiled {
    languages: Vec<String>,
    paths: Option<GlobSet>,
    text: Option<AhoCorasick>,
    selector: Selector,
}

impl Triggers {
    pub fn new(triggers: &[Trigger]) -> Result<Self, String> {
        triggers.iter().map(Compiled::new).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Some trigger could fire on a file of this path and language that is only text.
    pub fn read_text(&self, path: &str, language: Language) -> bool {
        self.0.iter().any(|trigger| trigger.is_of_root() && trigger.covers(path, language))
    }

    /// Fills `nodes`, in order. A file that has lost its tree is offered only to rules for any text.
    pub fn select(&self, tree: &Tree, lost_tree: bool, nodes: &mut Vec<u32>) {
        let language = if lost_tree { Language::Text } else { tree.language() };
        nodes.clear();
        for trigger in self.0.iter().filter(|trigger| trigger.covers(tree.path(), language)) {
            if trigger.text.as_ref().is_some_and(|text| !text.is_match(tree.source())) {
                continue;
            }
            tree.select(&trigger.selector, nodes);
        }
        nodes.sort_unstable();
        nodes.dedup();
    }
}

impl Compiled {
    fn new(trigger: &Trigger) -> Result<Self, String> {
        let Trigger { languages, paths, text, kinds, classes, names, inside, .. } = trigger.clone();
        let Trigger { with_flags, without_flags, min_lines, min_inside, .. } = *trigger;
        let search = || AhoCorasick::builder().ascii_case_insensitive(true).build(&text);
        Ok(Self {
            languages,
            paths: (!paths.is_empty()).then(|| globs(&paths)).transpose()?,
            text: (!text.is_empty()).then(search).transpose().map_err(|error| error.to_string())?,
            selector: Selector {
                kinds,
                classes,
                names,
                with_flags,
                without_flags,
                min_lines,
                inside,
                min_inside,
            },
        })
    }

    fn is_of_root(&self) -> bool {
        self.selector.kinds.is_empty() && self.selector.classes.is_empty()
    }

    fn covers(&self, path: &str, language: Language) -> bool {
        (self.languages.is_empty() || self.languages.iter().any(|name| name == language.name()))
            && self.paths.as_ref().is_none_or(|paths| paths.is_match(path))
    }
}

/// A rule's globs: from the workspace's root, and only `**` crosses a `/`.
pub fn globs(patterns: &[String]) -> Result<GlobSet, String> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
        set.add(glob.map_err(|error| error.to_string())?);
    }
    set.build().map_err(|error| error.to_string())
}
