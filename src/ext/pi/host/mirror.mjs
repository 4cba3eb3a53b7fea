// `ctx.sessionManager`: pi's entries, made from vis's turns. What extensions add goes back to vis as notes.
import { currentModel, thinkingLevel } from "./models.mjs";
import { appendToFile, fileOf } from "./session-files.mjs";
import { state, textOf } from "./state.mjs";

/** The messages that vis itself stores have ids by their place, so that labels still find them after a resume. */
let messageCount = 0;
const nextId = () => (0x10000000 + messageCount++).toString(16);
/** @type {WeakSet<object>} */
const storedByVis = new WeakSet();
/** @type {any[]} */
const unstored = [];
/** The sessions that extensions have begun within vis's one, by id. The first has null. @type {Map<string | null, any>} */
const sessions = new Map();
let isReplaying = false;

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
  const { provider, id: model } = currentModel() ?? {};
  return { role: "assistant", content, api: "vis", provider, model, usage, stopReason, timestamp: Date.now() };
}

/** @param {any} block @returns {any[]} */
function partsOf(block) {
  if (block.type === "prose") return textContent(block.markdown);
  if (block.type === "reasoning") return [{ type: "thinking", thinking: block.text }];
  return [{ type: "toolCall", id: block.call_id, name: block.tool, arguments: block.input }];
}

/** The turn's files stay in vis's store, and the message names where. @param {string} text @param {any} turn */
export const promptMessage = (text, turn) => ({
  role: "user",
  content: textContent(text),
  ...(turn.attachments.length > 0 && { filesOfTurn: turn.turn_id }),
  timestamp: Date.now(),
});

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
  /** @param {any} [note] */
  const prompt = (note) => note?.entry ?? entry(promptMessage(turn.expanded_request ?? turn.request, turn));
  const isPlaced = turn.content.some((/** @type {any} */ it) => it.data?.type === "vis_prompt");
  const entries = turn.iteration_count > 0 && !isPlaced ? [prompt()] : [];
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
    const notes = blocks.filter((it) => it.type === "note").map((it) => it.data);
    entries.push(...notes.map((it) => (it.type === "vis_prompt" ? prompt(it) : it)));
  }
  return entries;
}

/** pi begins a session with these, so extensions count on a leaf to come back to. */
function firstEntries() {
  const [{ provider, id: modelId }, timestamp] = [currentModel() ?? {}, new Date().toISOString()];
  return [
    { type: "model_change", id: "00000001", parentId: null, timestamp, provider, modelId },
    { type: "thinking_level_change", id: "00000002", parentId: "00000001", timestamp, thinkingLevel: thinkingLevel() },
  ];
}

/** @param {{id: string, parentSession?: string}} session @param {any[]} entries */
function newManager({ id, parentSession }, entries) {
  const { cwd } = state.runner;
  const header = { type: "session", version: 3, id, timestamp: new Date().toISOString(), cwd, parentSession };
  const mirror = state.pi.SessionManager.inMemory(cwd, undefined, [
    header,
    ...(entries.length ? entries : firstEntries()),
  ]);
  const append = mirror._appendEntry.bind(mirror);
  mirror._appendEntry = (/** @type {any} */ entry) => {
    if (storedByVis.has(entry.message)) entry.id = nextId();
    // A copy, since an extension may go on changing its data. What JSON cannot hold throws here, in its own call.
    else if (!isReplaying) unstored.push(JSON.parse(JSON.stringify(entry)));
    append(entry);
    appendToFile(mirror, entry);
  };
  mirror.getSessionFile = () => fileOf(mirror);
  return mirror;
}

/** Besides pi's entries, a note may move the leaf, or go to another session: a known one, or one that begins with a
 * branch of this one or with `entries`. @param {any} note */
function apply(note) {
  const mirror = state.runner.sessionManager;
  if (note.type === "vis_leaf") {
    if (note.id === null) mirror.resetLeaf();
    else if (mirror.getEntry(note.id)) mirror.branch(note.id);
  } else if (note.type === "vis_session") {
    const entries = note.entries ?? (note.branch ? mirror.getBranch(note.branch) : []);
    if (!sessions.has(note.id)) sessions.set(note.id, newManager(note, entries));
    state.runner.sessionManager = sessions.get(note.id);
  } else {
    mirror._appendEntry({ ...note, parentId: mirror.getLeafId() });
  }
}

/** @param {string | undefined} id @param {any[]} turns */
export function rebuild(id, turns) {
  messageCount = 0;
  sessions.clear();
  sessions.set(null, (state.runner.sessionManager = newManager({ id: id ?? "none" }, [])));
  isReplaying = true;
  [...turns.flatMap(entriesOf), ...unstored].forEach(apply);
  isReplaying = false;
  for (const mirror of sessions.values()) {
    // Only this finds the labels.
    const { leafId } = mirror;
    mirror._buildIndex();
    mirror.leafId = leafId;
  }
}

/** @param {object} note One that `apply` knows. */
export function moveTo(note) {
  unstored.push(note);
  apply(note);
}

/** The `id` that a note has for the session, if this is one of ours. @param {string} id */
export const sessionKey = (id) => [...sessions].find(([, mirror]) => mirror.getSessionId() === id)?.[0];

/** Adds the turn's prompt, which vis stores as text. A note says what that leaves out: that entries came before it, or
 * what else it is. @param {any} message @param {boolean} isPlain */
export function mirrorPrompt(message, isPlain) {
  if (isPlain) {
    if (unstored.length) unstored.push({ type: "vis_prompt" });
    mirrorMessage(message);
  } else {
    addMessage(message);
    unstored.push({ type: "vis_prompt", entry: unstored.pop() });
  }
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

/** What was added since this was last asked. */
export const takeNotes = () => unstored.splice(0);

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
