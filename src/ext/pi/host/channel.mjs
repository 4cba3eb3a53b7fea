// JSON lines to and from vis on descriptor 3, where nothing that an extension prints can reach.
import { AsyncLocalStorage } from "node:async_hooks";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

/** @typedef {(params: any, signal: AbortSignal) => unknown} Handler */

const socket = new Socket({ fd: 3 });
/** The request of vis's that the running code serves. @type {AsyncLocalStorage<number>} */
const serving = new AsyncLocalStorage();
/** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
const asked = new Map();
/** @type {Map<number, AbortController>} */
const running = new Map();
let lastId = 0;

/** @param {unknown} error */
export const words = (error) => (error instanceof Error ? error.message : String(error));

/** Rust's strings cannot hold half a surrogate pair. @param {string} _ @param {unknown} value */
const portable = (_, value) =>
  typeof value === "string" ? value.toWellFormed() : typeof value === "bigint" ? String(value) : value;

/** @param {object} frame */
const send = (frame) => socket.write(`${JSON.stringify(frame, portable)}\n`);

/** @param {string} method @param {object} params */
export function tell(method, params) {
  send({ method, params, parent: serving.getStore() });
}

/** @param {string} method @param {object} params @returns {Promise<any>} */
export function ask(method, params) {
  const id = ++lastId;
  send({ id, method, params, parent: serving.getStore() });
  return new Promise((resolve, reject) => asked.set(id, { resolve, reject }));
}

/** For work that outlasts the request that began it. @template T @param {() => T} work */
export const detached = (work) => serving.exit(work);

/** @param {number} id @param {Handler} handler @param {unknown} params @param {Promise<unknown>} earlier */
async function answer(id, handler, params, earlier) {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    await earlier;
    send({ id, result: (await handler(params, controller.signal)) ?? null });
  } catch (error) {
    send({ id, error: words(error) });
  }
  running.delete(id);
}

/** Notifications are handled one by one, and before any later request. @param {Record<string, Handler>} handlers */
export function serve(handlers) {
  /** @type {Promise<unknown>} */
  let notified = Promise.resolve();
  const lines = createInterface({ input: socket });
  lines.on("close", () => process.exit(0)).on("error", () => process.exit(0));
  lines.on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === undefined) {
      if (error === undefined) asked.get(id)?.resolve(result);
      else asked.get(id)?.reject(new Error(error));
      asked.delete(id);
    } else if (method === "cancel") {
      running.get(params.id)?.abort();
    } else if (id === undefined) {
      notified = notified.then(() => handlers[method](params, AbortSignal.abort())).catch(() => {});
    } else {
      serving.run(id, answer, id, handlers[method], params, notified);
    }
  });
}
