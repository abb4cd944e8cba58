//! A loaded rule and its four calls.

use std::sync::Arc;
use std::time::Duration;

use lmp_tree::Tree;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{
    ComponentExportIndex, ComponentNamedList, Instance, InstancePre, Lift, Lower,
};
use wasmtime::{PoolConcurrencyLimitError, Store};

use crate::backstop::{Backstop, ticks};
use crate::call::{Reach, State, Subject};
use crate::error::chain;
use crate::limits::{self, budget};
use crate::{
    Change, ChangeFinding, Description, Failure, FileOutput, Limits, LoadError, Plan, Side, Stat,
    Version, wasi, wire,
};

/// A compiled rule. It keeps nothing between calls, and any thread with
/// [`WORKER_STACK`](crate::WORKER_STACK) may call it. `options` is always a JSON object.
#[derive(Clone)]
pub struct Rule(Arc<Linked>);

/// How one call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<T> {
    pub result: Result<T, Failure>,
    pub fuel: u64,
    pub log: Vec<String>,
}

/// The files that `check-change` may reach. An error ends the call as [`Failure::Context`].
pub trait Context: Send + Sync {
    /// The paths that match `glob`, sorted.
    fn list(&self, side: Side, glob: &str) -> Result<Vec<String>, String>;
    /// Those of them whose files hold one of the needles.
    fn search(&self, side: Side, glob: &str, needles: &[String]) -> Result<Vec<String>, String>;
    fn read(&self, side: Side, path: &str) -> Result<Option<String>, String>;
    /// May call [`Rule::check_file`] on this thread.
    fn facts(&self, side: Side, path: &str) -> Result<Option<Version>, String>;
    fn stat(&self, side: Side, path: &str) -> Result<Option<Stat>, String>;
}

impl Rule {
    pub fn describe(&self) -> Call<Description> {
        let state = State::new(Subject::Nothing, &Limits::default(), budget::CALL);
        self.call(
            &self.0.describe,
            (),
            state,
            |(description,): Described, _| Ok(description.into()),
        )
    }

    /// Options that the rule refuses end as [`Failure::RejectedOptions`].
    pub fn configure(&self, options: &str) -> Call<Plan> {
        let fuel = budget::CALL + options.len() as u64 * budget::PER_BYTE;
        let state = State::new(Subject::Nothing, &Limits::default(), fuel);
        self.call(&self.0.configure, (options,), state, |(plan,): Configured, _| {
            plan.map(Into::into).map_err(Failure::RejectedOptions)
        })
    }

    pub fn check_file(
        &self,
        options: &str,
        limits: &Limits,
        tree: &Arc<Tree>,
        triggered: &[u32],
    ) -> Call<FileOutput> {
        let file = wire::File::from(&**tree);
        let fuel = budget::CALL
            + (options.len() as u64 + u64::from(file.length)) * budget::PER_BYTE
            + u64::from(file.nodes) * budget::PER_NODE;
        let state = State::new(Subject::File(Arc::clone(tree)), limits, fuel);
        self.call(
            &self.0.check_file,
            (options, &file, triggered),
            state,
            |(facts,): Facts, state| {
                state.keep_bytes(facts.as_ref().map_or(0, Vec::len))?;
                Ok(FileOutput { findings: std::mem::take(&mut state.in_file), facts })
            },
        )
    }

    pub fn check_change(
        &self,
        options: &str,
        limits: &Limits,
        change: &Change,
        context: Arc<dyn Context>,
    ) -> Call<Vec<ChangeFinding>> {
        let versions = change.files.iter().flat_map(|file| [&file.base, &file.head]).flatten();
        let facts: usize =
            versions.filter_map(|version| version.facts.as_ref()).map(Vec::len).sum();
        let fuel = budget::CHANGE
            + options.len() as u64 * budget::PER_BYTE
            + change.files.len() as u64 * budget::PER_FILE
            + facts as u64 * budget::PER_FACT_BYTE;
        let state = State::new(Subject::Change(Box::new(Reach::new(context))), limits, fuel);
        let arguments = (options, &wire::Change::from(change));
        self.call(&self.0.check_change, arguments, state, |(), state| {
            Ok(std::mem::take(&mut state.in_change))
        })
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rule").field("uses_wasi", &self.0.uses_wasi).finish_non_exhaustive()
    }
}

struct Linked {
    component: InstancePre<State>,
    uses_wasi: bool,
    backstop: Arc<Backstop>,
    describe: Export,
    configure: Export,
    check_file: Export,
    check_change: Export,
}

struct Export {
    name: &'static str,
    index: ComponentExportIndex,
}

type Described = (wire::Description,);
type Configured = (Result<wire::Plan, String>,);
type Facts = (Option<Vec<u8>>,);

impl Rule {
    pub(crate) fn new(
        component: InstancePre<State>,
        uses_wasi: bool,
        backstop: Arc<Backstop>,
    ) -> Result<Self, LoadError> {
        let export = |name| match component.component().get_export_index(None, name) {
            Some(index) => Ok(Export { name, index }),
            None => Err(LoadError::MissingExport(name)),
        };
        Ok(Self(Arc::new(Linked {
            describe: export("describe")?,
            configure: export("configure")?,
            check_file: export("check-file")?,
            check_change: export("check-change")?,
            component,
            uses_wasi,
            backstop,
        })))
    }

    /// Refuses at load time what would otherwise fail every call.
    pub(crate) fn check_signatures(&self) -> Result<(), LoadError> {
        self.check_signature::<(), Described>(&self.0.describe)?;
        self.check_signature::<(&str,), Configured>(&self.0.configure)?;
        self.check_signature::<(&str, &wire::File, &[u32]), Facts>(&self.0.check_file)?;
        self.check_signature::<(&str, &wire::Change), ()>(&self.0.check_change)
    }

    fn check_signature<P, R>(&self, export: &Export) -> Result<(), LoadError>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let component = self.0.component.component();
        let Some((ComponentItem::ComponentFunc(function), _)) =
            component.get_export(None, export.index)
        else {
            return Err(LoadError::MissingExport(export.name));
        };
        function
            .typecheck::<P, R>(&self.0.component.instance_type())
            .map_err(|error| LoadError::Mismatch(format!("`{}`: {}", export.name, chain(&error))))
    }

    fn call<P, R, T>(
        &self,
        export: &Export,
        arguments: P,
        state: State,
        finish: impl FnOnce(R, &mut State) -> Result<T, Failure>,
    ) -> Call<T>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let _executor = self.0.uses_wasi.then(wasi::enter_executor);
        let (mut store, instance) = self.instantiate(state);
        let mut fuel = 0;
        let returned = instance.and_then(|instance| {
            let function = instance.get_typed_func::<P, R>(&mut store, &export.index)?;
            store.set_fuel(store.data().fuel)?;
            let returned = function.call(&mut store, arguments);
            fuel = store.data().fuel.saturating_sub(store.get_fuel()?);
            returned
        });
        let mut state = store.into_data();
        state.collect_prints();
        let result = match returned {
            Ok(returned) => finish(returned, &mut state),
            Err(error) => Err(state.explain(error)),
        };
        Call { result, fuel, log: state.log.into_lines() }
    }

    /// Waits for a slot if more threads are calling than the pool was made for.
    fn instantiate(&self, mut state: State) -> (Store<State>, wasmtime::Result<Instance>) {
        const PAUSE: Duration = Duration::from_millis(1);
        let engine = self.0.component.engine();
        let mut patience = state.time;
        loop {
            let mut store = Store::new(engine, state);
            store.limiter(|state| state);
            store.set_hostcall_fuel(limits::OUTPUT_BYTES);
            store.set_epoch_deadline(ticks(store.data().time));
            store.epoch_deadline_callback(|mut store| store.data_mut().deadline_reached());
            let instance = (|| {
                self.0.backstop.ensure_running(engine)?;
                store.set_fuel(budget::START)?;
                self.0.component.instantiate(&mut store)
            })();
            match instance {
                Err(error) if error.is::<PoolConcurrencyLimitError>() && patience >= PAUSE => {
                    state = store.into_data().restarted();
                    std::thread::sleep(PAUSE);
                    patience -= PAUSE;
                }
                instance => return (store, instance),
            }
        }
    }
}
