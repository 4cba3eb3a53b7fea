// What `pi` and `ctx` do, and the start and end of the session.
import { takeAdditions } from "./additions.mjs";
import { ask, detached, tell, words } from "./channel.mjs";
import { compact } from "./compaction.mjs";
import { loadResources } from "./loading.mjs";
import { rebuild } from "./mirror.mjs";
import { currentModel, isLent, lend, setModel, setThinkingLevel, thinkingLevel } from "./models.mjs";
import { isIdle, sendMessage, sendUserMessage, waitForIdle } from "./queue.mjs";
import { emit, reportFailure, state, warn } from "./state.mjs";
import { activeTools, allTools, callNested } from "./tools.mjs";
import { fork, navigateTree, newSession, switchSession } from "./tree.mjs";
import { userInterface } from "./ui.mjs";

let hasStarted = false;
/** While this is so, a guard may be yet to come. */
let isStarting = false;
/** The skills that `resources_discover` named, for the system prompt. */
export let discoveredSkills = "";

/** @param {string} name @param {string} why */
const unsupported = (name, why) => () => {
  throw new Error(`${name} is not supported in vis: ${why}`);
};

function contextUsage() {
  const contextWindow = currentModel()?.contextWindow;
  const last = state.runner.sessionManager
    .getBranch()
    .findLast((/** @type {any} */ it) => it.type === "compaction" || it.message?.usage?.totalTokens);
  const tokens = last?.message?.usage.totalTokens ?? null;
  return contextWindow ? { tokens, contextWindow, percent: tokens && (100 * tokens) / contextWindow } : undefined;
}

export const systemOptions = () => ({
  cwd: state.runner.cwd,
  customPrompt: state.system,
  selectedTools: activeTools(),
});

export function bind() {
  const { runner } = state;
  userInterface.theme = runner.getUIContext().theme;
  runner.onError((/** @type {any} */ it) => reportFailure(it.extensionPath, `failed in ${it.event}: ${it.error}`));
  runner.bindCore(
    {
      sendMessage,
      sendUserMessage,
      appendEntry: (/** @type {string} */ type, /** @type {unknown} */ data) =>
        void runner.sessionManager.appendCustomEntry(type, data),
      appendUsage: unsupported("pi.appendUsage", "a turn counts the requests that vis serves, and no others"),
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
      setModel,
      getThinkingLevel: thinkingLevel,
      setThinkingLevel,
    },
    {
      getModel: currentModel,
      getScopedModels: () => [],
      isIdle,
      isProjectTrusted: () => Boolean(state.situation.is_trusted),
      getSignal: () => (state.isRunning ? state.abort.signal : undefined),
      abort: () => state.abort.abort(),
      hasPendingMessages: () => state.queue.some((it) => ["steer", "followUp"].includes(it.deliverAs)),
      shutdown: () =>
        tell("notify", { level: "info", text: "An extension asked to shut down, which vis does when the turn ends." }),
      getContextUsage: contextUsage,
      compact,
      getSystemPrompt: () => state.system,
      getSystemPromptOptions: systemOptions,
      executeTool: callNested,
      getCallableTools: allTools,
    },
  );
  const reload = () => ask("reload", {});
  runner.bindCommandContext({ waitForIdle, newSession, fork, navigateTree, switchSession, reload });
  refuseLateModels(runner.runtime);
}

/** vis has chosen its providers by the time that a session starts. @param {any} runtime */
function refuseLateModels(runtime) {
  for (const method of ["registerProvider", "registerNativeProvider", "unregisterProvider"]) {
    const original = runtime[method];
    runtime[method] = (/** @type {any} */ provider, /** @type {any[]} */ ...rest) => {
      const name = provider.id ?? provider;
      if (isLent(name)) warn(`An extension changed the provider ${name} after it loaded, which vis does not support.`);
      else original(provider, ...rest);
    };
  }
  runtime.registerVirtualModel = unsupported("pi.registerVirtualModel", "choose a model with pi.setModel");
}

/** vis must know of a guard even if the host dies in the next moment. */
function tellRegistered() {
  const { runner } = state;
  const commands = [...runner.getRegisteredCommands(), ...state.templates];
  const shortcuts = runner.extensions.flatMap((/** @type {any} */ it) => [...it.shortcuts.values()]);
  const registered = {
    has_guard: runner.hasHandlers("tool_call") || (isStarting ? null : false),
    commands: commands.map((it) => ({ name: it.invocationName ?? it.name, description: it.description ?? "" })),
    shortcuts: shortcuts.map((/** @type {any} */ it) => ({ key: it.shortcut, label: it.description })),
  };
  detached(() => tell("registered", registered));
}

function watchRegistrations() {
  tellRegistered();
  for (const { handlers, commands, shortcuts } of state.runner.extensions)
    for (const table of [handlers, commands, shortcuts])
      table.set = (/** @type {string} */ key, /** @type {unknown} */ value) => {
        Map.prototype.set.call(table, key, value);
        tellRegistered();
        return table;
      };
}

function applySituation() {
  const { runner, situation } = state;
  for (const [name, value] of Object.entries(situation.flags ?? {})) runner.setFlagValue(name, value);
  runner.setUIContext(
    situation.place.is_attended ? userInterface : undefined,
    situation.place.is_attended ? "rpc" : "print",
  );
}

/** Once for each turn, before all else. @param {any} situation */
export async function enter(situation) {
  const [system, isRunning] = [situation.system ?? "", Boolean(situation.is_running)];
  Object.assign(state, { situation, system, ownSystem: system, isRunning, isBusy: isRunning });
  Object.assign(state, { isInTurn: situation.is_in_turn, abort: new AbortController() });
  lend();
  rebuild(situation.place.session_id, situation.turns);
  if (hasStarted) applySituation();
  else await startSession({ reason: situation.is_reload ? "reload" : "startup" });
}

/** @param {{reason: string, previousSessionFile?: string}} event */
export async function startSession(event) {
  hasStarted = isStarting = true;
  applySituation();
  watchRegistrations();
  await emit("session_start", event);
  if (state.runner.hasHandlers("resources_discover"))
    await discover(event.reason === "reload" ? "reload" : "startup").catch((it) => reportFailure("pi", words(it)));
  isStarting = false;
  tellRegistered();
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
  state.isShuttingDown = true;
  if (hasStarted) await emit("session_shutdown", { reason });
  hasStarted = false;
  return takeAdditions();
}
