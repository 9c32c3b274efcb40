import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { constants, deflateRawSync, gzipSync } from "node:zlib";
import protobuf from "protobufjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { encode, RequestType } from "../../src/otlp/index.ts";
import { serveProcess } from "../support/cli.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { trace } from "../support/spans.ts";

const MIB = 2 ** 20;
/** What the service may take beyond its needs at rest. */
const HEADROOM = 256 * MIB;
const BODY_MIB = 1024;
const ZEROS = Buffer.alloc(MIB);

const repeated = (part: Buffer, times: number) => Buffer.alloc(part.length * times, part);
const spansOf = (spans: Buffer[]) => encode(RequestType, { resourceSpans: [{ scopeSpans: [{ spans }] }] });
const emptyMessages = (field: number) => repeated(Buffer.from([(field << 3) | 2, 0]), 7_000_000);
const inScope = (bytes: Buffer) =>
  Buffer.from(protobuf.Writer.create().uint32(0x0a).fork().uint32(0x12).bytes(bytes).ldelim().finish());

/** Sent in chunks, so that no Content-Length gives its size away. */
const stream = () => ReadableStream.from(Array(BODY_MIB).fill(ZEROS));
const deflated = () =>
  Buffer.concat([
    Buffer.from("7801", "hex"),
    repeated(deflateRawSync(ZEROS, { finishFlush: constants.Z_FULL_FLUSH }), BODY_MIB),
  ]);
/** A frame's header, then blocks that each stand for 128 KiB of one byte. */
const zstd = () =>
  Buffer.concat([Buffer.from("28b52ffd0058", "hex"), repeated(Buffer.from("02001000", "hex"), BODY_MIB * 8)]);

describe.runIf(process.platform === "linux")("a service that the kernel holds to a memory cap", () => {
  const data = temporaryFolder();
  let service: Awaited<ReturnType<typeof serveProcess>>;
  const storesATurn = async () => {
    const { agent, traceId } = trace();
    await service.send([agent(1, null)]);
    expect(await Promise.all([1, 2, 3].map(() => service.trajectories(`trace_id=${traceId}`)))).toMatchObject([
      [{}],
      [{}],
      [{}],
    ]);
  };

  beforeAll(async () => {
    service = await serveProcess(data);
    // Each of the store's threads reserves far more than it uses, so the cap is set once they have all started.
    await storesATurn();
    const atRest = Number(/VmData:\s*(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, "utf8"))[1]) * 1024;
    execFileSync("prlimit", [`--pid=${service.pid}`, `--data=${atRest + HEADROOM}`, "--core=0"]);
  });
  afterAll(async () => {
    await service.stop();
    removeFolder(data);
  });

  test.each([
    ["a gibibyte, plain", "identity", "x-protobuf", stream, /over the limit/],
    ["a gibibyte in gzip", "gzip", "json", () => repeated(gzipSync(ZEROS), BODY_MIB), /over the limit/],
    ["a gibibyte in deflate", "deflate", "x-protobuf", deflated, /over the limit/],
    ["a gibibyte in zstd", "zstd", "x-protobuf", zstd, /over the limit/],
    ["millions of empty resources", "identity", "x-protobuf", () => emptyMessages(1), /objects/],
    ["millions of empty spans", "identity", "x-protobuf", () => inScope(emptyMessages(2)), /spans/],
    ["millions of empty events", "gzip", "x-protobuf", () => gzipSync(spansOf([emptyMessages(11)])), /objects/],
    ["millions of empty JSON objects", "identity", "json", () => `[${"{},".repeat(3_900_000)}0]`, /objects/],
    ["millions of open brackets", "identity", "json", () => "[".repeat(7_000_000), /objects/],
  ])("refuses %s and goes on working", async (_, coding, type, body, reason) => {
    const headers = { "content-type": `application/${type}`, "content-encoding": coding };
    const response = await service.request("/v1/traces", {
      method: "POST",
      headers,
      body: body(),
      duplex: "half",
    } as RequestInit);
    expect([response.status, await response.text()]).toEqual([413, expect.stringMatching(reason)]);
    await storesATurn();
  });
});
