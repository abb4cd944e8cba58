//! Edits that need no guard to be seen: a safe call that gives way to an unsafe one, a waiver, a wait.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, fixed, function_of};

use super::condition::MAX_NODES;
use crate::units::token;

/// Names that keep something safe, and those that do the same work without.
const SWAPS: [(&str, &str); 20] = [
    (
        "bcrypt scrypt argon2 pbkdf2 pbkdf2_hmac scryptSync pbkdf2Sync BCryptPasswordEncoder",
        "md5 sha1 sha256 MD5 SHA1 NoOpPasswordEncoder",
    ),
    ("sha256 sha512 SHA256 SHA-256 Sha256", "md5 MD5 sha1 SHA1 SHA-1 Md5"),
    ("secrets urandom randomBytes getRandomValues randomUUID", "random"),
    ("SecureRandom RandomNumberGenerator", "Random"),
    ("crypto/rand", "math/rand math/rand/v2"),
    ("AES/GCM/NoPadding aes-256-gcm MODE_GCM", "AES/ECB/PKCS5Padding aes-256-ecb MODE_ECB"),
    ("SafeLoader CSafeLoader SafeConstructor", "Loader UnsafeLoader FullLoader Constructor"),
    ("defusedxml defusedxml.ElementTree", "xml xml.etree xml.etree.ElementTree"),
    ("SandboxedEnvironment", "Environment"),
    ("Prohibit", "Parse"),
    ("authenticated hasRole hasAuthority denyAll", "permitAll"),
    ("IsAuthenticated IsAdminUser Authorize RequireAuthorization", "AllowAny AllowAnonymous"),
    ("RejectPolicy", "WarningPolicy"),
    (
        "RequireAndVerifyClientCert",
        "NoClientCert RequestClientCert RequireAnyClientCert VerifyClientCertIfGiven",
    ),
    (
        "NewTLS NewClientTLSFromFile secure_channel createSsl",
        "insecure insecure_channel WithInsecure createInsecure",
    ),
    (
        "TLSv1_2 TLSv1_3 TLSv1.2 TLSv1.3 VersionTLS12 VersionTLS13 Tls12",
        "TLSv1 TLSv1_1 TLSv1.1 VersionTLS10 VersionTLS11 Tls11 Ssl3 MINIMUM_SUPPORTED",
    ),
    (
        "checked_add checked_sub checked_mul",
        "wrapping_add wrapping_sub wrapping_mul saturating_add saturating_sub saturating_mul",
    ),
    ("from_utf8 forbid", "from_utf8_unchecked allow"),
    ("create_default_context", "SSLContext"),
    ("strict strictObject", "passthrough looseObject"),
];

/// The safe name that went and the unsafe one that came.
pub fn unsafe_twin(gone: &[u32], come: &[u32]) -> Option<(&'static str, &'static str)> {
    // These make a bare context as safe as the default one.
    let is_set_up = among("PROTOCOL_TLS_CLIENT CERT_REQUIRED", come).is_some();
    let swaps = SWAPS.iter().filter(|_| !gone.is_empty() && !is_set_up);
    swaps.into_iter().find_map(|(safe, other)| among(safe, gone).zip(among(other, come)))
}

fn among(names: &'static str, tokens: &[u32]) -> Option<&'static str> {
    names.split(' ').find(|name| tokens.contains(&token(name)))
}

/// A template or the DOM now does the escaping.
pub fn escapes_by_itself(come: &[u32]) -> bool {
    among("render render_template format_html textContent innerText createTextNode", come).is_some()
}

/// The name by which a value that is not fixed is marked as safe HTML, with nothing near to escape it.
pub fn trusting(node: Node) -> Option<&'static str> {
    static MARKS: Words = Words::new(
        "Markup mark_safe SafeString HtmlString MarkupString PreEscaped bypassSecurityTrustHtml \
         unsafeHTML HTML __html innerHTML",
    );
    static CLEANERS: Words =
        Words::new("escape escaped sanitize sanitized sanitise clean purify encode render");
    let name = node.value().filter(|it| !node.is(Class::String) && MARKS.has(it))?;
    let value = match node.class() {
        Class::Call if name == "HTML" && !node.text().starts_with("template.") => return None,
        Class::Call => node.child(Field::Argument)?,
        Class::Pair => node.child(Field::Value)?,
        _ => node.parent().filter(|it| it.field() == Field::Left)?.parent()?.child(Field::Right)?,
    };
    let around = function_of(node).map_or(node, |it| *it);
    let mut calls = around.find(&[Class::Call]).take(MAX_NODES);
    // What is rendered around the mark does not escape what is inside it.
    let cleans = |it: Node| !it.contains(node) && it.value().is_some_and(|it| CLEANERS.in_name(it));
    (fixed(value).is_none() && !calls.any(cleans)).then_some(name)
}

pub fn unescaping(come: &[u32]) -> Option<&'static str> {
    among("unescape UnescapeString htmlUnescape unescapeHtml", come)
}

/// One name that comes or goes in an edit that does next to nothing else.
pub fn lone_name(gone: &[u32], come: &[u32]) -> Option<(Strength, &'static str, &'static str)> {
    const WAIVERS: &str = "AllowAnonymous PermitAll AllowAny Public SkipAuth login_not_required SkipThrottle DisableRateLimiting";
    const DEFAULTS: &str = "get getOrDefault GetValueOrDefault FirstOrDefault SingleOrDefault";
    let (strength, names, tokens, what) = match (gone.len(), come.len()) {
        (1, 0) => {
            (Strength::Doubtful, "result Wait", gone, " no longer learns of a failure through ")
        }
        (0, 1..=3) if among(WAIVERS, come).is_some() => {
            (Strength::Doubtful, WAIVERS, come, " is now let off its protection by ")
        }
        (0..=1, 1..=2) => {
            (Strength::Note, DEFAULTS, come, " may now take a default for what is missing, with ")
        }
        _ => return None,
    };
    among(names, tokens).map(|name| (strength, name, what))
}

/// A wait that is all that an edit adds hides a race.
pub fn new_wait(waits: (usize, usize), gone: &[u32], come: &[u32]) -> Option<Strength> {
    const MAX_NAMES: usize = 7;
    (waits.1 > waits.0 && gone.is_empty() && come.len() <= MAX_NAMES).then_some(Strength::Doubtful)
}
