//! Calls, decorators and overrides that switch a protection off.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, follow, is_go, is_logging, result_of, statements};

use crate::Protection;

pub static NAMES: Words = Words::new(
    "danger_accept_invalid_certs danger_accept_invalid_hostnames set_verify checkServerTrusted \
     verify_server_cert setHostnameVerifier hostnameVerifier setDefaultHostnameVerifier \
     InsecureIgnoreHostKey insecure_disable_signature_validation ParseUnverified \
     WithoutClaimsValidation disable csrf csrf_exempt IgnoreAntiforgeryToken DisableAntiforgery \
     permitAll ignoringRequestMatchers extractall compare_digest timingSafeEqual \
     ConstantTimeCompare FixedTimeEquals",
);

/// The types of what a peer presents.
pub const PROOFS: [&str; 6] = [
    "PublicKey",
    "X509Certificate",
    "X509Certificate2",
    "SslPolicyErrors",
    "SSLSession",
    "Certificate",
];

/// A callback that is given a peer's key or certificate, and accepts it whatever it is.
pub fn accepts_any(proof: Node) -> Option<((Protection, Strength), Node)> {
    let parameter = proof.ancestors().take(4).find(|it| it.is(Class::Parameter))?;
    let function = parameter.parent()?.to::<Function>()?;
    let first =
        function.find(&[Class::Type]).find(|it| PROOFS.contains(&it.value().unwrap_or_default()));
    let steps = statements(function.body());
    let result = result_of(function.body())?;
    let accepts = |it: Node| it.boolean() == Some(true) || it.is(Class::Null) && is_go(it);
    // It may look at the key, but comes to the same end either way.
    let only_remarks = |step: Node| {
        let is_remark = |it: Node| {
            is_logging(it) || it.is(Class::Return) && it.child(Field::Value).is_some_and(accepts)
        };
        step.is(Class::Branch)
            && [Field::Then, Field::Else]
                .into_iter()
                .filter_map(|it| step.child(it))
                .flat_map(statements)
                .all(is_remark)
    };
    let earlier = &steps[..steps.len() - 1];
    let is_idle = earlier.iter().all(|it| is_logging(*it) || only_remarks(*it));
    let strength = if earlier.iter().any(|it| it.is(Class::Branch)) {
        Strength::Doubtful
    } else {
        Strength::Certain
    };
    let protection = if proof.value() == Some("PublicKey") {
        Protection::HostKeys
    } else {
        Protection::Certificates
    };
    (accepts(result) && is_idle && first == Some(proof) && function.parameters().nth(1).is_some())
        .then_some(((protection, strength), *function))
}

pub fn at(node: Node) -> Option<(Protection, Strength)> {
    use Protection::{Certificates, Csrf, HostKeys, Login, Signatures};
    use Strength::{Certain, Doubtful};
    if let Some(function) = node.to::<Function>() {
        let steps = statements(function.body()).len();
        let is_lost = match function.name()? {
            "checkServerTrusted" => steps == 0,
            "verify_server_cert" => {
                steps == 1
                    && function.body().text().contains("Ok(")
                    && !function.body().text().contains("Err")
            }
            _ => false,
        };
        return is_lost.then_some((Certificates, Certain));
    }
    if node.is(Class::Attribute) {
        // A webhook has no token to send, so one exempt view is often right.
        return matches!(node.value()?, "csrf_exempt" | "IgnoreAntiforgeryToken")
            .then_some((Csrf, Doubtful));
    }
    let call = node.to::<Call>()?;
    let argument = call.argument(0).map(follow);
    let receiver = call.receiver().filter(|it| it.is(Class::Call));
    let result = argument.and_then(|it| {
        let body = it.to::<Function>()?.body();
        result_of(body).or_else(|| body.items().next()?.child(Field::Value))
    });
    let has =
        |flags: &[&str]| call.arguments().filter_map(Node::string).any(|it| flags.contains(&it));
    let is_everything = |it: Node| it.string() == Some("/**");
    let (found, is_lost) = match call.name() {
        "danger_accept_invalid_certs" | "danger_accept_invalid_hostnames" => {
            ((Certificates, Certain), argument?.boolean()?)
        }
        "set_verify" => ((Certificates, Certain), argument?.value() == Some("NONE")),
        "setHostnameVerifier" | "hostnameVerifier" | "setDefaultHostnameVerifier" => {
            ((Certificates, Certain), result?.boolean()?)
        }
        "curl" => (
            (Certificates, Certain),
            has(&["-k", "--insecure", "-sk", "-ks", "-kL", "-Lk", "-fsSLk"])
                && !call.text().contains("localhost"),
        ),
        "wget" => ((Certificates, Certain), has(&["--no-check-certificate"])),
        "git" | "npm" => (
            (Certificates, Certain),
            has(&["http.sslVerify=false", "--strict-ssl=false"])
                || has(&["http.sslVerify", "strict-ssl"]) && has(&["false"]),
        ),
        "pip" => ((Certificates, Doubtful), has(&["--trusted-host"])),
        "ssh" | "scp" => {
            ((HostKeys, Doubtful), has(&["StrictHostKeyChecking=no", "-oStrictHostKeyChecking=no"]))
        }
        "InsecureIgnoreHostKey" => ((HostKeys, Certain), true),
        "insecure_disable_signature_validation" | "WithoutClaimsValidation" => {
            ((Signatures, Certain), true)
        }
        "extractall" => {
            ((Protection::Input, Doubtful), call.get("filter")?.string()? == "fully_trusted")
        }
        "ParseUnverified" => ((Signatures, Doubtful), true),
        "compare_digest" | "timingSafeEqual" | "ConstantTimeCompare" | "FixedTimeEquals" => {
            // A comparison whose result is dropped is there to take time.
            let is_used = node.parent().is_some_and(|it| {
                it.kind() != Kind::ExpressionStatement && !it.text().starts_with("_ =")
            });
            ((Signatures, Certain), is_used && call.argument(0)?.text() == call.argument(1)?.text())
        }
        "DisableAntiforgery" => ((Csrf, Doubtful), true),
        "ignoringRequestMatchers" => ((Csrf, Certain), is_everything(argument?)),
        "disable" | "csrf" => {
            let is_lost = match call.name() {
                "disable" => receiver?.value() == Some("csrf"),
                _ => result.or(argument)?.value() == Some("disable"),
            };
            // With no session there is no cookie to forge a request with.
            let is_stateless = call.file().text().contains("STATELESS");
            ((Csrf, if is_stateless { Doubtful } else { Certain }), is_lost)
        }
        "permitAll" => {
            let routes = receiver?.to::<Call>()?;
            (
                (Login, Certain),
                routes.name() == "anyRequest" || routes.arguments().any(is_everything),
            )
        }
        _ => return None,
    };
    is_lost.then_some(found)
}
