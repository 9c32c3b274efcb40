import { expect, onTestFinished } from "vitest";
import { signIn } from "../support/operator.ts";
import { clientOf, startTestService } from "../support/service.ts";
import { OK, trace } from "../support/spans.ts";
import type { unpackStore } from "./kept-stores.ts";

/** The API says of a kept store what it said then, and the store takes more. */
export async function expectOpensWhole(data: string, { name, password, key, answers }: ReturnType<typeof unpackStore>) {
  const service = await startTestService({ data, background: false, requireKeys: true });
  onTestFinished(() => service.close());
  await service.settled();

  const operator = await signIn(service.url, name, password);
  expect(await operator.get("/v1/session")).toMatchObject({ role: "owner", refused: [] });
  const [{ id }] = (await operator.get("/v1/keys")).items;
  const made = (await operator.get("/v1/audit?action=key.create")).items.find(({ subject }) => subject === id);
  expect(await service.store.keys.makerOf(id)).toBe(made.actor);
  const close = (value) => (typeof value === "number" && !Number.isInteger(value) ? expect.closeTo(value, 6) : value);
  for (const [path, answer] of Object.entries(answers)) {
    // A later version may add fields. Sums differ in their last digits with the order of addition.
    // In a kind of error, 0.1.0 wrote <n> for a number.
    const expected = JSON.parse(JSON.stringify(answer).replace(/#?<n>/g, "…"), (_, value) => close(value));
    expect(await operator.get(path), path).toMatchObject(expected);
  }

  const { agent, tool, traceId } = trace();
  const sender = clientOf(service.url, key);
  await sender.send([agent(1, null), tool(2, 1, "t", {}, { status: OK })]);
  expect(await sender.trajectories(`trace_id=${traceId}`)).toHaveLength(1);
  await operator.call("/v1/rules", { type: "returned", tool: "t" });
}
