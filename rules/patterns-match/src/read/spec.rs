//! A rule as it is run.

use super::pattern::Pattern;
use crate::regex::Regex;

pub struct Spec {
    pub message: String,
    pub fix: Option<String>,
    pub search: Search,
}

pub enum Search {
    Formula(Formula),
    Taint(Taint),
}

pub enum Formula {
    /// Statements, or one expression or declaration.
    Pattern(Vec<Pattern>),
    Regex(Regex),
    Either(Vec<Formula>),
    All(Vec<Clause>),
}

/// One entry of `patterns`.
pub enum Clause {
    Is(Formula),
    Inside(Formula),
    Not(Formula),
    NotInside(Formula),
    NotRegex(Regex),
    Where(&'static str, Condition),
    Comparison(Comparison),
    Focus(Vec<&'static str>),
}

/// What a metavariable must be.
pub enum Condition {
    /// With `true`, the constant that it stands for is matched, rather than its text.
    Regex(Regex, bool),
    Formula(Formula),
    Type(Vec<String>),
}

pub struct Comparison {
    /// In Python.
    pub expression: Pattern,
    /// Quotes around a metavariable's text are dropped.
    pub strip: bool,
}

#[derive(Default)]
pub struct Taint {
    pub sources: Vec<Marker>,
    pub sanitizers: Vec<Marker>,
    pub sinks: Vec<Marker>,
    /// Each with the metavariables that taint flows from and to.
    pub propagators: Vec<(Formula, &'static str, &'static str)>,
}

/// Where taint starts, ends or must not arrive.
pub struct Marker {
    pub formula: Formula,
    /// It acts on the variable that it matches, from there on.
    pub by_side_effect: bool,
    /// It is the match alone, and not also every expression within.
    pub exact: bool,
}
