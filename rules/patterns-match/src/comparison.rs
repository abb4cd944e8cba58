//! `metavariable-comparison`: a little Python, over what the metavariables stand for.

use lmp_rule::prelude::*;

use crate::matching::Env;
use crate::matching::meaning::{self, Constant};
use crate::read::{Comparison, Hole, Pattern};
use crate::regex::Regex;

const FUNCTIONS: [&str; 7] = ["int", "float", "str", "len", "lower", "upper", "match"];

/// Refuses what could only ever be false.
pub fn validate(expression: &Pattern) -> Result<(), String> {
    let name = expression.value().unwrap_or("this expression");
    match expression.class {
        _ if expression.hole.is_some() => Ok(()),
        Class::Call if FUNCTIONS.contains(&name) => {
            expression.children_in(Field::Argument).into_iter().try_for_each(validate)
        }
        Class::Logical | Class::Binary | Class::Unary | Class::Array => {
            expression.children.iter().try_for_each(validate)
        }
        Class::String | Class::Number | Class::Boolean => Ok(()),
        _ => Err(format!("`{name}` is not supported in a comparison")),
    }
}

/// False where a metavariable is not the constant that the comparison needs.
pub fn holds(comparison: &Comparison, env: &Env) -> bool {
    Evaluator { env, strip: comparison.strip }.truth(&comparison.expression) == Some(true)
}

struct Evaluator<'a> {
    env: &'a Env,
    strip: bool,
}

impl Evaluator<'_> {
    fn truth(&self, expression: &Pattern) -> Option<bool> {
        if let Constant::Boolean(truth) = self.value(expression)? { Some(truth) } else { None }
    }

    fn value(&self, expression: &Pattern) -> Option<Constant> {
        let (left, right) = (expression.child(Field::Left), expression.child(Field::Right));
        let operator = expression.value().unwrap_or_default();
        Some(Constant::Boolean(match (&expression.hole, expression.class) {
            (Some(Hole::Metavariable(name, _)), _) => return self.metavariable(name),
            (_, Class::Logical) if operator == "and" => self.truth(left?)? && self.truth(right?)?,
            (_, Class::Logical) => self.truth(left?) == Some(true) || self.truth(right?)?,
            (_, Class::Unary) if operator == "not" => {
                !self.truth(expression.child(Field::Value)?)?
            }
            (_, Class::Unary) => {
                return meaning::combine(
                    operator,
                    Constant::Number(0.0),
                    self.value(expression.child(Field::Value)?)?,
                );
            }
            (_, Class::Binary) if operator.ends_with("in") => {
                self.contains(right?, &self.value(left?)?)? == (operator == "in")
            }
            (_, Class::Binary) => {
                return compare(operator, self.value(left?)?, self.value(right?)?);
            }
            (_, Class::Call) => {
                return self.call(operator, &expression.children_in(Field::Argument));
            }
            (_, class) => return meaning::literal(class, expression.value()),
        }))
    }

    fn metavariable(&self, name: &str) -> Option<Constant> {
        let bound = self.env.get(name)?;
        let constant = bound
            .node
            .map_or_else(|| Some(Constant::Text(bound.text().to_owned())), meaning::constant)?;
        match &constant {
            Constant::Text(text) if self.strip || bound.node.is_none() => {
                Some(text.parse().map_or(constant.clone(), Constant::Number))
            }
            _ => Some(constant),
        }
    }

    fn contains(&self, whole: &Pattern, part: &Constant) -> Option<bool> {
        match (whole.class, part) {
            (Class::Array, _) => {
                Some(whole.children.iter().any(|item| self.value(item).as_ref() == Some(part)))
            }
            (_, Constant::Text(part)) => Some(self.text(whole)?.contains(part)),
            _ => None,
        }
    }

    /// A string's value, or else a metavariable's code.
    fn text(&self, expression: &Pattern) -> Option<String> {
        match (self.value(expression), &expression.hole) {
            (Some(Constant::Text(text)), _) => Some(text),
            (_, Some(Hole::Metavariable(name, _) | Hole::Ellipsis(Some(name)))) => {
                Some(self.env.get(name)?.text().to_owned())
            }
            _ => None,
        }
    }

    fn call(&self, function: &str, arguments: &[&Pattern]) -> Option<Constant> {
        let last = *arguments.last()?;
        Some(match (function, self.value(last)) {
            ("int", Some(Constant::Number(number))) => Constant::Number(number.trunc()),
            ("float", Some(number @ Constant::Number(_))) => number,
            ("int" | "float", _) => Constant::Number(self.text(last)?.parse().ok()?),
            ("len", _) => Constant::Number(self.text(last)?.chars().count() as f64),
            ("lower", _) => Constant::Text(self.text(last)?.to_ascii_lowercase()),
            ("upper", _) => Constant::Text(self.text(last)?.to_ascii_uppercase()),
            ("match", _) => {
                let (regex, text) =
                    (Regex::anchored(&self.text(arguments[0])?).ok()?, self.text(last)?);
                Constant::Boolean(regex.find_all(&text).next().is_some())
            }
            _ => Constant::Text(self.text(last)?),
        })
    }
}

fn compare(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    let alike = std::mem::discriminant(&left) == std::mem::discriminant(&right);
    Some(Constant::Boolean(match operator {
        "==" => left == right,
        "!=" => left != right,
        "<" => alike && left < right,
        "<=" => alike && left <= right,
        ">" => alike && left > right,
        ">=" => alike && left >= right,
        _ => return meaning::combine(operator, left, right),
    }))
}
