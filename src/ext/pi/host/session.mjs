// What `pi` and `ctx` do, and the start and end of the session.
import { ask, tell, words } from "./channel.mjs";
import { loadResources } from "./loading.mjs";
import { addMessage, rebuild, takeAdditions, textContent } from "./mirror.mjs";
import { emit, reportFailure, state, textOf } from "./state.mjs";
import { activeTools, allTools, callNested } from "./tools.mjs";
import { userInterface } from "./ui.mjs";

let hasStarted = false;
/** The skills that `resources_discover` named, for the system prompt. */
export let discoveredSkills = "";

/** @param {string} name @param {string} why */
const unsupported = (name, why) => () => {
  throw new Error(`${name} is not supported in vis: ${why}`);
};

/** @param {any} message @param {any} [options] */
function sendMessage(message, { deliverAs = "steer", triggerTurn = false } = {}) {
  const custom = { role: "custom", content: [], display: true, ...message, timestamp: Date.now() };
  if (state.isRunning || triggerTurn || deliverAs === "nextTurn") {
    state.queue.push({ message: custom, deliverAs, startsRun: triggerTurn && deliverAs !== "nextTurn" });
  } else {
    addMessage(custom);
    if (custom.display) state.said?.push(textOf(custom.content));
  }
}

/** @param {any} content @param {any} [options] */
function sendUserMessage(content, { deliverAs = "steer", expandPromptTemplates: expands = false } = {}) {
  const message = { role: "user", content: textContent(textOf(content)), timestamp: Date.now() };
  state.queue.push({ message, deliverAs, startsRun: true, expands });
}

function model() {
  if (!state.situation.model) return undefined;
  const { provider, id, context_window: contextWindow, max_output_tokens: maxTokens } = state.situation.model;
  return (
    state.runner.modelRegistry.find(provider, id) ?? {
      provider,
      id,
      name: id,
      input: ["text"],
      contextWindow,
      maxTokens,
    }
  );
}

function contextUsage() {
  const contextWindow = model()?.contextWindow;
  const last = state.runner.sessionManager
    .getEntries()
    .findLast((/** @type {any} */ it) => it.message?.usage?.totalTokens);
  const tokens = last?.message.usage.totalTokens ?? null;
  return contextWindow ? { tokens, contextWindow, percent: tokens && (100 * tokens) / contextWindow } : undefined;
}

export const systemOptions = () => ({
  cwd: state.runner.cwd,
  customPrompt: state.system,
  selectedTools: activeTools(),
});

export function bind() {
  const { runner } = state;
  const byFlag = "a turn's options choose it";
  const bySession = "a turn keeps its session; use `vis sessions fork` or another `vis turn`";
  userInterface.theme = runner.getUIContext().theme;
  runner.onError((/** @type {any} */ it) => reportFailure(it.extensionPath, `failed in ${it.event}: ${it.error}`));
  runner.bindCore(
    {
      sendMessage,
      sendUserMessage,
      appendEntry: (/** @type {string} */ type, /** @type {unknown} */ data) =>
        void runner.sessionManager.appendCustomEntry(type, data),
      appendUsage: unsupported("pi.appendUsage", "a turn's cost is that of its own requests"),
      setSessionName(/** @type {string} */ name) {
        runner.sessionManager.appendSessionInfo(name);
        void ask("set_title", { title: name }).catch(() => {});
        void emit("session_info_changed", { name });
      },
      getSessionName: () => runner.sessionManager.getSessionName(),
      setLabel: (/** @type {string} */ id, /** @type {string} */ label) =>
        void runner.sessionManager.appendLabelChange(id, label),
      getActiveTools: activeTools,
      getAllTools: allTools,
      getSettings: () => ({}),
      setActiveTools: (/** @type {string[]} */ names) => void (state.activeTools = [...names]),
      refreshTools() {},
      getCommands: () => [
        ...runner
          .getRegisteredCommands()
          .map((/** @type {any} */ it) => ({ ...it, name: it.invocationName, source: "extension" })),
        ...state.templates.map((it) => ({ ...it, source: "prompt" })),
      ],
      setModel: unsupported("pi.setModel", byFlag),
      getThinkingLevel: () => (state.situation.reasoning ?? "none").replace("none", "off"),
      setThinkingLevel: unsupported("pi.setThinkingLevel", byFlag),
    },
    {
      getModel: model,
      getScopedModels: () => [],
      isIdle: () => !state.isRunning,
      isProjectTrusted: () => Boolean(state.situation.is_trusted),
      getSignal: () => (state.isRunning ? state.abort.signal : undefined),
      abort: () => state.abort.abort(),
      hasPendingMessages: () => state.queue.length > 0,
      shutdown: () =>
        tell("notify", { level: "info", text: "An extension asked to shut down, which vis does when the turn ends." }),
      getContextUsage: contextUsage,
      compact: unsupported("ctx.compact", "it compacts by itself when the window fills"),
      getSystemPrompt: () => state.system,
      getSystemPromptOptions: systemOptions,
      executeTool: callNested,
      getCallableTools: allTools,
    },
  );
  runner.bindCommandContext({
    waitForIdle: async () => {},
    newSession: unsupported("ctx.newSession", bySession),
    fork: unsupported("ctx.fork", bySession),
    navigateTree: unsupported("ctx.navigateTree", bySession),
    switchSession: unsupported("ctx.switchSession", bySession),
    reload: () => ask("reload", {}),
  });
}

/** Once for each turn, before all else. @param {any} situation */
export async function enter(situation) {
  const { runner } = state;
  Object.assign(state, { situation, system: situation.system ?? "", abort: new AbortController() });
  state.isRunning = Boolean(situation.is_running);
  rebuild(situation.place.session_id, situation.turns);
  for (const [name, value] of Object.entries(situation.flags ?? {})) runner.setFlagValue(name, value);
  runner.setUIContext(
    situation.place.is_attended ? userInterface : undefined,
    situation.place.is_attended ? "rpc" : "print",
  );
  if (hasStarted) return;
  hasStarted = true;
  const reason = situation.is_reload ? "reload" : "startup";
  await emit("session_start", { reason });
  if (runner.hasHandlers("resources_discover"))
    await discover(reason).catch((error) => reportFailure("pi", words(error)));
}

/** @param {string} reason */
async function discover(reason) {
  const found = await state.runner.emitResourcesDiscover(state.runner.cwd, reason);
  const [additionalSkillPaths, additionalPromptTemplatePaths] = [found.skillPaths, found.promptPaths].map((all) =>
    all.map((/** @type {any} */ it) => it.path),
  );
  if (!additionalSkillPaths.length && !additionalPromptTemplatePaths.length) return;
  const loader = await loadResources(state.runner.cwd, { additionalSkillPaths, additionalPromptTemplatePaths });
  state.templates.push(...loader.getPrompts().prompts);
  discoveredSkills = state.pi.formatSkillsForPrompt(loader.getSkills().skills).trim();
}

/** @param {{reason: string}} params */
export async function shutDown({ reason }) {
  if (hasStarted) await emit("session_shutdown", { reason });
  hasStarted = false;
  return takeAdditions();
}

/** Commands have no terminal to notify, so what they say is their answer. @param {string[]} said */
export function commandContext(said) {
  const context = state.runner.createCommandContext();
  const ui = Object.create(context.ui, {
    notify: { value: (/** @type {string} */ text) => void said.push(String(text)) },
  });
  return Object.defineProperty(context, "ui", { value: ui });
}
