//! Feedback while the agent works. It holds nothing up, and says nothing twice.

use std::path::PathBuf;

use anyhow::Result;
use lmp_engine::{Engine, Keep, Request, Settings};
use lmp_evidence::{Finding, FindingStatus};

use super::event::Event;
use super::session::Session;
use super::store::Store;
use super::{guidance, wording, work};
use crate::reply::Reply;
use crate::site::Site;

pub fn after_tool(site: &Site, store: &Store, event: &Event) -> Result<Reply> {
    let here = event.folder.as_deref().unwrap_or(site.root());
    let files = event.tool_paths().into_iter().map(|path| here.join(path));
    let files = files.filter(|path| path.is_file());
    let paths: Vec<_> = files.filter_map(|path| site.workspace().relative(&path).ok()).collect();
    if paths.is_empty() {
        return Ok(Reply::Proceed);
    }
    let (engine, mut session) = (Engine::new(Settings::default())?, store.load_or_assume());
    let mut parts = Vec::new();
    if event.tool_wrote() {
        parts.extend(findings(&engine, site, store, &mut session, &paths)?);
    }
    parts.extend(guidance::for_files(&engine, site, &mut session, &paths));
    if parts.is_empty() {
        return Ok(Reply::Proceed);
    }
    // What cannot be remembered would be repeated after every edit, so it is not said.
    store.save(&session)?;
    Ok(Reply::Inform(parts.join("\n")))
}

fn findings(
    engine: &Engine,
    site: &Site,
    store: &Store,
    session: &mut Session,
    paths: &[String],
) -> Result<Option<String>> {
    let request = Request {
        paths: paths.iter().map(PathBuf::from).collect(),
        keep: Keep::Nowhere,
        ..work::request(engine, site, store, session)?
    };
    let evidence = engine.evaluate(&request, &())?;
    let identity = |finding: &Finding| format!("{} {}", finding.path, finding.fingerprint);
    let mut news: Vec<_> = (evidence.findings.iter())
        .filter(|finding| finding.status == FindingStatus::New && paths.contains(&finding.path))
        .filter(|finding| !session.told.has(&identity(finding)))
        .collect();
    if news.is_empty() {
        return Ok(None);
    }
    news.sort_by_key(|finding| !finding.counts());
    for finding in &news {
        session.told.add(&identity(finding));
    }
    Ok(Some(wording::after_edit(news)))
}
