// `ctx.ui` at a terminal. A dialog is one of vis's forms, and a status or a widget is a live view.
import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { ask, detached, tell } from "./channel.mjs";
import { state } from "./state.mjs";

const SLOT_WIDTH = 80;
const WITHOUT_EFFECT =
  `setWorkingMessage setWorkingVisible setWorkingIndicator setHiddenThinkingLabel setFooter setHeader
  setTitle custom pasteToEditor setEditorText addAutocompleteProvider setEditorComponent setToolsExpanded`.split(/\s+/);

/** @type {Map<string, {view: any, component: any}>} */
const slots = new Map();
/** @type {Set<(data: string) => any>} */
const inputHandlers = new Set();

/** @param {string} type @param {string} kind @param {string} id @param {object} fields */
const show = (type, kind, id, fields) =>
  ask("show_view", { event: { type: `view.${type}`, kind, view_id: id, ...fields } });

/** Undefined if the person backs out. @param {string} title @param {object} field @param {any} [options] */
async function dialog(title, field, options) {
  // The chat waits for a shutdown, and reads no answer meanwhile.
  if (state.isShuttingDown && state.situation.keeps_hosts) return undefined;
  state.openDialogs++;
  return showForm(title, field, options).finally(() => state.openDialogs--);
}

/** @param {string} title @param {object} field @param {any} [options] */
async function showForm(title, field, options) {
  const id = randomUUID();
  const nodes = [{ id: "value", name: "value", label: title, is_required: false, ...field }];
  await show("open", "input", id, { view: { id, title, nodes, created_at: Date.now() } });
  const close = (/** @type {string} */ reason) => show("close", "input", id, { result: { reason } });
  options?.signal?.addEventListener("abort", () => close("cancelled"));
  const action = await ask("next_action", { view_id: id, timeout_ms: options?.timeout });
  await ask("answer_action", { view_id: id, reply: { is_accepted: true } });
  await close(action?.action === "submit" ? "submitted" : "cancelled");
  return action?.action === "submit" ? (action.values?.value ?? "") : undefined;
}

/** Answers for a slot until its view closes. @param {{view: any, component: any}} slot */
async function attend(slot) {
  const { id } = slot.view;
  await show("open", "live", id, { view: slot.view });
  for (let action; (action = await ask("next_action", { view_id: id }));) {
    if (action.action === "shortcut") slot.component?.handleInput?.(action.key);
    await ask("answer_action", { view_id: id, reply: action.action === "state" ? slot.view : { is_accepted: true } });
  }
}

/** Undefined lines remove the slot. @param {string} key @param {string[] | undefined} lines @param {any} [component] */
function fill(key, lines, component) {
  const [slot, text] = [slots.get(key), stripVTControlCharacters(lines?.join("\n") ?? "")];
  if (slot?.component !== component) slot?.component?.dispose?.();
  if (!lines) {
    const result = { view_id: slot?.view.id, is_completed: true, reason: "completed", is_from_human: false };
    if (slot && slots.delete(key)) void show("close", "live", slot.view.id, { result });
  } else if (!slot) {
    const nodes = [{ id: "text", type: "status", text }];
    const made = {
      component,
      view: { id: randomUUID(), title: key, placement: "panel", seq: 0, created_at: Date.now(), nodes },
    };
    slots.set(key, made);
    detached(() => attend(made).finally(() => slots.get(key) === made && slots.delete(key)));
  } else if (slot.view.nodes[0].text !== text) {
    [slot.component, slot.view.nodes[0].text] = [component, text];
    const patch = { view_id: slot.view.id, seq: ++slot.view.seq, ops: [{ op: "set", node_id: "text", text }] };
    void show("patch", "live", slot.view.id, { first_seq: patch.seq, patch });
  }
}

/** @param {string} key @param {any} content */
function setWidget(key, content) {
  if (typeof content !== "function") return fill(key, content);
  const redraw = () => queueMicrotask(() => slots.get(key)?.component === component && draw());
  const component = content({ requestRender: redraw }, userInterface.theme);
  const draw = () => fill(key, component.render(SLOT_WIDTH), component);
  draw();
}

/** @type {Set<string>} */
const told = new Set();
/** @param {string} name */
const withoutEffect = (name) => async () => {
  if (!told.has(name))
    tell("notify", { level: "info", text: `ctx.ui.${name} has no effect in vis, which draws no screen.` });
  told.add(name);
};

/** @type {Record<string, any>} */
export const userInterface = {
  ...Object.fromEntries(WITHOUT_EFFECT.map((name) => [name, withoutEffect(name)])),
  select: (/** @type {string} */ title, /** @type {string[]} */ choices, /** @type {any} */ options) =>
    dialog(
      title,
      { type: "select", options: choices.map((value) => ({ value, label: stripVTControlCharacters(value) })) },
      options,
    ),
  confirm: async (/** @type {string} */ title, /** @type {string} */ description, /** @type {any} */ options) =>
    (await dialog(title, { type: "checkbox", description }, options)) === true,
  input: (/** @type {string} */ title, /** @type {string} */ placeholder, /** @type {any} */ options) =>
    dialog(title, { type: "plaintext", placeholder }, options),
  editor: async (/** @type {string} */ title, /** @type {string} */ given) => {
    const text = await dialog(title, { type: "multiline", default: given });
    return text === "" ? given : text;
  },
  notify: (/** @type {string} */ text, level = "info") =>
    tell("notify", { level, text: stripVTControlCharacters(text) }),
  setStatus: (/** @type {string} */ key, /** @type {string} */ text) =>
    fill(`status: ${key}`, text ? [text] : undefined),
  setWidget,
  onTerminalInput: (/** @type {(data: string) => any} */ handler) => {
    inputHandlers.add(handler);
    return () => inputHandlers.delete(handler);
  },
  getEditorText: () => "",
  getEditorComponent: () => undefined,
  getToolsExpanded: () => false,
  getAllThemes: () => [],
  getTheme: () => undefined,
  setTheme: () => ({ success: false, error: "vis has no themes" }),
  theme: undefined,
};

/** The last extension to claim a key has it. @param {{key: string}} params */
export async function shortcut({ key }) {
  const owner = state.runner.extensions.findLast((/** @type {any} */ it) => it.shortcuts.has(key));
  await owner.shortcuts.get(key).handler(state.runner.createContext());
}

/** Gives the input as the handlers leave it; null if one consumes it. @param {{data: string}} params */
export function terminalInput({ data }) {
  for (const handler of inputHandlers) {
    const result = handler(data);
    if (result?.consume) return { data: null };
    data = result?.data ?? data;
  }
  return { data };
}
