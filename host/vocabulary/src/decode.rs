//! From the bytes that an editor saved to the text that they mean.

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr_iter};

use crate::Language;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the file is binary, not text")]
    Binary,
    #[error("line {line} is not valid {encoding}; save the file as UTF-8")]
    Invalid { encoding: &'static str, line: usize },
    #[error("the file declares the encoding `{0}`, which LMP cannot read; save it as UTF-8")]
    UnknownEncoding(String),
}

/// Decodes a file to UTF-8 with `\n` line ends and no byte order mark.
///
/// A mark decides the encoding, or else Python's `coding:` line. Bytes that are not UTF-8 become
/// U+FFFD in JavaScript, as they do in Node, and in plain text; elsewhere they are an error.
pub fn decode(bytes: &[u8], language: Language) -> Result<String, DecodeError> {
    let text = if let Some((encoding, mark)) =
        Encoding::for_bom(bytes).filter(|found| found.0 != UTF_8)
    {
        transcode(&bytes[mark..], encoding)?
    } else if let Some(unmarked) = bytes.strip_prefix(b"\xef\xbb\xbf") {
        from_utf8(unmarked, language)?
    } else if let Some(label) = (language == Language::Python).then(|| coding(bytes)).flatten() {
        from_python_codec(bytes, label)?
    } else {
        from_utf8(bytes, language)?
    };
    // A string in source code may hold a NUL; it must not hide the code around it.
    let is_code = language.is_ecmascript() || matches!(language, Language::Rust | Language::Python);
    if !is_code && memchr(0, text.as_bytes()).is_some() {
        return Err(DecodeError::Binary);
    }
    Ok(with_line_feeds(text, language))
}

/// Decodes a configuration file, which must be valid UTF-8 or marked UTF-16.
pub fn decode_text(bytes: &[u8]) -> Result<String, DecodeError> {
    decode(bytes, Language::Toml)
}

fn from_utf8(bytes: &[u8], language: Language) -> Result<String, DecodeError> {
    match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text.into_owned()),
        None if memchr(0, bytes).is_some() => Err(DecodeError::Binary),
        None if language.is_ecmascript() || language == Language::Text => {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
        None => Err(DecodeError::Invalid {
            encoding: "UTF-8",
            line: line_after(&bytes[..Encoding::utf8_valid_up_to(bytes)]),
        }),
    }
}

fn transcode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, DecodeError> {
    let (text, malformed) = encoding.decode_without_bom_handling(bytes);
    if malformed {
        let valid = text.split('\u{fffd}').next().unwrap_or_default();
        let line = line_after(valid.as_bytes());
        return Err(DecodeError::Invalid { encoding: encoding.name(), line });
    }
    Ok(text.into_owned())
}

fn line_after(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count() + 1
}

/// The codec named in one of the first two lines, as PEP 263 has it.
fn coding(bytes: &[u8]) -> Option<&[u8]> {
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
    lines.take_while(|line| line.is_empty() || line.starts_with(b"#")).find_map(|line| {
        memchr::memmem::find_iter(line, b"coding").find_map(|at| {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else { return None };
            let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
            let name = rest.trim_ascii_start().split(|byte| !in_name(byte)).next()?;
            (!name.is_empty()).then_some(name)
        })
    })
}

fn from_python_codec(bytes: &[u8], label: &[u8]) -> Result<String, DecodeError> {
    let written = String::from_utf8_lossy(label);
    let name = written.to_ascii_lowercase().replace('_', "-");
    let label = match name.as_str() {
        name if name.starts_with("utf-8") || name == "utf8" => {
            return from_utf8(bytes, Language::Python);
        }
        // To the web's decoders this name means windows-1252.
        name if name.starts_with("latin-1")
            || matches!(name, "latin1" | "iso-8859-1" | "iso8859-1") =>
        {
            return Ok(encoding_rs::mem::decode_latin1(bytes).into_owned());
        }
        "latin-9" | "latin9" => "iso-8859-15",
        "latin-2" => "iso-8859-2",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "mac-roman" | "macroman" => "macintosh",
        other => other,
    };
    // Codecs such as UTF-7 can turn what looks like a comment into code, so none is guessed at.
    match Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible()) {
        Some(encoding) => transcode(bytes, encoding),
        None => Err(DecodeError::UnknownEncoding(written.into_owned())),
    }
}

fn with_line_feeds(text: String, language: Language) -> String {
    if memchr(b'\r', text.as_bytes()).is_none() {
        return text;
    }
    let text = text.replace("\r\n", "\n");
    match language {
        // To these a lone carriage return does not end a line, nor a comment.
        Language::Rust | Language::Toml => text,
        _ => text.replace('\r', "\n"),
    }
}
