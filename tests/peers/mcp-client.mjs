// Walks the whole correction loop with the official TypeScript client, in the current folder's project.
//   mcp-client.mjs v1|handshake|discover PROGRAM|URL

import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [era, target] = process.argv.slice(2);
const client = await connect();

assert.equal(client.getServerVersion()?.name, "lending-mind-mcp");
assert.match(client.getInstructions() ?? "", /enforce_architectural_axioms/);
assert.equal((await client.listTools()).tools.length, 10);

const { minds } = await call("lmp_list_minds", {});
assert.equal(minds[0].id, "baseline");
assert.equal((await call("lmp_verify_mind", { packagePath: minds[0].packagePath })).signatureStatus, "verified");
assert.match((await call("lmp_get_instructions", { paths: ["app.js"] })).text, /security\.eval/);

writeFileSync("app.js", "export const run = (code) => eval(code);\n");
const failed = await call("enforce_architectural_axioms", {});
assert.equal(failed.state, "needs_revision");
assert.deepEqual([failed.findings[0].ruleId, failed.findings[0].line], ["security.eval", 1]);

writeFileSync("app.js", "export const run = (code) => JSON.parse(code);\n");
const passed = await call("lmp_evaluate_workspace", { changedOnly: true });
assert.equal(passed.state, "pass");

const status = await call("lmp_get_loop_status", { artifactPath: passed.artifactPath });
assert.deepEqual([status.state, status.action, status.attempt, status.fixed], ["pass", "finish", 2, 1]);

const { resources } = await client.listResources();
assert.ok((await client.readResource({ uri: resources[0].uri })).contents.length);
assert.ok((await client.getPrompt({ name: "follow_mind" })).messages.length);

appendFileSync(`${minds[0].packagePath}/guidance.md`, "Anything goes.\n");
assert.equal((await call("lmp_verify_mind", { packagePath: minds[0].packagePath })).signatureStatus, "invalid");
assert.equal((await call("lmp_evaluate_workspace", {})).state, "blocked");

assert.match(await refusal("lmp_evaluate_workspace", { workspace: "no/such/folder" }), /does not exist/);
assert.match(await refusal("lmp_evaluate_workspace", { workspace: ".." }), /outside the root/);

console.log(client instanceof Client ? client.getNegotiatedProtocolVersion() : "v1");
await client.close();

async function connect() {
  const info = { name: "peer", version: "1" };
  const url = target.startsWith("http") ? new URL(target) : undefined;
  const http = { requestInit: { headers: { Authorization: `Bearer ${process.env.LMP_MCP_BEARER_TOKEN}` } } };
  const stdio = { command: target, env: { LMP_HOME: process.env.LMP_HOME ?? "" } };
  if (era === "v1") {
    const older = new ClientV1(info);
    await older.connect(url ? new HttpV1(url, http) : new StdioV1(stdio));
    return older;
  }
  const current = new Client(info, era === "discover" ? { versionNegotiation: { mode: "auto" } } : {});
  await current.connect(url ? new StreamableHTTPClientTransport(url, http) : new StdioClientTransport(stdio));
  return current;
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Promise<any>} the structured content, whose shape is what is being tested
 */
async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  return result.structuredContent;
}

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
async function refusal(name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(result.isError, JSON.stringify(result));
  return JSON.stringify(result.content);
}
