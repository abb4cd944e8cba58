//! Exemptions for some files, which are none if those files are the product.

use lmp_rule::prelude::*;
use lmp_shared_code::Words;

use crate::Settings;
use crate::setting::Setting;

/// Words in the paths of what a project may fairly check less.
static APART: Words = Words::new(
    "test tests spec e2e generated gen pb pb2 proto vendor vendored third dist build out \
     migrations alembic scripts tools docs examples fixtures mocks stubs stories legacy config \
     settings init json css md d public static notebooks ipynb ui",
);

/// A folder that may be the product's, if a setting takes a checker, a family of codes or a rule off them.
pub fn lets_off(setting: &Setting, all: &[Setting]) -> Option<String> {
    let is_family = |code: &str| matches!(code.trim_ascii(), "F" | "E" | "ALL");
    let nearest = |names: &[&str]| {
        let lists = all.iter().filter(|it| it.keys.last().is_some_and(|it| names.contains(it)));
        Some(lists.min_by_key(|it| it.span.start.abs_diff(setting.span.start))?.value)
    };
    let pattern = match setting.keys[..] {
        ["overrides", "linter", "enabled"] => nearest(&["include", "includes"])?,
        ["mypy", "overrides", "ignore_errors"] => nearest(&["module"])?,
        [.., "rules", _] if setting.value == "off" => nearest(&["files"])?,
        [.., "per-file-ignores"] => setting.value.split_once(':').filter(|it| is_family(it.1))?.0,
        [.., "per-file-ignores", files] if is_family(setting.value) => files,
        _ => return None,
    };
    let (root, rest) = pattern.split_once(['/', '.'])?;
    let is_plain = root.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    (is_plain && rest.starts_with('*') && !APART.in_name(pattern)).then(|| root.into())
}

/// The folder that a pattern names, if projects keep their product in such a one.
pub fn source_root(pattern: &str) -> Option<&'static str> {
    let folder = pattern.trim_start_matches("./").trim_end_matches(['/', '*']);
    ["src", "app"].into_iter().find(|it| *it == folder)
}

/// Whether a folder holds most of the code, and has no linter's settings of its own.
pub fn is_product(change: &Change<Settings>, folder: &str) -> bool {
    let mut code = change.list(Side::Base, "**/*.{py,js,jsx,mjs,ts,tsx,vue}");
    code.retain(|it| !APART.in_name(it));
    let inside = code.iter().filter(|path| path.split('/').any(|it| it == folder)).count();
    let own = ["**/", folder, "/{eslint.config.*,.eslintrc*,biome.json,ruff.toml}"].concat();
    2 * inside > code.len() && change.list(Side::Head, &own).is_empty()
}
