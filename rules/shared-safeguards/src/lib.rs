//! Compares what each function refuses, and which failures it lets out, before and after a change.

mod amount;
pub mod guards;
pub mod handlers;
mod pattern;
mod units;

use lmp_rule::prelude::*;

/// The files that are searched for a function, or for the users of a constant.
pub const SOURCES: &str = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,py,rs,go,java,cs}";

/// Where a failure can be hidden.
pub fn code() -> Trigger {
    let code = [Class::Function, Class::Call, Class::Attribute, Class::Assignment, Class::Binding];
    classes(code).without(Flags::TEST)
}

/// Where a guard can stand, or be set.
pub fn triggers() -> Vec<Trigger> {
    let settings = files().paths([
        "**/{config,settings,app,values,default,prod,server,service,security,compose,docker-compose}*.{json,toml,yml,yaml}",
        "**/{config,configs,conf,schemas}/*.{json,toml,yml,yaml}",
        "**/{deploy,k8s,infra,etc}/**/*.{toml,yml,yaml}",
        "**/*.{properties,ini,conf,tf,env,schema.json}",
        "**/{schema*.sql,*.prisma}",
        "**/{.env.prod*,.npmrc,Dockerfile,Makefile,package.json}",
        "**/*.{html,j2,jinja,jinja2,hbs,mustache,ejs,twig,cshtml,jsp}",
    ]);
    vec![code(), settings]
}
