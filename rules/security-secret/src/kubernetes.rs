//! Kubernetes Secrets, whose values are secret whatever their keys. Base64 hides nothing.

use lmp_rule::prelude::*;

use crate::assignments::Syntax;
use crate::bytes::{decode_base64, is_text, says};
use crate::names::{self, Meaning};
use crate::secret::{Certainty, Secret};
use crate::{scan, values};

/// What a Secret holds beside its secrets, by words of the key.
const PLAIN_KEYS: &str =
    "user host port name namespace region bucket database email .crt .pub _id -id clientid";

pub fn secrets(file: File) -> Vec<Secret> {
    if !matches!(file.language(), Language::Json | Language::Yaml)
        || !file.text().contains("Secret")
    {
        return Vec::new();
    }
    let pairs = file.root().find(&[Class::Pair]).filter_map(Node::to::<Pair>);
    let kinds = pairs.filter(|it| {
        it.key() == Some("kind") && it.content().and_then(Node::string) == Some("Secret")
    });
    let mut found = Vec::new();
    for resource in kinds.filter_map(|kind| kind.parent()) {
        for (table, is_encoded) in [("data", true), ("stringData", false)] {
            let entries = resource.get(table).into_iter().flat_map(Node::pairs);
            found.extend(entries.filter_map(|entry| judge(entry, is_encoded)));
        }
    }
    found
}

fn judge(entry: Pair, is_encoded: bool) -> Option<Secret> {
    let (key, node) = (entry.key()?.as_bytes(), entry.content()?);
    let written = node.string()?.as_bytes().trim_ascii();
    let plain = if is_encoded { decode_base64(written)? } else { written.to_vec() };
    let meaning = names::meaning(key);
    if meaning.is_none() && says(key, PLAIN_KEYS) {
        return None;
    }
    let value = plain.trim_ascii();
    let certainty = if !is_text(value) {
        (value.len() >= 2 * values::MIN_PASSWORD && !values::is_harmless(written))
            .then_some(Certainty::InProduction)?
    } else if value.iter().any(u8::is_ascii_whitespace) || says(value, ":// {\"") {
        // A whole file, or a URL. The search of the text finds what is not encoded.
        let within = scan::secrets(value, Some(Syntax::Settings));
        within
            .iter()
            .filter(|_| is_encoded)
            .map(|it| it.certainty)
            .reduce(|a, b| if b > a { b } else { a })?
    } else {
        let certainty = values::judge(value, true)?;
        if meaning.is_some_and(|it| it != Meaning::Key) {
            Certainty::InProduction
        } else {
            certainty
        }
    };
    // Without its quotes, as the search of the text would find it.
    let quotes = usize::from(node.text().starts_with(['"', '\'']));
    let bytes = node.span().range();
    Some(Secret {
        bytes: bytes.start + quotes..bytes.end - quotes,
        what: "the value of a Kubernetes Secret",
        certainty,
    })
}
