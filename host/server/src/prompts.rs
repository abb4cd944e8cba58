//! Prompts that a person can pick in a host.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

use crate::answer::Failure;
use crate::project::Project;
use crate::tools;

const FOLLOW: &str = "follow_mind";
const FIX: &str = "fix_findings";

const LOOP: &str = "Before you finish, call enforce_architectural_axioms, fix what it reports, and repeat until the state \
    is `pass`. Do not work around a rule; if one seems wrong, ask me.";

pub fn list() -> Vec<Prompt> {
    let prompt = |name, title, description, argument, about| {
        let argument = PromptArgument::new(argument).with_description(about).with_required(false);
        Prompt::new(name, Some(description), Some(vec![argument])).with_title(title)
    };
    vec![
        prompt(
            FOLLOW,
            "Follow this Mind",
            "Work by a Mind's guidance",
            "mind",
            "By default, the policy's Minds",
        ),
        prompt(
            FIX,
            "Fix the findings",
            "Fix what a run found",
            "artifactPath",
            "By default, the latest run",
        ),
    ]
}

pub fn get(
    project: &Project,
    name: &str,
    arguments: &JsonObject,
) -> Result<GetPromptResult, ErrorData> {
    // Hosts send an empty string for a field that was left blank.
    let argument =
        |name| arguments.get(name).and_then(|value| value.as_str()).filter(|text| !text.is_empty());
    let text = match name {
        FOLLOW => tools::guidance(project, argument("mind"))
            .map(|text| format!("Follow this guidance in all your work here. {LOOP}\n\n{text}")),
        FIX => fix(project, argument("artifactPath")),
        _ => Err(Failure::Invalid(format!(
            "there is no prompt {name:?}; there are {FOLLOW} and {FIX}"
        ))),
    };
    let text = text.map_err(|failure| ErrorData::invalid_params(failure.text(), None))?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]))
}

fn fix(project: &Project, artifact: Option<&str>) -> Result<String, Failure> {
    if artifact.is_none() && tools::stored_runs(project, &project.place(None)?)?.is_empty() {
        return Ok(format!("Nothing has been evaluated yet. {LOOP}"));
    }
    Ok(format!(
        "Fix the required findings of this run. {LOOP}\n\n{}",
        tools::stored_page(project, artifact, None)?.text
    ))
}
