//! What a value means, by the words of its name.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, words};
use lmp_shared_index::hash;

use crate::amount::{ONE, UNLIMITED};
use crate::guards::gates::PUBLIC;
use crate::pattern;

/// To switch one of these off is almost never right.
static PROTECTIONS: Words = Words::new(
    "auth authentication authorization login csrf xsrf ssl tls https signature signatures mfa 2fa \
     encryption encrypt certificate certificates cert certs hostname",
);
static OTHER_PROTECTIONS: Words = Words::new(
    "security secure httponly hsts sandbox escape escaping autoescape sanitize captcha ratelimit \
     limiting throttle throttling validation validators validate verify verification permission \
     permissions rbac encrypted authorize csp",
);
/// In code, `security.switched-off` reports these where they are new.
static KNOWN_IN_CODE: Words =
    Words::new("ssl tls csrf insecure hostname certs signature exp issuer audience lifetime key");
static ON: Words = Words::new(
    "require required requires enable enabled enforce verify validate check protection run strict",
);
static OFF: Words = Words::new("skip disable disabled bypass insecure ignore no without trust");
static RISKS: Words =
    Words::new("anonymous unsigned unauthenticated unverified invalid insecure unsafe escalation");
/// A name that starts so holds a state, and sets nothing.
static STATES: Words = Words::new("is has show was did can needs set");
static PATIENCE: Words =
    Words::new("timeout timeouts deadline retries retry attempts attempt tries sleep wait grace");
/// How often something is tried says nothing of how long.
static PACES: Words = Words::new("delay interval backoff jitter");
static FILE_MODES: Words =
    Words::new("chmod chmodSync mode from_mode MkdirAll Mkdir WriteFile OpenFile");
static CEILINGS: Words = Words::new("max maximum limit quota cap threshold");
static LEEWAYS: Words = Words::new("leeway skew lockout");
static LIFETIMES: Words = Words::new("expires expiry expire expiration ttl lifetime age tolerance");
static CREDENTIALS: Words =
    Words::new("token jwt session otp login password reset signature clock rate failed sign");
static EFFORTS: Words =
    Words::new("bcrypt salt gensalt pbkdf2 kdf argon2 scrypt password hash key");
static MEASURES: Words = Words::new("rounds cost iterations factor min minimum bits gensalt");
/// Lists of what is let in, or let off.
static SCOPES: Words = Words::new(
    "allowed allow allowlist whitelist trusted permit permitted origin origins cors public exempt ingress \
     exposure unauthenticated unprotected anonymous",
);
/// Lists of the paths that need no login.
static WAIVED: Words = Words::new("public unauthenticated unprotected anonymous auth login permit");
static REFUSED: Words = Words::new(
    "blocked blocklist blacklist denied denylist forbidden banned required protected sensitive \
     checks validators guards",
);

pub const SOMETIMES_OFF: u64 = 3;
const OFF_LEVEL: u64 = 4;

#[derive(Facts)]
pub struct Value {
    pub key: u64,
    pub name: String,
    pub meaning: Meaning,
    pub level: u64,
    pub pattern: String,
    /// It is reported where it is new, too.
    pub is_notable: bool,
    /// Its name leaves no doubt.
    pub is_sure: bool,
    /// It is among the settings for development.
    pub is_local: bool,
    pub code: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Meaning {
    /// Its level is 0 where the protection is on.
    Switch,
    /// Who is let in. Its level is the number of its wildcards.
    Scope,
    /// A list of what is refused or demanded. Its level is its length.
    Refused,
    /// A timeout, or a number of tries.
    Patience,
    Ceiling,
    /// How long a credential lasts, or how often it may be guessed.
    Exposure,
    /// The cost of a hash, or the length of a password.
    Effort,
    /// A number whose name tells nothing.
    Constant,
    Pattern,
}

/// What a name is given.
pub enum Given<'a> {
    Text(&'a str),
    Amount(u64),
    List(Vec<&'a str>),
    Pattern(&'a str),
    /// An expression that may well be false.
    Choice,
}

/// A name, and that of the table or the call that it stands in.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub table: &'a str,
    pub own: &'a str,
    pub is_in_code: bool,
}

impl Name<'_> {
    fn has(self, list: &Words) -> bool {
        list.in_name(self.own) || list.in_name(self.table)
    }

    /// Whether any value would mean something under this name, to save reading one that would not.
    pub fn may_be_amount(self) -> bool {
        self.is_mode() || self.of_amount(ONE).is_some()
    }

    /// Nobody writes it but to have it off at times.
    pub fn is_tls_switch(self) -> bool {
        matches!(
            self.own,
            "InsecureSkipVerify" | "rejectUnauthorized" | "danger_accept_invalid_certs"
        )
    }

    /// What a view of Django REST framework asks of its callers.
    pub fn is_list_of_checks(self) -> bool {
        let subject = self.own.strip_suffix("_classes").or(self.own.strip_prefix("get_"));
        matches!(
            subject,
            Some("permission" | "permissions" | "authentication" | "authenticators" | "throttle")
        )
    }

    fn is_mode(self) -> bool {
        FILE_MODES.has(self.own)
    }

    /// Whether its words say what sort of amount it is.
    pub fn is_telling(self) -> bool {
        self.of_amount(ONE).is_some_and(|it| it.0 != Meaning::Constant)
    }

    /// The meaning, the level, and whether it is notable and sure.
    pub fn meaning(self, given: &Given) -> Option<(Meaning, u64, bool, bool)> {
        let plain = |(meaning, level)| (meaning, level, false, false);
        match given {
            Given::Amount(amount) if self.is_mode() => {
                // Whether anyone may write to the file.
                Some(plain((Meaning::Scope, u64::from(matches!(amount / ONE, 0o666 | 0o777)))))
            }
            Given::Amount(amount) => self.of_amount(*amount).map(plain),
            Given::Pattern(text) if self.has(&SCOPES) => Some(self.scope(&[text])),
            Given::Pattern(text) => Some(plain((Meaning::Pattern, hash(&[text])))),
            Given::List(items) if self.is_list_of_checks() => Some((
                Meaning::Switch,
                u64::from(items.is_empty()) * OFF_LEVEL,
                items.is_empty(),
                false,
            )),
            Given::List(items) if REFUSED.in_name(self.own) => {
                Some(plain((Meaning::Refused, items.len() as u64)))
            }
            Given::List(items) => self.has(&SCOPES).then(|| self.scope(items)),
            Given::Text(text) => self.of_text(text),
            Given::Choice if self.is_tls_switch() => {
                Some((Meaning::Switch, SOMETIMES_OFF, true, false))
            }
            Given::Choice => self.of_flag(true).map(|_| plain((Meaning::Switch, SOMETIMES_OFF))),
        }
    }

    fn of_amount(self, amount: u64) -> Option<(Meaning, u64)> {
        let is_secret = self.has(&CREDENTIALS);
        let meaning = if self.has(&EFFORTS) && MEASURES.in_name(self.own) {
            Meaning::Effort
        } else if self.has(&LEEWAYS)
            || is_secret && [&LIFETIMES, &CEILINGS].iter().any(|it| it.in_name(self.own))
        {
            Meaning::Exposure
        } else if PACES.in_name(self.own) && !self.own.contains("imeout") {
            return None;
        } else if PATIENCE.in_name(self.own) || PATIENCE.has(self.table) {
            Meaning::Patience
        } else if CEILINGS.in_name(self.own)
            && !self.own.contains("idth")
            && !self.own.contains("eight")
        {
            Meaning::Ceiling
        } else if self.is_in_code
            && self.own.len() > 3
            && !self.own.bytes().any(|it| it.is_ascii_lowercase())
        {
            Meaning::Constant
        } else {
            return None;
        };
        // A timeout of nothing is none.
        let is_timeout = meaning == Meaning::Patience
            && self.own != "setTimeout"
            && words(self.own).any(|it| it.eq_ignore_ascii_case("timeout"));
        Some((meaning, if is_timeout && amount == 0 { UNLIMITED } else { amount }))
    }

    fn scope(self, items: &[&str]) -> (Meaning, u64, bool, bool) {
        let is_all = |it: &&str| {
            matches!(*it, "*" | "**" | "/*" | "/**" | "0.0.0.0/0" | "*/*")
                || is_whole_api(it)
                || pattern::takes_anything(it)
        };
        let is_area = |it: &&str| {
            it.starts_with('/')
                && (it.ends_with('*') || it.contains("admin"))
                && !PUBLIC.in_name(it)
        };
        // Among prefixes, the root is the start of every path.
        let are_called_prefixes = self.own.to_ascii_lowercase().contains("prefix");
        let are_prefixes = are_called_prefixes
            || items.iter().any(|it| it.len() > 1)
                && items.iter().all(|it| it.starts_with('/') && it.ends_with('/'));
        // So is an empty text, among origins too.
        let is_root = |it: &&str| are_prefixes && *it == "/" || it.is_empty() && items.len() > 1;
        // Django's whole paths end in a slash too.
        let covers_all = |it: &&str| {
            are_called_prefixes && (*it == "/" || is_all(it)) || is_all(it) && it.ends_with('*')
        };
        let is_sure = WAIVED.in_name(self.own)
            && items.iter().any(|it| it.starts_with('/') && covers_all(it));
        let open =
            items.iter().filter(|it| is_all(it) || is_area(it) || is_root(it)).count() as u64;
        (Meaning::Scope, open, items.iter().any(is_all) && !self.is_in_code, is_sure)
    }

    fn of_text(self, text: &str) -> Option<(Meaning, u64, bool, bool)> {
        let (lower, own) = (text.to_ascii_lowercase(), self.own.to_ascii_lowercase());
        let switch =
            |is_off: bool| Some((Meaning::Switch, u64::from(is_off) * OFF_LEVEL, false, false));
        let is_mode =
            ["sslmode", "ssl_mode", "ssl-mode", "verify_mode"].iter().any(|it| own.ends_with(it));
        match lower.as_str() {
            "true" | "on" | "yes" => self.of_flag(true),
            "false" | "off" | "no" => self.of_flag(false),
            "strict" | "lax" | "none" if own.replace(['_', '-'], "").contains("samesite") => {
                switch(lower == "none")
            }
            "require" | "verify-ca" | "verify-full" | "disable" | "allow" | "prefer" if is_mode => {
                let level =
                    ["verify-full", "verify-ca", "require"].iter().position(|it| *it == lower);
                Some((
                    Meaning::Switch,
                    level.map_or(OFF_LEVEL, |it| it as u64),
                    false,
                    level.is_none(),
                ))
            }
            "required" | "need" | "none" | "optional" | "want" | "disabled"
                if PROTECTIONS.in_name(self.own) =>
            {
                switch(!matches!(lower.as_str(), "required" | "need"))
            }
            // A URL or a connection string.
            _ if lower.contains("://") || lower.contains("server=") => {
                let is_near = ["localhost", "127.0.0.1"].iter().any(|it| lower.contains(it));
                let waivers = [
                    "http://",
                    "sslmode=disable",
                    "usessl=false",
                    "encrypt=false",
                    "trustservercertificate=true",
                    "tlsinsecure=true",
                    "tls=skip-verify",
                ];
                let is_off = lower.starts_with(waivers[0])
                    || waivers[1..].iter().any(|it| lower.contains(it));
                if self.has(&SCOPES) {
                    Some(self.scope(&text.split(',').collect::<Vec<_>>()))
                } else {
                    switch(is_off && !is_near)
                }
            }
            _ if lower.contains("-src ") => {
                let waivers = ["'unsafe-inline'", "'unsafe-eval'", " *;", " * "];
                let count =
                    waivers.iter().filter(|it| [&lower, " "].concat().contains(**it)).count();
                Some((Meaning::Scope, count as u64, false, false))
            }
            _ => self.has(&SCOPES).then(|| self.scope(&[text])),
        }
    }

    fn of_flag(self, is_true: bool) -> Option<(Meaning, u64, bool, bool)> {
        let says = |list: &Words| list.in_name(self.own);
        // `enabled` takes its subject from its table.
        let is_bare = ON.has(self.own) || OFF.has(self.own);
        let is_about = |list: &Words| says(list) || is_bare && list.in_name(self.table);
        let is_risk = says(&RISKS)
            && (words(self.own).any(|it| it.eq_ignore_ascii_case("allow"))
                || RISKS.has(self.own) && !self.is_in_code);
        let is_debug = self.own == "DEBUG";
        let (is_known, is_denied) = (is_about(&PROTECTIONS), says(&OFF) || is_risk || is_debug);
        // For these two calls, `false` is the default.
        let is_check = matches!(self.own, "check" | "strict" | "enforce")
            && self.is_in_code
            && !matches!(self.table, "run" | "zip");
        if STATES.starts(self.own)
            || !(is_known || is_risk || is_debug || is_check || is_about(&OTHER_PROTECTIONS))
        {
            return None;
        }
        let (is_off, is_plain) = (is_true == is_denied, says(&ON) || says(&OFF) || is_risk);
        let is_option = self.is_in_code && self.own.bytes().any(|it| it.is_ascii_lowercase());
        let is_notable =
            is_off && is_plain && !(is_option && (says(&KNOWN_IN_CODE) || self.own == "verify"));
        Some((Meaning::Switch, u64::from(is_off) * OFF_LEVEL, is_notable, is_known && is_plain))
    }
}

/// `/api`, `/api/v2/` or `/api/**`.
fn is_whole_api(path: &str) -> bool {
    let rest = path.strip_prefix("/api").map(|it| it.trim_matches(['/', '*']));
    rest.is_some_and(|it| it.trim_start_matches('v').bytes().all(|it| it.is_ascii_digit()))
}
