// The real gh, pointed through its own http_unix_socket setting at a stand-in for GitHub's API.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { pullRequest } from "../../src/features/loop/library.ts";
import { cache } from "../e2e/support/hosts.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";

const ANSWERS = {
  "GET /repos/acme/agents": { default_branch: "trunk" },
  "GET /repos/acme/agents/branches/trunk": { commit: { sha: "head", commit: { tree: { sha: "old-tree" } } } },
  "POST /repos/acme/agents/git/trees": { sha: "new-tree" },
  "POST /repos/acme/agents/git/commits": { sha: "new-commit" },
  "POST /repos/acme/agents/git/refs": {},
  "POST /repos/acme/agents/pulls": { html_url: "https://code.example/acme/agents/pull/1" },
};

test("a dry run sends nothing; opening makes a branch and a pull request, with the prompt as text", async () => {
  const prefix = join(cache, "gh");
  if (!existsSync(join(prefix, "bin/gh")))
    execFileSync("micromamba", ["create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "gh"]);
  const folder = temporaryFolder();
  const requests = new Map<string, Record<string, never>>();
  const server = createServer(async (request, response) => {
    const route = `${request.method} ${request.url}`;
    requests.set(route, JSON.parse((await text(request)) || "{}"));
    response
      .writeHead(route in ANSWERS ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify(ANSWERS[route] ?? { message: "Not Found" }));
  }).listen(join(folder, "api.sock"));
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    removeFolder(folder);
  });
  writeFileSync(join(folder, "config.yml"), `version: "1"\nhttp_unix_socket: ${join(folder, "api.sock")}\n`);
  const env = {
    GH_CONFIG_DIR: folder,
    XDG_STATE_HOME: folder,
    GH_HOST: "github.localhost",
    GH_TOKEN: "test",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
    DO_NOT_TRACK: "1",
  };
  for (const [name, value] of Object.entries({ ...env, PATH: join(prefix, "bin") + delimiter + process.env.PATH }))
    vi.stubEnv(name, value);

  const prompt = { text: "@everyone $(id)\n--help", mode: "append" } as const;
  const options = { repo: "acme/agents", agent: "../main", candidate: { prompt, model: null }, report: null };
  expect([(await pullRequest(options)).url, requests.size]).toEqual([null, 0]);

  const { url, branch } = await pullRequest({ ...options, open: true });
  expect([url, [...requests.keys()]]).toEqual(["https://code.example/acme/agents/pull/1", Object.keys(ANSWERS)]);
  const [, , tree, commit, ref, pull] = requests.values();
  expect([tree.tree[0].path, JSON.parse(tree.tree[0].content).prompt]).toEqual(["spanwheel/-main.json", prompt]);
  expect([commit, ref]).toMatchObject([
    { tree: "new-tree", parents: ["head"] },
    { ref: `refs/heads/${branch}`, sha: "new-commit" },
  ]);
  expect(pull).toMatchObject({
    head: branch,
    base: "trunk",
    body: expect.stringContaining("\n    @everyone $(id)\n    --help"),
  });
  await expect(pullRequest({ ...options, repo: "acme/missing", open: true })).rejects.toThrow(/Not Found/);
});
