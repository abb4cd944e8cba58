//! Cline. It keeps servers in the user's settings, and its hook for the end of a task cannot send an agent back.

use super::description::{Description, PLAIN, Server};

pub static HOST: Description = Description {
    name: "cline",
    marks: &[".clinerules", ".cline"],
    programs: &["cline"],
    server: Server::Pasted {
        field: "cline",
        place: "Cline's cline_mcp_settings.json (MCP Servers, Configure)",
    },
    ..PLAIN
};
