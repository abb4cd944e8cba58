//! Glob matching, small enough for a guest.

/// Whether the whole of `path` matches `pattern`.
///
/// `*` and `?` stay within a segment, `**` as a segment stands for any number of segments,
/// `[a-z]` and `[!a-z]` are sets, `{a,b}` are alternatives, and `\` takes the next character
/// literally.
///
/// ```
/// use lmp_rule::glob;
///
/// assert!(glob("src/**/*.{ts,tsx}", "src/ui/tab.tsx"));
/// assert!(!glob("*.rs", "src/lib.rs"));
/// ```
pub fn glob(pattern: &str, path: &str) -> bool {
    match alternatives(pattern) {
        Some((before, choices, after)) => {
            choices.into_iter().any(|choice| glob(&[before, choice, after].concat(), path))
        }
        None => segments_match(pattern, path),
    }
}

/// Splits a pattern at its first `{a,b}`.
fn alternatives(pattern: &str) -> Option<(&str, Vec<&str>, &str)> {
    let mut choices = Vec::new();
    let (mut depth, mut open, mut start) = (0, 0, 0);
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => drop(bytes.next()),
            (b'[', _) => drop(bytes.find(|&(_, byte)| byte == b']')),
            (b'{', 0) => (depth, open, start) = (1, at, at + 1),
            (b'{', _) => depth += 1,
            (b',' | b'}', 1) => {
                choices.push(pattern.get(start..at)?);
                start = at + 1;
                if byte == b'}' {
                    return Some((pattern.get(..open)?, choices, pattern.get(start..)?));
                }
            }
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    None
}

// Both matchers go back only to the latest wildcard, which is enough and never exponential.
fn segments_match(pattern: &str, path: &str) -> bool {
    let (mut wanted, mut actual) = (pattern.split('/'), path.split('/'));
    let mut retry = None;
    loop {
        let want = wanted.next();
        if want == Some("**") {
            if wanted.clone().next().is_none() {
                return actual.next().is_some();
            }
            retry = Some((wanted.clone(), actual.clone()));
            continue;
        }
        match (want, actual.next()) {
            (None, None) => return true,
            (Some(want), Some(segment)) if segment_matches(want, segment) => continue,
            _ => {}
        }
        let Some((after, rest)) = &mut retry else {
            return false;
        };
        if rest.next().is_none() {
            return false;
        }
        (wanted, actual) = (after.clone(), rest.clone());
    }
}

fn segment_matches(pattern: &str, segment: &str) -> bool {
    let (mut wanted, mut actual) = (pattern.chars(), segment.chars());
    let mut retry = None;
    loop {
        let want = wanted.next();
        if want == Some('*') {
            retry = Some((wanted.clone(), actual.clone()));
            continue;
        }
        let matched = match (want, actual.next()) {
            (None, None) => return true,
            (Some('?'), Some(_)) => true,
            (Some('\\'), Some(found)) => wanted.next() == Some(found),
            (Some('['), Some(found)) => set_holds(&mut wanted, found),
            (want, found) => want == found,
        };
        if matched {
            continue;
        }
        let Some((after, rest)) = &mut retry else {
            return false;
        };
        if rest.next().is_none() {
            return false;
        }
        (wanted, actual) = (after.clone(), rest.clone());
    }
}

/// Reads a set up to its `]`. One that never closes holds nothing.
fn set_holds(set: &mut std::str::Chars, found: char) -> bool {
    let negated = set.as_str().starts_with(['!', '^']);
    if negated {
        set.next();
    }
    let mut holds = false;
    while let Some(low) = set.next() {
        let rest = set.as_str();
        let is_range = rest.starts_with('-') && !rest.starts_with("-]");
        let high = if is_range { set.nth(1) } else { None };
        holds |= (low..=high.unwrap_or(low)).contains(&found);
        if set.as_str().starts_with(']') {
            set.next();
            return holds != negated;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::glob;

    #[test]
    fn matches_paths() {
        for (pattern, path, expected) in [
            ("*.rs", "lib.rs", true),
            ("*.rs", "src/lib.rs", false),
            ("**/*.rs", "lib.rs", true),
            ("**/*.rs", "a/b/lib.rs", true),
            ("**", "a/b", true),
            ("src/**", "src/a/b", true),
            ("src/**", "src", false),
            ("a/**/b/c", "a/b/x/b/c", true),
            ("a/**/b", "a/b/c", false),
            ("?.é", "ü.é", true),
            ("*.{ts,{m,c}js}", "a.cjs", true),
            ("{a/b,c}/*", "a/b/x", true),
            ("a{,b}", "a", true),
            ("[a-c]x[!0-9]", "bxy", true),
            ("[a-c]x[!0-9]", "bx1", false),
            ("[[]id[]]", "[id]", true),
            ("\\[id\\].ts", "[id].ts", true),
            ("\\*", "a", false),
            ("[a", "a", false),
            ("{a", "{a", true),
        ] {
            assert_eq!(glob(pattern, path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn many_wildcards_do_not_backtrack_exponentially() {
        assert!(!glob(&("a*".repeat(40) + "b"), &"a".repeat(200)));
        assert!(!glob(&("**/a/".repeat(40) + "b"), &"a/".repeat(200)));
    }
}
