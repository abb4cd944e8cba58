//! A value spliced into a shell command can add commands of its own.

use lmp_rule::prelude::*;
use lmp_shared_strings::spliced_value;

const CLEANERS: [&str; 5] = ["quote", "escape", "shellescape", "sanitiz", "list2cmdline"];
const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "powershell", "pwsh"];
/// Functions that always hand their first argument to a shell.
const ALWAYS: [&str; 8] = [
    "child_process.exec",
    "child_process.execSync",
    "shelljs.exec",
    "os.system",
    "os.popen",
    "subprocess.getoutput",
    "subprocess.getstatusoutput",
    "asyncio.create_subprocess_shell",
];
/// Modules whose functions use a shell when told to.
const ON_REQUEST: [&str; 4] =
    ["child_process.", "execa", "subprocess.", "asyncio.create_subprocess_"];

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 3] {
    let every_call = || classes([Class::Call]);
    [
        every_call().languages(Language::ECMASCRIPT).containing([
            "child_process",
            "shelljs",
            "execa",
        ]),
        every_call().languages([Language::Python]).containing(["subprocess", "system(", "popen"]),
        calls(["arg", "args"]).languages([Language::Rust]).containing(["Command"]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "security.shell-concat", on = triggers(options))]
fn check(call: Call, _: &Options, report: &mut Report) {
    let command = match call.language() {
        Language::Rust => builder_script(call),
        _ => script(call),
    };
    if let Some(value) = command.and_then(|command| spliced_value(command, &CLEANERS)) {
        let shown = if call.language() == Language::Rust { call.tail() } else { call.span() };
        report
            .at(call)
            .show(shown)
            .related(value, "this becomes part of the command")
            .message("a value is spliced into a shell command")
            .expected("a program with a list of arguments, and no shell");
    }
}

/// What a JavaScript or Python call gives to a shell.
fn script(call: Call) -> Option<Node> {
    let first = call.argument(0).or_else(|| call.get("args").or(call.get("cmd")))?;
    let name = call.external_name().or_else(|| promisified(call))?;
    if ALWAYS.contains(&&*name) {
        return Some(first);
    }
    if !ON_REQUEST.iter().any(|module| name.starts_with(module)) {
        return None;
    }
    let mut settings = call.arguments().chain([*call]).filter_map(|holder| holder.get("shell"));
    if settings.any(|shell| shell.boolean() == Some(true) || shell.string().is_some()) {
        return Some(first);
    }
    let mut words = words_of(call);
    words.next().filter(|program| is_shell(*program))?;
    words.skip_while(|word| !is_script_flag(*word)).nth(1)
}

/// `const run = promisify(exec)`.
fn promisified(call: Call) -> Option<String> {
    let declaration = call.resolve().declaration?;
    let value =
        declaration.child(Field::Value).or_else(|| declaration.parent()?.child(Field::Value));
    let wrapper = value?.to::<Call>().filter(|wrapper| wrapper.name() == "promisify")?;
    wrapper.argument(0)?.external_name()
}

/// What this link of `Command::new("sh").arg("-c").arg(…)` gives to the shell.
fn builder_script(call: Call) -> Option<Node> {
    let earlier = || std::iter::successors(call.receiver(), |link| link.to::<Call>()?.receiver());
    let mut links = earlier().filter_map(Node::to::<Call>);
    let program = links.clone().find(|link| link.name() == "new")?.argument(0)?;
    let previous = links.find(|link| matches!(link.name(), "arg" | "args"));
    let words = previous.and_then(|link| words_of(link).last()).into_iter().chain(words_of(call));
    let script = words.skip_while(|word| !is_script_flag(*word)).nth(1);
    script.filter(|_| is_shell(program))
}

/// A call's arguments, with lists laid flat.
fn words_of(call: Call) -> impl Iterator<Item = Node> {
    let mut words = Vec::new();
    for argument in call.arguments() {
        let borrowed = argument.child(Field::Value).filter(|_| argument.kind() == Kind::Reference);
        match borrowed.unwrap_or(argument) {
            list if list.is(Class::Array) => words.extend(list.items()),
            word => words.push(word),
        }
    }
    words.into_iter()
}

fn is_shell(program: Node) -> bool {
    let name = program.string().and_then(|path| path.rsplit('/').next());
    name.is_some_and(|name| SHELLS.contains(&name))
}

fn is_script_flag(word: Node) -> bool {
    matches!(word.string(), Some("-c" | "-lc" | "-ec" | "/c" | "/C" | "-Command"))
}
