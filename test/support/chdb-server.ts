// ClickHouse's HTTP interface, as far as the official client uses it, in front of chdb, which cannot listen by itself.
// Arguments: chdb's folder, and a folder for the data. It prints its address, and ends with its standard input.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

interface Session {
  queryAsync(sql: string, options?: { format: string }): Promise<{ bytes(): Uint8Array }>;
}

const [installed = "", data] = process.argv.slice(2);
const chdb = createRequire(import.meta.url)(installed) as { Session: new (path?: string) => Session };
const idle = [new chdb.Session(data)];
const NOT_SETTINGS = ["query", "query_id", "database", "default_format"];

const quoted = (value: string): string => `'${value.replace(/[\\']/g, "\\$&")}'`;

async function answer(session: Session, request: IncomingMessage): Promise<Uint8Array> {
  const asked = new URL(request.url ?? "", "http://localhost").searchParams;
  const sql = [asked.get("query"), await text(request)].filter(Boolean).join("\n");
  const database = asked.get("database") ?? "default";
  // Tests name their databases where they cannot wait for one to be made.
  if (database.startsWith("test_")) await session.queryAsync(`create database if not exists ${database}`);
  // Parameters are settings too, in the very form in which a server gets them.
  const settings = [...asked].filter(([name]) => !NOT_SETTINGS.includes(name));
  await session.queryAsync(
    `use ${database}; ${settings.map(([name, value]) => `set ${name} = ${quoted(value)};`).join("")}`,
  );
  return (await session.queryAsync(sql, { format: asked.get("default_format") ?? "TSV" })).bytes();
}

const server = createServer(async (request, response) => {
  const session = idle.pop() ?? new chdb.Session(data);
  await answer(session, request).then(
    (bytes) => response.end(bytes),
    (error) => response.writeHead(500).end(error.message),
  );
  idle.push(session);
});
server.keepAliveTimeout = 30_000;
await once(server.listen(0, "127.0.0.1"), "listening");
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
process.stdin.on("end", () => process.kill(process.pid, "SIGKILL")).resume();
