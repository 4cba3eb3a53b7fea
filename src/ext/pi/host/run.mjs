// The events of a run, in pi's order. A turn of pi's is a step of vis's.
import { takeAdditions } from "./additions.mjs";
import { abandonCommands, commands, unlessWaiting } from "./commands.mjs";
import { compactIfAsked } from "./compaction.mjs";
import { addMessage, assistantMessage, mirrorMessage, mirrorPrompt, withCustomTypes } from "./mirror.mjs";
import { hasUnusedChoice, takeModel, tellChildren } from "./models.mjs";
import { nextPrompt, takePrompt } from "./prompts.mjs";
import { dropTriggers, wakeIfWanted } from "./queue.mjs";
import { systemOptions } from "./session.mjs";
import { emit, imagesOf, reportFailure, state, textOf, warn } from "./state.mjs";
import { batch, takeToolset } from "./tools.mjs";

/** @type {{index: number, hasStarted: boolean, messages: any[], reply: any, replyId?: string, partial: any, open?: number, output?: unknown}} */
const run = { index: 0, hasStarted: false, messages: [], reply: undefined, partial: undefined };

/** Tells of a whole message, and gives it as the handlers leave it. @param {any} message */
export async function announce(message, hasStarted = false) {
  if (!hasStarted) await emit("message_start", { message });
  const final = (await state.runner.emitMessageEnd({ type: "message_end", message })) ?? message;
  run.messages.push(final);
  return final;
}

async function startStep() {
  if (!state.isRunning) {
    Object.assign(run, { index: 0, messages: [] });
    state.isRunning = true;
    await emit("agent_start");
  }
  if (!run.hasStarted) await emit("turn_start", { turnIndex: run.index, timestamp: Date.now() });
  run.hasStarted = true;
}

/** @param {(sent: (typeof state.queue)[0]) => boolean} isDue */
async function deliver(isDue) {
  const due = state.queue.filter(isDue);
  state.queue = state.queue.filter((it) => !isDue(it));
  if (due.length) await startStep();
  for (const { message } of due) addMessage(await announce(message));
  return due.length > 0;
}

/** Adds the messages that must not prolong a run. */
function addQuietMessages() {
  for (const { message } of state.queue.filter((it) => it.deliverAs === "quiet")) addMessage(message);
  state.queue = state.queue.filter((it) => it.deliverAs !== "quiet");
}

/** Gives the system prompt if it is not the one before. @param {any} message @param {(message: any) => void} keep */
async function startRun(message, keep) {
  const [before, images] = [state.system, imagesOf(message.content)];
  Object.assign(state, { isBusy: true, system: state.ownSystem });
  const trigger =
    message.role === "user"
      ? { messageType: "user", prompt: textOf(message.content), images: images.length ? images : undefined }
      : { messageType: "custom", message };
  const given = systemOptions();
  const tools = given.selectedTools.join();
  const { messages, systemPromptOptions: options } = await state.runner.emitBeforeAgentStart(trigger, given);
  if (options.selectedTools.join() !== tools) state.activeTools = [...options.selectedTools];
  const sections = Object.entries(options.sections).map(([name, text]) => text && `<${name}>\n${text}\n</${name}>`);
  const parts = [options.customPrompt, options.appendSystemPrompt, options.promptGuidelines.join("\n"), ...sections];
  state.system = options.forceSystemPrompt ?? parts.filter(Boolean).join("\n\n");
  addQuietMessages();
  await startStep();
  await announce({ role: "system", content: state.system, timestamp: Date.now() });
  keep(await announce(message));
  await deliver((it) => !["followUp", "quiet"].includes(it.deliverAs));
  for (const added of messages) addMessage(await announce({ role: "custom", ...added, timestamp: Date.now() }));
  return state.system === before ? null : state.system;
}

/** What vis needs before its next step. @param {boolean} goesOn */
const changes = async (goesOn, replacesHistory = false) => ({
  goes_on: goesOn,
  is_commanded: commands.running.size > 0,
  model: goesOn ? takeModel() : null,
  toolset: takeToolset(),
  ...(await takeAdditions(replacesHistory)),
});

/** @param {{system: string, prompt: string, tools: any[]}} params */
export async function begin({ system, prompt, tools }) {
  state.situation.tools = tools;
  state.system = state.ownSystem = system;
  await compactIfAsked();
  const { message, kept, isPlain, dropsFiles } = takePrompt(prompt);
  const changed = await startRun(message, () => mirrorPrompt(kept, isPlain));
  return { system: changed, ...(await changes(true, dropsFiles)) };
}

/** After a run has settled: waits for the commands that are at work, and starts any run that they ask for. */
export async function nextRun() {
  const message = await nextPrompt();
  if (message) return { system: await startRun(message, addMessage), ...(await changes(true)) };
  const failure = commands.failure && `/${commands.failure.name} failed: ${commands.failure.cause}`;
  return { failure, output: run.output, ...(await changes(false)) };
}

/** Gives the request as the handlers want it, if they change it. @param {{system: string, messages?: any[]}} params */
export async function ask({ system, messages }) {
  await startStep();
  Object.assign(run, { partial: undefined, open: undefined });
  if (!messages) return null;
  const given = [{ role: "system", content: system, timestamp: 0 }, ...withCustomTypes(messages)];
  const wanted = await state.runner.emitContext(given);
  if (JSON.stringify(wanted) === JSON.stringify(given)) return null;
  /** @param {any} message */
  const isSystem = (message) => message.role === "system";
  return {
    system: wanted
      .filter(isSystem)
      .map((/** @type {any} */ it) => textOf(it.content))
      .join("\n\n"),
    messages: state.pi.convertToLlm(wanted.filter((/** @type {any} */ it) => !isSystem(it))),
  };
}

/** @param {{payload: unknown}} params */
export async function outgoing({ payload }) {
  const headers = await state.runner.emitBeforeProviderHeaders({});
  return { headers, payload: await state.runner.emitBeforeProviderRequest(payload) };
}

async function startReply() {
  if (run.partial) return;
  run.partial = assistantMessage([]);
  await emit("message_start", { message: run.partial });
}

/** @param {{data: unknown}} params */
export async function wire({ data }) {
  await startReply();
  const { provider, api, model } = run.partial;
  await emit("provider_stream_event", { provider, api, model, data });
}

/** @param {string} stage @param {object} [fields] */
function update(stage, fields) {
  const { partial, open = 0 } = run;
  const type = `${partial.content[open].type.toLowerCase()}_${stage}`;
  return emit("message_update", {
    message: partial,
    assistantMessageEvent: { type, contentIndex: open, partial, ...fields },
  });
}

/** Ends the part that streams, and begins the next. @param {any} [next] */
async function turnTo(next) {
  const part = run.open === undefined ? undefined : run.partial.content[run.open];
  if (part) await update("end", part.type === "toolCall" ? { toolCall: part } : { content: part[part.type] });
  run.open = next && run.partial.content.push(next) - 1;
  if (next) await update("start");
}

/** @param {{type: "text" | "thinking", text: string}} params */
export async function delta({ type, text }) {
  await startReply();
  if (run.open === undefined || run.partial.content[run.open].type !== type) await turnTo({ type, [type]: "" });
  run.partial.content.at(-1)[type] += text;
  await update("delta", { delta: text });
}

/** Gives the reply's content if a handler changes it. @param {{content: any[], tokens: object}} params */
export async function replied({ content, tokens }) {
  await startReply();
  for (const call of content.filter((part) => part.type === "toolCall")) {
    await turnTo(call);
    await update("delta", { delta: JSON.stringify(call.arguments) });
  }
  await turnTo();
  const before = JSON.stringify(content);
  run.reply = await announce(assistantMessage(content, tokens), true);
  run.replyId = mirrorMessage(run.reply);
  return JSON.stringify(run.reply.content) === before ? null : run.reply.content;
}

/** Says whether the handlers ask for another step. @param {object} event */
async function boundary(event) {
  const mirror = state.runner.sessionManager;
  const preview = () => {
    const { messages } = mirror.buildSessionContext();
    const llmMessages = state.pi.convertToLlm(messages);
    const pendingMessages = state.queue.map((it) => it.message);
    const canContinue = llmMessages.at(-1)?.role !== "assistant";
    return {
      contextEntries: mirror.buildContextEntries(),
      contextMessages: messages,
      llmMessages,
      pendingMessages,
      canContinue,
    };
  };
  if (!state.runner.hasHandlers(Reflect.get(event, "type"))) return false;
  const result = await state.runner.emitBoundary(event, preview);
  for (const entry of result.entries) {
    if (entry.type === "custom") mirror.appendCustomEntry(entry.customType, entry.data);
    else if (entry.type === "custom_message") addMessage({ ...entry, role: "custom" });
    else reportFailure("pi", `added an entry of the type ${entry.type}, which is not supported in vis`);
  }
  return result.continue && preview().canContinue;
}

/** @param {string} outcome @returns {Promise<boolean>} Whether the run goes on after all. */
async function settle(outcome) {
  await unlessWaiting(() => emit("agent_end", { messages: run.messages }));
  const isWanted = await boundary({ type: "agent_before_settle", outcome });
  state.isRunning = false;
  addQuietMessages();
  if (outcome === "completed" && (isWanted || (await deliver((it) => it.deliverAs !== "nextTurn")))) return true;
  state.isBusy = false;
  await unlessWaiting(() => emit("agent_settled", { aborted: outcome === "aborted" }));
  return false;
}

/** @param {{has_answered: boolean}} params */
export async function endStep({ has_answered: hasAnswered }) {
  const results = batch.splice(0);
  const outcome = state.abort.signal.aborted ? "aborted" : "completed";
  const isTerminated = results.length > 0 && results.every((it) => it.terminates);
  let goesOn = await boundary({
    type: "turn_end",
    turnIndex: run.index++,
    message: run.reply,
    messageEntryId: run.replyId,
    toolResults: results.map((it) => it.message),
    toolResultEntryIds: results.map((it) => it.id),
    outcome,
  });
  run.hasStarted = false;
  addQuietMessages();
  if (outcome === "completed") await compactIfAsked();
  goesOn =
    outcome === "completed" &&
    ((await deliver((it) => it.deliverAs === "steer")) || goesOn || !(hasAnswered || isTerminated));
  goesOn ||= outcome === "completed" && (await deliver((it) => it.deliverAs === "followUp"));
  goesOn ||= await settle(outcome);
  run.output = isTerminated ? results.at(-1)?.message.details : undefined;
  if (!goesOn && outcome === "completed") return { has_settled: true };
  return { is_aborted: outcome === "aborted", ...(await changes(goesOn)) };
}

/** For every turn, however it ends. @param {{outcome: string}} params */
export async function end({ outcome }) {
  if (outcome !== "completed") state.abort.abort();
  if (state.isRunning) await settle(outcome === "completed" ? "aborted" : outcome);
  abandonCommands();
  Object.assign(state, { isBusy: false, isInTurn: false, said: undefined });
  [batch.length, run.hasStarted, commands.failure] = [0, false, undefined];
  // Otherwise `session_shutdown` is still a part of the turn.
  if (state.situation.keeps_hosts) tellChildren();
  if (outcome === "completed") wakeIfWanted();
  else dropTriggers();
  if (outcome === "completed" && !state.situation.keeps_hosts && hasUnusedChoice())
    warn(
      "The model or thinking level that an extension chose ends with this turn; -m and --reasoning choose the next.",
    );
  return takeAdditions();
}
