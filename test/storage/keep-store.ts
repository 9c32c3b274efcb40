// Run at each release: `node test/storage/keep-store.ts` keeps a store of this version, and what the API says of it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, zstdCompressSync } from "node:zlib";
import { sql } from "kysely";
import { until } from "../../bench/send.ts";
import { storeOn } from "../../src/app/index.ts";
import { backUp, restore } from "../../src/features/backup/index.ts";
import { packageVersion } from "../../src/lib/version.ts";
import { openEngine } from "../../src/storage/index.ts";
import { serveProcess } from "../support/cli.ts";
import { signIn } from "../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../support/service.ts";
import { KEPT_STORES } from "./kept-stores.ts";

const folder = temporaryFolder();
const [file, data] = [join(folder, "kept.db"), join(folder, "restored")];

const demo = await serveProcess(folder, ["--demo"]);
const { operator: name, password, key } = demo.started;
const operator = await signIn(demo.url, name, password);
const put = async (path: string, body: object) => {
  const headers = { "content-type": "application/json" };
  const answer = await operator.request(path, { method: "PUT", headers, body: JSON.stringify(body) });
  if (!answer.ok) throw new Error(`${path}: ${await answer.text()}`);
};
const AGENT = "/v1/agents/support";
await until(async () => (await operator.get(`${AGENT}/cycles`)).items[0].ended_at, 1000);
await operator.call("/v1/rules", { type: "exit_codes", tool: "exec", codes: [0, 1], command: "grep" });
await put("/v1/content-policies/billing", { content: "drop", mask_secrets: true });
await put("/v1/retention", { days: 3650 });
{
  // One trace in ten is enough, and keeps the file small.
  await using engine = await openEngine({ data: demo.started.data });
  await sql`update traces set received_at = 0 where key % 10 > 0`.execute(engine.writer);
  await storeOn(engine).retention.sweep();
}
await backUp({ data: demo.started.data }, file);
await demo.stop();

await restore(file, { data });
const service = await startTestService({ data, background: false });
await service.settled();
const reader = await signIn(service.url, name, password);
const firstOf = async (path: string) => (await reader.get(path)).items[0];
const failed = await firstOf("/v1/trajectories?tool_outcome=failed");
// The audit log is read from before this sign-in, which the kept store does not hold.
const paths = [
  ...[
    "/v1/stats/tools",
    "/v1/rules",
    "/v1/content-policies",
    `/v1/audit?cursor=${(await firstOf("/v1/audit")).id}`,
    "/v1/feedback?limit=5",
  ],
  ...["/v1/trajectories?limit=5", "/v1/trajectories?q=refund&limit=5", "/api/services"],
  ...[`/v1/trajectories/${failed.id}`, `/v1/traces/${failed.trace_id}`],
  ...["releases", "tasks?limit=5", "cycles", "lessons", "memories/users", "recalls?limit=5"].map(
    (it) => `${AGENT}/${it}`,
  ),
];
const answers = {};
for (const path of paths) answers[path] = await reader.get(path);
await service.close();

const stem = join(KEPT_STORES, packageVersion());
const params = { [constants.ZSTD_c_compressionLevel]: 19 };
writeFileSync(`${stem}.db.zst`, zstdCompressSync(readFileSync(file), { params }));
writeFileSync(`${stem}.json`, `${JSON.stringify({ name, password, key, answers }, null, 1)}\n`);
removeFolder(folder);
