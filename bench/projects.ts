// What idle projects cost, and what one project's flood does to another's exports.
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import { type Client, createClient } from "../src/api/client.ts";
import { signIn } from "../src/api/sign-in.ts";
import { several } from "./lists.ts";
import { offer, secondsOf, until } from "./send.ts";
import { BenchService } from "./service.ts";
import { atMost, figure, MB, type Row } from "./table.ts";
import { SPANS_PER_REQUEST, SPANS_PER_TURN, Workload } from "./workload.ts";

const IDLE_PROJECTS = 100;
const SPANS_IN_EACH = 100;
/** For the memory of a service that has just started, or just closed its last project, to settle. */
const SETTLE_MS = 8000;
const FLOOD = { senders: 16, seconds: 12, spans: 300_000 };
const PROBE_GAP_MS = 50;
const OWNER = { name: "owner", password: "the benchmark's password" };

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });
const ownerIn = (service: BenchService, project = "default"): Promise<Client> =>
  signIn({ url: `${service.url}/projects/${project}` }, OWNER);

/** Makes the first operator, and gives what makes a project, unless it is `default`, and a key for it. */
async function setUp(service: BenchService): Promise<(project: string) => Promise<string>> {
  await createClient(service).call("POST /v1/setup", { body: { ...OWNER, token: service.setupToken } });
  let prefix = "";
  // Signing in is slow on purpose, so one session serves all projects.
  const owner = await signIn(
    { url: service.url, fetch: (url, init) => fetch(url.replace("/v1/", `${prefix}$&`), init) },
    OWNER,
  );
  return async (name) => {
    prefix = "";
    if (name !== "default") await owner.call("POST /v1/projects", { body: { name } });
    prefix = `/projects/${name}`;
    return (await owner.call("POST /v1/keys", { body: { scopes: ["ingest", "read"] } })).key;
  };
}

async function allClosed(service: BenchService, key: string): Promise<void> {
  const isClosed = async (): Promise<boolean> => {
    const { body } = await request(`${service.url}/metrics`, { headers: bearer(key) });
    return /^spanwheel_open_projects 0$/m.test(await body.text());
  };
  await until(isClosed, 1000, { what: "idle projects to close" });
}

async function exportOnce(service: BenchService, key: string, body: Buffer): Promise<void> {
  if ((await offer(service.tracesUrl, body, bearer(key))) > 0) throw new Error("a quiet project's export was refused");
}

async function use(service: BenchService, key: string, workload: Workload): Promise<void> {
  await exportOnce(service, key, workload.requests(SPANS_IN_EACH, SPANS_IN_EACH)[0] as Buffer);
  const api = createClient({ url: service.url, key });
  await until(async () => (await api.call("GET /v1/trajectories")).items.length === SPANS_IN_EACH / SPANS_PER_TURN);
}

async function restart(service: BenchService): Promise<void> {
  await service.stop();
  await service.launch();
}

/** `meanwhile` runs in the minute for which projects stay open. */
async function measureIdle(meanwhile: () => Promise<Row[]>): Promise<Row[]> {
  await using service = await BenchService.start();
  const workload = new Workload();
  const settled = (): Promise<number> => sleep(SETTLE_MS).then(() => service.memoryBytes() / MB);
  const started = await settled();
  const keyFor = await setUp(service);
  const own = await keyFor("default");
  await use(service, own, workload);
  const used = await settled();
  for (const name of several(IDLE_PROJECTS, (at) => `team-${at}`)) await use(service, await keyFor(name), workload);
  const rows = await meanwhile();
  await allClosed(service, own);
  const [quiet, peak] = [await settled(), service.peakMemoryBytes() / MB];
  await restart(service);
  const untouched = await settled();
  return [
    atMost(`Memory that ${IDLE_PROJECTS} projects add, untouched since the start`, untouched - started, 100, " MB"),
    atMost(`Memory that ${IDLE_PROJECTS} projects add, each used and then quiet`, quiet - used, 100, " MB"),
    figure("The most memory while they were used in turn", peak, " MB"),
    ...rows,
  ];
}

/** The flood ignores `Retry-After`. Gives how long each of the other project's exports took, and what the flood got. */
async function flood(
  service: BenchService,
  keys: { loud: string; quiet: string },
  requests: Buffer[],
  workload: Workload,
) {
  const end = performance.now() + 1000 * FLOOD.seconds;
  const [answers, seconds] = [{ taken: 0, refused: 0 }, [] as number[]];
  const send = async (): Promise<void> => {
    while (performance.now() < end) {
      // Once all are taken, they come again as retries.
      const body = requests.shift() as Buffer;
      const waitMs = await offer(service.tracesUrl, body, bearer(keys.loud));
      answers[waitMs === 0 ? "taken" : "refused"]++;
      requests[waitMs === 0 ? "push" : "unshift"](body);
    }
  };
  const probe = async (): Promise<void> => {
    for (await sleep(1000); performance.now() < end; await sleep(PROBE_GAP_MS)) {
      const [body] = workload.requests(SPANS_PER_TURN, SPANS_PER_TURN);
      seconds.push(await secondsOf(() => exportOnce(service, keys.quiet, body as Buffer)));
    }
  };
  await Promise.all([probe(), ...several(FLOOD.senders, send)]);
  return { ...answers, seconds };
}

async function measureFlood(): Promise<Row[]> {
  await using service = await BenchService.start();
  const keyFor = await setUp(service);
  const [own, loud, quiet] = [await keyFor("default"), await keyFor("loud"), await keyFor("quiet")];
  const workload = new Workload(2);
  // So that the quiet project's first export has to open it.
  await restart(service);
  const requests = workload.requests(FLOOD.spans);
  await sleep(1000);
  await allClosed(service, own);
  const free = await flood(service, { loud, quiet }, requests, workload);
  await (await ownerIn(service, "loud")).call("PUT /v1/quota", { body: { spans: 1 } });
  const past = await flood(service, { loud, quiet }, requests, workload);
  if (past.taken > 0) throw new Error(`${past.taken} exports were taken past the quota`);
  const [first = 0, ...later] = free.seconds;
  return [
    figure("Spans a second taken of one project's flood", (free.taken * SPANS_PER_REQUEST) / FLOOD.seconds),
    atMost("Another's first export meanwhile, which opens it", first, 1, " s"),
    atMost(`The slowest of its next ${later.length}`, Math.max(...later), 1, " s"),
    figure("Exports a second refused of a flood past its quota", past.refused / FLOOD.seconds),
    atMost(`The slowest of another's ${past.seconds.length} exports meanwhile`, Math.max(...past.seconds), 1, " s"),
  ];
}

export const measureProjects = (): Promise<Row[]> => measureIdle(measureFlood);
