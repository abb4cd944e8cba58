// Written by `lmp init`. Passes opencode's events to `lmp hook`, which decides everything.
import { spawnSync } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = ["lmp", "hook", "opencode"];
const NOT_FOUND = "NOT_FOUND_TEXT";

/**
 * @typedef {{ hookSpecificOutput?: { additionalContext: string }, reason?: string, systemMessage?: string }} Reply
 * @typedef {{ session: { prompt(call: object): Promise<unknown> }, tui: { showToast(call: object): Promise<unknown> } }} Client
 * @typedef {{ sessionID: string, agent?: string, model?: object }} Prompt
 * @typedef {{ type: string, reason?: string, sessionID: string }} Part
 */

/** @param {{ client: Client, directory: string }} project */
export const LendingMind = async ({ client, directory }) => {
  /** @type {Map<string, { guidance?: string, agent?: string, model?: object }>} */
  const sessions = new Map();
  const warned = new Set();

  /**
   * It blocks on purpose: opencode waits for no event's handler, and would end the turn meanwhile.
   * @param {string} session_id
   * @param {string} hook_event_name
   * @returns {Reply}
   */
  function ask(session_id, hook_event_name, fields = {}) {
    const input = JSON.stringify({ session_id, hook_event_name, cwd: directory, ...fields });
    const run = spawnSync(PROGRAM, ARGUMENTS, { input, cwd: directory, encoding: "utf8" });
    if (run.status === 0) return JSON.parse(run.stdout);
    if (hook_event_name !== "Stop" || warned.has(session_id)) return {};
    warned.add(session_id);
    return { reason: NOT_FOUND };
  }

  return {
    /** @param {Prompt} prompt */
    async "chat.message"({ sessionID, agent, model }) {
      // The system prompt is made anew for each request, so a resumed session has lost its guidance.
      const known = sessions.get(sessionID) ?? {
        guidance: ask(sessionID, "SessionStart", { source: "compact" }).hookSpecificOutput?.additionalContext,
      };
      sessions.set(sessionID, { ...known, agent, model });
    },
    /**
     * @param {{ sessionID?: string }} request
     * @param {{ system: string[] }} prompt
     */
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const guidance = sessions.get(sessionID ?? "")?.guidance;
      if (guidance) system.push(guidance);
    },
    /**
     * @param {{ tool: string, sessionID: string, args: object }} call
     * @param {{ output: string }} result
     */
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!/^(read|write|edit|multiedit|patch|apply_patch)$/.test(tool)) return;
      const advice = ask(sessionID, "PostToolUse", { tool_name: tool, tool_input: args }).hookSpecificOutput;
      if (advice) result.output += `\n\n${advice.additionalContext}`;
    },
    /** @param {{ event: { properties: { part?: Part } } }} happening */
    async event({ event }) {
      // By the time that the session is idle, `opencode run` is already on its way out.
      const part = event.properties.part;
      if (part?.type !== "step-finish" || part.reason !== "stop") return;
      const { reason, systemMessage } = ask(part.sessionID, "Stop");
      const { agent, model } = sessions.get(part.sessionID) ?? {};
      const body = { agent, model, parts: [{ type: "text", text: reason }] };
      if (reason) void client.session.prompt({ path: { id: part.sessionID }, body });
      if (systemMessage) void client.tui.showToast({ body: { message: systemMessage, variant: "warning" } });
    },
  };
};
