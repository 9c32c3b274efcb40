import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { apply } from "../../../../src/agent/plugins/dsh/index.ts";
import { removeFolder, temporaryFolder } from "../../../support/service.ts";

function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Loads the plugin as dsh does, and hands it frozen events. */
export async function loadPlugin(config: object) {
  const spoolDir = temporaryFolder();
  const listeners = new Map();
  let dispose = async () => {};
  const context = {
    on: (event, listener) => listeners.set(event, listener),
    effect(start) {
      dispose = start();
    },
  };
  apply(context, { spoolDir, ...config });
  await setImmediate();
  onTestFinished(async () => {
    await dispose();
    removeFolder(spoolDir);
  });
  const emit = (event: string, ...args: unknown[]) => listeners.get(event)?.(...args.map(deepFreeze));

  /** A session whose events a test writes, in the shapes of the captures and of dsh's type declarations. */
  function session(id: string, header = {}) {
    const host = { id, header };
    const log = (type: string, data = {}) => emit("session/event", host, { type, data });
    emit("session/created", host);
    return {
      host,
      log,
      begin(text: string, source: object = { kind: "user" }) {
        log("turn/start");
        log("step/start");
        log("user/message", { source, content: [{ type: "text", text }] });
      },
      call: (callId: string, name: string, args = {}) =>
        log("tool/call", { callId, name, arguments: JSON.stringify(args) }),
      result(callId: string, result: object) {
        emit("tools/result", { callId, agent: { session: host } }, { isError: false, content: [], ...result });
        log("tool/result", { message: { content: [{ toolCallId: callId, content: [] }] } });
      },
      answer(text: string) {
        log("step/start");
        log("assistant/message", { message: { content: [{ type: "text", text }] } });
        log("turn/end", { reason: { kind: "completed" } });
      },
    };
  }
  return { spoolDir, listeners, emit, session, dispose: () => dispose() };
}

export type Plugin = Awaited<ReturnType<typeof loadPlugin>>;

/** Plays a capture of real dsh at its recorded times, up to the moment when the plugin is disposed of. */
export function replay({ emit }: Plugin, capture: string) {
  const lines = readFileSync(join(import.meta.dirname, "../../../fixtures/dsh-events", `${capture}.jsonl`), "utf8");
  const sessions = new Map();
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  for (const line of lines.trim().split("\n")) {
    const { at, event, sessionId, header, payload, exec, result } = JSON.parse(line);
    clock.mockReturnValue(at);
    if (event === "dispose:start") return;
    if (event === "session/created") emit(event, sessions.set(sessionId, { id: sessionId, header }).get(sessionId));
    else if (event === "session/event") emit(event, sessions.get(sessionId), payload);
    else if (event === "tools/result")
      emit(event, { ...exec, agent: { session: sessions.get(exec.agent["session.id"]) } }, result);
  }
}
