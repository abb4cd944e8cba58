//! Layers stay apart only while something keeps them so.

mod target;

use lmp_rule::prelude::*;

use target::Target;

#[derive(Options)]
#[option(check = names_exist)]
struct Options {
    /// The layers. A file belongs to the first that matches it.
    layers: Vec<Layer>,
    /// The folders in which Python modules and bare JavaScript specifiers are looked for.
    #[option(default = ["", "src"])]
    roots: Vec<String>,
    /// Let imports of types alone cross any boundary.
    allow_types: bool,
    /// Check test code too.
    tests: bool,
}

#[derive(Options)]
struct Layer {
    name: String,
    /// Path patterns of its files.
    paths: Vec<String>,
    /// Packages, crates or aliases that stand for it, with everything below them.
    modules: Vec<String>,
    /// The other layers that it may import.
    may_import: Vec<String>,
}

fn names_exist(options: &Options) -> Result<(), String> {
    let mut named = options.layers.iter().flat_map(|layer| &layer.may_import);
    match named.find(|name| !options.layers.iter().any(|layer| layer.name == **name)) {
        Some(name) => Err(["`may-import` names `", name, "`, which is not a layer"].concat()),
        None => Ok(()),
    }
}

fn triggers(options: &Options) -> [Trigger; 3] {
    let paths: Vec<String> =
        options.layers.iter().flat_map(|layer| path_globs(&layer.paths)).collect();
    [
        classes([Class::Import]),
        calls(["require"]).languages(Language::ECMASCRIPT),
        kinds([Kind::Path]).languages([Language::Rust]),
    ]
    .map(|trigger| trigger.paths(&paths).without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "architecture.boundary", on = triggers(options))]
fn check(file: File, options: &Options, report: &mut Report) {
    let holding = |path: &str| options.layers.iter().find(|layer| path_matches(&layer.paths, path));
    let Some(own) = holding(file.path()) else { return };
    for node in file.triggered().filter(|node| !(options.allow_types && node.has(Flags::TYPE_ONLY)))
    {
        for target in Target::all(node, &options.roots) {
            let by_module = options
                .layers
                .iter()
                .find(|layer| layer.modules.iter().any(|it| target.is_within(it)));
            let by_path = || target.paths.iter().find_map(|path| holding(path));
            if let Some(other) = by_module.or_else(by_path)
                && other.name != own.name
                && !own.may_import.contains(&other.name)
            {
                let allowed = match own.may_import.is_empty() {
                    true => "no import of another layer".into(),
                    false => ["imports of `", &own.may_import.join("`, `"), "` only"].concat(),
                };
                report
                    .at(node)
                    .key(target.module)
                    .message(
                        ["The layer `", &own.name, "` may not import `", &other.name, "`"].concat(),
                    )
                    .expected(allowed);
                break;
            }
        }
    }
}
