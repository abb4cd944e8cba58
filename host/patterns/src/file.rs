//! A YAML file of rules.

use lmp_mind::{Options, Patterns, Rule, Scope, Severity, TextError, check_pattern_id, toml_text};
use lmp_sandbox::{Failure, Limits};
use lmp_tree::{Class, Field, Language, NodeId, ParseError, Tree};

/// The id of the component that runs a pattern rule.
pub const MATCHER: &str = "patterns.match";

/// A rule that has yet to be checked by the matcher, and given its triggers.
pub struct PatternRule {
    rule: Rule,
    file: String,
    line: usize,
}

pub fn is_rule_file(path: &str) -> bool {
    let extension = path.rsplit_once('.').map(|(_, extension)| extension);
    let is_sample = path.ends_with(".test.yaml") || path.ends_with(".test.yml");
    matches!(extension, Some("yaml" | "yml")) && !is_sample
}

/// The rules of a file, which is named in errors.
pub fn read(file: &str, bytes: &[u8]) -> Result<Vec<PatternRule>, TextError> {
    let text = toml_text::decode(file, bytes)?;
    let class = lmp_tree::classify("rules.yaml");
    let tree = lmp_tree::parse("rules.yaml", class, text, false).map_err(|failure| {
        let offset =
            if let ParseError::Syntax { span, .. } = failure.error { span.start } else { 0 };
        let line = failure.text.bytes().take(offset as usize).filter(|b| *b == b'\n').count() + 1;
        error(file, line, format!("this is not valid YAML: {}", failure.error))
    })?;
    let yaml = Yaml { file, tree };
    let mut documents = yaml.tree.children(0);
    let top = documents.next().ok_or_else(|| error(file, 1, "it is empty; start with `rules:`"))?;
    if let Some(second) = documents.next() {
        return Err(yaml.error(second, "a second YAML document; put all rules in one list"));
    }
    yaml.only(top, &["rules"])?;
    let list = yaml.get(top, "rules").filter(|list| yaml.tree.node(*list).class() == Class::Array);
    let list = list.ok_or_else(|| yaml.error(top, "expected `rules:` and a list of rules"))?;
    yaml.tree.children(list).map(|item| yaml.rule(item)).collect()
}

impl PatternRule {
    pub fn id(&self) -> &str {
        &self.rule.id
    }

    pub fn severity(&self) -> Severity {
        self.rule.severity
    }

    /// Differs whenever its YAML does.
    pub fn source(&self) -> String {
        self.rule.options_json()
    }

    pub fn error(&self, message: impl ToString) -> TextError {
        error(&self.file, self.line, message)
    }

    /// Has the matcher read the rule. Its errors count lines from the rule's first.
    pub fn configure(&self, matcher: &lmp_sandbox::Rule) -> Result<Rule, TextError> {
        let id = self.id();
        let plan = matcher.configure(&self.rule.options_json()).result.map_err(|failure| {
            let Failure::RejectedOptions(why) = failure else {
                return self.error(format!("`{id}` {failure}"));
            };
            let placed = why.split_once("line ").and_then(|(_, rest)| rest.split_once(": "));
            match placed.and_then(|(line, why)| Some((line.parse::<usize>().ok()?, why))) {
                Some((line, why)) => {
                    error(&self.file, self.line + line - 1, format!("`{id}`: {why}"))
                }
                None => self.error(format!("`{id}`: {why}")),
            }
        })?;
        let names = plan.triggers.iter().flat_map(|trigger| &trigger.languages);
        let any_text = plan.triggers.iter().any(|trigger| trigger.languages.is_empty());
        let languages = names.filter(|_| !any_text).filter_map(|name| Language::from_name(name));
        let scope = Scope { languages: languages.collect(), ..self.rule.scope.clone() };
        Ok(Rule { scope, triggers: plan.triggers, ..self.rule.clone() })
    }
}

fn error(file: &str, line: usize, message: impl ToString) -> TextError {
    TextError { file: file.to_owned(), position: Some((line, 1)), message: message.to_string() }
}

struct Yaml<'a> {
    file: &'a str,
    tree: Tree,
}

impl Yaml<'_> {
    fn rule(&self, item: NodeId) -> Result<PatternRule, TextError> {
        let id = self.text(item, "id")?;
        check_pattern_id(id).map_err(|why| self.error(item, why))?;
        let severity = match self.text(item, "severity")? {
            "ERROR" | "HIGH" | "CRITICAL" => Severity::Required,
            "WARNING" | "MEDIUM" | "INFO" | "LOW" => Severity::Advisory,
            other => {
                let why = format!("`{id}` has the severity {other:?}; use ERROR, WARNING or INFO");
                return Err(self.error(self.get(item, "severity").unwrap_or(item), why));
            }
        };
        let summary = self.text(item, "message")?.split_whitespace().collect::<Vec<_>>().join(" ");
        let source = self.source(item);
        let rule = Rule {
            docs: format!("{summary}\n\n```yaml\n{source}\n```"),
            summary,
            id: id.to_owned(),
            component: format!("rules/{MATCHER}.wasm"),
            severity,
            locked: false,
            options: Options::from_iter([("rule".to_owned(), source.into())]),
            scope: self.scope(item)?,
            triggers: Vec::new(),
            change: false,
            needs_base: false,
            context: Vec::new(),
            context_declared: false,
            // A rule may have a dozen patterns, and each is a pass over the tree.
            limits: Limits { fuel: 4, ..Limits::default() },
            remediation: None,
            preference: None,
            guidance: None,
            fixtures: Vec::new(),
        };
        Ok(PatternRule { rule, file: self.file.to_owned(), line: self.line(item) })
    }

    /// The rule's own lines, as deep as they were.
    fn source(&self, item: NodeId) -> String {
        let (text, span) = (self.tree.source(), self.tree.span(item));
        let (own, rest) = text[span.start as usize..].split_at((span.end - span.start) as usize);
        let tail = if own.starts_with('{') || own.trim_end_matches(' ').ends_with('\n') {
            ""
        } else {
            rest.lines().next().unwrap_or_default()
        };
        let indent = " ".repeat(self.tree.position(span.start).column as usize - 1);
        [&indent, own, tail].concat().trim_end().to_owned()
    }

    fn scope(&self, item: NodeId) -> Result<Scope, TextError> {
        let Some(paths) = self.get(item, "paths") else { return Ok(Scope::default()) };
        self.only(paths, &["include", "exclude"])?;
        let patterns = |key| {
            let Some(list) = self.get(paths, key) else { return Ok(Patterns::default()) };
            let globs =
                self.tree.children(list).chain([list]).filter_map(|node| self.tree.value(node));
            Patterns::new(globs).map_err(|why| self.error(list, why))
        };
        Ok(Scope {
            include: patterns("include")?,
            exclude: patterns("exclude")?,
            ..Scope::default()
        })
    }

    fn get(&self, mapping: NodeId, key: &str) -> Option<NodeId> {
        let pair = self.tree.children(mapping).find(|pair| self.tree.value(*pair) == Some(key))?;
        self.tree.child(pair, Field::Value)
    }

    fn text(&self, mapping: NodeId, key: &str) -> Result<&str, TextError> {
        let value = self.get(mapping, key).and_then(|node| self.tree.value(node));
        value.ok_or_else(|| self.error(mapping, format!("this rule needs `{key}`, as text")))
    }

    fn only(&self, mapping: NodeId, keys: &[&str]) -> Result<(), TextError> {
        let key = |pair| self.tree.value(pair).unwrap_or_default();
        match self.tree.children(mapping).find(|pair| !keys.contains(&key(*pair))) {
            Some(pair) => {
                let known = keys.join("` and `");
                Err(self
                    .error(pair, format!("`{}` is not supported here, only `{known}`", key(pair))))
            }
            None => Ok(()),
        }
    }

    fn line(&self, node: NodeId) -> usize {
        self.tree.line(self.tree.span(node).start) as usize
    }

    fn error(&self, node: NodeId, message: impl ToString) -> TextError {
        error(self.file, self.line(node), message)
    }
}
