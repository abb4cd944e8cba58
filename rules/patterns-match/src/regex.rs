//! Regular expressions as Semgrep's users write them, on an engine that speaks JavaScript's dialect.

use std::ops::Range;

use regress::Flags;

pub struct Regex(regress::Regex);

/// A match, and its groups by name and by number.
pub struct Found {
    pub range: Range<usize>,
    pub groups: Vec<(String, Range<usize>)>,
}

impl Regex {
    /// For searching a file, where `^` and `$` are about lines.
    pub fn in_lines(source: &str) -> Result<Self, String> {
        Self::new(source, Flags { multiline: true, ..Flags::default() }, "")
    }

    /// For a metavariable's text, which must match from its start.
    pub fn anchored(source: &str) -> Result<Self, String> {
        Self::new(source, Flags::default(), r"(?<![\s\S])")
    }

    fn new(source: &str, mut flags: Flags, anchor: &str) -> Result<Self, String> {
        let translated = [anchor, "(?:", &translate(source, &mut flags)?, ")"].concat();
        let regex = regress::Regex::with_flags(&translated, flags);
        regex.map(Self).map_err(|error| format!("`{source}` is no regular expression: {error}"))
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Found> + 'a {
        self.0.find_iter(text).map(|found| {
            let named = found.named_groups().map(|(name, range)| (name.to_owned(), range));
            let numbered = (1..).map(|n: u32| n.to_string()).zip(found.captures.iter().cloned());
            let groups = named.chain(numbered).filter_map(|(name, range)| Some((name, range?)));
            Found { range: found.range(), groups: groups.collect() }
        })
    }
}

const POSIX_CLASSES: [(&str, &str); 7] = [
    ("[:alpha:]", "a-zA-Z"),
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:digit:]", "0-9"),
    ("[:xdigit:]", "0-9a-fA-F"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:space:]", r"\s"),
];

/// PCRE's spellings outside a class, and JavaScript's.
const SPELLINGS: [(&str, &str); 5] = [
    ("(?P<", "(?<"),
    (r"\A", r"(?<![\s\S])"),
    (r"\z", r"(?![\s\S])"),
    (r"\Z", r"(?=\n?(?![\s\S]))"),
    (r"\h", r"[ \t]"),
];

/// An escape that the engine would take for a letter is refused, as it would match something else.
fn translate(source: &str, flags: &mut Flags) -> Result<String, String> {
    let (mut out, mut rest) = (String::new(), source);
    let (mut in_class, mut extended) = (false, false);
    while let Some(next) = rest.chars().next() {
        let table: &[_] = if in_class { &POSIX_CLASSES } else { &SPELLINGS };
        if let Some((from, to)) = table.iter().find(|(from, _)| rest.starts_with(from)) {
            out.push_str(to);
            rest = &rest[from.len()..];
            continue;
        }
        if let Some((letters, after)) = inline_flags(rest).filter(|_| !in_class) {
            flags.icase |= letters.contains('i');
            flags.multiline |= letters.contains('m');
            flags.dot_all |= letters.contains('s');
            extended |= letters.contains('x');
            rest = after;
            continue;
        }
        rest = &rest[next.len_utf8()..];
        match next {
            '\\' => {
                let escaped = rest.chars().next().unwrap_or('\\');
                if "GHKNPQRXp".contains(escaped) {
                    return Err(format!("`\\{escaped}` in a regular expression is not supported"));
                }
                out.extend(['\\', escaped]);
                rest = rest.get(escaped.len_utf8()..).unwrap_or_default();
            }
            '#' if extended && !in_class => rest = rest.split_once('\n').map_or("", |(_, r)| r),
            _ if extended && !in_class && next.is_whitespace() => {}
            _ => {
                in_class = (in_class || next == '[') && next != ']';
                out.push(next);
            }
        }
    }
    Ok(out)
}

fn inline_flags(text: &str) -> Option<(&str, &str)> {
    let (letters, rest) = text.strip_prefix("(?")?.split_once(')')?;
    (!letters.is_empty() && letters.chars().all(|c| "imsx".contains(c))).then_some((letters, rest))
}
