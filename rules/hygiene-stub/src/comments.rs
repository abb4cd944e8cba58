//! Comments that stand where code should be.

use std::cell::LazyCell;

use lmp_rule::prelude::*;

/// A comment in place of code has one of these, so a file with none is not looked at.
pub const NEEDLES: [&str; 22] = [
    "rest of",
    ".. existing",
    "..existing",
    "… existing",
    "existing code",
    ".. remaining",
    ".. previous",
    "unchanged",
    "remains the same",
    "remain the same",
    "stays the same",
    "same as before",
    "omitted",
    "goes here",
    "code here",
    "logic here",
    "implementation here",
    "todo: implement",
    "todo implement",
    "todo - implement",
    "fixme: implement",
    "fixme implement",
];
/// The words in which an editor refers to the code that it left out.
const ELISION: [&str; 45] = [
    "the",
    "of",
    "this",
    "your",
    "all",
    "and",
    "as",
    "is",
    "are",
    "for",
    "keep",
    "add",
    "rest",
    "existing",
    "remaining",
    "previous",
    "other",
    "original",
    "code",
    "file",
    "function",
    "functions",
    "method",
    "methods",
    "class",
    "component",
    "implementation",
    "logic",
    "imports",
    "tests",
    "handlers",
    "routes",
    "remain",
    "remains",
    "stay",
    "stays",
    "unchanged",
    "same",
    "before",
    "omitted",
    "brevity",
    "goes",
    "go",
    "here",
    "fields",
];
const SUBJECTS: [&str; 4] = ["rest", "existing", "remaining", "previous"];
const MAX_COMMENT_BYTES: u32 = 100;

pub fn check(file: File, report: &mut Report) {
    let functions = LazyCell::new(|| file.root().find(&[Class::Function]).collect::<Vec<_>>());
    for comment in file.comments().filter(|comment| comment.span().len() <= MAX_COMMENT_BYTES) {
        let is_doc = ["///", "//!", "/**"].iter().any(|start| comment.text().starts_with(start));
        let body = comment.body().to_ascii_lowercase();
        let message = if !is_doc && is_elision(&body) && stands_alone(file, comment) {
            "this comment stands in for code that was left out"
        } else if promises_work(&body) && is_all_of_a_function(&functions, comment) {
            "this function holds only a note that it is not written"
        } else {
            continue;
        };
        if NEEDLES.iter().any(|needle| body.contains(needle)) {
            report.at(comment).message(message).expected("the code itself");
        }
    }
}

/// "... rest of the code unchanged", but not a sentence that happens to hold those words.
fn is_elision(body: &str) -> bool {
    let words = body.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    if !words.clone().all(|word| ELISION.contains(&word)) {
        return false;
    }
    let has = |wanted: &[&str]| words.clone().any(|word| wanted.contains(&word));
    let trails_off = body.contains("...") || body.contains('…');
    let is_left_out = has(&["unchanged", "same", "omitted"]) || trails_off && has(&SUBJECTS);
    let is_to_come = has(&["here"])
        && has(&["code", "logic", "implementation"])
        && has(&["your", "goes", "add", "rest"]);
    let has_subject = has(&SUBJECTS) || has(&["code", "implementation", "other"]);
    is_left_out && has_subject || is_to_come
}

/// Not one line of a longer comment, such as an example.
fn stands_alone(file: File, comment: Comment) -> bool {
    let (own, root) = (comment.span(), file.span());
    let before = Span::new(0, own.start).comments().next_back();
    let after = Span::new(own.end, root.end).comments().next();
    let touches = |gap: Span| gap.text().trim_ascii().is_empty() && gap.end_line() - gap.line() < 2;
    !(before.is_some_and(|it| touches(Span::new(it.span().end, own.start)))
        && after.is_some_and(|it| touches(Span::new(own.end, it.span().start))))
}

fn promises_work(body: &str) -> bool {
    let task = ["todo", "fixme"].iter().find_map(|mark| body.strip_prefix(mark));
    task.is_some_and(|task| task.trim_start_matches([':', ' ', '-']).starts_with("implement"))
}

/// The innermost function around the comment does nothing, or returns something fixed.
fn is_all_of_a_function(functions: &[Node], comment: Comment) -> bool {
    let at = comment.span().start;
    let holds =
        |function: &Function| at < function.span().end || function.comment_after() == Some(comment);
    let earlier = &functions[..functions.partition_point(|function| function.span().start <= at)];
    let latest = earlier.last().and_then(|function| function.to::<Function>());
    let mut outwards = std::iter::successors(latest, |function| function.enclosing());
    outwards.find(holds).is_some_and(|function| {
        let works = |node: Node| match node.class() {
            Class::Call | Class::Macro | Class::Identifier => {
                !matches!(node.value(), Some("Ok" | "None" | "undefined" | "vec"))
            }
            _ => false,
        };
        !function.is_test() && !function.body().descendants().any(works)
    })
}
