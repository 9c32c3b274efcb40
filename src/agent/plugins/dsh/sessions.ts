import { asObject, type JsonObject } from "../../../lib/json.ts";
import type { SessionEvent } from "../../../model/dsh/host.ts";
import { CUT_OFF } from "../../../model/recording/endings.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { Recorder } from "../../recording/recorder.ts";
import type { HostEvents, HostSession } from "./host.ts";
import { type Spawn, Turn } from "./turn.ts";

interface Session {
  /** The model, system prompt and tools. dsh logs them only when they change. */
  header?: JsonObject;
  /** The latest turn, which is kept after its end for a sub-agent that starts late. */
  turn?: Turn;
  /** Where a sub-agent's first turn belongs. */
  spawn?: Spawn;
  /** A rollout started this sub-agent, directly or through others. */
  servesRollout?: boolean;
}

/** Routes dsh's events to the turn that each session is in. Sessions run side by side; a sub-agent has its own. */
export class Sessions {
  readonly #recorder: Recorder;
  readonly #sessions = new Map<string, Session>();

  readonly listeners: HostEvents = {
    "session/created": (host) => {
      const parent = this.#parentOf(host);
      const turn = parent?.turn;
      this.#sessions.set(host.id, {
        spawn: turn && { turn, duringCall: turn.tools.onlyOpenCall() },
        servesRollout: parent && (parent.servesRollout || host.header?.parentSession?.startsWith(ROLLOUT_SESSION)),
      });
    },
    "session/event": (host, event) => this.#onEvent(host, event),
    "session/disposed": ({ id }) => {
      this.#sessions.get(id)?.turn?.end(CUT_OFF);
      this.#sessions.delete(id);
    },
    "tools/result": ({ agent, callId }, result) => {
      if (agent) this.#sessions.get(agent.session.id)?.turn?.tools.settle(callId, result);
    },
  };

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** After SIGTERM dsh reports neither a running tool's result nor the turn's end. */
  cutOffAll(): void {
    for (const { turn } of this.#sessions.values()) turn?.end(CUT_OFF);
  }

  /** A conversation that the user forked also names a parent, and is no sub-agent. */
  #parentOf({ header }: HostSession): Session | undefined {
    return header?.origin === "subagent" ? this.#sessions.get(header.parentSession ?? "") : undefined;
  }

  #onEvent(host: HostSession, { type, data }: SessionEvent): void {
    const session = this.#sessions.get(host.id) ?? {};
    this.#sessions.set(host.id, session);
    if (type === "request/header") session.header = asObject(data.header);
    // A step outside a turn means that the recorder was loaded in the middle of one.
    if (type === "turn/start" || (type === "step/start" && !session.turn?.isOpen)) this.#startTurn(host, session);
    if (session.turn?.isOpen) session.turn.on(type, data);
  }

  #startTurn(host: HostSession, session: Session): void {
    session.turn?.end(CUT_OFF);
    const parentTurn = this.#parentOf(host)?.turn;
    const spawn = session.spawn ?? (parentTurn?.isOpen ? { turn: parentTurn } : undefined);
    const isRollout = host.id.startsWith(ROLLOUT_SESSION);
    const usualKind = host.header?.origin === "subagent" ? "subagent" : "user";
    session.turn = new Turn(this.#recorder, {
      conversationId: host.id,
      // Whatever else a rollout sets off must stay out of the statistics too, but only its first turn is the run.
      kind: isRollout || (session.servesRollout && !spawn) ? "rollout" : usualKind,
      runId: isRollout && !session.turn ? host.id.slice(ROLLOUT_SESSION.length) : undefined,
      spawn,
      header: () => session.header ?? host.requestHeader?.(),
    });
    session.spawn = undefined;
  }
}
