//! Which of a call's arguments a shell will read as a script.

use lmp_rule::prelude::*;
use lmp_shared_names::{first_of, refers_to, type_of};
use lmp_shared_strings::{Part, parts_through_variable};

const SHELLS: [&str; 9] =
    ["sh", "bash", "zsh", "dash", "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh"];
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

pub fn given_to_shell(node: Node) -> Option<Node> {
    if node.language() == Language::CSharp {
        return started_script(node);
    }
    let call = node.to::<Call>()?;
    match call.language() {
        Language::Rust => builder_script(call),
        Language::Go => {
            let name = first_of(node, &["os/exec.Command", "os/exec.CommandContext"])?;
            script_among(words_of(call).skip(usize::from(name.ends_with("Context"))))
        }
        Language::Java if is_runtime_exec(call) => {
            script_among(words_of(call)).or(call.argument(0))
        }
        Language::Java => script_among(words_of(call)),
        // The shell may be another command's argument, as after `sudo` or `xargs`.
        Language::Shell => {
            let words = [call.callee()].into_iter().chain(call.arguments());
            script_among(words.skip_while(|word| !is_shell(*word)))
        }
        _ => script(call),
    }
}

/// The script in a program and its arguments, if the program is a shell.
fn script_among(mut words: impl Iterator<Item = Node>) -> Option<Node> {
    words.next().filter(|program| is_shell(*program))?;
    words.skip_while(|word| !is_script_flag(*word)).nth(1)
}

/// `Runtime.exec` starts no shell, but splits its command at spaces as one would.
fn is_runtime_exec(call: Call) -> bool {
    let is_runtime = |it: Node| it.value() == Some("getRuntime") || type_of(it) == Some("Runtime");
    call.name() == "exec" && call.receiver().is_some_and(is_runtime)
}

/// What .NET's `Process.Start`, a `ProcessStartInfo` or an assignment to `Arguments` gives a shell.
fn started_script(node: Node) -> Option<Node> {
    let Some(call) = node.to::<Call>() else {
        let arguments = assigned_to(node, "Arguments")?;
        let mut around = node
            .ancestors()
            .find(|it| matches!(it.class(), Class::Block | Class::File))?
            .find(&[Class::Assignment]);
        return around
            .any(|it| assigned_to(it, "FileName").is_some_and(is_shell))
            .then_some(arguments);
    };
    let setting = |key| call.child(Field::Value)?.get(key);
    let is_start =
        matches!(call.name(), "Start" | "ProcessStartInfo") || call.kind() == Kind::NewExpression;
    let program = setting("FileName").or(call.argument(0));
    program.filter(|program| is_start && is_shell(*program))?;
    let arguments = setting("Arguments").or(setting("ArgumentList")).or(call.argument(1))?;
    match arguments.class() {
        Class::Array => arguments.items().skip_while(|word| !is_script_flag(*word)).nth(1),
        _ => Some(arguments),
    }
}

fn assigned_to(assignment: Node, member: &str) -> Option<Node> {
    assignment.child(Field::Left).filter(|left| left.value() == Some(member))?;
    assignment.child(Field::Right)
}

/// What a JavaScript or Python call gives to a shell.
fn script(call: Call) -> Option<Node> {
    let first = call.argument(0).or_else(|| call.get("args").or(call.get("cmd")))?;
    let name = call.external_name().or_else(|| promisified(call))?;
    if ALWAYS.contains(&&*name) || first_of(*call, &ALWAYS).is_some() {
        return Some(first);
    }
    let is_opened = || refers_to(*call, &["subprocess.", &name].concat());
    if !ON_REQUEST.iter().any(|module| name.starts_with(module)) && !is_opened() {
        return None;
    }
    let mut settings = call.arguments().chain([*call]).filter_map(|holder| holder.get("shell"));
    if settings.any(|shell| shell.boolean() == Some(true) || shell.string().is_some()) {
        return Some(first);
    }
    script_among(words_of(call))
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
            list if list.is(Class::Call) && matches!(list.value(), Some("of" | "asList")) => {
                words.extend(list.children_in(Field::Argument));
            }
            word => words.push(word),
        }
    }
    words.into_iter()
}

fn is_shell(program: Node) -> bool {
    let path = match parts_through_variable(program)[..] {
        [Part::Fixed(path)] => Some(path),
        _ => program.value().filter(|_| program.field() == Field::Callee),
    };
    let name = path.and_then(|path| path.rsplit(['/', '\\']).next());
    name.is_some_and(|name| SHELLS.contains(&name))
}

fn is_script_flag(word: Node) -> bool {
    word.string().is_some_and(runs_script)
}

/// `-c`, also after other letters as in `-euc`, and its like on Windows.
fn runs_script(flag: &str) -> bool {
    let is_short = flag.starts_with('-') && !flag.starts_with("--") && flag.len() <= 5;
    is_short && flag.ends_with('c') || matches!(flag, "/c" | "/C" | "-Command")
}
