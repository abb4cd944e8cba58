//! The scan for JavaScript and TypeScript.
//!
//! Only a parser can always tell a regular expression from a division, or JSX from a type, so at
//! those the scan may lose track. It also bounds the parser's time: oxc reads a `(` as parameters, and a
//! `<` as type arguments, then goes back if it guessed wrong, and wrong guesses can nest.

mod jsx;
mod words;

use memchr::{memchr3, memmem};

use self::jsx::Angle;
use self::words::{escapes_letter, may_be_keyword, regex_end};
use crate::Limit;
use crate::limits::{MAX_REREAD_BASE, MAX_REREAD_RATIO, MAX_TOKENS};
use crate::nesting::{
    Gauge, StackSize, indentation_end, is_word, line_end, number_end, skip, string_end, word_end,
};

pub(super) struct Measure {
    pub stack: StackSize,
    /// The parser is sure to be quick. The stack is enough either way.
    pub is_bounded: bool,
}

pub(super) fn measure(text: &str, typescript: bool, jsx: bool) -> Result<Measure, Limit> {
    let mut scan = Scan {
        text,
        typescript,
        jsx,
        gauge: Gauge::new(),
        last: Last::Operator,
        on_new_line: false,
        no_regex_before: 0,
        comment_end: memmem::Finder::new("*/"),
    };
    let (bytes, mut rereads, mut counted) = (text.as_bytes(), 0_usize, 0);
    let mut at = if text.starts_with("#!") { scan.line_comment(0) } else { 0 };
    while let Some(&byte) = bytes.get(at) {
        if byte == b' ' {
            at += 1;
        } else if byte > b'9' && is_word(byte) {
            at = scan.words(at);
        } else if byte == b'\n' || byte == b'\r' {
            (scan.on_new_line, at) = (true, indentation_end(bytes, at + 1));
        } else {
            at = scan.token(byte, at)?;
            scan.gauge.tokens += 1;
            // A mark stands for the words before it too, and a long string for many tokens.
            let (guesses, weight) = (&scan.gauge.level.language, 2 + (at - counted) / 8);
            rereads = rereads.saturating_add(weight.saturating_mul(guesses.outer + guesses.open));
            counted = at;
        }
    }
    if rereads > MAX_REREAD_BASE + MAX_REREAD_RATIO * text.len() {
        return Err(Limit::Ambiguity);
    }
    let is_bounded = scan.gauge.is_sure && rereads <= MAX_REREAD_BASE;
    Ok(Measure { stack: scan.gauge.finish(0, MAX_TOKENS)?, is_bounded })
}

/// The stack that a bracket costs beyond a token's.
const BRACKET: usize = 3;

struct Scan<'t> {
    text: &'t str,
    typescript: bool,
    jsx: bool,
    gauge: Gauge<Brackets>,
    last: Last,
    on_new_line: bool,
    /// The end of a line already searched in vain for a regular expression's end.
    no_regex_before: usize,
    comment_end: memmem::Finder<'static>,
}

/// What the previous token says of a `/` or `<` after it.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Last {
    /// It divides or compares, unless a line break ended the statement.
    Operand,
    /// It starts a regular expression or an element.
    #[default]
    Operator,
    /// The same, and a `{` opens a statement's block.
    Header,
    /// `if`, `for`, `while` or `with`, whose parentheses make a header.
    Control,
    /// The next word is a property, even if it looks like a keyword.
    Dot,
    Either,
}

/// What goes on after a closing bracket or tag.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Resume {
    #[default]
    Code,
    Template,
    Tag,
    Children,
}

#[derive(Clone, Copy, Default)]
struct Brackets {
    /// What the closing bracket counts as.
    then: Last,
    resume: Resume,
    colons: usize,
    /// How many times over the parser may read this level because of guesses around it, and
    /// because of guesses within it that are still open.
    outer: usize,
    open: usize,
    /// Whether a `<` around this level may be reading it as a type.
    maybe_type: bool,
}

impl Scan<'_> {
    /// Reads one token or comment, and returns where it ends.
    #[inline]
    fn token(&mut self, byte: u8, at: usize) -> Result<usize, Limit> {
        let text = self.text.as_bytes();
        let next = text.get(at + 1).copied().unwrap_or(0);
        let (last, end) = match byte {
            b'0'..=b'9' => (
                Last::Operand,
                number_end(at, skip(text, at, |byte| is_word(byte) || byte == b'.'))?,
            ),
            b'$' => return Ok(self.words(at)),
            b'\t' => return Ok(at + 1),
            b'/' if next == b'/' => return Ok(self.line_comment(at)),
            b'/' if next == b'*' => return Ok(self.block_comment(at)),
            b'(' | b'[' | b'{' => (self.open(byte, at)?, at + 1),
            b')' | b']' | b'}' => match self.gauge.close() {
                Some(closed) if closed.resume == Resume::Template => self.template(at + 1)?,
                Some(closed) if closed.resume != Resume::Code && self.gauge.is_sure => {
                    self.markup(closed.resume, at + 1)?
                }
                closed => (closed.map_or(Last::Either, |closed| closed.then), at + 1),
            },
            b',' | b';' => return Ok(self.separator(byte, at)),
            b'.' if text[at..].starts_with(b"...") => (Last::Operator, at + 3),
            b'.' | b'#' => (Last::Dot, at + 1),
            b'"' | b'\'' => (Last::Operand, self.string(byte, at)),
            b'`' => self.template(at + 1)?,
            b'/' => self.slash(at),
            b'<' => self.less_than(next, at)?,
            0x80.. | 0x0b | 0x0c => return Ok(self.unusual(at)),
            _ => self.operator(byte, next, at),
        };
        self.gauge.charge(1);
        (self.last, self.on_new_line) = (last, false);
        Ok(end)
    }

    /// Reads a word, and any properties straight after it.
    #[inline(always)]
    fn words(&mut self, at: usize) -> usize {
        let text = self.text.as_bytes();
        let mut end = word_end(text, at);
        let word = &text[at..end];
        if self.on_new_line
            && matches!(self.last, Last::Operand | Last::Either)
            && word != b"extends"
        {
            self.gauge.level.language.open = 0;
        }
        let is_keyword = self.last != Last::Dot && may_be_keyword(word);
        (self.last, self.on_new_line) =
            (if is_keyword { self.keyword(word) } else { Last::Operand }, false);
        let mut tokens = 1;
        while let Some([b'.', b'A'..=b'Z' | b'a'..=b'z']) = text.get(end..end + 2) {
            (self.last, end, tokens) = (Last::Operand, word_end(text, end + 1), tokens + 2);
        }
        self.gauge.charge(tokens);
        self.gauge.tokens += tokens;
        end
    }

    fn keyword(&mut self, word: &[u8]) -> Last {
        let (last, spans_comma) = match word {
            b"if" | b"for" | b"while" | b"with" => (Last::Control, true),
            b"else" | b"do" | b"try" | b"finally" => (Last::Header, true),
            b"extends" => (Last::Operator, true),
            b"implements" => (Last::Either, true),
            b"await" if self.last == Last::Control => (Last::Control, false),
            b"await" | b"yield" | b"of" | b"void" | b"async" => (Last::Either, false),
            b"return" | b"typeof" | b"instanceof" | b"in" | b"new" | b"delete" | b"throw"
            | b"case" | b"default" => (Last::Operator, false),
            _ => (Last::Operand, false),
        };
        self.gauge.level.spans_comma |= spans_comma;
        last
    }

    #[inline]
    fn operator(&mut self, byte: u8, next: u8, at: usize) -> (Last, usize) {
        let level = &mut self.gauge.level;
        // After an operand these are postfix, and leave it one.
        let postfix = match self.last {
            Last::Operand if !self.on_new_line => Last::Operand,
            Last::Operand | Last::Either => Last::Either,
            _ => Last::Operator,
        };
        match (byte, next) {
            (b'=', b'>') => {
                // In `a ? (b) : c => d`, the parser tries `c` as a return type.
                level.language.open += usize::from(self.typescript && level.language.colons > 0);
                self.gauge.charge(1);
                return (Last::Operator, at + 2);
            }
            (b'=' | b'!', b'=') | (b'&', b'&') | (b'|', b'|') => {
                level.language.open = 0;
                return (Last::Operator, skip(self.text.as_bytes(), at + 2, |byte| byte == b'='));
            }
            (b'=' | b'@', _) => self.enter_expression(),
            (b'-', b'-') if self.text.as_bytes().get(at + 2) == Some(&b'>') && self.on_new_line => {
                self.lose_track(at)
            }
            (b'+', b'+') | (b'-', b'-') => return (postfix, at + 2),
            (b'!', _) => return (postfix, at + 1),
            (b'>', _) if self.typescript => {
                level.angles = level.angles.saturating_sub(1);
                level.language.open = level.language.open.saturating_sub(1);
                return (Last::Either, at + 1);
            }
            (b':', _) => {
                // Two with no comma between may be labels, which nest.
                level.language.colons += 1;
                level.spans_comma |= level.language.colons > 1;
            }
            (b'\\', b'u') if escapes_letter(&self.text[at + 2..]) => {
                return (Last::Operand, skip(self.text.as_bytes(), at + 2, is_word));
            }
            (b'\\', _) => {
                self.lose_track(at);
                return (Last::Operand, at + 1 + usize::from(next.is_ascii()));
            }
            _ => {}
        }
        (Last::Operator, at + 1)
    }

    #[inline]
    fn open(&mut self, byte: u8, at: usize) -> Result<Last, Limit> {
        let then = match (byte, self.last) {
            (b'(', Last::Control) => Last::Header,
            (b'{', Last::Header) => Last::Operator,
            (b'{', _) => Last::Either,
            _ => Last::Operand,
        };
        let is_call = matches!(self.last, Last::Operand | Last::Control);
        let is_guess = byte == b'(' && !is_call && self.may_be_parameters(at + 1);
        self.enter(then, Resume::Code, is_guess)?;
        if byte == b'[' && !is_call {
            self.enter_expression_if_key(at);
        }
        Ok(Last::Operator)
    }

    #[inline]
    fn enter(&mut self, then: Last, resume: Resume, is_guess: bool) -> Result<(), Limit> {
        let Brackets { outer, open, maybe_type, .. } = self.gauge.level.language;
        let outer = outer + open + usize::from(is_guess);
        let maybe_type = maybe_type || open > 0;
        self.gauge.open(BRACKET, Brackets { then, resume, colons: 0, outer, open: 0, maybe_type })
    }

    /// In a type, a `[` that starts no tuple holds a computed key.
    fn enter_expression_if_key(&mut self, at: usize) {
        if self.gauge.level.language.maybe_type
            && !self.text[..at].trim_end().ends_with([':', '<', '|', '?'])
        {
            self.enter_expression();
        }
    }

    /// An expression within what may be a type is read in both ways, with all of its own guesses.
    #[inline]
    fn enter_expression(&mut self) {
        let guesses = &mut self.gauge.level.language;
        if std::mem::take(&mut guesses.maybe_type) {
            guesses.outer = (2 * guesses.outer).min(MAX_REREAD_BASE);
        }
    }

    fn may_be_parameters(&self, at: usize) -> bool {
        let text = self.text.as_bytes();
        let first = skip(text, at, |byte| byte.is_ascii_whitespace());
        let second = skip(text, skip(text, first, is_word), |byte| byte.is_ascii_whitespace());
        match &text[second..] {
            [b'=', b'=' | b'>', ..] => false,
            [b'=' | b',', ..] => true,
            [b'[' | b'{' | b'.' | b'/', ..] => second == first,
            _ => false,
        }
    }

    #[inline]
    fn separator(&mut self, byte: u8, at: usize) -> usize {
        let text = self.text.as_bytes();
        if byte == b',' {
            self.gauge.comma();
        } else {
            // `else` and `while` go on with the statement, and a comment may hide either.
            let rest = &text[skip(text, at + 1, |byte| byte <= b' ')..];
            let goes_on = rest.starts_with(b"else") || rest.starts_with(b"while");
            if !goes_on && !matches!(rest.first(), Some(b'/' | b'<' | b'-' | b'\\' | 0x80..)) {
                self.gauge.end_statement();
            }
        }
        let level = &mut self.gauge.level;
        level.language.colons = 0;
        level.language.open = if byte == b',' { level.language.open.min(level.angles) } else { 0 };
        (self.last, self.on_new_line) = (Last::Operator, false);
        at + 1
    }

    fn less_than(&mut self, next: u8, at: usize) -> Result<(Last, usize), Limit> {
        let may_be_jsx =
            self.jsx && self.gauge.is_sure && (self.last != Last::Operand || self.on_new_line);
        let starts_expression = matches!(self.last, Last::Operator | Last::Header);
        match may_be_jsx.then(|| if starts_expression { self.angle(at) } else { Angle::Either }) {
            _ if self.text.as_bytes()[at..].starts_with(b"<!--") => self.lose_track(at),
            Some(Angle::Element) => return self.element(at),
            Some(Angle::Either) => self.lose_track(at),
            Some(Angle::TypeParameters) | None => {}
        }
        if self.typescript && next != b'=' {
            let count = 1 + usize::from(next == b'<');
            self.gauge.level.angles += count;
            self.gauge.level.language.open += count;
            self.gauge.charge(BRACKET);
        }
        let closes_element = next == b'/' && !self.gauge.is_sure;
        Ok((Last::Operator, at + 1 + usize::from(next == b'<' || closes_element)))
    }

    fn slash(&mut self, at: usize) -> (Last, usize) {
        let divides = (Last::Operator, at + 1);
        let is_ambiguous = matches!(self.last, Last::Operand | Last::Either);
        if (self.last == Last::Operand && !self.on_new_line)
            || (is_ambiguous && !self.gauge.is_sure)
        {
            return divides;
        }
        if at < self.no_regex_before {
            self.lose_track(at);
            return divides;
        }
        let Some(end) = regex_end(self.text.as_bytes(), at + 1) else {
            self.no_regex_before = line_end(self.text.as_bytes(), at);
            return divides;
        };
        if is_ambiguous {
            self.lose_track(at);
            return divides;
        }
        (Last::Operand, skip(self.text.as_bytes(), end, is_word))
    }

    fn string(&mut self, quote: u8, at: usize) -> usize {
        let text = self.text.as_bytes();
        let is_apostrophe =
            !self.gauge.is_sure && text[..at].last().is_some_and(u8::is_ascii_alphabetic);
        let end = if is_apostrophe { None } else { string_end(text, at + 1, quote, b'\n') };
        end.unwrap_or_else(|| {
            self.lose_track(at);
            at + 1
        })
    }

    /// Reads a template's text up to its end or its next substitution.
    fn template(&mut self, mut at: usize) -> Result<(Last, usize), Limit> {
        let text = self.text.as_bytes();
        while let Some(length) = text.get(at..).and_then(|rest| memchr3(b'`', b'\\', b'$', rest)) {
            at += length;
            match text[at..] {
                [b'`', ..] => return Ok((Last::Operand, at + 1)),
                [b'$', b'{', ..] => {
                    return self
                        .enter(Last::Operand, Resume::Template, false)
                        .map(|()| (Last::Operator, at + 2));
                }
                [b'$', ..] => at += 1,
                _ => at += 2,
            }
        }
        Ok((Last::Operand, text.len()))
    }

    fn line_comment(&mut self, mut at: usize) -> usize {
        let text = self.text.as_bytes();
        while let Some(length) = memchr3(b'\n', b'\r', 0xe2, &text[at..]) {
            at += length;
            if text[at] != 0xe2 || self.text[at..].starts_with(['\u{2028}', '\u{2029}']) {
                return at;
            }
            at += 1;
        }
        text.len()
    }

    fn block_comment(&mut self, at: usize) -> usize {
        let body = &self.text.as_bytes()[at + 2..];
        let Some(length) = self.comment_end.find(body) else { return self.text.len() };
        self.on_new_line =
            self.on_new_line || memchr3(b'\n', b'\r', 0xe2, &body[..length]).is_some();
        at + 2 + length + 2
    }

    /// Reads a space or a letter that is not plain ASCII.
    #[cold]
    fn unusual(&mut self, at: usize) -> usize {
        let character = self.text[at..].chars().next().unwrap_or(' ');
        self.gauge.charge(1);
        if character.is_alphabetic() {
            (self.last, self.on_new_line) = (Last::Operand, false);
            return skip(self.text.as_bytes(), at + character.len_utf8(), is_word);
        }
        self.lose_track(at);
        at + character.len_utf8()
    }

    fn lose_track(&mut self, at: usize) {
        self.gauge.lose_track(&self.text.as_bytes()[at..], BRACKET);
    }
}
