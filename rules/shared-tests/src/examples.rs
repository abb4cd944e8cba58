//! Examples that a runner checks: doctests of Python and Rust, and Go's `// Output:`.

use lmp_rule::prelude::*;

use crate::claim::{Claim, Relation};
use crate::model::{Check, Grip, Site, Test};
use crate::term::Term;

/// A line of code, and what it is said to give.
#[derive(Clone, Facts)]
pub struct Example {
    pub code: String,
    pub output: String,
    /// The docstring or comment that holds it.
    pub span: Span,
}

pub fn examples(file: File) -> Vec<Example> {
    let mut found = Vec::new();
    let mut add = |code: &str, output: &str, span| {
        found.push(Example { code: code.into(), output: output.into(), span })
    };
    match file.language() {
        Language::Python if file.text().contains(">>> ") => {
            for string in file
                .root()
                .find(&[Class::String])
                .filter(|it| it.parent().is_some_and(|it| it.is(Class::Statement)))
            {
                let mut lines =
                    string.value().unwrap_or_default().lines().map(str::trim_ascii).peekable();
                while let Some(line) = lines.next() {
                    let Some(code) =
                        line.strip_prefix(">>> ").filter(|code| !code.contains("+SKIP"))
                    else {
                        continue;
                    };
                    let is_output = |line: &&str| !line.is_empty() && !line.starts_with(">>>");
                    let output: Vec<&str> =
                        std::iter::from_fn(|| lines.next_if(is_output)).collect();
                    if !output.is_empty() {
                        add(code, &output.join("\n"), string.span());
                    }
                }
            }
        }
        Language::Rust => {
            let mut fence = None;
            for comment in file
                .comments()
                .filter(|it| it.text().starts_with("///") || it.text().starts_with("//!"))
            {
                let line = comment.body();
                if let Some(kind) = line.strip_prefix("```") {
                    fence = if fence.is_some() { None } else { Some(matches!(kind, "" | "rust")) };
                } else if fence == Some(true) && line.starts_with("assert") && line.ends_with(");")
                {
                    let (code, output) = line
                        .rsplit_once(", ")
                        .filter(|_| !line.starts_with("assert!"))
                        .unwrap_or((line, ""));
                    add(
                        code.split_once('(').map_or(code, |(_, rest)| rest),
                        output.trim_end_matches(");"),
                        comment.span(),
                    );
                }
            }
        }
        Language::Go if file.is_test() => {
            for function in file
                .root()
                .items()
                .filter(|it| it.value().is_some_and(|name| name.starts_with("Example")))
            {
                let lines = function.comments().skip_while(|it| !it.body().starts_with("Output:"));
                if let Some(first) = lines.clone().next() {
                    let output: Vec<&str> = lines.map(Comment::body).collect();
                    // A suffix in lower case only tells examples of one function apart.
                    let name = function.value().unwrap_or_default();
                    let suffixed =
                        name.rsplit_once('_').filter(|it| it.1.starts_with(char::is_lowercase));
                    add(
                        suffixed.map_or(name, |it| it.0),
                        output.join("\n").trim_start_matches("Output:").trim_ascii(),
                        first.span(),
                    );
                }
            }
        }
        _ => {}
    }
    found
}

impl Example {
    /// A test that is named after the function that the example calls.
    pub fn test(&'static self, path: &'static str) -> Test {
        let site = Site { path, span: self.span };
        let callee = self
            .code
            .split('(')
            .next()
            .and_then(|it| it.rsplit([' ', '.', ':', '!']).next())
            .unwrap_or_default();
        let subject = Term::call(
            Term::name(callee.trim_start_matches("Example")),
            &[Term::string(&self.code)],
        );
        let claim = match self.output.as_str() {
            "" => Claim::new(subject, Relation::Truthy, None),
            output => Claim::new(subject, Relation::Equals, Some(Term::string(output))),
        };
        Test {
            checks: vec![Check { site, grip: Grip::Example, ..Check::plain(claim) }],
            ..Test::new(callee, site)
        }
    }
}
