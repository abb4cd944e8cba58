//! Shows a rule by its cases. They are run, so unlike written examples they cannot drift.

use crate::cases::{Case, CaseFile, Sides};
use crate::limits::EXAMPLE_LINES;
use crate::options::options_json;

/// The first case that breaks a rule and the first that keeps it, in Markdown with no heading.
pub fn examples(cases: &[Case]) -> String {
    let first = |breaks| {
        cases.iter().find(|case| case.rejected.is_none() && case.expects_findings() == breaks)
    };
    let shown = [(true, "breaks"), (false, "keeps")].into_iter();
    let shown = shown.filter_map(|(breaks, verb)| Some(example(first(breaks)?, verb)));
    shown.collect::<Vec<_>>().join("\n")
}

fn example(case: &Case, verb: &str) -> String {
    let subject = if case.is_change() { "change" } else { "code" };
    let mut text = format!("This {subject} **{verb}** the rule");
    if !case.options.is_empty() {
        text += &format!(", under the options `{}`", options_json(&case.options));
    }
    text += ":\n";
    for file in &case.files {
        text += &format!("\n`{}`{}\n\n{}", file.path, role(case, file), code_block(file));
    }
    text
}

fn role(case: &Case, file: &CaseFile) -> &'static str {
    let has_other_side =
        case.files.iter().any(|other| other.path == file.path && other.sides != file.sides);
    match (file.sides, has_other_side) {
        _ if !case.is_change() => "",
        (Sides::Both, _) => ", unchanged",
        (Sides::Base, true) => ", before",
        (Sides::Base, false) => ", deleted",
        (Sides::Head, true) => ", after",
        (Sides::Head, false) => ", added",
    }
}

fn code_block(file: &CaseFile) -> String {
    // Longer than any run of backticks in the code, which would end the block.
    let longest = file.text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    let mut block = format!("{fence}{}\n", lmp_vocabulary::extension(&file.path));
    let mut lines = file.text.lines();
    block.extend(lines.by_ref().take(EXAMPLE_LINES).flat_map(|line| [line, "\n"]));
    match lines.count() {
        0 => format!("{block}{fence}\n"),
        more => format!("{block}… and {more} more\n{fence}\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        examples(&crate::cases::parse(text).unwrap())
    }

    #[test]
    fn the_first_of_each_outcome_is_shown_without_markers() {
        let text = "=== a\nrejected = no\n=== b\n--- a.js\nrun();\n=== c\noptions = {\"max\": 1}\n\
                    --- a.js\neval(s);\n^^^^\n=== d\n--- a.js\nother();\n";
        assert_eq!(
            shown(text),
            "This code **breaks** the rule, under the options `{\"max\":1}`:\n\n`a.js`\n\n\
             ```js\neval(s);\n```\n\nThis code **keeps** the rule:\n\n`a.js`\n\n```js\nrun();\n```\n"
        );
        assert_eq!(examples(&[]), "");
    }

    #[test]
    fn a_change_names_its_sides_and_its_text_stays_in_the_block() {
        let long = "x\n".repeat(EXAMPLE_LINES + 2);
        let text = shown(&format!("=== a\n--- base: a.md\n```\n--- a.md\n{long}--- base: b\n1\n"));
        for part in
            ["`a.md`, before\n\n````md\n```\n````", "`a.md`, after", "2 more", "`b`, deleted"]
        {
            assert!(text.contains(part), "{text}");
        }
    }
}
