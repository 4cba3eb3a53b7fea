// Puts the models that vis serves into pi's registry, in the host and in its children.

/** @typedef {{url: string, token: string, models: [any, boolean][]}} Loan */

/** For pi's own reckoning, where vis knows no figure. */
const ASSUMED = { contextWindow: 128_000, maxTokens: 16_384 };

/** @param {[any, boolean]} pair A model of vis's, and whether it reasons. */
function definition([{ id, context_window: contextWindow, max_output_tokens: maxTokens, price }, reasoning]) {
  const { input = 0, output = 0, cache_read: cacheRead = 0, cache_write: cacheWrite = 0 } = price ?? {};
  return {
    id,
    name: id,
    reasoning,
    input: ["text", "image"],
    cost: { input, output, cacheRead, cacheWrite },
    contextWindow: contextWindow ?? ASSUMED.contextWindow,
    maxTokens: maxTokens ?? ASSUMED.maxTokens,
  };
}

/** @param {any} runtime @param {Loan} loan */
function lendTo(runtime, { url, token, models }) {
  const byProvider = Map.groupBy(models, ([model]) => model.provider);
  const shared = Object.getPrototypeOf(runtime);
  // Each registration would check the keys of all providers anew, and these need no check.
  runtime.refresh = async () => {};
  for (const [provider, own] of byProvider) {
    if (runtime.getRegisteredProviderIds().includes(provider)) shared.unregisterProvider.call(runtime, provider);
    // This wins over a key that pi has stored for the provider.
    runtime.credentials.setRuntimeApiKey(provider, token);
    const config = { api: "pi-messages", baseUrl: `${url}/${provider}`, apiKey: token, models: own.map(definition) };
    shared.registerProvider.call(runtime, provider, config);
  }
  delete runtime.refresh;
  // An extension's own registration of one of these would send the token to its server.
  for (const method of ["registerProvider", "registerNativeProvider", "unregisterProvider"])
    runtime[method] = (/** @type {any} */ provider, /** @type {any} */ config) =>
      byProvider.has(provider.id ?? provider) || shared[method].call(runtime, provider, config);
}

/** For each registry that is made from now on. @param {any} ModelRuntime @param {() => Promise<Loan | undefined>} getLoan */
function lendToNew(ModelRuntime, getLoan) {
  const create = ModelRuntime.create.bind(ModelRuntime);
  ModelRuntime.create = async (/** @type {object} */ options) => {
    const [runtime, loan] = await Promise.all([create(options), getLoan()]);
    if (loan) {
      lendTo(runtime, loan);
      await runtime.refresh({ allowNetwork: false });
    }
    return runtime;
  };
}

module.exports = { lendTo, lendToNew };
