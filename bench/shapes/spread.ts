import { ingest } from "../ingest.ts";
import { several } from "../lists.ts";
import { requestOf } from "../otlp.ts";
import { BenchService } from "../service.ts";
import type { Row } from "../table.ts";
import { Workload } from "../workload.ts";
import { costRow } from "./cost.ts";

const [SPANS, REQUESTS] = [100, 20];
const [WAVES, TURNS_AT_ONCE] = [4, 100];
/** Without a pause, the service could take a turn's parts together. */
const PACE = { senders: 1, gapMs: 200 };

async function costOf(requests: Buffer[]): Promise<number> {
  await using service = await BenchService.start();
  return (await ingest(service, requests, WAVES * TURNS_AT_ONCE * (SPANS - 1), PACE)).processorSeconds;
}

const share = <T>(items: T[], index: number): T[] =>
  items.slice((index * items.length) / REQUESTS, ((index + 1) * items.length) / REQUESTS);

/** The same spans in as many requests: a part of every running turn in each, or a few whole turns. */
export async function measureSpread(): Promise<Row[]> {
  const workload = new Workload();
  const spansOfTurn = (): Buffer[] => {
    const turn = workload.turn();
    return [...turn.tools(SPANS - 1), turn.root()];
  };
  const waves = several(WAVES, () => several(TURNS_AT_ONCE, spansOfTurn));
  const requestsBy = (spansAt: (turns: Buffer[][], index: number) => Buffer[]): Buffer[] =>
    waves.flatMap((turns) => several(REQUESTS, (index) => requestOf(spansAt(turns, index))));
  const spread = await costOf(requestsBy((turns, index) => turns.flatMap((spans) => share(spans, index))));
  const whole = await costOf(requestsBy((turns, index) => share(turns, index).flat()));
  return [costRow(`Turns of ${SPANS} spans in ${REQUESTS} parts, over the same sent whole`, spread, whole, 1.5)];
}
