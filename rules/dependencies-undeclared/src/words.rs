//! Tables of words, kept as text because that is smaller than a list of strings.

/// Whether a list of words separated by spaces holds one.
pub fn is_listed(list: &str, word: &str) -> bool {
    // Cheaper than splitting, which matters for every import of every file.
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first() else { return false };
    let mut at = 0;
    while at < list.len() {
        let rest = &list[at..];
        if rest[0] == *first
            && rest.starts_with(word)
            && rest.get(word.len()).is_none_or(|next| *next == b' ')
        {
            return true;
        }
        at += rest.iter().position(|byte| *byte == b' ').unwrap_or(rest.len()) + 1;
    }
    false
}
