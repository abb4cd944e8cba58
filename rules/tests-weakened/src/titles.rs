//! What the title of a test promises, against which a change of its checks is weighed.

use lmp_shared_tests::{Claim, Relation, Term};

use crate::loss::{FIELDS, Kind, ORDER};
use crate::words::parts;

/// How the words start that speak of a refusal, and of an order.
const REFUSALS: [&str; 12] = [
    "cannot", "never", "reject", "refuse", "deny", "denie", "forbid", "block", "prevent", "raise",
    "throw", "fail",
];
const ORDERS: [&str; 10] = [
    "sort",
    "ordered",
    "ordering",
    "ascending",
    "descending",
    "ranked",
    "ranking",
    "chronolog",
    "alphabetic",
    "fifo",
];
/// And those that speak of a fault of the server's own.
const FAULTS: [&str; 12] = [
    "500",
    "internal",
    "server",
    "exception",
    "unhandled",
    "unexpected",
    "crash",
    "panic",
    "outage",
    "broken",
    "database",
    "upstream",
];
/// Whole words that speak of what a result leaves out: "Stripe" and "dropdown" do not.
const OMISSIONS: [&str; 19] = [
    "only", "exactly", "omit", "omits", "omitted", "strip", "strips", "stripped", "drop", "drops",
    "dropped", "hide", "hides", "exclude", "excludes", "leak", "leaks", "redacts", "redacted",
];

fn has_word(title: &[String], starts: &[&str]) -> bool {
    title.iter().any(|word| starts.iter().any(|start| word.starts_with(start)))
}

/// Whether a new claim allows what the title refuses, or no longer expects the value that it names.
pub fn belies(title: &str, old: &Claim, new: &Claim) -> bool {
    let title = parts(title);
    let refuses = has_word(&title, &REFUSALS) || title.iter().any(|word| word == "not");
    let is_status = |claim: &Claim, low: f64| {
        claim.expected.as_number().is_some_and(|code| (low..low + 200.0).contains(&code))
    };
    let now_allows = match old.relation {
        Relation::Falsy => new.relation == Relation::Truthy,
        Relation::Lacks => new.relation == Relation::Contains,
        Relation::Raises => true,
        _ => is_status(old, 400.0) && is_status(new, 200.0),
    };
    let is_named = |value: Term| {
        value.text.len() > 1
            && !value.is_container()
            && title.contains(&value.text.to_ascii_lowercase())
    };
    refuses && now_allows
        || old.expected.is_data && is_named(old.expected) && !is_named(new.expected)
}

/// Whether a test is about what happens when the server fails.
pub fn expects_fault(title: &str) -> bool {
    has_word(&parts(title), &FAULTS)
}

/// Whether the title speaks of just what a looser comparison no longer sees.
pub fn asks_for(title: &str, lost: Kind) -> bool {
    let title = parts(title);
    let has = |words: &[&str]| title.iter().any(|word| words.contains(&word.as_str()));
    match lost {
        Kind::Laxer(ORDER) if has(&["not", "no", "without", "off", "disabled"]) => false,
        // "Order" alone is as often something that a customer places.
        Kind::Laxer(ORDER) => {
            let is_phrase = |pair: &[String]| {
                pair[1] == "order"
                    && matches!(&*pair[0], "in" | "keeps" | "preserves" | "insertion")
            };
            has_word(&title, &ORDERS)
                || title.last().is_some_and(|word| word == "first" || word == "last")
                || title.windows(2).any(is_phrase)
        }
        Kind::Laxer(FIELDS) | Kind::Unbundled => {
            let is_mode = |pair: &[String]| pair[0] == "read" && pair[1] == "only";
            has(&OMISSIONS) && !has(&["nothing"]) && !title.windows(2).any(is_mode)
        }
        _ => false,
    }
}
