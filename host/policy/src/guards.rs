//! Files that keep a project's other tools from changing signed bytes.

use std::path::Path;

use lmp_trust::DiskError;
use lmp_trust::disk::{self, Readers};

const GUARDS: [(&str, &str); 5] = [
    (
        ".gitattributes",
        "# These bytes are signed: no line-end conversion, filter or re-encoding.\n\
         * -text !eol !filter !ident !working-tree-encoding\n",
    ),
    (
        ".gitignore",
        "# Every file of a Mind must be committed, whatever the project ignores.\n\
         !/.*\n!/config.toml\n!/mind\n!/mind/**\n!/minds\n!/minds/**\n!/approvals\n!/approvals/**\n\
         !/rules\n!/rules/**\n/artifacts/\n.lmp-staging-*\n.DS_Store\n",
    ),
    (
        ".ignore",
        "# For formatters, spell checkers and search tools that read this file.\n/mind/\n/minds/\n",
    ),
    (".editorconfig", "# The project's settings do not apply to signed files.\nroot = true\n"),
    // Prettier reads only the ignore file of the folder that it runs in, but the nearest settings.
    (
        ".prettierrc",
        "# Prettier leaves alone what has no pragma. Its JSON parser never asks for one.\n\
         requirePragma: true\n\
         overrides: [{ files: \"*.json\", options: { parser: markdown } }]\n",
    ),
];

/// Writes the guards that `.lending-mind/` lacks, and returns their names. One that a person has
/// edited is left alone.
pub(crate) fn write_guards(folder: &Path) -> Result<Vec<&'static str>, DiskError> {
    let mut written = Vec::new();
    for (name, text) in GUARDS {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            disk::write_new(&path, text.as_bytes(), Readers::Anyone)?;
            written.push(name);
        }
    }
    Ok(written)
}
