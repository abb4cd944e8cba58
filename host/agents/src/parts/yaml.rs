//! Marked lines under a key of a YAML file, at that file's own indentation.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::block::Block;
use super::part::{Part, Scaffold};

/// Its value is the text between the markers, without their indentation.
pub struct YamlBlock {
    pub block: Block,
    /// The way down to the mapping or list that it goes in.
    pub keys: &'static [&'static str],
}

const STEP: usize = 2;

impl Part for YamlBlock {
    fn read(&self, text: &str) -> Result<Option<Value>> {
        Ok(self.block.find(text)?.map(|(whole, inner)| {
            let margin = indent(&text[whole]);
            let lines = text[inner].lines().map(|line| &line[margin.min(indent(line))..]);
            lines.flat_map(|line| [line, "\n"]).collect::<String>().into()
        }))
    }

    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let rest = self.block.remove(text, &Scaffold::new())?;
        let mut lines: Vec<_> = rest.lines().map(str::to_owned).collect();
        let (mut within, mut margin) = (0..lines.len(), 0);
        for key in self.keys {
            let at = match find(&lines, &within, key)? {
                Some(at) => at,
                None => {
                    let merges = lines[within.clone()]
                        .iter()
                        .any(|line| indent(line) == margin && line.trim_start().starts_with("<<"));
                    ensure!(!merges, "`{key}` may come from an anchor");
                    // The top of a file is for its header.
                    let at = if within.start == 0 { within.end } else { within.start };
                    lines.insert(at, format!("{:margin$}{key}:", ""));
                    scaffold.insert((*key).into());
                    at
                }
            };
            within = below(&lines, at);
            margin = margin_of(&lines[within.clone()]).unwrap_or(indent(&lines[at]) + STEP);
        }
        let block = self.block.around(value.as_str().unwrap_or_default());
        let block = block.lines().map(|line| format!("{:margin$}{line}", ""));
        lines.splice(within.start..within.start, block);
        Ok(lines.iter().flat_map(|line| [line.as_str(), line_end]).collect())
    }

    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String> {
        let rest = self.block.remove(text, &Scaffold::new())?;
        let mut lines: Vec<_> = rest.split_inclusive('\n').map(str::to_owned).collect();
        let (mut within, mut way) = (0..lines.len(), Vec::new());
        for key in self.keys {
            let Some(at) = find(&lines, &within, key)? else { break };
            way.push((*key, at));
            within = below(&lines, at);
        }
        for (key, at) in way.into_iter().rev() {
            if scaffold.contains(key) && margin_of(&lines[below(&lines, at)]).is_none() {
                lines.remove(at);
            }
        }
        Ok(lines.concat())
    }
}

/// The line of a key among these, whose value must be on the lines below it.
fn find(lines: &[String], within: &Range<usize>, key: &str) -> Result<Option<usize>> {
    let margin = margin_of(&lines[within.clone()]);
    for at in within.clone().filter(|at| Some(indent(&lines[*at])) == margin) {
        let Some((name, value)) = lines[at].split_once(':') else { continue };
        if name.trim_matches([' ', '"', '\'', '\u{feff}']) == key {
            ensure!(!has_content(value), "`{key}` is not written as an indented block");
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// The lines of the value of the key at this line. A list may stand at its key's own indentation.
fn below(lines: &[String], at: usize) -> Range<usize> {
    let margin = indent(&lines[at]);
    let belongs = |line: &&String| {
        let is_item = line.split_whitespace().next() == Some("-");
        !has_content(line) || indent(line) > margin || (indent(line) == margin && is_item)
    };
    at + 1..at + 1 + lines[at + 1..].iter().take_while(belongs).count()
}

fn margin_of(lines: &[String]) -> Option<usize> {
    lines.iter().find(|line| has_content(line)).map(|line| indent(line))
}

fn has_content(text: &str) -> bool {
    !text.trim().is_empty() && !text.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part() -> YamlBlock {
        YamlBlock { block: Block::in_list("."), keys: &["a", "b"] }
    }

    #[test]
    fn the_block_takes_the_files_layout_and_comes_out_without_a_trace() {
        for (text, margin) in [
            ("", 4),
            ("# Nothing yet.\n", 4),
            ("a:\n    c: 1\nz: 2\n", 6),
            ("---\r\n\"a\": # why\r\n  b:\r\n  # first\r\n  - x\r\n", 2),
            ("z:\n  b:\n    x: 1\na:\n   b:\n      y: 1\n", 6),
        ] {
            let (value, mut scaffold) = (Value::from("k:\n  v: 1\n"), Scaffold::new());
            let written = part().write(text, &value, &mut scaffold).unwrap();
            assert!(written.lines().any(|line| line == format!("{:margin$}k:", "")), "{written}");
            assert_eq!(part().read(&written).unwrap().as_ref(), Some(&value));
            assert_eq!(part().write(&written, &value, &mut scaffold).unwrap(), written);
            assert_eq!(part().remove(&written, &scaffold).unwrap(), text);
        }
    }

    #[test]
    fn what_lines_cannot_be_added_to_is_refused() {
        for text in ["a: {}\n", "a:\n  b: []\n", "a: *other\n", "a:\n  <<: *other\n"] {
            assert!(part().write(text, &"k: 1\n".into(), &mut Scaffold::new()).is_err(), "{text}");
        }
    }
}
