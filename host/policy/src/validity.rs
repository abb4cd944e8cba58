//! Where an approval counts, and until when.
//!
//! One that is merged is spent. These bound one that never was, which would otherwise wait in some
//! closed branch for any project with the same approver and finding.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Long enough for a slow review, and short enough that the approver remembers the change.
const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Validity {
    /// Commits of the project's base branch, any of which tells it from other projects, whatever a
    /// clone calls its remote. None where there was no commit.
    commits: Vec<String>,
    /// The project's folder in its repository, which may hold several.
    folder: String,
    /// None where there was no commit, and so nothing to merge into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lapses_at: Option<Moment>,
}

/// The branch that a change is to be merged into.
pub trait Base {
    /// Whether the commit is in its history, as far as that was fetched.
    fn has(&self, commit: &str) -> bool;
    fn is_shallow(&self) -> bool;
    /// The project's folder in the repository.
    fn folder(&self) -> &str;
    fn now(&self) -> Timestamp;
}

impl Validity {
    /// For an approval that is signed now. The default is for a project with no commit.
    pub fn on(base: &impl Base, commits: Vec<String>) -> Self {
        let end = base.now().checked_add(LIFETIME).unwrap_or(Timestamp::MAX);
        Self { commits, folder: base.folder().to_owned(), lapses_at: Some(Moment(end)) }
    }

    /// In RFC 3339.
    pub fn lapses_at(&self) -> Option<String> {
        self.lapses_at.map(String::from)
    }

    /// Why the approval does not count on this base, or where there is none.
    pub fn objection(&self, base: Option<&impl Base>) -> Option<String> {
        const ELSEWHERE: &str = "it was signed for another project";
        let Some(base) = base else {
            return (!self.commits.is_empty()).then(|| ELSEWHERE.to_owned());
        };
        if self.folder != base.folder() {
            return Some(ELSEWHERE.to_owned());
        }
        if !self.commits.iter().any(|commit| base.has(commit)) {
            let or = ", or this clone lacks the history to tell; run `git fetch --unshallow`";
            return Some(format!("{ELSEWHERE}{}", if base.is_shallow() { or } else { "" }));
        }
        let end = self.lapses_at.filter(|end| base.now() >= end.0)?;
        Some(format!("it lapsed unmerged at {}; have it approved again", String::from(end)))
    }
}

/// Stored in whole seconds, so that a run's recorded time falls on the same side as its clock did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Moment(Timestamp);

impl TryFrom<String> for Moment {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, jiff::Error> {
        text.parse().map(Self)
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        format!("{:.0}", moment.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy)]
    struct Branch {
        commit: &'static str,
        folder: &'static str,
        day: i64,
        shallow: bool,
    }

    impl Base for Branch {
        fn has(&self, commit: &str) -> bool {
            commit == self.commit
        }

        fn is_shallow(&self) -> bool {
            self.shallow
        }

        fn folder(&self) -> &str {
            self.folder
        }

        fn now(&self) -> Timestamp {
            Timestamp::from_second(self.day * 24 * 60 * 60).unwrap()
        }
    }

    #[test]
    fn it_holds_in_its_own_project_for_thirty_days() {
        let own = Branch { commit: "fork", folder: "app/", day: 0, shallow: false };
        let validity = Validity::on(&own, vec!["fork".into(), "first".into()]);
        for (base, objection) in [
            (Some(own), None),
            (Some(Branch { commit: "first", day: 29, ..own }), None),
            (Some(Branch { day: 30, ..own }), Some("lapsed unmerged at 1970-01-31T00:00:00Z")),
            (Some(Branch { folder: "lib/", ..own }), Some("another project")),
            (Some(Branch { commit: "other", ..own }), Some("another project")),
            (Some(Branch { commit: "other", shallow: true, ..own }), Some("--unshallow")),
            (None, Some("another project")),
        ] {
            let found = validity.objection(base.as_ref());
            assert_eq!(found.is_some(), objection.is_some(), "{found:?}");
            assert!(found.unwrap_or_default().contains(objection.unwrap_or_default()));
        }
        assert_eq!(Validity::default().objection(None::<&Branch>), None);
        assert!(Validity::default().objection(Some(&Branch { folder: "", ..own })).is_some());
    }
}
