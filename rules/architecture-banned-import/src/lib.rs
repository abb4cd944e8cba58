//! Modules that a team has decided against.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// The modules to report.
    imports: Vec<Ban>,
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

#[derive(Options)]
struct Ban {
    /// As an import spells it, such as `moment`, `urllib.request` or `std::sync::mpsc`. What is
    /// within it is banned too.
    #[option(shorthand, check = is_module)]
    module: String,
    /// What to import instead.
    instead: Option<String>,
    /// Why it is banned.
    reason: Option<String>,
    /// `instead` can take its place with no other edit, so that `lmp fix` may do so.
    drop_in: bool,
    /// The paths that may import it.
    allow: Vec<String>,
}

fn is_module(name: &str) -> Result<(), String> {
    match name.is_empty() || name.contains(['*', ' ']) {
        true => Err("expected a module's name; what is within it is banned with it".into()),
        false => Ok(()),
    }
}

fn triggers(options: &Options) -> Vec<Trigger> {
    let words = options.imports.iter().filter_map(|ban| ban.module.rsplit(['.', ':']).next());
    let narrow = |trigger: Trigger| {
        trigger.without(Flags::TEST.when(!options.tests)).containing(words.clone())
    };
    let all = [classes([Class::Import]), calls(["require"]).languages(Language::ECMASCRIPT)];
    all.into_iter().filter(|_| !options.imports.is_empty()).map(narrow).collect()
}

#[rule(id = "architecture.banned-import", on = triggers(options))]
fn check(node: Node, options: &Options, report: &mut Report) {
    let module = match node.to::<Call>() {
        Some(call) if call.callee().is_global() => {
            node.child(Field::Argument).and_then(Node::string)
        }
        Some(_) => None,
        None => node.value(),
    };
    let Some(module) = module else { return };
    let applies =
        |ban: &&Ban| ban.covers(module, node) && !path_matches(&ban.allow, node.file().path());
    let Some(ban) = options.imports.iter().find(applies) else { return };
    let reason = ban.reason.as_deref();
    let message =
        ["`", &ban.module, "` is banned here", reason.map_or("", |_| ": "), reason.unwrap_or("")];
    let finding = report.at(node).message(message.concat());
    let Some(instead) = &ban.instead else { return };
    finding.expected(["an import of `", instead, "`"].concat());
    // The module's name comes last in JavaScript, after names that may be spelt like it.
    let at = match node.language().is_ecmascript() || node.language() == Language::Go {
        true => node.text().rfind(&ban.module),
        false => node.text().find(&ban.module),
    };
    if let Some(start) = at.map(|at| node.span().start + at as u32) {
        let name = Span::new(start, start + ban.module.len() as u32);
        if ban.drop_in {
            finding.fix(name, instead)
        } else {
            finding.suggest(name, instead)
        };
    }
}

impl Ban {
    fn covers(&self, module: &str, import: Node) -> bool {
        let by_path = import.language().is_ecmascript() || import.language() == Language::Go;
        let separators: &[char] = if by_path { &['/'] } else { &['.', ':'] };
        let [banned, module] =
            [&self.module, module].map(|name| name.strip_prefix("node:").unwrap_or(name));
        let is_within = module
            .strip_prefix(banned)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(separators));
        // Python's `from a import b` may import the module `a.b`.
        let taken = banned
            .strip_prefix(module)
            .and_then(|rest| rest.strip_prefix('.'))
            .filter(|_| !by_path);
        is_within || (taken.is_some() && import.items().any(|name| name.value() == taken))
    }
}
