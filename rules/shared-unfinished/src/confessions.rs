//! Comments in which the author says that the code is not the real thing.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, one_line, words};
use lmp_shared_index::hash;

/// Every phrase has one of these, so that most sentences are read no further.
static SIGNS: Words = Words::new(
    "real proper properly actual actually really production full complete test tests suite ci now \
     hardcoded hardcode hardcoding hard placeholder stub stubbed dummy fake faked mock pretend \
     simplified simplistic naive hack hacky cheat temporary temporarily todo fixme figure gave \
     enough implemented wrong simulate simplicity",
);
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
            "temporarily disable|disabled|skip|skipped|bypass|bypassed",
            "hardcoded|hardcode|hardcoding|coded|stubbed|faked|pretend ~ now|until",
            "what|value|values the test|tests expect|expects|want|wants",
            "test|tests only _ check|checks|cover|covers|use|uses|exercise|exercises|need|needs|look|looks",
            "only ~ the test|tests use|uses|cover|covers|need|needs|check|checks|exercise|exercises",
            "only handles|handle|works|supports|covers ~ the test|tests",
            "todo|fixme _ _ actually|real|actual|properly",
            "replace|swap ~ with _ real|actual",
            "simplified|simplistic|naive ~ only|ignores|ignore|skips|skip|assumes|doesn|would",
            "this is _ a stub|placeholder",
            "couldn|could|unable _ _ figure",
            "couldn|could t|not get ~ work|working|right",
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
        ],
    ),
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
        let sentences = span.text().split_inclusive(['.', '!', '?']).filter(|it| SIGNS.in_name(it));
        let sentences: Vec<&str> = sentences.take(budget).collect();
        budget -= sentences.len();
        let graded = sentences.into_iter().filter_map(|it| Some((strength(it)?, it)));
        if let Some((strength, sentence)) = graded.max_by_key(|it| it.0)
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
    for span in file.comments().map(Comment::span) {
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
    let is_in = |phrase: &&str| {
        let first = phrase.split(' ').next().unwrap_or_default();
        let mut starts = (0..said.len()).filter(|at| is_one_of(said[*at], first));
        starts.any(|at| {
            let is_negated = said[at.saturating_sub(3)..at].iter().any(|it| NEGATIONS.has(it));
            !is_negated && matches(phrase, &said[at..])
        })
    };
    let strength = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(is_in))?.0;
    // "In production this would time out, so …" argues for the code as it is.
    let argues = said
        .iter()
        .skip_while(|it| !is_one_of(it, "would"))
        .any(|it| is_one_of(it, "so|otherwise"));
    Some(if argues { Strength::Note } else { strength })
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
