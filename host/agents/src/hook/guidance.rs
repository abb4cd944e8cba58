//! The Minds' guidance, a section at a time, and each section once.

use lmp_engine::Engine;
use lmp_mind::{Guidance, Scope};

use super::session::Session;
use crate::limits;
use crate::site::Site;

const MORE: &str = "[There is more: call lmp_get_instructions, or run `lmp instructions PATH...`.]";

/// What holds throughout the project.
pub fn at_start(engine: &Engine, site: &Site, session: &mut Session) -> Option<String> {
    let everywhere = |scope: &Scope| scope.include.as_slice().iter().all(|glob| glob == "**");
    let text = take(engine, site, session, everywhere, limits::START_GUIDANCE_BYTES)?;
    Some(format!("LMP will judge your work when you finish. The project's guidance:\n\n{text}"))
}

/// What holds for these files, and has not been given yet.
pub fn for_files(
    engine: &Engine,
    site: &Site,
    session: &mut Session,
    paths: &[String],
) -> Option<String> {
    let applies = |scope: &Scope| {
        paths.iter().any(|path| scope.contains(path, lmp_tree::classify(path).language))
    };
    // Most edits bring nothing new, and should not pay for reading the Minds again.
    if session.unguided.as_ref().is_some_and(|scopes| !scopes.iter().any(applies)) {
        return None;
    }
    let text = take(engine, site, session, applies, limits::PATH_GUIDANCE_BYTES)?;
    Some(format!("LMP: the project's guidance for these files:\n\n{text}"))
}

/// The wanted sections that fit the budget. The others stay due, for the next file that they apply to.
fn take(
    engine: &Engine,
    site: &Site,
    session: &mut Session,
    wanted: impl Fn(&Scope) -> bool,
    budget: usize,
) -> Option<String> {
    // A Mind that fails verification gives no guidance. The end of the turn reports it.
    let guide = engine.guide(site.root(), None).ok()?;
    let mut sections: Vec<_> = guide.minds().iter().flat_map(|mind| mind.guidance(&[])).collect();
    sections.sort_by_key(|guidance| !guidance.section.scope.languages.is_empty());

    let (mut text, mut unguided, mut has_more) = (String::new(), Vec::new(), false);
    for Guidance { section, text: body } in sections {
        let heading = Some(&section.title).filter(|title| !title.is_empty());
        let heading = heading.map(|title| format!("## {title}\n\n")).unwrap_or_default();
        let part = format!("{heading}{}\n\n", body.trim());
        if session.guided.has(&part) {
            continue;
        }
        let (is_wanted, fits) = (wanted(&section.scope), text.len() + part.len() <= budget);
        has_more |= is_wanted && !fits;
        // A section that is over the budget by itself would otherwise never have its turn.
        if is_wanted && (fits || text.is_empty()) {
            text += &part[..part.floor_char_boundary(budget)];
            session.guided.add(&part);
        } else {
            unguided.push(section.scope.clone());
        }
    }
    session.unguided = Some(unguided);
    text.extend(has_more.then_some(MORE));
    (!text.is_empty()).then(|| text.trim_end().to_owned())
}
