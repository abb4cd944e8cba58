//! What a step can do to stored data, and what the frameworks call such steps.

#[derive(Clone, Copy)]
pub enum Loss {
    Table,
    Column,
    Rows,
    Values,
    Type,
}

impl Loss {
    pub fn description(self) -> &'static str {
        match self {
            Self::Table => "drops a table, with all that it holds",
            Self::Column => "drops a column, with all that it holds",
            Self::Rows => "deletes rows",
            Self::Values => "overwrites stored values",
            Self::Type => "converts a column, which can cut its values short",
        }
    }

    /// By the name of a framework's step, in any case: `drop_table`, `dropTable`, `DropTable`.
    pub fn of_step(name: &str) -> Option<Self> {
        Some(match &*name.replace('_', "").to_ascii_lowercase() {
            "droptable" | "droptableifexists" | "dropalltables" | "dropjointable"
            | "dropschema" | "dropdatabase" | "dropcollection" | "deletemodel" => Self::Table,
            "dropcolumn" | "dropcolumns" | "removecolumn" | "removecolumns" | "removefield"
            | "removereference" => Self::Column,
            "truncate" | "cleartable" | "bulkdelete" | "deletedata" | "deletemany"
            | "deleteall" | "destroyall" => Self::Rows,
            _ => return None,
        })
    }
}
