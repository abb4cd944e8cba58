#!/usr/bin/env node
// Finds or installs the native runtime, then hands over to `lmp init`.

import { spawnSync } from "node:child_process";
import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

import { SUFFIX, install } from "./release.js";

const USAGE = `Usage: create-lmp [DIR] [OPTIONS] [OPTIONS OF lmp init]

Finds lmp (LMP_BIN, PATH, the install folder, its own npm package), or installs it, and runs \`lmp init\` in DIR.

  --archive FILE|URL   Install this release archive first
  --sha256 HEX         Its checksum [default: from the SHA256SUMS beside it]
  --install-dir DIR    [default: $LMP_HOME/bin, else ~/.local/bin or %LOCALAPPDATA%\\lmp\\bin]`;

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (error) {
  console.error(`create-lmp: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
}

/**
 * @param {string[]} argv
 * @returns {Promise<number>} the exit code
 */
async function main(argv) {
  if (argv.includes("--help") || argv.includes("-h")) {
    console.log(USAGE);
    return 0;
  }
  const { project, options, initArgs } = parse(argv);
  const folder = path.resolve(options.get("--install-dir") ?? installFolder());
  const archive = options.get("--archive");
  if (archive === undefined && options.has("--sha256")) throw new Error("--sha256 needs --archive");

  const lmp = archive === undefined ? find(folder) : await install(archive, options.get("--sha256"), folder);
  if (archive !== undefined) {
    const advice = searchPath().includes(folder) ? "" : `; add ${folder} to PATH`;
    console.error(`create-lmp: installed ${lmp}${advice}`);
  }
  if (project !== undefined) mkdirSync(project, { recursive: true });
  const workspace = project === undefined ? [] : ["--workspace", project];
  const { error, status, signal } = spawnSync(lmp, ["init", ...workspace, ...initArgs], { stdio: "inherit" });
  if (error) throw new Error(`cannot start ${lmp}: ${error.message}`);
  return signal === null ? (status ?? 1) : 128 + os.constants.signals[signal];
}

/**
 * Takes out our own options, and leaves the rest to `lmp init`.
 * @param {string[]} argv
 */
function parse(argv) {
  const rest = argv.filter((word) => word !== "--");
  const project = rest[0]?.startsWith("-") ? undefined : rest.shift();
  /** @type {Map<string, string>} */
  const options = new Map();
  const initArgs = [];
  for (let word; (word = rest.shift()) !== undefined; ) {
    const [, name, inline] = /^(--archive|--sha256|--install-dir)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      initArgs.push(word);
      continue;
    }
    const value = inline ?? rest.shift();
    if (!value) throw new Error(`${name} needs a value\n\n${USAGE}`);
    options.set(name, value);
  }
  return { project, options, initArgs };
}

/** @param {string} installed the install folder */
function find(installed) {
  if (process.env.LMP_BIN) return process.env.LMP_BIN;
  const found = [...searchPath(), installed, ...packaged()].map((folder) => path.join(folder, `lmp${SUFFIX}`)).find(isProgram);
  if (!found) throw new Error("lmp was not found. Install a release with --archive FILE|URL, or set LMP_BIN.");
  return found;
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

function searchPath() {
  return (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
}

function installFolder() {
  const { LMP_HOME, LOCALAPPDATA } = process.env;
  if (LMP_HOME) return path.join(LMP_HOME, "bin");
  if (process.platform === "win32" && LOCALAPPDATA) return path.join(LOCALAPPDATA, "lmp", "bin");
  return path.join(os.homedir(), ".local", "bin");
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
