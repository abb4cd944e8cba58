//! Cutting a result down to size, and the cursor that resumes it.

use serde_json::Value;

use crate::answer::{Answer, Failure};
use crate::limits;

/// An offset, bound to the one text or run that it is an offset into.
pub struct Cursors(String);

impl Cursors {
    pub fn of(identity: &str) -> Self {
        Self(lmp_trust::sha256_hex(identity.as_bytes())[..8].to_owned())
    }

    pub fn at(&self, offset: usize) -> String {
        format!("{}-{offset}", self.0)
    }

    pub fn offset(
        &self,
        cursor: Option<&str>,
        valid: impl Fn(usize) -> bool,
    ) -> Result<usize, Failure> {
        let Some(cursor) = cursor else { return Ok(0) };
        let offset =
            cursor.strip_prefix(&self.0).and_then(|rest| rest.strip_prefix('-')?.parse().ok());
        offset.filter(|offset| valid(*offset)).ok_or_else(|| {
            Failure::Invalid("this cursor is from another result, or what it points into has changed; start again without it".into())
        })
    }
}

/// The page of the most items, up to `most`, that fits. A page has an item even if that does not.
pub fn fullest(most: usize, page: impl Fn(usize) -> Answer) -> Answer {
    // The JSON-RPC envelope, and the SDK's own fields.
    const ENVELOPE: usize = 250;
    let fits = |answer: &Answer| answer.bytes() + ENVELOPE <= limits::RESULT_BYTES;
    let whole = page(most);
    if fits(&whole) {
        return whole;
    }
    let (mut fitting, mut too_many) = (most.min(1), most);
    while too_many - fitting > 1 {
        let count = fitting.midpoint(too_many);
        *(if fits(&page(count)) { &mut fitting } else { &mut too_many }) = count;
    }
    page(fitting)
}

/// A page of a text, cut at a line's end where it can be, as the field `text` beside `fields`.
pub fn of_text(text: &str, cursor: Option<&str>, fields: &Value) -> Result<Answer, Failure> {
    let cursors = Cursors::of(text);
    let start =
        cursors.offset(cursor, |offset| offset < text.len() && text.is_char_boundary(offset))?;
    let rest = &text[start..];
    Ok(fullest(rest.len().min(limits::RESULT_BYTES), |bytes| {
        let part = &rest[..rest.ceil_char_boundary(bytes)];
        let part =
            part.rfind('\n').filter(|_| part.len() < rest.len()).map_or(part, |end| &part[..=end]);
        let mut answer = Answer { text: part.to_owned(), data: fields.clone() };
        answer.data["text"] = part.into();
        if part.len() < rest.len() {
            let next = cursors.at(start + part.len());
            answer.text += &format!("\n[There is more. Call again with cursor \"{next}\".]");
            answer.data["nextCursor"] = next.into();
        }
        answer
    }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_pages_of_a_text_fit_and_add_up_to_it() {
        for text in [
            "A \"quoted\" line.\n".repeat(3_000),
            "🦀".repeat(9_000),
            "\u{1}".repeat(9_000),
            "short".into(),
        ] {
            let (mut whole, mut cursor) = (String::new(), None);
            loop {
                let Ok(page) = of_text(&text, cursor.as_deref(), &json!({})) else {
                    panic!("{cursor:?} was refused")
                };
                assert!(page.bytes() <= limits::RESULT_BYTES);
                whole += page.data["text"].as_str().unwrap();
                cursor = page.data["nextCursor"].as_str().map(str::to_owned);
                if cursor.is_none() {
                    break;
                }
                assert!(of_text("another text", cursor.as_deref(), &json!({})).is_err());
            }
            assert_eq!(whole, text);
        }
    }
}
