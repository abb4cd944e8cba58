//! The two tools that evaluate.

use lmp_engine::{Caller, Request};
use lmp_evidence::{Mode, ScopeKind};

use super::tool::Call;
use super::verdict::Verdict;
use crate::answer::{Answer, Failure};
use crate::project::Place;

pub fn evaluate(call: &Call) -> Result<Answer, Failure> {
    let place = call.project.place(call.arguments.workspace.as_deref())?;
    let paths =
        Vec::from_iter((place.folder != place.workspace.root()).then(|| place.folder.clone()));
    run(call, &Request { paths, mode: call.arguments.mode, ..request(call, &place, false)? })
}

/// A folder stands for its whole project here: judging a part of the change would weaken the policy.
/// And as the agent chooses the folder, a policy that the change planted there does not count.
pub fn enforce(call: &Call) -> Result<Answer, Failure> {
    let place = call.project.place(call.arguments.workspace.as_deref())?;
    let workspace = place.workspace.clone();
    let (caller, mode) = (Caller::Agent { enforcing: true }, Some(Mode::Enforced));
    run(call, &Request { workspace, caller, mode, ..request(call, &place, true)? })
}

fn request(call: &Call, place: &Place, changed_by_default: bool) -> Result<Request, Failure> {
    let base = call.arguments.base.clone();
    let scope = match (
        call.arguments.changed_only.unwrap_or(changed_by_default || base.is_some()),
        &base,
    ) {
        (true, _) => ScopeKind::Changed,
        (false, None) => ScopeKind::Workspace,
        (false, Some(_)) => {
            return Err(Failure::Invalid(
                "`base` implies `changedOnly`; leave one of them out".into(),
            ));
        }
    };
    let mind = call.project.mind(place, call.arguments.mind.as_deref())?;
    let caller = Caller::Agent { enforcing: false };
    Ok(Request { caller, mind, scope, base, ..Request::new(place.workspace.root().to_owned()) })
}

fn run(call: &Call, request: &Request) -> Result<Answer, Failure> {
    let evidence = call.project.engine()?.evaluate(request, call.observer)?;
    let path = evidence
        .artifact_path
        .as_ref()
        .map(|path| call.project.name_of(&lmp_engine::resolve(&request.workspace.join(path))));
    Verdict { evidence: &evidence, path, signature: None }.page(None)
}
