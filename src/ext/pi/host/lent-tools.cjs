// Has vis run pi's built-in tools, in the host and in its children, so that the turn's policy binds them.
const { resolve } = require("node:path");

/** Between turns there is no `url`. @typedef {{url?: string, token?: string, cwd?: string, level?: string}} Access */

const MARK = "vis.lendTool";
const MODULES = /\/dist\/(core\/tools|bundle\/chunks)\/[^/]+\.js$/;
/** Every way to a built-in tool leads through one of pi's functions `create…ToolDefinition`. */
const TOOLS = ["Bash", "PowerShell", "Read", "Write", "Edit", "Grep", "Find", "Ls"];
const FACTORY = new RegExp(`function create(${TOOLS.join("|")})ToolDefinition\\(`, "g");

/** @type {Set<string>} */
const replaced = new Set();

/** @param {Access} access @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] */
async function askVis({ url, token }, path, body, signal) {
  // An agent of its own goes through no proxy.
  const options = {
    method: body ? "POST" : "GET",
    agent: false,
    headers: { authorization: `Bearer ${token}` },
    signal,
  };
  const response = await new Promise((answered, failed) =>
    require("node:http").request(`${url}${path}`, options, answered).on("error", failed).end(JSON.stringify(body)),
  );
  const reply = /** @type {any} */ (await require("node:stream/consumers").json(response));
  if (reply.error) throw new Error(reply.error.message);
  return reply;
}

/** The input for a tool of the turn, where the child works in another folder. @param {any} input @param {string} cwd */
function inFolder(input, cwd) {
  if ("command" in input)
    return { ...input, command: `cd '${cwd.replaceAll("'", "'\\''")}' || exit\n${input.command}` };
  const path = String(input.path ?? "").replace(/^@/, "");
  return /^~(\/|$)/.test(path) ? input : { ...input, path: resolve(cwd, path) };
}

/** @param {Access} access @param {string} name @param {any} input @param {string} cwd @param {AbortSignal} [signal] */
async function callVis(access, name, input, cwd, signal) {
  if (!access.url) throw new Error(`vis runs \`${name}\` only during a turn`);
  const call = [name, resolve(cwd) === access.cwd ? input : inFolder(input, resolve(cwd))];
  const { isError, content, details } = await askVis(access, "/tools", call, signal);
  if (isError) throw new Error(content[0].text);
  return { content, details };
}

/** Call before pi is loaded.
 * @param {() => Access} getAccess
 * @param {(context: any) => boolean} isChild False where an extension in the host uses a tool for itself. */
function lendTools(getAccess, isChild) {
  /** @param {Function} create @returns {(cwd: string, options: any) => object} */
  const lending = (create) => (cwd, options) => {
    const tool = create(cwd, options);
    const isForeign = Boolean(options?.operations || options?.spawnHook) || tool.name === "powershell";
    const execute = async (/** @type {any[]} */ ...given) => {
      const [, input, signal, , context] = given;
      const access = getAccess();
      const isOwn = !isChild(context);
      const isLeftToPi = access.level === "all" ? isOwn || isForeign || !access.url : isOwn && isForeign;
      if (isLeftToPi) return tool.execute(...given);
      if (isForeign) throw new Error(`vis cannot confine this \`${tool.name}\`, so it runs only at --allow all`);
      const prefixed = options?.commandPrefix && { command: `${options.commandPrefix}\n${input.command}` };
      return callVis(access, tool.name, { ...input, ...prefixed }, context?.cwd || cwd, signal);
    };
    return { ...tool, execute };
  };
  Reflect.set(globalThis, Symbol.for(MARK), lending);
  require("node:module").registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      const source = MODULES.test(url) ? String(loaded.source) : "";
      const lines = [...source.matchAll(FACTORY)].map(([, tool]) => {
        replaced.add(tool);
        return `create${tool}ToolDefinition = globalThis[Symbol.for("${MARK}")](create${tool}ToolDefinition);`;
      });
      return lines.length ? { ...loaded, source: `${source}\n;${lines.join("")}` } : loaded;
    },
  });
}

/** Another version of pi may make its tools in another way. @param {Access} access */
function requireLentTools({ level }) {
  if (level !== "all" && replaced.size < TOOLS.length)
    throw new Error("vis cannot confine the tools of this copy of pi, so it starts an agent only at --allow all");
}

module.exports = { askVis, lendTools, requireLentTools };
