//! The start of an agent's session, and the end of each of its turns.

use anyhow::Result;
use lmp_engine::{Engine, Keep, Request, Settings};
use lmp_evidence::{Evidence, Mode, ScopeKind, State};
use serde::Serialize;

use super::event::Event;
use super::faults::Faults;
use super::history::Mark;
use super::session::{Heard, Session};
use super::store::{self, Store};
use super::tries::{Tries, Try};
use super::{guidance, wording, work};
use crate::hosts::Hooks;
use crate::reply::Reply;
use crate::site::Site;

/// Records what the agent will not have to answer for, and gives it the guidance.
pub fn begin(site: &Site, store: &Store, hooks: &Hooks, event: &Event) -> Result<Reply> {
    let engine = Engine::new(Settings::default())?;
    // Hosts announce a session again when it is resumed or compacted. What the agent did until then stays its own.
    let mut session = match store.load().filter(|_| !event.session.is_empty()) {
        Some(known) => known,
        // So does what its parent did. If that is unknown, all since the checkpoint has to count.
        None if event.source() == "fork" => {
            let forked = (hooks.parent)(&event.fields).and_then(|parent| store.fork(&parent));
            let mut session = forked.unwrap_or_else(|| store.load_or_assume());
            session.tries = Tries::default();
            session
        }
        None => record_start(&engine, site, store)?,
    };
    if matches!(event.source(), "compact" | "clear") {
        session.guided = Heard::default();
    }
    let guidance = guidance::at_start(&engine, site, &mut session);
    store.save(&session)?;
    Ok(guidance.map_or(Reply::Proceed, Reply::Inform))
}

fn record_start(engine: &Engine, site: &Site, store: &Store) -> Result<Session> {
    let mark = Mark::now(site.git())?;
    let request = Request {
        scope: ScopeKind::Changed,
        base: mark.commit.clone(),
        keep: Keep::Nowhere,
        ..Request::new(site.workspace().clone())
    };
    // Saved first, so that the commit is known even if the rest fails or the host cuts it short.
    let mut session = Session::new(Some(mark));
    store.save(&session)?;
    store.forget_old();
    store.save_files(None)?;
    store.save_files(Some(&engine.start(site.workspace())?))?;
    session.inherit(&engine.evaluate(&request, &())?);
    Ok(session)
}

pub fn end(site: &Site, store: &Store, shows_notices: bool) -> Result<Reply> {
    let (engine, mut session) = (Engine::new(Settings::default())?, store.load_or_assume());
    let evidence = engine.evaluate(&work::request(&engine, site, store, &session)?, &())?;
    let mut own = Faults::of(&evidence);
    let errors = own.errors.extract_if(.., |problem| session.has_inherited(problem)).collect();
    let unresolved = Faults { errors, ..Faults::default() };
    let awaiting = own.take_needing_approval();

    if own.is_empty() {
        session.tries = Tries::default();
        // Without it the next turn is judged from further back, which is no reason to hold this one up.
        store::save_checkpoint(site).ok();
        let swapped = session.policy_was_swapped(&evidence).then(|| wording::POLICY_SWAPPED.into());
        let review = wording::for_review(&evidence, &awaiting, &unresolved);
        let notices = Vec::from_iter(swapped.into_iter().chain(review));
        if notices.is_empty() {
            return Ok(finish(store, session, Reply::Proceed));
        }
        let notice = notices.join("\n");
        // The notice itself names the run, and so is never the same twice.
        let matter = (awaiting.digest(), unresolved.digest(), notices.len());
        return Ok(match shows_notices {
            true => finish(store, session, Reply::Tell(notice)),
            false => pass_on(store, session, &matter, notice),
        });
    }
    if only_advises(&evidence) {
        return Ok(finish(store, session, Reply::Tell(wording::advisory(&evidence, &own))));
    }
    // The last try has asked the agent to tell the person.
    let next = session.tries.next(own.len(), own.digest());
    if next == Try::GiveUp {
        return Ok(finish(store, session, Reply::Tell(wording::given_up(&evidence, &own))));
    }
    Ok(match store.save(&session) {
        Ok(()) => {
            Reply::SendBack(wording::send_back(&evidence, &own, &awaiting, next == Try::Last))
        }
        // A loop that cannot be counted might never end.
        Err(error) => Reply::Tell(wording::uncounted(&evidence, &own, &error)),
    })
}

/// Ends the turn with a notice, but first sends the agent back to pass it on, as its answer is all
/// that some hosts show. That happens once for each matter, and at most once in a turn.
pub fn pass_on(
    store: &Store,
    mut session: Session,
    matter: &impl Serialize,
    notice: String,
) -> Reply {
    if !session.relaying && session.told.add(matter) {
        session.relaying = true;
        if store.save(&session).is_ok() {
            return Reply::SendBack(wording::to_pass_on(&notice));
        }
    }
    finish(store, session, Reply::Tell(notice))
}

fn finish(store: &Store, mut session: Session, reply: Reply) -> Reply {
    session.relaying = false;
    // The turn is over whether or not that can be noted.
    store.save(&session).ok();
    reply
}

pub fn only_advises(evidence: &Evidence) -> bool {
    evidence.mode != Mode::Enforced && evidence.state == State::NeedsRevision
}
