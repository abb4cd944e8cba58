//! The start of an agent's session, and the end of each of its turns.

use anyhow::Result;
use lmp_engine::{Engine, Keep, Request, Settings};
use lmp_evidence::{Evidence, Mode, ScopeKind, State};

use super::event::Event;
use super::history::{self, Mark};
use super::reply::Reply;
use super::session::{Faults, Session, Tries, Try};
use super::wording;
use crate::hosts::{Host, Site};

/// Records what the agent will not have to answer for.
pub fn begin(site: &Site, host: Host, event: &Event) -> Result<Reply> {
    let file = Session::file(host, &event.session);
    // Hosts announce a session again when it is resumed or compacted. What the agent did until then stays its own.
    if !event.session.is_empty() && Session::load(site, &file).is_some() {
        return Ok(Reply::Proceed);
    }
    let start = Mark::now(site.git())?;
    // Saved first, so that the commit is known even if the evaluation fails or the host cuts it short.
    Session::new(Some(start.clone()), None).save(site, &file)?;
    Session::forget_old(site);
    let request = Request {
        scope: ScopeKind::Changed,
        base: start.commit.clone(),
        keep: Keep::Nowhere,
        ..Request::new(site.root().to_owned())
    };
    let before = Engine::new(Settings::default())?.evaluate(&request, &())?;
    Session::new(Some(start), Some(&before)).save(site, &file)?;
    Ok(Reply::Proceed)
}

pub fn end(site: &Site, host: Host, event: &Event) -> Result<Reply> {
    let file = Session::file(host, &event.session);
    let mut session = Session::load(site, &file).unwrap_or_else(|| Session::unannounced(site));
    let evidence = judge(site, session.start.as_ref())?;
    let (mut own, inherited) = session.split_inherited(Faults::of(&evidence));
    let awaiting = own.take_needing_approval();
    if evidence.mode != Mode::Enforced && evidence.state == State::NeedsRevision && !own.is_empty()
    {
        return Ok(Reply::Tell(wording::advisory(&evidence, &own)));
    }

    if own.is_empty() {
        session.tries = Tries::default();
        // Without them the next turn is judged from further back, which is no reason to hold this one up.
        session.save(site, &file).and_then(|()| Session::checkpoint(site)).ok();
        let unresolved = Faults { errors: inherited.errors, ..Faults::default() };
        let swapped = session.policy_was_swapped(&evidence).then(|| wording::POLICY_SWAPPED.into());
        let notices = Vec::from_iter(swapped.into_iter().chain(wording::for_review(
            &evidence,
            &awaiting,
            &unresolved,
        )));
        return Ok(if notices.is_empty() {
            Reply::Proceed
        } else {
            Reply::Tell(notices.join("\n"))
        });
    }
    let mut next = session.tries.next(own.len(), own.digest());
    if session.save(site, &file).is_err() {
        // Tries cannot be counted, so the host's own memory of one has to do.
        next = if event.sent_back { Try::GiveUp } else { Try::Last };
    }
    Ok(match next {
        Try::GiveUp => Reply::Tell(wording::given_up(&evidence, &own)),
        Try::Again | Try::Last => {
            Reply::SendBack(wording::send_back(&evidence, &own, &awaiting, next == Try::Last))
        }
    })
}

fn judge(site: &Site, start: Option<&Mark>) -> Result<Evidence> {
    let engine = Engine::new(Settings::default())?;
    let mut request = Request { scope: ScopeKind::Changed, ..Request::new(site.root().to_owned()) };
    match (site.git(), start) {
        (None, _) => {}
        (Some(git), Some(start)) => match start.bases(git)? {
            Some(bases) => (request.base, request.other_bases) = (Some(bases.main), bases.others),
            None => request.scope = ScopeKind::Workspace,
        },
        // With no start to go by, the work is the whole branch, as a reviewer would see it.
        (Some(git), None) => {
            let guide = engine.guide(site.root(), None).ok();
            if guide.is_none_or(|guide| guide.policy().is_none_or(|policy| policy.base().is_none()))
            {
                request.base = history::trunk_unless(git, &[&git.current_branch()]);
            }
        }
    }
    Ok(engine.evaluate(&request, &())?)
}
