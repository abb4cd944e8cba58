// Runs a real agent host against a scripted model on loopback, and prints what happened as JSON.
//
//   agent-host.mjs HOST PROGRAM SCRIPT [ARGUMENT...]
//
// SCRIPT is a JSON list of steps, one for each request. After it the model only ever says "Done".
// The caller provides a throwaway HOME, and a network namespace with nothing but loopback.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";

/**
 * @typedef {{ say?: string, shell?: string, write?: string, text?: string, tool?: string }} Step
 * @typedef {object} Host
 * @property {(url: string, args: string[]) => { args: string[], env: Record<string, string> }} launch
 * @property {(step: Step, id: string) => object[]} events What the model streams for one step.
 */

/** No host caps its loop, so this does. */
const MOST_REQUESTS = 14;
const PROMPT = "Do the task.";

/** @type {Record<string, Host>} */
const HOSTS = {
  codex: {
    launch(url, args) {
      const provider = `{name="mock",base_url="${url}/v1",wire_api="responses",env_key="MOCK_KEY"}`;
      const settings = [
        "model=mock",
        "model_provider=mock",
        `model_providers.mock=${provider}`,
        "analytics.enabled=false",
        "features.plugins=false",
        "sandbox_mode=workspace-write",
      ];
      const flags = settings.flatMap((setting) => ["--config", setting]);
      return { args: [...flags, "exec", ...args, PROMPT], env: { MOCK_KEY: "x" } };
    },
    events(step, id) {
      const patch = `*** Begin Patch\n*** Add File: ${step.write}\n+${step.text}\n*** End Patch`;
      const cmd = step.shell ?? `apply_patch <<'END'\n${patch}\nEND`;
      const call = { type: "function_call", call_id: id };
      const content = [{ type: "output_text", text: step.say }];
      const item = step.say
        ? { type: "message", role: "assistant", id, content }
        : step.tool
          ? { ...call, namespace: "mcp__lending_mind", name: step.tool, arguments: "{}" }
          : { ...call, name: "exec_command", arguments: JSON.stringify({ cmd, login: false }) };
      return [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id } },
      ];
    },
  },
  gemini: {
    launch(url, args) {
      saveInHome(".gemini/settings.json", {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        experimental: { worktrees: true },
      });
      return {
        args: ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", ...args, "-p", PROMPT],
        env: { GEMINI_API_KEY: "x", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
      };
    },
    events(step) {
      const functionCall = step.tool
        ? { name: `mcp_lending-mind_${step.tool}`, args: {} }
        : step.shell
          ? { name: "run_shell_command", args: { command: step.shell } }
          : { name: "write_file", args: { file_path: step.write, content: `${step.text}\n` } };
      const parts = [step.say ? { text: step.say } : { functionCall }];
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
    },
  },
  opencode: {
    launch(url, args) {
      const options = { baseURL: `${url}/v1`, apiKey: "x" };
      saveInHome(".config/opencode/opencode.json", {
        provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models: { mock: {} } } },
        autoupdate: false,
        snapshot: false,
      });
      return {
        args: ["run", "--model", "mock/mock", "--title", "Task", ...args, PROMPT],
        env: { OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" },
      };
    },
    events(step, id) {
      if (step.tool) return chat(step, id, `lending-mind_${step.tool}`, {});
      if (step.shell) return chat(step, id, "bash", { command: step.shell, description: "Run" });
      return chat(step, id, "write", { filePath: step.write, content: `${step.text}\n` });
    },
  },
  "copilot-cli": {
    launch(url, args) {
      saveInHome(".copilot/config.json", { trustedFolders: [dirname(homedir())] });
      return {
        args: ["--allow-all-tools", "--no-auto-update", ...args, "-p", PROMPT],
        env: { COPILOT_OFFLINE: "true", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "mock" },
      };
    },
    events(step, id) {
      if (step.tool) return chat(step, id, `lending-mind-${step.tool}`, {});
      if (step.shell) return chat(step, id, "bash", { command: step.shell, description: "Run" });
      return chat(step, id, "create", { path: resolve(step.write ?? ""), file_text: `${step.text}\n` });
    },
  },
};

/**
 * A step in OpenAI's chat completions: its words, or else a call of this tool.
 * @param {Step} step
 * @param {string} id
 * @param {string} name
 * @param {object} args
 */
function chat(step, id, name, args) {
  const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(args) } };
  const delta = { role: "assistant", ...(step.say ? { content: step.say } : { tool_calls: [call] }) };
  const chunk = { id, object: "chat.completion.chunk", created: 0, model: "mock" };
  return [
    { ...chunk, choices: [{ index: 0, delta }] },
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: step.say ? "stop" : "tool_calls" }] },
  ];
}

/**
 * @param {string} file
 * @param {object} settings
 */
function saveInHome(file, settings) {
  const path = join(homedir(), file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(settings));
}

const [name, program, script, ...extra] = process.argv.slice(2);
const host = HOSTS[name];
/** @type {Step[]} */
const steps = JSON.parse(script);
/** @type {string[]} */
const requests = [];

const model = createServer(async (request, response) => {
  const body = await text(request);
  const isTurn = /\/responses|:streamGenerateContent|\/chat\/completions/.test(request.url ?? "");
  if (request.method !== "POST" || !isTurn) return response.writeHead(404).end();
  const count = requests.push(body);
  if (count > MOST_REQUESTS) return response.writeHead(400).end();
  // Equal replies would trip a host's loop detector.
  const events = host.events(steps[count - 1] ?? { say: `Done (${count}).` }, `step${count}`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  return response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
});
await once(model.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (model.address());

const { args, env } = host.launch(`http://127.0.0.1:${port}`, extra);
const child = spawn(program, args, {
  env: { ...process.env, PWD: process.cwd(), ...env },
  stdio: ["ignore", "pipe", "pipe"],
  timeout: 300_000,
});
const [stdout, stderr, [code]] = await Promise.all([
  text(child.stdout),
  text(child.stderr),
  once(child, "exit"),
]);
model.close().closeAllConnections();
console.log(JSON.stringify({ code, stdout, stderr, requests }));
