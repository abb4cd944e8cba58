//! Rows that are taken out of a table after it is written.

use lmp_rule::prelude::*;

use super::Runner;
use super::names::method_key;
use crate::syntax::Syn;
use crate::term::{Op, Term};

impl Runner<'_> {
    /// `rows.pop()`, `rows.splice(2, 1)` and their like. Gives the first row that goes.
    pub(super) fn take_rows(
        &mut self,
        call: Syn,
        callee: Term,
        arguments: &[Term],
        scope: u32,
    ) -> Option<Term> {
        // Go's `delete(rows, key)`
        if let (Op::Name, "delete", &[table, key]) = (callee.op, callee.text, arguments) {
            let at = place(table, key)?;
            return self.cut(call.child(Field::Argument)?, table, at..at + 1, scope);
        }
        let table = callee.receiver().filter(|it| it.is_container())?;
        let count = table.parts.len();
        let start = match (callee.text, arguments) {
            ("pop", []) => count.checked_sub(1)?,
            ("shift", []) => 0,
            ("remove", [row]) if table.parts.contains(row) => {
                table.parts.iter().position(|it| it == row)?
            }
            ("pop" | "remove" | "delete" | "splice" | "truncate", [key, ..]) => place(table, *key)?,
            _ => return None,
        };
        let end = match (callee.text, arguments) {
            ("splice", [_, length]) => start.saturating_add(length.as_number()? as usize),
            ("splice" | "truncate", [_]) => count,
            ("splice", _) => return None,
            _ => start + 1,
        };
        self.cut(call.child(Field::Callee)?.child(Field::Object)?, table, start..end, scope)
    }

    /// `del rows[2]`, `delete rows.last`, `del test_name` and `del Suite.test_name`.
    pub(super) fn delete(&mut self, target: Syn, scope: u32) -> Option<Term> {
        if target.is(Class::Identifier) {
            self.variables.set(scope, target.key(), Term::null());
            return None;
        }
        let holder = target.child(Field::Object).filter(|it| it.is(Class::Identifier))?;
        let table = self.eval(holder, scope);
        if table.op == Op::Class {
            self.variables.set(scope, method_key(table.text, target.value()), Term::null());
            return None;
        }
        let key = self.eval_in(target, Field::Property, scope);
        let at = place(table, key.unwrap_or_else(|| Term::string(target.value())))?;
        self.cut(holder, table, at..at + 1, scope)
    }

    pub(super) fn cut(
        &mut self,
        holder: Syn,
        table: Term,
        rows: std::ops::Range<usize>,
        scope: u32,
    ) -> Option<Term> {
        let is_own = self.now.callbacks == 0 && holder.is(Class::Identifier) && !table.has_spread();
        let first = table.part(rows.start).filter(|_| is_own)?;
        let rest =
            [&table.parts[..rows.start], table.parts.get(rows.end..).unwrap_or_default()].concat();
        self.spend(rest.len() / 16);
        let value = first.part(0).filter(|_| first.op == Op::Keyword).unwrap_or(first);
        self.reassign(holder, Term::new(table.op, table.text, &rest), scope, true).then_some(value)
    }
}

fn place(table: Term, key: Term) -> Option<usize> {
    match table.op {
        Op::List => key
            .as_number()
            .map(|at| if at < 0.0 { table.parts.len() as f64 + at } else { at } as usize),
        Op::Record => table.parts.iter().position(|it| Some(it.text) == key.as_text()),
        _ => None,
    }
}
