//! `lmp:rule/report`: findings and the log.

use wasmtime::Result;
use wasmtime::component::LinkerInstance;

use super::{Store, charge, tree};
use crate::call::{State, Subject};
use crate::{ChangeFinding, Failure, wire};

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
