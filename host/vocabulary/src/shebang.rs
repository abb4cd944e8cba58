//! The program that a script's first lines hand it to.

/// Whether the file starts with a line that the system would run it by.
pub(crate) fn is_script(bytes: &[u8]) -> bool {
    first_lines(bytes)
        .next()
        .and_then(|line| line.strip_prefix("#!"))
        .is_some_and(|line| line.trim_start().starts_with('/'))
}

/// The programs that the shebang names, launchers such as `env` and `npx` among them.
pub(crate) fn programs(bytes: &[u8]) -> Vec<&str> {
    // `nix-shell` takes its interpreter from the lines after the first.
    let lines = first_lines(bytes).map_while(|line| line.strip_prefix("#!"));
    let words = lines.flat_map(str::split_ascii_whitespace);
    let words = words.map(|word| {
        word.strip_prefix("--split-string=").or(word.strip_prefix("-S")).unwrap_or(word)
    });
    words.filter(|word| !word.starts_with('-') && !word.contains('=')).map(program).collect()
}

/// The words before `$0` in `exec node "$0"`, with which a shell hands over the file itself.
pub(crate) fn handed_to(bytes: &[u8]) -> Option<&str> {
    first_lines(bytes).find_map(|line| {
        let code = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let mut words = code.map(unquoted);
        words.find(|word| word.trim_start_matches([':', ';', '/', '"', '\'']) == "exec")?;
        let mut words = words.filter(|word| !word.starts_with('-') && program(word) != "env");
        let interpreter = words.next()?;
        (words.next()? == "$0").then(|| program(interpreter))
    })
}

fn first_lines(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let lines = text.starts_with(b"#!").then(|| text.split(|&byte| byte == b'\n').take(5));
    lines
        .into_iter()
        .flatten()
        .map(|line| line.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// `python` for `/usr/bin/python3.13t`, and `tsx` for `tsx@4`.
fn program(word: &str) -> &str {
    let name = unquoted(word).rsplit(['/', '\\']).next().unwrap_or_default();
    name.split(|c: char| c.is_ascii_digit() || c == '@' || c == '.').next().unwrap_or_default()
}
