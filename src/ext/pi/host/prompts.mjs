// From what was typed to what the model is asked: commands, the `input` event and prompt templates.
import { commandContext, discoveredSkills } from "./session.mjs";
import { state, textOf } from "./state.mjs";
import { takeToolset } from "./tools.mjs";

/** Whether the prompt is one that an extension sent. */
let isSent = false;

/** @param {string} text */
const split = (text) => /^\/(\S+)\s*([^]*)$/.exec(text)?.slice(1) ?? [];

/** Fills in `$1`, `$@`, `$ARGUMENTS`, `${1:-default}` and `${@:2:3}`. @param {string} text */
function expand(text) {
  const [name, rest] = split(text);
  const template = state.templates.find((it) => it.name === name);
  if (!template) return text;
  const given = (rest.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  /** @param {string} key */
  const value = (key) => (/^\d/.test(key) ? (given[Number(key) - 1] ?? "") : given.join(" "));
  const places = /\$\{(\d+|@|ARGUMENTS):-([^}]*)\}|\$\{@:(\d+)(?::(\d+))?\}|\$(\d+|@|ARGUMENTS)/g;
  return template.content.replace(places, (/** @type {string[]} */ ...[, key, fallback, from, count, plain]) => {
    if (from)
      return given
        .slice(Math.max(Number(from) - 1, 0))
        .slice(0, count ? Number(count) : undefined)
        .join(" ");
    return key ? value(key) || fallback : value(plain);
  });
}

/** Gives the prompt that the command leads to, or else its answer. @param {{name: string, text: string}} params */
export async function command({ name, text }) {
  /** @type {string[]} */
  const said = (state.said = []);
  /** @type {string | undefined} */
  let prompt = `/${name} ${text}`.trim();
  try {
    for (let expands = true; prompt !== undefined && expands;) {
      const [word, rest] = split(prompt);
      const found = state.runner.getCommand(word);
      if (!found) return { prompt: expand(prompt) };
      await found.handler(rest, commandContext(said));
      const place = state.queue.findIndex((it) => it.startsRun);
      const [next] = place < 0 ? [] : state.queue.splice(place, 1);
      [prompt, expands, isSent] = [next && textOf(next.message.content), Boolean(next?.expands), Boolean(next)];
    }
  } finally {
    state.said = undefined;
  }
  return { prompt, answer: said.join("\n") };
}

/** @param {{text: string | null}} params The text is null in mid-turn. */
export async function input({ text }) {
  const source = isSent ? "extension" : "interactive";
  isSent = false;
  const result =
    text !== null && state.runner.hasHandlers("input") ? await state.runner.emitInput(text, undefined, source) : {};
  const changed = result.action === "transform" ? result.text : text;
  return {
    prompt: changed === null || state.situation.is_literal ? changed : expand(changed),
    is_handled: result.action === "handled",
    instructions: discoveredSkills,
    toolset: takeToolset(true),
  };
}
