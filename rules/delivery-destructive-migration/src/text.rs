//! Rails's migrations and Liquibase's XML, which have no tree and are read by the line.

use lmp_rule::prelude::*;

use crate::loss::Loss;

pub fn losses(file: File) -> Vec<(Place, Loss)> {
    if !glob("*.{rb,xml}", file.name()) {
        return Vec::new();
    }
    let mut losses = Vec::new();
    // The indentation of the line that began the way back.
    let mut undoing = None;
    let mut start = 0;
    for line in file.text().split('\n') {
        let code = line.trim();
        let indent = line.len() - line.trim_start().len();
        undoing = undoing.filter(|outer| code.is_empty() || indent > *outer);
        let openers = ["def down", "def self.down", "dir.down", "<rollback"];
        if undoing.is_none() && openers.iter().any(|opener| code.starts_with(opener)) {
            undoing = Some(indent);
        }
        let step = code.trim_start_matches('<').split([' ', '(', '/', '>']).next();
        if let Some(loss) = step.and_then(Loss::of_step).filter(|_| undoing.is_none()) {
            losses.push((Span::from(start + indent..start + indent + code.len()).into(), loss));
        }
        start += line.len() + 1;
    }
    losses
}
