//! Guidance and stored runs as resources, of the project at the root.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use crate::answer::Failure;
use crate::limits;
use crate::project::Project;
use crate::tools;

const GUIDANCE: &str = "lmp://guidance";
const ARTIFACTS: &str = "lmp://artifacts/";
const MARKDOWN: &str = "text/markdown";
const JSON: &str = "application/json";

pub fn list(project: &Project) -> Vec<Resource> {
    let guidance = Resource::new(GUIDANCE, "guidance")
        .with_description("What this project's Minds tell an agent");
    let runs = project
        .place(None)
        .and_then(|place| tools::stored_runs(project, &place))
        .unwrap_or_default();
    let ids = runs.iter().take(limits::LISTED_RUNS).filter_map(|path| path.file_stem()?.to_str());
    let runs = ids.map(|id| {
        Resource::new(format!("{ARTIFACTS}{id}"), id)
            .with_description("A run's result")
            .with_mime_type(JSON)
    });
    [guidance.with_mime_type(MARKDOWN)].into_iter().chain(runs).collect()
}

pub fn templates() -> Vec<ResourceTemplate> {
    vec![
        ResourceTemplate::new(format!("{GUIDANCE}/{{mind}}"), "guidance of a Mind")
            .with_description("One of the policy's Minds, or a bundled one")
            .with_mime_type(MARKDOWN),
        ResourceTemplate::new(format!("{ARTIFACTS}{{runId}}{{?cursor}}"), "result of a run")
            .with_description("A page of a verified run, as lmp_get_artifact gives it")
            .with_mime_type(JSON),
    ]
}

pub fn read(project: &Project, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let contents = contents(project, uri).map_err(|failure| {
        ErrorData::resource_not_found(failure.text(), Some(json!({ "uri": uri })))
    })?;
    Ok(ReadResourceResult::new(vec![contents]))
}

fn contents(project: &Project, uri: &str) -> Result<ResourceContents, Failure> {
    let is_name = |text: &&str| !text.is_empty() && !text.contains(['/', '\\']);
    let guidance = |mind| {
        Ok(ResourceContents::text(tools::guidance(project, mind)?, uri).with_mime_type(MARKDOWN))
    };
    let (address, cursor) =
        uri.split_once("?cursor=").map_or((uri, None), |(address, cursor)| (address, Some(cursor)));
    if uri == GUIDANCE {
        guidance(None)
    } else if let Some(mind) =
        uri.strip_prefix(GUIDANCE).and_then(|rest| rest.strip_prefix('/')).filter(is_name)
    {
        guidance(Some(mind))
    } else if let Some(id) = address.strip_prefix(ARTIFACTS).filter(is_name) {
        let file = project.runs_folder(&project.place(None)?)?.join(format!("{id}.json"));
        let page = tools::stored_page(project, Some(&project.name_of(&file)), cursor)?;
        Ok(ResourceContents::text(page.data.to_string(), uri).with_mime_type(JSON))
    } else {
        Err(Failure::Invalid(format!("there is no resource {uri:?}; resources/list names them")))
    }
}
