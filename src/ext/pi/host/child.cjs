// Node loads this first in each of the host's descendants. A pi among them gets the turn's models and tools, with no
// change to pi's files, where they would outlast the turn.
const { existsSync, realpathSync } = require("node:fs");

const MARK = "vis.lendToNew";
const RUNTIME = /pi-coding-agent\/dist\/(core\/model-runtime|bundle\/chunks\/[^/]+)\.js$/;

/** @param {{url?: string, token?: string, level?: string, model?: string, roots: string[]}} access */
function prepare(access) {
  const script = process.argv[1] && existsSync(process.argv[1]) ? realpathSync(process.argv[1]) : "";
  const isPi = script.includes("/pi-coding-agent/dist/");
  if (!isPi && !access.roots.some((root) => script.startsWith(`${root}/`))) return;
  const has = (/** @type {string[]} */ ...flags) => process.argv.some((word) => flags.includes(word.split("=")[0]));
  if (isPi && access.model && has("-p", "--print", "--mode") && !has("--model", "--models", "--provider"))
    process.argv.splice(2, 0, "--model", access.model);
  const direct = [process.env.no_proxy ?? process.env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");
  if (!direct.startsWith("*")) Object.assign(process.env, { no_proxy: direct, NO_PROXY: direct });

  const { lendToNew } = require("./lent-models.cjs");
  const { askVis, lendTools, requireLentTools } = require("./lent-tools.cjs");
  const fetchLoan = async () => {
    requireLentTools(access);
    const { url, token } = access;
    return url && token ? { url, token, models: await askVis(access, "/models") } : undefined;
  };
  lendTools(
    () => access,
    () => true,
  );
  Reflect.set(globalThis, Symbol.for(MARK), (/** @type {any} */ it) => lendToNew(it, fetchLoan));
  require("node:module").registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = RUNTIME.test(url) ? String(loaded.source) : "";
      if (!/class ModelRuntime\b|\bModelRuntime=class/.test(source)) return loaded;
      return { ...loaded, source: `${source}\n;globalThis[Symbol.for("${MARK}")](ModelRuntime);` };
    },
  });
}

if (process.env.VIS_PI_LOAN) prepare(JSON.parse(process.env.VIS_PI_LOAN));
