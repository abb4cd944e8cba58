//! From a rule's crate to a tested component.

mod cargo;

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use lmp_engine::Engine;
use lmp_mind::{Options, Scope};
use lmp_sandbox::Limits;
use lmp_trust::DiskError;

use crate::cases::{self, RuleOutcome, Subject};
use crate::error::Error;

/// A component that the sandbox has accepted.
pub struct Component {
    pub id: String,
    pub bytes: Vec<u8>,
    pub path: PathBuf,
}

/// Builds each folder's rule, and writes none unless all of them load.
pub fn build(
    engine: &Engine,
    folders: &[PathBuf],
    out_dir: Option<&Path>,
) -> Result<Vec<Component>, Error> {
    let mut built = Vec::new();
    for (folder, module) in folders.iter().zip(cargo::build(folders)?) {
        let refused = |why: String| {
            Error::Failed(format!("the rule in {} cannot be used: {why}", folder.display()))
        };
        let bytes = lmp_sandbox::componentize(&read(&module)?);
        let bytes = bytes.map_err(|why| refused(why.to_string()))?;
        let id = identify(engine, &bytes).map_err(refused)?;
        let path = out_dir.map_or(folder.join("rule.wasm"), |dir| dir.join(format!("{id}.wasm")));
        built.push(Component { id, bytes, path });
    }
    let mut paths = BTreeSet::new();
    if let Some(second) = built.iter().find(|rule| !paths.insert(&rule.path)) {
        return Err(Error::Invalid(format!("two of the folders hold the rule {}", second.id)));
    }
    for rule in &built {
        lmp_trust::write_atomically(&rule.path, &rule.bytes)?;
    }
    Ok(built)
}

impl Component {
    /// One that was built before.
    pub fn read(engine: &Engine, path: PathBuf) -> Result<Self, Error> {
        let bytes = read(&path)?;
        let id = identify(engine, &bytes)
            .map_err(|why| Error::Invalid(format!("{} cannot be used: {why}", path.display())))?;
        Ok(Self { id, bytes, path })
    }

    /// Runs the cases in these files whose titles contain `filter`.
    pub fn test(
        &self,
        engine: &Engine,
        files: &[PathBuf],
        filter: &str,
    ) -> Result<RuleOutcome, Error> {
        let subject = Subject {
            id: &self.id,
            component: &self.bytes,
            options: &Options::new(),
            limits: Limits::default(),
            scope: &Scope::default(),
            context: None,
        };
        let mut outcomes = Vec::new();
        for file in files {
            let name = file.display().to_string();
            let text = lmp_vocabulary::decode_text(&read(file)?)
                .map_err(|why| Error::Invalid(format!("{name}: {why}")))?;
            outcomes.extend(cases::run(engine, subject, &name, &text, filter));
        }
        Ok(RuleOutcome { rule_id: self.id.clone(), cases: outcomes })
    }
}

/// The case files of the rule in this folder, in order. There is at least one.
pub fn case_files(rule: &Path) -> Result<Vec<PathBuf>, Error> {
    if !rule.is_dir() {
        let rule = rule.display();
        let message = format!("{rule} is not a folder; start a rule with `lmp rule new DIR`");
        return Err(Error::Invalid(message));
    }
    let folder = rule.join("cases");
    let mut files = match fs::read_dir(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    }
    .map_err(DiskError::of("read", &folder))?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "case"));
    files.sort();
    if files.is_empty() {
        let folder = folder.display();
        let message = format!("{folder} has no *.case file, so there is nothing to test");
        return Err(Error::Invalid(message));
    }
    Ok(files)
}

/// The id that a component gives itself, once it is known to load.
fn identify(engine: &Engine, component: &[u8]) -> Result<String, String> {
    let rule = engine.sandbox().load_bytes(component).map_err(|why| why.to_string())?;
    let id = rule.describe().result.map_err(|failure| format!("it {failure}"))?.id;
    lmp_mind::check_rule_id(&id)?;
    Ok(id)
}

fn read(path: &Path) -> Result<Vec<u8>, DiskError> {
    fs::read(path).map_err(DiskError::of("read", path))
}
