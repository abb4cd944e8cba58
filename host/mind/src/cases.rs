//! The case format, for a rule's cases and a Mind's fixtures.
//!
//! ```text
//! === a global eval is found
//! options = {"strict": true}
//! --- src/run.js
//! const result = eval(input);
//!                ^^^^^^^^^^^ built from a string
//! ```

use serde_json::{Map, Value};

/// A few files, and the findings that a rule must have in them: those and no others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    pub title: String,
    /// The line of its title.
    pub line: u32,
    pub options: Map<String, Value>,
    /// The rule must refuse the options, in words that contain this.
    pub rejected: Option<String>,
    pub files: Vec<CaseFile>,
    pub expected: Vec<Expected>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseFile {
    pub path: String,
    pub sides: Sides,
    /// Without its markers.
    pub text: String,
    /// For each line of the text, the line of the case file that it came from.
    pub lines: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    Base,
    Head,
    Both,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expected {
    pub path: String,
    /// With none, any place in the file will do.
    pub carets: Option<Carets>,
    /// What the message must contain.
    pub text: String,
    pub uncertain: bool,
    /// The line of its marker.
    pub line: u32,
}

/// Part of one line of a [`CaseFile`]. Lines and columns start at 1; columns count code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carets {
    pub line: u32,
    pub column: u32,
    /// The column after the last caret.
    pub end_column: u32,
    /// They reach the end of the line, so they also stand for a span that goes on below.
    pub reach_line_end: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct CaseError {
    pub line: u32,
    pub message: String,
}

impl Case {
    pub fn expects_findings(&self) -> bool {
        !self.expected.is_empty()
    }

    /// Whether it is judged against a base, rather than as a whole workspace.
    pub fn is_change(&self) -> bool {
        self.files.iter().any(|file| file.sides != Sides::Head)
    }

    pub fn base_files(&self) -> impl Iterator<Item = &CaseFile> {
        self.files.iter().filter(|file| file.sides != Sides::Head)
    }

    pub fn head_files(&self) -> impl Iterator<Item = &CaseFile> {
        self.files.iter().filter(|file| file.sides != Sides::Base)
    }
}

/// The cases of one file, of which there is at least one.
pub fn parse(text: &str) -> Result<Vec<Case>, CaseError> {
    let mut cases: Vec<Case> = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let at_line = |message| CaseError { line: number, message };
        match (classify(line), cases.last_mut()) {
            (Line::Title(title), _) => {
                cases.push(Case { title: title.to_owned(), line: number, ..Case::default() });
            }
            (line, Some(case)) => case.add(line, number).map_err(at_line)?,
            (Line::Text(text), None) if is_comment(text) => {}
            (_, None) => return Err(at_line(NO_CASE.to_owned())),
        }
    }
    if cases.is_empty() {
        return Err(CaseError { line: 1, message: NO_CASE.to_owned() });
    }
    cases.into_iter().map(Case::finished).collect()
}

const NO_CASE: &str = "expected `=== TITLE` to start a case; a comment starts with `#`";

enum Line<'a> {
    Title(&'a str),
    File(&'a str),
    Anywhere(&'a str),
    Marker { indent: usize, width: usize, rest: &'a str },
    Text(&'a str),
}

fn classify(line: &str) -> Line<'_> {
    let after = |prefix| line.strip_prefix(prefix).map(str::trim).filter(|rest| !rest.is_empty());
    let unindented = line.trim_start_matches([' ', '\t']);
    let rest = unindented.trim_start_matches('^');
    if let Some(title) = after("=== ") {
        Line::Title(title)
    } else if let Some(file) = after("--- ") {
        Line::File(file)
    } else if let Some(finding) = after("!!! ") {
        Line::Anywhere(finding)
    } else if rest.len() < unindented.len() && (rest.is_empty() || rest.starts_with([' ', '?'])) {
        let (indent, width) = (line.len() - unindented.len(), unindented.len() - rest.len());
        Line::Marker { indent, width, rest }
    } else {
        // A backslash makes text of a line that would otherwise mean something here.
        let escaped = line.strip_prefix('\\').filter(|&rest| !rest.starts_with('\\'));
        Line::Text(escaped.filter(|&rest| !matches!(classify(rest), Line::Text(_))).unwrap_or(line))
    }
}

fn is_comment(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

impl Case {
    fn add(&mut self, line: Line<'_>, number: u32) -> Result<(), String> {
        match (line, self.files.last_mut()) {
            (Line::File(header), _) => self.start_file(header)?,
            (Line::Anywhere(rest), _) => {
                let unsure = rest.strip_prefix("uncertain ").map(str::trim_start);
                let rest = unsure.unwrap_or(rest);
                let (path, text) = rest.split_once(' ').unwrap_or((rest, ""));
                self.expected.push(Expected {
                    path: path.to_owned(),
                    carets: None,
                    text: text.trim().to_owned(),
                    uncertain: unsure.is_some(),
                    line: number,
                });
            }
            (Line::Marker { indent, width, rest }, Some(file)) => self.expected.push(Expected {
                path: file.path.clone(),
                carets: Some(file.carets(indent, width)?),
                text: rest.strip_prefix('?').unwrap_or(rest).trim().to_owned(),
                uncertain: rest.starts_with('?'),
                line: number,
            }),
            (Line::Text(text), Some(file)) => {
                file.text.extend([text, "\n"]);
                file.lines.push(number);
            }
            (Line::Text(text), None) => self.set(text)?,
            (Line::Marker { .. } | Line::Title(_), _) => {
                return Err("a marker needs a file above it; start one with `--- PATH`".into());
            }
        }
        Ok(())
    }

    fn set(&mut self, line: &str) -> Result<(), String> {
        if is_comment(line) {
            return Ok(());
        }
        match line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("options", json)) if self.options.is_empty() => {
                self.options = serde_json::from_str(json)
                    .map_err(|error| format!("options are a JSON object on one line: {error}"))?;
            }
            Some(("rejected", text)) if self.rejected.is_none() => {
                self.rejected = Some(text.to_owned());
            }
            Some((key @ ("options" | "rejected"), _)) => {
                return Err(format!("`{key}` is set twice in this case"));
            }
            _ => return Err("expected `options = {…}`, `rejected = TEXT` or `--- PATH`".into()),
        }
        Ok(())
    }

    fn start_file(&mut self, header: &str) -> Result<(), String> {
        let (sides, path) = match header.split_once(':') {
            Some(("base", path)) => (Sides::Base, path.trim()),
            Some(("both", path)) => (Sides::Both, path.trim()),
            _ => (Sides::Head, header),
        };
        if path.contains(['\\', ':']) || path.split('/').any(|part| ["", ".", ".."].contains(&part))
        {
            return Err(format!(
                "`{path}` is no relative path with `/`; write `--- PATH`, `--- base: PATH` or \
                 `--- both: PATH`"
            ));
        }
        let overlaps = |other: Sides| other == sides || [other, sides].contains(&Sides::Both);
        if self.files.iter().any(|file| file.path == path && overlaps(file.sides)) {
            return Err(format!("`{path}` is given twice for the same side"));
        }
        let path = path.to_owned();
        self.files.push(CaseFile { path, sides, text: String::new(), lines: Vec::new() });
        Ok(())
    }

    fn finished(mut self) -> Result<Self, CaseError> {
        let refuse = |line, message: &str| Err(CaseError { line, message: message.to_owned() });
        match (&self.rejected, self.files.is_empty()) {
            (None, true) => return refuse(self.line, "the case has no file; add `--- PATH`"),
            (Some(_), _) if self.expects_findings() => {
                return refuse(self.line, "a rule that rejects its options has no findings");
            }
            _ => {}
        }
        let has = |path: &str| self.files.iter().any(|file| file.path == path);
        if let Some(stray) = self.expected.iter().find(|expected| !has(&expected.path)) {
            return refuse(stray.line, &format!("the case has no file `{}`", stray.path));
        }
        // Blank lines before the next heading are layout.
        for file in &mut self.files {
            while file.text == "\n" || file.text.ends_with("\n\n") {
                file.text.pop();
                file.lines.pop();
            }
        }
        Ok(self)
    }
}

impl CaseFile {
    /// Carets under the last line so far.
    fn carets(&self, indent: usize, width: usize) -> Result<Carets, String> {
        if self.sides == Sides::Base {
            return Err(
                "only new findings count, so a base file has no markers; for a finding in \
                        a deleted file, write `!!! PATH`"
                    .into(),
            );
        }
        let above = self.text.lines().next_back().unwrap_or_default();
        if indent + width > above.chars().count() {
            return Err("the carets run past the end of the line above".into());
        }
        Ok(Carets {
            line: self.lines.len() as u32,
            column: indent as u32 + 1,
            end_column: (indent + width) as u32 + 1,
            reach_line_end: indent + width >= above.trim_end().chars().count(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(text: &str) -> Case {
        let mut cases = parse(text).unwrap();
        assert_eq!(cases.len(), 1);
        cases.remove(0)
    }

    #[test]
    fn markers_leave_the_text_and_stack_under_one_line() {
        let case = one(
            "# why\n=== t\n--- a.js\nx;\n\"🦀\" + f(g)\n      ^^^^ outer\n        ^? in\ny;\n\n",
        );
        assert_eq!(case.files[0].text, "x;\n\"🦀\" + f(g)\ny;\n");
        assert_eq!(case.files[0].lines, [4, 5, 8]);
        let [outer, inner] = &case.expected[..] else { panic!("{case:?}") };
        let carets = Carets { line: 2, column: 7, end_column: 11, reach_line_end: true };
        assert_eq!((outer.carets, &*outer.text, outer.uncertain), (Some(carets), "outer", false));
        assert_eq!((inner.carets.unwrap().column, &*inner.text, inner.uncertain), (9, "in", true));
        assert!(!case.is_change());
    }

    #[test]
    fn a_change_has_two_sides() {
        let case = one(
            "=== t\noptions = {\"max\": 2}\n--- base: a\n1\n--- a\n2\n--- both: b\n--- base: c\n\
             !!! uncertain c was deleted\n",
        );
        let paths =
            |files: Vec<&CaseFile>| files.iter().map(|f| f.path.clone()).collect::<String>();
        assert_eq!(paths(case.base_files().collect()), "abc");
        assert_eq!(paths(case.head_files().collect()), "ab");
        assert_eq!(case.options["max"], 2);
        let expected = &case.expected[0];
        assert_eq!(
            (&*expected.path, &*expected.text, expected.uncertain),
            ("c", "was deleted", true)
        );
    }

    #[test]
    fn source_that_looks_like_the_format_stays_source() {
        let case = one("=== t\n--- a.yml\n---\n===\n^1.2.3\n\\--- a\n\\  ^ b\n\\n\n# c\n");
        assert_eq!(case.files[0].text, "---\n===\n^1.2.3\n--- a\n  ^ b\n\\n\n# c\n");
        assert!(!case.expects_findings());
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_make_no_difference() {
        let text = "=== t\n--- a.js\neval(s)\n^^^^^^^ text\n";
        assert_eq!(parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), parse(text));
    }

    #[test]
    fn mistakes_name_their_line() {
        for (text, line, words) in [
            ("", 1, "=== TITLE"),
            ("\neval(s)\n", 2, "=== TITLE"),
            ("=== t\n", 1, "no file"),
            ("=== t\neval(s)\n", 2, "--- PATH"),
            ("=== t\noptions = [1]\n", 2, "JSON object"),
            ("=== t\noptions = {\"a\":1}\noptions = {}\n", 3, "twice"),
            ("=== t\n^^^\n", 2, "needs a file"),
            ("=== t\n--- a\n^\n", 3, "past the end"),
            ("=== t\n--- a\nx\n^^\n", 4, "past the end"),
            ("=== t\n--- base: a\nx\n^\n", 4, "base file"),
            ("=== t\n--- ../a\n", 2, "relative path"),
            ("=== t\n--- head: a\n", 2, "relative path"),
            ("=== t\n--- a\n--- both: a\n", 3, "twice"),
            ("=== t\n--- a\n!!! b\n", 3, "no file `b`"),
            ("=== t\nrejected = x\n--- a\n!!! a\n", 1, "rejects"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.line == line && error.message.contains(words), "{text:?}: {error}");
        }
    }
}
