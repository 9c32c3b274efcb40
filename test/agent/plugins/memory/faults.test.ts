import { expect, test } from "vitest";
import { answering, hanging } from "../../../support/relay.ts";
import { agentsOfService, direct, loadMemory } from "./support.ts";

const newAgent = agentsOfService();
const RECALLED = { recall_id: "r", holdout: false, lessons: [], memories: [], other_skills: [] };

function dripping(response) {
  const timer = setInterval(() => response.write(" "), 10);
  response.on("close", () => clearInterval(timer));
}

test.each([
  ["service_timeout", "hangs", hanging],
  ["service_timeout", "never finishes its answer", dripping],
  ["service_unreachable", "drops the connection", (response) => response.destroy()],
  ["service_error", "answers 500", answering(500)],
  ["service_error", "is a proxy without the route", answering(404, "<html>")],
  ["service_unauthorized", "refuses the key", answering(401, { message: "no" })],
  ["service_redirect", "redirects", answering(307, "", { location: "/elsewhere" })],
  ["answer_invalid", "answers with a page", answering(200, "<html>")],
  ["answer_invalid", "answers with broken lessons", answering(200, { ...RECALLED, lessons: [null] })],
  ["answer_invalid", "answers without end", answering(200, { ...RECALLED, more: "x".repeat(17 * 2 ** 20) })],
])("%s: turns go on, with one log line, when the service %s", async (reason, _name, fault) => {
  const { relay, settings } = await newAgent();
  relay.fault = fault;
  const host = loadMemory({ ...settings, ...(reason === "service_timeout" && { deadlineMs: 100 }) });
  expect((await host.turn("hello", direct("1"))).block).toBe("");
  const turn = await host.turn("hello again", direct("1"));
  expect(await turn.call("remember", { content: "Likes tea." })).toEqual({
    status: "error",
    text: `Memory is unavailable, so this may not have been done (${reason}). Go on without it.`,
  });
  expect(host.reasons()).toEqual([reason]);
  expect(relay.requests.map(({ path }) => path)).not.toContain("/elsewhere");
});

test("a turn whose deadline has passed asks no more, on a retry or in a tool, and the next turn starts afresh", async () => {
  const { relay, settings } = await newAgent();
  relay.fault = hanging;
  const host = loadMemory({ ...settings, deadlineMs: 100 });
  const { runId } = await host.turn("hello", direct("1"));
  const before = relay.requests.length;
  relay.fault = answering(200, { ...RECALLED, other_skills: ["refunds"] });
  const retry = await host.turn("hello", { ...direct("1"), runId });
  expect([retry.block, (await retry.call("recall", { query: "tea" })).status]).toEqual(["", "error"]);
  expect(relay.requests).toHaveLength(before);
  await expect.poll(async () => (await host.turn("hello", direct("1"))).block).toContain("refunds");
});

test("slow answers use up one deadline between them", async () => {
  const { relay, settings } = await newAgent();
  relay.fault = (response) => setTimeout(answering(200, RECALLED), 150, response);
  const turn = await loadMemory({ ...settings, deadlineMs: 400 }).turn("hello");
  await turn.call("recall", { query: "tea" });
  expect(await turn.call("recall", { query: "tea" })).toMatchObject({
    text: expect.stringContaining("service_timeout"),
  });
});

test.each([
  ["not_configured", { endpoint: "spanwheel:4318" }, {}],
  ["not_configured", { agent: undefined }, {}],
  ["conversation_access_missing", {}, { grants: { allowConversationAccess: undefined } }],
  ["prompt_injection_denied", {}, { grants: { allowPromptInjection: false } }],
  ["agent_unknown", {}, { host: { agents: { entries: { one: {}, two: {} } } } }],
])("%s: it registers nothing, and says why", (reason, settings, options) => {
  const host = loadMemory({ endpoint: "http://127.0.0.1:1", agent: "support", ...settings }, options);
  expect([host.hooks.size, host.factories.size, host.reasons()]).toEqual([0, 0, [reason]]);
});
