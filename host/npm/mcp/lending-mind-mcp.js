#!/usr/bin/env node
// Starts the native server and then stays out of its way: the streams are the server's own.

import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

/** @type {NodeJS.Signals[]} */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const NOT_FOUND = 127;

const [program, ...args] = serverCommand();
const server = spawn(program, [...args, ...process.argv.slice(2)], { stdio: "inherit" });

for (const signal of SIGNALS) process.on(signal, () => server.kill(signal));

server.on("error", (error) => fail(`cannot start ${program}: ${error.message}`));
server.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  // Die as the server did. The exit code stands in where Node ignores the signal.
  process.exitCode = 128 + os.constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});

/** @returns {string[]} */
function serverCommand() {
  if (process.env.LMP_MCP_BIN) return [process.env.LMP_MCP_BIN];
  // A relative entry would let the project being judged supply its own judge.
  const folders = [...packaged(), ...(process.env.PATH ?? "").split(path.delimiter), installFolder()].filter(path.isAbsolute);
  const suffix = process.platform === "win32" ? ".exe" : "";
  for (const [name, ...args] of [["lmp-mcp"], ["lmp", "mcp"]]) {
    const found = folders.map((folder) => path.join(folder, name + suffix)).find(isProgram);
    if (found) return [found, ...args];
  }
  return fail("lmp-mcp was not found");
}

/** The folder of the programs that npm installed beside this package, if it did. */
function packaged() {
  try {
    const name = `@lending-mind/lmp-${process.platform}-${process.arch}/package.json`;
    return [path.dirname(createRequire(import.meta.url).resolve(name))];
  } catch {
    return [];
  }
}

/** Where `create-lmp` installs. */
function installFolder() {
  const { LMP_HOME, LOCALAPPDATA, HOME } = process.env;
  if (LMP_HOME) return path.resolve(LMP_HOME, "bin");
  if (process.platform === "win32") return path.join(LOCALAPPDATA ?? "", "lmp", "bin");
  return path.join(HOME ?? "", ".local", "bin");
}

/** @param {string} file */
function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string} cause
 * @returns {never}
 */
function fail(cause) {
  console.error(`lending-mind-mcp: ${cause}. Install LMP, or set LMP_MCP_BIN to the path of lmp-mcp.`);
  process.exit(NOT_FOUND);
}
