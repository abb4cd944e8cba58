//! What SQL statements do to the data that was there before them.

use crate::loss::Loss;

/// What `ALTER TABLE … DROP` may name, other than a column.
const NOT_COLUMNS: [&str; 13] = [
    "CONSTRAINT",
    "INDEX",
    "KEY",
    "PRIMARY",
    "FOREIGN",
    "UNIQUE",
    "CHECK",
    "DEFAULT",
    "NOT",
    "IDENTITY",
    "EXPRESSION",
    "TRIGGER",
    "PERIOD",
];
/// Types that hold whatever the usual narrower ones do.
const WIDEST: [&str; 5] = ["TEXT", "LONGTEXT", "MEDIUMTEXT", "BIGINT", "JSONB"];

/// What a migration has made so far, and so holds nothing yet.
#[derive(Default)]
pub struct Migration {
    tables: Vec<String>,
    columns: Vec<String>,
    /// Within the body of a trigger or a routine, which is stored rather than run.
    in_body: bool,
}

impl Migration {
    /// Judges the next statement, given as tokens in upper case with no quotes around names.
    pub fn run(&mut self, tokens: &[String]) -> Option<Loss> {
        let words = significant(tokens);
        let head = || words.iter().take(12).take_while(|word| !matches!(**word, "TABLE" | "("));
        let is_routine = words.first() == Some(&"CREATE")
            && head().any(|word| matches!(*word, "TRIGGER" | "FUNCTION" | "PROCEDURE" | "RULE"));
        if is_routine || self.in_body {
            let is_open = self.in_body || words.contains(&"BEGIN");
            self.in_body = is_open && words.last() != Some(&"END");
            return None;
        }
        // SQL Server needs no `;`, so a statement may start anywhere.
        let (mut loss, mut alters) = (None, false);
        for at in 0..words.len() {
            let found = match &words[at..] {
                ["CREATE", "TABLE", name, ..]
                | ["CREATE", "TEMP" | "TEMPORARY", "TABLE", name, ..] => {
                    // With `IF NOT EXISTS` it may be an old one.
                    if !tokens.iter().any(|token| token == "EXISTS") || words[at + 1] != "TABLE" {
                        self.tables.push((*name).into());
                    }
                    None
                }
                ["ALTER", "TABLE", name, ..] => {
                    alters = self.is_old(name);
                    None
                }
                ["DROP", "TABLE", names @ ..] => {
                    let listed = names.chunks(2).scan(true, |more, pair| {
                        std::mem::replace(more, pair.get(1) == Some(&",")).then_some(pair[0])
                    });
                    { listed }.any(|name| self.is_old(name)).then_some(Loss::Table)
                }
                ["DROP", "SCHEMA" | "DATABASE", ..] => Some(Loss::Table),
                ["DELETE", "FROM", name, ..]
                | ["TRUNCATE", "TABLE", name, ..]
                | ["TRUNCATE", name, ..] => {
                    let is_right = matches!(words[0], "GRANT" | "REVOKE") || *name == "(";
                    (!is_right && self.is_old(name)).then_some(Loss::Rows)
                }
                ["DELETE", _, "FROM", ..] if at == 0 => Some(Loss::Rows),
                ["UPDATE", name, rest @ ..] if at == 0 || !is_event(words[at - 1]) => {
                    (self.is_old(name) && self.overwrites(rest)).then_some(Loss::Values)
                }
                clause if alters => self.alteration(clause),
                _ => None,
            };
            loss = loss.or(found);
        }
        loss
    }

    pub fn add_column(&mut self, name: &str) {
        self.columns.push(name.to_ascii_uppercase());
    }

    fn alteration(&mut self, clause: &[&str]) -> Option<Loss> {
        match clause {
            ["ADD", name, ..] => self.add_column(name),
            ["DROP", name, ..] if !NOT_COLUMNS.contains(name) => return Some(Loss::Column),
            ["ALTER", name, "TYPE", to, ..]
            | ["ALTER", name, "SET", "DATA", "TYPE", to, ..]
            | ["MODIFY", name, to, ..]
            | ["CHANGE", name, _, to, ..] => {
                return (!self.is_new_column(name) && !WIDEST.contains(to)).then_some(Loss::Type);
            }
            _ => {}
        }
        None
    }

    /// Filling a new column, or only the rows that have no value, overwrites nothing.
    fn overwrites(&self, update: &[&str]) -> bool {
        let Some(set) = update.iter().position(|word| *word == "SET") else { return false };
        let fills_gaps = |column: &str| {
            !update.contains(&"OR") && update.windows(3).any(|test| test == [column, "IS", "NULL"])
        };
        let mut targets = update[set..].windows(3).filter_map(|it| match it {
            ["SET" | ",", column, "="] => Some(*column),
            _ => None,
        });
        targets.any(|column| !self.is_new_column(column) && !fills_gaps(column))
    }

    fn is_old(&self, table: &str) -> bool {
        !table.starts_with('#') && !self.tables.iter().any(|new| new == table)
    }

    fn is_new_column(&self, column: &str) -> bool {
        self.columns.iter().any(|new| new == column)
    }
}

/// In `ON UPDATE` and `FOR UPDATE`, nothing is updated.
fn is_event(before: &str) -> bool {
    matches!(before, "ON" | "FOR" | "DO" | "KEY" | "GRANT" | "REVOKE" | ",")
}

/// Without optional words, and with only the last segment of `a.b`.
fn significant(tokens: &[String]) -> Vec<&str> {
    let mut words: Vec<&str> = Vec::new();
    for token in tokens {
        match (token.as_str(), &words[..]) {
            (".", _) | ("EXISTS", [.., "IF"]) => words.truncate(words.len().saturating_sub(1)),
            ("EXISTS", [.., "IF", "NOT"]) => words.truncate(words.len() - 2),
            ("COLUMN" | "ONLY", _) => {}
            (word, _) => words.push(word),
        }
    }
    words
}

/// The statements of SQL that is written in a string, as [`Migration::run`] takes them.
pub fn statements_in(text: &str) -> Vec<Vec<String>> {
    let mut statements = vec![Vec::new()];
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let in_word = |it: char| it.is_alphanumeric() || it == '_';
        let after = |closer: &str| rest[1..].find(closer).map(|end| 1 + end + closer.len());
        let (length, is_token) = match first {
            '-' if rest.starts_with("--") => (after("\n"), false),
            '/' if rest.starts_with("/*") => (after("*/"), false),
            '\'' => (after("'"), true),
            '"' | '`' | '[' | ']' | ';' => (Some(1), false),
            _ if in_word(first) => (rest.find(|it| !in_word(it)), true),
            _ => (Some(first.len_utf8()), true),
        };
        let (token, later) = rest.split_at(length.unwrap_or(rest.len()));
        if first == ';' {
            statements.push(Vec::new());
        } else if let Some(statement) = statements.last_mut().filter(|_| is_token) {
            statement.push(token.to_ascii_uppercase());
        }
        rest = later.trim_start();
    }
    statements
}
