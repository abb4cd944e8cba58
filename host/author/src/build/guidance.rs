//! Cuts `guidance.md` into sections, and gives them their scopes.

use std::collections::BTreeMap;

use lmp_mind::{GUIDANCE_FILE, Scope, Section, TextError};

use super::draft::{Draft, INTRODUCTION};
use super::source::{Folder, SectionTable, Text, read_text, rescope, tidy};

/// Returns a note for each inherited section that is replaced.
pub(super) fn apply(
    draft: &mut Draft,
    folder: &Folder,
    tables: BTreeMap<Text, SectionTable>,
) -> Result<Vec<TextError>, TextError> {
    let mut notes = Vec::new();
    let path = folder.resolve(GUIDANCE_FILE);
    if path.exists() {
        let at_line = |(line, message)| TextError {
            file: path.display().to_string(),
            position: Some((line, 1)),
            message,
        };
        for Part { id, title, text, line } in split(&read_text(&path)?).map_err(at_line)? {
            let section =
                Section { id, title, start: 0, end: 0, scope: Scope::default(), preference: None };
            notes.extend(draft.set_section(section, text).map(|note| at_line((line, note))));
        }
    }
    for (id, table) in tables {
        let id = folder.link(
            &id,
            "guidance section",
            draft.sections.iter().map(|(section, _)| &section.id),
        )?;
        if table.remove {
            draft.sections.retain(|(section, _)| section.id != id);
            for entry in draft.rules.values_mut() {
                entry.rule.guidance.take_if(|linked| *linked == id);
            }
        } else if let Some((section, _)) =
            draft.sections.iter_mut().find(|(section, _)| section.id == id)
        {
            rescope(&mut section.scope, table.languages, table.include, table.exclude);
            if let Some(preference) = &table.preference {
                section.preference =
                    Some(folder.link(preference, "preference", draft.preferences.keys())?);
            }
        }
    }
    Ok(notes)
}

/// Lower-case words joined by `-`.
pub(super) fn slug(title: &str, keep: impl Fn(char) -> bool) -> String {
    let lower = title.to_lowercase().replace(['\'', '’'], "");
    lower.split(|c| !keep(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

struct Part {
    id: String,
    title: String,
    text: String,
    line: usize,
}

/// An error is a line and a message.
fn split(markdown: &str) -> Result<Vec<Part>, (usize, String)> {
    let mut parts = Vec::new();
    let mut part = Part {
        id: INTRODUCTION.to_owned(),
        title: "Introduction".to_owned(),
        text: String::new(),
        line: 1,
    };
    let mut fence: Option<(&str, usize)> = None;
    for (number, line) in (1..).zip(markdown.lines()) {
        match (fence, opening_fence(line)) {
            (Some((open, _)), Some(found)) if found.starts_with(open) && found == line.trim() => {
                fence = None
            }
            (Some(_), _) => {}
            (None, Some(found)) => fence = Some((found, number)),
            (None, None) => {
                if let Some(title) = heading(line, "##") {
                    let id = slug(title, char::is_alphanumeric);
                    let next =
                        Part { id, title: title.to_owned(), text: String::new(), line: number };
                    parts.push(std::mem::replace(&mut part, next));
                    continue;
                } else if heading(line, "#").is_some()
                    && parts.is_empty()
                    && part.text.trim().is_empty()
                {
                    continue;
                }
            }
        }
        part.text += line;
        part.text.push('\n');
    }
    if let Some((open, line)) = fence {
        return Err((
            line,
            format!("this code block swallows the rest of the file; close it with {open}"),
        ));
    }
    parts.push(part);

    let mut sections: Vec<Part> = Vec::new();
    for mut part in parts {
        part.text = tidy(&part.text);
        if part.text.is_empty() && part.id == INTRODUCTION {
            continue;
        } else if part.id.is_empty() || part.text.is_empty() {
            return Err((
                part.line,
                "a section needs a heading with a word in it, and some text".to_owned(),
            ));
        } else if let Some(twin) = sections.iter().find(|earlier| earlier.id == part.id) {
            return Err((
                part.line,
                format!("the section `{}` is on line {} already; rename one", part.id, twin.line),
            ));
        }
        sections.push(part);
    }
    Ok(sections)
}

fn heading<'a>(line: &'a str, marks: &str) -> Option<&'a str> {
    let rest = line.trim_start_matches(' ');
    let title = rest
        .strip_prefix(marks)
        .filter(|title| line.len() - rest.len() < 4 && title.starts_with([' ', '\t']))?
        .trim();
    // Closing marks follow a space, which keeps the one in `C#`.
    Some(title.trim_end_matches('#').strip_suffix(' ').map_or(title, str::trim_end))
}

fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_outside_code_start_sections() {
        let markdown = "# Title\n\nHello.\n\n## Don't use C#\n````sh\n```\n## kept\n````\n### Also kept\n## Last ##\nEnd.  \n\n";
        let parts = split(markdown).unwrap();
        let found: Vec<_> =
            parts.iter().map(|part| (&*part.id, &*part.title, &*part.text)).collect();
        let code = "````sh\n```\n## kept\n````\n### Also kept";
        assert_eq!(
            found,
            [
                ("introduction", "Introduction", "Hello."),
                ("dont-use-c", "Don't use C#", code),
                ("last", "Last", "End.")
            ]
        );
    }

    #[test]
    fn mistakes_name_their_line() {
        for (markdown, line) in
            [("## A\nx\n## a\ny", 3), ("## A\n\n## B\nx", 1), ("## A\n```\n## B\nx", 2)]
        {
            assert_eq!(split(markdown).err().map(|error| error.0), Some(line), "{markdown}");
        }
    }
}
