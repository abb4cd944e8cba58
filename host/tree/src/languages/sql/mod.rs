//! SQL, as statements of tokens.
//!
//! No grammar covers the dialects, procedures and templates that projects keep in `.sql` files. What
//! rules need is common to them all: what is a comment or a string, and where a statement ends.

mod lexer;

use std::ops::Range;

use lexer::{Lexer, Token};

use crate::builder::{Builder, Parts, Value};
use crate::grammar::Grammar;
use crate::limits::{MAX_BRACKET_DEPTH, MAX_TOKENS};
use crate::names::Names;
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(super) struct Sql;

impl Names for Sql {}

impl Grammar for Sql {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        let mut script = Script::new(text, test, Depth(0));
        script.statements(0..text.len())?;
        Ok(script.finish()?)
    }
}

/// Sorted. Any other word is a name, whose case is kept.
const KEYWORDS: &[&str] = &[
    "ADD",
    "ALL",
    "ALTER",
    "AND",
    "AS",
    "ASC",
    "BEGIN",
    "BETWEEN",
    "BY",
    "CALL",
    "CASCADE",
    "CASE",
    "CHANGE",
    "CHECK",
    "COLUMN",
    "COMMIT",
    "CONFLICT",
    "CONSTRAINT",
    "COPY",
    "CREATE",
    "CROSS",
    "DATABASE",
    "DECLARE",
    "DEFAULT",
    "DELETE",
    "DESC",
    "DISTINCT",
    "DO",
    "DROP",
    "ELSE",
    "END",
    "EXCEPT",
    "EXEC",
    "EXECUTE",
    "EXISTS",
    "FOR",
    "FOREIGN",
    "FROM",
    "FULL",
    "FUNCTION",
    "GRANT",
    "GROUP",
    "HAVING",
    "IF",
    "IN",
    "INDEX",
    "INNER",
    "INSERT",
    "INTO",
    "IS",
    "JOIN",
    "KEY",
    "LEFT",
    "LIKE",
    "LIMIT",
    "MERGE",
    "MODIFY",
    "NOT",
    "NULL",
    "OFFSET",
    "ON",
    "ONLY",
    "OR",
    "ORDER",
    "OUTER",
    "PARTITION",
    "PRIMARY",
    "PROCEDURE",
    "REFERENCES",
    "RENAME",
    "REPLACE",
    "RETURNING",
    "REVOKE",
    "RIGHT",
    "ROLLBACK",
    "SCHEMA",
    "SELECT",
    "SEQUENCE",
    "SET",
    "TABLE",
    "TEMP",
    "TEMPORARY",
    "THEN",
    "TO",
    "TRIGGER",
    "TRUNCATE",
    "TYPE",
    "UNION",
    "UNIQUE",
    "UPDATE",
    "USING",
    "VALUES",
    "VIEW",
    "WHEN",
    "WHERE",
    "WITH",
];

/// The parentheses and bodies that are open.
struct Depth(usize);

type Script<'s> = Builder<'s, Depth>;

impl Script<'_> {
    fn statements(&mut self, range: Range<usize>) -> Result<(), Limit> {
        let (holder, depth) = (self.current(), self.language.0);
        let mut lexer = Lexer::new(self.source, range);
        while let Some((token, range)) = lexer.next() {
            let span = Span::from(range);
            if self.parts.nodes.len() + self.parts.comments.len() > MAX_TOKENS {
                return Err(Limit::Tokens(MAX_TOKENS));
            }
            match token {
                Token::Comment => self.parts.comments.push(span),
                Token::End => {
                    if self.end_statement(holder, depth, span) {
                        lexer.skip_rows();
                    }
                }
                _ if self.current() == holder => {
                    let id = self.open(Kind::SqlStatement, Field::Item, span);
                    self.token(token, span)?;
                    if self
                        .parts
                        .nodes
                        .get(id as usize + 1)
                        .is_some_and(|it| it.kind() == Kind::Token)
                    {
                        self.parts.values[id as usize] = self.value_of(id + 1);
                    }
                }
                _ => self.token(token, span)?,
            }
        }
        self.end_statement(holder, depth, Span::NOWHERE);
        Ok(())
    }

    /// Closes what is open, even a parenthesis. True if rows of data follow.
    fn end_statement(&mut self, holder: NodeId, depth: usize, end: Span) -> bool {
        let mut has_rows = false;
        while self.current() != holder {
            let id = self.current();
            if self.get(id).parent == holder {
                has_rows = self.text_of(id) == Some("COPY")
                    && (id..self.parts.nodes.len() as NodeId).any(|word| {
                        self.text_of(word).is_some_and(|it| it.eq_ignore_ascii_case("stdin"))
                    });
                if self.source.get(end.range()) == Some(";") {
                    self.cover(end);
                }
            }
            self.close();
        }
        self.language.0 = depth;
        has_rows
    }

    fn token(&mut self, token: Token, span: Span) -> Result<(), Limit> {
        let (field, text) = (Field::Item, &self.source[span.range()]);
        let within = |quotes: usize| span.start as usize + quotes..span.end as usize - quotes;
        let in_parentheses = self.get(self.current()).class() == Class::Array;
        match token {
            Token::Word => self.word(span, text),
            Token::QuotedName => {
                self.leaf(Kind::Identifier, field, span, Value::written(within(1).into()));
            }
            Token::Number => {
                self.literal(Class::Number, field, span, Value::written(span));
            }
            Token::String => {
                let value = self.intern_quoted(span, &self.source[within(1)].replace("''", "'"));
                self.literal(Class::String, field, span, value);
            }
            Token::DollarQuoted(quotes) if self.expects_body() => {
                self.deepen()?;
                let mut read = Ok(());
                self.node(Kind::BlockStatement, field, span, |script| {
                    read = script.statements(within(quotes));
                });
                self.language.0 -= 1;
                return read;
            }
            Token::DollarQuoted(quotes) => {
                self.literal(Class::String, field, span, Value::written(within(quotes).into()));
            }
            Token::Punctuation if text == "(" => {
                self.deepen()?;
                self.open(Kind::TupleExpression, field, span);
            }
            Token::Punctuation if text == ")" && in_parentheses => {
                self.cover(span);
                self.close();
                self.language.0 -= 1;
            }
            Token::Template | Token::Unclosed => {
                let is_template = token == Token::Template;
                self.gap(
                    span,
                    if is_template { "a template" } else { "a quote or a comment that never ends" },
                );
                self.leaf(Kind::Unread, field, span, Value::written(span));
            }
            _ => {
                self.leaf(Kind::Token, field, span, Value::written(span));
            }
        }
        Ok(())
    }

    fn word(&mut self, span: Span, text: &str) {
        let upper = text.bytes().map(|byte| byte.to_ascii_uppercase());
        match KEYWORDS.binary_search_by(|keyword| keyword.bytes().cmp(upper.clone())) {
            Ok(index) => {
                let value = self.intern(span, KEYWORDS[index]);
                self.leaf(Kind::Token, Field::Item, span, value)
            }
            Err(_) => self.leaf(Kind::Identifier, Field::Item, span, Value::written(span)),
        };
    }

    /// Whether `$$` here holds code: in a `DO`, or after a function's `AS`.
    fn expects_body(&self) -> bool {
        let last = self.parts.nodes.len() as NodeId - 1;
        self.text_of(self.current()) == Some("DO") || self.text_of(last) == Some("AS")
    }

    fn deepen(&mut self) -> Result<(), Limit> {
        self.language.0 += 1;
        if self.language.0 > MAX_BRACKET_DEPTH { Err(Limit::BracketDepth) } else { Ok(()) }
    }
}
