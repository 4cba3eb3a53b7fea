// The events of a run, in pi's order. A turn of pi's is a step of vis's.
import { addMessage, assistantMessage, mirrorMessage, takeAdditions, textContent, withCustomTypes } from "./mirror.mjs";
import { systemOptions } from "./session.mjs";
import { emit, reportFailure, state, textOf } from "./state.mjs";
import { batch, takeToolset } from "./tools.mjs";

/** @type {{index: number, hasStarted: boolean, messages: any[], reply: any, replyId?: string, partial: any, open?: number}} */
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

/** @param {{system: string, prompt: string, tools: any[]}} params */
export async function begin({ system, prompt, tools }) {
  state.situation.tools = tools;
  state.system = system;
  const trigger = { messageType: "user", prompt };
  const { messages, systemPromptOptions: options } = await state.runner.emitBeforeAgentStart(trigger, systemOptions());
  const sections = Object.entries(options.sections).map(([name, text]) => text && `<${name}>\n${text}\n</${name}>`);
  const parts = [options.customPrompt, options.appendSystemPrompt, options.promptGuidelines.join("\n"), ...sections];
  state.system = options.forceSystemPrompt ?? parts.filter(Boolean).join("\n\n");
  await startStep();
  await announce({ role: "system", content: state.system, timestamp: Date.now() });
  mirrorMessage(await announce({ role: "user", content: textContent(prompt), timestamp: Date.now() }));
  await deliver((it) => it.deliverAs !== "followUp");
  for (const message of messages) addMessage(await announce({ role: "custom", ...message, timestamp: Date.now() }));
  return { system: state.system === system ? null : state.system, toolset: takeToolset(), ...takeAdditions() };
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
  await emit("agent_end", { messages: run.messages });
  const isWanted = await boundary({ type: "agent_before_settle", outcome });
  state.isRunning = false;
  if (outcome === "completed" && (isWanted || (await deliver((it) => it.deliverAs !== "nextTurn")))) return true;
  await emit("agent_settled", { aborted: outcome === "aborted" });
  return outcome === "completed" && deliver((it) => it.startsRun);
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
  goesOn =
    outcome === "completed" &&
    ((await deliver((it) => it.deliverAs === "steer")) || goesOn || !(hasAnswered || isTerminated));
  goesOn ||= outcome === "completed" && (await deliver((it) => it.deliverAs === "followUp"));
  goesOn ||= await settle(outcome);
  const output = isTerminated ? results.at(-1)?.message.details : undefined;
  return { goes_on: goesOn, is_aborted: outcome === "aborted", output, toolset: takeToolset(), ...takeAdditions() };
}

/** For every turn, however it ends. @param {{outcome: string}} params */
export async function end({ outcome }) {
  if (outcome !== "completed") state.abort.abort();
  if (state.isRunning) await settle(outcome === "completed" ? "aborted" : outcome);
  batch.length = 0;
  run.hasStarted = false;
  return takeAdditions();
}
