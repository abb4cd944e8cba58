//! The tools: what each takes, and what a call of one becomes.

mod arguments;
mod catalog;
mod evaluate;
mod minds;
mod paging;
mod runs;
mod verdict;

use std::borrow::Cow;

use lmp_engine::Observer;
use lmp_evidence::Problem;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use serde_json::{Value, json};

pub use minds::guidance;
pub use runs::{stored_page, stored_runs};

use crate::limits;
use crate::project::Project;
use arguments::{Arguments, Parameter};

pub struct Tool {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    parameters: &'static [Parameter],
    /// It leaves a file of evidence.
    writes: bool,
    run: fn(&Call) -> Result<Answer, Failure>,
}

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

struct Call<'a> {
    project: &'a Project,
    arguments: Arguments,
    observer: &'a dyn Observer,
}

pub fn list() -> Vec<rmcp::model::Tool> {
    let describe = |tool: &Tool| {
        let hints =
            ToolAnnotations::new().read_only(!tool.writes).destructive(false).open_world(false);
        let described =
            rmcp::model::Tool::new(tool.name, tool.description, arguments::schema(tool.parameters));
        described.with_title(tool.title).with_annotations(hints)
    };
    catalog::TOOLS.iter().map(describe).collect()
}

pub fn find(name: &str) -> Result<&'static Tool, ErrorData> {
    catalog::TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let name = clip(name, limits::FIELD_BYTES);
        let hint = lmp_mind::did_you_mean(&name, catalog::TOOLS.iter().map(|tool| tool.name));
        ErrorData::invalid_params(format!("there is no tool {name:?}{hint}"), None)
    })
}

/// At most about `bytes` of a text.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

impl Tool {
    pub fn call(
        &self,
        project: &Project,
        arguments: JsonObject,
        observer: &dyn Observer,
    ) -> CallToolResult {
        let arguments = Arguments::check(self.parameters, arguments);
        let answer = match arguments
            .and_then(|arguments| (self.run)(&Call { project, arguments, observer }))
        {
            Ok(answer) => answer,
            Err(Failure::Refused(problem)) => Answer::refused(&problem),
            Err(invalid) => return CallToolResult::error(vec![ContentBlock::text(invalid.text())]),
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(answer.text)]);
        result.structured_content = Some(answer.data);
        result
    }
}

impl Answer {
    /// A problem's cure is left out: it is for a person, and may be to trust a key.
    fn refused(problem: &Problem) -> Self {
        let (state, message) =
            (problem.kind.state(), clip(&problem.message, limits::CONTEXT_BYTES));
        let next = "Ask a person; you cannot settle this yourself.";
        Self {
            text: format!("{state}: {}\n{next}", lmp_report::plain(&message)),
            data: json!({ "state": state, "message": message, "next": next }),
        }
    }

    /// On the wire.
    fn bytes(&self) -> usize {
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
