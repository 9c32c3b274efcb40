// Calls every route of the contracts as every role, and from another project. What must be refused is not worked out
// from the contracts alone, which could be wrong: the databases are compared, and the answers searched for marked words.
import { globSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PASSWORD, signedInOperator, signIn } from "../../support/operator.ts";
import { inProject, makeProject } from "../../support/projects.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { callsOf, walk } from "./calls.ts";
import { MARK, PRIVATE, seed } from "./seed.ts";

/** What only an admin changes. A reviewer may write to the other tables, and a viewer to none. */
const MANAGED =
  /^(releases|activations|settings|rules|api_keys|operator|content_policies|cycles|trainings|ledger|memories|tombstones|traces|span|projects|rankers)/;

let service: TestService;
let owner: Awaited<ReturnType<typeof signIn>>;
let outside: Awaited<ReturnType<typeof makeProject>>;
let people: Record<"viewer" | "reviewer" | "admin" | "outsider", typeof owner>;
let calls: Record<"shop" | "default", ReturnType<typeof callsOf>>;
let files: string[];

const databases = () => globSync(`${service.data}/**/*.db`);

beforeAll(async () => {
  service = await startTestService({ background: false });
  owner = await signedInOperator(service.url, service.store, "owner");
  const shop = await makeProject(owner, "shop");
  files = databases();
  outside = await makeProject(owner, "outside");
  const member = async (project: typeof shop, name: string, role: string) => {
    await project.owner.call("/v1/operators", { name, role, password: PASSWORD });
    return signIn(service.url, name, PASSWORD);
  };
  const [viewer, reviewer, admin, outsider] = await Promise.all([
    member(shop, "vi", "viewer"),
    member(shop, "re", "reviewer"),
    member(shop, "ad", "admin"),
    member(outside, "outside-admin", "admin"),
    shop.owner.call("/v1/operators", { name: "colleague", role: "reviewer", password: PASSWORD }),
  ]);
  people = { viewer, reviewer, admin, outsider };
  const callsIn = async (client: typeof owner, colleague: string) => {
    const { known, bodies } = await seed(client, `${service.url}/v1/nowhere`);
    return callsOf({ ...known, "operators/": [colleague], "projects/": ["shop"], current: [PASSWORD] }, bodies);
  };
  // A person's own password is theirs to change, which would end the sign-in that the walk uses.
  const ofOthers = ({ route }) => route.name !== "POST /v1/session/password";
  calls = {
    shop: (await callsIn(await signIn(shop.owner.url, "owner", PASSWORD), "colleague")).filter(ofOthers),
    default: (await callsIn(owner, "owner")).filter(ofOthers),
  };
  for (const client of [owner, shop.owner]) await client.get("/v1/trajectories?q=indexed");
});
afterAll(() => service.close());

/** Every row of `default` and `shop` by table. Accounts are kept in `default`, so those of `outside` are left out. */
function rows() {
  const tables = files.flatMap((file) => {
    using db = new DatabaseSync(file, { readOnly: true });
    const all = db.prepare("select name from sqlite_schema where type = 'table' and name not like 'sqlite%'").all();
    return all.map(({ name }) => {
      const read = db.prepare(`select * from "${name}"`);
      read.setReadBigInts(true);
      const lines = read.all().map((row) => Object.values(row).join());
      const isHome = dirname(file) === service.data;
      return [
        `${name} of ${isHome ? "default" : "shop"}`,
        lines.filter((line) => !(isHome && line.includes("outside"))),
      ];
    });
  });
  return Object.fromEntries(tables);
}

async function observe(client: Parameters<typeof walk>[0], some: typeof calls.shop) {
  const before = rows();
  const answers = await walk(client, some);
  const after = rows();
  // Rows about projects say when each is next opened, so only their number counts.
  const same = (table: string) =>
    table.startsWith("projects ")
      ? before[table].length === after[table].length
      : `${before[table]}` === `${after[table]}`;
  const routesWhere = (holds: (answer) => boolean) => [
    ...new Set(answers.filter(holds).map(({ route }) => route.name)),
  ];
  expect(routesWhere(({ status }) => status === 500)).toEqual([]);
  return {
    routesWhere,
    showing: (word: string) => routesWhere(({ text }) => text.includes(word)),
    changed: Object.keys(after).filter((table) => !same(table) && !table.startsWith("sign_in_attempts")),
  };
}

const ALLOWED = { viewer: ["viewer"], reviewer: ["viewer", "reviewer"], admin: ["viewer", "reviewer", "admin"] };

/** Walks `shop`, and checks that the role is turned away exactly where the contracts and the session say so. */
async function walkAs(role: keyof typeof ALLOWED) {
  const client = inProject(people[role], "shop");
  const seen = await observe(client, calls.shop);
  const isAllowed = ({ route }) => ALLOWED[role].includes(route.role ?? (route.access === "read" ? "viewer" : "admin"));
  const forbidden = seen.routesWhere((answer) => !isAllowed(answer));
  expect(seen.routesWhere((answer) => !isAllowed(answer) && answer.status !== 403)).toEqual([]);
  expect(seen.routesWhere((answer) => isAllowed(answer) && [401, 403].includes(answer.status))).toEqual([]);
  expect((await client.get("/v1/session")).refused.sort()).toEqual(forbidden.sort());
  return seen;
}

test("a viewer reads, sees nothing private, and changes nothing", async () => {
  const { showing, changed } = await walkAs("viewer");
  expect(showing(MARK)).toEqual(expect.arrayContaining(["GET /v1/trajectories/:id", "POST /mcp"]));
  expect(showing(PRIVATE)).toEqual([]);
  expect(changed).toEqual([]);
});

test("a reviewer also rates and writes tasks, and manages nothing", async () => {
  const { showing, changed } = await walkAs("reviewer");
  expect(showing(PRIVATE)).toEqual([]);
  expect(changed).toEqual(expect.arrayContaining(["feedback of shop", "tasks of shop"]));
  expect(changed.filter((table) => MANAGED.test(table) || table.endsWith("default"))).toEqual([]);
});

test.each(["shop", "default"] as const)(
  "another project's key and admin get nothing of %s, by its ids or its path",
  async (name) => {
    const atItsPath = `${service.url}/projects/${name}`;
    for (const client of [outside, inProject(people.outsider, "outside")]) {
      const { showing, changed } = await observe(client, calls[name]);
      expect([showing(MARK), showing(PRIVATE), showing("colleague"), changed]).toEqual([[], [], [], []]);
    }
    const once = [...new Map(calls[name].map((call) => [call.route, call])).values()];
    for (const client of [clientOf(atItsPath, outside.key), inProject(people.outsider, name)]) {
      const { routesWhere } = await observe(client, once);
      expect(routesWhere(({ status }) => status !== 403)).toEqual([]);
    }
  },
);

test("the same calls by the project's own admin do see and change all that, and leave `default` its data", async () => {
  const { showing, changed } = await walkAs("admin");
  expect(showing(PRIVATE)).toEqual(expect.arrayContaining(["GET /v1/agents/:agent/memories", "GET /v1/webhook"]));
  const managed =
    "releases activations settings rules content_policies cycles trainings ledger_entries memories tombstones";
  expect(changed).toEqual(expect.arrayContaining(managed.split(" ").map((table) => `${table} of shop`)));
  const accounts = ["api_keys", "operator_roles", "operators"].map((table) => `${table} of default`);
  expect(changed.filter((table) => table.endsWith("default")).sort()).toEqual(accounts);
});
