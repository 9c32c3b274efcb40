import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { otlpJson, trace } from "../../../support/spans.ts";
import { folderWith, importer } from "./support.ts";

vi.mock("../../../../src/storage/span-store.ts", async (original) => ({ ...(await original()), MAX_TRACE_BYTES: 1 }));

test("spans for a full trace are blamed on their own file, and not counted as new", async () => {
  const [full, other] = [trace(), trace()];
  const file = (...spans) => JSON.stringify(otlpJson(spans));
  const folder = folderWith({
    first: file(full.agent(1, null)),
    late: file(full.tool(2, 1, "exec")),
    other: file(other.agent(1, null)),
  });
  const { run, turns } = await importer();
  await run(join(folder, "first"));
  const { read, problems } = await run([join(folder, "late"), join(folder, "other")]);
  expect(problems).toMatchObject([
    { path: join(folder, "late"), message: expect.stringContaining("start a new trace") },
  ]);
  expect(read).toMatchObject([{ spans: 2, new_spans: 1 }]);
  expect((await turns()).map(({ tool_calls }) => tool_calls)).toEqual([[], []]);
});
