//! Reads JSON straight into a rule's options, with no document in between.

/// A value that a rule's options cannot take.
pub struct Invalid {
    /// As in `layers[1].name`. Empty for the options as a whole.
    path: String,
    problem: String,
}

impl Invalid {
    pub fn new(problem: &[&str]) -> Self {
        Self { path: String::new(), problem: problem.concat() }
    }

    /// Places the problem under a key, or under an index in brackets.
    pub fn under(mut self, step: &str) -> Self {
        let joined = self.path.is_empty() || self.path.starts_with('[');
        self.path = [step, if joined { "" } else { "." }, &self.path].concat();
        self
    }

    pub fn into_message(self) -> String {
        if self.path.is_empty() {
            return self.problem;
        }
        ["option `", &self.path, "`: ", &self.problem].concat()
    }
}

/// What is left of a JSON text.
pub struct Reader<'a> {
    rest: &'a str,
}

type Read<T> = Result<T, Invalid>;

impl<'a> Reader<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { rest: json }
    }

    /// Passes each key to `member`, which reads its value, or returns false if it is unknown.
    pub fn table(
        &mut self,
        known: &str,
        member: &mut dyn FnMut(&str, &mut Self) -> Read<bool>,
    ) -> Read<()> {
        self.expect("{", "a table")?;
        while !self.eat("}") {
            let key = self.string()?;
            self.expect(":", "a colon")?;
            if !member(&key, self).map_err(|invalid| invalid.under(&key))? {
                return Err(Invalid::new(&["unknown option `", &key, "`; ", known]));
            }
            self.eat(",");
        }
        Ok(())
    }

    pub fn is_at_table(&self) -> bool {
        self.rest.trim_ascii_start().starts_with('{')
    }

    pub(super) fn list(&mut self, item: &mut dyn FnMut(&mut Self) -> Read<()>) -> Read<()> {
        self.expect("[", "a list")?;
        let mut index = 0u32;
        while !self.eat("]") {
            item(self).map_err(|invalid| invalid.under(&format!("[{index}]")))?;
            self.eat(",");
            index += 1;
        }
        Ok(())
    }

    pub fn string(&mut self) -> Read<String> {
        self.expect("\"", "a string")?;
        let mut text = String::new();
        let mut chars = self.rest.chars();
        loop {
            let next = match chars.next() {
                Some('"') => break,
                Some('\\') => unescape(&mut chars),
                other => other,
            };
            text.push(next.ok_or_else(|| Invalid::new(&["a string is not valid JSON"]))?);
        }
        self.rest = chars.as_str();
        Ok(text)
    }

    pub(super) fn boolean(&mut self) -> Read<bool> {
        if self.eat("true") {
            return Ok(true);
        }
        self.expect("false", "true or false").map(|()| false)
    }

    pub(super) fn whole_number(&mut self) -> Read<u32> {
        let word = self.word();
        let number =
            word.parse().map_err(|_| self.mismatch("a whole number from 0 to 4294967295"))?;
        self.eat(word);
        Ok(number)
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_ascii_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, token: &str, expected: &str) -> Read<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.mismatch(expected))
    }

    /// The number or keyword that comes next.
    fn word(&self) -> &'a str {
        let rest = self.rest.trim_ascii_start();
        let length = rest.bytes().take_while(|byte| !b",]} \t\r\n".contains(byte));
        rest.get(..length.count()).unwrap_or_default()
    }

    fn mismatch(&self, expected: &str) -> Invalid {
        let found = match self.word().as_bytes() {
            [b'"', ..] => "a string",
            [b'[', ..] => "a list",
            [b'{', ..] => "a table",
            [] => "nothing",
            _ => self.word(),
        };
        Invalid::new(&["expected ", expected, ", found ", found])
    }
}

fn unescape(chars: &mut std::str::Chars) -> Option<char> {
    Some(match chars.next()? {
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'u' => match code_unit(chars)? {
            high @ 0xD800..0xDC00 => {
                chars.nth(1)?;
                let low = code_unit(chars)?.checked_sub(0xDC00)?;
                char::from_u32(0x10000 + ((high - 0xD800) << 10) + low)?
            }
            unit => char::from_u32(unit)?,
        },
        other => other,
    })
}

fn code_unit(chars: &mut std::str::Chars) -> Option<u32> {
    (0..4).try_fold(0, |unit, _| Some(unit * 16 + chars.next()?.to_digit(16)?))
}
