//! Decorators, attributes and the links of `test.skip.each(..)`: tables and skips.

use lmp_rule::prelude::*;

use super::Runner;
use super::names::{Definition, method_key};
use crate::limits::ROWS;
use crate::model::{Grip, GuardKind};
use crate::outline::Dialect;
use crate::styles::{self, Called, throws};
use crate::syntax::Syn;
use crate::term::{Op, Term, hash_text, parse_number};

/// The arguments of one run of a test.
pub type Row = Vec<Term>;

/// The argument of a row that holds its own marks, as `pytest.param(.., marks=..)` gives them.
pub const MARKS: &str = "marks";

impl Runner<'_> {
    /// A declaration's marks, each as a call that has not been made.
    pub(super) fn marks_of(&mut self, node: Syn, scope: u32) -> Vec<Term> {
        let values = node.attributes().filter_map(|mark| mark.child(Field::Value));
        values.map(|value| self.mark(value, scope)).collect()
    }

    fn mark(&mut self, value: Syn, scope: u32) -> Term {
        let Some(callee) = value.child(Field::Callee) else {
            // Rust's `#[should_panic = "text"]` is a pair.
            if value.is(Class::Pair) {
                let text = self.eval_or_null(value, Field::Value, scope);
                return Term::call(Term::name(value.value()), &[Term::keyword("expected", text)]);
            }
            return if value.dialect() == Dialect::Python {
                self.eval(value, scope)
            } else {
                Term::name(value.value())
            };
        };
        let name = match value.dialect() {
            Dialect::Python => self.eval(callee, scope),
            // rstest's `#[case::name(..)]`
            _ if callee.child(Field::Object).is_some_and(|it| it.value() == "case") => {
                Term::name("case")
            }
            _ => Term::name(callee.value()),
        };
        let mut arguments = Vec::new();
        for argument in value.children_in(Field::Argument) {
            let is_condition =
                name.text.starts_with("cfg") || matches!(name.text, "not" | "all" | "any");
            arguments.push(match argument.child(Field::Callee) {
                Some(_) if is_condition && self.depth < crate::limits::DEPTH => {
                    self.depth += 8;
                    let inner = self.mark(argument, scope);
                    self.depth -= 8;
                    inner
                }
                Some(callee) if argument.kind() == Kind::MetaList => {
                    let callee = self.eval(callee, scope);
                    let call = Term::call(
                        callee,
                        &self.spread(&mut argument.children_in(Field::Argument), scope),
                    );
                    styles::simplify(&Called::new(call, Dialect::Rust)).unwrap_or(call)
                }
                _ => self.eval(argument, scope),
            });
        }
        Term::call(name, &arguments)
    }

    pub(super) fn read_marks(&mut self, node: Syn, scope: u32) {
        let marks = self.marks_of(node, scope);
        self.obey_marks(&marks, node, None);
    }

    pub(super) fn read_module_marks(&mut self, scope: u32) {
        let root = self.scopes[scope as usize].module.root();
        self.read_marks(root, scope);
        let variable = |name| self.variables.get(scope, hash_text(name));
        let marks = variable("pytestmark").map_or(Vec::new(), listed);
        if variable("__test__").and_then(Term::truth) == Some(false) {
            self.switch_off(GuardKind::Uncollected);
        }
        if marks.iter().any(|mark| mark.text == "skip") {
            self.now.test.plain_skip = Some("pytestmark");
        }
        self.obey_marks(&marks, root, None);
    }

    /// The marks of a class, which hold for its tests; and whether a runner collects it.
    pub(super) fn class_marks(&mut self, class: Term, test: Syn) -> Vec<Term> {
        let Definition { node, scope, .. } = self.definitions[class.slot as usize];
        let mut marks = self.marks_of(node, scope);
        if node.has(crate::outline::PLAINLY_SKIPPED) {
            self.now.test.plain_skip = Some(node.value());
        }
        if node.dialect() == Dialect::Python {
            let object = self.instance(class, class.text, &[]);
            marks.extend(self.own_member(object, "pytestmark").map_or(Vec::new(), listed));
            let lineage = self.lineage(class);
            let bases: usize = lineage
                .iter()
                .map(|it| {
                    self.members(it.node)
                        .bases
                        .iter()
                        .filter(|base| base.value() != "object")
                        .count()
                })
                .sum();
            // A base from outside the test code may be a `TestCase`.
            let may_be_case = bases >= lineage.len();
            let has_constructor = self.members(node).named(hash_text("__init__")).next().is_some();
            let is_collected = may_be_case || class.text.starts_with("Test") && !has_constructor;
            let is_mixin =
                ["Mixin", "Base", "Contract"].iter().any(|word| class.text.contains(word));
            if self.own_member(object, "__unittest_skip__").and_then(Term::truth) == Some(true) {
                self.switch_off(GuardKind::Skipped);
            }
            if !is_collected && !is_mixin
                || self.variables.get(scope, method_key(class.text, test.value())).is_some()
                || self.own_member(object, "__test__").and_then(Term::truth) == Some(false)
            {
                self.switch_off(GuardKind::Uncollected);
            } else if !is_collected || !may_be_case && self.needs_case(object, test) {
                self.needs_runner(node.value());
            }
        }
        if node.has(crate::outline::ABSTRACT) {
            self.needs_runner(node.value());
        }
        marks
    }

    /// Whether a test calls an assertion that only a `TestCase` has.
    fn needs_case(&mut self, object: Term, test: Syn) -> bool {
        test.all().any(|it| it.value() == "assertEqual")
            && self.own_member(object, "assertEqual").is_none()
    }

    /// Applies skips and limits, and gives the rows to run. A test has the scope of its marks.
    pub(super) fn obey_marks(&mut self, marks: &[Term], node: Syn, scope: Option<u32>) -> Vec<Row> {
        let (mut product, mut cases) = (vec![Row::new()], Vec::new());
        for &mark in marks {
            let called = if mark.op == Op::Call { mark } else { Term::call(mark, &[]) };
            let call = Called::new(called, node.dialect());
            let is_link = mark.op != Op::Call
                && marks.iter().any(|it| it.op == Op::Call && it.parts[0] == mark);
            if is_link {
                continue;
            }
            let site = if node.site().span.is_empty() { self.now.site } else { node.site() };
            let site = node.attribute(&[mark.text]).map_or(site, Syn::site);
            let tag = if matches!(mark.text, "Tag" | "Category" | "Trait" | "TestCategory") {
                mark.arguments().last().unwrap_or(&mark).text
            } else {
                mark.text
            };
            self.now.test.tags.push(tag);
            styles::limits(&call, true, site, &mut self.now.test.limits);
            self.now.test.doubles.extend(styles::double(&call, site));
            if let Some((kind, condition)) = styles::skip_of(&call) {
                self.skip(kind, condition);
            }
            match call.name.as_str() {
                "nullsource" => cases.push(vec![Term::null()]),
                "emptysource" => cases.push(vec![Term::string("")]),
                "nullandemptysource" => cases.extend([vec![Term::null()], vec![Term::string("")]]),
                "case" | "testcase" | "inlinedata" | "datarow" => cases.push(case(&call)),
                _ => {
                    if let Some(rows) = self.table(&call, node, scope) {
                        if matches!(call.name.as_str(), "parametrize" | "each" | "for") {
                            product = crossed(&product, &rows)
                        } else {
                            cases.extend(rows)
                        }
                    }
                }
            }
        }
        if let Some(scope) = scope.filter(|_| node.dialect() == Dialect::Python) {
            for parameter in node.children_in(Field::Parameter) {
                let Some(fixture) =
                    self.fixture_named(parameter.value(), self.this(scope), self.now.module)
                else {
                    continue;
                };
                let mark =
                    fixture.node.attribute(&["fixture"]).and_then(|it| it.child(Field::Value));
                let values = mark
                    .map(|mark| self.mark(mark, fixture.scope))
                    .and_then(|it| it.get("params")?.elements());
                let name = [parameter.value(), " param"].concat().leak();
                if let Some(values) = values {
                    product = crossed(
                        &product,
                        &values
                            .into_iter()
                            .map(|it| vec![Term::keyword(name, it)])
                            .collect::<Vec<_>>(),
                    );
                }
            }
        }
        if cases.is_empty() { product } else { crossed(&product, &cases) }
    }

    fn table(&mut self, call: &Called, test: Syn, scope: Option<u32>) -> Option<Vec<Row>> {
        let first = call.argument(0).or(call.term.get("value")).or(call.term.get("argnames"));
        let rows = |table: Term| {
            table.rows(ROWS as f64).unwrap_or_else(|| vec![Term::new(Op::Each, "", &[table])])
        };
        let width =
            test.children_in(Field::Parameter).filter(|it| !it.has(Flags::RECEIVER)).count();
        let cells = |row: Term| match row.op {
            Op::List => row.parts.to_vec(),
            Op::Each => (0..width.max(4)).map(|at| row.element(at)).collect(),
            _ => vec![row],
        };
        Some(match call.name.as_str() {
            "parametrize" => {
                let names = first.filter(|it| it.op == Op::Text).map_or_else(
                    || {
                        first.map_or(Vec::new(), |list| {
                            list.parts.iter().map(|it| it.text).collect()
                        })
                    },
                    |text| {
                        text.text
                            .split(',')
                            .map(str::trim_ascii)
                            .filter(|it| !it.is_empty())
                            .collect::<Vec<_>>()
                    },
                );
                let is_bare = names.len() == 1 && first?.op == Op::Text;
                let row = |row: Term| {
                    let is_param = row.op == Op::Call && row.text == "param";
                    let cell = |at| {
                        if is_param {
                            row.part(at + 1).unwrap_or(row)
                        } else if is_bare {
                            row
                        } else {
                            row.element(at)
                        }
                    };
                    let named =
                        names.iter().enumerate().map(|(at, name)| Term::keyword(name, cell(at)));
                    named
                        .chain(
                            row.get(MARKS)
                                .filter(|_| is_param)
                                .map(|marks| Term::keyword(MARKS, marks)),
                        )
                        .collect()
                };
                rows(call.argument(1).or(call.term.get("argvalues"))?)
                    .into_iter()
                    .map(row)
                    .collect()
            }
            "each" | "expand" => rows(first?).into_iter().map(cells).collect(),
            "for" => rows(first?).into_iter().map(|row| vec![row]).collect(),
            "valuesource" => {
                listed(call.term.part(1)?.part(0)?).into_iter().map(|it| vec![it]).collect()
            }
            "csvsource" => {
                let separator = call
                    .term
                    .get("delimiter")
                    .or(call.term.get("delimiterString"))
                    .map_or(",", |it| it.text);
                let lines = listed(first.or(call.term.get("textBlock"))?)
                    .into_iter()
                    .flat_map(|it| it.text.lines());
                let lines = lines
                    .map(str::trim_ascii)
                    .filter(|line| !line.is_empty() && !line.starts_with('#'));
                lines.map(|line| line.split(separator).map(csv_cell).collect()).collect()
            }
            "methodsource" | "memberdata" | "testcasesource" | "dynamicdata" => {
                let name = first.map_or(test.value(), |it| {
                    if it.op == Op::Call { it.part(1).unwrap_or(it).text } else { it.text }
                });
                let written = test
                    .attribute(&[call.term.text])
                    .and_then(|it| it.all().last())
                    .filter(|it| it.is(Class::Identifier) && first.is_some());
                let name = written.map_or(name, Syn::value);
                let source =
                    self.lookup(name, hash_text(name), scope?).unwrap_or_else(|| Term::name(name));
                let table =
                    if source.op == Op::Closure { self.invoke(source, &[]) } else { source };
                // `new TheoryData<..> { { 1, 2 } }`
                let table = table
                    .arguments()
                    .last()
                    .copied()
                    .filter(|it| table.op == Op::Call && it.op == Op::List)
                    .unwrap_or(table);
                rows(table).into_iter().map(cells).collect()
            }
            _ => return None,
        })
    }

    /// `#[should_panic]` and `@Test(expected = ..)` are about the test's last call.
    pub(super) fn expect_errors(&mut self, marks: &[Term], node: Syn) {
        for &mark in marks {
            let model = match mark.text {
                "should_panic" => mark.get("expected"),
                "Test" if mark.get("expected").is_some() => mark.get("expected"),
                "ExpectedException" => mark.part(1),
                _ => continue,
            };
            // The failure of its own assertions is what it now expects.
            let first = self.now.first_check;
            self.guard_since(
                first,
                super::guards::barrier(GuardKind::ExpectedToFail, crate::model::Until::Test),
            );
            let tried = self.now.last_call.unwrap_or_else(|| Term::name("the test"));
            self.now.site = node.attribute(&[mark.text]).unwrap_or(node).site();
            self.check(throws(tried, model.as_slice(), node.dialect()), Grip::Plain);
        }
    }
}

pub fn listed(value: Term) -> Vec<Term> {
    if value.op == Op::List { value.parts.to_vec() } else { vec![value] }
}

fn crossed(rows: &[Row], others: &[Row]) -> Vec<Row> {
    let all =
        rows.iter().flat_map(|row| others.iter().map(move |other| [&row[..], other].concat()));
    all.take(ROWS).collect()
}

/// One row that is a mark of its own. If it is skipped, it says so in its marks.
fn case(call: &Called) -> Row {
    let is_off = call.term.get("Skip").or(call.term.get("Ignore")).is_some();
    let skip = is_off.then(|| Term::keyword(MARKS, Term::name("skip")));
    call.positional.iter().copied().chain(skip).collect()
}

fn csv_cell(text: &'static str) -> Term {
    match text.trim_ascii() {
        "" => Term::null(),
        text @ ("true" | "false") => Term::boolean(text == "true"),
        text if parse_number(text).is_some() => Term::numeral(text),
        text => Term::string(text.trim_matches('\'')),
    }
}
