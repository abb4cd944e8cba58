//! The tools: what each takes, and what a call of one becomes.

mod arguments;
mod catalog;
mod evaluate;
mod minds;
mod paging;
mod runs;
mod tool;
mod verdict;

use lmp_engine::Observer;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ToolAnnotations};

pub use minds::guidance;
pub use runs::{stored_page, stored_runs};

use crate::answer::{Answer, Failure, clip};
use crate::limits;
use crate::project::Project;
use arguments::Arguments;
use tool::{Call, Tool};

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

impl Tool {
    pub fn call(
        &self,
        project: &Project,
        arguments: JsonObject,
        observer: &dyn Observer,
    ) -> CallToolResult {
        let arguments = Arguments::check(self.parameters, arguments);
        let answer = match arguments.and_then(|arguments| {
            (self.run)(&Call { project, arguments, observer, tools: &catalog::TOOLS })
        }) {
            Ok(answer) => answer,
            Err(Failure::Refused(problem)) => Answer::refused(&problem),
            Err(invalid) => return CallToolResult::error(vec![ContentBlock::text(invalid.text())]),
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(answer.text)]);
        result.structured_content = Some(answer.data);
        result
    }
}
