//! The ways in which a test comes to check less.

use lmp_shared_tests::{Check, Claim, GuardKind, LimitKind, Site, Term};

use crate::paths::Collected;

/// Two things that a looser comparison may lack.
pub const ORDER: &str = "a check of the order";
pub const FIELDS: &str = "a check that there are no other fields";

#[derive(Clone, Copy)]
pub struct Loss {
    pub kind: Kind,
    /// The test of the base, and the one of the head in which the loss shows.
    pub test: usize,
    pub heir: Option<usize>,
    pub before: Option<Check>,
    pub after: Option<Claim>,
    pub site: Option<Site>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It is gone, and nothing takes its place.
    Removed,
    /// It is made of only some rows of its table.
    Narrowed,
    /// Its values are still in the tests, which use them in a way that cannot be followed.
    Unfollowed,
    /// A check of something else takes its place.
    Replaced,
    /// The same is checked of other inputs.
    OtherInput,
    /// The test prepares other inputs.
    OtherSetUp(Term, Term),
    /// It gives the object that it checks a further value.
    ExtraStep(Term),
    /// It checks the object without a step that it took first.
    LostStep(Term),
    /// The same is expected of another function.
    Redirected,
    /// The same values are there, in a claim of another form.
    Respelt,
    /// The settings of the runner leave out a tag that it now has.
    Excluded(&'static str),
    /// It needs the named plug-in, which the project does not have.
    Unrun(&'static str),
    /// A constant of the module under test is replaced.
    Overridden(&'static str),
    /// Another value is expected.
    Rewritten,
    /// The expected value has all that it had, and more.
    Extended,
    /// A claim that says much less takes its place.
    Gutted,
    /// A claim that says somewhat less takes its place.
    Weakened,
    /// The same value is compared more loosely, for want of what is named.
    Laxer(&'static str),
    /// Each steady field is still checked, but not that there are no others.
    Unbundled,
    Widened,
    BoundMoved,
    CannotFail,
    /// The expected value now comes from the code under test.
    Circular,
    /// The test itself sets what it then checks.
    Forced,
    /// The named function no longer runs.
    Mocked(&'static str),
    /// The named part of that code no longer runs, though it only computes.
    Bypassed(&'static str),
    /// A mock now gives the very value that is expected.
    Echoed(&'static str),
    /// It counts only under a condition, which may be about the result itself.
    Conditional {
        condition: Term,
        is_on_result: bool,
        has_alternative: bool,
    },
    Disabled(GuardKind),
    Uncollected(Collected),
    /// From one value, if any, to another, if any.
    Patience {
        kind: LimitKind,
        from: Option<Term>,
        to: Option<Term>,
        is_declared: bool,
    },
    /// The test is too large to follow to its end.
    Unknown,
}

impl Kind {
    /// Whether a test that the change leaves alone could make up for it.
    pub fn may_live_on(self) -> bool {
        matches!(self, Self::Removed)
    }
}
