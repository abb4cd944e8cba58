//! Files that show by their own text that they are a program, or a command of one.

use lmp_rule::prelude::*;

/// Libraries that only a command line has a use for.
const PARSERS: [&str; 16] = [
    "clap",
    "argh",
    "structopt",
    "commander",
    "yargs",
    "cac",
    "clipanion",
    "@oclif",
    "argparse",
    "click",
    "typer",
    "github.com/spf13/cobra",
    "github.com/urfave/cli",
    "picocli",
    "System.CommandLine",
    "Spectre.Console",
];

pub fn says_it_is_one(file: File) -> bool {
    let has_shebang = Span::new(0, 3).text() == "#!/";
    has_shebang
        || file.root().find(&[Class::Import, Class::Function]).any(is_sign)
        || is_go_main(file)
}

fn is_sign(node: Node) -> bool {
    let name = node.value().unwrap_or_default();
    if node.is(Class::Import) {
        let mut rests = PARSERS.iter().filter_map(|parser| name.strip_prefix(parser));
        return rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']));
    }
    match node.language() {
        Language::Java => name == "main",
        Language::CSharp => name == "Main",
        _ => false,
    }
}

/// A small service keeps its handlers in `package main` too, so only the file with `main` counts.
fn is_go_main(file: File) -> bool {
    let is_main =
        |item: Node| item.kind() == Kind::FunctionDeclaration && item.value() == Some("main");
    file.language() == Language::Go && file.root().items().any(is_main)
}
