//! Code that runs on installation runs on every machine of the team, unasked.

use lmp_rule::prelude::*;

/// The scripts that npm runs by itself on `npm install`.
const HOOKS: [&str; 8] = [
    "preinstall",
    "install",
    "postinstall",
    "preprepare",
    "prepare",
    "postprepare",
    "prepublish",
    "dependencies",
];

#[derive(Options)]
struct Options {
    /// npm commands that are welcome as they stand.
    #[option(default = ["husky", "husky install"])]
    allow: Vec<String>,
}

#[derive(Facts)]
struct Script {
    /// A change to it makes the script a new one.
    identity: String,
    description: String,
    span: Option<Span>,
}

struct InstallScript;

#[rule(id = "delivery.install-script")]
impl ChangeRule for InstallScript {
    type Options = Options;
    type Facts = Vec<Script>;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![files().paths(["**/{package.json,Cargo.toml,build.rs,setup.py}"])]
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**/Cargo.toml".into()]
    }

    fn check_file(file: File, options: &Options, _: &mut Report) -> Option<Vec<Script>> {
        let script = |identity: &[&str], description: &[&str], at: Option<Node>| Script {
            identity: identity.join(" "),
            description: description.concat(),
            span: at.map(Node::span),
        };
        Some(match file.name() {
            "package.json" => {
                let hooks = file.data()?.get("scripts")?.pairs().filter_map(|pair| {
                    let name = pair.key().filter(|name| HOOKS.contains(name))?;
                    let command = pair.content()?.string()?;
                    let is_allowed = options.allow.iter().any(|allowed| allowed == command);
                    (!is_allowed).then(|| {
                        script(&[name, command], &["The `", name, "` script"], Some(*pair))
                    })
                });
                hooks.collect()
            }
            "Cargo.toml" => {
                let build = file.data()?.lookup(&["package", "build"])?;
                let path = build.string().filter(|path| *path != "build.rs")?;
                vec![script(&[path], &["The build script `", path, "`"], Some(build))]
            }
            "build.rs" => vec![script(&[], &["This build script"], None)],
            _ => {
                let pairs = file.root().find(&[Class::Pair]);
                let commands = pairs
                    .filter(|pair| pair.value() == Some("cmdclass"))
                    .filter_map(|pair| pair.child(Field::Value));
                let overrides = commands.flat_map(Node::pairs).filter_map(|pair| {
                    let name = pair.key().filter(|name| {
                        matches!(*name, "install" | "develop" | "egg_info" | "build_py")
                    })?;
                    Some(script(&[name], &["The custom `", name, "` command"], Some(*pair)))
                });
                overrides.collect()
            }
        })
    }

    fn check_change(change: &Change<Vec<Script>>, _: &Options, report: &mut ChangeReport) {
        for side in [Side::Base, Side::Head] {
            for version in change.side(side) {
                // Elsewhere than beside a manifest, `build.rs` is an ordinary module.
                let folder = version.path.strip_suffix("build.rs");
                if folder.is_some_and(|folder| {
                    change.version(side, &[folder, "Cargo.toml"].concat()).is_none()
                }) {
                    continue;
                }
                for script in version.facts.iter().flatten() {
                    report
                        .at(side, &version.path, script.span.map_or(Place::FILE, Place::from))
                        .key(["runs ", &script.identity].concat())
                        .message(
                            [
                                &script.description,
                                " will run on every machine that installs or builds the package",
                            ]
                            .concat(),
                        )
                        .expected("a step that people run when they choose to")
                        .needs_approval();
                }
            }
        }
    }
}
