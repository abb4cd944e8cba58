//! LMP's part of a file that is someone else's, in each format.

mod block;
mod entry;
mod json;
mod part;
mod toml;
mod yaml;

pub use self::block::Block;
pub use self::entry::{SERVER_NAME, command_line};
pub use self::json::{HookEntries, ServerEntry};
pub use self::part::{Part, Scaffold};
pub use self::toml::ServerTable;
pub use self::yaml::YamlBlock;
