//! Every language that LMP reads, one entry each.

use crate::description::{
    C_COMMENTS, Comments, Description, HASH_COMMENTS, MARKUP, PLAIN, Role, Stray,
};

macro_rules! languages {
    ($($language:ident = $description:expr,)*) => {
        /// A language that has a tree, or plain text. JSX and JSONC are dialects.
        ///
        /// Ask a language's [`Description`] rather than matching on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Language {
            $($language,)*
        }

        impl Language {
            pub const ALL: [Self; [$(Self::$language),*].len()] = [$(Self::$language),*];

            pub const fn description(self) -> &'static Description {
                match self {
                    $(Self::$language => const { &$description },)*
                }
            }
        }
    };
}

// Minds sort their lists of languages in this order, so a new entry goes last.
languages! {
    JavaScript = Description {
        name: "javascript",
        role: Role::Source,
        extensions: &["js", "jsx", "mjs", "cjs"],
        interpreters: &["node", "nodejs", "babel-node", "zx", "qjs", "electron"],
        has_namesakes: true,
        comments: C_COMMENTS,
        ..PLAIN
    },
    TypeScript = Description {
        name: "typescript",
        role: Role::Source,
        extensions: &["ts", "tsx", "mts", "cts"],
        interpreters: &[
            "ts-node", "ts-node-esm", "ts-node-script", "ts-node-transpile-only", "tsx", "deno", "bun",
            "vite-node", "esno", "jiti",
        ],
        has_namesakes: true,
        comments: C_COMMENTS,
        ..PLAIN
    },
    Rust = Description {
        name: "rust",
        role: Role::Source,
        extensions: &["rs"],
        interpreters: &["rust-script", "cargo", "run-cargo-script"],
        has_namesakes: true,
        comments: C_COMMENTS,
        stray_bytes: Stray::Refused,
        carriage_return_ends_line: false,
        ..PLAIN
    },
    Python = Description {
        name: "python",
        role: Role::Source,
        extensions: &["py", "pyi", "pyw", "wsgi", "ipy"],
        interpreters: &["python", "pythonw", "pypy", "ipython", "micropython", "uv", "pipx"],
        has_namesakes: true,
        comments: HASH_COMMENTS,
        stray_bytes: Stray::Refused,
        declares_coding: true,
        ..PLAIN
    },
    Json = Description {
        name: "json",
        role: Role::Data,
        extensions: &["json", "jsonc"],
        file_names: &[".eslintrc", ".babelrc", ".swcrc", ".jshintrc", ".nycrc", ".c8rc"],
        lockfiles: &[
            "package-lock.json",
            "npm-shrinkwrap.json",
            "bun.lock",
            "deno.lock",
            "Pipfile.lock",
            "composer.lock",
            "flake.lock",
            "packages.lock.json",
        ],
        comments: C_COMMENTS,
        ..PLAIN
    },
    Toml = Description {
        name: "toml",
        role: Role::Data,
        extensions: &["toml"],
        file_names: &["Pipfile"],
        lockfiles: &["Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "pylock.toml"],
        comments: HASH_COMMENTS,
        stray_bytes: Stray::Refused,
        carriage_return_ends_line: false,
        ..PLAIN
    },
    Yaml = Description {
        name: "yaml",
        role: Role::Data,
        extensions: &["yaml", "yml"],
        lockfiles: &["pnpm-lock.yaml", "pixi.lock"],
        comments: HASH_COMMENTS,
        stray_bytes: Stray::Refused,
        ..PLAIN
    },
    Text = Description {
        name: "text",
        lockfiles: &["yarn.lock", "Gemfile.lock", "go.sum", "bun.lockb"],
        comments: Comments { line: &["//", "#", "--", ";"], block: &[("<!--", "-->"), ("/*", "*/")] },
        ..PLAIN
    },
    Go = Description {
        name: "go",
        role: Role::Source,
        extensions: &["go"],
        comments: C_COMMENTS,
        carriage_return_ends_line: false,
        ..PLAIN
    },
    Java = Description {
        name: "java",
        role: Role::Source,
        extensions: &["java"],
        comments: C_COMMENTS,
        ..PLAIN
    },
    CSharp = Description {
        name: "csharp",
        role: Role::Source,
        extensions: &["cs", "csx"],
        comments: C_COMMENTS,
        ..PLAIN
    },
    Shell = Description {
        name: "shell",
        role: Role::Source,
        extensions: &["sh", "bash", "zsh", "ksh", "bats"],
        interpreters: &["sh", "bash", "dash", "ash", "zsh", "ksh", "bats"],
        yields_to_shebang: true,
        comments: HASH_COMMENTS,
        carriage_return_ends_line: false,
        ..PLAIN
    },
    Sql = Description {
        name: "sql",
        role: Role::Source,
        extensions: &["sql", "psql", "pgsql", "ddl"],
        may_be_data: true,
        comments: Comments { line: &["--", "#"], block: &[("/*", "*/")] },
        ..PLAIN
    },
    Html = Description { name: "html", extensions: &["html", "htm"], may_be_data: true, ..MARKUP },
    Vue = Description { name: "vue", extensions: &["vue"], ..MARKUP },
    Svelte = Description { name: "svelte", extensions: &["svelte"], ..MARKUP },
    Astro = Description {
        name: "astro",
        extensions: &["astro"],
        holds: Some(Language::TypeScript),
        ..MARKUP
    },
    Jupyter = Description {
        name: "jupyter",
        role: Role::Source,
        extensions: &["ipynb"],
        may_be_data: true,
        comments: HASH_COMMENTS,
        holds: Some(Language::Python),
        ..PLAIN
    },
}
