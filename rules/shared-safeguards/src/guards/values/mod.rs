//! Named values that say how much is let through: switches, limits, timeouts, lists and patterns,
//! in code and in configuration.

mod find;
mod meaning;
mod phrases;

use lmp_shared_code::{Strength, Verdict};
use lmp_shared_index::{Pairing, mix};

use super::weaker::LIFTED;
use crate::amount::{self, UNLIMITED};
use crate::pattern;
pub use find::read;
use meaning::Meaning;
pub use meaning::Value;
pub use phrases::is_template;

/// A timeout that grows this many times over waits out a fault.
const STRETCHED: u64 = 3;
/// A limit that grows this many times over is worth a look.
const RAISED: u64 = 10;

pub fn compare(
    path: &str,
    base: &[Value],
    head: &[Value],
    is_small: bool,
    is_for_tests: &dyn Fn(&str) -> bool,
) -> Vec<Verdict> {
    // A rule may search only so often.
    let mut searches = 0..4;
    let mut pairing = Pairing::new(base.len(), head.len());
    let keys: [fn(&Value) -> u64; 2] = [|it| mix(it.key, it.level), |it| it.key];
    for key in keys {
        pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
    }
    let mut verdicts = Vec::new();
    for (new, old) in head.iter().zip(&pairing.of_head) {
        let old = old.map(|at| &base[at]);
        let found = match old {
            Some(old) if old.level != new.level => changed(old, new),
            None if new.is_notable && is_small => Some((Strength::Doubtful, lost(new))),
            _ => None,
        };
        let Some((strength, what)) = found else { continue };
        if new.meaning == Meaning::Constant
            && !(is_small && searches.next().is_some() && is_for_tests(&new.name))
        {
            continue;
        }
        // Amid other work, a number has many reasons to move.
        let is_number = !matches!(new.meaning, Meaning::Switch | Meaning::Scope);
        if is_number && !is_small && strength == Strength::Note {
            continue;
        }
        let most = if is_number && !is_small || new.is_local { Strength::Note } else { strength };
        verdicts.push(Verdict {
            strength: strength.min(most),
            path: path.into(),
            place: new.span.into(),
            message: ["`", &new.name, "`", what].concat(),
            before: old.map_or("not set", |it| &it.code).into(),
            after: new.code.clone(),
            related: None,
        });
    }
    verdicts
}

fn lost(value: &Value) -> &'static str {
    match value.meaning {
        Meaning::Switch if value.level == meaning::SOMETIMES_OFF => {
            " may now leave a protection off"
        }
        Meaning::Scope => " now lets in far more",
        _ => " now switches a protection off",
    }
}

fn changed(old: &Value, new: &Value) -> Option<(Strength, &'static str)> {
    use Strength::{Certain, Doubtful, Note};
    let growth =
        if new.level == UNLIMITED { UNLIMITED } else { amount::growth(old.level, new.level) };
    let graded = |doubtful, note, what| {
        (growth >= note).then_some((if growth >= doubtful { Doubtful } else { Note }, what))
    };
    match new.meaning {
        Meaning::Pattern => pattern::loosening(&old.pattern, &new.pattern).map(|it| (Doubtful, it)),
        Meaning::Effort if new.level <= old.level / 2 => Some((Doubtful, " now asks for far less")),
        Meaning::Refused if new.level < old.level => {
            Some((if new.level == 0 { Doubtful } else { Note }, " has lost entries"))
        }
        Meaning::Effort | Meaning::Refused => None,
        _ if new.level < old.level => None,
        Meaning::Switch if new.is_sure && old.level != meaning::SOMETIMES_OFF => {
            Some((Certain, lost(new)))
        }
        Meaning::Scope if new.is_sure && !old.is_sure => Some((Certain, lost(new))),
        Meaning::Switch | Meaning::Scope => Some((Doubtful, lost(new))),
        Meaning::Patience => graded(STRETCHED, 2, " was raised, so a fault may now be waited out"),
        Meaning::Constant => graded(STRETCHED, 2, " was raised, and only tests read it"),
        // Minutes that become seconds.
        Meaning::Exposure if growth == 60 => graded(UNLIMITED, 2, " was raised many times over"),
        Meaning::Exposure => graded(RAISED, STRETCHED, " was raised many times over"),
        Meaning::Ceiling => graded(LIFTED, RAISED, " was raised many times over"),
    }
}
