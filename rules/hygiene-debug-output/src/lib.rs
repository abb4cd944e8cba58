//! Prints and breakpoints left over from debugging.

mod programs;

use lmp_rule::prelude::*;
use lmp_shared_names::first_of;

const CONSOLE: [&str; 22] = [
    "assert",
    "clear",
    "count",
    "countReset",
    "debug",
    "dir",
    "dirxml",
    "error",
    "group",
    "groupCollapsed",
    "groupEnd",
    "info",
    "log",
    "profile",
    "profileEnd",
    "table",
    "time",
    "timeEnd",
    "timeLog",
    "timeStamp",
    "trace",
    "warn",
];
const RUST: [&str; 5] = ["dbg", "print", "println", "eprint", "eprintln"];
const PYTHON: [&str; 5] = ["print", "pprint", "pp", "breakpoint", "set_trace"];
/// The full names of Go's, Java's and C#'s.
const PRINTS: [&str; 13] = [
    "fmt.Print",
    "fmt.Printf",
    "fmt.Println",
    "System.out.print",
    "System.out.printf",
    "System.out.println",
    "System.err.print",
    "System.err.printf",
    "System.err.println",
    "System.Console.Write",
    "System.Console.WriteLine",
    "System.Console.Out.Write",
    "System.Console.Out.WriteLine",
];
const AIDS: [&str; 7] = [
    "print",
    "println",
    "runtime.Breakpoint",
    "github.com/davecgh/go-spew/spew.Dump",
    "Thread.dumpStack",
    "System.Diagnostics.Debugger.Break",
    "System.Diagnostics.Debugger.Launch",
];

#[derive(Options)]
struct Options {
    /// The methods of `console` that may be called.
    #[option(default = ["warn", "error"])]
    allow_console: Vec<String>,
    /// Path patterns of the files whose job is to print. Breakpoints and `dbg!` are reported there too.
    #[option(default = [
        "**/{bin,cli,cmd,commands,scripts,examples,benches,benchmarks}/**",
        "**/{main.rs,build.rs,__main__.py,cli.*,commands.*,Program.cs,*.ipynb}",
    ])]
    programs: Vec<String>,
    /// Report prints in test code too.
    tests: bool,
}

#[derive(PartialEq)]
enum Leftover {
    Print,
    Debugger,
}

fn triggers(options: &Options) -> [Trigger; 5] {
    let names = PRINTS.iter().chain(&AIDS).filter_map(|name| name.rsplit('.').next());
    let methods = CONSOLE.iter().filter(|method| !options.allows(method));
    [
        calls(methods).languages(Language::ECMASCRIPT).containing(["console"]),
        kinds([Kind::DebuggerStatement]),
        macros(RUST),
        calls(PYTHON).languages([Language::Python]),
        calls(names.chain(["printStackTrace"])).languages([
            Language::Go,
            Language::Java,
            Language::CSharp,
        ]),
    ]
}

#[rule(id = "hygiene.debug-output", on = triggers(options))]
fn check(file: File, options: &Options, report: &mut Report) {
    let is_program = path_matches(&options.programs, file.path())
        || !options.programs.is_empty() && programs::says_it_is_one(file);
    for node in file.triggered() {
        let may_print = || is_program || node.is_test() && !options.tests || in_python_main(node);
        match leftover(node, options) {
            Some(Leftover::Debugger) => report
                .at(node)
                .message("a debugging aid was left in")
                .expected("no breakpoint or debug dump"),
            Some(Leftover::Print) if !may_print() => report
                .at(node)
                .message("this prints straight to the console")
                .expected("the project's logger, or no output"),
            _ => continue,
        };
    }
}

impl Options {
    fn allows(&self, method: &str) -> bool {
        self.allow_console.iter().any(|allowed| allowed == method)
    }
}

fn leftover(node: Node, options: &Options) -> Option<Leftover> {
    if node.kind() == Kind::DebuggerStatement {
        return Some(Leftover::Debugger);
    }
    if matches!(node.language(), Language::Go | Language::Java | Language::CSharp) {
        return by_full_name(node.to()?);
    }
    let name = node.external_name()?;
    match node.language() {
        Language::Rust => match name.strip_prefix("std.").unwrap_or(&name) {
            "dbg" => Some(Leftover::Debugger),
            name => RUST.contains(&name).then_some(Leftover::Print),
        },
        Language::Python => match &*name {
            "breakpoint" | "pdb.set_trace" | "ipdb.set_trace" | "pudb.set_trace" => {
                Some(Leftover::Debugger)
            }
            "print" | "pprint.pprint" | "pprint.pp" => {
                let stream = node.get("file").or(node.get("stream"));
                stream.is_none_or(is_standard_stream).then_some(Leftover::Print)
            }
            _ => None,
        },
        _ => {
            let method = name.strip_prefix("console.")?;
            (CONSOLE.contains(&method) && !options.allows(method)).then_some(Leftover::Print)
        }
    }
}

fn by_full_name(call: Call) -> Option<Leftover> {
    let dumps_trace = call.name() == "printStackTrace" && call.argument(0).is_none();
    if dumps_trace || first_of(*call, &PRINTS).is_some() {
        return Some(Leftover::Print);
    }
    // Only in Go are `print` and `println` built in.
    let aid = first_of(*call, &AIDS)?;
    (aid.contains('.') || call.language() == Language::Go).then_some(Leftover::Debugger)
}

fn is_standard_stream(stream: Node) -> bool {
    matches!(stream.external_name().as_deref(), Some("sys.stdout" | "sys.stderr"))
}

/// Under `if __name__ == "__main__"`.
fn in_python_main(node: Node) -> bool {
    let conditions = node.ancestors().filter_map(|outer| outer.child(Field::Condition));
    node.language() == Language::Python
        && conditions.flat_map(Node::children).any(|side| side.string() == Some("__main__"))
}
