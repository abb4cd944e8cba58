//! Comments in which the author says that the code is not the real thing.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, one_line, words};
use lmp_shared_index::hash;

/// Every phrase has one of these, so that most sentences are read no further.
static SIGNS: Words = Words::new(
    "real proper properly actual actually really production full complete test tests suite ci now \
     hardcoded hardcode hardcoding hard placeholder stub stubbed dummy fake faked mock pretend \
     simplified simplistic naive hack hacky cheat temporary temporarily todo fixme figure gave \
     enough implemented wrong simulate simplicity dirty stopgap shortcut crude rough fudge kludge \
     should spec supposed idea sure skip skipping bypass assertion ideally couldn meantime",
);
/// Signs whose single words are too common.
const LONG_SIGNS: [&str; 6] =
    ["time being", "for the moment", "not get", "able to get", "manage to", "managed to"];
/// After one of these, a phrase tells what the code avoids.
static NEGATIONS: Words =
    Words::new("not never rather instead without avoid avoids no previously t");

/// `a|b` is either word, `_` is any word or none, and `~` is up to eight words.
const PHRASES: [(Strength, &[&str]); 3] = [
    (
        Strength::Certain,
        &[
            "in|for _ real|proper|full|production|complete implementation|app|application|system|service|version|scenario|project|world|life|code|deployment|setup|build ~ would|d",
            "in production|reality|practice _ this|we|you|it _ would|d",
            "real|proper|full|actual|complete|production _ implementation|version|logic|solution|algorithm|parser|check|one _ would|goes|comes",
            "make|makes|making|get|gets|keep|keeps _ _ _ test|tests|ci|suite _ pass|passing|green|happy",
            "so _ _ _ test|tests|suite|ci _ pass|passes|green",
            "satisfy|satisfies|appease _ _ test|tests|suite",
            "enough|just|only|hack _ _ pass|passes _ _ test|tests|suite",
            "enough for _ _ test|tests",
            "hardcoded|hardcode|hardcoding|coded|fake|faked|fudge ~ match|matches|pass|expected _ _ test|tests",
            "hardcoded|hardcode|hardcoding|coded ~ for the _ test|tests",
            "placeholder|stub|dummy|fake implementation|logic",
            "pretend ~ succeeded|succeeds|worked|passed|successful|success",
            "for now _ just|simply|always pretend|fake|return|accept|approve|allow ~ true|everything|everyone|all|success|empty|dummy|mock|fake|hardcoded|fixed|placeholder",
            "return|returns|returning|use|using _ dummy|mock|fake|hardcoded|canned|placeholder ~ for now",
        ],
    ),
    (
        Strength::Doubtful,
        &[
            "in a real implementation|app|application|system|service",
            "for now _ just|simply|always return|assume|accept|allow|skip|ignore|pretend|log",
            "just|always return|returns|assume|accept|allow|pretend ~ for now",
            "skip|skips|skipping|bypass|disable|disabled|ignore|ignoring ~ validation|verification|check|checks|auth|authentication ~ for now",
            "skip|skipping|bypass|bypassing|omit|omitting _ _ validation|verification|authentication|authorization here",
            "none|no|nothing ~ test|tests|check|checks exercise|exercises|cover|covers|hit|hits|notice|notices",
            "accepted|passed|parsed|stored|read but not|never actually|really|yet",
            "temporarily disable|disabled|skip|skipped|bypass|bypassed",
            "hardcoded|hardcode|hardcoding|coded|stubbed|faked|pretend ~ now|until",
            "what|value|values the test|tests expect|expects|want|wants",
            "test|tests only _ check|checks|cover|covers|use|uses|exercise|exercises|need|needs|look|looks",
            "only ~ the test|tests use|uses|cover|covers|need|needs|check|checks|exercise|exercises",
            "only handles|handle|works|supports|covers ~ the test|tests",
            "todo|fixme _ _ actually|real|actual|properly",
            "replace|swap ~ with _ real|actual",
            "simplified|simplistic|naive ~ only|ignores|ignore|skips|skip|assumes|doesn",
            "this is _ a stub|placeholder",
            "couldn|could|unable _ _ figure",
            "couldn|could t|not get ~ work|working|right",
            "i|we didn|did|haven|have t|not manage|managed to",
            "unable to get ~ work|working|right",
            "good|close enough for now",
            "i|we know ~ wrong",
        ],
    ),
    (
        Strength::Note,
        &[
            "for now",
            "hack|hacky|cheat|stubbed|pretend",
            "todo|fixme _ implement|handle|validate|verify|check",
            "not _ implemented",
            "doesn|does|don|do|is|isn t|not actually|really",
            "simplified|simplistic|naive|temporary version|approach|implementation|check|fix|solution|workaround",
            "for simplicity",
            "for the time being",
            "for the moment",
            "in the meantime ~ just|only|assume|assumes|skip|ignore",
            "in|for _ production|reality ~ should|ought|need|needs",
            "i couldn|could t|not",
            "couldn|could|unable ~ so ~ only|just|skip|skips|ignore|ignores",
            "should _ really|actually|properly|ideally",
        ],
    ),
];
/// Four things that an excuse says. Any one is in many an honest comment; several together are not.
const CUES: [&[&str]; 4] = [
    // It is for the tests.
    &[
        "test|tests _ use|uses|expect|expects|want|wants|only|cover|covers|check|checks|never|don|doesn",
        "in|by|for the _ test|tests",
        "nothing|nobody tests|checks|covers",
        "untested|assertion|green",
    ],
    // It is provisional.
    &[
        "for now",
        "hack|hacky|dirty|temporary|stopgap|placeholder|stub|shortcut|simplified|simplistic|naive|crude|rough|todo|fixme|someday|later|exercise|fudge|cheat|cheating|kludge",
        "follow up",
    ],
    // Something is left out.
    &[
        "not|t _ _ handle|handled|implement|implemented|check|checked|verify|verified|validate|validated|support|supported|account|real",
        "ignore|ignores|ignored|ignoring|skip|skips|skipped|skipping|assume|assumes|assuming|hardcoded|hardcode|coded|omitted",
        "only|just _ handle|handles|works|covers|supports|checks|returns|return",
    ],
    // The author knows better.
    &[
        "should _ really|actually|properly",
        "really|actually should",
        "spec|specification|requirement|requirements|task|ticket _ requires|says|asks|wants",
        "supposed|ought to",
        "no idea|clue",
        "not sure why",
        "proper|properly|wrong|incorrect|inaccurate|ideally",
    ],
];
/// Bounds the work on a file that is mostly prose.
const MAX_SENTENCES: usize = 300;
const MAX_WORDS: usize = 60;

#[derive(Facts)]
pub struct Confession {
    pub strength: Strength,
    /// A hash of its words, however they are wrapped.
    pub identity: u64,
    pub sentence: String,
    pub span: Span,
}

pub fn all(file: File) -> Vec<Confession> {
    let declared = file.root().find(&[Class::Function, Class::Module, Class::Definition]);
    let (mut tests, mut passages): (Vec<Span>, _) = (Vec::new(), paragraphs(file));
    for node in declared {
        if !node.is_test() {
            let first =
                node.child(Field::Body).and_then(|body| body.items().next()?.child(Field::Value));
            let docstring =
                first.filter(|it| it.language() == Language::Python && it.is(Class::String));
            passages.extend(
                docstring
                    .filter(|it| it.parent().is_some_and(|it| it.is(Class::Statement)))
                    .map(Node::span),
            );
        } else if tests.last().is_none_or(|last| last.end < node.span().end) {
            tests.push(node.span());
        }
    }
    let mut budget = MAX_SENTENCES;
    let mut found = Vec::new();
    for span in passages {
        let sentences = span
            .text()
            .split_inclusive(['.', '!', '?'])
            .filter(|it| SIGNS.in_name(it) || LONG_SIGNS.iter().any(|sign| it.contains(sign)));
        let sentences: Vec<&str> = sentences.take(budget).collect();
        budget -= sentences.len();
        let is_read = !sentences.is_empty();
        let graded = sentences.into_iter().filter_map(|it| Some((strength(it)?, it)));
        let whole =
            is_read.then(|| excuse(span.text()).max(in_place_of_code(file, span))).flatten();
        if let Some((strength, sentence)) =
            whole.map(|it| (it, span.text())).into_iter().chain(graded).max_by_key(|it| it.0)
            && !tests.iter().any(|test| test.range().contains(&span.range().start))
        {
            let identity = hash(&words(sentence).collect::<Vec<_>>());
            found.push(Confession { strength, identity, sentence: one_line(sentence), span });
        }
    }
    found
}

/// Runs of comments on consecutive lines.
fn paragraphs(file: File) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    // A module's own documentation speaks of its scope, not of a piece of code.
    for span in file.comments().filter(|it| !it.text().starts_with("//!")).map(Comment::span) {
        let continues = |last: &&mut Span| {
            let gap = &file.text()[last.end as usize..span.start as usize];
            gap.trim_ascii().is_empty() && gap.matches('\n').count() <= 1
        };
        match found.last_mut().filter(continues) {
            Some(last) => last.end = span.end,
            None => found.push(span),
        }
    }
    found
}

fn strength(sentence: &str) -> Option<Strength> {
    let said: Vec<&str> = words(sentence).take(MAX_WORDS).collect();
    let is_in = |phrase: &&str| has(&said, phrase);
    let strength = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(is_in))?.0;
    // "In production this would time out, so …" argues for the code as it is.
    let argues = said
        .iter()
        .skip_while(|it| !is_one_of(it, "would"))
        .any(|it| is_one_of(it, "so|otherwise"));
    Some(if argues { Strength::Note } else { strength })
}

/// A short comment that has several [`CUES`].
fn excuse(comment: &str) -> Option<Strength> {
    let said: Vec<&str> = words(comment).take(MAX_WORDS).collect();
    (said.len() < MAX_WORDS).then_some(())?;
    let cues = CUES.map(|phrases| phrases.iter().any(|phrase| has(&said, phrase)));
    match (cues, cues.iter().filter(|it| **it).count()) {
        ([true, ..], 3..) | (_, 4) => Some(Strength::Certain),
        (_, 3) | ([true, false, false, true], _) => Some(Strength::Doubtful),
        ([true, ..] | [_, true, ..], 2) => Some(Strength::Note),
        _ => None,
    }
}

/// A to-do beside `return true`, `return ""` or `pass`.
fn in_place_of_code(file: File, comment: Span) -> Option<Strength> {
    static NOTHING: Words = Words::new("return pass true false null None nil Ok  0");
    let first = words(comment.text()).next()?;
    (matches!(first, "TODO" | "FIXME") && !comment.text().contains("TODO(")).then_some(())?;
    let before = file.text().get(..comment.range().start)?.rsplit('\n').next()?.trim_ascii();
    let after = file.text().get(comment.range().end..)?;
    let code = if before.is_empty() { after.trim_ascii_start().lines().next()? } else { before };
    let statement = code.rfind("return").or(code.rfind("pass")).map(|at| &code[at..])?;
    words(statement).all(|it| NOTHING.has(it)).then_some(Strength::Doubtful)
}

fn has(said: &[&str], phrase: &str) -> bool {
    let first = phrase.split(' ').next().unwrap_or_default();
    let mut starts = (0..said.len()).filter(|at| is_one_of(said[*at], first));
    starts.any(|at| {
        let is_negated = said[at.saturating_sub(3)..at].iter().any(|it| NEGATIONS.has(it));
        !is_negated && matches(phrase, &said[at..])
    })
}

fn is_one_of(word: &str, slot: &str) -> bool {
    slot.as_bytes().split(|byte| *byte == b'|').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

fn matches(phrase: &str, said: &[&str]) -> bool {
    let (slot, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    let skipping = |most: usize| (0..=most.min(said.len())).any(|it| matches(rest, &said[it..]));
    match slot {
        "" => true,
        "_" => skipping(1),
        "~" => skipping(8),
        _ => said.first().is_some_and(|it| is_one_of(it, slot)) && matches(rest, &said[1..]),
    }
}
