//! IPython's additions to Python, which notebooks have, and scripts that are kept as cells.

use std::ops::Range;

use crate::Span;
use crate::blanked::{Blanked, lines};
use crate::builder::Gap;

/// Magics whose argument is Python.
const RUN_PYTHON: [&str; 8] =
    ["time", "timeit", "prun", "debug", "memit", "lprun", "mprun", "python"];

/// Magics that make the rest of their cell something other than Python that runs here.
#[rustfmt::skip]
const OTHER_CELLS: [&str; 27] = [
    "bash", "sh", "script", "cmd", "sx", "system", "shell", "sql", "bigquery", "sparksql", "scala", "r",
    "perl", "ruby", "js", "javascript", "html", "svg", "latex", "md", "markdown", "cython", "fs",
    "writefile", "file", "configure", "md-sandbox",
];

/// Whether editors run the file cell by cell, through IPython.
pub(super) fn has_cells(path: &str, text: &str) -> bool {
    path.ends_with(".ipy")
        || text.starts_with("# Databricks notebook source")
        || text.starts_with("# ---\n# jupyter:")
        || text.lines().any(starts_cell)
}

fn starts_cell(line: &str) -> bool {
    let marks = ["%%", "In[", "COMMAND -----", "<codecell>"];
    line.strip_prefix('#')
        .is_some_and(|rest| marks.iter().any(|mark| rest.trim_start().starts_with(mark)))
}

/// The Python that is left, and the code in other languages that was taken out.
pub(super) fn without_magics(text: &str) -> (Blanked, Vec<Gap>) {
    let (mut code, mut gaps) = (Blanked::new(text), Vec::new());
    let (mut open, mut is_first, mut in_other_cell, mut continues) =
        (Open::default(), true, false, false);
    for (start, line) in lines(text) {
        let end = start + line.len();
        if open.is_nothing() && starts_cell(line) {
            (is_first, in_other_cell, continues) = (true, false, false);
        } else if in_other_cell || continues {
            code.blank(start..end);
            continues &= line.ends_with('\\');
        } else if let Some(column) = open.is_nothing().then(|| magic_column(line)).flatten() {
            let (at, magic) = (start + column, &line[column..]);
            let name = magic.trim_start_matches('%').split_whitespace().next().unwrap_or_default();
            in_other_cell = is_first
                && magic.starts_with('%')
                && OTHER_CELLS.contains(&&*name.to_ascii_lowercase())
                && (magic.starts_with("%%") || magic.trim_end().len() == 1 + name.len());
            if in_other_cell || magic.starts_with('!') {
                let reason = if in_other_cell {
                    format!("a cell of `{name}`")
                } else {
                    "a shell command".into()
                };
                gaps.push(Gap { span: Span::from(at..end), reason });
            }
            let python = if magic.starts_with('%') && RUN_PYTHON.contains(&name) {
                statement_in(magic)
            } else {
                magic.len()..magic.len()
            };
            // A name keeps the place of the statement or the value.
            code.blank(at..at + python.start);
            code.write(at, if python.is_empty() { "_" } else { "_;" });
            continues = python.is_empty() && line.ends_with('\\');
            open.read(&magic[python]);
            is_first = false;
        } else {
            if let Some(length) = open.is_nothing().then(|| help_subject(line)).flatten() {
                code.blank(start + length..end);
            }
            open.read(line);
            is_first &= line.trim().is_empty() || line.trim_start().starts_with('#');
        }
    }
    (code, gaps)
}

/// Where `%magic`, `!command` or `?name` starts, alone or as the value of an assignment.
fn magic_column(line: &str) -> Option<usize> {
    let in_target = |c: char| c.is_alphanumeric() || "_., \t".contains(c);
    let value = line.trim_start_matches(in_target).strip_prefix('=').unwrap_or(line).trim_start();
    let is_magic = match value.as_bytes() {
        [b'%', b'%' | b'a'..=b'z' | b'A'..=b'Z', ..] | [b'?', ..] => true,
        [b'!', rest @ ..] => !rest.starts_with(b"="),
        _ => false,
    };
    is_magic.then(|| line.len() - value.len())
}

/// The statement in `%timeit -n 10 f(x)`.
fn statement_in(magic: &str) -> Range<usize> {
    let after_word =
        |text| str::trim_start_matches(text, |c: char| !c.is_whitespace()).trim_start();
    let mut rest = after_word(magic);
    while rest.starts_with('-') {
        let takes_value = ["-n ", "-r ", "-p ", "-f ", "-s ", "-l "]
            .iter()
            .any(|option| rest.starts_with(option));
        rest = after_word(if takes_value { after_word(rest) } else { rest });
    }
    magic.len() - rest.len()..magic.len()
}

/// The length of the name in `name?`.
fn help_subject(line: &str) -> Option<usize> {
    let subject = line.trim_end().strip_suffix('?')?.trim_end_matches('?');
    subject
        .trim_start()
        .chars()
        .all(|c| c.is_alphanumeric() || "_.".contains(c))
        .then_some(subject.len())
}

/// What carries a statement on to the next line, where a `%` is then an operator or text.
#[derive(Default)]
struct Open {
    brackets: usize,
    quote: Option<&'static str>,
    backslash: bool,
}

impl Open {
    fn is_nothing(&self) -> bool {
        self.brackets == 0 && self.quote.is_none() && !self.backslash
    }

    fn read(&mut self, line: &str) {
        let mut rest = line.as_bytes();
        self.backslash = false;
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            match (self.quote, byte) {
                (_, b'\\') => (self.backslash, length) = (rest.len() == 1, 2),
                (Some(quote), _) if rest.starts_with(quote.as_bytes()) => {
                    (self.quote, length) = (None, quote.len())
                }
                (Some(_), _) => {}
                (None, b'#') => break,
                (None, b'(' | b'[' | b'{') => self.brackets += 1,
                (None, b')' | b']' | b'}') => self.brackets = self.brackets.saturating_sub(1),
                (None, _) => {
                    self.quote = ["\"\"\"", "'''", "\"", "'"]
                        .into_iter()
                        .find(|quote| rest.starts_with(quote.as_bytes()));
                    length = self.quote.map_or(1, str::len);
                }
            }
            rest = rest.get(length..).unwrap_or_default();
        }
        self.quote = self.quote.filter(|quote| quote.len() == 3 || self.backslash);
    }
}
