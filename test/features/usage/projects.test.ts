import { expect, test } from "vitest";
import { PASSWORD, signedInOperator, signIn } from "../../support/operator.ts";
import { inProject, makeProject } from "../../support/projects.ts";
import { otlpJson } from "../../support/spans.ts";
import { amountsOf, moveTo, put, start, turnOf } from "./support.ts";

test("projects are counted and limited apart, and only an owner sets a quota or sees them all", async () => {
  const service = await start();
  moveTo("2031-03-01T12:00:00Z");
  const owner = await signedInOperator(service.url, service.store);
  const [red, blue] = [await makeProject(owner, "red"), await makeProject(owner, "blue")];
  await red.owner.call("/v1/operators", { name: "rita", password: PASSWORD, role: "admin" });
  const admin = inProject(await signIn(service.url, "rita", PASSWORD), "red");
  await put(red.owner, "/v1/quota", { spans: 3 });
  await put(blue.owner, "/v1/quota", { spans_per_second: 1 });

  const spans = turnOf(11);
  for (const client of [red, blue, owner]) await client.send(spans);
  const answers = await Promise.all([red, blue, owner].map((client) => client.post("/v1/traces", otlpJson(spans))));
  expect(await Promise.all(answers.map(async (answer) => (await answer.json()).message))).toEqual([
    expect.stringContaining("quota of 3 spans"),
    expect.stringContaining("rate of 1 spans"),
    undefined,
  ]);
  await owner.send(turnOf(1));

  for (const client of [admin, red]) {
    expect(await client.get("/v1/usage")).toMatchObject({ ...amountsOf(spans), quota: { spans: 3 } });
    expect((await put(client, "/v1/quota", {})).status).toBe(403);
    expect((await client.request("/v1/usage/projects")).status).toBe(403);
  }
  expect((await red.owner.get("/v1/usage/projects")).items).toMatchObject([
    { project: "default", spans: 12, refused_exports: 0 },
    { project: "blue", spans: 11 },
    { project: "red", spans: 11, refused_exports: 1 },
  ]);
  expect(await (await owner.request("/v1/usage/projects?format=csv")).text()).toMatch(
    /^project,day,spans,.*\ndefault,2031-03-01,12,.*\nblue,2031-03-01,11,.*\nred,2031-03-01,11,.*\n$/,
  );
});
