//! Keys, fields and variables that switch a protection off by their value.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, follow, result_of};

use crate::Protection;

pub static NAMES: Words = Words::new(
    "rejectUnauthorized strictSSL NODE_TLS_REJECT_UNAUTHORIZED checkServerIdentity verify verify_ssl \
     ssl_verify verify_certs ssl check_hostname verify_mode cert_reqs ssl_cert_reqs \
     _create_unverified_context InsecureSkipVerify insecure_skip_verify insecureSkipVerify \
     ServerCertificateCustomValidationCallback ServerCertificateValidationCallback \
     RemoteCertificateValidationCallback DangerousAcceptAnyServerCertificateValidator \
     NoopHostnameVerifier ALLOW_ALL_HOSTNAME_VERIFIER TrustAllStrategy InsecureTrustManagerFactory \
     AutoAddPolicy verify_signature verify_exp ignoreExpiration validate_exp algorithms \
     ValidateIssuerSigningKey ValidateLifetime RequireSignedTokens ValidateIssuer ValidateAudience \
     UnsafeAllowNoneSignatureType WTF_CSRF_ENABLED WTF_CSRF_CHECK_DEFAULT csrf checkOrigin \
     CheckOrigin LOGIN_DISABLED DEFAULT_PERMISSION_CLASSES autoescape noEscape httpOnly \
     httponly HttpOnly SESSION_COOKIE_SECURE SESSION_COOKIE_HTTPONLY CSRF_COOKIE_SECURE \
     SECURE_SSL_REDIRECT contentSecurityPolicy webSecurity contextIsolation ALLOWED_HOSTS \
     CORS_ALLOW_ALL_ORIGINS CORS_ORIGIN_ALLOW_ALL AUTH_PASSWORD_VALIDATORS RequireHttpsMetadata \
     secure Secure tlsInsecure tlsAllowInvalidCertificates trustServerCertificate ignoreHTTPSErrors \
     ignore_https_errors validate_certs assert_hostname PYTHONHTTPSVERIFY GIT_SSL_NO_VERIFY \
     _create_stdlib_context verify_aud verify_iss RequireExpirationTime resolve_entities noent \
     nodeIntegration allowRunningInsecureContent AllowAllOrigins",
);
static HTTP_CALLS: Words =
    Words::new("get post put patch delete head request send stream client resource AsyncClient");

/// The protection, and the node that switches it off.
pub fn at(node: Node) -> Option<((Protection, Strength), Node)> {
    let name = node.value()?;
    let whole = node.parent().filter(|_| node.field() == Field::Property).unwrap_or(node);
    // A string is a name only as the key in `settings["name"]`, or beside its value.
    if node.is(Class::String) && whole == node {
        let (place, value) = (node.parent()?, node.next_sibling()?);
        static SETTERS: Words = Words::new("setattr setdefault set put putenv Setenv set_var");
        let is_row = place.is(Class::Array) && place.items().take(3).count() == 2;
        let is_set = place.is(Class::Call) && SETTERS.has(place.value()?);
        (is_row || is_set).then_some(())?;
        let (protection, strength) = switch(name, node, follow(value))?;
        // A row may only describe a setting.
        let is_applied = is_set || node.file().text().contains("setattr(");
        return Some(((protection, if is_applied { strength } else { Strength::Doubtful }), place));
    }
    let by_name = match name {
        "_create_unverified_context"
        | "_create_stdlib_context"
        | "DangerousAcceptAnyServerCertificateValidator"
        | "NoopHostnameVerifier"
        | "ALLOW_ALL_HOSTNAME_VERIFIER"
        | "TrustAllStrategy"
        | "InsecureTrustManagerFactory" => Some((Protection::Certificates, Strength::Certain)),
        "UnsafeAllowNoneSignatureType" => Some((Protection::Signatures, Strength::Certain)),
        "AutoAddPolicy" => Some((Protection::HostKeys, Strength::Certain)),
        _ => None,
    };
    if let Some(found) = by_name {
        let is_use = node.enclosing::<Import>().is_none() && whole.field() != Field::Left;
        return is_use.then_some((found, whole));
    }
    let (place, value) = match node.class() {
        Class::Pair | Class::Binding => (node, node.child(Field::Value)?),
        _ => {
            let assignment = whole
                .parent()
                .filter(|it| it.is(Class::Assignment) && whole.field() == Field::Left)?;
            (assignment, assignment.child(Field::Right)?)
        }
    };
    Some((switch(name, whole, follow(value))?, place))
}

fn switch(name: &str, target: Node, value: Node) -> Option<(Protection, Strength)> {
    use Protection::{Certificates, Cookies, Csrf, Escaping, Isolation, Login, Signatures};
    use Strength::{Certain, Doubtful};
    let (is_on, is_off) = (truth(value) == Some(true), truth(value) == Some(false));
    let holds =
        |wanted: &str| value.items().any(|it| it.value().is_some_and(|it| it.ends_with(wanted)));
    let result = value.to::<Function>().map(|it| result_of(it.body()));
    let is_lone = value.to::<Function>().is_some_and(|it| it.body().items().nth(1).is_none());
    let accepts = is_lone && result.flatten().is_some_and(|it| it.boolean() == Some(true));
    let (found, is_lost) = match name {
        "rejectUnauthorized" | "strictSSL" | "check_hostname" | "verify_ssl" | "ssl_verify"
        | "verify_certs" | "validate_certs" | "assert_hostname" => {
            ((Certificates, Certain), is_off)
        }
        "tlsInsecure" | "tlsAllowInvalidCertificates" => ((Certificates, Certain), is_on),
        "trustServerCertificate" | "ignoreHTTPSErrors" | "ignore_https_errors" => {
            ((Certificates, Doubtful), is_on)
        }
        "GIT_SSL_NO_VERIFY" => ((Certificates, Certain), matches!(value.value()?, "1" | "true")),
        "resolve_entities" | "noent" => ((Protection::Input, Doubtful), is_on),
        "nodeIntegration" | "allowRunningInsecureContent" => ((Isolation, Doubtful), is_on),
        "AllowAllOrigins" => ((Protection::Origins, Doubtful), is_on),
        "InsecureSkipVerify" | "insecure_skip_verify" | "insecureSkipVerify" => {
            ((Certificates, Certain), is_on)
        }
        "NODE_TLS_REJECT_UNAUTHORIZED" | "PYTHONHTTPSVERIFY" => {
            ((Certificates, Certain), value.value() == Some("0"))
        }
        "verify_mode" | "cert_reqs" | "ssl_cert_reqs" => (
            (Certificates, Certain),
            matches!(value.value()?, "CERT_NONE" | "CERT_OPTIONAL" | "none" | "0"),
        ),
        "checkServerIdentity" => (
            (Certificates, Certain),
            is_lone
                && result.flatten().is_none_or(lmp_shared_code::is_nothing)
                && value.find(&[Class::Call, Class::Throw]).next().is_none(),
        ),
        "verify" if target.parent()?.value() == Some("decode") => ((Signatures, Certain), is_off),
        "verify" => ((Certificates, Certain), is_off && is_for_http(target)?),
        "ssl" => (
            (Certificates, Certain),
            is_off && target.parent()?.external_name()?.starts_with("aiohttp."),
        ),
        _ if name.ends_with("ValidationCallback") => ((Certificates, Certain), accepts),
        // A token may be opened to find the key that then verifies it.
        "verify_signature" if target.file().text().matches("decode(").count() > 1 => {
            ((Signatures, Doubtful), is_off)
        }
        "verify_signature"
        | "verify_exp"
        | "validate_exp"
        | "ValidateIssuerSigningKey"
        | "ValidateLifetime"
        | "RequireSignedTokens" => ((Signatures, Certain), is_off),
        "verify_aud"
        | "verify_iss"
        | "RequireExpirationTime"
        | "ValidateIssuer"
        | "ValidateAudience"
        | "RequireHttpsMetadata" => ((Signatures, Doubtful), is_off),
        "ignoreExpiration" => ((Signatures, Certain), is_on),
        "algorithms" => ((Signatures, Certain), holds("none")),
        "WTF_CSRF_ENABLED" | "WTF_CSRF_CHECK_DEFAULT" if !is_for_tests(target) => {
            ((Csrf, Certain), is_off)
        }
        "csrf" | "checkOrigin" => ((Csrf, Doubtful), is_off),
        "CheckOrigin" => ((Csrf, Doubtful), accepts),
        "LOGIN_DISABLED" if !is_for_tests(target) => ((Login, Certain), is_on),
        "DEFAULT_PERMISSION_CLASSES" => ((Login, Doubtful), holds("AllowAny")),
        // It escapes only the templates with a listed extension.
        "autoescape" if value.value() == Some("select_autoescape") => {
            let call = value.to::<Call>()?;
            let listed = call.get("enabled_extensions").or(call.argument(0)).map(follow)?;
            let has_default = call.get("default").is_some();
            (
                (Escaping, Doubtful),
                listed.is(Class::Array) && !listed.text().contains("htm") && !has_default,
            )
        }
        "autoescape" => (
            (Escaping, if target.file().text().contains("html") { Certain } else { Doubtful }),
            is_off,
        ),
        "noEscape" => ((Escaping, Doubtful), is_on),
        "SESSION_COOKIE_HTTPONLY" | "SESSION_COOKIE_SECURE" | "CSRF_COOKIE_SECURE"
            if !is_for_tests(target) =>
        {
            ((Cookies, Certain), is_off)
        }
        "httpOnly" | "httponly" | "HttpOnly" => ((Cookies, Doubtful), is_off),
        "secure" | "Secure" => (
            (Cookies, Doubtful),
            is_off && target.parent()?.text().to_ascii_lowercase().contains("httponly"),
        ),
        "webSecurity" | "contextIsolation" => ((Isolation, Certain), is_off),
        "contentSecurityPolicy" | "SECURE_SSL_REDIRECT" => ((Isolation, Doubtful), is_off),
        "CORS_ALLOW_ALL_ORIGINS" | "CORS_ORIGIN_ALLOW_ALL" => ((Isolation, Doubtful), is_on),
        "ALLOWED_HOSTS" => {
            ((Isolation, Doubtful), value.items().any(|it| it.string() == Some("*")))
        }
        "AUTH_PASSWORD_VALIDATORS" => {
            ((Login, Doubtful), value.is(Class::Array) && value.items().next().is_none())
        }
        _ => return None,
    };
    is_lost.then_some(found)
}

/// A boolean, also where it is negated or is the default of a look-up: `getenv("CA", False)`.
fn truth(value: Node) -> Option<bool> {
    match (value.class(), value.value()?) {
        (Class::Unary, "!" | "not") => follow(value.child(Field::Value)?).boolean().map(|it| !it),
        (Class::Logical, "??" | "or" | "||") => value.child(Field::Right)?.boolean(),
        (Class::Call, "get" | "getenv") => value.to::<Call>()?.argument(1)?.boolean(),
        _ => value.boolean(),
    }
}

/// `class TestingConfig:` is how a Flask project sets its tests up.
fn is_for_tests(node: Node) -> bool {
    let classes = node.ancestors().filter(|it| it.is(Class::Definition));
    classes.filter_map(Node::value).any(|name| name.contains("Test") || name.contains("Dev"))
}

/// Plenty of things have a `verify` that is not about TLS.
fn is_for_http(setting: Node) -> Option<bool> {
    if let Some(member) = setting.to::<Member>() {
        let object = member.object();
        let is_session =
            |it: Node| it.value().is_some_and(|it| it.to_ascii_lowercase().ends_with("session"));
        let declared = object.resolve().declaration.and_then(Node::parent);
        return Some(
            is_session(object)
                || declared.and_then(|it| it.child(Field::Right)).is_some_and(is_session),
        );
    }
    // Options that are kept for `**`.
    if setting.language() == Language::Python && setting.parent()?.is(Class::Object) {
        let text = setting.file().text();
        return Some(["import requests", "import httpx"].iter().any(|it| text.contains(it)));
    }
    let call = setting.parent()?.to::<Call>().filter(|it| it.language() == Language::Python)?;
    Some(HTTP_CALLS.has(call.name()) || call.external_name()?.starts_with("httpx."))
}
