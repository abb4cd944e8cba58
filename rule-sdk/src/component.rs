//! The component's four exports, in terms of what `#[rule]` generates.

use std::marker::PhantomData;
use std::panic::PanicHookInfo;

use crate::bindings::{Guest, report, types};
use crate::{
    Change, ChangeReport, ChangeRule, Facts, File, Options, Report, Trigger, View, options, store,
};

pub use types::Plan;

pub trait Rule {
    const ID: &'static str;
    const DOCS: &'static str;
    type Options: Options;

    fn plan(options: &Self::Options) -> Plan;

    fn check_file(file: File, options: &Self::Options, report: &mut Report) -> Option<Vec<u8>>;

    /// The host calls this only if the plan asks for it.
    fn check_change(change: types::Change, _options: &str) {
        // The instance is about to be thrown away, and code to free this would be in every rule.
        std::mem::forget(change);
    }
}

/// What a rule's function can take as its first parameter.
#[diagnostic::on_unimplemented(
    message = "a rule's first parameter is `File`, `Node` or a view such as `Call`"
)]
pub trait Subject: Sized {
    fn each(file: File, check: impl FnMut(Self));
}

impl Subject for File {
    fn each(file: File, mut check: impl FnMut(Self)) {
        check(file);
    }
}

impl<V: View> Subject for V {
    fn each(file: File, check: impl FnMut(Self)) {
        file.triggered().filter_map(V::of).for_each(check);
    }
}

pub struct Component<R>(PhantomData<R>);

impl<R: Rule> Guest for Component<R> {
    fn describe() -> types::Description {
        types::Description {
            id: R::ID.into(),
            docs: R::DOCS.into(),
            options_schema: options::schema::<R::Options>(),
        }
    }

    fn configure(options: String) -> Result<Plan, String> {
        report_panics();
        options::parse(&options).map(|options| R::plan(&options))
    }

    fn check_file(options: String, file: types::File, triggered: Vec<u32>) -> Option<Vec<u8>> {
        report_panics();
        let file = store::open(file, triggered);
        R::check_file(file, &accepted(&options), &mut Report::new(R::DOCS))
    }

    fn check_change(options: String, change: types::Change) {
        report_panics();
        R::check_change(change, &options);
    }
}

pub fn file_plan(triggers: Vec<Trigger>) -> Plan {
    Plan {
        triggers: triggers.into_iter().map(|trigger| trigger.0).collect(),
        change: false,
        needs_base: false,
        context: Vec::new(),
    }
}

pub fn change_plan<R: ChangeRule>(options: &R::Options) -> Plan {
    Plan {
        change: true,
        needs_base: R::NEEDS_BASE,
        context: R::context(options),
        ..file_plan(R::triggers(options))
    }
}

pub fn gather_facts<R: ChangeRule>(
    file: File,
    options: &R::Options,
    report: &mut Report,
) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    R::check_file(file, options, report)?.write(&mut bytes);
    Some(bytes)
}

pub fn judge_change<R: ChangeRule>(change: types::Change, options: &str, docs: &'static str) {
    let (change, mut report) = (Change::from_wire(change), ChangeReport::new(docs));
    R::check_change(&change, &accepted(options), &mut report);
}

pub fn log(message: &str) {
    report::log(message);
}

/// Options that `configure` has already seen.
fn accepted<O: Options>(json: &str) -> O {
    options::parse(json).unwrap_or_else(|problem| panic!("{problem}"))
}

/// A panic traps, and a trap says nothing: tell the host what and where first.
fn report_panics() {
    std::panic::set_hook(Box::new(|panic: &PanicHookInfo| {
        let message = panic.payload_as_str().unwrap_or("no message");
        let (file, line) = panic.location().map_or(("", 0), |at| (at.file(), at.line()));
        log(&format!("panicked at {file}:{line}: {message}"));
    }));
}
