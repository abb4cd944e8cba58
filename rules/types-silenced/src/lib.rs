//! A cast put on a line that is otherwise unchanged answers the type checker, and mends nothing.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Options, Strength, Verdict, is_scaffolding, one_line, stop};
use lmp_shared_index::{Index, hash};

/// A longer line is generated, and a shorter one is in every file.
const LINE_BYTES: std::ops::Range<usize> = 8..400;
/// Each escape that is new is looked for in all lines of the base.
const MAX_SEARCHES: usize = 50;

/// A place where the type checker is told to trust the author.
#[derive(Facts)]
struct Escape {
    strength: Strength,
    /// It takes the place of a type, where a cast is only added.
    is_annotation: bool,
    /// Its line before it and after it, without layout.
    before: String,
    after: String,
    line: String,
    span: Span,
}

struct Silenced;

#[rule(id = "types.silenced")]
impl ChangeRule for Silenced {
    type Options = Options;
    type Facts = Vec<Escape>;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        let python = |trigger: Trigger| trigger.languages([Language::Python]);
        let all = [
            kinds([Kind::TSAsExpression, Kind::TSAnyKeyword]),
            kinds([Kind::TSNonNullExpression]).languages([Language::CSharp]),
            classes([Class::Type]).named(["dynamic"]).languages([Language::CSharp]),
            python(calls(["cast"])),
            python(classes([Class::Identifier]).named(["Any"])),
        ];
        all.map(|trigger| trigger.without(Flags::TEST)).into()
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**/*.{ts,tsx,mts,cts,vue,svelte,py,cs}".into()]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Vec<Escape>> {
        (!is_scaffolding(file)).then(|| file.triggered().filter_map(escape).collect())
    }

    fn check_change(change: &Change<Vec<Escape>>, options: &Options, report: &mut ChangeReport) {
        let mut verdicts = Vec::new();
        for (base, head) in change.files.iter().filter_map(ChangedFile::both) {
            let mut seen = Index::default();
            base.facts.iter().flatten().for_each(|it| seen.insert(hash(&[&plain(&it.line)]), 0));
            let new = head.facts.iter().flatten().filter(|it| seen.add(hash(&[&plain(&it.line)])));
            let new: Vec<&Escape> = new.take(MAX_SEARCHES).collect();
            let text = (!new.is_empty()).then(|| change.read(Side::Base, &base.path)).flatten();
            let lines = text.iter().flat_map(|text| text.lines());
            let lines: Vec<(&str, String)> = lines.map(|line| (line, plain(line))).collect();
            for escape in new {
                let Some((old, _)) = lines.iter().find(|(_, old)| escape.was(old)) else {
                    continue;
                };
                verdicts.push(Verdict {
                    // In a wide refactoring, types come and go for other reasons.
                    strength: if change.files.len() <= FEW_FILES {
                        escape.strength
                    } else {
                        Strength::Doubtful
                    },
                    path: head.path.clone(),
                    place: escape.span.into(),
                    message: "The only change to this line is that its types are no longer checked"
                        .into(),
                    before: one_line(old),
                    after: one_line(&escape.line),
                    related: None,
                });
            }
        }
        stop(verdicts, options.doubtful, report);
    }
}

impl Escape {
    /// Whether an old line is this one without the escape.
    fn was(&self, old: &str) -> bool {
        let middle = old.strip_prefix(&self.before).and_then(|rest| rest.strip_suffix(&self.after));
        match middle {
            Some(old_type) if self.is_annotation => {
                let is_vague =
                    ["any", "Any", "object", "var"].iter().any(|it| old_type.contains(it));
                !old_type.is_empty() && !is_vague && !old_type.contains([':', '='])
            }
            _ => middle == Some("") && old.len() >= LINE_BYTES.start,
        }
    }
}

fn escape(node: Node) -> Option<Escape> {
    let sure = |is_sure| if is_sure { Strength::Certain } else { Strength::Doubtful };
    let (whole, parent) = (node.span(), node.parent()?);
    // The text to leave out, and whether it is sure to hide something.
    let (added, strength) = match node.class() {
        Class::Cast if parent.is(Class::Cast) => return None,
        Class::Cast => {
            let (value, target) = (node.without_casts(), node.child(Field::Type).map(Node::text));
            let is_double = node.child(Field::Value) != Some(value);
            (target != Some("const")).then_some(())?;
            (
                Span::new(value.span().end, whole.end),
                sure(is_double || matches!(target, Some("any" | "never"))),
            )
        }
        Class::Call => {
            let call = node
                .to::<Call>()
                .filter(|it| it.external_name().as_deref() == Some("typing.cast"))?;
            (
                Span::new(whole.start, call.argument(1)?.span().start),
                sure(call.argument(0)?.value() == Some("Any")),
            )
        }
        _ if node.field() == Field::Type && !parent.is(Class::Cast) => (whole, Strength::Certain),
        _ => return None,
    };
    let text = node.file().text();
    let near = |bytes: &mut dyn Iterator<Item = u8>| {
        bytes.take(LINE_BYTES.end).take_while(|it| *it != b'\n').count()
    };
    let start = added.range().start - near(&mut text[..added.range().start].bytes().rev());
    let end = added.range().end + near(&mut text[added.range().end..].bytes());
    let line = text.get(start..end).filter(|line| LINE_BYTES.contains(&line.len()))?;
    // The same cast may stand several times on a line.
    let rest = plain(&text[added.range().end..end]);
    let rest = if node.is(Class::Cast) { rest.replace(&plain(added.text()), "") } else { rest };
    Some(Escape {
        strength,
        is_annotation: !matches!(node.class(), Class::Cast | Class::Call),
        before: plain(&text[start..added.range().start]),
        after: rest,
        line: line.into(),
        span: whole,
    })
}

/// Without spaces, and without the parentheses that a cast brings.
fn plain(code: &str) -> String {
    code.chars().filter(|it| !it.is_whitespace() && !matches!(it, '(' | ')')).collect()
}
