//! A function too long to take in at once.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// The most lines that a function may have.
    #[option(default = 80)]
    max: u32,
    /// Leave out blank lines and lines that hold only a comment.
    code_only: bool,
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

fn triggers(options: &Options) -> Trigger {
    functions().min_lines(options.max.saturating_add(1)).without(Flags::TEST.when(!options.tests))
}

#[rule(id = "density.function-length", on = triggers(options))]
fn check(function: Function, options: &Options, report: &mut Report) {
    // A function called on the spot is a scope, often around a whole module.
    if function.field() == Field::Callee {
        return;
    }
    let span = function.span();
    let lines = match options.code_only {
        true => code_lines(span),
        false => span.end_line() - span.line() + 1,
    };
    if lines > options.max {
        report
            .at(function)
            .show(function.head())
            .measure(lines)
            .message(format!("{} is {lines} lines long", function.label()))
            .observed(format!("{lines} lines"))
            .expected(format!("at most {}", options.max));
    }
}

fn code_lines(span: Span) -> u32 {
    let mut text = span.text().as_bytes().to_vec();
    for comment in span.comments() {
        let bytes = text.iter_mut().skip((comment.span().start - span.start) as usize);
        for byte in bytes.take(comment.span().len() as usize).filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    let lines = text.split(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).count() as u32
}
