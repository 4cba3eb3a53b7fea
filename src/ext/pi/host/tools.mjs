// Extensions' tools, and the events of every call, whoever's tool it is.
import { stripVTControlCharacters } from "node:util";
import { ask, tell, words } from "./channel.mjs";
import { mirrorMessage, textContent } from "./mirror.mjs";
import { announce } from "./run.mjs";
import { emit, reportFailure, state, textOf } from "./state.mjs";

const RENDER_WIDTH = 100;

/** The results of this step. @type {{id: string, message: any, terminates: boolean}[]} */
export const batch = [];
/** The calls that ask to end the run. @type {Set<string>} */
const terminating = new Set();
let toldToolset = "";

/** Other tools may call such a tool, and the model is offered it only once it is made active. @param {any} tool */
const isIndirect = (tool) => ["codemode", "deferred"].includes(tool.exposure);

/** @param {any} tool */
export const declareTool = (tool) => ({
  name: tool.name,
  description: tool.description ?? "",
  tag: tool.annotations?.readOnlyHint ? "observation" : "mutation",
  input_schema: { type: "object", ...tool.parameters },
  output_schema: tool.outputSchema,
  is_hidden: tool.defaultActive === false || tool.exposure === "hidden" || isIndirect(tool),
});

/** @returns {any[]} */
const ownTools = () =>
  state.runner
    .getAllRegisteredTools()
    .map((/** @type {any} */ it) => ({ ...it.definition, sourceInfo: it.sourceInfo }));

export function allTools() {
  const sourceInfo = { source: "builtin", path: "<vis>", scope: "temporary", origin: "top-level" };
  const known = [...(state.situation.built_in ?? []), ...state.situation.tools];
  const tools = [...known.map((it) => ({ ...it, parameters: it.input_schema, sourceInfo })), ...ownTools()];
  return [...new Map(tools.map((it) => [it.name, it])).values()];
}

/** @returns {string[]} */
export function activeTools() {
  const own = ownTools().map(declareTool);
  const isOffered = (/** @type {string} */ name) => !own.find((it) => it.name === name)?.is_hidden;
  return [...new Set(state.activeTools ?? [...state.situation.tools, ...own].map((it) => it.name).filter(isOffered))];
}

/** The tools as extensions have left them; null if vis knows that already. */
export function takeToolset(isNeeded = false) {
  const [own, active] = [ownTools(), state.activeTools];
  const isUnlisted = (/** @type {any} */ it) =>
    active ? isIndirect(it) && !active.includes(it.name) : declareTool(it).is_hidden;
  const hidden = own.filter(isUnlisted).map((it) => it.name);
  const toolset = { declared: own.map(declareTool), active: active && [...active, ...hidden], hidden };
  const isNews = isNeeded || JSON.stringify(toolset) !== toldToolset;
  toldToolset = JSON.stringify(toolset);
  return isNews ? toolset : null;
}

/** @typedef {{id: string, name: string, input: any, result: any}} Call */

/** Gives the input as the tool wants it. @param {Call} call */
export async function start({ id, name, input }) {
  await emit("tool_execution_start", { toolCallId: id, toolName: name, args: input });
  return state.runner.getToolDefinition(name)?.prepareArguments?.(input) ?? input;
}

/** @param {Call} call */
export async function check({ id, name, input }) {
  const verdict = await state.runner.emitToolCall({ type: "tool_call", toolName: name, toolCallId: id, input });
  if (verdict?.block && verdict.terminate) terminating.add(id);
  return { input, blocked: verdict?.block ? verdict.reason || "Tool execution was blocked" : null };
}

/** @param {Call} call @param {unknown} partialResult */
const progress = ({ id, name, input }, partialResult) =>
  emit("tool_execution_update", { toolCallId: id, toolName: name, args: input, partialResult });

/** @param {Call} call @param {AbortSignal} signal */
export async function execute(call, signal) {
  /** @type {Promise<unknown>} */
  let updated = Promise.resolve();
  const onUpdate = (/** @type {any} */ partial) => {
    tell("update", { text: textOf(partial?.content) });
    updated = updated.then(() => progress(call, partial));
  };
  const stop = AbortSignal.any([signal, state.abort.signal]);
  try {
    const tool = state.runner.getToolDefinition(call.name);
    const result = await tool.execute(
      call.id,
      call.input,
      stop,
      onUpdate,
      state.runner.createToolContext(call.id, stop),
    );
    if (result?.terminate) terminating.add(call.id);
    return result;
  } finally {
    await updated;
  }
}

/** @param {Call} call */
export async function amend(call) {
  const { id, name, input, result } = call;
  if (name === "bash" && !state.runner.getToolDefinition(name)) await progress(call, { content: result.content });
  return state.runner.emitToolResult({ type: "tool_result", toolName: name, toolCallId: id, input, ...result });
}

/** @param {Call} call */
export async function end(call) {
  const { id, name, result } = call;
  await emit("tool_execution_end", { toolCallId: id, toolName: name, result, isError: result.isError });
  const message = await announce({
    role: "toolResult",
    toolCallId: id,
    toolName: name,
    ...result,
    timestamp: Date.now(),
  });
  batch.push({ id: mirrorMessage(message), message, terminates: terminating.delete(id) });
  return { result: message, rendered: render(call) };
}

/** The call as its tool's renderers draw it, without colours. @param {Call} call */
function render({ id, name, input, result }) {
  const tool = state.runner.resolveToolRenderers(name, () => state.runner.getToolDefinition(name));
  const { theme } = state.runner.getUIContext();
  const options = { expanded: true, isPartial: false };
  const context = {
    ...options,
    args: input,
    toolCallId: id,
    cwd: state.runner.cwd,
    state: {},
    isError: result.isError,
    invalidate() {},
  };
  try {
    const parts = [tool?.renderCall?.(input, theme, context), tool?.renderResult?.(result, options, theme, context)];
    const lines = parts.flatMap((component) => component?.render(RENDER_WIDTH) ?? []);
    return lines.map((line) => stripVTControlCharacters(line).trimEnd()).join("\n") || null;
  } catch (error) {
    reportFailure("pi", `failed to render a call of ${name}: ${words(error)}`);
    return null;
  }
}

/** `ctx.executeTool`. @param {string} parentId @param {string} name @param {object} input */
export async function callNested(parentId, name, input) {
  const toolCall = { type: "toolCall", id: `${parentId}/0`, name, arguments: input };
  const result = await ask("call_tool", { name, input }).catch((error) => ({
    content: textContent(words(error)),
    isError: true,
  }));
  return { toolCall, result, isError: result.isError };
}
