// The part of DeepSeek Harness that the recorder uses, as of 0.1.0-rc.8.
import type { JsonObject } from "../../../lib/json.ts";
import type { SessionEvent } from "../../../model/dsh/host.ts";

export interface HostSession {
  id: string;
  header?: { parentSession?: string; origin?: string };
  /** The request settings in force, for a recorder that was loaded after they were logged. */
  requestHeader?(): JsonObject | undefined;
}

export interface ToolExecution {
  callId: string;
  agent?: { session: HostSession };
}

/** These events are notifications. dsh's waterfalls, through which a plugin can alter a run, are left out on purpose. */
export interface HostEvents {
  "session/created"(session: HostSession): void;
  "session/event"(session: HostSession, event: SessionEvent): void;
  "session/disposed"(session: HostSession): void;
  "tools/result"(execution: ToolExecution, result: JsonObject): void;
}

export interface HostContext {
  on(event: keyof HostEvents, listener: (...args: never[]) => void): void;
  effect(start: () => () => Promise<void>): void;
}
