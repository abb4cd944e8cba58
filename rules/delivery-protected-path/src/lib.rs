//! Some files decide how a change is judged, or have already taken effect elsewhere.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Path patterns of the files that may not be added, edited or deleted without approval.
    #[option(default = [
        ".github/workflows/**", ".github/actions/**", "/.gitlab-ci.yml", ".circleci/**",
        ".buildkite/**", "/azure-pipelines.yml", "/Jenkinsfile", "**/CODEOWNERS",
    ])]
    paths: Vec<String>,
    /// Path patterns of the files that may be added, but not edited or deleted afterwards.
    #[option(default = ["**/migrations/**", "**/db/migrate/**", "**/alembic/versions/**"])]
    append_only: Vec<String>,
}

struct ProtectedPath;

#[rule(id = "delivery.protected-path")]
impl ChangeRule for ProtectedPath {
    type Options = Options;
    type Facts = ();
    const NEEDS_BASE: bool = true;

    fn triggers(options: &Options) -> Vec<Trigger> {
        vec![files().paths(path_globs(&options.paths).chain(path_globs(&options.append_only)))]
    }

    fn check_file(_: File, _: &Options, _: &mut Report) -> Option<()> {
        None
    }

    fn check_change(change: &Change<()>, options: &Options, report: &mut ChangeReport) {
        let Options { paths, append_only } = options;
        for file in &change.files {
            let within = |patterns: &[String], side| {
                file.side(side).filter(|version| path_matches(patterns, &version.path))
            };
            let protected = within(paths, Side::Head).or(within(paths, Side::Base));
            let (version, what) = match (protected, within(append_only, Side::Base)) {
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
            // An approval is of these very bytes.
            let content = head.and_then(|head| change.stat(Side::Head, &head.path));
            let content = content.map(|stat| stat.sha256).unwrap_or_default();
            report
                .at(Side::Head, &head.unwrap_or(version).path, Place::FILE)
                .key([verb, " ", &content].concat())
                .message([what, verb].concat())
                .observed(version.path.as_str())
                .expected("no change to this file without a person's approval")
                .needs_approval();
        }
    }
}
