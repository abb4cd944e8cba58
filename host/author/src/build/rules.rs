//! Lays a `[rules."ID"]` table over the draft.

use std::fs;
use std::path::{Path, PathBuf};

use lmp_bundled as bundled;
use lmp_mind::{
    Level, Options, Rule, Scope, Severity, TextError, cases, check_rule_id, did_you_mean, glob,
};
use lmp_sandbox::{Failure, Limits, MAX_COMPONENT_BYTES, Sandbox};
use lmp_trust::disk;

use super::draft::{Draft, DraftRule, Fixture};
use super::guidance::slug;
use super::source::{Folder, RuleTable, Text, is_path, read_text, rescope, tidy};

/// What `lmp rule build` leaves in a rule's folder.
const BUILT_COMPONENT: &str = "rule.wasm";

/// Where a component that is given by its id is found.
#[derive(Clone, Debug, Default)]
pub enum Components {
    #[default]
    Bundled,
    /// As `ID.wasm` in this folder. The bundled Minds themselves are built so.
    Folder(PathBuf),
}

/// Finds components, and asks them about themselves.
#[derive(Clone, Copy)]
pub(super) struct Loader<'a> {
    pub(super) sandbox: &'a Sandbox,
    pub(super) components: &'a Components,
}

impl Loader<'_> {
    /// The component that has this id.
    pub(super) fn named(self, id: &str) -> Result<Vec<u8>, String> {
        match self.components {
            Components::Folder(folder) => read(&folder.join(format!("{id}.wasm"))),
            Components::Bundled => bundled::component(id)
                .map(<[u8]>::to_vec)
                .ok_or_else(|| format!("no bundled or inherited rule is named {id:?}")),
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    disk::read(path, MAX_COMPONENT_BYTES as u64).map_err(|error| error.to_string())
}

pub(super) fn apply(
    loader: Loader<'_>,
    draft: &mut Draft,
    folder: &Folder,
    id: &Text,
    table: RuleTable,
) -> Result<(), TextError> {
    if !draft.rules.contains_key(id.get_ref()) {
        check_rule_id(id.get_ref()).map_err(|why| folder.toml.error(id, why))?;
    }
    if table.severity == Some(Level::Off) {
        draft.rules.remove(&folder.link(id, "inherited rule", draft.rules.keys())?);
        return Ok(());
    }
    let step = Step { loader, folder, id };
    let inherited = draft.rules.get(id.get_ref()).cloned();
    let must_configure =
        inherited.is_none() || table.component.is_some() || table.options.is_some();
    let mut entry = match (inherited, &table.component) {
        (Some(inherited), None) => inherited,
        (inherited, spec) => {
            step.with_component(spec.as_ref().unwrap_or(id), inherited.map(|old| old.rule), draft)?
        }
    };
    let rule = &mut entry.rule;

    rule.severity = table.severity.and_then(Level::severity).unwrap_or(rule.severity);
    rule.locked = table.locked.unwrap_or(rule.locked);
    rescope(&mut rule.scope, table.languages, table.include, table.exclude);
    if let Some(summary) = &table.summary {
        rule.summary = first_paragraph(&folder.prose(summary)?);
    }
    if let Some(remediation) = &table.remediation {
        rule.remediation = Some(folder.prose(remediation)?);
    }
    if let Some(link) = &table.guidance {
        let sections = || draft.sections.iter().map(|(section, _)| section);
        let linked =
            folder.link(link, "guidance section", sections().map(|section| &section.id))?;
        let preference = sections()
            .find(|section| section.id == linked)
            .and_then(|section| section.preference.clone());
        (rule.guidance, rule.preference) = (Some(linked), preference.or(rule.preference.take()));
    }
    if let Some(link) = &table.preference {
        rule.preference = Some(folder.link(link, "preference", draft.preferences.keys())?);
    }
    if let Some(limits) = table.limits {
        limits.get_ref().validate().map_err(|why| folder.toml.error(&limits, why))?;
        rule.limits = limits.into_inner();
    }
    if let Some(context) = &table.context {
        (rule.context, rule.context_declared) = (step.context(context)?, true);
    }
    let options_offset = table.options.as_ref().map_or(id.span(), |options| options.span()).start;
    rule.options.extend(table.options.map(|options| options.into_inner().0).unwrap_or_default());
    if must_configure {
        step.configure(&mut entry).map_err(|why| folder.toml.error_at(options_offset, why))?;
    }
    if let Some(paths) = step.fixture_paths(table.fixtures.as_deref())? {
        entry.fixtures = paths.iter().map(|path| step.fixture(path)).collect::<Result<_, _>>()?;
    }
    step.check_complete(&entry)?;
    draft.rules.insert(id.get_ref().clone(), entry);
    Ok(())
}

struct Step<'a> {
    loader: Loader<'a>,
    folder: &'a Folder,
    id: &'a Text,
}

impl Step<'_> {
    /// A rule on this component. What belonged to an inherited rule's old component is left behind.
    fn with_component(
        &self,
        spec: &Text,
        inherited: Option<Rule>,
        draft: &Draft,
    ) -> Result<DraftRule, TextError> {
        let error = |why: String| self.folder.toml.error(spec, why);
        let component = self.component(spec.get_ref(), draft).map_err(error)?;
        let loaded = self.loader.sandbox.load_bytes(&component);
        let loaded = loaded.map_err(|why| error(format!("cannot load `{spec}`: {why}")))?;
        let description =
            loaded.describe().result.map_err(|why| error(format!("`{spec}` {why}")))?;
        check_rule_id(&description.id)
            .map_err(|why| error(format!("`{spec}` gives itself a bad id: {why}")))?;

        let docs = tidy(&description.docs);
        let new = Rule {
            id: self.id.get_ref().clone(),
            component: format!("rules/{}.wasm", description.id),
            severity: Severity::Advisory,
            locked: false,
            options: Options::new(),
            scope: Scope::default(),
            triggers: Vec::new(),
            change: false,
            needs_base: false,
            context: Vec::new(),
            context_declared: false,
            limits: Limits::default(),
            summary: first_paragraph(&docs),
            remediation: None,
            docs,
            preference: None,
            guidance: None,
            fixtures: Vec::new(),
        };
        let rule = match inherited {
            Some(Rule { severity, locked, scope, remediation, preference, guidance, .. }) => {
                Rule { severity, locked, scope, remediation, preference, guidance, ..new }
            }
            None => new,
        };
        Ok(DraftRule { rule, component, fixtures: Vec::new() })
    }

    fn component(&self, spec: &str, draft: &Draft) -> Result<Vec<u8>, String> {
        let path = self.folder.resolve(spec);
        if !is_path(spec) && !spec.ends_with(".wasm") {
            let inherited = || draft.rules.get(spec).map(|entry| entry.component.clone());
            return match self.loader.components {
                Components::Folder(_) => self.loader.named(spec),
                Components::Bundled => bundled::component(spec).map(<[u8]>::to_vec).or_else(inherited).ok_or_else(|| {
                    let known = bundled::component_ids().into_iter().map(|id| -> &str { id });
                    let hint = did_you_mean(spec, known.chain(draft.rules.keys().map(String::as_str)));
                    format!(
                        "no bundled or inherited rule is named {spec:?}, so `component` must be one that is, \
                         or a path such as \"./my-rule\"{hint}"
                    )
                }),
            };
        } else if !path.is_dir() {
            return read(&path);
        }
        match path.join(BUILT_COMPONENT) {
            built if built.exists() => read(&built),
            _ => Err(format!(
                "{spec:?} holds no {BUILT_COMPONENT}; run `lmp rule build {}`",
                path.display()
            )),
        }
    }

    fn configure(&self, entry: &mut DraftRule) -> Result<(), String> {
        let (id, rule) = (self.id, &mut entry.rule);
        let loaded = self.loader.sandbox.load_bytes(&entry.component);
        let loaded = loaded.map_err(|why| format!("cannot load `{id}`: {why}"))?;
        let plan =
            loaded.configure(&rule.options_json()).result.map_err(|failure| match failure {
                Failure::RejectedOptions(why) => format!("`{id}` rejects its options: {why}"),
                failure => format!("`{id}` {failure}"),
            })?;
        for text in plan.triggers.iter().flat_map(|trigger| &trigger.paths).chain(&plan.context) {
            glob(text)
                .map_err(|why| format!("`{id}` asks for the pattern {text:?}, which {why}"))?;
        }
        (rule.triggers, rule.change, rule.needs_base) =
            (plan.triggers, plan.change, plan.needs_base);
        if !rule.context_declared {
            rule.context = plan.context;
        }
        Ok(())
    }

    fn context(&self, globs: &[Text]) -> Result<Vec<String>, TextError> {
        let checked = |text: &Text| match glob(text.get_ref()) {
            Ok(_) => Ok(text.get_ref().clone()),
            Err(why) => {
                Err(self.folder.toml.error(text, format!("the pattern {:?} {why}", text.get_ref())))
            }
        };
        globs.iter().map(checked).collect()
    }

    /// None if the source has no fixtures of its own for the rule.
    fn fixture_paths(&self, listed: Option<&[Text]>) -> Result<Option<Vec<PathBuf>>, TextError> {
        if let Some(listed) = listed {
            let existing = |text: &Text| match self.folder.resolve(text.get_ref()) {
                path if path.is_file() => Ok(path),
                path => Err(self
                    .folder
                    .toml
                    .error(text, format!("there is no file {}", path.display()))),
            };
            return listed.iter().map(existing).collect::<Result<_, _>>().map(Some);
        }
        let in_folder = fs::read_dir(self.folder.resolve(&format!("fixtures/{}", self.id)))
            .into_iter()
            .flatten()
            .flatten();
        let mut paths: Vec<_> = (in_folder
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')))
        .map(|entry| entry.path())
        .chain([self.folder.resolve(&format!("fixtures/{}.case", self.id))])
        .filter(|path| path.extension().is_some_and(|suffix| suffix == "case") && path.is_file())
        .collect();
        paths.sort();
        Ok(Some(paths).filter(|paths| !paths.is_empty()))
    }

    fn fixture(&self, path: &Path) -> Result<Fixture, TextError> {
        let text = format!("{}\n", read_text(path)?.trim_end());
        cases::parse(&text).map_err(|error| TextError {
            file: path.display().to_string(),
            position: Some((error.line as usize, 1)),
            message: error.message,
        })?;
        let (id, stem) =
            (self.id.get_ref(), path.file_stem().unwrap_or_default().to_string_lossy());
        let path = match slug(&stem, |c| c.is_ascii_alphanumeric()) {
            name if name.is_empty() || stem == *id => format!("fixtures/{id}.case"),
            name => format!("fixtures/{id}.{name:.60}.case"),
        };
        Ok(Fixture { path, text })
    }

    /// A rule that can stop a change must say where it applies, what to do, and show both outcomes.
    fn check_complete(
        &self,
        DraftRule { rule, fixtures, .. }: &DraftRule,
    ) -> Result<(), TextError> {
        // A pattern rule has its languages and its message, and its samples stay with its author.
        if rule.severity != Severity::Required || rule.component.contains(lmp_patterns::MATCHER) {
            return Ok(());
        }
        let cases =
            fixtures.iter().filter_map(|fixture| cases::parse(&fixture.text).ok()).flatten();
        let cases: Vec<_> = cases.filter(|case| case.rejected.is_none()).collect();
        let violating = format!("a fixture that violates it (in fixtures/{}.case)", rule.id);
        let needs = [
            (
                rule.scope.languages.is_empty() && rule.scope.include.is_empty(),
                "a scope (`languages` or `include`)",
            ),
            (rule.remediation.is_none(), "a `remediation`"),
            (!cases.iter().any(|case| case.expects_findings()), violating.as_str()),
            (cases.iter().all(|case| case.expects_findings()), "a fixture that complies"),
        ];
        let missing: Vec<_> =
            needs.iter().filter(|(missing, _)| *missing).map(|(_, what)| *what).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(self.folder.toml.error(
            self.id,
            format!("`{}` is required, so it needs {}", rule.id, missing.join(", ")),
        ))
    }
}

/// On one line, and passing over a title.
fn first_paragraph(markdown: &str) -> String {
    let lines = markdown.lines().skip_while(|line| line.is_empty() || line.starts_with("# "));
    lines.take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ")
}
