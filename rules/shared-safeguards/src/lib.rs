//! Compares what each function refuses, and which failures it lets out, before and after a change.

pub mod guards;
pub mod handlers;
mod units;

use lmp_rule::prelude::*;

pub fn triggers() -> Vec<Trigger> {
    let code = classes([Class::Function, Class::Call, Class::Attribute, Class::Assignment]);
    vec![code.without(Flags::TEST)]
}
