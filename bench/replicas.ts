import { startPostgres } from "../test/support/postgres.ts";
import { ingest } from "./ingest.ts";
import { sum } from "./lists.ts";
import { BenchService, flagsFor } from "./service.ts";
import { atLeast, figure, type Row } from "./table.ts";
import { toolCallsIn, Workload } from "./workload.ts";

/** Each replica compiles its own code, so the warm-up is long enough for two. */
const [WARM_UP_SPANS, SPANS] = [80_000, 120_000];
const SENDERS = 8;
/** In this order, a machine that gets slower or faster favours neither. */
const RUNS = [1, 2, 2, 1];

async function secondsWith(count: number): Promise<number> {
  await using stack = new AsyncDisposableStack();
  const { url } = stack.adopt(await startPostgres(), ({ close }) => close());
  const start = async (): Promise<BenchService> => stack.use(await BenchService.start(flagsFor(`${url}/postgres`)));
  const first = await start();
  const replicas = [first];
  while (replicas.length < count) replicas.push(await start());
  const workload = new Workload();
  const time = async (spans: number): Promise<number> =>
    (await ingest(first, workload.requests(spans), toolCallsIn(spans), { replicas, senders: SENDERS })).seconds;
  await time(WARM_UP_SPANS);
  return await time(SPANS);
}

/** One replica against two, on a PostgreSQL with its default settings. Each run has a server of its own. */
export async function measureReplicas(): Promise<Row[]> {
  const runs: { count: number; seconds: number }[] = [];
  for (const count of RUNS) runs.push({ count, seconds: await secondsWith(count) });
  const rateWith = (replicas: number): number => {
    const seconds = runs.filter(({ count }) => count === replicas).map(({ seconds }) => seconds);
    return (seconds.length * SPANS) / sum(seconds);
  };
  return [
    figure("Spans a second on PostgreSQL, one replica", rateWith(1)),
    figure("Spans a second on PostgreSQL, two replicas", rateWith(2)),
    atLeast("Two replicas over one", rateWith(2) / rateWith(1), 1, "×"),
  ];
}
