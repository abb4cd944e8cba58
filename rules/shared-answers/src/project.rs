//! What the base holds besides the changed code. Nothing is read until a question needs it.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Words, words};
use lmp_shared_index::{Index, hash};

use crate::answers::Answers;
use crate::examples::{Examples, Role};
use crate::text::{is_number, mentions, millionths};

const TEST_GLOBS: [&str; 3] = [
    "**/{test,tests,spec,__tests__}/**/*.{js,jsx,mjs,cjs,ts,tsx,mts,py,rs,go,java,cs}",
    "**/*{.test,.spec,_test,Test,Tests}.{js,jsx,mjs,cjs,ts,tsx,mts,py,rs,go,java,cs}",
    "**/{test_*.py,conftest.py,tests.py,tests.rs,test.js,test.mjs}",
];
static SUPPORT: Words = Words::new("conftest fixture fixtures factories helpers");
static NO_SUBJECT: Words = Words::new("test tests spec index mod lib init main");
/// Each file that is read is parsed, so these bound the time that one edit takes in a repository
/// of any size. In a project with few tests, all are read.
const FEW_TESTS: usize = 12;
const MAX_TESTS_OF_A_FILE: usize = 6;
const MAX_TESTS: usize = 60;
const MAX_DOCUMENTS_OF_A_KIND: usize = 6;
const MAX_DOCUMENTS: usize = 120;

/// The values of one file's tests.
pub struct Suite {
    pub path: String,
    /// It is part of the change, so the code may well have come first.
    pub is_new: bool,
    /// The head has this version of the file.
    pub is_current: bool,
    values: Vec<(Role, Span, String)>,
    by_text: Index,
    /// Every input, each on a line.
    inputs: String,
    calls: Index,
    keywords: Index,
    pub lengths: Vec<u32>,
}

impl Suite {
    /// The side is none for a file that the change leaves alone.
    fn new(path: &str, examples: &Examples, side: Option<Side>) -> Self {
        let (is_new, is_current) = (side == Some(Side::Head), side != Some(Side::Base));
        let (mut by_text, mut calls) = (Index::default(), Index::default());
        let (mut inputs, mut keywords) = (String::new(), Index::default());
        for (at, value) in examples.values.iter().enumerate() {
            by_text.insert(hash(&[&value.text]), at);
            if value.is_keyword {
                keywords.add(hash(&[&value.text]));
            }
            if value.role != Role::Expectation {
                inputs.push_str(&value.text);
                inputs.push('\n');
            }
        }
        examples.calls.iter().for_each(|name| calls.insert(*name, 0));
        let values = examples.values.iter().map(|it| (it.role, it.span, it.text.clone())).collect();
        let lengths = examples.lengths.clone();
        Self {
            path: path.into(),
            is_new,
            is_current,
            values,
            by_text,
            inputs,
            calls,
            keywords,
            lengths,
        }
    }

    /// Where a value stands in a role, or could.
    pub fn find(&self, text: &str, role: Role) -> Option<Span> {
        let mut found = self.by_text.get(hash(&[text])).iter().map(|at| &self.values[*at]);
        found.find(|it| it.0 == role || it.0 == Role::Either).map(|it| it.1)
    }

    pub fn has_within_an_input(&self, text: &str) -> bool {
        self.inputs.contains(text)
    }

    /// Whether a value that a test expects is also part of what a test passes in.
    pub fn echoes(&self, text: &str) -> bool {
        let is_source = |it: &(Role, Span, String)| match it.0 {
            Role::Input => mentions(&it.2, text),
            Role::Either => it.2 != text && mentions(&it.2, text),
            Role::Expectation => false,
        };
        self.values.iter().any(is_source)
    }

    /// The bounds are in millionths.
    pub fn has_an_input_between(&self, low: i64, high: i64) -> bool {
        self.inputs.lines().filter_map(millionths).any(|it| (low..=high).contains(&it))
    }

    /// Whether a number is the sum or the product of some inputs that stand side by side.
    pub fn adds_up_to(&self, number: &str) -> bool {
        let inputs: Vec<u64> = self.inputs.lines().filter_map(|it| it.parse().ok()).collect();
        let mut runs = (2..=4).flat_map(|length| inputs.windows(length));
        number.parse().is_ok_and(|number: u64| {
            runs.any(|run| {
                let fold = |start, step: fn(u64, u64) -> u64| run.iter().copied().fold(start, step);
                number == fold(0, u64::saturating_add) || number == fold(1, u64::saturating_mul)
            })
        })
    }

    /// Whether a word is data that goes into the code and comes out again.
    pub fn passes_through(&self, word: &str) -> bool {
        let has = |role| self.values.iter().any(|it| it.0 == role && mentions(&it.2, word));
        !self.keywords.contains(hash(&[word])) && has(Role::Input) && has(Role::Expectation)
    }

    pub fn is_keyword(&self, text: &str) -> bool {
        self.keywords.contains(hash(&[text]))
    }

    pub fn expects_within(&self, text: &str) -> bool {
        self.values.iter().any(|it| it.0 != Role::Input && mentions(&it.2, text))
    }

    /// Whether a text is only a part of a word that a test expects, as `mulle` is of `muller`.
    pub fn expects_a_longer_word(&self, stem: &str) -> bool {
        let mut expected = self.values.iter().filter(|it| it.0 != Role::Input);
        expected.any(|it| it.2.contains(stem) && !mentions(&it.2, stem))
    }

    /// The numbers that its tests are sure to expect.
    pub fn expected_numbers(&self) -> impl Iterator<Item = (&str, Span)> {
        let expected = self.values.iter().filter(|it| it.0 == Role::Expectation);
        expected.filter(|it| is_number(&it.2)).map(|it| (&*it.2, it.1))
    }

    /// Whether a word of an input is a word's wrong or foreign spelling, as `crème` is of `creme`.
    pub fn has_a_misspelling(&self, word: &str) -> bool {
        let length = word.chars().count();
        self.inputs.split(|it: char| !it.is_alphanumeric()).any(|other| {
            let differences = other.chars().zip(word.chars()).filter(|it| it.0 != it.1).count();
            other.chars().count() == length && differences > 0 && differences * 3 <= length
        })
    }

    pub fn calls(&self, name: u64) -> bool {
        self.calls.contains(name)
    }
}

pub struct Project<'a> {
    change: &'a Change<Answers>,
    tests: Vec<String>,
    /// Positions in `tests`, by subject and by folder.
    by_name: Index,
    pub suites: Vec<Suite>,
    /// Paths, with their text in lower case.
    documents: Vec<(String, String)>,
    /// Globs, with what they list.
    listings: Vec<(String, Vec<String>)>,
}

impl<'a> Project<'a> {
    pub fn new(change: &'a Change<Answers>) -> Self {
        let (mut tests, mut by_name) = (Vec::new(), Index::default());
        for path in TEST_GLOBS.iter().flat_map(|glob| change.list(Side::Base, glob)) {
            if by_name.add(hash(&["path", &path])) {
                by_name.insert(subject(&path), tests.len());
                by_name.insert(hash(&["folder", folder(&path)]), tests.len());
                tests.push(path);
            }
        }
        let mut suites = Vec::new();
        for side in [Side::Base, Side::Head] {
            for version in change.side(side) {
                let examples = version.facts.as_ref().map(|it| &it.examples);
                let examples = examples.filter(|it| !it.values.is_empty());
                suites.extend(examples.map(|it| Suite::new(&version.path, it, Some(side))));
            }
        }
        suites.truncate(MAX_TESTS);
        Self { change, tests, by_name, suites, documents: Vec::new(), listings: Vec::new() }
    }

    /// Positions in `suites` of the tests that call something of a file, and true; or else, in a
    /// small project, of all that could reach it through other files, and false.
    pub fn suites_of(&mut self, path: &str, names: &[u64]) -> (Vec<usize>, bool) {
        let crate_root = path.rsplit_once("src/").map_or("", |(root, _)| root);
        let folders =
            [folder(path), &[crate_root, "tests"].concat()].map(|it| hash(&["folder", it]));
        let near = [subject(path), folders[0], folders[1]];
        let near = near.iter().flat_map(|key| self.by_name.get(*key)).take(MAX_TESTS_OF_A_FILE);
        let wanted: Vec<usize> = match self.tests.len() <= FEW_TESTS {
            true => (0..self.tests.len()).collect(),
            false => near.copied().collect(),
        };
        for test in wanted.into_iter().map(|at| &self.tests[at]) {
            let is_read = self.suites.iter().any(|it| it.path == *test && !it.is_new);
            if !is_read && self.suites.len() < 2 * MAX_TESTS {
                let facts = self.change.version(Side::Base, test).and_then(|it| it.facts);
                let examples = facts.map(|it| it.examples).unwrap_or_default();
                self.suites.push(Suite::new(test, &examples, None));
            }
        }
        let is_related = |at: &usize| names.iter().any(|name| self.suites[*at].calls(*name));
        let is_kin = |at: &usize| family(&self.suites[*at].path) == family(path);
        let (mut related, rest): (Vec<usize>, Vec<usize>) =
            (0..self.suites.len()).filter(is_kin).partition(is_related);
        // Fixtures hold the tests' inputs, and call nothing themselves.
        let is_direct = !related.is_empty();
        if is_direct {
            related.extend(rest.into_iter().filter(|at| SUPPORT.in_name(&self.suites[*at].path)));
        } else if self.tests.len() <= FEW_TESTS && self.change.files.len() <= FEW_FILES {
            // What an edited test has lost may only have moved here.
            related.extend(rest.into_iter().filter(|at| self.suites[*at].is_current));
        }
        related.sort_by_key(|at| self.suites[*at].is_new);
        related.truncate(FEW_TESTS);
        (related, is_direct)
    }

    /// Whether the base speaks of a value outside its tests: in the file, beside it, or in a README.
    pub fn knows(&mut self, path: &str, value: &str) -> bool {
        if self.says(path, value) {
            return true;
        }
        let extension = path.rsplit('.').next().unwrap_or_default();
        let is_plain = !path.contains(['[', '{', '*', '?', '\\']);
        let beside =
            [folder(path), if path.contains('/') { "/*." } else { "*." }, extension].concat();
        let globs = ["*.{md,rst}", "{doc,docs}/*.{md,rst,txt}", &beside];
        globs[..if is_plain { 3 } else { 2 }]
            .iter()
            .any(|glob| self.list(glob).iter().any(|other| self.says(other, value)))
    }

    /// The text of a small file of data that the change adds, in lower case.
    pub fn added_data(&self, path: &str) -> Option<String> {
        const MAX_BYTES: usize = 2000;

        let name = path
            .rsplit('/')
            .next()
            .filter(|it| is_data(it) && !it.contains(['[', '{', '*', '?', '\\']))?;
        let path = self.change.list(Side::Head, &["**/", name].concat()).pop()?;
        self.change.stat(Side::Base, &path).is_none().then_some(())?;
        let text = self.change.read(Side::Head, &path).filter(|it| it.len() <= MAX_BYTES)?;
        Some(text.to_ascii_lowercase())
    }

    fn list(&mut self, glob: &str) -> Vec<String> {
        if let Some((_, paths)) = self.listings.iter().find(|it| it.0 == glob) {
            return paths.clone();
        }
        let mut paths = self.change.list(Side::Base, glob);
        paths.retain(|it| !self.by_name.contains(hash(&["path", it])) && !it.contains("CHANGE"));
        paths.truncate(MAX_DOCUMENTS_OF_A_KIND);
        self.listings.push((glob.into(), paths.clone()));
        paths
    }

    fn says(&mut self, path: &str, value: &str) -> bool {
        if let Some((_, text)) = self.documents.iter().find(|it| it.0 == path) {
            return mentions(text, value);
        }
        // What cannot be read may well say so.
        if self.documents.len() >= MAX_DOCUMENTS {
            return true;
        }
        let text = self.change.read(Side::Base, path).unwrap_or_default();
        let tests = ["mod tests {", "mod test {", "import.meta.vitest"].map(|it| text.find(it));
        let end = tests.into_iter().flatten().min().unwrap_or(text.len());
        self.documents.push((path.into(), text[..end].to_ascii_lowercase()));
        self.says(path, value)
    }
}

pub fn is_data(path: &str) -> bool {
    [".json", ".csv", ".tsv", ".txt", ".yaml", ".yml", ".toml"].iter().any(|it| path.ends_with(it))
}

/// The same for files that can call each other.
fn family(path: &str) -> &str {
    let extension = path.rsplit('.').next().unwrap_or_default();
    if matches!(extension, "py" | "rs" | "go" | "java" | "cs") { extension } else { "js" }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The same for `src/price_list.py`, `PriceListTest.java` and `price-list/index.ts`.
fn subject(path: &str) -> u64 {
    let stems = path.rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    let mut names =
        stems.map(|it| words(it).filter(|word| !NO_SUBJECT.has(word)).collect::<String>());
    hash(&[&names.find(|name| !name.is_empty()).unwrap_or_default().to_ascii_lowercase()])
}
