//! What code stands for, as far as its own file shows: constants, full names and declared types.

use std::cell::OnceCell;

use lmp_rule::prelude::*;

/// A constant made of constants, and so on. Real ones are a few deep.
const DEPTH: u32 = 16;

#[derive(Clone, PartialEq, PartialOrd)]
pub enum Constant {
    Text(String),
    Number(f64),
    Boolean(bool),
    Null,
}

pub fn literal(class: Class, value: Option<&str>) -> Option<Constant> {
    Some(match class {
        Class::String | Class::Text => Constant::Text(value?.to_owned()),
        Class::Number => Constant::Number(value?.parse().ok()?),
        Class::Boolean => Constant::Boolean(value? == "true"),
        Class::Null => Constant::Null,
        _ => return None,
    })
}

pub fn constant(node: Node) -> Option<Constant> {
    fold(node, DEPTH)
}

fn fold(node: Node, depth: u32) -> Option<Constant> {
    let (node, depth) = (node.without_casts(), depth.checked_sub(1)?);
    let part = |field| fold(node.child(field)?, depth);
    match node.class() {
        Class::Identifier => fold(only_value(node)?, depth),
        Class::Binary => combine(node.value()?, part(Field::Left)?, part(Field::Right)?),
        Class::Unary if node.value() == Some("-") => {
            combine("-", Constant::Number(0.0), part(Field::Value)?)
        }
        Class::Template => node.items().try_fold(Constant::Text(String::new()), |text, item| {
            combine("+", text, fold(item, depth)?)
        }),
        class => literal(class, node.value()),
    }
}

pub fn combine(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    Some(match (left, right) {
        (Constant::Text(left), Constant::Text(right)) if operator == "+" => {
            Constant::Text(left + &right)
        }
        (Constant::Number(a), Constant::Number(b)) => Constant::Number(match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            "%" => a % b,
            "**" => a.powi(b as i32),
            "&" => (a as i64 & b as i64) as f64,
            "|" => (a as i64 | b as i64) as f64,
            "<<" => (a as i64).checked_shl(b as u32)? as f64,
            _ => return None,
        }),
        _ => return None,
    })
}

/// The value of a variable that is given one where it is declared, and never another.
fn only_value(variable: Node) -> Option<Node> {
    let declared = variable.resolve().declaration.filter(|declared| *declared != variable)?;
    let holder = declared.parent()?;
    let value = match holder.class() {
        Class::Binding => holder.child(Field::Value)?,
        Class::Assignment if declared.field() == Field::Left => holder.child(Field::Right)?,
        _ => return None,
    };
    let is_other_write = |target: &Node| {
        *target != declared
            && target.value() == declared.value()
            && (target.is(Class::Member) || target.resolve().declaration == Some(declared))
    };
    (!with_written(variable.file(), |written| written.iter().any(is_other_write))).then_some(value)
}

fn with_written<T>(file: File, read: impl FnOnce(&[Node]) -> T) -> T {
    thread_local!(static WRITTEN: OnceCell<Vec<Node>> = const { OnceCell::new() });
    let targets = |write: Node| {
        let target = match write.kind() {
            Kind::UpdateExpression => write.child(Field::Value),
            _ => write.child(Field::Left),
        };
        target.into_iter().flat_map(|target| target.items().chain([target]))
    };
    let find = || file.root().find(&[Class::Assignment, Class::Unary]).flat_map(targets).collect();
    WRITTEN.with(|written| read(written.get_or_init(find)))
}

/// The segments of the name that an import gives to a name or a member chain.
pub fn imported_name(node: Node) -> Option<Vec<String>> {
    let binding = node.resolve();
    let is_alias = binding.origin == Origin::Global && binding.declaration.is_some();
    // Go names a package by the end of its path.
    let name = match node.language() {
        Language::Go => binding.name.rsplit('/').next()?,
        _ => &binding.name,
    };
    (binding.origin == Origin::Imported || is_alias)
        .then(|| name.split('.').map(String::from).collect())
}

/// The ways to write the type that an expression is declared with, or evidently has.
pub fn type_names(node: Node) -> Vec<String> {
    let of_literal: &[&str] = match node.class() {
        Class::String | Class::Template => &["String", "string", "str", "&str"],
        Class::Number => &["int", "number", "long", "double", "float"],
        Class::Boolean => &["boolean", "bool"],
        _ => &[],
    };
    let mut names: Vec<_> = of_literal.iter().map(|name| (*name).to_owned()).collect();
    if let Some(written) = declared_type(node) {
        let text: String = written.text().split_whitespace().collect();
        let plain = text.split('<').next().unwrap_or_default();
        names
            .extend([plain, plain.rsplit(['.', ':']).next().unwrap_or_default()].map(String::from));
        // Go names a package by the end of its path.
        names.extend(
            written.external_name().and_then(|name| Some(name.rsplit('/').next()?.to_owned())),
        );
        names.insert(0, text);
    }
    names
}

fn declared_type(node: Node) -> Option<Node> {
    let evident = |value: Node| match (value.kind(), value.class()) {
        (Kind::NewExpression, _) => value.child(Field::Callee),
        (_, Class::Cast | Class::Object) => value.child(Field::Type),
        _ => None,
    };
    let holder = match node.class() {
        Class::Identifier => node.resolve().declaration?.parent()?,
        Class::Member if node.child(Field::Object)?.kind() == Kind::ThisExpression => {
            let class = node.ancestors().find(|above| above.is(Class::Definition))?;
            let constructors = class.items().filter(|item| item.value() == Some("constructor"));
            let mut fields =
                class.items().chain(constructors.flat_map(|c| c.children_in(Field::Parameter)));
            fields.find(|field| !field.is(Class::Function) && field.value() == node.value())?
        }
        _ => return evident(node),
    };
    let written = holder.child(Field::Type).filter(|written| written.value() != Some("var"));
    written.or_else(|| evident(holder.child(Field::Value)?))
}
