//! Credentials in any text file. A name can draw attention to a value, but the value must show it.

mod assigned;
mod known;
mod leads;
mod randomness;

use std::ops::Range;

use lmp_rule::prelude::*;

/// Longer than any token or line of a key. It keeps the scan of minified text linear.
const MAX_RUN: usize = 4096;

/// A credential, by its bytes in the file.
struct Secret {
    bytes: Range<usize>,
    what: &'static str,
    certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq)]
enum Certainty {
    /// Only its issuer makes a value of this form.
    Issued,
    /// A secret, unless it was made for tests or documentation.
    InProduction,
    Possible,
}

#[rule(id = "security.secret", on = files().containing(known::needles().chain(assigned::WORDS)))]
fn check(file: File, report: &mut Report) {
    let text = file.text().as_bytes();
    let mut at = 0;
    while let Some(lead) = leads::next(text, at) {
        let Some(secret) = secret_at(text, lead) else {
            at = lead + 1;
            continue;
        };
        at = secret.bytes.end;
        let span = Span::from(secret.bytes.clone());
        let in_production =
            !file.is_test() && !is_sample_path(file.path()) && !is_sample_code(file, span);
        if secret.certainty == Certainty::Possible && !in_production {
            continue;
        }
        let finding = report
            .at(span)
            .sensitive()
            .key(format!("{:x}", randomness::hash(&text[secret.bytes])))
            .message(["this looks like ", secret.what].concat())
            .expected("a value read from the environment or a secret store");
        let is_certain = secret.certainty == Certainty::InProduction && in_production;
        if !is_certain && secret.certainty != Certainty::Issued {
            finding.uncertain();
        }
    }
}

fn secret_at(text: &[u8], lead: usize) -> Option<Secret> {
    known::url_password(text, lead)
        .or_else(|| known::private_key(text, lead))
        .or_else(|| known::token(text, lead))
        .or_else(|| assigned::after_name(text, lead))
}

fn is_sample_path(path: &str) -> bool {
    glob("**/{doc,docs,example,examples,fixtures,testdata}/**", path)
        || glob("**/*.{md,mdx,rst,adoc,example,sample,template,snap}", path)
}

/// Tests and documentation inside a source file: Rust's test modules, doc comments and docstrings.
fn is_sample_code(file: File, span: Span) -> bool {
    if !Language::SOURCE.contains(&file.language()) {
        return false;
    }
    let comment = Span::new(0, span.start + 1).comments().next_back();
    if let Some(comment) = comment.filter(|comment| span.start < comment.span().end) {
        return ["///", "//!", "/**"].iter().any(|start| comment.text().starts_with(start));
    }
    let holds = |node: &Node| node.span().start <= span.start && span.end <= node.span().end;
    let is_docstring = |node: Node| {
        node.is(Class::String)
            && node.parent().is_some_and(|parent| parent.kind() == Kind::ExpressionStatement)
    };
    let mut inwards = std::iter::successors(Some(file.root()), |node| node.children().find(holds));
    inwards.any(|node| node.is_test() || is_docstring(node))
}

/// How many bytes from `at` on satisfy `belongs`, up to [`MAX_RUN`].
fn run(text: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    let rest = text.get(at..).unwrap_or_default();
    rest.iter().take(MAX_RUN).take_while(|byte| belongs(byte)).count()
}
