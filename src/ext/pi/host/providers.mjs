// Extensions' providers. vis speaks to one with a base URL itself; one with `streamSimple` runs here.
import { tell } from "./channel.mjs";
import { withCustomTypes } from "./mirror.mjs";
import { emit, state } from "./state.mjs";

/** @type {Record<string, string>} */
const WIRES = { "openai-completions": "chat", "openai-responses": "responses", "anthropic-messages": "messages" };

/** @param {string} value */
const variableIn = (value) => /^\$\{?(\w+)\}?$/.exec(value)?.[1];

/** Or why it cannot be used. @param {string} name @param {any} config */
export function declareProvider(name, config) {
  /** @type {any[]} */
  const models = config.getModels?.() ?? config.models ?? [];
  const api = config.api ?? models[0]?.api;
  if (api && !WIRES[api] && !config.streamSimple)
    return `has the provider \`${name}\`, whose format ${api} vis does not speak`;
  const entry = (/** @type {any} */ { contextWindow, maxTokens, reasoning, cost }) => ({
    context_window: contextWindow,
    max_output_tokens: maxTokens,
    thinks: Boolean(reasoning),
    price: cost && { input: cost.input, output: cost.output, cache_read: cost.cacheRead, cache_write: cost.cacheWrite },
  });
  const table = { default_model: models[0]?.id, models: Object.fromEntries(models.map((it) => [it.id, entry(it)])) };
  const description = config.name ?? "";
  if (config.streamSimple)
    return { name, description, table: { ...table, key_optional: true }, functions: ["streamSimple"] };
  const headers = Object.entries(config.headers ?? {});
  const base = (config.baseUrl ?? models[0]?.baseUrl)?.replace(/\/$/, "");
  const isAnthropic = api === "anthropic-messages";
  const variable = variableIn(config.apiKey ?? "");
  const access = {
    wire: WIRES[api],
    base_url: base && isAnthropic ? `${base}/v1` : base,
    key_header: isAnthropic && !config.authHeader ? "x-api-key" : undefined,
    key_variable: variable,
    api_key: variable ? undefined : config.apiKey,
    headers: Object.fromEntries(headers.filter(([, value]) => !variableIn(value))),
    header_variables: Object.fromEntries(
      headers.map(([key, value]) => [key, variableIn(value)]).filter(([, it]) => it),
    ),
  };
  return { name, description, table: { ...table, ...access }, functions: [] };
}

/** Gives the whole message. @param {any} request @param {AbortSignal} signal */
export async function stream({ provider, id, system, messages, tools, options, is_step: isStep }, signal) {
  const { modelRegistry } = state.runner;
  const config = state.providers.get(provider);
  const model = modelRegistry.find(provider, id) ?? {
    id,
    name: id,
    provider,
    api: config.api,
    baseUrl: config.baseUrl,
  };
  const toolsAdded = tools.map((/** @type {any} */ it) => ({
    name: it.name,
    description: it.description,
    parameters: it.input_schema,
  }));
  const history = state.pi.convertToLlm(withCustomTypes(messages));
  // The prompt and the tools are given in both of the forms that pi's versions have.
  const context = {
    systemPrompt: system,
    tools: toolsAdded,
    messages: [{ role: "system", content: system, toolsAdded }, ...history],
  };
  const { apiKey, headers = {} } = await modelRegistry.getApiKeyAndHeaders(model);
  const all = {
    ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== null)),
    apiKey: apiKey ?? (await modelRegistry.getApiKeyForProvider(provider)),
    headers: isStep ? await state.runner.emitBeforeProviderHeaders(headers) : headers,
    signal,
    ...(isStep && {
      onPayload: (/** @type {unknown} */ payload) => state.runner.emitBeforeProviderRequest(payload),
      onResponse: (/** @type {object} */ response) => emit("after_provider_response", response),
    }),
  };
  for await (const event of config.streamSimple(model, context, all)) {
    if (event.type === "done" || event.type === "error") return event.message ?? event.error;
    tell("streamed", { type: event.type, part: event.contentIndex, text: event.delta });
  }
  throw new Error("its stream ended without a message");
}
