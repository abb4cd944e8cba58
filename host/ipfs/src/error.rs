use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not a CID; write ipfs://CID, with no path after it")]
    InvalidCid(String),

    #[error("cannot use the URL {url}: {problem}")]
    InvalidUrl { url: String, problem: &'static str },

    #[error("{variable} is {problem}; set it in the environment to publish with --pinata")]
    Credential { variable: &'static str, problem: &'static str },

    #[error("cannot {action} {}: {cause}", path.display())]
    Disk { action: &'static str, path: PathBuf, cause: io::Error },

    #[error("{0} is a link or a special file; a package holds only regular files")]
    Irregular(String),

    #[error("the registry index {location} {problem}")]
    Registry { location: String, problem: String },

    #[error(transparent)]
    Content(#[from] ContentError),

    #[error(transparent)]
    Http(#[from] HttpError),

    /// A node or a service answered, but did not do what was asked.
    #[error("{service} {problem}")]
    Service { service: &'static str, problem: String },
}

/// The bytes are not the folder that was asked for, or not one that may be unpacked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ContentError {
    #[error("the data for {0} does not match that CID; use another gateway or another copy")]
    WrongBlock(String),

    #[error("block {0} is missing, so the data is incomplete; use another gateway or another copy")]
    MissingBlock(String),

    #[error("the data is cut short; use another gateway or another copy")]
    Truncated,

    #[error("the data is malformed: {0}")]
    Malformed(String),

    #[error("the data is over the limit of {0}")]
    TooLarge(String),

    #[error("the folder has an entry named {0:?}, which is not a safe file name")]
    UnsafeName(String),

    #[error(
        "{0} does not use SHA-256, so it cannot be checked; add it again with the default hash"
    )]
    UnknownHash(String),

    #[error(
        "the files served do not add up to {0}; they were altered, or added with unusual settings, \
         in which case use a gateway that serves CAR files or raw blocks"
    )]
    WrongFiles(String),

    #[error("{0} came back different from what was published; check the gateway and publish again")]
    WrongCopy(String),
}

/// A request that got no usable answer. It never holds a credential.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error("cannot reach {url}: {cause}; check the address and that the server is running")]
    Unreachable { url: String, cause: String },

    #[error("{url} is too slow; try again, use another server, or raise --timeout")]
    TimedOut { url: String },

    #[error("{url} answered {status}: {complaint}")]
    Status { url: String, status: u16, complaint: String },

    #[error("{url} redirects {problem}; give the final address instead")]
    Redirect { url: String, problem: &'static str },
}

impl Error {
    pub(crate) fn disk(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Disk { action, path: path.to_owned(), cause }
    }

    pub(crate) fn status(&self) -> Option<u16> {
        match self {
            Self::Http(HttpError::Status { status, .. }) => Some(*status),
            _ => None,
        }
    }
}

impl ContentError {
    pub(crate) fn malformed(problem: impl ToString) -> Self {
        Self::Malformed(problem.to_string())
    }

    pub(crate) fn over_bytes(limit: u64, what: &str) -> Self {
        Self::TooLarge(format!("{} MiB for {what}", limit.div_ceil(1 << 20)))
    }

    pub(crate) fn over_count(limit: usize, what: &str) -> Self {
        Self::TooLarge(format!("{limit} {what}"))
    }
}
