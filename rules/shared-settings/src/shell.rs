//! Shell text as a list of simple commands. It is read here, and not as a tree, because most of it
//! stands in the strings of JSON, YAML and Makefiles.

/// What joins a command to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    And,
    Or,
    Pipe,
    Background,
    /// `;` or a new line.
    Then,
}

pub struct Command<'a> {
    /// Without their quotes.
    pub words: Vec<&'a str>,
    pub joint: Joint,
    pub text: &'a str,
    /// Where it starts in the script.
    pub offset: usize,
}

pub fn commands(script: &str) -> Vec<Command<'_>> {
    let bytes = script.as_bytes();
    let (mut found, mut words) = (Vec::<Command>::new(), Vec::new());
    let (mut at, mut first, mut last) = (0, 0, 0);
    while at <= bytes.len() {
        let (joint, length) = match bytes[at..] {
            [] | [b';' | b'\n', ..] => (Joint::Then, 1),
            [b'&', b'&', ..] => (Joint::And, 2),
            [b'|', b'|', ..] => (Joint::Or, 2),
            [b'|', ..] => (Joint::Pipe, 1),
            [b'&', b' ' | b'\n', ..] | [b'&'] => (Joint::Background, 1),
            [b'\\', b'\n', ..] => {
                at += 2;
                continue;
            }
            [b' ' | b'\t' | b'(' | b')', ..] => {
                at += 1;
                continue;
            }
            [b'#', ..] => {
                at += bytes[at..].iter().take_while(|byte| **byte != b'\n').count();
                continue;
            }
            _ => {
                first = if words.is_empty() { at } else { first };
                last = at + word_length(&bytes[at..]);
                let word = script.get(at..last).unwrap_or_default();
                words.extend(
                    Some(word.trim_matches(['"', '\''])).filter(|it| !matches!(*it, "{" | "}")),
                );
                at = last;
                continue;
            }
        };
        at += length;
        if !words.is_empty() {
            let text = script.get(first..last).unwrap_or_default();
            found.push(Command { words: std::mem::take(&mut words), joint, text, offset: first });
        } else if let Some(previous) = found.last_mut().filter(|_| joint != Joint::Then) {
            // `{ a; } || b`.
            previous.joint = joint;
        }
    }
    found
}

fn word_length(bytes: &[u8]) -> usize {
    let (mut quote, mut depth) = (None, 0);
    for (at, &byte) in bytes.iter().enumerate() {
        match (quote, byte) {
            // An apostrophe in a here-document must not swallow the rest of the script.
            (_, b'\n') => return at.max(1),
            (Some(open), _) => quote = Some(open).filter(|open| *open != byte),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') if depth > 0 => depth -= 1,
            (None, b'&') if at > 0 && bytes[at - 1] == b'>' => {}
            (None, b' ' | b'\t' | b';' | b'|' | b'&' | b')') if depth == 0 && at > 0 => return at,
            _ => {}
        }
    }
    bytes.len()
}
