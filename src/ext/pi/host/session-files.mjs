// pi's file of a session, for extensions that ask for it. It is a copy that lasts as long as the host.
import { appendFileSync, mkdtempSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @type {string | undefined} */
let folder;
/** By session manager. @type {WeakMap<object, string>} */
const written = new WeakMap();
/** @type {Set<string>} */
const files = new Set();

/** @param {object} entry */
const line = (entry) => `${JSON.stringify(entry)}\n`;

/** @param {any} mirror */
export function fileOf(mirror) {
  folder ??= mkdtempSync(join(tmpdir(), "vis-pi-"));
  const file = join(folder, `${encodeURIComponent(mirror.getSessionId())}.jsonl`);
  if (!written.has(mirror)) writeFileSync(file, [mirror.getHeader(), ...mirror.getEntries()].map(line).join(""));
  written.set(mirror, file);
  files.add(file);
  return file;
}

/** @param {object} mirror @param {object} entry */
export function appendToFile(mirror, entry) {
  const file = written.get(mirror);
  if (file) appendFileSync(file, line(entry));
}

process.on("exit", () => {
  files.forEach((file) => rmSync(file, { force: true }));
  try {
    if (folder) rmdirSync(folder);
  } catch {
    // What extensions have put beside the files is theirs.
  }
});
