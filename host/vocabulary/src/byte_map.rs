//! From offsets in a decoded text back to the file's own bytes.

use std::ops::Range;

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::decode::{Codec, DecodeError};
use crate::languages::Language;

/// Undoes what [`decode`](crate::decode) did to offsets: the mark, the encoding and line ends.
pub struct ByteMap {
    /// An offset in the text and in the file, wherever the distance between the two changes.
    steps: Vec<(usize, usize)>,
    codec: Codec,
    has_crlf: bool,
}

impl ByteMap {
    pub fn new(bytes: &[u8], language: Language) -> Result<Self, DecodeError> {
        let (codec, mark) = Codec::of(bytes, language)?;
        let mut steps = vec![(0, mark)];
        let (mut text, mut file, mut after_return) = (0, mark, false);
        let mut has_crlf = false;
        for_each_character(&bytes[mark..], codec, |character, width| {
            let joins_return = after_return && character == '\n';
            has_crlf |= joins_return;
            let length = if joins_return { 0 } else { character.len_utf8() };
            (text, file, after_return) = (text + length, file + width, character == '\r');
            if length != width {
                steps.push((text, file));
            }
        });
        Ok(Self { steps, codec, has_crlf })
    }

    /// New text as this file would spell it. None if its encoding lacks a character.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        match self.codec {
            Codec::Utf8 => Some(text.into_bytes()),
            Codec::Latin1 => text.chars().map(|character| u8::try_from(character).ok()).collect(),
            // `encoding_rs` writes no UTF-16.
            Codec::Other(encoding) if encoding == UTF_16LE => {
                Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
            }
            Codec::Other(encoding) if encoding == UTF_16BE => {
                Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Codec::Other(encoding) => {
                let (bytes, _, lossy) = encoding.encode(&text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }

    /// The bytes that a range of the text, on character boundaries, was decoded from.
    pub fn range(&self, text: Range<usize>) -> Range<usize> {
        self.offset(text.start)..self.offset(text.end)
    }

    fn offset(&self, offset: usize) -> usize {
        let (text, file) = self.steps[self.steps.partition_point(|step| step.0 <= offset) - 1];
        file + (offset - text)
    }
}

/// Gives each character with the number of bytes that spell it.
fn for_each_character(bytes: &[u8], codec: Codec, mut visit: impl FnMut(char, usize)) {
    match codec {
        Codec::Utf8 => {
            for chunk in bytes.utf8_chunks() {
                chunk.valid().chars().for_each(|character| visit(character, character.len_utf8()));
                if !chunk.invalid().is_empty() {
                    visit(char::REPLACEMENT_CHARACTER, chunk.invalid().len());
                }
            }
        }
        Codec::Latin1 => bytes.iter().for_each(|&byte| visit(char::from(byte), 1)),
        Codec::Other(encoding) => {
            let mut decoder = encoding.new_decoder_without_bom_handling();
            let (mut decoded, mut width) = (String::with_capacity(32), 0);
            for &byte in bytes {
                // No byte yields more than `decoded` has room for.
                let _ = decoder.decode_to_string(&[byte], &mut decoded, false);
                width += 1;
                for character in decoded.drain(..) {
                    visit(character, std::mem::take(&mut width));
                }
            }
        }
    }
}
