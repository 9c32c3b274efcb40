// Recall over HTTP, from the built service, for one agent with 10,000 served lessons and 10,000 memories.
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { request } from "undici";
import type { Lesson } from "../src/api/lessons.ts";
import type { Recalled } from "../src/api/memory.ts";
import { Approval } from "../src/api/releases.ts";
import { storeOn } from "../src/app/store.ts";
import { indexMemories } from "../src/features/memory/store/search.ts";
import { approve } from "../src/features/releases/decide.ts";
import { propose } from "../src/features/releases/propose.ts";
import { newId } from "../src/lib/ids.ts";
import { seededRandom } from "../src/lib/random.ts";
import { MEMORY_KINDS } from "../src/model/memory.ts";
import { type Engine, inBatches } from "../src/storage/engine.ts";
import { openEngine } from "../src/storage/open.ts";
import { percentile } from "./lists.ts";
import { Prose } from "./prose.ts";
import { secondsOf } from "./send.ts";
import { BenchService } from "./service.ts";

const AGENT = "main";
const [LESSONS, MEMORIES, USERS] = [10_000, 10_000, 50];
const [WARM_UP, RECALLS, TURNS_PER_CONVERSATION] = [100, 1000, 5];

export interface RecallFigures {
  lessons: number;
  memories: number;
  recalls: number;
  /** Milliseconds. */
  p50: number;
  p95: number;
  /** What a recall returned on average, which shows that the searches found something. */
  meanLessons: number;
  meanMemories: number;
}

const userOf = (index: number): string => `telegram:${index % USERS}`;

function lessonOf(prose: Prose, index: number): Lesson {
  const isSkill = index % 50 === 0;
  return {
    id: newId("les"),
    agent: AGENT,
    kind: isSkill ? "skill" : "lesson",
    name: isSkill ? `${prose.word()}-${index}` : null,
    situation: prose.text(40),
    content: prose.text(isSkill ? 2000 : 120),
    status: "proposed",
    source: "manual",
    replaced_by: null,
    created_at: new Date().toISOString(),
    created_by: "bench",
  };
}

/** In one commit, where the route would take one for each. */
function addMemories(engine: Engine, prose: Prose): Promise<void> {
  const memories = Array.from({ length: MEMORIES }, (_, index) => ({
    id: newId("mem"),
    agent: AGENT,
    user_id: userOf(index),
    kind: MEMORY_KINDS[index % MEMORY_KINDS.length] ?? "fact",
    content: prose.text(80),
    fingerprint: String(index),
    created_at: Date.now(),
  }));
  return engine.writer.transaction().execute(async (tx) => {
    const rows = await inBatches(memories, (batch) => tx.insertInto("memories").values(batch).returningAll().execute());
    await indexMemories(engine, tx, rows);
  });
}

/** Returns an agent's key, and each lesson's situation. */
async function seed(data: string, prose: Prose): Promise<{ key: string; situations: string[] }> {
  const engine = await openEngine({ data });
  const store = storeOn(engine);
  try {
    await addMemories(engine, prose);
    const lessons = Array.from({ length: LESSONS }, (_, index) => lessonOf(prose, index));
    await store.lessons.change(AGENT, (writer) => writer.add(lessons));
    const { id, digest, concerns } = await propose(store, AGENT, { lessons: { add: "proposed" } }, "bench");
    const approval = Approval.parse({ digest, acknowledge: concerns, reason: "a benchmark" });
    await approve(store, id, approval, { type: "operator", name: "bench", agent: null, role: "owner" });
    const { key } = await store.keys.create({ scopes: ["agent"], agent: AGENT });
    return { key, situations: lessons.map(({ situation }) => situation ?? "") };
  } finally {
    await store.close();
  }
}

/** One client asks in turn, with a key and the default settings. Half of its queries repeat some lesson's situation. */
export async function measureRecall(): Promise<RecallFigures> {
  const random = seededRandom(3);
  const prose = new Prose(random);
  using folder = mkdtempDisposableSync(join(tmpdir(), "spanwheel-bench-"));
  const data = folder.path;
  const { key, situations } = await seed(data, prose);
  await using service = await BenchService.start(["--data", data]);

  const times: number[] = [];
  const returned = { lessons: 0, memories: 0 };
  for (let round = -WARM_UP; round < RECALLS; round++) {
    const conversation = Math.floor((round + WARM_UP) / TURNS_PER_CONVERSATION);
    const topic = round % 2 ? situations[Math.floor(random() * LESSONS)] : prose.text(40);
    const query = `${topic} ${prose.text(random() * 120)}`;
    const turn = { user_id: userOf(conversation), conversation_id: `c${conversation}`, run_id: `r${round}` };
    const seconds = await secondsOf(async () => {
      const { statusCode, body } = await request(`${service.url}/v1/recall`, {
        method: "POST",
        headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
        body: JSON.stringify({ ...turn, query }),
      });
      if (statusCode !== 200) throw new Error(`recall answered ${statusCode}: ${await body.text()}`);
      const { lessons, memories } = (await body.json()) as Recalled;
      if (round < 0) return;
      returned.lessons += lessons.length;
      returned.memories += memories.length;
    });
    if (round >= 0) times.push(1000 * seconds);
  }
  return {
    lessons: LESSONS,
    memories: MEMORIES,
    recalls: RECALLS,
    p50: percentile(times, 0.5),
    p95: percentile(times, 0.95),
    meanLessons: returned.lessons / RECALLS,
    meanMemories: returned.memories / RECALLS,
  };
}

if (import.meta.main) console.log(await measureRecall());
