//! SHA-256, as LMP writes it.

use ring::digest::SHA256;

/// The SHA-256 of `bytes`, as bare lower-case hex.
pub fn sha256_hex(bytes: &[u8]) -> String {
    // Three times as fast as `sha2` on processors without SHA instructions.
    hex::encode(ring::digest::digest(&SHA256, bytes))
}

/// The SHA-256 of `bytes`, as `sha256:HEX`.
pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256_hex(bytes))
}

/// `text` as [`digest`] would write it, if it is a SHA-256 in either case, prefixed or not.
pub fn normalize_digest(text: &str) -> Result<String, String> {
    let lower = text.trim().to_ascii_lowercase();
    let hex = lower.strip_prefix("sha256:").unwrap_or(&lower);
    if hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        Ok(format!("sha256:{hex}"))
    } else {
        Err(format!("{text:?} is not a digest; write `sha256:` and 64 hexadecimal digits"))
    }
}
