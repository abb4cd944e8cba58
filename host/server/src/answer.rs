//! What a call comes to, before it is put on the wire.

use std::borrow::Cow;

use lmp_evidence::Problem;
use serde_json::{Value, json};

use crate::limits;

/// Some clients show only the text and others only the data, so each says everything.
pub struct Answer {
    pub text: String,
    pub data: Value,
}

pub enum Failure {
    /// A bad argument, path or policy: a tool error.
    Invalid(String),
    /// One of the four states, and so a result.
    Refused(Box<Problem>),
}

/// At most about `bytes` of a text.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

impl Answer {
    /// A problem's cure is left out: it is for a person, and may be to trust a key.
    pub fn refused(problem: &Problem) -> Self {
        let (state, message) =
            (problem.kind.state(), clip(&problem.message, limits::CONTEXT_BYTES));
        let next = "Ask a person; you cannot settle this yourself.";
        Self {
            text: format!("{state}: {}\n{next}", lmp_report::plain(&message)),
            data: json!({ "state": state, "message": message, "next": next }),
        }
    }

    /// On the wire.
    pub fn bytes(&self) -> usize {
        json!([self.text, self.data]).to_string().len()
    }
}

impl Failure {
    pub fn text(&self) -> String {
        match self {
            Self::Invalid(message) => {
                lmp_report::plain(&clip(message, limits::CONTEXT_BYTES)).into_owned()
            }
            Self::Refused(problem) => Answer::refused(problem).text,
        }
    }
}

impl From<lmp_engine::Error> for Failure {
    fn from(error: lmp_engine::Error) -> Self {
        match error {
            lmp_engine::Error::Refused(problem) => Self::Refused(problem),
            other => Self::Invalid(other.to_string()),
        }
    }
}
