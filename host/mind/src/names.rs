//! The names that users choose. Each may become a file name, so each is safe as one anywhere.

use crate::limits::NAME_BYTES;

/// Checks the name of a Mind, check, source or preference.
pub fn check_name(name: &str) -> Result<(), String> {
    if is_word(name) && !is_windows_device(name) {
        return Ok(());
    }
    Err(format!(
        "{name:?} is not a valid name; use up to {NAME_BYTES} lower-case letters, digits and `-`, \
         and none of Windows' device names"
    ))
}

/// Checks a rule's id, `family.name`.
pub fn check_rule_id(id: &str) -> Result<(), String> {
    match id.split_once('.') {
        Some(("lmp", _)) => Err(format!("{id:?} is in the family `lmp`, which is reserved")),
        Some(_) if id.len() <= NAME_BYTES && is_file_stem(id) => Ok(()),
        _ => Err(format!(
            "{id:?} is not a rule id; write `family.name` in lower-case letters, digits and `-`"
        )),
    }
}

/// Checks the id of a rule in Semgrep's syntax, which need have no family. Every rule's id is one.
pub fn check_pattern_id(id: &str) -> Result<(), String> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    let starts_well = id.starts_with(|c: char| c.is_ascii_alphanumeric());
    if id.starts_with("lmp.") {
        Err(format!("{id:?} is in the family `lmp`, which is reserved"))
    } else if starts_well && id.len() <= 2 * NAME_BYTES && id.bytes().all(is_allowed) {
        Ok(())
    } else {
        Err(format!("{id:?} is not a rule id; use letters, digits, `.`, `_` and `-`"))
    }
}

/// Words joined by dots.
pub fn is_file_stem(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default();
    stem.len() <= 2 * NAME_BYTES && stem.split('.').all(is_word) && !is_windows_device(first)
}

/// `; did you mean "x"?` for the candidate nearest to a mistyped name, or nothing.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase().replace('_', "-");
    let nearest = candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&name, candidate), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, candidate)) if likeness >= 0.6 => format!("; did you mean `{candidate}`?"),
        _ => String::new(),
    }
}

fn is_word(word: &str) -> bool {
    (1..=NAME_BYTES).contains(&word.len())
        && !word.starts_with('-')
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_windows_device(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_their_folder() {
        for name in ["", "..", "a/b", "a\\b", "-x", "Team", "nul", "com1", "a b"] {
            assert!(check_name(name).is_err(), "{name}");
        }
        assert!(check_name("team-2").is_ok());
    }

    #[test]
    fn a_rule_id_has_a_family_that_is_not_the_hosts() {
        for id in ["eval", "lmp.syntax", "a..b", ".a", "a.", "aux.rule", "a./b"] {
            assert!(check_rule_id(id).is_err(), "{id}");
        }
        assert!(check_rule_id("team.no-fetch").is_ok());
    }
}
