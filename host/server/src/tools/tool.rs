//! A tool, and a call of it.

use lmp_engine::Observer;

use super::arguments::{Arguments, Parameter};
use crate::answer::{Answer, Failure};
use crate::project::Project;

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    /// It leaves a file of evidence.
    pub writes: bool,
    pub run: fn(&Call) -> Result<Answer, Failure>,
}

pub struct Call<'a> {
    pub project: &'a Project,
    pub arguments: Arguments,
    pub observer: &'a dyn Observer,
    /// All that the server has.
    pub tools: &'static [Tool],
}
