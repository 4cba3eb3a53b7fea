// Loads the extensions, and says what each declares, in the form of vis's registrations.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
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
  // Extensions start more of pi by this path.
  process.argv = [process.argv[0], join(folder, "dist/bundle/cli.js")];
  const pi = await import(pathToFileURL(join(folder, "dist/bundle/index.js")).href);
  Object.assign(state, { pi, sources });
  pi.initTheme();
  const [loader, models] = await Promise.all([
    loadResources(cwd, { additionalExtensionPaths: sources.map((it) => it.path) }),
    pi.ModelRuntime.create(),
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
  const mirror = pi.SessionManager.inMemory(cwd);
  state.runner = new pi.ExtensionRunner(extensions, runtime, cwd, mirror, new pi.ModelRegistry(models));
  state.templates = loader.getPrompts().prompts;
  providers.forEach(({ name, config }) => state.providers.set(name, config));
  bind();
  const found = { extensions, providers, virtualModels, skills: loader.getSkills().skills };
  return sources.map(({ name, path }) => {
    // pi counts a clash of names among its errors, though both extensions have loaded.
    const failure = errors.find(
      (/** @type {any} */ it) => isWithin(path, it.path) && !/ conflicts with /.test(it.error),
    );
    return failure ? { error: failure.error } : describe(name, path, found);
  });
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
    description: (existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8").trim()).description) || "",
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
    ],
  };
  const documents = [manifest, ...[...templates, ...skills].flatMap((it) => [it.filePath, dirname(it.filePath)])];
  const { files, variables } = follow(modules.map((it) => it.path));
  return { registration, files: [root, ...documents, ...files], variables };
}

const NEVER_SENT =
  /^(user_bash|project_trust|cache_warming|model_select|thinking_level|session_(before_)?(switch|compact|tree))/;

/** @param {string} path */
function moduleAt(path) {
  const guesses = [path.replace(/\.js$/, ".ts"), ...[".ts", ".js", "/index.ts", "/index.js"].map((end) => path + end)];
  return [path, ...guesses].find((guess) => existsSync(guess) && statSync(guess).isFile());
}

/** The files that these import by relative paths, and the variables that any of them names. @param {string[]} entries */
function follow(entries) {
  const [files, variables] = [new Set(entries.flatMap((entry) => moduleAt(entry) ?? [])), new Set()];
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    for (const [, variable] of text.matchAll(VARIABLE)) variables.add(variable);
    for (const [, name] of text.matchAll(IMPORT)) {
      const target = moduleAt(resolve(dirname(file), name));
      if (target) files.add(target);
    }
  }
  return { files: [...files], variables: [...variables] };
}
