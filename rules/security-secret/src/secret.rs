//! What the searches of this rule find.

use std::ops::Range;

/// A credential, by its bytes in the file.
pub struct Secret {
    pub bytes: Range<usize>,
    pub what: &'static str,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    /// A person may have chosen it as a password, or as anything else.
    Possible,
    /// A secret, unless it was made for tests or documentation.
    InProduction,
    /// Only its issuer makes a value of this form.
    Issued,
}
