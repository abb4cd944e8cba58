use serde::{Deserialize, Serialize};

use crate::INTERFACE_VERSION;

/// Why a call gave no result. Each message reads on from the rule's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error(
        "ran out of fuel ({fuel} units); fix its loop, or raise `limits.fuel` for it in the Mind"
    )]
    OutOfFuel { fuel: u64 },
    #[error(
        "ran out of memory ({mib} MiB); make it keep less, or raise `limits.memory-mib` for it in the Mind"
    )]
    OutOfMemory { mib: u32 },
    #[error("ran out of stack; it must recurse less deeply")]
    OutOfStack,
    #[error("ran out of time ({seconds} s)")]
    OutOfTime { seconds: u64 },
    #[error(
        "reported more than {limit} findings; exclude the file, or raise `limits.findings` for the rule in the Mind"
    )]
    TooManyFindings { limit: u32 },
    #[error("returned more than {mib} MiB of output")]
    TooMuchOutput { mib: usize },
    /// Holds the place and the message, as the rule logged them.
    #[error("panicked at {0}")]
    Panicked(String),
    #[error("trapped: {0}")]
    Trapped(String),
    /// The rule broke the interface's terms, as with a span that the file does not have.
    #[error("{0}")]
    Misuse(String),
    #[error("rejected its options: {0}")]
    RejectedOptions(String),
    /// The [`Context`](crate::Context) could not answer.
    #[error("could not be given a file that it asked for: {0}")]
    Context(String),
    /// Not the rule's doing.
    #[error("could not be run: {0}")]
    Host(String),
}

impl Failure {
    /// Whether the same call fails the same way on every machine, so that it may be cached.
    pub fn is_deterministic(&self) -> bool {
        !matches!(
            self,
            Self::OutOfStack | Self::OutOfTime { .. } | Self::Context(_) | Self::Host(_)
        )
    }
}

/// Why some bytes are not a rule that this host can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("it is not WebAssembly; build it with `lmp rule build`")]
    NotWasm,
    #[error("it is a core WebAssembly module, not a component; build it with `lmp rule build`")]
    NotAComponent,
    #[error("it has {size} bytes, and a rule may have {max}; build it optimised and stripped")]
    TooLarge { size: usize, max: usize },
    #[error(
        "it was built for version {found} of the rule interface, and this lmp runs versions up to \
         {INTERFACE_VERSION}; upgrade lmp, or rebuild the rule with this lmp's SDK"
    )]
    InterfaceVersion { found: String },
    #[error(
        "it imports `{0}`, which lmp does not provide; a rule may import only \
         `lmp:rule@{INTERFACE_VERSION}` and the core of WASI 0.2"
    )]
    UnknownImport(String),
    #[error("it does not export `{0}`, so it is not a rule; start one with `lmp rule new`")]
    MissingExport(&'static str),
    #[error("it does not fit `lmp:rule@{INTERFACE_VERSION}` ({0}); rebuild it with this lmp's SDK")]
    Mismatch(String),
    #[error("it needs more than a rule is given: {0}")]
    TooDemanding(String),
    #[error("it is not a valid component: {0}")]
    Invalid(String),
    #[error("its SHA-256 is {actual}, not {claimed}")]
    WrongDigest { claimed: String, actual: String },
}

/// The sandbox itself cannot run on this machine.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the WebAssembly runtime could not start: {0}")]
pub struct StartError(pub(crate) String);

/// An error and its causes, on one line.
pub(crate) fn chain(error: &wasmtime::Error) -> String {
    format!("{error:#}").replace('\n', " ")
}
