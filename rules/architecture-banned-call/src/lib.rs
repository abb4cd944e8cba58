//! Calls that a team has decided against.

use lmp_rule::prelude::*;
use lmp_shared_names::is_named;

#[derive(Options)]
struct Options {
    /// The calls to report.
    calls: Vec<Ban>,
    /// Check test code too.
    tests: bool,
}

#[derive(Options)]
struct Ban {
    /// A full name, such as `child_process.exec`, `std::thread::sleep` or `println!`. `fs.*` is
    /// everything in a module, and `*.rawQuery` a method on anything.
    #[option(shorthand, check = is_pattern)]
    name: String,
    /// Why it is banned.
    reason: Option<String>,
    /// What to call instead.
    instead: Option<String>,
    /// Path patterns of the files that may call it.
    allow: Vec<String>,
}

fn is_pattern(name: &str) -> Result<(), String> {
    let pattern = normalized(name);
    let fixed = pattern.strip_prefix("*.").or(pattern.strip_suffix(".*")).unwrap_or(&pattern);
    if fixed.is_empty() || fixed.bytes().any(|byte| b"*() ".contains(&byte)) {
        return Err("expected a name such as `fs.readFileSync`, `fs.*` or `*.rawQuery`".into());
    }
    Ok(())
}

/// A name as resolution spells it.
fn normalized(name: &str) -> String {
    let name = name.strip_prefix("node:").unwrap_or(name);
    name.strip_suffix('!').unwrap_or(name).replace("::", ".")
}

fn triggers(options: &Options) -> impl Iterator<Item = Trigger> {
    options.calls.iter().map(|ban| {
        let pattern = normalized(&ban.name);
        let mut segments = pattern.rsplit(['.', '/']);
        let trigger = classes([ban.class()]).without(Flags::TEST.when(!options.tests));
        // A default import is called by any name, so only the text can narrow the search.
        trigger.containing(segments.find(|segment| *segment != "*"))
    })
}

#[rule(id = "architecture.banned-call", on = triggers(options))]
fn check(file: File, options: &Options, report: &mut Report) {
    let applies = |ban: &&Ban| !path_matches(&ban.allow, file.path());
    let bans: Vec<_> =
        options.calls.iter().filter(applies).map(|ban| (ban, normalized(&ban.name))).collect();
    for call in file.triggered() {
        let target = call.resolve();
        let mut candidates = bans.iter().filter(|(ban, _)| call.is(ban.class()));
        let Some((ban, _)) = candidates.find(|(_, pattern)| matches(pattern, call, &target)) else {
            continue;
        };
        let reason = ban.reason.as_deref();
        let message =
            ["`", &ban.name, "` is banned here", reason.map_or("", |_| ": "), reason.unwrap_or("")];
        let expected = ban.instead.as_deref().unwrap_or("no such call");
        report.at(call).message(message.concat()).expected(expected);
    }
}

impl Ban {
    fn class(&self) -> Class {
        if self.name.ends_with('!') { Class::Macro } else { Class::Call }
    }
}

fn matches(pattern: &str, call: Node, target: &Binding) -> bool {
    if let Some(method) = pattern.strip_prefix("*.") {
        let is_method = call.to::<Call>().and_then(Call::receiver).is_some();
        let owner = target.name.strip_suffix(method);
        return owner.is_some_and(|owner| owner.ends_with('.') || is_method && owner.is_empty())
            || is_method && call.value() == Some(method);
    }
    let Some(module) = pattern.strip_suffix(".*") else {
        return is_named(call, target, pattern);
    };
    // The module may be any start of the name. A bare name is not taken for one of its members.
    let starts = target.name.match_indices('.').map(|(end, _)| end).chain([target.name.len()]);
    starts.filter_map(|end| target.name.get(..end)).any(|start| {
        let mut owner = target.clone();
        owner.name = start.into();
        let is_owner = start.len() < target.name.len();
        is_named(call.child(Field::Callee).filter(|_| is_owner).unwrap_or(call), &owner, module)
    })
}
