//! The tokens that the dialects have in common, and those that would hide code if they were missed.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Word,
    /// `"a"`, `` `a` `` or `[a]`.
    QuotedName,
    Number,
    String,
    /// `$tag$ … $tag$`, with the length of one delimiter.
    DollarQuoted(usize),
    Punctuation,
    /// `;`, a script's own delimiter, or a line that ends a batch.
    End,
    Comment,
    /// `{{ … }}` or `{% … %}`.
    Template,
    /// A quote or a comment that never ends, with all that follows it.
    Unclosed,
}

pub(super) struct Lexer<'s> {
    /// The text up to where reading stops.
    text: &'s str,
    at: usize,
    /// What MySQL's `DELIMITER` has made the end of a statement.
    delimiter: &'s str,
    starts_line: bool,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str, range: Range<usize>) -> Self {
        Self { text: &source[..range.end], at: range.start, delimiter: ";", starts_line: true }
    }

    /// Passes the rows that follow `COPY … FROM stdin;`.
    pub fn skip_rows(&mut self) {
        let end = self.text[self.at..].find("\n\\.").map(|end| self.at + end + "\n\\.".len());
        self.at = end.unwrap_or(self.text.len());
    }

    /// What a client reads by the line: `GO`, `/`, `DELIMITER $$`, psql's commands, MySQL's comments.
    fn client_line(&mut self, rest: &'s str) -> Option<(Token, usize)> {
        let line = &rest[..line_length(rest)];
        let mut words = line.split_ascii_whitespace();
        let token = match (words.next()?, words.next()) {
            ("#", _) => Token::Comment,
            (word, None) if word == "/" || word.eq_ignore_ascii_case("go") => Token::End,
            (word, Some(delimiter))
                if word.eq_ignore_ascii_case("delimiter")
                    && delimiter.len() <= 4
                    && !delimiter.contains(|it: char| it.is_alphanumeric() || it == '\'') =>
            {
                self.delimiter = delimiter;
                Token::End
            }
            (word, _) if word.starts_with('\\') => Token::End,
            _ => return None,
        };
        Some((token, line.len()))
    }

    fn token(&self, rest: &str) -> (Token, usize) {
        let until = |token, opener: usize, closer: &str| match rest[opener..].find(closer) {
            Some(end) => (token, opener + end + closer.len()),
            None => (Token::Unclosed, rest.len()),
        };
        match rest.as_bytes() {
            _ if rest.starts_with(self.delimiter) => (Token::End, self.delimiter.len()),
            [b';', ..] => (Token::End, 1),
            [b'-', b'-', ..] => (Token::Comment, line_length(rest)),
            // MySQL runs what is in such a comment.
            [b'/', b'*', b'!', version @ ..] => {
                (Token::Comment, 3 + version.iter().take_while(|it| it.is_ascii_digit()).count())
            }
            [b'/', b'*', ..] => until(Token::Comment, 2, "*/"),
            [b'{', b'#', ..] => until(Token::Comment, 2, "#}"),
            [b'{', b'{', ..] => until(Token::Template, 2, "}}"),
            [b'{', b'%', ..] => until(Token::Template, 2, "%}"),
            [b'$', b'{', ..] => until(Token::Word, 2, "}"),
            [b'"', ..] => until(Token::QuotedName, 1, "\""),
            [b'`', ..] => until(Token::QuotedName, 1, "`"),
            [b'\'', ..] => string(rest),
            [b'[', ..] if let Some(length) = self.bracketed_name(rest) => {
                (Token::QuotedName, length)
            }
            [b'$', ..] if let Some(tag) = dollar_tag(rest) => {
                until(Token::DollarQuoted(tag.len()), tag.len(), tag)
            }
            [b'0'..=b'9', ..] => (Token::Number, run(rest, |it| in_word(it) || it == b'.')),
            [first, ..] if in_word(*first) => (Token::Word, run(rest, in_word)),
            _ => (Token::Punctuation, 1),
        }
    }

    /// SQL Server's `[Order Lines]`, but not PostgreSQL's `a[i]`.
    fn bracketed_name(&self, rest: &str) -> Option<usize> {
        let follows_value = self.text[..self.at].bytes().next_back().is_some_and(in_word);
        let name =
            rest.bytes().skip(1).take(128).take_while(|&it| in_word(it) || b" -.".contains(&it));
        let end = 1 + name.count();
        (!follows_value && end > 1 && rest.as_bytes().get(end) == Some(&b']')).then_some(end + 1)
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let spaces = run(&self.text[self.at..], |byte| byte.is_ascii_whitespace());
        let starts_line = self.starts_line || self.text[self.at..self.at + spaces].contains('\n');
        (self.at, self.starts_line) = (self.at + spaces, false);
        let rest = Some(&self.text[self.at..]).filter(|rest| !rest.is_empty())?;
        let whole_line = if starts_line { self.client_line(rest) } else { None };
        let (token, length) = whole_line.unwrap_or_else(|| self.token(rest));
        self.at += length;
        Some((token, self.at - length..self.at))
    }
}

/// A backslash escapes a quote in MySQL and not in standard SQL, so what follows the quote decides.
fn string(rest: &str) -> (Token, usize) {
    let (bytes, mut at) = (rest.as_bytes(), 1);
    loop {
        at += match &bytes[at.min(bytes.len())..] {
            [] => return (Token::Unclosed, rest.len()),
            [b'\\', b'\'', b'\'', next, ..] if follows_string(*next) => 2,
            [b'\\', b'\'', next, ..] if !follows_string(*next) => 2,
            [b'\\', b'\\', ..] | [b'\'', b'\'', ..] => 2,
            [b'\'', ..] => return (Token::String, at + 1),
            _ => 1,
        };
    }
}

fn follows_string(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",;)|:".contains(&byte)
}

fn dollar_tag(rest: &str) -> Option<&str> {
    let end = 1 + run(&rest[1..], |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    rest[end..].starts_with('$').then(|| &rest[..=end])
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'@') || !byte.is_ascii()
}

fn run(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| test(byte)).count()
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}
