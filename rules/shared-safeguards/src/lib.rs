//! Compares what each function refuses, and which failures it lets out, before and after a change.

pub mod guards;
pub mod handlers;
mod units;

use lmp_rule::prelude::*;

pub fn triggers() -> Vec<Trigger> {
    let code = classes([Class::Function, Class::Call, Class::Attribute, Class::Assignment]);
    let settings = files().paths([
        "**/{config,settings,application,appsettings,values}*.{json,toml,yml,yaml}",
        "**/{config,conf}/*.{json,toml,yml,yaml}",
    ]);
    vec![code.without(Flags::TEST), settings]
}
