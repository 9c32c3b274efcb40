import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { makeKey } from "../../../support/operator.ts";
import { clientOf } from "../../../support/service.ts";
import { otlpJson, trace } from "../../../support/spans.ts";
import { dryRun, fileWith, importer, jsonLines } from "./support.ts";

const chat = (text: string, more = {}) => ({
  ...more,
  messages: [
    { role: "user", content: text },
    { role: "assistant", content: "Yes" },
  ],
});
const many = <T>(make: (padding: string, at: number) => T) =>
  Array.from({ length: 50 }, (_, at) => make("é".repeat(50_000), at));

test("a document too large to parse at once is read by its records, up to where it is cut", async () => {
  const rows = many((padding, at) => chat(`Question ${at}`, { notes: { data: [{ padding }] } }));
  const groups = many((padding) => otlpJson([trace().agent(1, null, { padding })]).resourceSpans[0]);
  const list = JSON.stringify(rows);
  expect(await dryRun(fileWith(gzipSync(list)))).toMatchObject({ read: [{ new_turns: 50 }], problems: [] });
  expect(await dryRun(fileWith(JSON.stringify({ total: 50, data: rows }, null, 1)))).toMatchObject({
    read: [{ new_turns: 50 }],
    problems: [],
  });
  expect(await dryRun(fileWith(JSON.stringify({ resourceSpans: groups })))).toMatchObject({
    read: [{ format: "otlp", spans: 50 }],
    problems: [],
  });
  expect(await dryRun(fileWith(list.slice(0, -100)))).toMatchObject({
    read: [{ new_turns: 49 }],
    problems: [{ message: "it is cut off after 49 records" }],
  });
});

test("what comes before damage to the compression is kept", async () => {
  const packed = gzipSync(jsonLines(many((padding, at) => chat(`Question ${at}`, { padding: padding.slice(-9000) }))));
  expect(await dryRun(fileWith(Buffer.concat([packed, packed.subarray(0, 10), Buffer.alloc(9, 255)])))).toMatchObject({
    read: [{ new_turns: expect.toSatisfy((turns) => turns > 40) }],
    problems: [{ message: expect.stringContaining("its compression is damaged") }],
  });
});

test.each([
  ["a Parquet file", "PAR1\0\0"],
  ["a zip archive", "PK\x03\x04"],
  ["a web page", "<!DOCTYPE html><title>Sign in</title>"],
  ["a Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n"],
  ["a ShareGPT data set", JSON.stringify([{ conversations: [{ from: "human", value: "Hi" }] }])],
  ["Zipkin's JSON", JSON.stringify([{ localEndpoint: {} }])],
  ["a search result of Tempo", JSON.stringify({ traces: [{ traceID: "a", rootServiceName: "shop" }] })],
  ["an export with nothing in it", '{"data":[],"meta":{}}'],
  ["records of another kind, with the fields question, answer", "question,answer\nWhy?,Because\n"],
  ["damaged: it is cut off after 0 records", '[{"messages": [{"role": "user"'],
  ["text that is neither JSON nor a table", "Dear diary\n"],
])("a file is refused as %s", async (seems, text) => {
  const { read, problems } = await dryRun(fileWith(text));
  expect([read, problems]).toMatchObject([[], [{ message: expect.stringContaining(`it seems to be ${seems}`) }]]);
});

function form(files: Record<string, string | Uint8Array>) {
  const body = new FormData();
  for (const [name, data] of Object.entries(files)) body.append("file", new Blob([data]), name);
  return body;
}

test("an upload is imported under the content policies, and needs a key that manages every agent", async () => {
  const { service } = await importer();
  const keyFor = async (request: object) => (await makeKey(service.store, request)).key;
  const key = await keyFor({ scopes: ["manage", "read"] });
  const upload = async (body: BodyInit, as = key, headers = {}) => {
    const init = { method: "POST", body, headers: { authorization: `Bearer ${as}`, ...headers } };
    const response = await service.request("/v1/imports/files?agent=shop", init);
    return { status: response.status, ...(await response.json()) };
  };
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const files = { "chats.gz": gzipSync(JSON.stringify(chat(`Use ${secret}`))), "openclaw.json": "PAR1" };
  expect(await upload(form(files), await keyFor({ scopes: ["ingest", "read"] }))).toMatchObject({ status: 403 });
  expect(await upload(form(files), await keyFor({ scopes: ["manage"], agent: "shop" }))).toMatchObject({ status: 403 });
  expect(await upload(form(files))).toMatchObject({
    status: 200,
    read: [{ format: "chat", new_turns: 1 }],
    problems: [{ path: "openclaw.json", message: expect.stringContaining("Parquet") }],
  });
  expect(await upload(form(files))).toMatchObject({ read: [{ new_spans: 0 }] });
  const { items } = await clientOf(service.url, key).get("/v1/trajectories");
  expect(items).toMatchObject([{ agent: "shop", input: expect.stringMatching(/^Use (?!ghp_a1B2a1B2)/) }]);

  const sendFiles = expect.stringContaining("curl -F");
  expect(await upload("{}", key, { "content-type": "application/json" })).toMatchObject({
    status: 415,
    message: sendFiles,
  });
  expect(await upload(form({}))).toMatchObject({ status: 400, message: sendFiles });
  const cut = '--b\r\ncontent-disposition: form-data; name="file"; filename="a"\r\n\r\n{"mess';
  expect(await upload(cut, key, { "content-type": "multipart/form-data; boundary=b" })).toMatchObject({ status: 400 });
  const tooMany = form(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [at, "x"])));
  expect(await upload(tooMany)).toMatchObject({ status: 413, message: expect.stringContaining("spanwheel import") });
});
