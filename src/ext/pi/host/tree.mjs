// A command's moves to another session or branch. All of them stay within vis's session, and its turn.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { ask, detached } from "./channel.mjs";
import { commandContext } from "./commands.mjs";
import { summarizer } from "./compaction.mjs";
import { instantiate } from "./loading.mjs";
import { moveTo, sessionKey } from "./mirror.mjs";
import { sendMessage, sendUserMessage, waitForIdle } from "./queue.mjs";
import { startSession } from "./session.mjs";
import { emit, state, textOf } from "./state.mjs";

/** As in pi, the extensions start anew, and their old `pi` and `ctx` throw.
 * @param {string} reason @param {object} session What `moveTo` needs. @param {any} [options] */
async function replaceSession(reason, session, { setup, withSession } = {}) {
  await detached(() => ask("check_code", {}));
  const previousSessionFile = state.runner.sessionManager.getSessionFile();
  await emit("session_shutdown", { reason });
  moveTo({ type: "vis_session", ...session });
  state.runner.invalidate();
  state.activeTools = undefined;
  await instantiate(state.runner.cwd);
  await setup?.(state.runner.sessionManager);
  await startSession({ reason, previousSessionFile });
  /** @param {(content: any, options: any) => void} send */
  const andWait = (send) => async (/** @type {any} */ content, /** @type {any} */ options) => {
    send(content, options);
    if (!state.isBusy) await waitForIdle();
  };
  const senders = { sendMessage: andWait(sendMessage), sendUserMessage: andWait(sendUserMessage) };
  await withSession?.(Object.assign(commandContext(), senders));
  return { cancelled: false };
}

/** @param {string} event @param {object} fields */
async function isCancelled(event, fields) {
  await waitForIdle();
  return Boolean((await emit(event, fields))?.cancel);
}

/** @param {any} [options] */
export async function newSession(options) {
  if (await isCancelled("session_before_switch", { reason: "new" })) return { cancelled: true };
  return replaceSession("new", { id: randomUUID(), parentSession: options?.parentSession }, options);
}

/** @param {string} entryId @param {any} [options] */
export async function fork(entryId, options) {
  const position = options?.position ?? "before";
  if (await isCancelled("session_before_fork", { entryId, position })) return { cancelled: true };
  const entry = state.runner.sessionManager.getEntry(entryId);
  if (!entry || (position !== "at" && entry.message?.role !== "user")) throw new Error("Invalid entry ID for forking");
  const branch = position === "at" ? entry.id : entry.parentId;
  const outcome = await replaceSession("fork", { id: randomUUID(), branch }, options);
  return position === "at" ? outcome : { ...outcome, selectedText: textOf(entry.message.content) };
}

/** The branch that a file of pi's ends on. @param {string} path */
function readSession(path) {
  const { parseSessionEntries, migrateSessionEntries, SessionManager } = state.pi;
  const all = parseSessionEntries(readFileSync(resolve(path), "utf8"));
  if (all[0]?.type !== "session") throw new Error(`${path} is no session file of pi's`);
  migrateSessionEntries(all);
  const entries = SessionManager.inMemory(state.runner.cwd, undefined, all).getBranch();
  // A turn that the file names is one of another session.
  for (const entry of entries) delete entry.message?.filesOfTurn;
  return { id: randomUUID(), entries };
}

/** @param {string} path @param {any} [options] */
export async function switchSession(path, options) {
  if (await isCancelled("session_before_switch", { reason: "resume", targetSessionFile: path }))
    return { cancelled: true };
  // The file that an earlier turn was given is gone, but its name is the session's id.
  const id = sessionKey(basename(path, ".jsonl"));
  return replaceSession("resume", id === undefined ? readSession(path) : { id }, options);
}

/** @param {string} targetId @param {any} [options] */
export async function navigateTree(targetId, { summarize = false, ...options } = {}) {
  await waitForIdle();
  const mirror = state.runner.sessionManager;
  const [oldLeafId, target] = [mirror.getLeafId(), mirror.getEntry(targetId)];
  if (!target) throw new Error(`Entry ${targetId} not found`);
  // Going to a prompt leaves the session ready for it to be asked again.
  const isPrompt = target.type === "custom_message" || target.message?.role === "user";
  const leafId = isPrompt ? target.parentId : targetId;
  if (leafId === oldLeafId) return { cancelled: false };
  const { entries, commonAncestorId } = state.pi.collectEntriesForBranchSummary(mirror, oldLeafId, leafId);
  const about = { targetId, oldLeafId, commonAncestorId, entriesToSummarize: entries, userWantsSummary: summarize };
  const wanted = await emit("session_before_tree", {
    preparation: { ...about, ...options },
    signal: state.abort.signal,
  });
  if (wanted?.cancel) return { cancelled: true };
  const { label, customInstructions, replaceInstructions } = { ...options, ...wanted };
  let made = summarize ? wanted?.summary : undefined;
  const fromExtension = Boolean(made);
  if (summarize && !made && entries.length) {
    made = await state.pi.generateBranchSummary(entries, { ...summarizer(), customInstructions, replaceInstructions });
    if (made.aborted) return { cancelled: true, aborted: true };
    if (made.error) throw new Error(made.error);
  }
  moveTo({ type: "vis_leaf", id: leafId });
  const summaryId = made?.summary && mirror.branchWithSummary(leafId, made.summary, made.details, fromExtension);
  if (label) mirror.appendLabelChange(summaryId || targetId, label);
  const summaryEntry = summaryId ? mirror.getEntry(summaryId) : undefined;
  await emit("session_tree", { newLeafId: mirror.getLeafId(), oldLeafId, summaryEntry, fromExtension });
  const editorText = isPrompt ? textOf(target.content ?? target.message.content) : undefined;
  return { cancelled: false, editorText, summaryEntry };
}
