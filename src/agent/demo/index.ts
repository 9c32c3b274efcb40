// The process that `spanwheel demo` starts: two scripted agents that record through the SDK, first on a simulated
// clock and then on the real one, with their rollout worker, their operator and a scripted model.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Client, createClient } from "../../api/client.ts";
import { signIn } from "../../api/sign-in.ts";
import { messageOf } from "../../lib/text.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import { createMemory, currentRelease, startSpanwheel } from "../sdk/index.ts";
import { BUILD_AGENT, checkBuild } from "./build-agent.ts";
import { serveCustomer } from "./customers.ts";
import { Dice } from "./dice.ts";
import { approveFirstRelease, setPrice, startCycle } from "./operator.ts";
import { Stage } from "./stage.ts";
import { EARLIER_PROMPT, SUPPORT_AGENT, SUPPORT_PROMPT } from "./support-agent.ts";
import { takeRollouts } from "./worker.ts";

const HISTORY_MS = 7 * DAY;
/** The last part of the history, in which the agent has its lessons. */
const TAUGHT_MS = 2 * DAY;
/** The part in which it has its present prompt. */
const REWORDED_MS = 5 * DAY;
const MINUTE = 60_000;
const FIRST_PAUSE_MS = 2000;

// However the command ends, its end closes the channel.
process.on("disconnect", () => process.exit());
if (!process.connected) process.exit();
const [{ operator, ...connection }] = (await once(process, "message")) as [
  { endpoint: string; key: string; spoolDir: string; operator: { name: string; password: string } },
];

let simulatedTime: number | undefined;
const dice = new Dice();
const shared = { ...connection, clock: () => simulatedTime ?? Date.now(), enabled: true, environment: "demo" };
const memory = createMemory({ ...connection, agent: SUPPORT_AGENT, timeoutMs: MINUTE });
const support = startSpanwheel({ ...shared, agent: SUPPORT_AGENT, content: true });
// This one records through the provider that the first has started.
const build = startSpanwheel({ ...shared, agent: BUILD_AGENT, content: false });

async function playHistory(asOperator: Client): Promise<void> {
  await setPrice(asOperator);
  const end = Date.now() - 5 * MINUTE;
  const pass = async (milliseconds: number): Promise<void> => {
    simulatedTime = (simulatedTime ?? 0) + milliseconds;
  };
  const [shop, repository] = [new Stage(support, dice, pass), new Stage(build, dice, pass)];
  for (let hour = end - HISTORY_MS; hour < end; hour += HOUR) {
    if (end - hour === TAUGHT_MS) await approveFirstRelease(asOperator);
    simulatedTime = hour;
    await checkBuild(repository);
    // It is always noon in the shop when the demo starts, so that the story is the same at any hour.
    const daylight = Math.cos(((end - hour) / DAY) * Math.PI) ** 2;
    const customers = dice.between(1, 2) + Math.round(daylight * dice.between(2, 6));
    const prompt = end - hour > REWORDED_MS ? EARLIER_PROMPT : SUPPORT_PROMPT;
    for (let customer = 1; customer <= customers; customer++) {
      simulatedTime = hour + Math.round((customer * HOUR) / (customers + 1));
      await serveCustomer(shop, prompt, end - hour <= TAUGHT_MS ? memory : undefined);
    }
    if ((end - hour) % DAY === HOUR) await support.flush();
  }
  simulatedTime = undefined;
  await startCycle(asOperator);
}

/** The agent follows its active release, so approving one changes what happens next. */
async function playLive(): Promise<never> {
  const shop = new Stage(support, dice, sleep);
  // It slows down, or after a while the last hour would flatten the rest of every chart.
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.1, MINUTE)) {
    const release = await currentRelease({ ...connection, agent: SUPPORT_AGENT, maxAgeMs: 0 });
    await serveCustomer(shop, release?.systemPrompt(SUPPORT_PROMPT) ?? SUPPORT_PROMPT, memory);
    await sleep(pause);
  }
}

takeRollouts(support, createClient({ url: connection.endpoint, key: connection.key })).catch((error) =>
  console.error(`The demo's rollout worker stopped: ${messageOf(error)}`),
);
await playHistory(await signIn({ url: connection.endpoint }, operator));
process.send?.("ready");
await playLive();
