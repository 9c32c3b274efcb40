import { seededRandom } from "../src/lib/random.ts";
import { percentile } from "./lists.ts";
import { secondsOf } from "./send.ts";
import type { BenchService } from "./service.ts";
import { AGENTS, type Workload } from "./workload.ts";

const MIN_ROUNDS = 100;

export type ReadName = "list" | "one trajectory" | "tool statistics" | "overview" | "search";

interface Page {
  items: { id: string }[];
}

/** Milliseconds at p95 of each read, made in turn by one client, for as long as `goesOn` and 100 times at least. */
export async function measureReads(
  service: BenchService,
  workload: Workload,
  goesOn = (): boolean => false,
): Promise<Record<ReadName, number>> {
  const random = seededRandom(2);
  const times: Record<ReadName, number[]> = {
    list: [],
    "one trajectory": [],
    "tool statistics": [],
    overview: [],
    search: [],
  };
  const time = async (name: ReadName, path: string): Promise<unknown> =>
    times[name].push(1000 * (await secondsOf(() => service.get(path))));

  for (let round = 0; round < MIN_ROUNDS || goesOn(); round++) {
    const agent = round % 2 ? `agent=${AGENTS[round % AGENTS.length]}` : "";
    const before = `to=${workload.timeAt(random()).toISOString()}`;
    const { items } = await service.get<Page>(`/v1/trajectories?limit=1&${before}`);
    // One word or two, as common as words are in the text: some match nearly every turn, and some nearly none.
    const words = [workload.prose.word(), ...(random() < 0.5 ? [workload.prose.word()] : [])].join("+");
    await time("list", `/v1/trajectories?limit=50&${agent}&${round % 3 ? "" : before}`);
    await time("one trajectory", `/v1/trajectories/${items[0]?.id}`);
    await time("tool statistics", `/v1/stats/tools?${agent}`);
    await time("overview", `/v1/stats/overview?${agent}`);
    await time("search", `/v1/trajectories?limit=50&q=${words}&${agent}`);
  }
  const atP95 = Object.entries(times).map(([name, values]) => [name, percentile(values, 0.95)]);
  return Object.fromEntries(atP95);
}

const SLICE_ROUNDS = 20;
const GROUPINGS = ["model", "user_id", "prompt_hash", "release_id", "agent", "attr.tenant", "attr.request.id"];
const SLICES = {
  ...Object.fromEntries(GROUPINGS.map((by) => [`breakdown by ${by}`, `stats/breakdown?by=${by}`])),
  "breakdown by user_id, of one tenant and by cost": "stats/breakdown?by=user_id&attr.tenant=tenant-7&sort=cost_usd",
  "breakdown by model, of turns with a failed call": "stats/breakdown?by=model&tool_outcome=failed",
  findings: "findings",
  conversations: "conversations",
  comparison: "stats/compare?by=model&a=gpt-4o&b=gpt-5",
};

/** Milliseconds at the median and at p95 of each read that goes through all turns. */
export async function measureSlices(service: BenchService): Promise<Record<string, number[]>> {
  const times = Object.entries(SLICES).map(([name, path]) => ({ name, path, all: [] as number[] }));
  for (let round = 0; round < SLICE_ROUNDS; round++)
    for (const { path, all } of times) all.push(1000 * (await secondsOf(() => service.get(`/v1/${path}`))));
  return Object.fromEntries(times.map(({ name, all }) => [name, [percentile(all, 0.5), percentile(all, 0.95)]]));
}
