// `ctx.sessionManager`: pi's entries, made from vis's turns. What extensions add goes back to vis as notes.
import { state, textOf } from "./state.mjs";

/** The messages that vis itself stores have ids by their place, so that labels still find them after a resume. */
let messageCount = 0;
const nextId = () => (0x10000000 + messageCount++).toString(16);
/** @type {WeakSet<object>} */
const storedByVis = new WeakSet();
/** @type {any[]} */
let unstored = [];

/** @param {string} text */
export const textContent = (text) => [{ type: "text", text }];

/** @param {any[]} content @param {any} [tokens] */
export function assistantMessage(content, tokens = {}) {
  const { input = 0, output = 0, cache_read: cacheRead = 0, cache_write: cacheWrite = 0, cost_usd: total } = tokens;
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: total ?? 0 };
  const usage = {
    input: input - cacheRead - cacheWrite,
    output,
    cacheRead,
    cacheWrite,
    totalTokens: input + output,
    cost,
  };
  const stopReason = content.some((part) => part.type === "toolCall") ? "toolUse" : "stop";
  const { provider, id: model } = state.situation.model ?? {};
  return { role: "assistant", content, api: "vis", provider, model, usage, stopReason, timestamp: Date.now() };
}

/** @param {any} block @returns {any[]} */
function partsOf(block) {
  if (block.type === "prose") return textContent(block.markdown);
  if (block.type === "reasoning") return [{ type: "thinking", thinking: block.text }];
  return [{ type: "toolCall", id: block.call_id, name: block.tool, arguments: block.input }];
}

/** @param {any} turn @returns {any[]} */
function entriesOf(turn) {
  /** @param {object} message */
  const entry = (message) => ({
    type: "message",
    id: nextId(),
    timestamp: new Date(turn.created_at).toISOString(),
    message: { ...message, timestamp: turn.created_at },
  });
  /** @type {Map<number, any[]>} */
  const steps = Map.groupBy(turn.content, (/** @type {any} */ block) => block.step);
  const request = textContent(turn.expanded_request ?? turn.request);
  const entries = turn.iteration_count > 0 ? [entry({ role: "user", content: request })] : [];
  for (const [step, blocks] of steps) {
    const reply = blocks.filter((it) => step > 0 && !it.is_partial && ["prose", "reasoning", "tool"].includes(it.type));
    if (reply.length) entries.push(entry(assistantMessage(reply.flatMap(partsOf))));
    for (const call of reply.filter((it) => it.type === "tool" && it.status !== "running")) {
      const result = {
        content: textContent(call.output ?? ""),
        details: call.details,
        isError: call.status !== "completed",
      };
      entries.push(entry({ role: "toolResult", toolCallId: call.call_id, toolName: call.tool, ...result }));
    }
    entries.push(...blocks.filter((it) => it.type === "note").map((it) => it.data));
  }
  return entries;
}

/** @param {string | undefined} id @param {any[]} turns */
export function rebuild(id, turns) {
  const { cwd } = state.runner;
  messageCount = 0;
  const entries = [...turns.flatMap(entriesOf), ...unstored];
  entries.forEach((entry, place) => (entry.parentId = entries[place - 1]?.id ?? null));
  const header = { type: "session", version: 3, id: id ?? "none", timestamp: new Date().toISOString(), cwd };
  const mirror = state.pi.SessionManager.inMemory(cwd, undefined, [header, ...entries]);
  const append = mirror._appendEntry.bind(mirror);
  mirror._appendEntry = (/** @type {any} */ entry) => {
    if (storedByVis.has(entry.message)) entry.id = nextId();
    // A copy, since an extension may go on changing its data. What JSON cannot hold throws here, in its own call.
    else unstored.push(JSON.parse(JSON.stringify(entry)));
    append(entry);
  };
  state.runner.sessionManager = mirror;
}

/** Adds a message that vis stores by itself. Gives its id. @param {object} message @returns {string} */
export function mirrorMessage(message) {
  storedByVis.add(message);
  return state.runner.sessionManager.appendMessage(message);
}

/** Adds a message that an extension sent. @param {any} message */
export function addMessage(message) {
  const mirror = state.runner.sessionManager;
  if (message.role !== "custom") return mirror.appendMessage(message);
  return mirror.appendCustomMessageEntry(message.customType, message.content, message.display, message.details);
}

/** What was added since this was last asked: notes to store, and the texts of those that the model is sent. */
export function takeAdditions() {
  const notes = unstored;
  unstored = [];
  const messages = notes.map((it) => textOf(it.type === "custom_message" ? it.content : it.message?.content));
  return { notes, messages: messages.filter((text) => text.trim()) };
}

/** Gives extensions' own messages their types back, which vis's history does not keep. @param {any[]} messages */
export function withCustomTypes(messages) {
  const custom = state.runner.sessionManager
    .getEntries()
    .filter((/** @type {any} */ it) => it.type === "custom_message");
  const byText = new Map(custom.map((/** @type {any} */ it) => [textOf(it.content), it]));
  return messages.flatMap((message) => {
    if (message.role === "assistant") return [assistantMessage(message.content)];
    if (message.role !== "user") return [message];
    const own = message.content.filter((/** @type {any} */ part) => !byText.has(part.text));
    const sent = message.content.flatMap((/** @type {any} */ part) => byText.get(part.text) ?? []);
    return [
      ...(own.length ? [{ ...message, content: own }] : []),
      ...sent.map((/** @type {any} */ { customType, content, display, details }) => ({
        role: "custom",
        customType,
        content,
        display,
        details,
      })),
    ];
  });
}
