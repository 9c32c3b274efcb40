// `npm run test:postgres` runs the same tests with a database standing in for each data folder, and
// `npm run test:clickhouse` with two.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { join } from "node:path";

const server = process.env.TEST_POSTGRES && JSON.parse(process.env.TEST_POSTGRES);
const clickhouse = process.env.TEST_CLICKHOUSE;
const nameFor = (name: string) => `test_${hash("sha256", name).slice(0, 20)}`;
const made = new Set<string>();

/** An empty database on the suite's server at the first call, and the same one afterwards. */
export function databaseFor(name: string): string {
  const { url, programs } = server;
  const database = nameFor(name);
  if (!made.has(database)) execFileSync(join(programs, "createdb"), [`--maintenance-db=${url}/postgres`, database]);
  made.add(database);
  return `${url}/${database}`;
}

export const locationOf = (data: string) => ({
  data,
  databaseUrl: server && databaseFor(data),
  clickhouseUrl: clickhouse && `${clickhouse}/${nameFor(data)}`,
});

export const flagsOf = ({ databaseUrl, clickhouseUrl }: { databaseUrl: string; clickhouseUrl?: string }) => [
  ...["--database-url", databaseUrl],
  ...(clickhouseUrl ? ["--clickhouse-url", clickhouseUrl] : []),
];

/** Arguments with `--data DIR` turned into that folder's database. */
export function relocated(args: string[]): string[] {
  const at = args.indexOf("--data");
  if (!server || at < 0 || args.includes("--database-url")) return args;
  return args.toSpliced(at, 2, ...flagsOf(locationOf(args[at + 1])));
}
