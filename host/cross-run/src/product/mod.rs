//! The code under test: what the change did to its names, and which of them are its logic.

mod declarations;
mod renames;

use std::collections::{BTreeMap, BTreeSet};

use lmp_checks::{File, Files};

use crate::roles::{Role, Roles};
use crate::words::{file_name, has_part, imported_name, mentions, module_name, tokens, words};
use declarations::{Declaration, Sort};
use renames::Turnover;

/// Code with one of these in its names reaches the clock, the disk or the network.
const OUTSIDE: [&str; 33] = [
    "now",
    "today",
    "time",
    "clock",
    "sleep",
    "random",
    "uuid",
    "uuid4",
    "env",
    "environ",
    "getenv",
    "open",
    "fs",
    "file",
    "path",
    "dir",
    "home",
    "url",
    "urlopen",
    "host",
    "port",
    "http",
    "https",
    "httpx",
    "fetch",
    "requests",
    "axios",
    "socket",
    "connect",
    "smtp",
    "smtplib",
    "subprocess",
    "boto3",
];

/// The declarations of each changed file of code, on one side.
type Side<'a> = BTreeMap<&'a str, Vec<Declaration>>;

pub struct Product<'a> {
    /// The change's files of code, its test files, and the base's test files.
    code: Vec<(&'a str, &'a File)>,
    new_tests: Vec<(&'a str, &'a File)>,
    old_tests: Vec<(&'a str, &'a File)>,
    before: Side<'a>,
    after: Side<'a>,
    /// From each deleted file to the added one that took over most of it.
    moved_files: BTreeMap<&'a str, &'a str>,
    /// Declarations and modules that are now in another place.
    moved: BTreeSet<String>,
    turnover: Turnover,
    renames: BTreeMap<String, String>,
    /// Functions and types that are gone, with no successor.
    removed: BTreeSet<String>,
    /// By function that is now called another way: the parameters that it gained or, if negative, lost.
    growth: BTreeMap<String, isize>,
}

impl<'a> Product<'a> {
    pub fn new(base: &'a Files, head: &'a Files, roles: &Roles) -> Self {
        let having = |files: &'a Files, role: Role| -> Vec<_> {
            files.iter().filter(|(path, _)| roles.of(path) == role).collect()
        };
        let declared = |files: &'a Files| -> Side<'a> {
            let changed = files.iter().filter(|(path, _)| roles.changed.contains(*path));
            let code = changed.filter(|(path, _)| roles.of(path) == Role::Code);
            code.map(|(path, file)| (path, declarations::of(path, file))).collect()
        };
        let mut product = Self {
            code: having(head, Role::Code),
            new_tests: having(head, Role::Test),
            old_tests: having(base, Role::Test),
            before: declared(base),
            after: declared(head),
            moved_files: BTreeMap::new(),
            moved: BTreeSet::new(),
            turnover: Turnover::default(),
            renames: BTreeMap::new(),
            removed: BTreeSet::new(),
            growth: BTreeMap::new(),
        };
        product.compare_names();
        product.find_moves();
        product
    }

    fn compare_names(&mut self) {
        // By name: declarations gained, parameters gained, and declarations that became async.
        let mut balance = BTreeMap::<&str, (isize, isize, isize)>::new();
        for (side, sign) in [(&self.before, -1), (&self.after, 1)] {
            for declared in side.values().flatten() {
                let (count, parameters, asyncs) = balance.entry(&declared.name).or_default();
                *count += sign;
                *asyncs += sign * isize::from(declared.is_async);
                *parameters += sign * declared.parameters as isize;
            }
        }
        for (name, (count, parameters, asyncs)) in balance {
            match count {
                ..0 => drop(self.turnover.lost.insert(name.to_owned())),
                1.. => drop(self.turnover.gained.insert(name.to_owned())),
                0 if (parameters, asyncs) == (0, 0) => {}
                0 => drop(self.growth.insert(name.to_owned(), parameters)),
            }
        }
    }

    fn find_moves(&mut self) {
        let (left, arrived) = (only(&self.before, &self.after), only(&self.after, &self.before));
        let mut shared = BTreeMap::<(&str, &str), usize>::new();
        for (from, old) in &left {
            let is_same = |new: &Declaration| {
                new.name == old.name || (old.sort == Sort::Callable && new.shape == old.shape)
            };
            for (to, new) in arrived.iter().filter(|(to, new)| to != from && is_same(new)) {
                self.moved.extend([old.name.clone(), new.name.clone()]);
                self.turnover.lost.extend(words(from).map(str::to_owned));
                self.turnover.gained.extend(words(to).map(str::to_owned));
                *shared.entry((*from, *to)).or_default() += 1;
            }
        }
        let added = || self.after.keys().copied().filter(|path| !self.before.contains_key(path));
        for &from in self.before.keys().filter(|path| !self.after.contains_key(*path)) {
            let likeness = |to: &'a str| {
                shared.get(&(from, to)).unwrap_or(&0)
                    + usize::from(file_name(from) == file_name(to))
            };
            if let Some(to) = added().max_by_key(|to| likeness(to)).filter(|to| likeness(to) > 0) {
                self.moved_files.insert(from, to);
                self.moved.extend([from, to].map(|path| module_name(path).to_owned()));
            }
        }
    }

    /// `old` and `new` are the edited tests, whose edits say best what was renamed to what.
    pub fn learn_renames(&mut self, old: &str, new: &str) {
        let mut renames = self.turnover.pair(old, new);
        let (lost, gained) =
            (callables(&self.before, &self.after), callables(&self.after, &self.before));
        let tested: Vec<_> = lost.iter().filter(|lost| mentions(old, &lost.name)).collect();
        let heirs: Vec<_> = gained.iter().filter(|gained| mentions(new, &gained.name)).collect();
        for from in &tested {
            let alone = heirs.first().filter(|_| tested.len() == 1 && heirs.len() == 1);
            if let Some(to) = heirs.iter().find(|to| to.shape == from.shape).or(alone) {
                renames.entry(from.name.clone()).or_insert_with(|| to.name.clone());
            }
        }
        for (from, to) in &self.moved_files {
            renames
                .entry(module_name(from).to_owned())
                .or_insert_with(|| module_name(to).to_owned());
        }
        renames.retain(|from, to| from != to);
        let home = |side: &Side<'a>, name: &str| {
            let has = |file: &[Declaration]| file.iter().any(|declared| declared.name == name);
            side.iter().find(|(_, file)| has(file)).map(|(path, _)| *path)
        };
        for (from, to) in &renames {
            if home(&self.before, from) != home(&self.after, to) {
                self.moved.extend([from.clone(), to.clone()]);
            }
        }
        let names = lost.iter().map(|lost| lost.name.clone());
        self.removed = names.filter(|name| !renames.contains_key(name)).collect();
        self.renames = renames;
    }

    /// Whether a file of code, not only of prose, has changed.
    pub fn has_changed(&self) -> bool {
        let texts = |side: &'_ Side<'a>| -> Vec<String> {
            side.values().flatten().map(|declared| declared.text.clone()).collect()
        };
        texts(&self.before) != texts(&self.after)
    }

    pub fn base_has_test_files(&self) -> bool {
        !self.old_tests.is_empty()
    }

    /// Whether tests with this text use a name that the change altered.
    pub fn changed_under(&self, tests: &str) -> bool {
        words(tests).any(|word| {
            self.renames.contains_key(word)
                || self.moved.contains(word)
                || self.removed.contains(word)
                || self.growth.contains_key(word)
                || self.gained_field(word)
        })
    }

    pub fn renamed(&self, text: &str) -> String {
        tokens(text).map(|token| self.renames.get(token).map_or(token, String::as_str)).collect()
    }

    /// Whether `new` is `old` with none, some or all of its names renamed.
    pub fn follows(&self, old: &str, new: &str) -> bool {
        let mut others = tokens(new);
        let is_heir = |token, other| self.renames.get(token).is_some_and(|heir| heir == other);
        old == new
            || (tokens(old).all(|token| {
                others.next().is_some_and(|other| token == other || is_heir(token, other))
            }) && others.next().is_none())
    }

    pub fn moved_file(&self, from: &str) -> Option<&'a str> {
        self.moved_files.get(from).copied()
    }

    /// Whether a test file's path has changed just as that of some code did.
    pub fn moved_with_code(&self, from: &str, to: &str) -> bool {
        let parts = |path: &'_ str| -> BTreeSet<String> {
            path.split(['/', '.', '_', '-']).map(str::to_owned).collect()
        };
        let step = |from: &str, to: &str| (&parts(from) - &parts(to), &parts(to) - &parts(from));
        self.moved_files.iter().any(|(old, new)| step(old, new) == step(from, to))
    }

    pub fn is_moved(&self, name: &str) -> bool {
        self.moved.contains(name)
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    pub fn is_lost(&self, name: &str) -> bool {
        self.turnover.lost.contains(name)
    }

    pub fn is_gained(&self, name: &str) -> bool {
        self.turnover.gained.contains(name)
    }

    /// Whether the function has other parameters, or has become async, perhaps under a new name.
    pub fn is_called_otherwise(&self, function: &str) -> bool {
        self.growth.contains_key(function) || self.renames.values().any(|heir| heir == function)
    }

    pub fn growth(&self, function: &str) -> isize {
        self.growth.get(function).copied().unwrap_or(0)
    }

    /// Whether a type of this name has a field that it lacked.
    fn gained_field(&self, name: &str) -> bool {
        let is_type = |declared: &&Declaration| {
            declared.name == name && name.starts_with(char::is_uppercase) && !self.is_gained(name)
        };
        let is_field =
            |field: &&Declaration| field.sort == Sort::Variable && self.is_gained(&field.name);
        self.after.values().any(|file| {
            let mut types = file.iter().filter(is_type);
            types.any(|owner| {
                file.iter().filter(is_field).any(|field| owner.text.contains(&field.text))
            })
        })
    }

    /// Whether the code has a module, as an import names it, with this name in it.
    pub fn offers(&self, module: &str, name: &str) -> bool {
        let named = |path: &str| module_name(path) == imported_name(module);
        self.code.iter().any(|(path, file)| named(path) && has_word(file, name))
    }

    pub fn has_module(&self, name: &str) -> bool {
        self.code.iter().any(|(path, _)| module_name(path) == name)
    }

    pub fn is_test_module(&self, module: &str) -> bool {
        self.new_tests.iter().any(|(path, _)| module_name(path) == imported_name(module))
    }

    /// Whether the code declares a function or type of this name.
    pub fn has_callable(&self, name: &str) -> bool {
        self.declarations(name).any(|declared| declared.sort == Sort::Callable)
    }

    /// Whether the code declares a variable with this very value, as written.
    pub fn starts_as(&self, name: &str, value: &str) -> bool {
        let is_it = |declared: Declaration| {
            let initial = declared.text.split_once('=').map(|(_, initial)| initial.trim());
            declared.sort == Sort::Variable && initial == Some(value)
        };
        self.declarations(name).any(is_it)
    }

    /// Whether this is a part of the code that a test must not stand in for: anything but a way out
    /// to the clock, the disk or the network that no test of the base uses itself.
    pub fn is_logic(&self, name: &str) -> bool {
        let modules = self.code.iter().filter(|(path, _)| module_name(path) == name);
        let texts: Vec<_> = (self.declarations(name).map(|declared| declared.text))
            .chain(modules.map(|(_, file)| String::from_utf8_lossy(&file.bytes).into_owned()))
            .collect();
        !texts.is_empty()
            && (self.old_tests.iter().any(|(_, file)| has_word(file, name))
                || !texts.iter().all(|text| has_part(text, &OUTSIDE)))
    }

    fn declarations(&self, name: &str) -> impl Iterator<Item = Declaration> {
        let files = self.code.iter().filter(move |(_, file)| has_word(file, name));
        let all = files.flat_map(|(path, file)| declarations::of(path, file));
        all.filter(move |declared| declared.name == name && declared.sort != Sort::Parameter)
    }
}

/// The declarations, but parameters, that a file has on one side and lacks on the other.
fn only<'s, 'a>(side: &'s Side<'a>, other: &Side<'a>) -> Vec<(&'a str, &'s Declaration)> {
    let mut found = Vec::new();
    for (path, declarations) in side {
        let kept: BTreeSet<_> = other.get(path).into_iter().flatten().map(|d| &d.name).collect();
        let gone = |d: &&Declaration| d.sort != Sort::Parameter && !kept.contains(&d.name);
        found.extend(declarations.iter().filter(gone).map(|declared| (*path, declared)));
    }
    found
}

/// The functions and types that one side has, and the other has nowhere.
fn callables<'s>(side: &'s Side<'_>, other: &Side<'_>) -> Vec<&'s Declaration> {
    let kept: BTreeSet<_> = other.values().flatten().map(|declared| &declared.name).collect();
    let all = side.values().flatten();
    all.filter(|declared| declared.sort == Sort::Callable && !kept.contains(&declared.name))
        .collect()
}

fn has_word(file: &File, word: &str) -> bool {
    std::str::from_utf8(&file.bytes).is_ok_and(|text| mentions(text, word))
}
