import { once } from "node:events";
import { rm } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { asObject } from "../../../lib/json.ts";
import { type Endpoints, offerEndpoints } from "../../../model/dsh/endpoints.ts";
import type { Agent, Session, SessionEvent } from "../../../model/dsh/host.ts";
import { textOf } from "../../../model/dsh/messages.ts";
import { promptObstacle, routeOf, type TurnChange } from "../../../model/dsh/turn-changes.ts";
import { ENDPOINT_PROVIDER } from "../../../model/release.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import { abandonment, overtime, type Result } from "../../rollouts/results.ts";
import type { Attempt } from "../../rollouts/runner.ts";
import type { Settings } from "../../rollouts/settings.ts";
import { resultOf } from "./endings.ts";
import { seedOf, userMessage } from "./history.ts";
import type { AgentHandle, RolloutHost } from "./host.ts";

/** One task as the one turn of a session of its own. */
export class TaskRun {
  readonly sessionId: string;
  /** The task's own, then those of the sub-agents that it started. */
  readonly sessions: Session[] = [];
  change: TurnChange = {};
  readonly #host: RolloutHost;
  readonly #attempt: Attempt;
  readonly #end = Promise.withResolvers<Result>();
  #hasEnded = false;
  #lastText = "";
  #handle?: AgentHandle;
  #endpoints?: Endpoints;

  constructor(host: RolloutHost, attempt: Attempt) {
    this.#host = host;
    this.#attempt = attempt;
    this.sessionId = ROLLOUT_SESSION + attempt.runId;
  }

  get isOver(): boolean {
    return this.#hasEnded || this.#attempt.stop.signal.aborted;
  }

  async run(settings: Settings): Promise<Result> {
    const { rollout, runId, stop } = this.#attempt;
    stop.signal.throwIfAborted();
    const agent = await this.#createAgent(settings);
    const obstacle = rollout.prompt && (await promptObstacle(this.#host, agent));
    if (obstacle) return abandonment(obstacle.message, false);
    stop.signal.throwIfAborted();
    agent.followup(userMessage(rollout.task.input));
    const limit = setTimeout(
      () => this.#finish(overtime(runId, rollout, this.#attempt.waitingSince)),
      rollout.timeout_ms,
    );
    const stopped = once(stop.signal, "abort").then(() => Promise.reject(stop.signal.reason));
    return Promise.race([this.#end.promise, stopped]).finally(() => clearTimeout(limit));
  }

  /** Follows the log of the task's own session. */
  on({ type, data }: SessionEvent): void {
    if (type === "step/start") this.#attempt.waitingSince = Date.now();
    else if (type === "assistant/message") {
      this.#attempt.waitingSince = undefined;
      this.#lastText = textOf(asObject(data.message)?.content) ?? this.#lastText;
    } else if (type === "turn/end")
      this.#finish(resultOf(this.#attempt.runId, asObject(data.reason) ?? {}, this.#lastText));
  }

  async cleanUp(): Promise<void> {
    const persistence = this.#host.get("sessionPersistence");
    try {
      if (this.#handle) await this.#close(this.#handle);
    } finally {
      this.#endpoints?.close();
    }
    // dsh has no call that deletes a session. Its files are in a folder that is named after it.
    for (const { id, header } of this.sessions) {
      const folder = dirname(persistence?.locate(header)?.path ?? "");
      if (basename(folder) === id) await rm(folder, { recursive: true, force: true });
    }
  }

  #finish(result: Result): void {
    this.#hasEnded = true;
    this.#end.resolve(result);
  }

  /** As the profile makes a user's: on the default model, which sub-agents inherit, and with the default preset. */
  async #createAgent(settings: Settings): Promise<Agent> {
    const { rollout, runId } = this.#attempt;
    const { model, task } = rollout;
    const own = this.#host.agentDefaultModel.currentSelection();
    const route = model ? routeOf(model) : own;
    if (model && "base_url" in model) {
      // A provider for each run, since two arms may give one name to different endpoints.
      route.provider = `${ENDPOINT_PROVIDER}-${runId}`;
      this.#endpoints = offerEndpoints(this.#host, route.provider, settings);
      await this.#endpoints.add(model);
    }
    this.change = { release: rollout, route };
    const presets = this.#host.get("agentPresets");
    const agentPreset = (await presets?.resolve())?.id;
    this.#handle = await this.#host.agents.create({
      sessionId: this.sessionId,
      meta: { cwd: process.cwd(), ...(agentPreset && { agentPreset }) },
      agentOptions: { provider: own.provider, model: own.model },
      seed: task.history.length > 0 ? seedOf(task.history, own) : undefined,
      setup: async (agentContext) => void (agentPreset && (await presets?.mount(agentContext, agentPreset))),
    });
    return this.#handle.agent;
  }

  async #close(handle: AgentHandle): Promise<void> {
    const { agent } = handle;
    try {
      agent.cancel({ kind: "user" });
      await this.#host.get("subagents")?.drainContinuableDescendants([agent]);
      await agent.whenIdle();
      // What is written later would bring the files back.
      await this.#host.sessions.flush(agent.session);
    } finally {
      await handle.dispose();
    }
  }
}
