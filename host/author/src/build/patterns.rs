//! Adds the rules of a Mind's `patterns` files to the draft.

use lmp_mind::TextError;
use lmp_patterns::MATCHER;
use lmp_trust::disk;
use lmp_trust::limits::TEXT_BYTES;

use super::draft::{Draft, DraftRule};
use super::rules::Loader;
use super::source::{Folder, Text};

pub(super) fn apply(
    loader: Loader<'_>,
    draft: &mut Draft,
    folder: &Folder,
    entry: &Text,
) -> Result<(), TextError> {
    let error = |why: &dyn ToString| folder.toml.error(entry, why.to_string());
    let component = loader.named(MATCHER).map_err(|why| error(&why))?;
    let matcher = loader.sandbox.load_bytes(&component).map_err(|why| error(&why))?;
    let files =
        crate::patterns::rule_files(&folder.resolve(entry.get_ref())).map_err(|why| error(&why))?;
    if files.is_empty() {
        return Err(error(&"expected a YAML file of rules, or a folder of them"));
    }
    for path in files {
        let bytes = disk::read(&path, TEXT_BYTES).map_err(|why| error(&why))?;
        for pattern in lmp_patterns::read(&path.display().to_string(), &bytes)? {
            let rule = pattern.configure(&matcher)?;
            draft.rules.insert(
                rule.id.clone(),
                DraftRule { rule, component: component.clone(), fixtures: Vec::new() },
            );
        }
    }
    Ok(())
}
