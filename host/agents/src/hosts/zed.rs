//! Zed's own agent, which has no hooks.

use super::description::{Description, PLAIN, Server};

/// Zed reads only the first that it finds, and looks for all of these before `AGENTS.md`.
const RULE_FILES: [&str; 6] = [
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
];

pub static HOST: Description = Description {
    name: "zed",
    marks: &[".zed"],
    programs: &["zed", "zeditor"],
    server: Server::InProject { files: &[".zed/settings.json"], key: "context_servers" },
    instructions: |site| site.first_of(&RULE_FILES),
    ..PLAIN
};
