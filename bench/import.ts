// The built `spanwheel import`, with no service running, on one large chat log.
import { execFile } from "node:child_process";
import { createWriteStream, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { ImportReport } from "../src/api/datasets.ts";
import { BUILT_COMMAND } from "./service.ts";
import { atMost, figure, MB, type Row, shown } from "./table.ts";
import { Workload } from "./workload.ts";

/** The tool calls of each turn of a conversation. */
const CALLS = [0, 6];
const RESULT_CHARACTERS = 10_000;
/** The process tells its own peak as it ends, which polling could miss. */
const TELL_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

function conversationOf({ prose }: Workload, number: number): object {
  const round = (id: string): object[] => [
    {
      role: "assistant",
      tool_calls: [{ id, function: { name: "search", arguments: `{"query":"${prose.text(30)}"}` } }],
    },
    { role: "tool", tool_call_id: id, content: prose.text(RESULT_CHARACTERS) },
  ];
  const messages = CALLS.map((length) => [
    { role: "user", content: prose.text(200) },
    ...Array.from({ length }, (_, call) => round(`call_${call}`)).flat(),
    { role: "assistant", content: prose.text(600) },
  ]);
  return { id: `conversation-${number}`, model: "gpt-4o", reward: number % 2, messages: messages.flat() };
}

export async function measureImport(megabytes: number): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "spanwheel-bench-"));
  const [file, workload] = [join(folder, "chats.json"), new Workload()];
  let count = 0;
  // One array on one line, which leaves a reader no line to stop at.
  function* text(): Generator<string> {
    for (let size = 0; size < megabytes * MB; count++) {
      const row = (count === 0 ? "[" : ",") + JSON.stringify(conversationOf(workload, count));
      size += row.length;
      yield row;
    }
    yield "]";
  }
  try {
    await pipeline(text, createWriteStream(file));
    const args = ["--import", TELL_PEAK, BUILT_COMMAND, "import", file, "--json", "--data", join(folder, "data")];
    const began = performance.now();
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
      env: { ...process.env, SPANWHEEL_DATABASE_URL: "" },
    });
    const seconds = (performance.now() - began) / 1000;
    const turns = (JSON.parse(stdout) as ImportReport).read[0]?.new_turns ?? 0;
    if (turns !== count * CALLS.length) throw new Error(`${turns} of ${count * CALLS.length} turns were imported`);
    const name = `Importing a chat log of ${shown(statSync(file).size / MB)} MB and ${shown(turns)} turns`;
    return [
      atMost(`${name}: peak resident memory`, (Number(stderr.trim().split("\n").at(-1)) * 1024) / MB, 300, " MB"),
      figure(`${name}: time`, seconds, " s"),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
