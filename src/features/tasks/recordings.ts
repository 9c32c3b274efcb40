// An agent's turns as mining and replay need them. Each is derived once, however often it is asked for.
import { setImmediate } from "node:timers/promises";
import { historyIn, historyOfTurns } from "../../analysis/history.ts";
import { ownCalls } from "../../analysis/own-calls.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { hasUntellingName } from "../../analysis/tool-kinds.ts";
import type { HistoryMessage } from "../../api/messages.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import type { ToolCall, Trajectory } from "../../api/turns.ts";
import { MAX_CHECKS } from "../../model/tasks.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";

/** On either side of a turn. */
const NEIGHBOURS = 20;
const PAGE = 500;
const FAILURES_READ = 1000;

export interface RecordedTurn extends Omit<Trajectory, "model_calls" | "tool_calls" | "sub_agents"> {
  /** The agent's own, without those of its sub-agents. */
  calls: ToolCall[];
}

export class Recordings {
  readonly agent: string;
  readonly #stores: TrajectoryStores;
  readonly #turns = new Map<string, Promise<RecordedTurn | undefined>>();
  #preparatory?: Promise<string[]>;

  constructor(stores: TrajectoryStores, agent: string) {
    this.#stores = stores;
    this.agent = agent;
  }

  turn(id: string): Promise<RecordedTurn | undefined> {
    const turn = this.#turns.get(id) ?? this.#read(id);
    this.#turns.set(id, turn);
    turn.catch(() => this.#turns.delete(id));
    return turn;
  }

  /** Leaves out those that have been deleted. */
  async whole(turns: { id: string }[]): Promise<RecordedTurn[]> {
    const found: RecordedTurn[] = [];
    for (const { id } of turns) found.push(...[await this.turn(id)].filter((turn) => turn !== undefined));
    return found;
  }

  /** Newest first. Users' turns, unless the filter sets `kind`. */
  async newest(most: number, filter: TurnFilter = {}): Promise<TurnSummary[]> {
    const turns: TurnSummary[] = [];
    let cursor: string | undefined;
    do {
      const limit = Math.min(PAGE, most - turns.length);
      const page = await this.#stores.turns.list({ kind: "user", ...filter, agent: this.agent }, { limit, cursor });
      turns.push(...page.items);
      cursor = page.next_cursor ?? undefined;
    } while (cursor && turns.length < most);
    return turns;
  }

  /** Read from the index, since some depend on feedback and on earlier turns. */
  async findingsOf({ id }: { id: string }): Promise<string[]> {
    return Object.keys((await this.#stores.turns.get(id, this.agent))?.findings ?? {}).sort();
  }

  /** The turns of its conversation that came next, oldest first. */
  async after({ id, conversation_id, started_at }: RecordedTurn, most = NEIGHBOURS): Promise<RecordedTurn[]> {
    if (conversation_id === null) return [];
    const filter = { agent: this.agent, kind: "user", conversation_id, from: new Date(started_at) } as const;
    const { items } = await this.#stores.turns.list(filter, { limit: most + 1, order: "oldest" });
    return this.whole(items.slice(items.findIndex((turn) => turn.id === id) + 1));
  }

  /** Those that came before, oldest first. */
  async before({ conversation_id, started_at }: RecordedTurn): Promise<RecordedTurn[]> {
    if (conversation_id === null) return [];
    return this.whole((await this.newest(NEIGHBOURS, { conversation_id, to: new Date(started_at) })).toReversed());
  }

  async historyOf(turn: RecordedTurn): Promise<HistoryMessage[]> {
    const derived = await findTurn(this.#stores, turn.id, this.agent);
    const sent = historyIn(derived && ownCalls(derived).opening());
    return sent.length > 0 ? sent : historyOfTurns(await this.before(turn));
  }

  /** The tools that the agent calls between a failure and its retry, where their names do not say that they act. */
  preparatoryTools(): Promise<string[]> {
    this.#preparatory ??= this.newest(FAILURES_READ, { tool_outcome: "failed" }).then((turns) => {
      const between = turns.flatMap(({ calls }) => {
        const failed = calls.findIndex(([, outcome]) => outcome === "failed");
        const retry = calls.findIndex(
          ([name, outcome], at) => at > failed && name === calls[failed]?.[0] && outcome !== "failed",
        );
        return calls
          .slice(failed, Math.max(failed, retry))
          .flatMap(([name]) => (name === calls[failed]?.[0] ? [] : name));
      });
      return [...new Set(between.filter(hasUntellingName))].sort().slice(0, MAX_CHECKS);
    });
    return this.#preparatory;
  }

  async #read(id: string): Promise<RecordedTurn | undefined> {
    // SQLite answers at once, so without this a service would serve nothing else meanwhile.
    await setImmediate();
    const derived = await findTurn(this.#stores, id, this.agent);
    if (!derived) return undefined;
    const { model_calls, tool_calls, sub_agents, ...turn } = derived.trajectory;
    return { ...turn, calls: ownCalls(derived).tools };
  }
}
