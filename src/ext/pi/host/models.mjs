// The turn's models in pi's registry, and the model and thinking level that extensions choose.
import { existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { ask, detached, words } from "./channel.mjs";
import lent from "./lent-models.cjs";
import lentTools from "./lent-tools.cjs";
import { emit, state, warn } from "./state.mjs";

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

/** These hold until the user chooses another model or level. @type {{model?: any, level?: string}} */
let chosen = {};
/** The turn's own choice, and the one that vis has now. */
let [own, told] = ["", ""];

/** @param {any} model */
const nameOf = (model) => model && `${model.provider}/${model.id}`;
const ownLevel = () => (state.situation.reasoning ?? "none").replace("none", "off");
export const thinkingLevel = () => chosen.level ?? ownLevel();

export function currentModel() {
  const model = chosen.model ?? state.situation.model;
  return model ? state.runner.modelRegistry.find(model.provider, model.id) : undefined;
}

/** @param {any} model @param {string | undefined} level */
function choice(model, level) {
  const reasoning = !level || level === ownLevel() ? state.situation.reasoning : level.replace("off", "none");
  return { name: nameOf(model ?? state.situation.model), reasoning };
}

/** A provider with `streamSimple` runs here, and keeps its own entry. */
function loan() {
  const { access, models } = state.situation;
  const isServed = (/** @type {any[]} */ [model]) => !state.providers.get(model.provider)?.streamSimple;
  return access && { ...access, models: models.filter(isServed) };
}

function toolAccess() {
  const { access, level, place } = state.situation;
  return { ...access, level, cwd: place?.cwd };
}

/** Call before pi is loaded. */
export const lendTools = () =>
  lentTools.lendTools(toolAccess, (context) => context && context.sessionManager !== state.runner?.sessionManager);

/** @param {string} folder That of pi's package. */
export function prepareLending(folder) {
  lent.lendToNew(state.pi.ModelRuntime, async () => {
    // The first registry is the host's own.
    if (state.runner) lentTools.requireLentTools(toolAccess());
    return loan();
  });
  tellChildren();
  const preload = `--require ${JSON.stringify(join(import.meta.dirname, "child.cjs"))}`;
  process.env.NODE_OPTIONS = [process.env.NODE_OPTIONS, preload].filter(Boolean).join(" ");
  // Extensions start `pi` by its name too.
  process.env.PATH = [process.env.PATH, join(folder, "../../.bin"), dirname(process.execPath)].join(delimiter);
}

/** Between turns, a child has only the models that pi itself has keys for, and tools only at `--allow all`. */
export function tellChildren() {
  const paths = state.sources.filter((it) => existsSync(it.path)).map((it) => realpathSync(it.path));
  const roots = paths.map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
  const access = state.isInTurn ? { ...toolAccess(), model: nameOf(currentModel()) } : { level: state.situation.level };
  process.env.VIS_PI_LOAN = JSON.stringify({ ...access, roots });
}

/** For each turn. */
export function lend() {
  told = JSON.stringify(choice(undefined, undefined));
  if (state.isInTurn) {
    if (own && own !== told) chosen = {};
    own = told;
  }
  lent.lendTo(state.runner.modelRegistry.runtime, loan());
  tellChildren();
}

/** @param {string} provider */
export const isLent = (provider) => loan()?.models.some((/** @type {any[]} */ [it]) => it.provider === provider);

/** @param {any} model */
export async function setModel(model) {
  try {
    // Between turns there is nothing to open it with, so the next turn finds out.
    if (state.isInTurn) await detached(() => ask("check_model", choice(model, chosen.level)));
    if (!state.runner.modelRegistry.find(model.provider, model.id)) throw new Error("it is not in the registry");
  } catch (error) {
    warn(`An extension could not switch to ${nameOf(model)}: ${words(error)}`);
    return false;
  }
  const previousModel = currentModel();
  chosen.model = model;
  tellChildren();
  state.runner.sessionManager.appendModelChange(model.provider, model.id);
  if (nameOf(previousModel) !== nameOf(model)) await emit("model_select", { model, previousModel, source: "set" });
  return true;
}

/** @param {string} level */
export function setThinkingLevel(level) {
  if (!LEVELS.includes(level)) throw new Error(`${level} is no thinking level; those are ${LEVELS.join(", ")}`);
  const previousLevel = thinkingLevel();
  if (level === previousLevel) return;
  chosen.level = level;
  state.runner.sessionManager.appendThinkingLevelChange(level);
  void emit("thinking_level_select", { level, previousLevel });
}

/** The model for the next step; null if vis has it already. */
export function takeModel() {
  const wanted = choice(chosen.model, chosen.level);
  const isNews = JSON.stringify(wanted) !== told;
  told = JSON.stringify(wanted);
  return isNews ? wanted : null;
}

/** Whether extensions have left a choice that no step has used. */
export const hasUnusedChoice = () => ![own, told].includes(JSON.stringify(choice(chosen.model, chosen.level)));
