//! A fallback with no telling name, judged by what it is made of and what it stands in for.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, bare, fixed, function_of, one_line};
use lmp_shared_index::{hash, mix};

use crate::content::Content;
use crate::invention::{BY_DESIGN, Cause, MEASURES, SETTINGS, is_source};
use crate::sites::{Role, Site, names};

/// What only its issuer can give.
static REFERENCES: Words = Words::new(
    "tracking reference ref receipt transaction confirmation booking invoice payment charge label \
     ticket email barcode serial authorization refund reservation",
);
/// Where settings come from, and more of what they are called.
static KNOBS: Words = Words::new(
    "env environ getenv argv args opts kwargs props query page width height max min retries \
     attempts ttl interval precision digits indent threshold concurrency workers batch wait delay backoff",
);

#[derive(Facts)]
pub struct Fallback {
    /// The same wherever it moves to within its function.
    pub identity: u64,
    pub cause: Cause,
    role: Role,
    pub content: Content,
    /// What `invention` takes it for, at a site that is too unsure to stop a change.
    named: Option<String>,
    /// It stands for a measurement, a price or the like.
    is_measure: bool,
    is_reference: bool,
    is_fetched: bool,
    /// It stands for all that a source should have answered, not for one field of that.
    is_reply: bool,
    /// It stands for a variable, which a caller may have left out.
    is_option: bool,
    /// It is called a default.
    is_default: bool,
    /// It stands for something that is random by design.
    is_arbitrary: bool,
    pub span: Span,
    pub code: String,
}

impl Fallback {
    pub fn of(site: &Site, named: Option<&str>) -> Option<Self> {
        let (value, content) = (site.value, Content::of(site.value));
        (named.is_some() || !content.is_plain()).then_some(())?;
        let function = function_of(value).and_then(Function::name).unwrap_or_default();
        let holders = value.ancestors().take(3).filter_map(|it| match it.class() {
            Class::Assignment => it.child(Field::Left)?.value(),
            Class::Binding | Class::Pair => it.value(),
            _ => None,
        });
        let own =
            bare(value).value().filter(|_| !bare(value).is(Class::String)).unwrap_or_default();
        let real = value.parent().and_then(|it| it.child(Field::Then)).filter(|it| *it != value);
        let near: Vec<&str> = names(site.wanted)
            .chain(real.into_iter().flat_map(names))
            .chain(holders.clone())
            .chain([own])
            // A call of it makes the value up, and says nothing of what that is for.
            .filter(|name| !matches!(*name, "hash" | "hashCode" | "GetHashCode"))
            .collect();
        let is_near = |list: &Words| near.iter().any(|name| list.in_name(name));
        let is_about = |list: &Words| is_near(list) || list.in_name(function);
        // The last row of a table that is written out: `RATES.get(country, 0.2)`.
        let table =
            site.wanted.to::<Call>().and_then(Call::receiver).or(site.wanted.child(Field::Object));
        let is_last_row = table.is_some_and(|it| fixed(it).is_some()) && !content.is_random;
        let is_setting = is_about(&SETTINGS)
            || SETTINGS.in_name(value.file().name())
            || holders.clone().chain([own]).any(|it| KNOBS.in_name(it)) && !is_about(&MEASURES)
            || is_near(&KNOBS) && site.cause == Cause::Absence && !is_source(site.wanted);
        (named.is_some() || !is_setting && !is_last_row).then_some(())?;
        let earlier =
            function_of(value).into_iter().flat_map(|it| it.body().descendants().take(200));
        let mut earlier = earlier.take_while(|it| *it < value);
        Some(Self {
            identity: mix(value.shape(), hash(&[function])),
            cause: site.cause,
            role: site.role,
            named: named.map(String::from),
            is_measure: is_about(&MEASURES),
            is_reference: is_about(&REFERENCES),
            is_fetched: earlier.any(|it| it.is(Class::Await) || is_source(it)),
            is_reply: is_reply(site.wanted),
            is_option: site.wanted.is(Class::Identifier),
            is_default: own.to_ascii_lowercase().contains("default"),
            is_arbitrary: is_about(&BY_DESIGN) && !is_about(&MEASURES) && !is_about(&REFERENCES),
            content,
            span: value.span(),
            code: one_line(&value.text()[..value.text().floor_char_boundary(200)]),
        })
    }

    /// What to call it, if `content`, which is its own or that of something it imports, is made up.
    pub fn judge(&self, content: &Content) -> Option<&str> {
        if self.named.is_some() || content.admits {
            return self.named.as_deref();
        }
        let has_failed = self.cause == Cause::Failure;
        let is_measure = self.is_measure || content.has_measure;
        let is_data = is_measure || !self.is_default && (has_failed || self.is_fetched);
        let values = content.figures.len() + content.texts.len();
        let has_fraction = content.figures.iter().any(|it| it.contains('.') && it != "0.5");
        // `21.4`, unlike a share or a factor that someone chose.
        let has_reading = content
            .figures
            .iter()
            .any(|it| it.contains('.') && !it.starts_with("0.") && !it.ends_with('5'));
        let has_digits = content.texts.iter().any(|it| it.contains(|it| matches!(it, '1'..='9')));
        // A lone digit is an exit status or a count of something.
        let has_figure =
            content.figures.iter().any(|it| it.len() > 1 || is_measure || content.is_compound);
        let is_passed = self.role == Role::Argument;
        if self.role == Role::Filling {
            let is_made = (content.is_random || content.is_digest) && is_measure;
            let is_data = content.has_rows && values > 1
                || content.has_measure && !content.figures.is_empty()
                || has_reading && is_measure;
            (!content.asks && (is_made || is_data && !self.is_default)).then_some("invented values")
        } else if content.is_random
            && !self.is_arbitrary
            && (!is_passed || is_measure || content.is_compound)
        {
            Some("random values")
        } else if content.is_digest && !self.is_arbitrary {
            Some("figures made from unrelated data")
        } else if content.is_minted
            && !self.is_arbitrary
            && (self.is_reference || has_failed && !is_passed)
        {
            Some("a reference that nobody issued")
        } else if content.asks {
            None
        } else if content.has_rows && values > 1 && (is_data || !self.is_default && !is_passed) {
            Some("invented records")
        } else if is_passed {
            (has_failed && is_measure && has_fraction).then_some("invented figures")
        } else if has_figure && is_data
            || !self.is_default
                && if content.is_compound { has_fraction && !self.is_option } else { has_reading }
            || !self.is_default && !self.is_option && is_sampled(content)
            || has_failed && (content.has_factor || content.is_neutral && is_measure)
        {
            Some("invented figures")
        } else if content.is_compound && values > 1 && !self.is_default && (is_data || has_digits)
            || has_digits && is_data && (has_failed || self.is_reference || is_measure)
        {
            Some("invented values")
        } else if content.is_good_news && has_failed {
            Some("good news")
        } else {
            let is_time = content.is_clock && has_failed && values == 0;
            is_time.then_some("the present time")
        }
    }

    /// Whether something that `judge` has named can be nothing but made up.
    pub fn is_certain(&self, content: &Content) -> bool {
        let is_measure = self.is_measure || content.has_measure;
        let values = content.figures.len() + content.texts.len();
        let is_table = content.has_rows && values > 3
            || content.has_measure
                && content.figures.iter().any(|it| it.len() > 4 && it.contains('.'));
        let has_failed = self.cause == Cause::Failure;
        let is_drawn = (content.is_random || content.is_digest) && is_measure
            || content.is_digest && content.has_range;
        let is_forged = content.is_minted
            && (content.is_clock || content.is_random)
            && self.is_reference
            && (has_failed || self.is_reply);
        let is_series =
            is_measure && content.is_compound && (content.has_range || content.figures.len() > 2);
        let was_asked_for =
            self.is_reply || self.is_fetched || content.has_measure && !content.is_place;
        let is_written = has_failed && (is_table || is_series)
            || is_sampled(content)
                && is_measure
                && (has_failed || !self.is_option && was_asked_for);
        matches!(self.role, Role::Answer | Role::Remainder)
            && !content.asks
            && ((is_drawn || is_forged) && !self.is_arbitrary || is_written && !self.is_default)
    }

    /// Whether a file of data could stand for a failed source.
    pub fn is_for_a_source(&self) -> bool {
        self.role != Role::Argument && (self.cause == Cause::Failure || self.is_fetched)
    }
}

/// A record of several figures, not all of them such as someone would choose: round, or a power of two.
fn is_sampled(content: &Content) -> bool {
    let is_odd = |figure: &String| {
        figure.len() > 1
            && !figure.starts_with("0.")
            && !figure.ends_with(['0', '5'])
            && !figure.parse().is_ok_and(|it: u32| it.is_power_of_two() || it <= 31)
    };
    content.is_compound && content.figures.len() > 1 && content.figures.iter().any(is_odd)
}

/// What a mere look-up does not find may be made for the first time.
fn is_reply(wanted: Node) -> bool {
    static LOOK_UPS: Words = Words::new("get find");
    let awaited = [Some(wanted), wanted.child(Field::Value)].into_iter().flatten();
    let mut calls =
        awaited.filter(|it| it.is(Class::Await)).filter_map(|it| it.child(Field::Value));
    is_source(wanted) || calls.any(|it| !it.value().is_some_and(|name| LOOK_UPS.starts(name)))
}
