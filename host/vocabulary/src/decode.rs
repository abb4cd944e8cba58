//! From the bytes that an editor saved to the text that they mean.

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memchr_iter};

use crate::description::{Role, Stray};
use crate::languages::Language;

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
/// U+FFFD where the language's own tools read on, as Node does; elsewhere they are an error.
pub fn decode(bytes: &[u8], language: Language) -> Result<String, DecodeError> {
    let (codec, mark) = Codec::of(bytes, language)?;
    let text = match codec {
        Codec::Utf8 => from_utf8(&bytes[mark..], language)?,
        Codec::Latin1 => encoding_rs::mem::decode_latin1(bytes).into_owned(),
        Codec::Other(encoding) => transcode(&bytes[mark..], encoding)?,
    };
    // A string in source code may hold a NUL; it must not hide the code around it.
    let is_code = language.description().role == Role::Source;
    if !is_code && memchr(0, text.as_bytes()).is_some() {
        return Err(DecodeError::Binary);
    }
    Ok(with_line_feeds(text, language))
}

/// Decodes a configuration file, which must be valid UTF-8 or marked UTF-16.
pub fn decode_text(bytes: &[u8]) -> Result<String, DecodeError> {
    decode(bytes, Language::Toml)
}

#[derive(Clone, Copy)]
pub(crate) enum Codec {
    Utf8,
    Latin1,
    Other(&'static Encoding),
}

impl Codec {
    /// A file's encoding, and the length of its byte order mark.
    pub fn of(bytes: &[u8], language: Language) -> Result<(Self, usize), DecodeError> {
        if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
            return Ok((if encoding == UTF_8 { Self::Utf8 } else { Self::Other(encoding) }, mark));
        }
        match language.description().declares_coding.then(|| coding(bytes)).flatten() {
            Some(label) => Ok((python_codec(label)?, 0)),
            None => Ok((Self::Utf8, 0)),
        }
    }
}

fn from_utf8(bytes: &[u8], language: Language) -> Result<String, DecodeError> {
    match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text.into_owned()),
        None if memchr(0, bytes).is_some() && language.description().role != Role::Source => {
            Err(DecodeError::Binary)
        }
        None if language.description().stray_bytes == Stray::Replaced => {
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

fn python_codec(label: &[u8]) -> Result<Codec, DecodeError> {
    let written = String::from_utf8_lossy(label);
    let name = written.to_ascii_lowercase().replace('_', "-");
    let label = match name.as_str() {
        name if name.starts_with("utf-8") || name == "utf8" => {
            return Ok(Codec::Utf8);
        }
        // To the web's decoders this name means windows-1252.
        name if name.starts_with("latin-1")
            || matches!(name, "latin1" | "iso-8859-1" | "iso8859-1") =>
        {
            return Ok(Codec::Latin1);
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
        Some(encoding) => Ok(Codec::Other(encoding)),
        None => Err(DecodeError::UnknownEncoding(written.into_owned())),
    }
}

fn with_line_feeds(text: String, language: Language) -> String {
    if memchr(b'\r', text.as_bytes()).is_none() {
        return text;
    }
    let text = text.replace("\r\n", "\n");
    if language.description().carriage_return_ends_line { text.replace('\r', "\n") } else { text }
}
