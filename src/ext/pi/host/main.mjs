// The host of pi's extensions: pi's own loader and runner, driven by vis.
import module from "node:module";
import { serve, words } from "./channel.mjs";
import { capturePrinting, command } from "./commands.mjs";
import { load } from "./loading.mjs";
import { input } from "./prompts.mjs";
import { stream } from "./providers.mjs";
import * as run from "./run.mjs";
import { enter, shutDown } from "./session.mjs";
import { emit, reportFailure, state } from "./state.mjs";
import * as tools from "./tools.mjs";
import { shortcut, terminalInput } from "./ui.mjs";

// An old Node lacks this, and must get as far as telling its version.
module.enableCompileCache?.(process.argv[2]);

/** An error in a timer or a watcher is its extension's, and must not end the others. @param {unknown} error */
function stray(error) {
  const trace = error instanceof Error ? (error.stack ?? "") : "";
  reportFailure(state.sources.find((it) => trace.includes(it.path))?.path ?? "pi", `threw ${words(error)}`);
}
process.on("uncaughtException", stray).on("unhandledRejection", stray);
capturePrinting();

serve({
  hello: () => ({ protocol: 1, node: process.versions.node }),
  load,
  enter,
  command,
  input,
  begin: run.begin,
  ask: run.ask,
  outgoing: run.outgoing,
  response: (response) => emit("after_provider_response", response),
  wire: run.wire,
  delta: run.delta,
  replied: run.replied,
  end_step: run.endStep,
  next_run: run.nextRun,
  end: run.end,
  tool_start: tools.start,
  tool_call: tools.check,
  call_tool: tools.execute,
  tool_result: tools.amend,
  tool_end: tools.end,
  stream,
  shortcut,
  terminal_input: terminalInput,
  before_fork: () => emit("session_before_fork", { entryId: state.runner.sessionManager.getLeafId(), position: "at" }),
  shut_down: shutDown,
});
