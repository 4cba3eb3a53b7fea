// The messages that extensions send, and the wait for one that starts a run.
import { setImmediate } from "node:timers/promises";
import { ask, detached, tell, words } from "./channel.mjs";
import { commands, noteWaiting, requireTurn, startNested } from "./commands.mjs";
import { compactIfAsked, isCompacting } from "./compaction.mjs";
import { addMessage, textContent } from "./mirror.mjs";
import { expand } from "./prompts.mjs";
import { imagesOf, state, textOf, warn } from "./state.mjs";

const HEARTBEAT_MS = 200;

/** Settled when a run may start or a command has ended. @type {PromiseWithResolvers<void>} */
let change = Promise.withResolvers();
/** @type {PromiseWithResolvers<void>[]} */
const idleWaiters = [];
/** The message for which vis has been asked to start a turn. @type {any} */
let waking;

export function signalChange() {
  change.resolve();
  change = Promise.withResolvers();
}

export const isIdle = () => !state.isBusy && !waking && !isCompacting() && !state.queue.some((it) => it.startsRun);

export async function waitForIdle() {
  requireTurn();
  if (isIdle()) return;
  const waiter = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  idleWaiters.push(waiter);
  noteWaiting();
  await waiter.promise;
  requireTurn();
}

const releaseWaiters = () => idleWaiters.splice(0).forEach((it) => it.resolve());

/** @param {any} message @param {string} deliverAs @param {boolean} startsRun */
function enqueue(message, deliverAs, startsRun) {
  requireTurn();
  state.queue.push({ message, deliverAs, startsRun });
  signalChange();
  wakeIfWanted();
}

/** @param {any} content */
function checkImages(content) {
  if (imagesOf(content).some((it) => typeof it.data !== "string" || typeof it.mimeType !== "string"))
    throw new Error("an image needs `data`, in base64, and `mimeType`");
}

/** @param {any} message @param {any} [options] */
export function sendMessage(message, { deliverAs = "steer", triggerTurn } = {}) {
  const custom = { role: "custom", content: [], display: true, ...message, timestamp: Date.now() };
  checkImages(custom.content);
  if (deliverAs === "nextTurn") enqueue(custom, deliverAs, false);
  else if (triggerTurn) enqueue(custom, deliverAs, true);
  else if (state.isBusy) enqueue(custom, triggerTurn === false ? "quiet" : deliverAs, false);
  else {
    addMessage(custom);
    if (custom.display) state.said?.push({ text: textOf(custom.content) });
  }
}

/** @param {any} content @param {any} [options] */
export function sendUserMessage(content, { deliverAs = "steer", expandPromptTemplates: expands = false } = {}) {
  checkImages(content);
  const text = textOf(content);
  if (expands && startNested(text)) return;
  const parts = [...textContent(expands ? expand(text) : text), ...imagesOf(content)];
  enqueue({ role: "user", content: parts, timestamp: Date.now() }, deliverAs, true);
}

function takeQueued() {
  const place = state.queue.findIndex((it) => it.startsRun);
  return place < 0 ? undefined : state.queue.splice(place, 1)[0].message;
}

/** Lets commands work until a message starts a run, and gives that. Undefined once none is at work. */
export async function takeTrigger() {
  // A command's dialog belongs to no request, so vis does not know to stop its clock.
  const heartbeat = setInterval(() => state.openDialogs && tell("waiting", {}), HEARTBEAT_MS);
  try {
    for (;;) {
      const changed = change.promise;
      await compactIfAsked();
      if (commands.failure) return undefined;
      const message = takeQueued();
      if (message) return ((state.isBusy = true), message);
      releaseWaiters();
      await setImmediate();
      if (state.queue.some((it) => it.startsRun) || isCompacting() || idleWaiters.length) continue;
      if (!commands.running.size) return undefined;
      await changed;
    }
  } finally {
    clearInterval(heartbeat);
  }
}

/** Outside a turn, a message that starts a run needs vis to start one. */
export function wakeIfWanted() {
  const message = state.isInTurn || waking ? undefined : takeQueued();
  if (!message) return;
  waking = message;
  const prompt = textOf(message.content).trim() || "(a message from an extension)";
  detached(() => ask("start_turn", { prompt })).catch((error) => {
    waking = undefined;
    state.queue.push({ message, deliverAs: "nextTurn", startsRun: false });
    warn(`A message that an extension sent outside a turn started no run: ${words(error)}`);
    releaseWaiters();
  });
}

/** The message that the turn was started for. */
export function takeWaking() {
  const message = waking;
  waking = undefined;
  return message;
}

/** A turn that failed or was cancelled must not go on in another. */
export function dropTriggers() {
  waking = undefined;
  state.queue = state.queue.filter((it) => !it.startsRun);
  releaseWaiters();
  signalChange();
}
