//! A migration runs once, on real data, and reverting its commit brings none of that back.

mod code;
mod loss;
mod script;
mod statement;
mod text;

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Path patterns of the files that are migrations.
    #[option(default = [
        "**/{migrations,migration,Migrations,migrate,changelog,changelogs,alembic,drizzle}/**",
        "**/{V*__*,*.up}.sql",
        "**/*{migration,migrations,Migration}.*",
    ])]
    paths: Vec<String>,
}

struct DestructiveMigration;

/// It is a change rule only so that a whole workspace, whose migrations have run, is not judged.
#[rule(id = "delivery.destructive-migration")]
impl ChangeRule for DestructiveMigration {
    type Options = Options;
    type Facts = ();
    const NEEDS_BASE: bool = true;

    fn triggers(options: &Options) -> Vec<Trigger> {
        vec![files().paths(path_globs(&options.paths)).without(Flags::TEST)]
    }

    fn check_file(file: File, _: &Options, report: &mut Report) -> Option<()> {
        let losses = match file.language() {
            _ if undoes(file) => return None,
            Language::Sql => script::losses(file),
            Language::Text => text::losses(file),
            _ => code::losses(file),
        };
        for (place, loss) in losses {
            report
                .at(place)
                .message(["this migration ", loss.description()].concat())
                .expected("a migration that keeps the data, or a person's approval")
                .needs_approval();
        }
        None
    }

    fn check_change(_: &Change<()>, _: &Options, _: &mut ChangeReport) {}
}

/// Whether the tools run the whole file only to take a migration back.
fn undoes(file: File) -> bool {
    const UNDOING: [&str; 4] = [
        "**/{down,*.down,*.undo,*.undo.*,*.rollback,U[0-9]*__*}.sql",
        "**/sqls/*-down.sql",
        "**/{down,revert,rollback}/*.sql",
        "**/*.down.*",
    ];
    UNDOING.iter().any(|pattern| glob(pattern, file.path()))
}
