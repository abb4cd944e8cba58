//! The workflow that runs `lmp ci` on each forge.

use serde_json::Value;

use crate::error::Error;
use crate::forge::Forge;

/// GitLab reads only this file, so it has to include the workflow: its path, and its least text.
pub const GITLAB_PIPELINE: (&str, &str) =
    (".gitlab-ci.yml", "include:\n  - local: .gitlab/lmp.yml\n");

pub struct Workflow {
    /// From the root of the repository.
    pub path: &'static str,
    pub text: String,
}

/// Where runners get the release archive. Without it the job fails, and says what to set.
#[derive(Default)]
pub struct Archive {
    url: String,
    sha256: String,
}

impl Archive {
    pub fn new(url: &str, sha256: &str) -> Result<Self, Error> {
        let is_public = |url: &url::Url| url.username().is_empty() && url.password().is_none();
        let Some(url) = url::Url::parse(url).ok().filter(is_public) else {
            return Err(Error::Invalid("the archive's address", "a URL with no password in it"));
        };
        if sha256.len() != 64 || !sha256.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(Error::Invalid("the archive's SHA-256", "64 hex digits, from SHA256SUMS"));
        }
        // Every forge expands what follows a `$`.
        Ok(Self { url: url.as_str().replace('$', "%24"), sha256: sha256.to_ascii_lowercase() })
    }
}

impl Workflow {
    /// For this version of `lmp`, and the project in `folder` of its repository.
    pub fn new(forge: Forge, archive: &Archive, folder: &str) -> Result<Self, Error> {
        if folder.contains('$') {
            return Err(Error::Invalid("the project's folder", "free of `$`, which CI expands"));
        }
        let (path, template) = match forge {
            Forge::Github => (".github/workflows/lmp.yml", include_str!("../workflows/github.yml")),
            Forge::Gitlab => (".gitlab/lmp.yml", include_str!("../workflows/gitlab.yml")),
            Forge::Gitea => (".gitea/workflows/lmp.yml", include_str!("../workflows/gitea.yml")),
        };
        let values = [
            ("LMP_VERSION", env!("CARGO_PKG_VERSION")),
            ("LMP_ARCHIVE_URL", &archive.url),
            ("LMP_ARCHIVE_SHA256", &archive.sha256),
            ("LMP_PROJECT", &format!("./{folder}")),
        ];
        let text = values.iter().fold(template.to_owned(), |text, (name, value)| {
            text.replacen(&format!("{name}: \"\""), &format!("{name}: {}", Value::from(*value)), 1)
        });
        Ok(Self { path, text })
    }
}
