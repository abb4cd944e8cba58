//! The tools as clients see them. Names and parameters are frozen; none approves, signs or trusts.

use super::arguments::{Kind, Parameter};
use super::tool::Tool;
use super::{evaluate, minds, runs};

const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, required: false, description }
}

const MIND: Parameter = optional(
    "mind",
    Kind::Text,
    "A Mind's name, or its package's path. Default: the policy's Minds.",
);
const WORKSPACE: Parameter =
    optional("workspace", Kind::Text, "A folder inside the root. Default: the root.");
const PACKAGE: Parameter =
    optional("packagePath", Kind::Text, "A package's folder, inside the root.");
const BASE: Parameter = optional(
    "base",
    Kind::Text,
    "The Git revision to compare with. Default: the policy's, else HEAD.",
);
const ARTIFACT: Parameter = optional(
    "artifactPath",
    Kind::Text,
    "From an evaluation's result. Default: the workspace's latest run.",
);
const CURSOR: Parameter = optional("cursor", Kind::Text, "The nextCursor of the page before.");

pub static TOOLS: [Tool; 10] = [
    Tool {
        name: "enforce_architectural_axioms",
        title: "Check my change",
        description: "Call this before you finish. Judges your change by the project's policy and says what to fix, and \
            where. You are done only when the state is `pass`.",
        parameters: &[
            MIND,
            WORKSPACE,
            optional("changedOnly", Kind::Flag, "Judge only what the change adds. Default: true."),
            BASE,
        ],
        writes: true,
        run: evaluate::enforce,
    },
    Tool {
        name: "lmp_get_instructions",
        title: "Get the guidance",
        description: "Call this before you write code. Gives the project's guidance, and the rules that will be required.",
        parameters: &[
            MIND,
            WORKSPACE,
            optional(
                "paths",
                Kind::Texts,
                "Only the guidance for these files and folders. They need not exist yet.",
            ),
            CURSOR,
        ],
        writes: false,
        run: minds::instructions,
    },
    Tool {
        name: "lmp_evaluate_workspace",
        title: "Evaluate a workspace",
        description: "Judges a workspace or a change, with any Mind or mode. The state is pass, needs_revision, blocked or \
            evaluation_error. To check your own work, use enforce_architectural_axioms.",
        parameters: &[
            MIND,
            WORKSPACE,
            optional(
                "mode",
                Kind::Mode,
                "Default: the policy's. `audit` also lists pre-existing and suppressed findings.",
            ),
            optional(
                "changedOnly",
                Kind::Flag,
                "Judge only what the change adds. Default: false, unless there is a base.",
            ),
            BASE,
        ],
        writes: true,
        run: evaluate::evaluate,
    },
    Tool {
        name: "lmp_explain_rule",
        title: "Explain a rule",
        description: "Gives a rule's source, its guidance, what it finds and how to fix that.",
        parameters: &[
            MIND,
            WORKSPACE,
            Parameter {
                name: "ruleId",
                kind: Kind::Text,
                required: true,
                description: "A rule's id, such as security.eval.",
            },
            CURSOR,
        ],
        writes: false,
        run: minds::explain,
    },
    Tool {
        name: "lmp_get_artifact",
        title: "Read a run",
        description: "Verifies a stored run and gives a page of its findings. It evaluates nothing.",
        parameters: &[ARTIFACT, WORKSPACE, CURSOR],
        writes: false,
        run: runs::artifact,
    },
    Tool {
        name: "lmp_get_loop_status",
        title: "Get the loop's status",
        description: "From stored runs: which attempt this is, what it fixed and added, and whether to finish, revise or ask \
            a person. It evaluates nothing.",
        parameters: &[ARTIFACT, WORKSPACE],
        writes: false,
        run: runs::loop_status,
    },
    Tool {
        name: "lmp_get_context",
        title: "Get the context",
        description: "Says which Minds and policy apply, with their digests, and what this server can do. No source.",
        parameters: &[MIND, WORKSPACE],
        writes: false,
        run: minds::context,
    },
    Tool {
        name: "lmp_list_minds",
        title: "List the Minds",
        description: "Lists the Minds (signed packages of guidance and rules) that apply here, then the other bundled ones.",
        parameters: &[WORKSPACE],
        writes: false,
        run: minds::list,
    },
    Tool {
        name: "lmp_verify_mind",
        title: "Verify a Mind",
        description: "Checks that a Mind's files are intact and that a trusted publisher signed it.",
        parameters: &[PACKAGE, MIND, WORKSPACE],
        writes: false,
        run: minds::verify,
    },
    Tool {
        name: "lmp_validate_mind",
        title: "Validate a Mind",
        description: "Verifies a Mind, and checks that each of its rules loads and accepts its options.",
        parameters: &[MIND, PACKAGE, WORKSPACE],
        writes: false,
        run: minds::validate,
    },
];
