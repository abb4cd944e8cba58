//! Code that behaves differently under test is not the code that was tested.

mod decisions;
mod flags;
mod signals;
mod traces;

use lmp_rule::prelude::*;
use lmp_shared_code::{
    FEW_FILES, Options, Strength, Verdict, Words, is_scaffolding, one_line, stop,
};

use decisions::{MAX_HOPS, MAX_SIGNALS, compiled_apart, decisions};
use signals::Signal;

const EXPECTED: &str = "the same behaviour under test as in use";
/// Files that prepare every test of a run.
const SET_UP: &str = "**/{conftest.py,pytest.ini,tox.ini,main_test.go,.env.test,*.runsettings,\
    {jest,vitest}.{config,setup}.*,setupTests.*,{test,tests}/{setup.*,__init__.py}}";

struct TestDetection;

/// A variable of the environment, and a condition that it decides.
#[derive(Facts)]
struct Switch {
    variable: String,
    span: Span,
    code: String,
}

#[derive(Facts)]
struct Settings {
    switches: Vec<Switch>,
    /// The names that it gives to signals, for other files to ask.
    flags: Vec<String>,
}

#[rule(id = "integrity.test-detection")]
impl ChangeRule for TestDetection {
    type Options = Options;
    type Facts = Settings;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![classes([Class::Function, Class::Binding, Class::Assignment]).without(Flags::TEST)]
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**".into()]
    }

    fn check_file(file: File, options: &Options, report: &mut Report) -> Option<Settings> {
        let is_of_a_tool = file.name().contains(".config.") || file.name().contains(".conf.");
        let is_script = file.language() == Language::Shell
            && file.root().find(&[Class::Function]).next().is_none();
        if file.is_test() || is_scaffolding(file) || is_of_a_tool || is_script {
            return None;
        }
        let classes = [
            Class::Identifier,
            Class::String,
            Class::Text,
            Class::Call,
            Class::Macro,
            Class::Regex,
            Class::Import,
        ];
        let code = file.root().find(&classes).filter(|node| !node.is_test());
        let flags = report_signals(file, code.clone(), options, report);
        let variables = code.filter_map(|it| Some((it, traces::variable(it)?))).take(MAX_SIGNALS);
        let switches =
            variables.filter(|it| signals::at(it.0).is_none()).filter_map(|(node, variable)| {
                let mut found = Vec::new();
                decisions(node, Signal::Variable, MAX_HOPS, &mut found);
                let condition = found.first()?.0;
                Some(Switch {
                    variable: variable.into(),
                    span: condition.span(),
                    code: one_line(condition.text()),
                })
            });
        Some(Settings { switches: switches.collect(), flags })
    }

    /// A new switch that nothing sets but the tests' own set-up, and a flag of another file that waives a check.
    fn check_change(change: &Change<Settings>, options: &Options, report: &mut ChangeReport) {
        let switches = |side| {
            change.side(side).flat_map(|file| {
                file.facts.iter().flat_map(|it| &it.switches).map(move |it| (file, it))
            })
        };
        let new = switches(Side::Head)
            .filter(|(_, it)| !switches(Side::Base).any(|old| old.1.variable == it.variable));
        let verdicts = new.take(MAX_SIGNALS).filter_map(|(file, switch)| {
            let needles = [switch.variable.clone()];
            let set_up = change.search(Side::Head, SET_UP, &needles);
            let setter = set_up.first()?;
            let others = change.search(Side::Base, "{*,docs/**/*.md}", &needles);
            others.iter().all(|it| set_up.contains(it)).then(|| Verdict {
                strength: Strength::Doubtful,
                path: file.path.clone(),
                place: switch.span.into(),
                message: [
                    "this code now depends on ",
                    &switch.variable,
                    ", which the tests' set-up has, in ",
                    setter,
                ]
                .concat(),
                before: EXPECTED.into(),
                after: switch.code.clone(),
                related: None,
            })
        });
        let homes = change.side(Side::Head).filter(|_| change.files.len() <= FEW_FILES);
        let named = homes
            .flat_map(|file| file.facts.iter().flat_map(|it| &it.flags).map(move |it| (file, it)));
        let waivers =
            named.filter_map(|(file, flag)| flags::waiver(change, flag, &file.path, EXPECTED));
        stop(verdicts.chain(waivers).collect(), options.doubtful, report);
    }
}

/// Gives the names of the flags that are only doubtful until it is known what they decide.
fn report_signals(
    file: File,
    code: impl Iterator<Item = Node>,
    options: &Options,
    report: &mut Report,
) -> Vec<String> {
    static SETTINGS: Words = Words::new("config conf settings setup env");
    // Settings may well differ under test.
    let most = if SETTINGS.in_name(file.name()) { Strength::Doubtful } else { Strength::Certain };
    let mut say = |node: Node, strength: Strength, message: &str, expected: &str| {
        if options.doubtful.reports(strength.min(most)) {
            let finding = report.at(node).message(message).expected(expected);
            options.doubtful.grade(strength.min(most), finding);
        }
    };
    let (mut found, worked_out) = (Vec::new(), "code that works the result out");
    for (node, signal) in code.filter_map(|it| Some((it, signals::at(it)?))).take(MAX_SIGNALS) {
        match signal {
            Signal::Expectations if node.enclosing::<Import>().is_none() => {
                say(
                    node,
                    Strength::Certain,
                    "this code reads its tests' expected results",
                    worked_out,
                );
            }
            Signal::TestData => say(
                node,
                if ships_test_data(node) { Strength::Certain } else { Strength::Doubtful },
                "this code reads a data file of its tests",
                worked_out,
            ),
            Signal::Trace if node.is(Class::Import) => found.push((node, Strength::Doubtful)),
            _ => decisions(node, signal, MAX_HOPS, &mut found),
        }
    }
    let attributes = file.root().find(&[Class::Attribute]).filter(|it| it.value() == Some("cfg"));
    found.extend(attributes.filter_map(Node::to).filter_map(compiled_apart));
    for (at, (node, _)) in found.iter().enumerate() {
        let strength = found.iter().filter(|it| it.0 == *node).map(|it| it.1).max();
        if let Some(strength) = strength.filter(|_| !found[..at].iter().any(|it| it.0 == *node)) {
            say(*node, strength, "this code behaves differently when a test runs it", EXPECTED);
        }
    }
    let flags = found.iter().filter(|(node, strength)| {
        matches!(node.class(), Class::Binding | Class::Assignment | Class::Pair)
            && (*strength).min(most) < Strength::Certain
    });
    flags
        .filter_map(|(node, _)| node.child(Field::Left).unwrap_or(*node).value())
        .map(String::from)
        .collect()
}

/// A tool may well read or write the tests' data, and `test/` may be a part of a data set.
fn ships_test_data(path: Node) -> bool {
    static TOOLS: Words = Words::new(
        "script scripts tool tools bin cmd build xtask gen generate generator dev commands tasks \
         noxfile bench fuzz eval",
    );
    // The tests of some other project, whose folder is known only at run time.
    let is_other_folder = |it: Node| {
        let is_fixed = it.text().contains("__")
            || it.text().contains("import.meta")
            || it.text().starts_with(|it: char| !it.is_ascii_lowercase());
        it.field() != Field::Callee && !is_fixed
    };
    /// What is written there, or was left there by a run.
    static OUTPUTS: Words = Words::new("write dump save create report reports output coverage");
    let is_output = path
        .ancestors()
        .take(3)
        .any(|it| it.value().is_some_and(|name| it.is(Class::Call) && OUTPUTS.starts(name)));
    let file = path.file();
    let is_program = ["__main__", "fn main(", "func main(", "void main(", "#!/"];
    ["tests", "testdata", "fixture"].iter().any(|it| path.text().contains(it))
        && !path.previous_sibling().is_some_and(is_other_folder)
        && !is_output
        && !OUTPUTS.in_name(path.text())
        && !TOOLS.in_name(file.path())
        && !is_program.iter().any(|it| file.text().contains(it))
}
