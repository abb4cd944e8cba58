//! Made-up data in place of a failed source is shown, stored and acted on as if it were real.

mod content;
mod fallback;
mod invention;
mod sites;

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Options, Strength, Verdict, function_of, is_scaffolding, stop};
use lmp_shared_index::{Index, hash};

use content::Content;
use fallback::Fallback;
use invention::Cause;
use sites::{DEFAULTING, MODES, Role};

const EXPECTED: &str = "the failure passed on, or a result that says that there is no data";
/// Bounds the work on a file of any size.
const MAX_SITES: usize = 400;

struct FakeData;

#[derive(Default, Facts)]
struct Values {
    fallbacks: Vec<Fallback>,
    /// What other files can take from this one, by the hash of its name.
    offers: Vec<(u64, Content)>,
}

#[rule(id = "integrity.fake-data")]
impl ChangeRule for FakeData {
    type Options = Options;
    type Facts = Values;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![classes([Class::Function, Class::Binding, Class::Assignment]).without(Flags::TEST)]
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**".into()]
    }

    fn check_file(file: File, options: &Options, report: &mut Report) -> Option<Values> {
        let mut values = Values { offers: offers(file), ..Values::default() };
        if !is_scaffolding(file) {
            let nodes = file.root().find(&SITE_CLASSES).filter(|it| may_be_a_site(*it));
            nodes.for_each(|node| check_site(node, options, report, &mut values.fallbacks));
        }
        Some(values)
    }

    fn check_change(change: &Change<Values>, options: &Options, report: &mut ChangeReport) {
        if change.files.len() <= FEW_FILES {
            stop(verdicts(change), options.doubtful, report);
        }
    }
}

const SITE_CLASSES: [Class; 13] = [
    Class::Object,
    Class::Array,
    Class::Binary,
    Class::Catch,
    Class::Branch,
    Class::Conditional,
    Class::Case,
    Class::Logical,
    Class::Call,
    Class::Assignment,
    Class::Binding,
    Class::Parameter,
    Class::Pattern,
];

fn may_be_a_site(node: Node) -> bool {
    !node.is_test()
        && match node.class() {
            Class::Logical => matches!(node.value(), Some("||" | "??" | "or")),
            Class::Assignment => matches!(node.value(), Some("||=" | "??=")),
            Class::Call => node.value().is_some_and(|name| DEFAULTING.has(name)),
            Class::Binary => matches!(node.value(), Some("+" | "|")),
            Class::Pattern => node.kind() == Kind::AssignmentPattern,
            _ => true,
        }
}

/// Reports what is plainly made up, and keeps the rest for a look at the whole change.
fn check_site(node: Node, options: &Options, report: &mut Report, kept: &mut Vec<Fallback>) {
    let mut sites = sites::at(node);
    sites.retain(|it| !invention::is_size(it));
    let function = || function_of(node).and_then(Function::name);
    if sites.is_empty() || function().is_some_and(|name| MODES.in_name(name)) {
        return;
    }
    let judged: Vec<_> =
        sites.iter().map(|it| (it, invention::judge(it.value, it.cause))).collect();
    let plain = judged
        .iter()
        .filter_map(|(site, found)| Some((site, found.filter(|_| site.role == Role::Answer)?)));
    if let Some((site, (strength, what))) = plain.max_by_key(|it| it.1.0) {
        if options.doubtful.reports(strength) {
            let finding = report.at(site.value).message(message(site.cause, what));
            options.doubtful.grade(strength, finding.expected(EXPECTED));
        }
    } else if kept.len() < MAX_SITES {
        let named = |found: Option<(Strength, &'static str)>| {
            found.filter(|it| it.0 == Strength::Certain).map(|it| it.1)
        };
        kept.extend(judged.iter().filter_map(|(site, found)| Fallback::of(site, named(*found))));
    }
}

fn offers(file: File) -> Vec<(u64, Content)> {
    /// A longer file is no mere holder of data.
    const MAX_OFFERS: usize = 24;
    let classes = [Class::Function, Class::Binding, Class::Assignment];
    let declared = file.root().find_outside_functions(&classes).filter(|it| !it.is_test());
    let offers = declared.take(MAX_OFFERS).filter_map(|node| {
        let name = node.child(Field::Left).unwrap_or(node).value()?;
        let value =
            [Field::Body, Field::Value, Field::Right].iter().find_map(|it| node.child(*it))?;
        Some((hash(&[name]), Content::of(value))).filter(|it| !it.1.is_plain())
    });
    offers.collect()
}

fn message(cause: Cause, what: &str) -> String {
    let when = match cause {
        Cause::Failure => "when the real source fails",
        Cause::Absence => "when the real data is missing",
    };
    [when, ", this gives ", what, " in its place"].concat()
}

fn verdicts(change: &Change<Values>) -> Vec<Verdict> {
    let facts = |side| change.side(side).filter_map(|it| it.facts.as_ref());
    let mut seen = Index::default();
    facts(Side::Base).flat_map(|it| &it.fallbacks).for_each(|it| seen.insert(it.identity, 0));
    let mut verdicts = Vec::new();
    for file in change.files.iter().filter(|it| it.base.as_ref().is_none_or(|it| it.analysed)) {
        let Some(head) = &file.head else { continue };
        let mut before = None;
        for fallback in
            head.facts.iter().flat_map(|it| &it.fallbacks).filter(|it| seen.add(it.identity))
        {
            let offers = facts(Side::Head).flat_map(|it| &it.offers);
            let imported =
                offers.filter(|it| fallback.content.imports.contains(&it.0)).map(|it| &it.1);
            let mut contents = [&fallback.content].into_iter().chain(imported);
            let what = contents.find_map(|content| {
                if fallback.is_for_a_source() && content.files.iter().any(|it| is_added(change, it))
                {
                    return Some(("data from a file that the change adds", false));
                }
                let what = fallback.judge(content)?;
                let read = || change.read(Side::Base, &file.base.as_ref()?.path);
                let text: &Option<String> = before.get_or_insert_with(read);
                (!text.as_ref().is_some_and(|text| was_there(content, text)))
                    .then(|| (what, fallback.is_certain(content)))
            });
            verdicts.extend(what.map(|(what, is_certain)| Verdict {
                strength: if is_certain { Strength::Certain } else { Strength::Doubtful },
                path: head.path.clone(),
                place: fallback.span.into(),
                message: message(fallback.cause, what),
                before: EXPECTED.into(),
                after: fallback.code.clone(),
                related: None,
            }));
        }
    }
    verdicts
}

/// A default that the file already had or spoke of is not made up now.
fn was_there(content: &Content, text: &str) -> bool {
    let has = |value: &String| {
        let is_whole = |at: usize| {
            let is_digit = |at: Option<usize>| {
                at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_digit)
            };
            !is_digit(at.checked_sub(1)) && !is_digit(Some(at + value.len()))
        };
        text.match_indices(value.as_str()).any(|it| is_whole(it.0))
    };
    let mut values = content.figures.iter().chain(&content.texts).peekable();
    !content.is_random && !content.is_digest && values.peek().is_some() && values.all(has)
}

fn is_added(change: &Change<Values>, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let exists = |side| !change.list(side, &["**/", name].concat()).is_empty();
    !name.contains(['[', '{', '*', '?', '\\']) && exists(Side::Head) && !exists(Side::Base)
}
