//! The accounts on the forge whose approving review settles what needs approval.

use std::collections::BTreeSet;

use lmp_mind::TextError;
use lmp_mind::toml_text::TomlText;
use serde::{Deserialize, Serialize};
use toml::Spanned;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewPolicy {
    /// In lower case, as no forge tells names apart by case.
    pub approvers: BTreeSet<String>,
    /// They may approve an edit of the policy too, and so add approvers and keys.
    pub policy_edits: bool,
}

impl ReviewPolicy {
    pub fn lists(&self, account: &str) -> bool {
        self.approvers.contains(&account.to_ascii_lowercase())
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) struct ReviewTable {
    approvers: Vec<Spanned<String>>,
    policy_edits: bool,
}

impl ReviewTable {
    pub(crate) fn read(self, text: &TomlText) -> Result<ReviewPolicy, TextError> {
        let account = |entry: &Spanned<String>| {
            let name = entry.get_ref().strip_prefix('@').unwrap_or(entry.get_ref());
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.[]".contains(&byte);
            if name.is_empty() || !name.bytes().all(is_allowed) {
                let problem = "an approver is one account's name on the forge, such as \"ada\"; list a team's members one by one";
                return Err(text.error(entry, problem));
            }
            Ok(name.to_ascii_lowercase())
        };
        let approvers = self.approvers.iter().map(account).collect::<Result<_, _>>()?;
        Ok(ReviewPolicy { approvers, policy_edits: self.policy_edits })
    }
}
