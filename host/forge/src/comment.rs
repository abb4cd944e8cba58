//! The one comment that each project of a repository keeps on a pull request.

use crate::api::Api;
use crate::error::Error;

/// Anyone can write the marker, so only a comment of this token's account is replaced.
pub fn update(api: &dyn Api, number: u64, folder: &str, markdown: &str) -> Result<(), Error> {
    let folder: String = url::form_urlencoded::byte_serialize(folder.as_bytes()).collect();
    let marker = format!("<!-- lmp /{} -->", folder.replace('-', "%2D"));
    let body = format!("{marker}\n\n{}", markdown.trim_end());
    let comments = api.own_comments(number)?;
    match comments.iter().find(|comment| comment.body.starts_with(&marker)) {
        Some(old) if old.body == body => Ok(()),
        old => api.write_comment(number, old.map(|old| old.id), &body),
    }
}
