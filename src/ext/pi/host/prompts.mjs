// From what was typed or sent to what the model is asked: the `input` event and prompt templates.
import { filesOfTurn } from "./additions.mjs";
import { promptMessage, textContent } from "./mirror.mjs";
import { takeTrigger, takeWaking } from "./queue.mjs";
import { discoveredSkills } from "./session.mjs";
import { imagesOf, state, textOf } from "./state.mjs";
import { takeToolset } from "./tools.mjs";

/** The message that an extension sent, if that is the turn's prompt. @type {any} */
let trigger;
/** The images of the turn's own files. @type {any[]} */
let ownImages = [];
/** The prompt as `input` has left it. @type {any} */
let prepared;

/** @param {any} message */
export const setTrigger = (message) => void (trigger = message);

/** @param {string} text */
export const split = (text) => /^\/(\S+)\s*([^]*)$/.exec(text)?.slice(1) ?? [];

/** Fills in `$1`, `$@`, `$ARGUMENTS`, `${1:-default}` and `${@:2:3}`. @param {string} text */
export function expand(text) {
  const [name, rest] = split(text);
  const template = state.templates.find((it) => it.name === name);
  if (!template) return text;
  const given = (rest.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  /** @param {string} key */
  const value = (key) => (/^\d/.test(key) ? (given[Number(key) - 1] ?? "") : given.join(" "));
  const places = /\$\{(\d+|@|ARGUMENTS):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}|\$(\d+|@|ARGUMENTS)/g;
  return template.content.replace(places, (/** @type {string[]} */ ...[, key, fallback, from, count, plain]) => {
    if (from)
      return given
        .slice(Math.max(Number(from) - 1, 0))
        .slice(0, count ? Number(count) : undefined)
        .join(" ");
    return key ? value(key) || fallback : value(plain);
  });
}

/** @param {any} message @param {string} text @param {any[]} images */
const withContent = (message, text, images) => ({ ...message, content: [...textContent(text), ...images] });

/** Gives the message as the handlers leave it; undefined if one has dealt with it.
 * @param {any} message @param {string} source */
async function offer(message, source) {
  if (message.role !== "user" || !state.runner.hasHandlers("input")) return message;
  const images = imagesOf(message.content);
  const result = await state.runner.emitInput(textOf(message.content), images.length ? images : undefined, source);
  if (result.action === "transform") return withContent(message, result.text, result.images ?? images);
  if (result.action !== "handled") return message;
  state.isBusy = false;
}

/** The next message of an extension's that starts a run, once the handlers have seen it. */
export async function nextPrompt() {
  for (let message; (message = await takeTrigger());) {
    const changed = await offer(message, "extension");
    if (changed) return changed;
  }
}

/** @param {any} turn */
async function imagesOfTurn(turn) {
  const isImage = (/** @type {any} */ file) => file?.media_type.startsWith("image/");
  if (!turn.attachments.some((/** @type {any} */ it) => it.kind === "image")) return [];
  const files = (await filesOfTurn(turn.turn_id)).filter(isImage);
  return files.map((it) => ({ type: "image", data: it.base64, mimeType: it.media_type }));
}

/** @param {string} text */
async function prepare(text) {
  const turn = state.situation.turns.at(-1);
  const sent = trigger ?? (turn.client_id === "extension" ? takeWaking() : undefined);
  trigger = undefined;
  ownImages = await imagesOfTurn(turn);
  const given = withContent(sent ?? { role: "user" }, text, [...ownImages, ...imagesOf(sent?.content)]);
  const message = await offer(given, sent ? "extension" : "interactive");
  if (!message) return nextPrompt();
  if (sent || state.situation.is_literal) return message;
  return withContent(message, expand(textOf(message.content)), imagesOf(message.content));
}

/** @param {{text: string | null}} params The text is null in mid-turn. */
export async function input({ text }) {
  prepared = text === null ? undefined : await prepare(text);
  return {
    prompt: prepared && textOf(prepared.content),
    is_handled: text !== null && !prepared,
    instructions: discoveredSkills,
    toolset: takeToolset(true),
  };
}

/** The turn's first message, whole and as the session keeps it. `dropsFiles` is true if a handler has taken an image
 * away. @param {string} text The prompt, which other extensions may have changed since. */
export function takePrompt(text) {
  const [source, images] = [prepared ?? { role: "user" }, imagesOf(prepared?.content)];
  prepared = undefined;
  /** @param {any[]} all @param {any} image */
  const has = (all, image) => all.some((it) => it.data === image.data);
  const dropsFiles = ownImages.some((it) => !has(images, it));
  const added = dropsFiles ? images : images.filter((it) => !has(ownImages, it));
  const stored = promptMessage(text, state.situation.turns.at(-1));
  return {
    message: withContent({ ...source, timestamp: stored.timestamp }, text, images),
    kept: withContent({ ...stored, ...source, ...(dropsFiles && { dropsImages: true }) }, text, added),
    isPlain: source.role === "user" && !added.length && !dropsFiles,
    dropsFiles,
  };
}
