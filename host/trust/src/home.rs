//! Where a user's keys, trust store and caches are kept.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::role::Role;

/// A user's folders. None of them need exist.
#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    cache: PathBuf,
    state: PathBuf,
}

impl Home {
    /// `LMP_HOME`, else the platform's folders. With an empty environment there are none.
    pub fn locate() -> Option<Self> {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        if let Some(folder) = set("LMP_HOME") {
            return std::path::absolute(folder).ok().map(Self::at);
        }
        // Unset, the library would ask the user database, and write where nobody pointed it.
        set(if cfg!(windows) { "USERPROFILE" } else { "HOME" })?;
        let base = etcetera::choose_base_strategy().ok()?;
        // A relative home would put keys and native code into whichever workspace is current.
        base.home_dir().is_absolute().then(|| Self {
            config: base.config_dir().join("lmp"),
            cache: base.cache_dir().join("lmp"),
            state: base.state_dir().unwrap_or_else(|| base.data_dir()).join("lmp"),
        })
    }

    /// Everything under one folder, as `LMP_HOME` has it.
    pub fn at(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        Self { config: folder.to_owned(), cache: folder.join("cache"), state: folder.join("state") }
    }

    pub fn keys_dir(&self) -> PathBuf {
        self.config.join("keys")
    }

    /// The user's own private key for a role.
    pub fn key_path(&self, role: Role) -> PathBuf {
        self.keys_dir().join(role.name())
    }

    pub fn cache_dir(&self) -> PathBuf {
        self.cache.clone()
    }

    pub fn state_dir(&self) -> PathBuf {
        self.state.clone()
    }

    /// The trust store: a policy file of which only the keys count.
    pub fn trust_path(&self) -> PathBuf {
        self.config.join("trust.toml")
    }
}
