import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentMemory,
  createMemory,
  currentRelease,
  type Spanwheel,
  startSpanwheel,
} from "../../agent/sdk/index.ts";
import { messageOf } from "../../lib/text.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import { BUILD_AGENT, checkBuild } from "./build-agent.ts";
import { poster } from "./client.ts";
import { serveCustomer } from "./customers.ts";
import { Dice } from "./dice.ts";
import { Stage } from "./stage.ts";
import { SUPPORT_AGENT, SUPPORT_PROMPT } from "./support-agent.ts";
import { takeRollouts } from "./worker.ts";

const HISTORY_MS = 7 * DAY;
/** The last part of the history, in which the agent has its lessons. */
const TAUGHT_MS = 2 * DAY;
const MINUTE = 60_000;
const FIRST_PAUSE_MS = 2000;

/** Two scripted agents that record through the SDK, first on a simulated clock, then on the real one. */
export class Demo {
  readonly #connection: { endpoint: string; key: string; spoolDir: string };
  readonly #recorders: [support: Spanwheel, build: Spanwheel];
  readonly #memory: AgentMemory;
  readonly #dice = new Dice();
  #simulatedTime: number | undefined;

  constructor(endpoint: string, key: string, spoolDir: string) {
    this.#connection = { endpoint, key, spoolDir };
    this.#memory = createMemory({ ...this.#connection, agent: SUPPORT_AGENT, timeoutMs: MINUTE });
    const clock = (): number => this.#simulatedTime ?? Date.now();
    const shared = { ...this.#connection, clock, enabled: true, environment: "demo" };
    // The second records through the provider that the first starts.
    this.#recorders = [
      startSpanwheel({ ...shared, agent: SUPPORT_AGENT, content: true }),
      startSpanwheel({ ...shared, agent: BUILD_AGENT, content: false }),
    ];
  }

  async playHistory(teach: () => Promise<void>, signal: AbortSignal): Promise<void> {
    const end = Date.now() - 5 * MINUTE;
    const pass = async (milliseconds: number): Promise<void> => {
      this.#simulatedTime = (this.#simulatedTime ?? 0) + milliseconds;
    };
    const [support, build] = this.#stages(pass);
    for (let hour = end - HISTORY_MS; hour < end && !signal.aborted; hour += HOUR) {
      if (end - hour === TAUGHT_MS) await teach();
      this.#simulatedTime = hour;
      await checkBuild(build);
      // It is always noon in the shop when the demo starts, so that the story is the same at any hour.
      const daylight = Math.cos(((end - hour) / DAY) * Math.PI) ** 2;
      const customers = this.#dice.between(1, 2) + Math.round(daylight * this.#dice.between(2, 6));
      for (let customer = 1; customer <= customers; customer++) {
        this.#simulatedTime = hour + Math.round((customer * HOUR) / (customers + 1));
        await serveCustomer(support, SUPPORT_PROMPT, end - hour <= TAUGHT_MS ? this.#memory : undefined);
      }
      if ((end - hour) % DAY === HOUR) await this.#recorders[0].flush();
    }
    this.#simulatedTime = undefined;
    await this.#recorders[0].flush();
  }

  /** Runs until `signal` aborts. The agent follows its active release, so approving one changes what happens next. */
  async playLive(signal: AbortSignal): Promise<void> {
    const wait = (milliseconds: number): Promise<void> => sleep(milliseconds, undefined, { signal }).catch(() => {});
    const [support] = this.#stages(wait);
    // It slows down, or after a while the last hour would flatten the rest of every chart.
    for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(pause * 1.1, MINUTE)) {
      const release = await currentRelease({ ...this.#connection, agent: SUPPORT_AGENT, maxAgeMs: 0 });
      await serveCustomer(support, release?.systemPrompt(SUPPORT_PROMPT) ?? SUPPORT_PROMPT, this.#memory);
      await wait(pause);
    }
  }

  /** Runs the tasks of cycles, until `signal` aborts. */
  async work(signal: AbortSignal): Promise<void> {
    const { endpoint, key } = this.#connection;
    await takeRollouts(this.#recorders[0], poster(endpoint, key, signal), signal).catch((error) => {
      if (!signal.aborted) console.error(`The demo's rollout worker stopped: ${messageOf(error)}`);
    });
  }

  async close(): Promise<void> {
    await this.#recorders[0].shutdown();
  }

  #stages(wait: (milliseconds: number) => Promise<void>): [support: Stage, build: Stage] {
    const [support, build] = this.#recorders;
    return [new Stage(support, this.#dice, wait), new Stage(build, this.#dice, wait)];
  }
}
