//! What Git and agent hosts are told when they call `lmp hook`.

mod advice;
mod commit;
mod event;
mod faults;
mod guidance;
mod history;
mod project;
mod session;
mod store;
mod tries;
mod turn;
mod wording;
mod work;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

pub use commit::{Commit, judge_commit};
pub(crate) use store::mark_installation;

use crate::hosts::{Hooks, Host};
use crate::reply::Reply;
use crate::site::Site;
use crate::wiring;
use event::{Event, Moment};
use store::Store;

pub struct Answer {
    /// For standard output.
    pub reply: Value,
    /// For standard error, which is all that some hosts keep for the person.
    pub notice: Option<String>,
}

/// Answers the event in `input`. `workspace` is the project that the hook was installed for.
///
/// Hosts read a failing exit code as an order to go on, some of them for ever. So whatever goes wrong
/// in a project is a reply too.
pub fn answer(host: Host, input: impl Read, workspace: Option<&Path>) -> Result<Answer> {
    let event = Event::read(input);
    let own = host.hooks().with_context(|| format!("{host} has no hooks"))?;
    // A host that runs another's hooks wants the reply in its own words.
    let guest = Host::all()
        .filter(|_| own.run_by_others)
        .find_map(|other| Some((other, other.hooks().filter(|it| (it.sent)(&event.fields))?)));
    let hooks = guest.map_or(own, |(_, hooks)| hooks);

    let reply = match event.moment {
        None => Reply::Proceed,
        Some(moment) => {
            let name = hooks.events[moment as usize];
            match project::site_of(host, own, &event, workspace) {
                // The agent should hear things once.
                Ok(site) if guest.is_some_and(|(it, _)| wiring::has_hooks(&site, it, name)) => {
                    Reply::Proceed
                }
                Ok(site) => decide(&site, host, hooks, &event, moment),
                Err(error) => {
                    let store = Store::in_home(host, &event.session);
                    failed(&store, moment, &error)
                }
            }
        }
    };
    let name = event.moment.map_or("", |moment| hooks.events[moment as usize]);
    let notice = if let Reply::Tell(text) = &reply { Some(text.clone()) } else { None };
    Ok(Answer { reply: (hooks.word)(&reply, name), notice })
}

fn decide(site: &Site, host: Host, hooks: &Hooks, event: &Event, moment: Moment) -> Reply {
    let store = Store::open(site, host, &event.session);
    let reply = match moment {
        Moment::Start => turn::begin(site, &store, hooks, event),
        Moment::Tool => advice::after_tool(site, &store, event),
        Moment::Stop => turn::end(site, &store, (hooks.shows_notices)()),
    };
    reply.unwrap_or_else(|error| failed(&store, moment, &error))
}

fn failed(store: &Store, moment: Moment, error: &anyhow::Error) -> Reply {
    let text = wording::unchecked(error);
    match moment {
        Moment::Start => Reply::Tell(text),
        // The end of the turn will say it.
        Moment::Tool => Reply::Proceed,
        // The agent may have caused it, and so hears of it under every host.
        Moment::Stop => turn::pass_on(store, store.load_or_assume(), &text, text.clone()),
    }
}
