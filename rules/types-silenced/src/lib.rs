//! A cast on code that is otherwise unchanged, or a vaguer type, answers the type checker and mends
//! nothing.

mod casts;
mod declared;

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Options, Strength, Verdict, is_scaffolding, stop};
use lmp_shared_index::{Index, Pairing, hash, mix};

use casts::{Cast, plain};
use declared::Declared;

/// Each cast that is new is looked for in all of the base's text.
const MAX_SEARCHES: usize = 50;
const ONLY_A_CAST: &str = "The only change to this code is that its types are no longer checked";

#[derive(Facts)]
struct Types {
    casts: Vec<Cast>,
    declared: Vec<Declared>,
}

struct Silenced;

#[rule(id = "types.silenced")]
impl ChangeRule for Silenced {
    type Options = Options;
    type Facts = Types;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        use Language::{CSharp, Go, Java, Python, Rust, TypeScript};
        let typed = [&declared::CLASSES[..], &[Class::Cast, Class::Module]].concat();
        let all = [
            classes(typed).languages([TypeScript, Python, Go, Java, CSharp]),
            kinds([Kind::TSIndexSignature]),
            calls(["cast", "getattr", "transmute"]).languages([Python, Rust]),
            calls(["parse"]).languages([TypeScript]),
            classes([Class::Identifier]).named(["TYPE_CHECKING"]),
        ];
        all.map(|trigger| trigger.without(Flags::TEST)).into()
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**/*.{ts,tsx,mts,cts,vue,svelte,py,cs,java,go,rs}".into()]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Types> {
        (!is_scaffolding(file)).then(|| Types {
            casts: file.triggered().filter_map(casts::at).collect(),
            declared: file.triggered().filter_map(declared::at).collect(),
        })
    }

    fn check_change(change: &Change<Types>, options: &Options, report: &mut ChangeReport) {
        let is_small = change.files.len() <= FEW_FILES;
        // A cast may move between files.
        let mut known = Index::default();
        let casts = change.side(Side::Base).flat_map(|it| &it.facts).flat_map(|it| &it.casts);
        casts.for_each(|cast| known.insert(cast.identity, 0));
        let facts = |side| change.side(side).flat_map(|it| &it.facts).filter(|_| is_small);
        let blind = |side| facts(side).flat_map(|it| &it.casts).filter(|it| it.is_blind).count();
        let has_more = blind(Side::Head) > blind(Side::Base);
        let aliases = |side| {
            facts(side).flat_map(|it| &it.declared).filter(|it| it.is_alias).take(MAX_SEARCHES)
        };
        let is_new = |new: &&Declared| aliases(Side::Base).all(|old| old.name != new.name);
        let aliases: Vec<&Declared> = aliases(Side::Head).filter(is_new).collect();
        let mut verdicts = Vec::new();
        for file in &change.files {
            let (base, Some(head)) = (file.base.as_ref(), &file.head) else { continue };
            let Some(new) = head.facts.as_ref().filter(|_| base.is_none_or(|it| it.analysed))
            else {
                continue;
            };
            let mut add =
                |strength: Strength, span: Span, message: &[&str], before: &str, after: &str| {
                    verdicts.push(Verdict {
                        // In a wide refactoring, types come and go for other reasons.
                        strength: if is_small { strength } else { Strength::Doubtful },
                        path: head.path.clone(),
                        place: span.into(),
                        message: message.concat(),
                        before: before.into(),
                        after: after.into(),
                        related: None,
                    });
                };
            let old = base.and_then(|it| it.facts.as_ref()).map_or(&[][..], |it| &it.declared);
            for (old, new) in retyped(old, &new.declared) {
                let strength = declared::loosening(old, new, head.language, &aliases);
                if let Some(strength) = strength.filter(|it| is_small || *it == Strength::Certain) {
                    let message = ["The type of `", &new.name, "` now checks less than it did"];
                    let after = if new.code.is_empty() { "no type" } else { &new.code };
                    add(strength, new.span, &message, &old.code, after);
                }
            }

            let added = new.casts.iter().filter(|it| known.take(it.identity).is_none());
            let added: Vec<&Cast> = added.take(MAX_SEARCHES).collect();
            let text =
                base.filter(|_| !added.is_empty()).and_then(|it| change.read(Side::Base, &it.path));
            let lines = Lines::new(&text.unwrap_or_default());
            let mut seen = Index::default();
            for cast in added.into_iter().filter(|it| seen.add(hash(&[&it.code]))) {
                if cast.bare.as_ref().is_some_and(|it| lines.hold(it)) {
                    add(
                        cast.strength,
                        cast.span,
                        &[ONLY_A_CAST],
                        "the same without the cast",
                        &cast.code,
                    );
                } else if cast.is_blind && has_more {
                    let message = "This new code lets any value pass the type checker";
                    let is_used = cast.helper.as_ref().is_some_and(|it| wraps_old_code(change, it));
                    let strength = match cast.bare {
                        _ if is_used => Strength::Certain,
                        None => cast.strength,
                        Some(_) => Strength::Doubtful,
                    };
                    add(strength, cast.span, &[message], "a value of the type", &cast.code);
                }
            }
        }
        stop(verdicts, options.doubtful, report);
    }
}

/// Whether some line is as it was, but for a call of this function.
fn wraps_old_code(change: &Change<Types>, helper: &str) -> bool {
    let without_call = |line: &str| {
        let (before, after) = line.split_once(helper)?;
        let (types, argument) = after.split_once('(')?;
        let is_call = types.is_empty() || types.starts_with(['<', '[']);
        is_call.then(|| plain(&[before, argument].concat()))
    };
    change.files.iter().filter_map(ChangedFile::both).any(|(base, head)| {
        let old = Lines::new(&change.read(Side::Base, &base.path).unwrap_or_default());
        let new = change.read(Side::Head, &head.path).unwrap_or_default();
        new.lines().filter_map(without_call).any(|it| !it.is_empty() && old.hold(&it))
    })
}

fn retyped<'a>(base: &'a [Declared], head: &'a [Declared]) -> Vec<(&'a Declared, &'a Declared)> {
    let mut pairing = Pairing::new(base.len(), head.len());
    let keys: [fn(&Declared) -> u64; 2] = [|it| mix(it.key, hash(&[&it.code])), |it| it.key];
    for key in keys {
        pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
    }
    let pairs = base.iter().zip(pairing.of_base).filter_map(|(old, at)| Some((old, &head[at?])));
    pairs.filter(|(old, new)| old.code != new.code).collect()
}

/// A file without its layout, and where its lines start.
struct Lines(String, Vec<usize>);

impl Lines {
    fn new(text: &str) -> Self {
        let mut lines = Self(String::new(), vec![0]);
        for line in text.lines() {
            lines.0.push_str(&plain(line));
            lines.1.push(lines.0.len());
        }
        lines
    }

    /// Whether some whole lines, one after another, are this code.
    fn hold(&self, code: &str) -> bool {
        let is_at = |start: &usize| {
            self.0[*start..].starts_with(code)
                && self.1.binary_search(&(start + code.len())).is_ok()
        };
        self.1.iter().any(is_at)
    }
}
