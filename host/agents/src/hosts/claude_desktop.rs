//! Claude Desktop, which has no settings in a project and no hooks.

use super::description::{Description, PLAIN, Server};

pub static HOST: Description = Description {
    name: "claude-desktop",
    server: Server::Pasted {
        field: "claudeDesktop",
        place: "Claude Desktop's claude_desktop_config.json (Settings, Developer, Edit Config)",
    },
    ..PLAIN
};
