//! Checks that are still written down, and no longer stand in the way.

use lmp_shared_code::{Strength, Verdict, Words};

use super::compare::Content;
use crate::units::{Edit, Unit, token};

/// Calls that check what they read, and those that read the same and check nothing.
const UNCHECKED: [(&str, &str); 4] = [
    ("verify jwtVerify verifyIdToken", "decode decodeJwt jwtDecode"),
    ("parseClaimsJws parseSignedClaims", "parseClaimsJwt parseUnsecuredClaims"),
    ("ValidateToken ParseWithClaims", "ReadJwtToken ReadToken ParseUnverified"),
    ("model_validate parse_obj", "model_construct construct"),
];

static CHECKS: Words = Words::new("verify validate validation");

/// Methods that run because of their name.
static HOOKS: Words = Words::new(
    "__post_init__ __attrs_post_init__ model_post_init __setattr__ clean BeforeSave BeforeCreate \
     BeforeUpdate UnmarshalJSON",
);

/// A call that checked is gone from the whole change, and the function or a new helper of it has the other.
pub fn unchecked(
    edit: &Edit<Content>,
    helpers: &[&Unit<Content>],
    all: &[&Content],
) -> Option<Verdict> {
    let (base, head) = (&edit.base.content, &edit.head.content);
    let calls = |code: &Content, name: &str| code.calls.iter().any(|it| it == name);
    let used = helpers.iter().filter(|it| calls(head, &it.name)).map(|it| &it.content);
    let is_gone = |name: &&str| calls(base, name) && !all.iter().any(|it| calls(it, name));
    let is_new =
        |name: &&str| !calls(base, name) && used.clone().chain([head]).any(|it| calls(it, name));
    let (safe, other) = UNCHECKED.iter().find_map(|(safe, other)| {
        Some((safe.split(' ').find(is_gone)?, other.split(' ').find(is_new)?))
    })?;
    // Much else is verified and decoded.
    let is_of_tokens =
        ["jwt", "JWT", "jsonwebtoken", "token"].iter().any(|it| base.tokens.contains(&token(it)));
    (safe != "verify" || is_of_tokens).then_some(())?;
    // Another library checks by another name, and PyJWT's `decode` checks if it is given algorithms.
    let is_checked = used.chain([head]).any(|code| {
        code.calls.iter().any(|it| CHECKS.in_name(it) && !calls(base, it))
            || other == "decode" && code.tokens.contains(&token("algorithms"))
    });
    (!is_checked).then_some(())?;
    // What the program itself has stored was validated on its way in.
    let is_stored = other.ends_with("construct")
        && ["row", "record", "doc", "cached"].iter().any(|it| base.tokens.contains(&token(it)));
    let label = edit.head.label();
    Some(Verdict {
        strength: if is_stored { Strength::Doubtful } else { Strength::Certain },
        path: edit.path.into(),
        place: edit.head.place,
        message: ["`", safe, "` gave way to `", other, "` in ", &label, ", which checks nothing"]
            .concat(),
        before: safe.into(),
        after: other.into(),
        related: None,
    })
}

/// A hook's guards are now in a method with an ordinary name, which the change never uses.
pub fn unhooked(
    path: &str,
    base: &[Unit<Content>],
    head: &[Unit<Content>],
    all: &[&Content],
) -> Option<Verdict> {
    let lacks = |side: &[Unit<Content>], name: &str| side.iter().all(|it| it.name != name);
    let hook = base.iter().find(|it| HOOKS.has(&it.name) && lacks(head, &it.name))?;
    let guard = hook.content.guards.iter().find(|it| !it.is_quiet())?;
    let heir = head
        .iter()
        .find(|it| it.content.guards.iter().any(|it| it.identity() == guard.identity()))?;
    let name = token(&heir.name);
    // Its declaration names it once.
    let is_unused = all.iter().flat_map(|it| &it.tokens).filter(|it| **it == name).count() <= 1;
    let is_plain =
        !heir.content.is_decorated && !HOOKS.has(&heir.name) && !heir.name.starts_with("__");
    (is_unused && is_plain && lacks(base, &heir.name)).then(|| Verdict {
        strength: Strength::Doubtful,
        path: path.into(),
        place: heir.place,
        message: [
            "The guards of ",
            &hook.label(),
            " are now in ",
            &heir.label(),
            ", which nothing here calls",
        ]
        .concat(),
        before: hook.name.clone(),
        after: heir.name.clone(),
        related: None,
    })
}
