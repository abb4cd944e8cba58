//! Certificate checks switched off.

use lmp_rule::prelude::*;

use crate::{Hazard, setting};

pub const HAZARD: Hazard = Hazard {
    names: &[
        "rejectUnauthorized",
        "strictSSL",
        "NODE_TLS_REJECT_UNAUTHORIZED",
        "verify",
        "verify_ssl",
        "verify_certs",
        "ssl",
        "check_hostname",
        "verify_mode",
        "cert_reqs",
        "_create_unverified_context",
        "danger_accept_invalid_certs",
        "danger_accept_invalid_hostnames",
        "set_verify",
    ],
    is_at,
    message: "this switches off the check of TLS certificates",
    expected: "verification left on, with the private CA's certificate if there is one",
};

const HTTP_CALLS: [&str; 11] = [
    "get", "post", "put", "patch", "delete", "head", "request", "send", "stream", "client",
    "resource",
];

fn is_at(node: Node) -> Option<bool> {
    if let Some(call) = node.to::<Call>() {
        let argument = call.argument(0)?;
        return Some(match call.name() {
            "set_verify" => argument.value() == Some("NONE"),
            name => name.starts_with("danger_accept_invalid_") && argument.boolean()?,
        });
    }
    if node.value() == Some("_create_unverified_context") {
        return Some(node.field() != Field::Left);
    }
    let (name, value) = setting(node)?;
    let is_off = value.boolean() == Some(false);
    let is_python = node.language() == Language::Python;
    Some(match name {
        "rejectUnauthorized" | "strictSSL" => is_off,
        "NODE_TLS_REJECT_UNAUTHORIZED" => value.value() == Some("0"),
        "check_hostname" | "verify_ssl" | "verify_certs" => is_python && is_off,
        "verify_mode" | "cert_reqs" => value.value() == Some("CERT_NONE"),
        "verify" => is_python && is_off && is_for_http(node)?,
        "ssl" => is_off && node.parent()?.external_name()?.starts_with("aiohttp."),
        _ => false,
    })
}

/// Plenty of things have a `verify` that is not about TLS.
fn is_for_http(setting: Node) -> Option<bool> {
    if let Some(member) = setting.to::<Member>() {
        return Some(member.object().value()?.to_ascii_lowercase().ends_with("session"));
    }
    let call = setting.parent()?.to::<Call>()?;
    Some(HTTP_CALLS.contains(&call.name()) || call.external_name()?.starts_with("httpx."))
}
