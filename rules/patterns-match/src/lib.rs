//! Runs one rule that is written in Semgrep's syntax.
//!
//! `read` turns the rule's YAML into formulas over patterns, each parsed by the parser of the code
//! that it will meet. `matching` compares one pattern with the tree, `formula` combines the places
//! found, and `taint` follows values between them.

mod comparison;
mod formula;
mod matching;
mod read;
mod regex;
mod taint;
mod words;

use lmp_rule::prelude::*;

use crate::formula::Place;
use crate::read::{Search, Spec};

#[derive(Options)]
#[option(check = is_valid)]
struct Options {
    /// One rule in Semgrep's YAML, as it stands in the list `rules`.
    rule: String,
}

/// A rule is read for each of its languages when it is set up, but only for the file's in a call.
fn is_valid(options: &Options) -> Result<(), String> {
    if File::current().is_some() {
        Ok(())
    } else {
        read::for_each_language(&options.rule).map(drop)
    }
}

fn triggers(options: &Options) -> Vec<Trigger> {
    let specs = read::for_each_language(&options.rule).unwrap_or_default();
    let trigger = |(language, spec): (Option<Language>, Spec)| {
        files().languages(language).containing(words::needed(&spec.search))
    };
    specs.into_iter().map(trigger).collect()
}

#[rule(id = "patterns.match", on = triggers(options))]
fn check(file: File, options: &Options, report: &mut Report) {
    let spec = read::for_file(&options.rule, file.language()).unwrap_or_else(|why| panic!("{why}"));
    let mut places = match &spec.search {
        Search::Formula(formula) => formula::places(formula, &Place::whole(file)),
        Search::Taint(taint) => taint::tainted_sinks(taint, file),
    };
    places.sort_by_key(|place| place.span);
    places.dedup_by_key(|place| place.span);
    for place in places {
        let finding = match place.node {
            Some(node) => report.at(node).show(place.span),
            None => report.at(place.span),
        };
        finding.message(place.env.fill(spec.message.trim()));
        if let Some(fix) = &spec.fix {
            finding.fix(place.span, place.env.fill(&indented(fix.trim_end(), place.span, file)));
        }
    }
}

/// A fix's later lines are as deep as the line where it goes.
fn indented(fix: &str, at: Span, file: File) -> String {
    if !fix.contains('\n') {
        return fix.to_owned();
    }
    let line = file.text()[..at.start as usize].rsplit('\n').next().unwrap_or_default();
    fix.replace('\n', &["\n", &line[..line.len() - line.trim_start().len()]].concat())
}
