//! Text as words, for what needs no tree.

/// Runs of letters, digits and `_`, and each other character by itself.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let word = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(first.len_utf8()));
        Some(token)
    })
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Whether `phrase` is in the text, and not as part of a longer word.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let is_whole = |(at, _)| {
        !text[..at].ends_with(is_in_word) && !text[at + phrase.len()..].starts_with(is_in_word)
    };
    !phrase.is_empty() && text.match_indices(phrase).any(is_whole)
}

/// Whether some part of a name in the text is among `wanted`: `retryTimes` has `retry`.
pub fn has_part(text: &str, wanted: &[&str]) -> bool {
    let mut spaced = String::with_capacity(text.len());
    let mut after_lower = false;
    for c in text.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split(' ').any(|part| wanted.contains(&part))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The name that imports know a file by: its stem or, for a package's own file, its folder's.
pub fn module_name(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or(path);
    let stem = name.split('.').next().unwrap_or(name);
    let is_package = matches!(stem, "index" | "__init__" | "mod") || name.ends_with(".go");
    parts.next().filter(|_| is_package).unwrap_or(stem)
}

/// The same, from an import's `../a/b.js`, `a.b` or `a::b`.
pub fn imported_name(module: &str) -> &str {
    if module.contains('/') { module_name(module) } else { words(module).next_back().unwrap_or("") }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
