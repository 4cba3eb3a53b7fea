// Loads the extensions, and says what each declares, in the form of vis's registrations.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { lendTools, prepareLending } from "./models.mjs";
import { declareProvider } from "./providers.mjs";
import { bind } from "./session.mjs";
import { isWithin, state } from "./state.mjs";
import { declareTool } from "./tools.mjs";

const IMPORT = /(?:from|import|require)\s*\(?\s*["'](\.{1,2}\/[^"']+)["']/g;
const VARIABLE = /process\.env(?:\.|\[["'])(\w+)/g;

/** With none of pi's own settings or folders, which may be an untrusted project's.
 * @param {string} cwd @param {object} paths */
export async function loadResources(cwd, paths) {
  const loader = new state.pi.DefaultResourceLoader({
    cwd,
    agentDir: state.pi.getAgentDir(),
    settingsManager: state.pi.SettingsManager.inMemory(),
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    noContextFiles: true,
    ...paths,
  });
  await loader.reload();
  return loader;
}

/** @param {{folder: string, cwd: string, sources: {name: string, path: string}[]}} params */
export async function load({ folder, cwd, sources }) {
  process.chdir(cwd);
  folder = resolve(folder);
  // Extensions start more of pi by this path.
  process.argv = [process.argv[0], join(folder, "dist/bundle/cli.js")];
  lendTools();
  const pi = await import(pathToFileURL(join(folder, "dist/bundle/index.js")).href);
  Object.assign(state, { pi, folder, sources });
  pi.initTheme();
  prepareLending(folder);
  const { errors, ...found } = await instantiate(cwd);
  return sources.map(({ name, path }) => {
    // pi counts a clash of names among its errors, though both extensions have loaded.
    const failure = errors.find(
      (/** @type {any} */ it) => isWithin(path, it.path) && !/ conflicts with /.test(it.error),
    );
    return failure ? { error: failure.error } : describe(name, path, found);
  });
}

/** pi takes a folder with prompts, skills or themes for a package, and then overlooks its index. @param {string} path */
function withIndex(path) {
  const has = (/** @type {string} */ name) => existsSync(join(path, name));
  const isOverlooked = ["prompts", "skills", "themes"].some(has) && !has("extensions") && !manifestOf(path).pi;
  const index = isOverlooked && ["index.ts", "index.js"].find(has);
  return index ? [path, join(path, index)] : [path];
}

/** @param {string} root */
function manifestOf(root) {
  const file = join(root, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8").trim()) : {};
}

/** Runs the extensions' factories, and gives them a runner. The session and the models stay. @param {string} cwd */
export async function instantiate(cwd) {
  const { pi, sources, runner: earlier } = state;
  const [loader, registry] = await Promise.all([
    loadResources(cwd, { additionalExtensionPaths: sources.flatMap((it) => withIndex(it.path)) }),
    earlier?.modelRegistry ?? pi.ModelRuntime.create().then((/** @type {any} */ it) => new pi.ModelRegistry(it)),
  ]);
  const { extensions, errors, runtime } = loader.getExtensions();
  const providers = [
    ...runtime.pendingProviderRegistrations,
    ...runtime.pendingNativeProviderRegistrations.map((/** @type {any} */ { provider, extensionPath }) => ({
      name: provider.id,
      config: provider,
      extensionPath,
    })),
  ];
  const virtualModels = [...runtime.pendingVirtualModelRegistrations];
  const mirror = earlier?.sessionManager ?? pi.SessionManager.inMemory(cwd);
  state.runner = new pi.ExtensionRunner(extensions, runtime, cwd, mirror, registry);
  state.templates = loader.getPrompts().prompts;
  providers.forEach(({ name, config }) => state.providers.set(name, config));
  bind();
  // An extension that is missing from here on could be a guard.
  if (earlier && extensions.length < earlier.extensions.length) {
    process.stderr.write(`the extensions did not load again: ${errors[0]?.error}\n`);
    process.exit(1);
  }
  return { errors, extensions, providers, virtualModels, skills: loader.getSkills().skills };
}

/** @param {string} name @param {string} root @param {Record<string, any[]>} found */
function describe(name, root, found) {
  /** @param {any[]} items @param {(item: any) => string} path */
  const own = (items, path) => items.filter((item) => isWithin(root, path(item)));
  const modules = own(found.extensions, (it) => it.path);
  /** @param {string} table @returns {any[]} */
  const all = (table) => modules.flatMap((it) => [...it[table].values()]);
  const events = [...new Set(modules.flatMap((it) => [...it.handlers.keys()]))];
  const commands = own(state.runner.getRegisteredCommands(), (it) => it.sourceInfo.path);
  const [templates, skills] = [state.templates, found.skills].map((items) => own(items, (it) => it.filePath));
  const manifest = join(root, "package.json");
  const providers = own(found.providers, (it) => it.extensionPath).map((it) => declareProvider(it.name, it.config));
  const registration = {
    name: modules.length + templates.length + skills.length ? name : "",
    description: manifestOf(root).description || "",
    instructions: all("tools")
      .flatMap((it) => it.definition.promptGuidelines ?? [])
      .join("\n"),
    tools: all("tools").map((it) => declareTool(it.definition)),
    commands: [...commands, ...templates].map((it) => ({
      name: it.invocationName ?? it.name,
      description: it.description ?? "",
      usage: it.argumentHint ?? "",
    })),
    hooks: events.map((event) => ({ name: event, description: `Handles pi's event ${event}.` })),
    flags: all("flags").map((it) => ({
      name: it.name,
      description: it.description ?? "",
      takes_text: it.type === "string",
    })),
    shortcuts: all("shortcuts").map((it) => ({ key: it.shortcut, label: it.description })),
    providers: providers.filter((it) => typeof it !== "string"),
    skills: skills.map((it) => it.baseDir),
    warnings: [
      ...providers.filter((it) => typeof it === "string"),
      ...own(found.virtualModels, (it) => it.extensionPath).map(
        () => "registers a virtual model, which vis cannot run",
      ),
      ...events.filter((it) => NEVER_SENT.test(it)).map((it) => `handles \`${it}\`, which vis never sends`),
      ...events
        .filter((it) => /compact/.test(it))
        .map((it) => `handles \`${it}\`, which vis sends only when an extension compacts`),
      ...all("tools").flatMap(({ definition }) =>
        NEVER_CALLED.filter((it) => definition[it]).map(
          (it) => `gives \`${definition.name}\` a \`${it}\`, which vis never calls`,
        ),
      ),
      ...all("shortcuts")
        .filter((it) => UNSENDABLE_KEY.test(it.shortcut))
        .map((it) => `binds ${it.shortcut}, which a terminal cannot send; the chat's menu under C-x has it`),
    ],
  };
  const documents = [manifest, ...[...templates, ...skills].flatMap((it) => [it.filePath, dirname(it.filePath)])];
  const { files, variables, mayGuard } = follow(modules.map((it) => it.path));
  return { registration, files: [root, ...documents, ...files], variables, may_guard: mayGuard };
}

const NEVER_SENT = /^(user_bash|project_trust|cache_warming)/;
const NEVER_CALLED = ["prepareLoadout", "directCallError"];
const UNSENDABLE_KEY = /^(?=.*ctrl\+)(?=.*shift\+).*\+.$|super\+|(ctrl|shift)\+(enter|return)$|ctrl\+tab$/i;

/** @param {string} path */
function moduleAt(path) {
  const guesses = [path.replace(/\.js$/, ".ts"), ...[".ts", ".js", "/index.ts", "/index.js"].map((end) => path + end)];
  return [path, ...guesses].find((guess) => existsSync(guess) && statSync(guess).isFile());
}

/** The files that these import by relative paths, and the variables that any of them names. @param {string[]} entries */
function follow(entries) {
  const [files, variables] = [new Set(entries.flatMap((entry) => moduleAt(entry) ?? [])), new Set()];
  let mayGuard = false;
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    mayGuard ||= /\btool_call\b/.test(text);
    for (const [, variable] of text.matchAll(VARIABLE)) variables.add(variable);
    for (const [, name] of text.matchAll(IMPORT)) {
      const target = moduleAt(resolve(dirname(file), name));
      if (target) files.add(target);
    }
  }
  return { files: [...files], variables: [...variables], mayGuard };
}
