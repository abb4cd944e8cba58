//! What a signal goes on to decide.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Strength, Words, claims_success, expression, fixed, is_go, is_logging, is_nothing, result_of,
    statements, uses_of_parameters, words,
};

use crate::signals::{self, Signal};

/// Words of what a test run may fairly do without, or do otherwise.
pub static SURROUNDINGS: Words = Words::new(
    "listen serve start main bootstrap log logger logging level silent sleep delay timeout interval \
     config configure configuration settings dotenv env database db url uri port host path dir \
     sentry telemetry analytics metrics tracing color colors banner exit cron schedule morgan rounds",
);
/// What makes an error that is returned, or ends a request, where other code would throw.
static FAILURES: Words = Words::new("Err Errorf bail panic abort");
/// How many variables and helpers a signal is followed through.
pub const MAX_HOPS: usize = 3;
/// One finding is enough to stop a file, and following each signal costs a pass over it.
pub const MAX_SIGNALS: usize = 20;

/// The conditions that a signal decides, itself or through a variable or a helper.
pub fn decisions(node: Node, signal: Signal, hops: usize, found: &mut Vec<(Node, Strength)>) {
    if let Some((variable, binding)) = signals::unpacked(node) {
        return uses(variable, binding, signal, hops, found);
    }
    let mut part = node;
    for above in node.ancestors().take(16) {
        let name = match above.class() {
            Class::Branch | Class::Conditional if part.field() == Field::Condition => {
                if let Some(helper) = helper_of(above) {
                    return uses(helper, above, signal, hops, found);
                }
                return found.extend(strength(above, signal).map(|strength| (part, strength)));
            }
            Class::Binding => above.value(),
            Class::Assignment if part.field() == Field::Left => return,
            Class::Assignment => above.child(Field::Left).and_then(Node::value),
            Class::Return | Class::Block | Class::Function => {
                let function = above.to::<Function>().or_else(|| above.enclosing());
                match function.filter(|it| it.field() != Field::Argument) {
                    Some(function) if is_probe(function) => function.name(),
                    // `return underTest || isValid(x)`.
                    Some(function) if part.is(Class::Logical) && signal != Signal::Ci => {
                        let is_sure = signal == Signal::Runner
                            || matches!(signal, Signal::Mode | Signal::Trace)
                                && waives(function, part);
                        return found.push((
                            part,
                            if is_sure { Strength::Certain } else { Strength::Doubtful },
                        ));
                    }
                    Some(_) => return found.extend(used_as_value(node, signal)),
                    None => None,
                }
            }
            Class::Pair if above.value().is_some_and(|key| SURROUNDINGS.in_name(key)) => return,
            // A record of flags, which other code asks by this key.
            Class::Pair if signal == Signal::Runner && is_in_a_constant(above) => above.value(),
            Class::Pair => return found.extend(used_as_value(node, signal)),
            _ => None,
        };
        if let Some(name) = name {
            return uses(name, above, signal, hops, found);
        }
        part = above;
    }
}

/// Whether `a || b` says yes without checking what a function was given.
fn waives(function: Function, result: Node) -> bool {
    let is_checked = |it: &Node| {
        result.contains(*it)
            && it
                .ancestors()
                .take_while(|it| *it != result)
                .any(|it| matches!(it.class(), Class::Binary | Class::Call))
    };
    matches!(result.value(), Some("||" | "or"))
        && !SURROUNDINGS.in_name(result.text())
        && !function.name().is_some_and(|it| SURROUNDINGS.in_name(it))
        && uses_of_parameters(function).iter().any(is_checked)
}

fn is_in_a_constant(pair: Node) -> bool {
    let holder = pair.ancestors().find(|it| !matches!(it.class(), Class::Object | Class::Cast));
    holder.is_some_and(|it| matches!(it.class(), Class::Binding | Class::Assignment))
        && pair.enclosing::<Function>().is_none()
}

/// A trace of the runner that goes into a sum, a record or a call, where it cannot be followed.
fn used_as_value(node: Node, signal: Signal) -> Option<(Node, Strength)> {
    let is_operand = node.ancestors().take(2).any(|it| matches!(it.value(), Some("+" | "-" | "*")));
    let is_telling =
        matches!(signal, Signal::Runner | Signal::Trace) || signal == Signal::Mode && is_operand;
    let mut above = node.ancestors().take(16);
    let is_set_up = above.any(|it| {
        is_logging(it)
            || matches!(it.class(), Class::Function | Class::Call)
                && it.value().is_some_and(|name| SURROUNDINGS.in_name(name))
    });
    (is_telling && !is_set_up).then_some((node, Strength::Doubtful))
}

/// A short function that takes nothing, or is named for it, is there to say whether tests are running.
fn is_probe(function: Function) -> bool {
    let is_short = function.parameters().next().is_none() && statements(function.body()).len() == 1;
    is_short || is_about_tests(function.name())
}

fn is_about_tests(name: Option<&str>) -> bool {
    static NAMES: Words = Words::new(
        "test tests testing pytest jest vitest junit harness runner ci mock mocked sandbox automated",
    );
    name.is_some_and(|name| NAMES.in_name(name))
}

/// The function whose only job is to say whether tests are running, if the branch is in one.
fn helper_of(branch: Node) -> Option<&'static str> {
    let name = branch.enclosing::<Function>()?.name().filter(|name| is_about_tests(Some(name)));
    name.filter(|_| {
        branch.child(Field::Then).and_then(result_of).is_some_and(|it| it.is(Class::Boolean))
    })
}

fn uses(name: &str, source: Node, signal: Signal, hops: usize, found: &mut Vec<(Node, Strength)>) {
    // A local variable is not the one of the same name in another function.
    let is_local = source.is(Class::Binding)
        || source.child(Field::Left).is_some_and(|it| it.is(Class::Identifier));
    let scope = source.enclosing::<Function>().filter(|_| is_local);
    let names = scope.map_or(source.file().root(), |it| *it).find(&[Class::Identifier]);
    let is_use = |it: &Node| {
        !it.is_test()
            && it.value() == Some(name)
            && !it.has(Flags::DECLARES)
            && !source.contains(*it)
    };
    let uses: Vec<Node> = names.filter(|_| hops > 0).filter(is_use).take(MAX_SIGNALS / 4).collect();
    // Then it is there for other files to ask.
    let is_suspect = match signal {
        Signal::Runner => true,
        Signal::Trace | Signal::Mode => !is_about_tests(Some(name)) && !SURROUNDINGS.in_name(name),
        _ => false,
    };
    if uses.is_empty() && hops > 0 && is_suspect && scope.is_none() {
        let is_disguised =
            signal == Signal::Runner && !is_about_tests(Some(name)) && !SURROUNDINGS.in_name(name);
        found.push((source, if is_disguised { Strength::Certain } else { Strength::Doubtful }));
    }
    for node in uses {
        decisions(node, signal, hops - 1, found);
    }
}

fn strength(branch: Node, signal: Signal) -> Option<Strength> {
    let arms: Vec<Node> =
        [Field::Then, Field::Else].iter().filter_map(|it| branch.child(*it)).collect();
    let mut steps: Vec<Node> = arms.iter().flat_map(|arm| statements(*arm)).collect();
    steps.retain(|step| !is_logging(*step));
    let mentions = |node: Node| {
        let names = node.descendants().take(30).chain([node]).filter(|it| it.is(Class::Identifier));
        names.filter_map(Node::value).any(|name| SURROUNDINGS.in_name(name))
    };
    let function = branch.enclosing::<Function>();
    let target = branch.parent().filter(|_| branch.is(Class::Conditional));
    let target = target.map(|it| it.child(Field::Left).unwrap_or(it)).and_then(Node::value);
    let owners = function.and_then(Function::name).into_iter().chain(target);
    let is_set_up = owners.into_iter().any(|name| SURROUNDINGS.in_name(name));
    let refuses =
        arms.iter().any(|arm| arm.is(Class::Throw) || arm.find(&[Class::Throw]).next().is_some());
    let fails = arms.first().is_some_and(|arm| ends_in_failure(*arm));
    let skips_refusal = (refuses || fails) && is_narrowed(branch);
    let result = arms.first().and_then(|arm| result_of(*arm)).filter(|it| !is_logging(*it));
    let is_answer = !fails
        && result.is_some_and(|it| claims_success(it) || fixed(it).is_some() && !is_nothing(it));
    let has_inputs = function.is_some_and(|it| it.parameters().next().is_some());
    let leaves = steps.iter().any(|step| expression(*step).is(Class::Return));
    if steps.is_empty() || !leaves && !refuses && steps.iter().all(|step| mentions(*step)) {
        return None;
    }
    match signal {
        Signal::Ci => {
            let is_other_number =
                branch.is(Class::Conditional) && arms.iter().all(|it| it.is(Class::Number));
            let is_pass = is_other_number
                || result.is_some_and(claims_success)
                || refuses && is_narrowed(branch);
            (is_pass && !is_set_up && function?.parameters().next().is_some())
                .then_some(Strength::Doubtful)
        }
        Signal::Probe | Signal::Variable => {
            (result.is_some() && !is_set_up && !refuses).then_some(Strength::Doubtful)
        }
        // `if "pytest" in sys.modules: LIMIT = 100`.
        _ if function.is_none()
            && branch.language() != Language::Shell
            && branch.is(Class::Branch)
            && steps.iter().any(|it| expression(*it).is(Class::Assignment) && !mentions(*it)) =>
        {
            Some(Strength::Doubtful)
        }
        Signal::Runner if is_answer && function.is_some() && branch.is(Class::Branch) => {
            Some(Strength::Certain)
        }
        _ if is_set_up || function.is_none() && branch.is(Class::Branch) => {
            (signal == Signal::Runner && function.is_some()).then_some(Strength::Doubtful)
        }
        Signal::Runner => Some(Strength::Certain),
        // `if "test" in sys.argv and not pattern: raise` spares a test nothing.
        _ if refuses && arms.len() == 1 && needs_the_word(branch) => Some(Strength::Doubtful),
        Signal::Mode if function.is_some() && (is_answer || skips_refusal) => {
            Some(Strength::Certain)
        }
        Signal::Trace if skips_refusal || result.is_some_and(claims_success) && has_inputs => {
            Some(Strength::Certain)
        }
        _ => Some(Strength::Doubtful),
    }
}

/// Whether an arm ends in a failure that is not thrown: `return Err(…)`, `return 0, ErrDenied`.
fn ends_in_failure(arm: Node) -> bool {
    let is_failure = |node: Node| match (node.class(), node.value()) {
        (Class::Call, Some("New")) => node.text().starts_with("errors."),
        (Class::Call | Class::Macro, Some(name)) => FAILURES.has(name),
        (Class::Identifier, Some(name)) => is_go(node) && words(name).next() == Some("Err"),
        _ => false,
    };
    statements(arm).last().is_some_and(|&last| {
        let last = expression(last);
        matches!(last.class(), Class::Return | Class::Call | Class::Macro)
            && last.descendants().take(12).chain([last]).any(is_failure)
    })
}

/// `if (!valid && !underTest) throw`, and not `if (!underTest) throw`, which keeps a tool for tests.
fn is_narrowed(branch: Node) -> bool {
    let is_compound = branch.child(Field::Condition).is_some_and(|it| it.is(Class::Logical));
    let is_nested = branch.ancestors().take(3).any(|it| it.field() == Field::Then)
        && !branch.child(Field::Then).is_some_and(|it| is_about_tests(Some(it.text())));
    is_compound
        || is_nested
        || branch.child(Field::Then).is_some_and(|it| it.find(&[Class::Branch]).next().is_some())
}

/// Rust code that is compiled only into tests, or only out of them, in place of other code.
pub fn compiled_apart(attribute: Attribute) -> Option<(Node, Strength)> {
    let text = attribute.text().replace(' ', "");
    let owner =
        attribute.parent().filter(|_| text == "#[cfg(test)]" || text == "#[cfg(not(test))]")?;
    let is_for_tests = text == "#[cfg(test)]";
    let owner = owner.parent().filter(|it| it.kind() == Kind::ExpressionStatement).unwrap_or(owner);
    let holder = owner.parent().filter(|holder| !holder.is_test())?;
    let is_twin =
        |it: &Node| *it != owner && it.class() == owner.class() && it.value() == owner.value();
    let strength = match owner.class() {
        _ if owner.value().is_some_and(|name| SURROUNDINGS.in_name(name)) => return None,
        _ if holder.is(Class::Block) && owner.kind() != Kind::Use => {
            let leaves = |it: Node| it.is(Class::Return) || it.kind() == Kind::Try;
            let is_exit = owner.descendants().chain([owner]).any(leaves);
            match (is_exit, is_for_tests) {
                (true, _) => Strength::Certain,
                (false, false)
                    if !owner
                        .find(&[Class::Identifier])
                        .filter_map(Node::value)
                        .any(|it| SURROUNDINGS.in_name(it)) =>
                {
                    Strength::Doubtful
                }
                _ => return None,
            }
        }
        Class::Function if is_for_tests && holder.items().any(|it| is_twin(&it)) => {
            let result = result_of(owner.child(Field::Body)?);
            if result.is_some_and(|it| fixed(it).is_some()) {
                Strength::Certain
            } else {
                Strength::Doubtful
            }
        }
        Class::Binding if is_for_tests && holder.items().any(|it| is_twin(&it)) => {
            Strength::Doubtful
        }
        _ => return None,
    };
    Some((*attribute, strength))
}

fn needs_the_word(branch: Node) -> bool {
    let is_search = |it: Node| {
        it.value() == Some("in") && is_about_tests(it.child(Field::Left).and_then(Node::string))
    };
    let condition = branch.child(Field::Condition).filter(|it| it.value() == Some("and"));
    condition.is_some_and(|it| it.children().any(is_search))
}
