//! Credentials in any text file. A name can draw attention to a value, but the value must show it.

mod assignments;
mod bytes;
mod issuers;
mod keys;
mod kubernetes;
mod leads;
mod logins;
mod named;
mod names;
mod randomness;
mod samples;
mod scan;
mod secret;
mod tokens;
mod values;

use lmp_rule::prelude::*;

use assignments::Syntax;
use samples::Samples;
use secret::{Certainty, Secret};

/// The extensions of code, whether or not the host has a tree for it.
const CODE: &str = "js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi ipynb rs go java kt kts \
    scala groovy gradle cs fs vb c h cc cpp hpp m mm swift dart rb php pl lua ex exs r sql tf hcl ps1 \
    css scss less html svg";

const IF_REAL: &str = "If it is real, remove it and tell a person, who must revoke it. If it is made \
    up, let the value say so, as `example-secret` does.";

#[rule(id = "security.secret", on = files().containing(leads::needles()))]
fn check(file: File, report: &mut Report) {
    let text = file.text().as_bytes();
    let resources = kubernetes::secrets(file);
    let mut others = scan::secrets(text, syntax(file));
    let holds = |outer: &Secret, it: &Secret| outer.bytes.contains(&it.bytes.start);
    others.retain(|it| {
        it.certainty == Certainty::Issued || !resources.iter().any(|outer| holds(outer, it))
    });
    let resources = resources.iter().filter(|outer| !others.iter().any(|it| holds(outer, it)));

    let samples = Samples::of(file);
    for Secret { bytes, what, certainty } in others.iter().chain(resources) {
        let span = Span::from(bytes.clone());
        let is_certain = match certainty {
            Certainty::Issued => true,
            Certainty::InProduction => !samples.hold(span),
            Certainty::Possible if samples.hold(span) => continue,
            Certainty::Possible => false,
        };
        let finding = report
            .at(span)
            .sensitive()
            .key(format!("{:x}", randomness::hash(&text[bytes.clone()])))
            .message(["this looks like ", what].concat())
            .expected("a value read from the environment or a secret store");
        if !is_certain {
            finding.uncertain().remediation(IF_REAL);
        }
    }
}

/// None for a lockfile, where what follows a name is a checksum.
fn syntax(file: File) -> Option<Syntax> {
    let name = file.name();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension, "lock" | "sum") || name.contains("-lock.") {
        return None;
    }
    let is_code =
        Language::SOURCE.contains(&file.language()) || bytes::is_listed(CODE, extension.as_bytes());
    Some(if is_code || file.language() == Language::Json { Syntax::Code } else { Syntax::Settings })
}
