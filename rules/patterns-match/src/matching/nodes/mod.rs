//! Whether one pattern matches one node. Lists and statements recurse into this, and it into them.

mod lists;
mod names;
pub mod statements;

use lmp_rule::prelude::*;

use super::env::{Bound, Env, Envs, then, when};
use super::meaning::{self, Constant};
use crate::read::{Hole, Pattern, as_hole, is_wrapper, modifiers_in};

pub fn matches(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    if let Some(hole) = &pattern.hole {
        return fills(hole, pattern, node, env);
    }
    if is_wrapper(node.class(), node.kind()) && node.class() != pattern.class {
        return node.children().flat_map(|part| matches(pattern, part, env)).collect();
    }
    if node.is(Class::Cast) && pattern.class != Class::Cast && node.language().is_ecmascript() {
        return node.child(Field::Value).map_or(Vec::new(), |inner| matches(pattern, inner, env));
    }
    match pattern.class {
        Class::String | Class::Number | Class::Boolean | Class::Null => literal(pattern, node, env),
        Class::Identifier | Class::Member => names::name(pattern, node, env),
        Class::Assignment if node.is(Class::Binding) && pattern.value() == Some("=") => {
            let parts = [(Field::Left, Field::Name), (Field::Right, Field::Value)];
            parts.into_iter().fold(vec![env.clone()], |envs, (ours, theirs)| {
                then(envs, &mut |env| child(pattern.child(ours), node.child(theirs), env))
            })
        }
        _ if !same_construct(pattern, node) => Vec::new(),
        Class::Import => names::import(pattern, node, env),
        Class::ImportedName => names::imported_name(pattern, node, env),
        Class::Attribute => attribute(pattern, node, env),
        Class::Block => statements::body(pattern, node, env),
        Class::Pair => pair(pattern, node, env),
        _ => by_fields(pattern, node, env),
    }
}

/// Whether a search may report `node`: a property's name or a key is no expression by itself.
pub fn stands_alone(pattern: &Pattern, node: Node) -> bool {
    let is_label = || match node.field() {
        Field::Property => !node.parent().is_some_and(|member| member.has(Flags::COMPUTED)),
        Field::Key | Field::Label => node.is(Class::Identifier),
        Field::Name => {
            !node.parent().is_some_and(|p| matches!(p.class(), Class::Type | Class::Binding))
        }
        _ => false,
    };
    (pattern.hole.is_none() || is_expression(node.class())) && !is_label()
}

fn is_expression(class: Class) -> bool {
    (Class::Shortcut..=Class::Array).contains(&class) && class != Class::Text
        || class == Class::Element
}

fn child(pattern: Option<&Pattern>, node: Option<Node>, env: &Env) -> Envs {
    match (pattern, node) {
        (Some(pattern), Some(node)) => matches(pattern, node, env),
        (pattern, _) => when(pattern.is_none_or(Pattern::is_ellipsis), env),
    }
}

fn fills(hole: &Hole, pattern: &Pattern, node: Node, env: &Env) -> Envs {
    match *hole {
        Hole::Deep => {
            pattern.children.iter().flat_map(|inner| anywhere_in(inner, node, env)).collect()
        }
        Hole::Ellipsis(None) => vec![env.clone()],
        Hole::Ellipsis(Some(name)) => env.with(name, Bound::node(node)).into_iter().collect(),
        // A keyword argument is no expression.
        Hole::Metavariable(..)
            if node.kind() == Kind::KeywordArgument && node.language() == Language::Python =>
        {
            Vec::new()
        }
        Hole::Metavariable(name, wanted) => {
            let own_name = node.child(Field::Name).filter(|_| node.is(Class::Parameter));
            let bound = env.with(name, Bound::node(own_name.unwrap_or(node)));
            let Some(wanted) = wanted else { return bound.into_iter().collect() };
            let types = meaning::type_names(node);
            let typed = bound.and_then(|env| match as_hole(wanted) {
                Some(Hole::Metavariable(name, _)) => {
                    env.with(name, Bound::text_of(node, types.first()?))
                }
                _ => types.contains(&wanted.replace(' ', "")).then_some(env),
            });
            typed.into_iter().collect()
        }
    }
}

fn anywhere_in(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let below = node.descendants().filter(|below| stands_alone(pattern, *below));
    let mut envs: Envs =
        [node].into_iter().chain(below).flat_map(|n| matches(pattern, n, env)).collect();
    envs.dedup();
    envs
}

fn literal(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let hole = pattern.value().filter(|_| pattern.class == Class::String).and_then(as_hole);
    match (hole, meaning::constant(node)) {
        (
            Some(Hole::Metavariable(name, _) | Hole::Ellipsis(Some(name))),
            Some(Constant::Text(text)),
        ) => env.with(name, Bound::text_of(node, &text)).into_iter().collect(),
        (Some(_), constant) => when(matches!(constant, Some(Constant::Text(_))), env),
        (None, constant) => when(
            constant.is_some() && constant == meaning::literal(pattern.class, pattern.value()),
            env,
        ),
    }
}

/// The two are the same thing, their children aside.
fn same_construct(pattern: &Pattern, node: Node) -> bool {
    let (class, kind) = (pattern.class, pattern.kind);
    if node.class() != class && (class, node.class()) != (Class::Signature, Class::Function) {
        return false;
    }
    let agree = |flag| pattern.flags.contains(flag) == node.has(flag);
    let same = match class {
        Class::Call => (kind == Kind::NewExpression) == (node.kind() == Kind::NewExpression),
        Class::Binary
        | Class::Logical
        | Class::Unary
        | Class::Assignment
        | Class::Spread
        | Class::Regex => pattern.value() == node.value(),
        Class::Text => pattern.value().map(str::trim) == node.value().map(str::trim),
        Class::Loop if has_any_head(pattern) => {
            node.kind() != Kind::WhileStatement || node.kind() == kind
        }
        Class::Parameter => {
            agree(Flags::REST) && (node.language() != Language::Go || agree(Flags::RECEIVER))
        }
        Class::Function => {
            !pattern.flags.contains(Flags::INLINE)
                || pattern.child(Field::Name).is_some()
                || node.child(Field::Name).is_none()
        }
        Class::Try => {
            pattern.child(Field::Finally).is_some() == node.child(Field::Finally).is_some()
        }
        Class::Binding => is_declared_alike(pattern, node),
        Class::Definition => {
            kind == node.kind()
                || (kind, node.kind()) == (Kind::ClassExpression, Kind::ClassDeclaration)
        }
        Class::Signature
        | Class::Import
        | Class::ImportedName
        | Class::Pair
        | Class::Element
        | Class::Template
        | Class::Block => true,
        _ if pattern.children.is_empty() && class == Class::Other => {
            kind == node.kind() && pattern.value() == node.value()
        }
        _ => kind == node.kind(),
    };
    let flags = [Flags::ASYNC, Flags::UNSAFE, Flags::TYPE_ONLY];
    same && flags.iter().all(|flag| !pattern.flags.contains(*flag) || node.has(*flag))
        && has_modifiers(pattern, node)
}

/// JavaScript's `var` stands for any keyword, as does a pattern with none.
fn is_declared_alike(pattern: &Pattern, node: Node) -> bool {
    let keyword =
        pattern.keyword.as_deref().filter(|word| *word != "var" || node.language() == Language::Go);
    (pattern.kind == Kind::LetCondition) == (node.kind() == Kind::LetCondition)
        && (pattern.keyword.is_none() || node.kind() == Kind::VariableDeclarator)
        && keyword.is_none_or(|keyword| node.parent().and_then(Node::value) == Some(keyword))
}

/// `for (...)`, or Go's `for ... {`.
fn has_any_head(pattern: &Pattern) -> bool {
    let mut head = pattern.children.iter().filter(|child| child.field != Field::Body).peekable();
    pattern.class == Class::Loop && head.peek().is_some() && head.all(Pattern::is_ellipsis)
}

fn has_modifiers(pattern: &Pattern, node: Node) -> bool {
    if pattern.modifiers.is_empty() {
        return true;
    }
    let holders = node.ancestors().take_while(|above| is_wrapper(above.class(), above.kind()));
    let start = holders.last().unwrap_or(node).span().start;
    let start = node.children_in(Field::Attribute).map(|a| a.span().end).fold(start, u32::max);
    let name = node.child(Field::Name).or(node.child(Field::Body));
    let end = name.map_or(start, |name| name.span().start).max(start);
    let written = modifiers_in(Span::new(start, end).text());
    pattern.modifiers.iter().all(|modifier| written.contains(modifier))
}

fn by_fields(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let mut fields: Vec<Field> = pattern.children.iter().map(|child| child.field).collect();
    // Having none of these says something; having none of the others leaves them free.
    fields.extend(match pattern.class {
        Class::Call | Class::Macro => Some(Field::Argument),
        Class::Function | Class::Signature => Some(Field::Parameter),
        Class::Array | Class::Object | Class::Template => Some(Field::Item),
        Class::Return | Class::Throw | Class::Yield => Some(Field::Value),
        Class::Assert if !pattern.children.iter().any(Pattern::is_ellipsis) => Some(Field::Value),
        Class::Loop => Some(Field::Condition),
        Class::Catch if pattern.child(Field::Name).is_none() => Some(Field::Type),
        _ => None,
    });
    // What rules out most nodes at least cost goes first.
    fields.sort_by_key(|field| (matches!(*field, Field::Body | Field::Then | Field::Item), *field));
    fields.dedup();
    fields.retain(|field| *field == Field::Body || !has_any_head(pattern));
    fields.into_iter().fold(vec![env.clone()], |envs, field| {
        then(envs, &mut |env| in_field(pattern, node, field, env))
    })
}

fn in_field(pattern: &Pattern, node: Node, field: Field, env: &Env) -> Envs {
    let ours = pattern.children_in(field);
    let is_layout = |child: &Node| child.kind() == Kind::JSXText && child.text().trim().is_empty();
    let theirs: Vec<Node> = node.children_in(field).filter(|child| !is_layout(child)).collect();
    match (field, pattern.class) {
        (Field::Body, Class::Case) => statements::list(&ours, &theirs, env),
        (Field::Body | Field::Then | Field::Else | Field::Finally, class)
            if class != Class::Conditional =>
        {
            theirs.first().map_or(Vec::new(), |body| statements::body(ours[0], *body, env))
        }
        (Field::Argument, _) => lists::arguments(&ours, &theirs, env),
        (Field::Attribute | Field::Base | Field::Catch | Field::Case, _)
        | (Field::Type, Class::Catch)
            if !ours.is_empty() =>
        {
            lists::among(&ours, &theirs, env, true)
        }
        (Field::Item, Class::Definition | Class::Module | Class::Export | Class::With) => {
            lists::among(&ours, &theirs, env, true)
        }
        (Field::Item, _)
            if pattern.class == Class::Object || pattern.kind == Kind::ObjectPattern =>
        {
            let is_record = matches!(
                node.language(),
                Language::JavaScript | Language::TypeScript | Language::Json
            );
            lists::among(&ours, &theirs, env, is_record)
        }
        _ => lists::in_order(&ours, &theirs, env),
    }
}

/// A key is the same with or without quotes.
fn pair(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let mut envs = child(pattern.child(Field::Key), node.child(Field::Key), env);
    if envs.is_empty() && pattern.value.is_some() && pattern.value() == node.value() {
        envs.push(env.clone());
    }
    then(envs, &mut |env| child(pattern.child(Field::Value), node.child(Field::Value), env))
}

/// `@a(...)` matches `@a` too.
fn attribute(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let (Some(ours), Some(theirs)) = (pattern.child(Field::Value), node.child(Field::Value)) else {
        return Vec::new();
    };
    match (ours.child(Field::Callee), theirs.child(Field::Callee)) {
        (Some(name), None) if ours.children_in(Field::Argument).iter().all(|a| a.is_ellipsis()) => {
            matches(name, theirs, env)
        }
        _ => matches(ours, theirs, env),
    }
}
