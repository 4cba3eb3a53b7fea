// What the host knows. One process serves one session.
import { basename } from "node:path";
import { tell } from "./channel.mjs";

export const state = {
  /** pi's own package. @type {any} */
  pi: undefined,
  /** Where that package is. */
  folder: "",
  /** @type {any} */
  runner: undefined,
  /** As vis has them: a name and a path, which may be a package's. @type {{name: string, path: string}[]} */
  sources: [],
  /** The turn's model, tools, flags and session, from vis. @type {any} */
  situation: { tools: [], flags: {} },
  /** @type {any[]} */
  templates: [],
  /** @type {Map<string, any>} */
  providers: new Map(),
  /** Undefined until an extension chooses. @type {string[] | undefined} */
  activeTools: undefined,
  /** The system prompt as vis made it, and as handlers have changed it for this run. */
  ownSystem: "",
  system: "",
  isInTurn: false,
  /** From when a message starts a run until that has settled. */
  isBusy: false,
  /** Between `agent_start` and `agent_end`. */
  isRunning: false,
  abort: new AbortController(),
  /** What waits to be sent to the model. @type {{message: any, deliverAs: string, startsRun: boolean}[]} */
  queue: [],
  /** What a command has told its user, until it starts a run. @type {{text: string, level?: string}[] | undefined} */
  said: undefined,
  openDialogs: 0,
  isShuttingDown: false,
};

/** @param {string} root @param {string} path */
export const isWithin = (root, path) => path === root || path.startsWith(`${root}/`);

/** @param {string} path @param {string} what */
export function reportFailure(path, what) {
  tell("failure", { extension: state.sources.find((it) => isWithin(it.path, path))?.name ?? basename(path), what });
}

/** @param {string} type @param {object} [fields] */
export async function emit(type, fields) {
  if (state.runner.hasHandlers(type)) return state.runner.emit({ type, ...fields });
}

/** @param {any} content @returns {string} */
export const textOf = (content) =>
  typeof content === "string"
    ? content
    : (content ?? []).flatMap((/** @type {any} */ part) => (part.type === "text" ? [part.text] : [])).join("\n");

/** @param {any} content @returns {any[]} */
export const imagesOf = (content) => (Array.isArray(content) ? content.filter((part) => part.type === "image") : []);

/** @param {string} text */
export const warn = (text) => tell("notify", { level: "warning", text });
