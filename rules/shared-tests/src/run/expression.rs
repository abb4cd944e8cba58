//! Expressions other than calls, and patterns.

use lmp_rule::prelude::*;

use super::Runner;
use super::classes::EMBEDDED;
use super::guards::guard;
use super::names::qualified;
use crate::limits::ROWS;
use crate::model::{Grip, GuardKind, Until};
use crate::outline::Dialect;
use crate::styles::{property, status_code};
use crate::syntax::Syn;
use crate::term::{Op, Term};

impl Runner<'_> {
    pub(super) fn member_expression(&mut self, node: Syn, scope: u32) -> Term {
        let object = self.eval_or_null(node, Field::Object, scope);
        let name = node.value();
        if let Some(key) = node.child(Field::Property) {
            if matches!(key.kind(), Kind::Slice | Kind::RangeExpression) {
                let (start, end) =
                    (self.eval_in(key, Field::Left, scope), self.eval_in(key, Field::Right, scope));
                let step = self.eval_in(key, Field::Update, scope);
                return object.slice(start, end).stepped(step);
            }
            // `test[isReady ? "only" : "skip"]`
            if key.is(Class::Conditional) && node.dialect() == Dialect::Script {
                let condition = self.eval_or_null(key, Field::Condition, scope);
                return self.fork(condition, &mut |runner, way| {
                    let way = if way { Field::Then } else { Field::Else };
                    let key = runner.eval_or_null(key, way, scope);
                    key.as_text().map_or_else(
                        || Term::operator("[]", &[object, key]),
                        |it| object.member(it),
                    )
                });
            }
            let key = self.eval(key, scope);
            return match key.as_text().filter(|_| !key.is_volatile) {
                Some(name) if object.op == Op::Thrown => self.member(object, name, scope),
                Some(name) => object.member(name),
                None => Term::operator("[]", &[object, key]),
            };
        }
        if let Some(code) = status_code(object.text, name) {
            return code;
        }
        let is_module = |term: Term| {
            term.op == Op::Name && term.text.starts_with(|it: char| it.is_ascii_lowercase())
        };
        match object.op {
            Op::Subject if node.field() == Field::Callee => Term::new(Op::Member, name, &[object]),
            Op::Subject => self.obey(property(object, name, node.dialect()), object, usize::MAX),
            _ if name == "should"
                && node.dialect() == Dialect::Script
                && node.field() != Field::Callee =>
            {
                Term::new(Op::Subject, "", &[object])
            }
            _ if node.kind() == Kind::Path && is_module(object) => {
                let own = matches!(object.text, "super" | "self")
                    .then(|| self.lookup(name, node.key(), scope));
                own.flatten().unwrap_or_else(|| qualified(object, name))
            }
            // `cart.size()` is a call, not a call of a size.
            _ if node.field() == Field::Callee
                && matches!(name, "length" | "Count" | "size")
                && object.op != Op::Instance =>
            {
                object.member(name)
            }
            // A method without parameters that is read and not called is a getter.
            Op::Instance if node.field() != Field::Callee && node.dialect() == Dialect::Script => {
                let value = self.member(object, name, scope);
                let method = self
                    .definition(value)
                    .filter(|it| it.this.is_some() && it.node.child(Field::Parameter).is_none());
                if method.is_some() { self.invoke(value, &[]) } else { value }
            }
            _ => self.member(object, name, scope),
        }
    }

    pub(super) fn infix(&mut self, node: Syn, scope: u32) -> Term {
        let operator = node.value();
        let left = self.eval_or_null(node, Field::Left, scope);
        let holds_check =
            |right: Syn| right.all().any(|it| matches!(it.value(), "expect" | "assert" | "fail"));
        if node.is(Class::Logical)
            && node.field() == Field::Value
            && node.child(Field::Right).is_some_and(holds_check)
        {
            // `found && expect(found).toBe(1)`
            let goes_on = matches!(operator, "&&" | "and");
            return self.fork(left, &mut |runner, way| {
                if way == goes_on { runner.eval_or_null(node, Field::Right, scope) } else { left }
            });
        }
        let first = self.now.test.checks.len();
        let right = self.eval_or_null(node, Field::Right, scope);
        // `found && inspect(found)`, where `inspect` proves to check.
        if node.is(Class::Logical) && self.now.test.checks.len() > first && operator != "??" {
            let goes_on = if matches!(operator, "&&" | "and") { left } else { left.negated() };
            if goes_on.truth() != Some(true) && node.dialect() == Dialect::Script {
                self.guard_since(first, guard(GuardKind::When, goes_on, Until::Test));
            }
        }
        // Python's `low < value < high`.
        let is_order = |operator| matches!(operator, "<" | "<=" | ">" | ">=");
        let chain = node
            .child(Field::Left)
            .filter(|inner| inner.is(Class::Binary) && is_order(inner.value()));
        match chain.filter(|_| is_order(operator)) {
            Some(inner) => {
                let middle = self.eval_or_null(inner, Field::Right, scope);
                Term::binary(left, "&&", Term::binary(middle, operator, right))
            }
            None if operator == "is" && node.dialect() == Dialect::CSharp && !right.is_data => {
                Term::binary(left, "instanceof", right)
            }
            None => Term::binary(left, operator, right),
        }
    }

    /// Evaluates nodes into a list, with what they spread.
    pub(super) fn spread(&mut self, nodes: &mut dyn Iterator<Item = Syn>, scope: u32) -> Vec<Term> {
        let mut values = Vec::new();
        for node in nodes {
            let value = self.eval(node, scope);
            match value.part(0).filter(|inner| value.is_operator("...") && inner.is_container()) {
                Some(inner) if values.len() < ROWS => values.extend(inner.parts),
                _ => values.push(value),
            }
            if self.is_over() {
                break;
            }
        }
        values
    }

    pub(super) fn array(&mut self, node: Syn, scope: u32) -> Term {
        if let Some(fields) = self.element_fields(node, scope) {
            let rows: Vec<Term> = node.items().map(|row| self.row(row, fields, scope)).collect();
            return Term::list(&rows);
        }
        match *self.spread(&mut node.items(), scope) {
            [only] if only.is_operator("...") => only.parts[0],
            ref items => Term::list(items),
        }
    }

    /// The struct whose values a Go slice or map holds.
    fn element_fields(&mut self, node: Syn, scope: u32) -> Option<Syn> {
        let class = node.child(Field::Type).filter(|_| node.dialect() == Dialect::Go)?;
        if let Some(fields) =
            class.all().find(|part| matches!(part.kind(), Kind::Struct | Kind::TSTypeLiteral))
        {
            return Some(fields);
        }
        let name = class.all().filter(|part| part.is(Class::Type)).last()?;
        let named = self.lookup(name.value(), name.key(), scope)?;
        self.definition(named).map(|class| class.node).filter(|class| class.kind() == Kind::Struct)
    }

    /// A Go struct, whose fields may be left out or given by position.
    fn row(&mut self, node: Syn, fields: Syn, scope: u32) -> Term {
        if !node.is(Class::Object) && !node.is(Class::Array) {
            return self.eval(node, scope);
        }
        let mut given = self.spread(&mut node.items(), scope);
        // An embedded struct is taken to come first.
        let embedded = fields.child(Field::Base).and_then(|base| {
            let at = given.iter().position(|it| it.op != Op::Keyword || it.text == base.value())?;
            let value = given.remove(at);
            Some(Term::keyword(
                EMBEDDED,
                value.part(0).filter(|_| value.op == Op::Keyword).unwrap_or(value),
            ))
        });
        let field = |(at, field): (usize, Syn)| {
            let named = given.iter().find(|it| it.op == Op::Keyword && it.text == field.value());
            let zero = || match field.child(Field::Type).map_or("", Syn::value) {
                "string" => Term::string(""),
                "bool" => Term::boolean(false),
                "int" | "int64" | "float64" | "uint" | "Duration" => Term::number(0.0),
                _ => Term::null(),
            };
            let placed = given.get(at).copied().filter(|it| it.op != Op::Keyword);
            named
                .copied()
                .unwrap_or_else(|| Term::keyword(field.value(), placed.unwrap_or_else(zero)))
        };
        let all: Vec<Term> = fields.items().enumerate().map(field).chain(embedded).collect();
        Term::new(Op::Record, fields.value(), &all)
    }

    pub(super) fn object(&mut self, node: Syn, name: Option<&'static str>, scope: u32) -> Term {
        let mut fields = match self.element_fields(node, scope) {
            Some(fields) if node.kind() == Kind::StructExpression => {
                return self.row(node, fields, scope);
            }
            Some(fields) => {
                let entries = node
                    .items()
                    .filter_map(|entry| Some((entry.value(), entry.child(Field::Value)?)));
                entries.map(|(key, row)| Term::keyword(key, self.row(row, fields, scope))).collect()
            }
            None => self.spread(&mut node.items(), scope),
        };
        for field in fields.iter_mut().filter(|field| field.op == Op::Closure) {
            *field = Term::keyword(field.text, *field);
        }
        // A later field overrides an earlier one, also one that was spread.
        if fields.len() < 64 {
            let all = fields.clone();
            let mut at = 0;
            fields.retain(|field| {
                at += 1;
                field.op != Op::Keyword || !all[at..].iter().any(|later| later.text == field.text)
            });
        }
        let class = name.or(node.child(Field::Type).map(Syn::value)).unwrap_or_default();
        let class = if class == "Self" {
            self.lookup(class, crate::hash_text(class), scope).map_or(class, |it| it.text)
        } else {
            class
        };
        Term::new(Op::Record, class, &fields)
    }

    pub(super) fn other(&mut self, node: Syn, scope: u32) -> Term {
        match (node.class(), node.kind()) {
            (Class::Pair, _) => {
                let key = self.eval_in(node, Field::Key, scope);
                let name = key.map_or(node.value(), |key| {
                    key.as_text().unwrap_or_else(|| key.render().leak())
                });
                let value = self.eval_or_null(node, Field::Value, scope);
                let is_unnamed = value.op == Op::Double && value.text.is_empty();
                Term::keyword(
                    name,
                    if is_unnamed { Term::new(Op::Double, name, value.parts) } else { value },
                )
                .with_key(key)
            }
            (Class::Regex, _) => Term::new(Op::Regex, node.value(), &[]),
            (Class::Template, _) => {
                let parts = self.spread(&mut node.items(), scope);
                let joined = |text, &part| Term::binary(text, "+", part);
                let number = parts.first().and_then(|it| it.formatted(node.value()));
                number.unwrap_or_else(|| parts.iter().fold(Term::string(""), joined))
            }
            (Class::Await | Class::Cast | Class::Attribute, _) | (Class::Shortcut, Kind::Try) => {
                self.now.test.can_fail |= node.is(Class::Shortcut);
                if node.is(Class::Await) {
                    self.hand_on(node);
                }
                let value = self.eval_or_null(node, Field::Value, scope);
                if node.is(Class::Shortcut) && value.is_operator("collected") {
                    self.check(value.negated(), Grip::Plain);
                }
                if node.is(Class::Shortcut)
                    || node.is(Class::Await) && node.dialect() != Dialect::Rust
                {
                    self.join();
                }
                self.now.is_promise &= node.is(Class::Cast);
                value
            }
            (Class::Spread, _) => {
                Term::operator("...", &[self.eval_or_null(node, Field::Value, scope)])
            }
            (Class::Unary, _)
                if node.value() == "delete"
                    && node.child(Field::Value).and_then(|it| self.delete(it, scope)).is_some() =>
            {
                Term::null()
            }
            (_, Kind::Slice) if node.dialect() == Dialect::Go => {
                let mut bounds =
                    node.items().map(|it| Some(it).filter(|it| it.kind() != Kind::Wildcard));
                let [start, end] = [(); 2].map(|_| Some(self.eval(bounds.next()??, scope)));
                self.eval_or_null(node, Field::Object, scope).slice(start, end)
            }
            (Class::Unary, _) | (_, Kind::Reference) => {
                if node.value() == "<-" {
                    self.join();
                }
                let value = self.eval_or_null(node, Field::Value, scope);
                match (node.value(), value.as_number()) {
                    ("!" | "not", _) => value.negated(),
                    ("-", Some(number)) => Term::number(-number),
                    ("&" | "&mut" | "*" | "+" | "void" | "ref", _) => value,
                    ("typeof", _) => Term::operator("type", &[value]),
                    (operator, _) => Term::operator(operator, &[value]),
                }
            }
            (Class::Type, _) => match self.lookup(node.value(), node.key(), scope) {
                Some(class) => class,
                None => self.class_named(node.value(), scope),
            },
            (Class::Signature | Class::Shortcut, _) | (_, Kind::MacroDefinition) => Term::null(),
            (_, Kind::LetCondition) => {
                let value = self.eval_or_null(node, Field::Value, scope);
                node.child(Field::Name).map_or(value, |pattern| self.fit(pattern, value, scope))
            }
            (_, Kind::RangeExpression) => {
                let (start, end) = (
                    self.eval_or_null(node, Field::Left, scope),
                    self.eval_or_null(node, Field::Right, scope),
                );
                let end = if node.value() == "..=" {
                    Term::binary(end, "+", Term::number(1.0))
                } else {
                    end
                };
                Term::operator("..", &[start, end])
            }
            (
                _,
                Kind::ListComprehension
                | Kind::SetComprehension
                | Kind::GeneratorExpression
                | Kind::DictComprehension,
            ) => self.comprehension(node, scope),
            _ => Term::operator(node.value(), &self.spread(&mut node.children(), scope)),
        }
    }

    fn comprehension(&mut self, node: Syn, scope: u32) -> Term {
        let (scope, mut loops) = (self.new_scope(scope), node.items());
        let (Some(first), None) = (loops.next(), loops.next()) else {
            return Term::operator("map", &[Term::name("something")]);
        };
        let source = self.eval_or_null(first, Field::Right, scope);
        let mut element = |runner: &mut Self, item: Term| {
            first
                .child(Field::Left)
                .into_iter()
                .for_each(|target| runner.bind(target, item, scope));
            let filters = first.children_in(Field::Condition);
            let kept = filters.fold(Term::boolean(true), |all, filter| {
                Term::binary(all, "&&", runner.eval_or_null(filter, Field::Condition, scope))
            });
            (kept, runner.eval_or_null(node, Field::Value, scope))
        };
        let keys = Term::list(&source.parts.iter().map(|field| field.key()).collect::<Vec<_>>());
        let values = self.mapped(
            if source.op == Op::Record && !source.has_spread() { keys } else { source },
            &mut element,
        );
        if node.kind() == Kind::DictComprehension && values.op == Op::List {
            Term::new(Op::Record, "", values.parts)
        } else {
            values
        }
    }

    /// The values made from the elements of `source` that are kept.
    pub(super) fn mapped(
        &mut self,
        source: Term,
        element: &mut dyn FnMut(&mut Self, Term) -> (Term, Term),
    ) -> Term {
        let Some(items) = source.elements().filter(|_| source.op != Op::Record) else {
            let (kept, value) = element(self, Term::new(Op::Each, "", &[source]));
            return Term::operator("map", &[value, kept, source]);
        };
        let (mut values, mut doubts) = (Vec::new(), Vec::new());
        self.now.rows += 1;
        for item in items {
            let (kept, value) = element(self, item);
            match kept.truth().or_else(|| kept.tried_match()) {
                Some(is_kept) => values.extend(is_kept.then_some(value)),
                None => doubts.push(kept),
            }
        }
        self.now.rows -= 1;
        if doubts.is_empty() { Term::list(&values) } else { Term::operator("collected", &doubts) }
    }

    /// Declares the names of a pattern that cannot fail.
    pub(super) fn bind(&mut self, pattern: Syn, value: Term, scope: u32) {
        self.fit(pattern, value, scope);
    }

    /// Declares a pattern's names, and gives the condition under which a value fits it.
    pub(super) fn fit(&mut self, pattern: Syn, value: Term, scope: u32) -> Term {
        let always = Term::boolean(true);
        if self.depth >= crate::limits::DEPTH {
            return always;
        }
        self.depth += 1;
        let is_constant = pattern.dialect() == Dialect::Rust
            && pattern.value().starts_with(|it: char| it.is_ascii_uppercase());
        let condition = match (pattern.class(), pattern.kind()) {
            (_, Kind::Wildcard | Kind::RestElement) | (Class::Spread, _) => always,
            (Class::Identifier, _) if !is_constant => {
                self.declare(pattern, value, scope);
                always
            }
            (_, Kind::AssignmentPattern) => {
                let is_missing = value.op == Op::Null
                    || value.op == Op::Member && value.parts[0].op == Op::Record;
                let value = if is_missing {
                    self.eval_or_null(pattern, Field::Right, scope)
                } else if value.op == Op::Member && value.spine().all(|it| it.op != Op::Each) {
                    Term::binary(value, "??", self.eval_or_null(pattern, Field::Right, scope))
                } else {
                    value
                };
                pattern.child(Field::Left).map_or(always, |target| self.fit(target, value, scope))
            }
            (_, Kind::Reference) => {
                pattern.child(Field::Value).map_or(always, |inner| self.fit(inner, value, scope))
            }
            (_, Kind::NamedPattern) => {
                let parts = pattern.children().filter(|part| part.field() != Field::Type);
                parts
                    .fold(always, |all, part| Term::binary(all, "&&", self.fit(part, value, scope)))
            }
            (_, Kind::OrPattern) => pattern.items().fold(Term::boolean(false), |any, item| {
                Term::binary(any, "||", self.fit(item, value, scope))
            }),
            (Class::Pattern | Class::Array | Class::Object, _) => {
                self.fit_parts(pattern, value, scope)
            }
            (Class::Member, _)
                if pattern.dialect() != Dialect::Rust && pattern.field() != Field::Pattern =>
            {
                self.assign(pattern, value, scope);
                always
            }
            _ => value.equals(self.eval(pattern, scope)),
        };
        self.depth -= 1;
        condition
    }

    fn fit_parts(&mut self, pattern: Syn, value: Term, scope: u32) -> Term {
        let raises = || {
            if value.is_data { Term::boolean(false) } else { Term::operator("raises", &[value]) }
        };
        let (mut condition, inner) = match pattern.value() {
            "Some" => (value.equals(Term::null()).negated(), Some(value)),
            "Ok" => (raises().negated(), Some(value)),
            "Err" => (raises(), Some(value.thrown())),
            "" => (Term::boolean(true), None),
            _ => {
                let class = self.eval_or_null(pattern, Field::Type, scope);
                (Term::operator("is a", &[value, class]), None)
            }
        };
        let count = pattern.items().count();
        let is_rest = |item: Syn| item.is(Class::Spread) || item.kind() == Kind::RestElement;
        let rest = pattern.items().position(is_rest);
        if pattern.dialect() == Dialect::Python
            && rest.is_none()
            && matches!(value.op, Op::Call | Op::Member)
            && !self.is_glance
            && pattern.field() == Field::Left
        {
            self.check(value.length().equals(Term::number(count as f64)), Grip::Incidental);
        }
        // The items after a rest are counted from the end.
        let more = rest
            .filter(|_| value.op == Op::List)
            .and_then(|_| (value.parts.len() + 1).checked_sub(count));
        for (at, item) in pattern.items().enumerate() {
            if let Some((more, name)) =
                more.zip(item.children().next()).filter(|_| rest == Some(at))
            {
                self.bind(name, Term::list(&value.parts[at..at + more]), scope);
                continue;
            }
            let at = more.filter(|_| rest < Some(at)).map_or(at, |more| at + more - 1);
            let fits = match item.child(Field::Value).filter(|_| item.is(Class::Pair)) {
                Some(target) => {
                    let field = self.member(value, item.value(), scope);
                    self.fit(target, field, scope)
                }
                None => {
                    // In Go a call's first result stands for the call, and its last may be an error.
                    let is_result = item.dialect() == Dialect::Go && value.op != Op::List;
                    let part = match at {
                        _ if is_result
                            && at + 1 == count
                            && is_error_name(item)
                            && value.op == Op::Call =>
                        {
                            value.thrown()
                        }
                        0 if is_result => value,
                        _ => inner.unwrap_or_else(|| value.element(at)),
                    };
                    self.fit(item, part, scope)
                }
            };
            condition = Term::binary(condition, "&&", fits);
        }
        condition
    }
}

fn is_error_name(target: Syn) -> bool {
    target.kind() == Kind::Wildcard
        || target.value() == "e"
        || target.value().to_ascii_lowercase().contains("err")
}
