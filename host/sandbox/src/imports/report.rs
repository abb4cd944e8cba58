//! `lmp:rule/report`: findings and the log.

use lmp_tree::Span;
use wasmtime::Result;
use wasmtime::component::LinkerInstance;

use super::{Store, charge, tree};
use crate::call::{State, Subject};
use crate::{ChangeFinding, Failure, Fix, wire};

/// About the size of an empty edit. Fuel depends on it, so it is not this platform's.
const EDIT_OVERHEAD: usize = 32;

pub fn define(mut report: LinkerInstance<'_, State>) -> Result<()> {
    report.func_wrap("in-file", |mut store, (finding,): (wire::Finding,)| {
        let weight = finding.weight();
        charge(&mut store, 0, weight)?;
        validate(&store, &finding)?;
        let state = store.data_mut();
        state.keep_finding(weight)?;
        state.in_file.push(finding.into());
        Ok(())
    })?;
    report.func_wrap("fix", |mut store, (edits, safe): (Vec<wire::Edit>, bool)| {
        let weight = edits.iter().map(|edit| EDIT_OVERHEAD + edit.text.len()).sum();
        charge(&mut store, 0, weight)?;
        let fix = Fix { edits: in_order(&store, edits)?, safe };
        let state = store.data_mut();
        state.keep_bytes(weight)?;
        let misuse = || Failure::Misuse("called `fix` before it reported a finding".into());
        state.in_file.last_mut().ok_or_else(misuse)?.fix = Some(fix);
        Ok(())
    })?;
    report.func_wrap(
        "in-change",
        |mut store, (side, path, finding): (wire::Side, String, wire::Finding)| {
            let weight = path.len() + finding.weight();
            charge(&mut store, 0, weight)?;
            let state = store.data_mut();
            if !matches!(state.subject, Subject::Change(_)) {
                return Err(
                    Failure::Misuse("called `in-change` outside `check-change`".into()).into()
                );
            }
            state.keep_finding(weight)?;
            state.in_change.push(ChangeFinding {
                side: side.into(),
                path,
                finding: finding.into(),
            });
            Ok(())
        },
    )?;
    report.func_wrap("log", |mut store, (message,): (String,)| {
        charge(&mut store, 0, message.len())?;
        let state = store.data_mut();
        state.collect_prints();
        state.log.push(message);
        Ok(())
    })
}

fn validate(store: &Store<'_>, finding: &wire::Finding) -> Result<(), Failure> {
    let file = match finding.node {
        Some(node) => tree::with_node(store, node)?,
        None => tree::file(store)?,
    };
    let here = finding.related.iter().filter(|related| related.path.is_none());
    let mut spans = finding.span.into_iter().chain(here.map(|related| related.span));
    spans.try_for_each(|span| tree::text(file, span).map(drop))
}

fn in_order(store: &Store<'_>, edits: Vec<wire::Edit>) -> Result<Vec<(Span, String)>, Failure> {
    let file = tree::file(store)?;
    edits.iter().try_for_each(|edit| tree::text(file, edit.span).map(drop))?;
    let mut edits: Vec<(Span, _)> = edits.into_iter().map(|e| (e.span.into(), e.text)).collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    match edits.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start) {
        true => Ok(edits),
        false => Err(Failure::Misuse("gave a fix whose edits overlap".into())),
    }
}
