// Lists and statistics over millions of turns in ClickHouse, through the built service. It starts both databases.
import { setTimeout as sleep } from "node:timers/promises";
import { ClickHouseLogLevel, createClient } from "@clickhouse/client";
import { Command } from "commander";
import { seededRandom } from "../src/lib/random.ts";
import { DAY, isoOf } from "../src/lib/time.ts";
import { openEngine } from "../src/storage/index.ts";
import { startClickHouse } from "../test/support/clickhouse.ts";
import { startPostgres } from "../test/support/postgres.ts";
import { DAYS, fillSums, multiplyTurns, USERS } from "./clickhouse-fill.ts";
import { ingest } from "./ingest.ts";
import { percentile } from "./lists.ts";
import { pick } from "./random.ts";
import { secondsOf } from "./send.ts";
import { BenchService } from "./service.ts";
import { AGENTS, MODELS, SPANS_PER_TURN, toolCallsIn, Workload } from "./workload.ts";

const SEEDS = 5000;

const { turns, rounds } = new Command("npm run bench:clickhouse --")
  .option("--turns <count>", "how many turns to store", Number, 10_000_000)
  .option("--rounds <count>", "how often to make each read", Number, 20)
  .parse()
  .opts<{ turns: number; rounds: number }>();

const [random, workload] = [seededRandom(3), new Workload()];
const from = (Math.floor(Date.now() / DAY) - DAYS) * DAY;
const below = (limit: number): number => Math.floor(random() * limit);

const FILTERS: Record<string, () => string> = {
  none: () => "",
  "agent and period": () => `agent=${pick(random, AGENTS)}&from=${isoOf(from + below(DAYS * DAY))}`,
  "user or conversation": () =>
    pick(random, [`user_id=user-${below(USERS)}`, `conversation_id=conversation-${below(turns / 5)}`]),
  "outcome, model or environment": () =>
    pick(random, ["outcome=ok", "outcome=failed", `model=${pick(random, MODELS)}`, "environment=production"]),
  "tool or its outcome": () => pick(random, ["tool=search", "tool_outcome=failed", "tool=exec&tool_outcome=failed"]),
  // As common as words are in the text: some match nearly every turn, and some nearly none.
  "one or two words": () => `q=${workload.prose.word()}${random() < 0.5 ? `+${workload.prose.word()}` : ""}`,
};
const READS = { List: "/v1/trajectories?limit=50&", Overview: "/v1/stats/overview?", Tools: "/v1/stats/tools?" };

async function measure(service: BenchService): Promise<void> {
  console.log(
    `| Filter, at ${turns} turns: median / p95 in ms | ${Object.keys(READS).join(" | ")} |\n|---|---|---|---|`,
  );
  for (const [name, filter] of Object.entries(FILTERS)) {
    const cells: string[] = [];
    for (const path of Object.values(READS)) {
      const times: number[] = [];
      while (times.length < rounds) times.push(1000 * (await secondsOf(() => service.get(path + filter()))));
      cells.push([0.5, 0.95].map((share) => Math.round(percentile(times, share))).join(" / "));
    }
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }
}

await using cleanUp = new AsyncDisposableStack();
const postgres = cleanUp.adopt(await startPostgres(), ({ close }) => close());
const clickhouse = cleanUp.adopt(await startClickHouse(), ({ close }) => close());
const [databaseUrl, clickhouseUrl] = [`${postgres.url}/postgres`, `${clickhouse.url}/test_bench`];
const client = cleanUp.adopt(
  createClient({ url: clickhouseUrl, request_timeout: 600_000, log: { level: ClickHouseLogLevel.OFF } }),
  (own) => own.close(),
);
const ask = async (query: string): Promise<string> => (await client.query({ query, format: "CSV" })).text();
const engine = cleanUp.use(await openEngine({ data: "", databaseUrl, clickhouseUrl }));
const service = cleanUp.use(
  await BenchService.start(["--database-url", databaseUrl, "--clickhouse-url", clickhouseUrl]),
);

await ingest(service, workload.requests(SEEDS * SPANS_PER_TURN), toolCallsIn(SEEDS * SPANS_PER_TURN));
await multiplyTurns(client, SEEDS, turns, from);
await fillSums(engine, from);
while (Number(await ask("select count() from system.merges")) > 0) await sleep(1000);

const counted = await service.get<{ turns: Record<string, number> }>(
  `/v1/stats/overview?kind=user&from=${isoOf(from)}`,
);
console.error(
  "counted",
  counted.turns,
  await ask("select formatReadableSize(sum(bytes_on_disk)) from system.parts where active"),
);
await measure(service);
