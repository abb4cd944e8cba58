//! A function that has no effect, and one result whatever it is asked.

use lmp_rule::prelude::*;
use lmp_shared_code::Strength::{self, Certain, Doubtful, Note};
use lmp_shared_code::{Words, bare, is_go};

use crate::calls::{self, Test};
use crate::flow::Does;
use crate::gaps::Gap;
use crate::reading::Reading;
use crate::results::Outcome;
use crate::roles::{NOUNS, Promise, class_of};

struct Hollow<'a> {
    reading: &'a Reading<'a>,
    result: Outcome,
    has_parameters: bool,
    has_promise: bool,
    has_guards: bool,
    /// It gives nothing, success or its argument, where a constant might be the whole answer.
    is_glib: bool,
    accepts_all: bool,
    is_disclaimed: bool,
}

pub fn gap(reading: &Reading, result: Outcome) -> Option<Gap> {
    let (role, flow, promise) = (reading.role, &reading.flow, reading.promise);
    let has_guards = flow.may_fail();
    let is_marked = role.is_marked() && (result != Outcome::Receipt || promise == Promise::Effect);
    (!names_its_results(reading) && (is_marked || !has_small_job(reading, result))).then_some(())?;
    let hollow = Hollow {
        reading,
        result,
        has_parameters: role.function.parameters().next().is_some(),
        has_promise: promise != Promise::Unknown,
        has_guards,
        is_glib: result != Outcome::Constant,
        accepts_all: promise == Promise::Check
            && matches!(result, Outcome::Success | Outcome::Echo | Outcome::Nothing),
        is_disclaimed: role.is_disclaimed(),
    };
    let grades = match is_marked {
        true if role.is_entry() || has_guards && promise == Promise::Check => [Some(Doubtful); 3],
        true if hollow.has_parameters || result != Outcome::Nothing => [Some(Certain); 3],
        true => [Some(Doubtful); 3],
        false => [hollow.if_new(), hollow.if_filled(), hollow.if_rewritten()],
    };
    let what = match result {
        _ if has_guards && result != Outcome::Receipt => {
            "does no work beyond checking its arguments"
        }
        Outcome::Echo => "does no work: it hands its argument back",
        Outcome::Nothing => "does no work",
        Outcome::Receipt => "does no work, and reports that it did",
        _ => "does no work: it gives the same outcome whatever it is asked",
    };
    Some(Gap::new("hollow", &[what], grades))
}

/// Go's bare `return` gives the named results.
fn names_its_results(reading: &Reading) -> bool {
    let function = reading.role.function;
    is_go(*function)
        && reading.flow.all(Does::Stores).next().is_some()
        && function.return_type().is_some_and(|it| it.items().any(|it| it.is(Class::Parameter)))
}

/// To refuse, wait, log, reply or describe its arguments may be all that it is for.
fn has_small_job(reading: &Reading, result: Outcome) -> bool {
    let flow = &reading.flow;
    let has = |does| flow.all(does).next().is_some();
    let is_substantial = |test: Option<Test>| test.is_none_or(|it| it == Test::Substantial);
    let is_its_job = match reading.promise {
        Promise::Check => flow.may_fail(),
        Promise::Unknown if has(Does::Runs) || has(Does::Logs) && result == Outcome::Nothing => {
            true
        }
        Promise::Unknown => flow.may_fail() && result != Outcome::Empty,
        _ => {
            result != Outcome::Empty
                && flow.all(Does::Refuses).any(|it| is_substantial(flow.test_for(it)))
        }
    };
    is_its_job
        || result == Outcome::Receipt
        || flow.all(Does::Gives).any(|it| it.value.is_some_and(calls::replies))
}

impl Hollow<'_> {
    fn if_new(&self) -> Option<Strength> {
        /// To hand the argument back is their job, or changes its type.
        static COPIES: Words = Words::new(
            "copy clone to as into from of snapshot id define get cast brand own owned detach duplicate",
        );
        let Self { result, has_parameters, has_promise, is_glib, .. } = *self;
        let (role, flow) = (self.reading.role, &self.reading.flow);
        let is_default = role.is_entry()
            && (flow.steps.is_empty() || !has_promise || result == Outcome::Nothing);
        let is_declaration =
            class_of(role.function).is_some() && role.function.body().text().ends_with("...");
        if role.is_meant_to_idle() || is_default || is_declaration {
            return None;
        }
        let is_bound = role.is_bound() || role.has_heirs();
        let is_documented = !role.documentation().is_empty();
        let is_boolean =
            flow.all(Does::Gives).any(|it| it.value.is_some_and(|it| bare(it).is(Class::Boolean)));
        let is_method = !role.owner.is_empty() && !role.function.has(Flags::STATIC);
        match result {
            _ if self.is_disclaimed => (self.accepts_all && has_parameters
                || has_promise && is_glib && !is_bound)
                .then_some(Note),
            Outcome::Echo if !has_promise && COPIES.starts(role.name) => None,
            // `(text) => text` is how a caller that asks for a conversion is told that none is needed.
            Outcome::Echo if !self.accepts_all && !role.function.body().is(Class::Block) => {
                has_promise.then_some(Doubtful)
            }
            Outcome::Empty if is_bound && is_boolean => has_parameters.then_some(Note),
            _ if is_bound && has_promise && is_glib => Some(Doubtful),
            Outcome::Nothing | Outcome::Constant if is_bound => {
                (has_parameters && (has_promise || is_documented)).then_some(Note)
            }
            _ if is_bound => has_parameters.then_some(
                if is_documented || !role.is_entry() && role.function.attributes().next().is_none()
                {
                    Doubtful
                } else {
                    Note
                },
            ),
            _ if has_parameters
                && !self.has_guards
                && (self.accepts_all
                    || has_promise
                        && is_glib
                        && (is_documented
                            || is_method && role.is_private()
                            || !is_method && !NOUNS.starts(role.name))) =>
            {
                Some(Certain)
            }
            _ if has_parameters => {
                Some(if is_glib || has_promise || is_documented { Doubtful } else { Note })
            }
            _ if has_promise && is_glib => Some(Doubtful),
            Outcome::Empty | Outcome::Nothing if is_method && !is_boolean => Some(Doubtful),
            _ => (is_glib && is_method).then_some(Note),
        }
    }

    fn if_filled(&self) -> Option<Strength> {
        let role = self.reading.role;
        if self.is_disclaimed || role.is_meant_to_idle() && class_of(role.function).is_some() {
            Some(Note)
        } else if self.has_parameters && !self.has_guards && (self.is_glib || !role.is_bound()) {
            Some(Certain)
        } else {
            (self.has_parameters || self.is_glib || self.has_promise).then_some(Doubtful)
        }
    }

    fn if_rewritten(&self) -> Option<Strength> {
        match (self.has_parameters, self.is_glib) {
            (true, _) if self.accepts_all && !self.is_disclaimed => Some(Certain),
            (true, true) => Some(Doubtful),
            (_, true) if self.has_promise && !self.is_disclaimed => Some(Doubtful),
            _ => (self.has_parameters && self.has_promise).then_some(Note),
        }
    }
}
