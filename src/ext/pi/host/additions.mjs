// What extensions have added to the session, as vis stores it and sends it to the model.
import { ask } from "./channel.mjs";
import { takeNotes } from "./mirror.mjs";
import { imagesOf, state, textOf } from "./state.mjs";

const REPLACING = ["vis_leaf", "vis_session", "compaction"];

/** @param {any} content */
const filesIn = (content) =>
  imagesOf(content).map(({ data, mimeType }) => ({ filename: "image", media_type: mimeType, base64: data }));

/** @param {string} turnId @returns {Promise<{filename: string, media_type: string, base64: string}[]>} */
export const filesOfTurn = (turnId) => ask("turn_files", { turn_id: turnId });

/** @param {any} call @param {any[]} later */
function withResult({ id, name, arguments: input = {} }, later) {
  const result = later.find((it) => it.role === "toolResult" && it.toolCallId === id);
  const output = result ? textOf(result.content) : "The result was left out.";
  return { call_id: id, tool: name, input, output, files: filesIn(result?.content), is_error: result?.isError ?? true };
}

/** The branch that the session is on, as the model is to see it. */
async function history() {
  const all = state.pi.convertToLlm(state.runner.sessionManager.buildSessionContext().messages);
  const given = [];
  for (const [place, { role, content, filesOfTurn: turnId, dropsImages }] of all.entries()) {
    if (role === "user") {
      const stored = turnId ? await filesOfTurn(turnId) : [];
      const files = [
        ...stored.filter((it) => !dropsImages || !it.media_type.startsWith("image/")),
        ...filesIn(content),
      ];
      given.push({ role, text: textOf(content), files });
    } else if (role === "assistant") {
      // No provider takes a history that begins with a reply.
      if (!given.length) given.push({ role: "user", text: "Go on.", files: [] });
      const calls = Array.isArray(content) ? content.filter((part) => part.type === "toolCall") : [];
      given.push({ role, text: textOf(content), calls: calls.map((call) => withResult(call, all.slice(place))) });
    }
  }
  return { type: "messages", messages: given, replaces_history: true };
}

/** @param {any} note @returns {object[]} */
function sentBy(note) {
  // vis has the prompt's text already.
  const content = note.type === "vis_prompt" ? imagesOf(contentOf(note.entry)) : contentOf(note);
  const [text, files] = [textOf(content), filesIn(content)];
  if (files.length) return [{ type: "messages", messages: [{ role: "user", text, files }], replaces_history: false }];
  return text.trim() ? [{ type: "instruction", text }] : [];
}

/** @param {any} entry */
const contentOf = (entry) => (entry?.type === "custom_message" ? entry.content : entry?.message?.content);

/** Notes to store, and blocks that the model is sent. */
export async function takeAdditions(replacesHistory = false) {
  const notes = takeNotes();
  const isReplaced = replacesHistory || notes.some((it) => REPLACING.includes(it.type));
  return { notes, messages: isReplaced ? [await history()] : notes.flatMap(sentBy) };
}
