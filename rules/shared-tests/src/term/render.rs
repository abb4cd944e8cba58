//! Terms as text, for findings.

use super::{Op, Term, number};

/// Once a text is this long, what remains of the term is left out.
const LINE_BYTES: usize = 140;
const STRING_BYTES: usize = 72;

impl Term {
    pub fn render(self) -> String {
        let mut text = String::new();
        self.write(&mut text, 0);
        text
    }

    fn write(self, out: &mut String, depth: usize) {
        if out.len() > LINE_BYTES || depth > 12 {
            return out.push('…');
        }
        let list = |out: &mut String, start: &str, parts: &[Self], between: &str, end: &str| {
            out.push_str(start);
            for (at, part) in parts.iter().enumerate() {
                out.push_str(if at > 0 { between } else { "" });
                if out.len() > LINE_BYTES {
                    out.push('…');
                    break;
                }
                part.write(out, depth + 1);
            }
            out.push_str(end);
        };
        let (parts, text) = (self.parts, self.text);
        match self.op {
            Op::Number if text.is_empty() => out.push_str(&number::format(self.number)),
            Op::Text => quote(text, out),
            Op::List => list(out, "[", parts, ", ", "]"),
            Op::Record => list(out, "{", parts, ", ", "}"),
            Op::Keyword => list(out, &[shortened(text), ": "].concat(), parts, "", ""),
            Op::Member if text.starts_with(|first: char| first.is_ascii_alphabetic()) => {
                list(out, "", parts, "", &[".", shortened(text)].concat());
            }
            Op::Member => list(out, "", parts, "", &["[", shortened(text), "]"].concat()),
            Op::Call => {
                parts[0].write(out, depth + 1);
                list(out, "(", self.arguments(), ", ", ")");
            }
            Op::Operator if text == "!" => list(out, "not (", parts, "", ")"),
            Op::Operator if text == "[]" => list(out, "", parts, "[", "]"),
            Op::Operator if parts.len() == 2 && (text.len() < 3 || text == "is a") => {
                list(out, "", parts, &[" ", text, " "].concat(), "");
            }
            Op::Operator | Op::Instance => list(out, &[text, "("].concat(), parts, ", ", ")"),
            Op::Closure => out.push_str("a function"),
            Op::Each => list(out, "each of ", parts, "", ""),
            Op::Thrown => list(out, "the error of ", parts, "", ""),
            Op::Any => out.push_str("anything"),
            Op::Double if text.is_empty() => out.push_str("a mock"),
            Op::Subject | Op::Near => list(out, "", parts, "", ""),
            _ => out.push_str(shortened(text)),
        }
    }
}

fn quote(text: &str, out: &mut String) {
    let shown = shortened(text);
    out.push('"');
    for letter in shown.chars() {
        match letter {
            '\n' => out.push_str("\\n"),
            _ => out.push(letter),
        }
    }
    out.push_str(if shown.len() < text.len() { "…\"" } else { "\"" });
}

/// Cuts only between words: the host masks a secret that it knows, but not a part of one.
fn shortened(text: &str) -> &str {
    if text.len() <= STRING_BYTES {
        return text;
    }
    let end = text.as_bytes()[..STRING_BYTES].iter().rposition(|&byte| byte == b' ');
    &text[..end.unwrap_or(0)]
}
