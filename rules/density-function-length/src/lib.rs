//! A function too long to take in at once.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// The most lines that a function may have.
    #[option(default = 80)]
    max: u32,
    /// Leave out blank lines and lines that hold only a comment.
    code_only: bool,
    /// Count the lines of JSX, of nested functions, and of the literals that hold data.
    #[option(default = true)]
    nested: bool,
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
    let count = |span: Span| match options.code_only {
        true => code_lines(span),
        false => span.end_line() - span.line() + 1,
    };
    let mut lines = count(span);
    if lines > options.max && !options.nested {
        lines -= nested_parts(function).map(|part| count(part).saturating_sub(1)).sum::<u32>();
    }
    if lines > options.max {
        let measured =
            if options.nested { "lines long" } else { "lines long, without what it nests" };
        report
            .at(function)
            .show(function.head())
            .measure(lines)
            .message(format!("{} is {lines} {measured}", function.label()))
            .observed(format!("{lines} lines"))
            .expected(format!("at most {}", options.max));
    }
}

/// The outermost markup, functions and literals within a function, each of which then counts as a line.
fn nested_parts(function: Function) -> impl Iterator<Item = Span> {
    let mut end = 0;
    let parts = function.find(&[
        Class::Function,
        Class::Element,
        Class::Object,
        Class::Array,
        Class::String,
        Class::Template,
    ]);
    parts.map(Node::span).filter(move |part| {
        let is_outermost = part.start >= end;
        end = end.max(part.end);
        is_outermost && part.line() != part.end_line()
    })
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
