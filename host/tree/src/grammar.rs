//! What a language's folder gives the rest of the crate.

use crate::builder::Parts;
use crate::error::ParseError;
use crate::names::Names;
use crate::{NodeId, Tree};

pub(crate) trait Grammar: Names + Sync {
    /// Builds the tree of a decoded text. `test` makes all of it test code.
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError>;

    /// Whether the language's test runners know a file by this path.
    fn is_test_path(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file is the product's by its path, whatever the folders around it are called.
    fn is_product_path(&self, _path: &str) -> bool {
        false
    }

    /// Whether the language's formatter may add or remove the node while keeping its children.
    fn is_layout(&self, _tree: &Tree, _id: NodeId) -> bool {
        false
    }
}
