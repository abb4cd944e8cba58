//! What the examination found.

use std::fmt::{self, Display};

use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    /// No check failed.
    pub healthy: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    status: Status,
    area: Area,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Mind,
    Trust,
    Git,
    Hooks,
    Mcp,
}

impl Report {
    pub(super) fn new() -> Self {
        Self { healthy: true, checks: Vec::new() }
    }

    pub(super) fn add(&mut self, status: Status, area: Area, message: impl Display) {
        self.healthy &= status != Status::Fail;
        self.checks.push(Check { status, area, message: message.to_string() });
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.checks.iter().try_for_each(|Check { status, area, message }| {
            let [status, area] =
                [format!("{status:?}"), format!("{area:?}")].map(|name| name.to_lowercase());
            writeln!(f, "{status:4}  {area:5}  {message}")
        })
    }
}
