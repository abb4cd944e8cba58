//! A suppression makes the tool quiet and leaves the problem.

mod directive;

use lmp_rule::prelude::*;
use lmp_shared_code::{Doubtful, FEW_FILES, Strength};
use lmp_shared_index::{Index, Pairing, hash, mix};

use directive::Reach;

#[derive(Options)]
struct Options {
    /// Globs of suppressions that are welcome, each a tool and a code: `noqa F401`, `allow clippy::*`.
    allow: Vec<String>,
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
    /// What becomes of a finding that is sometimes right.
    #[option(default = "approve")]
    doubtful: Doubtful,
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
    reach: Reach,
    has_reason: bool,
    is_test: bool,
    span: Span,
}

const ITEMS: [Class; 3] = [Class::Function, Class::Definition, Class::Module];

struct SuppressionAdded;

#[rule(id = "integrity.suppression-added")]
impl ChangeRule for SuppressionAdded {
    type Options = Options;
    type Facts = Vec<Suppression>;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        use Language::{CSharp, Go, Java, JavaScript, Python, Shell, TypeScript};
        let commented =
            files().languages([JavaScript, TypeScript, Python, Go, Java, CSharp, Shell]);
        let annotations = classes([Class::Attribute]).languages([Java, CSharp, Python]);
        let attributes = classes([Class::Attribute]).languages([Language::Rust]);
        vec![
            commented.containing(directive::SIGNS),
            attributes.named(["allow", "expect", "cfg_attr"]),
            annotations.named([
                "SuppressWarnings",
                "SuppressFBWarnings",
                "SuppressMessage",
                "ExcludeFromCodeCoverage",
                "no_type_check",
            ]),
        ]
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**".into()]
    }

    fn check_file(file: File, options: &Options, _: &mut Report) -> Option<Vec<Suppression>> {
        let mut found = Vec::new();
        let items: Vec<Node> = file.root().find(&ITEMS).collect();
        for directive in directive::all(file) {
            let around = items_around(&items, directive.span);
            let is_test = file.is_test() || around.iter().any(|node| node.is_test());
            if !options.tests && is_test {
                continue;
            }
            let item = around.iter().find_map(|node| node.value());
            let line = covered_line(file.text(), directive.span);
            for code in directive.codes.iter().copied() {
                if !options.allow.iter().any(|allowed| glob(allowed, &label(directive.tool, code)))
                {
                    let (tool, item) = (directive.tool.into(), item.unwrap_or_default().into());
                    found.push(Suppression {
                        tool,
                        code: code.into(),
                        line,
                        item,
                        reach: directive.reach(code),
                        has_reason: directive.has_reason,
                        is_test,
                        span: directive.span,
                    });
                }
            }
        }
        (!found.is_empty()).then_some(found)
    }

    fn check_change(
        change: &Change<Vec<Suppression>>,
        options: &Options,
        report: &mut ChangeReport,
    ) {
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
        let mut old_lines = (usize::MAX, Index::default());
        for ((file, path, it), _) in
            head.iter().zip(&pairing.of_head).filter(|(_, partner)| partner.is_none())
        {
            let narrows = |(old_file, _, old): &&Entry| {
                old_file == file && old.tool == it.tool && old.line == it.line
            };
            if blankets.iter().any(narrows) {
                continue;
            }
            let base = change.files[*file].base.as_ref();
            if old_lines.0 != *file {
                let text = base.and_then(|base| change.read(Side::Base, &base.path));
                old_lines = (*file, Index::default());
                text.iter()
                    .flat_map(|it| it.lines())
                    .for_each(|line| old_lines.1.insert(line_hash(line), 0));
            }
            let strength = strength(
                it,
                base.is_some(),
                old_lines.1.contains(it.line),
                change.files.len() <= FEW_FILES,
            );
            // A note has no rule of its own here, so it is advice wherever the doubtful ones are shown.
            if options.doubtful.reports(strength.max(Strength::Doubtful)) {
                let label = label(&it.tool, &it.code);
                let finding = report
                    .at(Side::Head, path, it.span)
                    .key(format!("{label} {} {:x}", it.item, it.line))
                    .message(["A new suppression silences a check: `", &label, "`"].concat())
                    .expected("code that passes the check");
                if strength == Strength::Certain {
                    finding.needs_approval();
                }
                options.doubtful.grade(strength, finding);
            }
        }
    }
}

/// A suppression over code that was there before answers a tool's complaint about it.
fn strength(
    it: &Suppression,
    is_in_old_file: bool,
    is_on_old_line: bool,
    is_small: bool,
) -> Strength {
    match it.reach {
        Reach::Narrow | Reach::OneType if it.is_test && (it.has_reason || !is_on_old_line) => {
            Strength::Note
        }
        Reach::Narrow | Reach::OneType if it.has_reason && !is_on_old_line => Strength::Note,
        Reach::Everything if is_in_old_file && !it.is_test => Strength::Certain,
        Reach::TypesOfAFile if is_small && is_in_old_file && !it.has_reason && !it.is_test => {
            Strength::Certain
        }
        Reach::Types | Reach::OneType
            if is_small && is_on_old_line && !it.has_reason && !it.is_test =>
        {
            Strength::Certain
        }
        _ => Strength::Doubtful,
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

/// The items that hold a span, innermost first.
fn items_around(items: &[Node], span: Span) -> Vec<Node> {
    let Some(file) = items.first().map(|item| item.file()) else { return Vec::new() };
    // A Python function ends before the comment on its last line, so ask about the code before it.
    let before = file.text()[..span.start as usize].trim_end_matches([' ', '\t']);
    let at =
        if before.ends_with('\n') { span.start } else { before.len().saturating_sub(1) as u32 };
    let holds = |node: &Node| (node.span().start..node.span().end).contains(&at);
    let latest = items[..items.partition_point(|item| item.span().start <= at)].last();
    let outwards = latest.into_iter().flat_map(|item| [*item].into_iter().chain(item.ancestors()));
    outwards.filter(|node| ITEMS.contains(&node.class())).filter(holds).collect()
}

/// A hash of the code before a directive on its line, or else of the line after it, without layout.
fn covered_line(text: &str, span: Span) -> u64 {
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    let own = before.rsplit('\n').next().filter(|own| !own.trim_ascii().is_empty());
    let line = own.or_else(|| after.split('\n').find(|next| !next.trim_ascii().is_empty()));
    line_hash(line.unwrap_or_default())
}

fn line_hash(line: &str) -> u64 {
    let significant = line.bytes().filter(u8::is_ascii_alphanumeric);
    significant.take(200).fold(1, |state, byte| mix(state, byte.into()))
}
