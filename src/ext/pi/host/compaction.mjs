// `ctx.compact`, with pi's own summaries. It takes place between two steps.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { words } from "./channel.mjs";
import { currentModel } from "./models.mjs";
import { signalChange } from "./queue.mjs";
import { emit, state, warn } from "./state.mjs";

/** The options of each call that has not ended. @type {any[]} */
const asked = [];
/** @type {Promise<void> | undefined} */
let work;

export const isCompacting = () => asked.length > 0;

/** What pi's summarizers take to ask the turn's model. */
export function summarizer() {
  const [model, { modelRegistry }] = [currentModel(), state.runner];
  if (!model || !state.isInTurn) throw new Error("a model answers an extension only while a turn runs");
  return { model, signal: state.abort.signal, streamFn: modelRegistry.streamSimple.bind(modelRegistry) };
}

/** @param {any} [options] */
export function compact(options = {}) {
  asked.push(options);
  signalChange();
  if (!state.isInTurn) void compactIfAsked();
}

export async function compactIfAsked() {
  if (asked.length) await (work ??= compactAll().finally(() => (work = undefined)));
}

async function compactAll() {
  while (asked.length) {
    const { customInstructions, onComplete, onError } = asked[0];
    const result = await compactNow(customInstructions).catch((error) => new Error(words(error)));
    asked.shift();
    if (!(result instanceof Error)) queueMicrotask(() => onComplete?.(result));
    else {
      const about = { reason: "manual", errorMessage: result.message, aborted: false, willRetry: false };
      await emit("session_compact_failed", about);
      queueMicrotask(() => (onError ? onError(result) : warn(`An extension could not compact: ${result.message}`)));
    }
  }
}

/** @param {string | undefined} customInstructions */
async function compactNow(customInstructions) {
  // pi's bundle does not export this.
  const { prepareCompaction } = await import(pathToFileURL(join(state.folder, "dist/core/compaction/index.js")).href);
  const [mirror, settings] = [state.runner.sessionManager, state.pi.DEFAULT_COMPACTION_SETTINGS];
  const branchEntries = mirror.getBranch();
  // pi has a setting for how much is kept. With none here, a short session keeps only its last message.
  const preparation =
    prepareCompaction(branchEntries, settings) ??
    prepareCompaction(branchEntries, { ...settings, keepRecentTokens: 1 });
  if (!preparation) throw new Error("Nothing to compact");
  const about = { reason: "manual", willRetry: false };
  const { signal } = state.abort;
  const wanted = await emit("session_before_compact", {
    preparation,
    branchEntries,
    customInstructions,
    signal,
    ...about,
  });
  if (wanted?.cancel) throw new Error("Compaction cancelled");
  let result = wanted?.compaction;
  const fromExtension = Boolean(result);
  if (!fromExtension) {
    const { model, streamFn } = summarizer();
    result = await state.pi.compact(
      preparation,
      model,
      undefined,
      undefined,
      customInstructions,
      signal,
      undefined,
      streamFn,
    );
  }
  const { summary, firstKeptEntryId, tokensBefore, details, usage } = result;
  const id = mirror.appendCompaction(summary, firstKeptEntryId, tokensBefore, details, fromExtension, usage);
  await emit("session_compact", { compactionEntry: mirror.getEntry(id), fromExtension, ...about });
  return result;
}
