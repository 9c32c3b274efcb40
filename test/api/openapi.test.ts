import { execFile } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { generateSource } from "oazapfts";
import { afterAll, beforeAll, expect, test } from "vitest";
import { routes } from "../support/contracts.ts";
import { removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { result, trace } from "../support/spans.ts";

const MODULES = join(import.meta.dirname, "../../node_modules");
const run = promisify(execFile);

let service: TestService;
let document: { paths: Record<string, object> };
const folder = temporaryFolder();

beforeAll(async () => {
  service = await startTestService();
  document = await service.get("/openapi.json");
});
afterAll(async () => {
  await service.close();
  removeFolder(folder);
});

test("the service has exactly the routes of the contracts", () => {
  const served = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`),
  );
  expect(served.sort()).toEqual(routes.map(({ name }) => name).sort());
});

test("every route describes its answer, or says that it has none", () => {
  const undescribed = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { responses }]) => !responses[204] && !(responses[200] ?? responses[201] ?? responses[202])?.content)
      .map(([method]) => `${method} ${path}`),
  );
  expect(undescribed).toEqual([]);
});

const PROGRAM = `
import { defaults, getV1Trajectories } from "./client.js";

defaults.baseUrl = process.argv[2] ?? "";
const page = await getV1Trajectories({ agent: "shop", limit: 10 });
const turns: [string, number][] = page.items.map((turn) => [turn.agent, turn.tool_outcomes.failed]);
console.log(JSON.stringify(turns));

// The types are the contract's, not \`any\`.
// @ts-expect-error
page.items[0]?.no_such_field;
`;

test("a client generated from the document compiles, and lists turns", async () => {
  for (const name of ["shop", "other"]) {
    const { agent, tool } = trace();
    await service.send([agent(1, null), tool(2, 1, "refund", result("Error: no such order"))], {
      "service.name": name,
    });
  }
  await service.settled();

  writeFileSync(join(folder, "openapi.json"), JSON.stringify(document));
  writeFileSync(join(folder, "client.ts"), await generateSource(join(folder, "openapi.json"), { optimistic: true }));
  writeFileSync(join(folder, "program.ts"), PROGRAM);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  symlinkSync(MODULES, join(folder, "node_modules"));
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  const compiled = await run(join(MODULES, ".bin/tsc"), [...flags, "program.ts"], { cwd: folder }).catch(
    (error) => error,
  );
  expect(compiled.stdout).toBe("");

  const { stdout } = await run(process.execPath, ["program.js", service.url], { cwd: folder });
  expect(JSON.parse(stdout)).toEqual([["shop", 1]]);
});
