// What a content policy adds to ingest, in processor time for each span of the benchmark's workload.
import { type ContentPolicy, PolicySettings } from "../src/model/content-policy.ts";
import { decodeByTrace, decodeProtobuf } from "../src/otlp/protobuf.ts";
import { Screen } from "../src/pipeline/screen/screen.ts";
import { Workload } from "./workload.ts";

const SPANS = 10_000;
const ROUNDS = 7;

const policy = (agent: string, settings: object): ContentPolicy[] => [{ agent, ...PolicySettings.parse(settings) }];
const CASES: Record<string, ContentPolicy[]> = {
  "masking off": policy("*", { mask_secrets: false }),
  "masking secrets, the default": [],
  "another agent's policy": policy("other", { content: "drop" }),
  "with e-mail, phone and card masks": policy("*", { mask_personal: ["email", "phone", "card"] }),
  "with a pattern": policy("*", { mask_patterns: ["EMP-\\d{6}"] }),
  dropping: policy("*", { content: "drop" }),
};

const requests = new Workload().requests(SPANS);

async function report(name: string, work: (body: Buffer) => () => unknown): Promise<void> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    let microseconds = 0;
    for (const body of requests) {
      const timed = work(body);
      const start = process.threadCpuUsage();
      await timed();
      const { user, system } = process.threadCpuUsage(start);
      microseconds += user + system;
    }
    rounds.push(microseconds / SPANS);
  }
  console.log(`${name}: ${rounds.sort((a, b) => a - b)[ROUNDS >> 1]?.toFixed(2)} µs a span`);
}

await report("decoding, for comparison", (body) => () => decodeProtobuf(body));
for (const [name, policies] of Object.entries(CASES)) {
  await report(name, (body) => {
    const traces = [...decodeByTrace(body).traces];
    const screen = new Screen({ rules: [], policies });
    return () => traces.map((spans) => screen.pass({ owner: null, spans }));
  });
}
