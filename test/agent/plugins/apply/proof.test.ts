import { expect, test } from "vitest";
import { releaseBlock } from "../../../../src/model/release.ts";
import { captured, loadRecorder } from "../recorder/support/host.ts";

const DIGEST = `v1:${"ab".repeat(32)}`;

test.each([
  ["the attempt that answered", 1, DIGEST],
  ["only an attempt that failed", 0, undefined],
])("with content off, the recorder reads a release from %s", async (_, attempt, digest) => {
  const [host, calls] = [loadRecorder(), captured("model-fallback")];
  const inputs = calls.filter(({ hook }) => hook === "llm_input");
  expect(inputs).toHaveLength(2);
  inputs[attempt].event.systemPrompt = `Be helpful.\n\n${releaseBlock(DIGEST, "Check exit codes.")}`;
  host.replay(calls);
  const turns = await host.spans("invoke_agent");
  // Each attempt reports the turn's span again, and the last copy stands.
  expect(turns[1].attributes["spanwheel.release.digest"]).toBe(digest);
  expect(JSON.stringify(turns.map(({ attributes }) => attributes))).not.toContain("Check exit codes");
});
