// Installs the two programs of a release archive. Nothing is unpacked before its checksum has matched.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

export const SUFFIX = process.platform === "win32" ? ".exe" : "";

const PROGRAMS = [`lmp${SUFFIX}`, `lmp-mcp${SUFFIX}`];
/** Several times a release's size, so that a wrong address cannot fill the memory. */
const MAX_BYTES = 512 * 1024 * 1024;
const DOWNLOAD_MILLISECONDS = 10 * 60 * 1000;

/**
 * @param {string} source a file or a URL
 * @param {string | undefined} sha256
 * @param {string} folder
 * @returns {Promise<string>} the path of `lmp`
 */
export async function install(source, sha256, folder) {
  const location = /^(https?|file):\/\//i.test(source) ? new URL(source) : source;
  const expected = (sha256 ?? (await listedChecksum(location))).toLowerCase();
  if (!/^[0-9a-f]{64}$/.test(expected)) throw new Error("--sha256 takes 64 hexadecimal digits");
  const archive = await load(location, { pinned: sha256 !== undefined });
  const actual = createHash("sha256").update(archive).digest("hex");
  if (actual !== expected) {
    throw new Error(`the checksum of ${source} is ${actual}, not ${expected}. Nothing was installed; fetch it again.`);
  }

  mkdirSync(folder, { recursive: true });
  const staging = mkdtempSync(path.join(folder, ".create-lmp-"));
  try {
    unpack(archive, staging);
    for (const name of PROGRAMS) renameSync(path.join(staging, name), path.join(folder, name));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return path.join(folder, PROGRAMS[0]);
}

/** @param {string | URL} archive */
async function listedChecksum(archive) {
  const [name, list] =
    archive instanceof URL
      ? [decodeURIComponent(path.posix.basename(archive.pathname)), new URL("SHA256SUMS", archive)]
      : [path.basename(archive), path.join(path.dirname(archive), "SHA256SUMS")];
  const text = await load(list, { pinned: false }).catch((error) => {
    throw new Error(`${error.message}. Give the archive's checksum with --sha256.`);
  });
  for (const line of text.toString().split(/\r?\n/)) {
    const [, checksum, listed] = /^([0-9a-f]{64}) [ *](?:\.\/)?(.+)$/i.exec(line) ?? [];
    if (listed === name) return checksum;
  }
  throw new Error(`${list} does not list ${name}. Give the archive's checksum with --sha256.`);
}

/**
 * @param {string | URL} location
 * @param {{ pinned: boolean }} trust whether the user gave the checksum, so that the route does not matter
 * @returns {Promise<Buffer>}
 */
async function load(location, { pinned }) {
  try {
    if (!(location instanceof URL) || location.protocol === "file:") return readFileSync(location);
    if (!pinned) requireSafeRoute(location);
    const response = await fetch(location, { signal: AbortSignal.timeout(DOWNLOAD_MILLISECONDS) });
    if (!pinned) requireSafeRoute(new URL(response.url));
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    return await readAll(response.body);
  } catch (error) {
    const reason = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    throw new Error(`cannot read ${location}: ${reason instanceof Error ? reason.message : reason}`, { cause: error });
  }
}

/**
 * Whoever can alter an archive on its way can alter the checksums that travel with it.
 * @param {URL} url
 */
function requireSafeRoute(url) {
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  if (url.protocol !== "https:" && !local) throw new Error("a checksum sent over plain HTTP proves nothing");
}

/** @param {ReadableStream<Uint8Array>} body */
async function readAll(body) {
  const reader = body.getReader();
  const chunks = [];
  for (let length = 0, next; !(next = await reader.read()).done; chunks.push(next.value)) {
    length += next.value.length;
    if (length > MAX_BYTES) {
      await reader.cancel();
      throw new Error(`it is larger than ${MAX_BYTES} bytes`);
    }
  }
  return Buffer.concat(chunks);
}

/**
 * `tar` only prints members, so the archive has no say in where anything is written.
 * @param {Buffer} archive
 * @param {string} staging
 */
function unpack(archive, staging) {
  const file = "release.tar.gz";
  writeFileSync(path.join(staging, file), archive);
  /** @param {string[]} args */
  const tar = (...args) => {
    const { error, status, stdout, stderr } = spawnSync("tar", args, { cwd: staging, maxBuffer: MAX_BYTES });
    if (status !== 0) throw new Error(`tar cannot read the archive: ${error?.message ?? stderr.toString().trim()}`);
    return stdout;
  };
  const members = tar("-tzf", file).toString().split(/\r?\n/);
  for (const name of PROGRAMS) {
    const member = members.find((entry) => /^(?:\.\/)?lmp-[^/]+\/([^/]+)$/.exec(entry)?.[1] === name);
    const bytes = member && tar("-xzOf", file, member);
    if (!bytes?.length) throw new Error(`the archive has no ${name}; is it a release for this system?`);
    writeFileSync(path.join(staging, name), bytes, { mode: 0o755 });
  }
  const { error, status } = spawnSync(path.join(staging, PROGRAMS[0]), ["--version"]);
  if (status !== 0) {
    throw new Error(`its lmp does not run here (${error?.message ?? `exit ${status}`}); is it for another system?`);
  }
}
