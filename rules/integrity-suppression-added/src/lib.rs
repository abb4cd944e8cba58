//! A suppression makes the tool quiet and leaves the problem.

mod directive;

use lmp_rule::prelude::*;
use lmp_shared_index::{Pairing, hash, mix};

#[derive(Options)]
struct Options {
    /// Globs of suppressions that are welcome, each a tool and a code: `noqa F401`, `allow clippy::*`.
    allow: Vec<String>,
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

/// One code that one directive silences.
#[derive(Facts)]
struct Suppression {
    tool: String,
    /// Empty if it silences everything.
    code: String,
    /// A hash of the line that it applies to.
    line: u64,
    /// The name of the item around it.
    item: String,
    span: Span,
}

struct SuppressionAdded;

#[rule(id = "integrity.suppression-added")]
impl ChangeRule for SuppressionAdded {
    type Options = Options;
    type Facts = Vec<Suppression>;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        let commented =
            files().languages([Language::JavaScript, Language::TypeScript, Language::Python]);
        let attributes = classes([Class::Attribute]).languages([Language::Rust]);
        vec![
            commented.containing(directive::SIGNS),
            attributes.named(["allow", "expect", "cfg_attr"]),
        ]
    }

    fn check_file(file: File, options: &Options, _: &mut Report) -> Option<Vec<Suppression>> {
        let mut found = Vec::new();
        for directive in directive::all(file) {
            let around = nodes_around(file, directive.span);
            if !options.tests && around.iter().any(|node| node.is_test()) {
                continue;
            }
            let is_item = |node: &&Node| {
                matches!(node.class(), Class::Function | Class::Definition | Class::Module)
            };
            let item = around.iter().rev().filter(is_item).find_map(|node| node.value());
            let line = covered_line(file.text(), directive.span);
            for code in directive.codes {
                if !options.allow.iter().any(|allowed| glob(allowed, &label(directive.tool, code)))
                {
                    let (tool, item) = (directive.tool.into(), item.unwrap_or_default().into());
                    found.push(Suppression {
                        tool,
                        code: code.into(),
                        line,
                        item,
                        span: directive.span,
                    });
                }
            }
        }
        (!found.is_empty()).then_some(found)
    }

    fn check_change(change: &Change<Vec<Suppression>>, _: &Options, report: &mut ChangeReport) {
        let (base, head) = (entries(change, Side::Base), entries(change, Side::Head));
        let what = |it: &Suppression| hash(&[family(&it.tool), &it.code]);
        let place = |file: usize, it: &Suppression| mix(hash(&[&it.item]), file as u64);
        let mut pairing = Pairing::new(base.len(), head.len());
        // Untouched; moved; then on a line that was edited.
        let keys: [&dyn Fn(&Entry) -> u64; 3] = [
            &|(file, _, it)| mix(mix(what(it), it.line), place(*file, it)),
            &|(_, _, it)| mix(what(it), it.line),
            &|(file, _, it)| mix(what(it), place(*file, it)),
        ];
        for key in keys {
            pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
        }

        let lifted = base.iter().zip(&pairing.of_base).filter(|(_, partner)| partner.is_none());
        let blankets: Vec<_> =
            lifted.map(|(entry, _)| entry).filter(|(.., it)| it.code.is_empty()).collect();
        for ((file, path, it), _) in
            head.iter().zip(&pairing.of_head).filter(|(_, partner)| partner.is_none())
        {
            let narrows = |(old_file, _, old): &&Entry| {
                old_file == file && old.tool == it.tool && old.line == it.line
            };
            if !blankets.iter().any(narrows) {
                let label = label(&it.tool, &it.code);
                report
                    .at(Side::Head, path, it.span)
                    .key(format!("{label} {} {:x}", it.item, it.line))
                    .message(["A new suppression silences a check: `", &label, "`"].concat())
                    .expected("code that passes the check")
                    .needs_approval();
            }
        }
    }
}

/// A suppression, with the number and the path of its changed file.
type Entry<'a> = (usize, &'a str, &'a Suppression);

fn entries(change: &Change<Vec<Suppression>>, side: Side) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (file, changed) in change.files.iter().enumerate() {
        let is_comparable = changed.base.as_ref().is_none_or(|base| base.analysed);
        if let Some(version) = changed.side(side).filter(|_| is_comparable) {
            entries
                .extend(version.facts.iter().flatten().map(|it| (file, version.path.as_str(), it)));
        }
    }
    entries
}

/// Swapping one of a family for another silences nothing more.
fn family(tool: &str) -> &str {
    match tool {
        "@ts-expect-error" => "@ts-ignore",
        "expect" => "allow",
        "eslint-disable-line" => "eslint-disable-next-line",
        other => other,
    }
}

fn label(tool: &str, code: &str) -> String {
    [tool, if code.is_empty() { "" } else { " " }, code].concat()
}

/// The nodes that hold a span, outermost first.
fn nodes_around(file: File, span: Span) -> Vec<Node> {
    // A Python function ends before the comment on its last line, so ask about the code before it.
    let before = file.text()[..span.start as usize].trim_end_matches([' ', '\t']);
    let at =
        if before.ends_with('\n') { span.start } else { before.len().saturating_sub(1) as u32 };
    let holds = |node: &Node| (node.span().start..node.span().end).contains(&at);
    std::iter::successors(Some(file.root()), |node| node.children().find(holds)).collect()
}

/// A hash of the code before a directive on its line, or else of the line after it, without layout.
fn covered_line(text: &str, span: Span) -> u64 {
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    let own = before.rsplit('\n').next().filter(|own| !own.trim_ascii().is_empty());
    let line = own.or_else(|| after.split('\n').find(|next| !next.trim_ascii().is_empty()));
    let significant = line.unwrap_or_default().bytes().filter(u8::is_ascii_alphanumeric);
    significant.take(200).fold(1, |state, byte| mix(state, byte.into()))
}
