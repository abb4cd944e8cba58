//! GitHub Copilot's command line. It runs every file in `.github/hooks`, as VS Code does, so they share one.

use super::description::{Description, PLAIN, Server, typed_server};

pub static HOST: Description = Description {
    name: "copilot-cli",
    marks: &[".github/mcp.json", ".github/copilot"],
    programs: &["copilot"],
    server: Server::InProject { files: &[".github/mcp.json"], key: "mcpServers" },
    server_entry: |launch| typed_server(launch, None),
    shares_hooks_of: Some("vscode"),
    gap: |_| Some("`copilot -p` runs no hook in a folder that you have not trusted"),
    ..PLAIN
};
