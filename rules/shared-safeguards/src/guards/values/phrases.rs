//! Text that switches a protection off in a template, a command or a deployment, or on in a schema.

use lmp_rule::prelude::*;
use lmp_shared_index::hash;

use super::meaning::{Meaning, Value};

const TEMPLATES: [&str; 10] =
    [".html", ".j2", ".jinja", ".jinja2", ".hbs", ".mustache", ".ejs", ".twig", ".cshtml", ".jsp"];
const IN_TEMPLATES: &str = "|safe,| safe,|raw,| raw,autoescape off,autoescape false,{{{,<%-,th:utext,Html.Raw(,escapeXml=\"false\"";
const ELSEWHERE: &str = "NODE_TLS_REJECT_UNAUTHORIZED=0,PYTHONHTTPSVERIFY=0,GIT_SSL_NO_VERIFY,GOINSECURE,\
    GOSUMDB=off,--insecure,curl -k,--no-check-certificate,--trusted-host,--allow-unauthenticated,\
    StrictHostKeyChecking=no,StrictHostKeyChecking no,--disable-web-security,chmod 777,chmod -R 777,\
    privileged: true,runAsNonRoot: false,runAsUser: 0,readOnlyRootFilesystem: false,unconfined";

pub fn is_template(file: File) -> bool {
    TEMPLATES.iter().any(|it| file.name().ends_with(it))
}

pub fn all(file: File, is_local: bool) -> Vec<Value> {
    use Language::{Json, Text, Toml, Yaml};
    let phrases = match file.language() {
        _ if is_template(file) => IN_TEMPLATES,
        Json | Text | Toml | Yaml => ELSEWHERE,
        _ => return Vec::new(),
    };
    let text = file.text();
    let mut found: Vec<(usize, &str)> =
        phrases.split(',').flat_map(|it| text.match_indices(it)).collect();
    // `<%- include(…)` is how EJS takes in another template.
    found.retain(|(at, it)| !text[at + it.len()..].trim_ascii_start().starts_with("include"));
    // An image may be root while it is built.
    let user = text.rfind("\nUSER ").filter(|at| text[*at..].starts_with("\nUSER root"));
    found.extend(user.map(|at| (at + 1, "USER root")));
    let value = |(at, phrase): (usize, &str)| Value {
        key: hash(&[phrase]),
        name: phrase.into(),
        meaning: Meaning::Switch,
        level: 1,
        pattern: String::new(),
        is_notable: true,
        is_sure: false,
        is_local,
        code: phrase.into(),
        span: (at..at + phrase.len()).into(),
    };
    found.into_iter().map(value).collect()
}

/// How many constraints of each sort a database's schema has.
pub fn constraints(file: File) -> Option<Vec<Value>> {
    let sorts: &[&str] = match file.name().rsplit('.').next()? {
        "sql" => &["UNIQUE", "CHECK", "REFERENCES", "NOT NULL"],
        "prisma" => &["@UNIQUE"],
        _ => return None,
    };
    let text = file.text().to_ascii_uppercase();
    let value = |sort: &&str| {
        let count = text.matches(sort).count();
        Value {
            key: hash(&[sort]),
            name: (*sort).into(),
            meaning: Meaning::Refused,
            level: count as u64,
            pattern: String::new(),
            is_notable: false,
            is_sure: false,
            is_local: false,
            code: [&count.to_string(), " of them"].concat(),
            span: (0..text.find('\n').unwrap_or(0)).into(),
        }
    };
    Some(sorts.iter().map(value).collect())
}
