// The seeded turns that every system is sent.
import type { Random } from "../src/lib/random.ts";
import { several } from "./lists.ts";
import { requestOf } from "./otlp.ts";
import { Prose } from "./prose.ts";
import { fastRandom } from "./random.ts";
import { Turn } from "./turn.ts";

export const SPANS_PER_TURN = 10;
export const SPANS_PER_REQUEST = 500;
export const AGENTS = ["support", "research", "billing", "build"];
export const MODELS = ["gpt-4o", "gpt-4o-mini", "gpt-5"];
export const FIRST_START_MS = Date.UTC(2026, 0, 1);

const TOOL_CALLS_PER_TURN = 6;
const TURNS_PER_CONVERSATION = 5;
const [USERS, TENANTS] = [10_000, 50];
const TURN_INTERVAL_MS = 3000;

/** Among this many spans of ordinary turns. */
export const toolCallsIn = (spans: number): number => (spans / SPANS_PER_TURN) * TOOL_CALLS_PER_TURN;

/** The spans of an ordinary turn: three model calls, six tool calls and the root. */
export const ordinary = (turn: Turn): Buffer[] => [
  ...several(SPANS_PER_TURN - 1, (step) => (step % 4 === 0 ? turn.model() : turn.tool())),
  turn.root(),
];

/** Full requests with this many more tool calls of one turn. */
export const toolRequests = (turn: Turn, calls: number): Buffer[] =>
  several(calls / SPANS_PER_REQUEST, () => requestOf(turn.tools(SPANS_PER_REQUEST)));

/** Each call goes on where the last ended, so no trace is made twice. */
export class Workload {
  readonly random: Random;
  readonly prose: Prose;
  readonly #systemPrompt: string;
  #turns = 0;

  constructor(seed = 1) {
    this.random = fastRandom(seed);
    this.prose = new Prose(this.random);
    this.#systemPrompt = JSON.stringify([{ type: "text", content: this.prose.text(4096) }]);
  }

  /** OTLP requests in protobuf that hold `spans` spans, a multiple of `perRequest`, in whole ordinary turns. */
  requests(spans: number, perRequest = SPANS_PER_REQUEST): Buffer[] {
    return several(spans / perRequest, () =>
      requestOf(several(perRequest / SPANS_PER_TURN, () => ordinary(this.turn())).flat()),
    );
  }

  turn(): Turn {
    const number = this.#turns++;
    const conversation = Math.floor(number / TURNS_PER_CONVERSATION);
    const user = (conversation * 7919) % USERS;
    return new Turn({
      random: this.random,
      prose: this.prose,
      systemPrompt: this.#systemPrompt,
      agent: AGENTS[conversation % AGENTS.length] as string,
      conversation: `conversation-${conversation}`,
      model: MODELS[conversation % MODELS.length] as string,
      labels: { "user.id": `user-${user}`, tenant: `tenant-${user % TENANTS}`, "request.id": `request-${number}` },
      startMs: FIRST_START_MS + number * TURN_INTERVAL_MS,
    });
  }

  /** The start of the turn that lies this share of the way through those made so far. */
  timeAt(share: number): Date {
    return new Date(FIRST_START_MS + Math.ceil(share * this.#turns) * TURN_INTERVAL_MS);
  }
}
