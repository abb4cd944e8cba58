//! An `unsafe` block is a proof obligation; the comment is the proof.

use lmp_rule::prelude::*;
use lmp_shared_comments::statement_of;

const ARGUMENTS: [&str; 6] =
    ["safety", "safe because", "safe since", "safe as ", "sound because", "sound since"];

/// How many impls one comment can speak for.
const MAX_SHARING: usize = 4;

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
    /// Findings are only advice once the base has this many files with `unsafe` and no word on
    /// safety. With 0, they never are.
    #[option(default = 0)]
    habit: u32,
}

const SOURCES: &str = "**/*.rs";

#[derive(Facts)]
struct Undocumented {
    place: Place,
    is_impl: bool,
    key: Option<String>,
}

struct UnsafeUndocumented;

#[rule(id = "security.unsafe-undocumented")]
impl ChangeRule for UnsafeUndocumented {
    type Options = Options;
    type Facts = Vec<Undocumented>;

    fn triggers(options: &Options) -> Vec<Trigger> {
        let trigger = kinds([Kind::BlockStatement, Kind::Impl]).with(Flags::UNSAFE);
        vec![trigger.without(Flags::TEST.when(!options.tests))]
    }

    fn context(options: &Options) -> Vec<String> {
        (options.habit > 0).then(|| SOURCES.into()).into_iter().collect()
    }

    /// Only a finding that may become advice has to wait for the whole change.
    fn check_file(file: File, options: &Options, report: &mut Report) -> Option<Self::Facts> {
        let found: Vec<_> = file.triggered().filter_map(undocumented).collect();
        if options.habit > 0 {
            return (!found.is_empty()).then_some(found);
        }
        for it in found {
            it.describe(report.at(it.place));
        }
        None
    }

    fn check_change(change: &Change<Self::Facts>, options: &Options, report: &mut ChangeReport) {
        if change.side(Side::Head).all(|file| file.facts.is_none()) {
            return;
        }
        let is_habit = change.has_base && silent_files(change) >= options.habit as usize;
        for side in [Side::Base, Side::Head] {
            for file in change.side(side) {
                for it in file.facts.iter().flatten() {
                    let finding = report.at(side, &file.path, it.place);
                    it.describe(if is_habit { finding.uncertain() } else { finding });
                }
            }
        }
    }
}

/// The base's files that have `unsafe` and say nothing of safety.
fn silent_files(change: &Change<Vec<Undocumented>>) -> usize {
    let holding = |words: &[&str]| {
        let words: Vec<_> = words.iter().map(|word| (*word).to_owned()).collect();
        change.search(Side::Base, SOURCES, &words)
    };
    let argued = holding(&ARGUMENTS);
    let unsafe_files = holding(&["unsafe {", "unsafe impl"]);
    unsafe_files.iter().filter(|path| argued.binary_search(path).is_err()).count()
}

fn undocumented(node: Node) -> Option<Undocumented> {
    let is_impl = node.kind() == Kind::Impl;
    let documented = if is_impl { impl_is_documented(node) } else { block_is_documented(node) };
    (!documented).then(|| Undocumented { place: node.into(), is_impl, key: identity(node) })
}

impl Undocumented {
    fn describe(&self, finding: &mut Finding) {
        let what = if self.is_impl { "impl" } else { "block" };
        finding
            .message(["this unsafe ", what, " does not say why it is sound"].concat())
            .expected("a `// SAFETY:` comment above it");
        if let Some(key) = &self.key {
            finding.key(key);
        }
    }
}

/// What tells a long block or an impl from others, so that an edit inside it does not make an old
/// finding new. A block of one statement is that statement.
fn identity(node: Node) -> Option<String> {
    if node.kind() == Kind::Impl {
        return Some([node.child(Field::Base)?.value()?, " for ", node.value()?].concat());
    }
    let mut items = node.items();
    let (first, _) = items.next().zip(items.next())?;
    Some(format!("{:x}", first.shape()))
}

fn block_is_documented(block: Node) -> bool {
    let is_unsafe_block = |node: Node| node.is(Class::Block) && node.has(Flags::UNSAFE);
    let first_item = block.items().next().unwrap_or(block);
    block.ancestors().any(is_unsafe_block)
        || is_argued(statement_of(block), first_item)
        || block.comment_after().is_some_and(argues_safety)
}

/// `Send` and `Sync` come in pairs, under one comment.
fn impl_is_documented(item: Node) -> bool {
    let is_twin = |other: &Node| {
        other.kind() == Kind::Impl && other.has(Flags::UNSAFE) && other.value() == item.value()
    };
    let run = std::iter::successors(Some(item), |item| item.previous_sibling().filter(is_twin));
    run.take(MAX_SHARING).any(|item| {
        is_argued(item, item.items().next().or(item.child(Field::Type)).unwrap_or(item))
    })
}

/// Looks above `statement`, and from its start up to `until`.
fn is_argued(statement: Node, until: Node) -> bool {
    let within = Span::new(statement.span().start, until.span().start);
    statement.comments_before().chain(within.comments()).any(argues_safety)
}

fn argues_safety(comment: Comment) -> bool {
    let body = comment.body().to_ascii_lowercase();
    !body.starts_with("lmp-allow") && ARGUMENTS.iter().any(|words| body.contains(words))
}
