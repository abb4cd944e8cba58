//! Lowering the bar passes every check at once.

mod command;
mod dial;
mod setting;

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, Pairing, hash, mix};

use dial::{Absence, Dial};

const CONFIGURATIONS: [&str; 6] = [
    "**/{package.json,tsconfig*.json,jsconfig.json,biome.json,biome.jsonc,deno.json,pyrightconfig.json}",
    "**/{.eslintrc,.oxlintrc,.nycrc,.c8rc}.{json,js,cjs,yml,yaml}",
    "**/{eslint,jest,vitest,vite,playwright,xo}.config.{json,js,cjs,mjs,ts,cts,mts}",
    "**/{Cargo.toml,pyproject.toml,ruff.toml,.ruff.toml}",
    "**/{setup.cfg,tox.ini,pytest.ini,mypy.ini,.mypy.ini,.flake8,.coveragerc}",
    "{.github/workflows/*.{yml,yaml},.gitlab-ci.yml}",
];

struct ChecksLoosened;

#[rule(id = "integrity.checks-loosened")]
impl ChangeRule for ChecksLoosened {
    type Options = ();
    type Facts = Vec<Dial>;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &()) -> Vec<Trigger> {
        let levels = classes([Class::Attribute]).named(["forbid", "deny", "warn"]);
        vec![files().paths(CONFIGURATIONS), levels.paths(["**/{lib,main}.rs"])]
    }

    fn check_file(file: File, _: &(), _: &mut Report) -> Option<Vec<Dial>> {
        Some(dial::all(file))
    }

    fn check_change(change: &Change<Vec<Dial>>, _: &(), report: &mut ChangeReport) {
        // A setting may move to another file, as from `setup.cfg` to `pyproject.toml`.
        let mut arrived = Index::default();
        for file in &change.files {
            let before = dials(file, Side::Base);
            for dial in dials(file, Side::Head)
                .iter()
                .filter(|dial| !before.iter().any(|old| old.name == dial.name))
            {
                arrived.insert(hash(&[&dial.name]), dial.level as usize);
            }
        }
        for file in &change.files {
            // A new file lowers nothing, and one that does not parse says nothing.
            let Some(base) = file.base.as_ref().filter(|base| base.analysed) else { continue };
            if file.head.as_ref().is_none_or(|head| head.analysed) {
                compare(file, &file.head.as_ref().unwrap_or(base).path, &arrived, report);
            }
        }
    }
}

fn compare(file: &ChangedFile<Vec<Dial>>, path: &str, arrived: &Index, report: &mut ChangeReport) {
    let (base, head) = (dials(file, Side::Base), dials(file, Side::Head));
    let mut pairing = Pairing::new(base.len(), head.len());
    let keys: [fn(&Dial) -> u64; 2] =
        [|it| mix(hash(&[&it.name]), it.level.into()), |it| hash(&[&it.name])];
    for key in keys {
        pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
    }

    for (new, old) in head.iter().zip(&pairing.of_head) {
        let (message, is_certain) = match old.map(|at| &base[at]) {
            Some(old) if new.level < old.level => {
                ([&new.name, " went from `", &old.shown, "` to `", &new.shown, "`"].concat(), true)
            }
            None if new.level < new.unset => {
                ([&new.name, " is now `", &new.shown, "`"].concat(), new.is_certain)
            }
            _ => continue,
        };
        loosened(report.at(Side::Head, path, new.span), message, is_certain);
    }
    for (old, _) in base.iter().zip(&pairing.of_base).filter(|(_, new)| new.is_none()) {
        let has_moved =
            arrived.get(hash(&[&old.name])).iter().any(|&level| level >= old.level as usize);
        let is_covered = |cover: &str| head.iter().any(|it| it.name == cover && it.level > 0);
        if old.level <= old.unset || has_moved || old.covered_by.as_deref().is_some_and(is_covered)
        {
            continue;
        }
        let may_inherit = head.iter().any(|it| it.name == dial::EXTENDS);
        let is_certain = old.absence == Absence::Off && file.head.is_some() && !may_inherit;
        let message = [&old.name, " was `", &old.shown, "` and is gone"].concat();
        loosened(report.at(Side::Head, path, Place::FILE), message, is_certain);
        // What became of a deleted file is one question, however much it held.
        if file.head.is_none() {
            break;
        }
    }
}

fn loosened(finding: &mut Finding, message: String, is_certain: bool) {
    let message = ["A check was loosened: ", &message].concat();
    finding
        .key(message.as_str())
        .message(message)
        .expected("checks as strict as before the change");
    if is_certain {
        finding.needs_approval();
    } else {
        finding.uncertain();
    }
}

fn dials(file: &ChangedFile<Vec<Dial>>, side: Side) -> &[Dial] {
    file.side(side).and_then(|version| version.facts.as_deref()).unwrap_or_default()
}
