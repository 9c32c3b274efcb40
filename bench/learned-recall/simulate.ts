// Explores, trains, compares and releases through the real routes. Only the users and how their turns go are made up.
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Client, createClient } from "../../src/api/client.ts";
import type { Lesson } from "../../src/api/lessons.ts";
import type { LessonChange } from "../../src/api/proposal.ts";
import type { RankerComparison } from "../../src/api/rankers.ts";
import { injecting } from "../../src/app/cli/connection.ts";
import { buildLocalApp, type Store, storeOn } from "../../src/app/index.ts";
import { type Random, seededRandom } from "../../src/lib/random.ts";
import { meanOf } from "../../src/lib/statistics.ts";
import { openEngine } from "../../src/storage/index.ts";
import { chanceOfSuccess, LESSONS, MEMORIES, type World } from "./worlds.ts";

export interface Plan {
  world: World;
  seed: number;
  explore_rate: number;
  trainingTurns: number;
  laterTurns: number;
}

export interface Simulated {
  /** The true share of turns that go well, with no exploration. */
  search: number;
  ranker: number;
  /** The same while text search was explored. */
  exploring: number;
  /** What replay said. Null when training made no ranker. */
  comparison: RankerComparison | null;
}

const USERS = ["sms:1", "sms:2", "sms:3"];
const TURNS_PER_CONVERSATION = 2;
/** Outcomes are saved after each round, so text search's own counts of helpful and harmful turns move too. */
const ROUND = 50;

class Desk {
  readonly #api: Client;
  readonly #store: Store;
  readonly #agent: string;
  readonly #plan: Plan;
  readonly #random: Random;

  constructor(api: Client, store: Store, agent: string, plan: Plan) {
    this.#api = api;
    this.#store = store;
    this.#agent = agent;
    this.#plan = plan;
    this.#random = seededRandom(plan.seed);
  }

  async run(): Promise<Simulated> {
    const [api, params, { explore_rate, trainingTurns, laterTurns }] = [this.#api, { agent: this.#agent }, this.#plan];
    await this.#stock();
    await api.call("PUT /v1/agents/:agent/memory-settings", { params, body: { holdout_rate: 0, explore_rate } });
    const exploring = meanOf(await this.#serve("early", trainingTurns)) ?? 0;
    const { ranker, turns } = await api.call("POST /v1/agents/:agent/rankers", { params, body: { hold_back: 0 } });
    if (turns !== trainingTurns) throw new Error(`only ${turns} turns logged their choices`);
    const search = await this.#trueSuccess();
    if (!ranker) return { search, ranker: search, exploring, comparison: null };

    // A turn is later only from the next millisecond.
    await setTimeout(2);
    await this.#serve("late", laterTurns);
    const candidate = await this.#propose({ ranker: ranker.id });
    const { rankers } = await api.call("POST /v1/agents/:agent/replay", { params, body: { candidate } });
    await this.#approve(candidate);
    return { search, ranker: await this.#trueSuccess(), exploring, comparison: rankers[0]?.comparison ?? null };
  }

  /** Ids are fixed, since the coins of exploration are hashes of them. */
  async #stock(): Promise<void> {
    const agent = this.#agent;
    const made = {
      agent,
      kind: "lesson",
      name: null,
      status: "proposed",
      source: "manual",
      replaced_by: null,
    } as const;
    const stamp = { created_at: new Date().toISOString(), created_by: "simulation" };
    const lessons = Object.entries(LESSONS).map(
      ([name, text]): Lesson => ({ id: `${name} ${agent}`, ...made, ...stamp, ...text }),
    );
    await this.#store.lessons.change(agent, (writer) => writer.add(lessons));
    const origin = { conversation_id: null, run_id: null, trace_id: null };
    for (const user_id of USERS) {
      for (const [name, content] of Object.entries(MEMORIES)) {
        const memory = { id: `${name} ${agent} ${user_id}`, agent, user_id, kind: "fact", content, ...origin } as const;
        await this.#store.memories.add(memory, [agent], Infinity);
      }
    }
    await this.#approve(await this.#propose({ add: "proposed" }));
  }

  async #propose(lessons: LessonChange): Promise<string> {
    const params = { agent: this.#agent };
    return (await this.#api.call("POST /v1/agents/:agent/releases", { params, body: { lessons } })).id;
  }

  async #approve(id: string): Promise<void> {
    const { digest, concerns } = await this.#api.call("GET /v1/releases/:id", { params: { id } });
    const body = { digest, acknowledge: concerns, reason: "a simulation" };
    await this.#api.call("POST /v1/releases/:id/approve", { params: { id }, body });
  }

  get #requests(): { query: string; chanceWith(told: string[]): number }[] {
    return this.#plan.world.topics.flatMap((topic) =>
      topic.wordings.map((query) => ({ query, chanceWith: (told) => chanceOfSuccess(this.#plan.world, topic, told) })),
    );
  }

  async #ask(query: string, context: object): Promise<{ id: string; told: string[] }> {
    const { recall_id, lessons, memories } = await this.#api.call("POST /v1/recall", {
      body: { agent: this.#agent, query, user_id: USERS[0], ...context },
    });
    return { id: recall_id, told: [...lessons, ...memories].map(({ id }) => id.replace(/ .*/, "")) };
  }

  /** The true share of turns that go well as the agent recalls now. Its recalls name no turn, so none explores. */
  async #trueSuccess(): Promise<number> {
    const chances = this.#requests.map(async ({ query, chanceWith }) => chanceWith((await this.#ask(query, {})).told));
    return meanOf(await Promise.all(chances)) ?? 0;
  }

  /** Gives each turn's true chance of going well. */
  async #serve(period: string, turns: number): Promise<number[]> {
    const [name, random] = [`${this.#agent}-${this.#plan.seed}-${period}`, this.#random];
    const [requests, chances] = [this.#requests, [] as number[]];
    for (let start = 0; start < turns; start += ROUND) {
      const round = Array.from({ length: Math.min(ROUND, turns - start) }, async (_, offset) => {
        const [request, luck] = [requests[Math.floor(random() * requests.length)], random()];
        if (!request) throw new Error("a world needs a topic");
        const [run_id, talk] = [`${name}-${start + offset}`, Math.floor((start + offset) / TURNS_PER_CONVERSATION)];
        const context = { run_id, conversation_id: `${name}-${talk}`, user_id: USERS[talk % USERS.length] };
        const { id, told } = await this.#ask(request.query, context);
        const chance = request.chanceWith(told);
        chances.push(chance);
        const turn = { trajectory_id: run_id, outcome: "ok", failed_calls: 0, reward: Number(luck < chance) } as const;
        return { id, turn, dueAt: null };
      });
      await this.#store.recalls.saveOutcomes(await Promise.all(round));
    }
    return chances;
  }
}

/** One result for each plan, each from an agent of its own in a store that is thrown away. */
export async function simulate(plans: Plan[]): Promise<Simulated[]> {
  using folder = mkdtempDisposableSync(join(tmpdir(), "spanwheel-learned-recall-"));
  await using engine = await openEngine({ data: folder.path });
  const store = storeOn(engine);
  await using app = await buildLocalApp(store, { type: "operator", name: "simulation", agent: null, role: "owner" });
  const api = createClient({ url: "http://localhost", fetch: injecting(app) });
  const results: Simulated[] = [];
  for (const plan of plans) results.push(await new Desk(api, store, `desk-${results.length}`, plan).run());
  return results;
}
