//! Some files decide how a change is judged, or have already taken effect elsewhere.

use lmp_rule::prelude::*;
use lmp_shared_index::hash;

#[derive(Options)]
struct Options {
    /// Globs of the files that may not be added, edited or deleted without approval.
    #[option(default = [
        ".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".circleci/**",
        ".buildkite/**", "azure-pipelines.yml", "Jenkinsfile", "**/CODEOWNERS",
    ])]
    paths: Vec<String>,
    /// Globs of the files that may be added, but not edited or deleted afterwards.
    #[option(default = ["**/migrations/**", "**/db/migrate/**", "**/alembic/versions/**"])]
    append_only: Vec<String>,
}

struct ProtectedPath;

#[rule(id = "delivery.protected-path")]
impl ChangeRule for ProtectedPath {
    type Options = Options;
    /// A hash of the text, so that an approval is of one version of the file.
    type Facts = u64;
    const NEEDS_BASE: bool = true;

    fn triggers(options: &Options) -> Vec<Trigger> {
        vec![files().paths(options.paths.iter().chain(&options.append_only))]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<u64> {
        Some(hash(&[file.text()]))
    }

    fn check_change(change: &Change<u64>, options: &Options, report: &mut ChangeReport) {
        for file in &change.files {
            let within = |globs: &[String], side| {
                file.side(side)
                    .filter(|version| globs.iter().any(|pattern| glob(pattern, &version.path)))
            };
            let protected =
                within(&options.paths, Side::Head).or(within(&options.paths, Side::Base));
            let (version, what) = match (protected, within(&options.append_only, Side::Base)) {
                (Some(version), _) => (version, "A protected file was "),
                (None, Some(version)) => {
                    (version, "A file that may already have been applied was ")
                }
                (None, None) => continue,
            };
            let verb = match (&file.base, &file.head) {
                (None, _) => "added",
                (_, None) => "deleted",
                (Some(base), Some(head)) if base.path != head.path => "renamed",
                _ => "edited",
            };
            let head = file.head.as_ref();
            let content = head.and_then(|head| head.facts).unwrap_or_default();
            report
                .at(Side::Head, &head.unwrap_or(version).path, Place::FILE)
                .key(format!("{verb} {content:x}"))
                .message([what, verb].concat())
                .observed(version.path.as_str())
                .expected("no change to this file without a person's approval")
                .needs_approval();
        }
    }
}
