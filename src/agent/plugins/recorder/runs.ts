import { asObject, asText, type JsonObject } from "../../../lib/json.ts";
import { NEVER_STARTED, runEnding } from "../../../model/openclaw/endings.ts";
import type { HookHandler } from "../../../model/openclaw/observe.ts";
import { Origin } from "../../../model/openclaw/origin.ts";
import { CUT_OFF } from "../../../model/recording/endings.ts";
import { type Ending, now } from "../../../model/recording/steps.ts";
import type { Recorder } from "../../recording/recorder.ts";
import { type Spawn, Turn } from "./turn.ts";

const MINUTE = 60_000;
/** How long a run may be silent before it is reported as it stands, or forgotten once reported. */
const PATIENCE = {
  preparing: 5 * MINUTE,
  running: 60 * MINUTE,
  ending: MINUTE,
  reported: 10 * MINUTE,
  settled: MINUTE,
};
const SWEEP_MS = 5000;
const MAX_SPAWNS = 1000;

interface Run {
  turn: Turn;
  state: keyof typeof PATIENCE;
  lastSeen: number;
  /** Whether the host sends lifecycle events for this run. Only they mark the last attempt. */
  hasLifecycle: boolean;
  /** The lifecycle event that ended the run or its latest attempt. */
  hostEnd?: JsonObject;
}

/** Follows every run in this process from hook to hook, and decides when each is over. */
export class Runs {
  readonly #recorder: Recorder;
  readonly #taskId?: string;
  readonly #runs = new Map<string, Run>();
  /** Sub-agents that were spawned and have not begun, by run id. */
  readonly #spawns = new Map<string, Spawn>();
  #hostHasLifecycle = false;
  #sweeper?: NodeJS.Timeout;

  constructor(recorder: Recorder, taskId?: string) {
    this.#recorder = recorder;
    this.#taskId = taskId;
  }

  /** What each hook does. The first three could alter a run, but no other hook shows the same facts. */
  readonly hooks = {
    before_model_resolve: (event, context) => this.#resume(event, context)?.turn.notePrompt(asText(event.prompt)),
    before_tool_call: (event, context) => this.#touch(event, context)?.turn.tools.start(event, context),
    before_message_write: ({ message }, { sessionKey }) => {
      if (asObject(message)?.role !== "assistant") return;
      for (const { turn, state } of this.#runs.values()) {
        if (state === "running" && turn.origin.sessionKey === sessionKey) turn.models.offer(asObject(message));
      }
    },
    llm_input: (event, context) => this.#resume(event, context, "running")?.turn.startAttempt(event),
    model_call_started: (event, context) => {
      const turn = this.#resume(event, context, "running")?.turn;
      turn?.noteModel(event);
      turn?.models.start(event);
    },
    model_call_ended: (event, context) => this.#touch(event, context)?.turn.models.end(event),
    after_tool_call: (event, context) => {
      const turn = this.#touch(event, context)?.turn;
      if (turn) this.#noteSpawn(turn, turn.tools.end(event), event);
    },
    agent_end: (event, context) => {
      const run = this.#touch(event, context);
      run?.turn.endAttempt(event);
      if (run?.hasLifecycle && !this.#isReported(run)) run.state = "ending";
      else if (run) this.#report(run);
    },
    llm_output: (event, context) => {
      const run = this.#touch(event, context);
      run?.turn.addUsage(event.usage);
      if (run && event.usage && this.#isReported(run) && !run.turn.models.reportedUsage) this.#report(run);
    },
  } satisfies Record<string, HookHandler>;

  onLifecycle(event: JsonObject): void {
    this.#hostHasLifecycle = true;
    const [run, data] = [this.#runs.get(String(event.runId)), asObject(event.data)];
    if (!run || run.state === "settled") return;
    run.hasLifecycle = true;
    if (data?.phase !== "end" && data?.phase !== "error") return;
    Object.assign(run, { hostEnd: data, lastSeen: now() });
    // After an error that is not settled, the host may still try a fallback model.
    if (data.phase === "end" || data.executionSettled === true) this.#report(run);
    else run.state = "ending";
  }

  /** Reports every run that is still open, as when the host stops. */
  reportAll(): void {
    for (const run of this.#runs.values()) if (!this.#isReported(run)) this.#report(run);
  }

  #touch(event: JsonObject, context: JsonObject): Run | undefined {
    const runId = asText(event.runId) ?? asText(context.runId) ?? asText(context.sessionId);
    if (runId === undefined) return undefined;
    const run = this.#runs.get(runId) ?? this.#open(runId);
    run.lastSeen = now();
    run.turn.learn(event, context);
    return run;
  }

  /** For hooks that mean more work is coming. After a run has settled, its id can only name a new one. */
  #resume(event: JsonObject, context: JsonObject, state?: "running"): Run | undefined {
    const runId = String(event.runId ?? context.runId);
    if (this.#runs.get(runId)?.state === "settled") this.#runs.delete(runId);
    const run = this.#touch(event, context);
    return run && Object.assign(run, { state: state ?? "preparing", hostEnd: undefined });
  }

  #open(runId: string): Run {
    const turn = new Turn(new Origin(runId, this.#taskId), this.#recorder);
    turn.spawn = this.#spawns.get(runId);
    this.#spawns.delete(runId);
    const run: Run = { turn, state: "running", lastSeen: 0, hasLifecycle: false };
    this.#runs.set(runId, run);
    this.#sweeper ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
    return run;
  }

  #noteSpawn(parent: Turn, spanId: string, { toolName, params, result }: JsonObject): void {
    const childId = toolName === "sessions_spawn" && asText(asObject(asObject(result)?.details)?.runId);
    if (!childId) return;
    const spawn = { traceId: parent.ids.traceId, spanId, task: asText(asObject(params)?.task) };
    const child = this.#runs.get(childId);
    if (child) child.turn.spawn = spawn;
    else this.#spawns.set(childId, spawn);
    if (child && this.#isReported(child)) this.#report(child);
    if (this.#spawns.size > MAX_SPAWNS) this.#spawns.delete(this.#spawns.keys().next().value ?? "");
  }

  #isReported({ state }: Run): boolean {
    return state === "reported" || state === "settled";
  }

  #ending({ turn, hostEnd }: Run): Ending {
    if (hostEnd) return runEnding(hostEnd, turn.attempt, turn.hasStarted);
    // A host without lifecycle events falls silent when a model is unknown or a key is missing.
    return turn.attempt ?? (turn.hasStarted || this.#hostHasLifecycle ? CUT_OFF : NEVER_STARTED);
  }

  #report(run: Run): void {
    run.turn.report(this.#ending(run), run.state === "running" ? now() : run.lastSeen);
    run.state = run.hostEnd?.executionSettled === true ? "settled" : "reported";
    run.lastSeen = now();
  }

  #sweep(): void {
    for (const [runId, run] of this.#runs) {
      if (Date.now() - run.lastSeen < PATIENCE[run.state]) continue;
      if (this.#isReported(run)) this.#runs.delete(runId);
      else this.#report(run);
    }
    if (this.#runs.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }
}
