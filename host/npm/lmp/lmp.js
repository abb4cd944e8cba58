#!/usr/bin/env node
// Hands over to the native program that npm installed for this platform.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import os from "node:os";

const NOT_FOUND = 127;
const name = `@lending-mind/lmp-${process.platform}-${process.arch}`;

try {
  const program = createRequire(import.meta.url).resolve(`${name}/lmp${process.platform === "win32" ? ".exe" : ""}`);
  const args = process.argv.slice(2);
  // Where Node can be replaced, signals and streams are the program's own.
  if (process.platform !== "win32") process.execve?.(program, [program, ...args], process.env);
  const { error, status, signal } = spawnSync(program, args, { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = signal === null ? (status ?? 1) : 128 + os.constants.signals[signal];
} catch (error) {
  const cause = error instanceof Error ? error.message.split("\n")[0] : error;
  console.error(`lmp: ${cause}. Install ${name}, or install again without --omit=optional.`);
  process.exitCode = NOT_FOUND;
}
