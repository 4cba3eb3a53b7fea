// Extensions' commands. One may start many runs, and its turn lasts until it has ended.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { detached, tell, words } from "./channel.mjs";
import { setTrigger, split } from "./prompts.mjs";
import { signalChange, takeTrigger } from "./queue.mjs";
import { reportFailure, state, textOf } from "./state.mjs";

/** @typedef {{isAbandoned: boolean, onWait?: () => void}} Invocation */

export const commands = {
  /** @type {Set<Invocation>} */
  running: new Set(),
  /** How the turn's own command failed. @type {{name: string, cause: string} | undefined} */
  failure: undefined,
};
/** @type {AsyncLocalStorage<Invocation>} */
const invocation = new AsyncLocalStorage();

export function requireTurn() {
  if (invocation.getStore()?.isAbandoned) throw new Error("the turn of this command has ended");
}

/** Says that the calling code is about to wait for the agent. */
export const noteWaiting = () => invocation.getStore()?.onWait?.();

/** Handlers of a run's end may wait for the agent to be idle, which it never would be while they are awaited. They
 * then go on as a command does. @param {() => Promise<unknown>} handlers */
export async function unlessWaiting(handlers) {
  const waits = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  const own = { isAbandoned: false, onWait: waits.resolve };
  let hasEnded = false;
  const ended = invocation.run(own, handlers).finally(() => {
    hasEnded = true;
    commands.running.delete(own);
    signalChange();
  });
  await Promise.race([ended, waits.promise.then(() => setImmediate())]);
  if (!hasEnded) commands.running.add(own);
}

export function abandonCommands() {
  commands.running.forEach((it) => (it.isAbandoned = true));
  commands.running.clear();
}

/** Commands have no terminal to notify, so what they say is their answer, unless they start a run.
 * @param {unknown} text */
function say(text, level = "info") {
  const plain = stripVTControlCharacters(String(text));
  if (state.said) state.said.push({ text: plain, level });
  else tell("notify", { level, text: plain });
}

/** Without a UI, commands print what they have to say. */
export function capturePrinting() {
  const notify = (/** @type {string} */ text) => tell("notify", { level: "info", text });
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream);
    stream.write = (/** @type {any} */ chunk, /** @type {any[]} */ ...rest) => {
      const own = invocation.getStore();
      const text = own && commands.running.has(own) && stripVTControlCharacters(Buffer.from(chunk).toString());
      if (text && text.trim()) (stream === process.stdout ? say : notify)(text.trimEnd());
      return write(chunk, ...rest);
    };
  }
}

export function commandContext() {
  const context = state.runner.createCommandContext();
  return Object.defineProperty(context, "ui", { value: Object.create(context.ui, { notify: { value: say } }) });
}

/** @param {any} found @param {string} text @param {(cause: string) => void} onFailure */
function start(found, text, onFailure) {
  const own = { isAbandoned: false };
  commands.running.add(own);
  const work = async () => found.handler(text, commandContext());
  void detached(() => invocation.run(own, work))
    .catch((error) => own.isAbandoned || onFailure(words(error)))
    .finally(() => (commands.running.delete(own), signalChange()));
}

/** Starts the command that an extension sent, if `text` is one. @param {string} text */
export function startNested(text) {
  requireTurn();
  const [name, rest] = split(text);
  const found = state.runner.getCommand(name);
  if (found) start(found, rest, (cause) => reportFailure(found.sourceInfo.path, `failed in /${name}: ${cause}`));
  return Boolean(found);
}

/** Gives the first prompt that the command leads to, or else its answer; null if there is no such command.
 * @param {{name: string, text: string}} params */
export async function command({ name, text }) {
  const found = state.runner.getCommand(name);
  if (!found) return null;
  /** @type {NonNullable<typeof state.said>} */
  const said = (state.said = []);
  start(found, text, (cause) => (commands.failure = { name, cause }));
  const message = await takeTrigger();
  state.said = undefined;
  if (!message && !commands.failure) return { answer: said.map((it) => it.text).join("\n") };
  said.filter((it) => it.level).forEach((it) => tell("notify", it));
  if (commands.failure) throw new Error(commands.failure.cause);
  setTrigger(message);
  return { prompt: textOf(message.content), is_commanded: commands.running.size > 0 };
}
