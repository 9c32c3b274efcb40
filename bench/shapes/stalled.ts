import { type ClientRequest, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { several } from "../lists.ts";
import { offer } from "../send.ts";
import { BenchService } from "../service.ts";
import { atLeast, type Row } from "../table.ts";
import { SPANS_PER_TURN, Workload } from "../workload.ts";

const [UPLOADS, UPLOAD_BYTES] = [4, 8 * 2 ** 20];
const EXPORTS = 20;
const [APART_MS, QUIET_MS, PATIENCE_MS] = [200, 500, 3000];

/** Sends all but the last byte, as a sender might whose link has gone. */
function stall(url: string): ClientRequest {
  const headers = { "content-type": "application/x-protobuf", "content-length": UPLOAD_BYTES };
  // The service may hang up on it.
  const upload = request(url, { method: "POST", headers, agent: false }).on("error", () => {});
  upload.write(Buffer.alloc(UPLOAD_BYTES - 1));
  return upload;
}

export async function measureStalled(): Promise<Row[]> {
  const exports = new Workload().requests(EXPORTS * SPANS_PER_TURN, SPANS_PER_TURN);
  await using service = await BenchService.start();
  const uploads = await Promise.all(
    several(UPLOADS, (index) => sleep(index * APART_MS).then(() => stall(service.tracesUrl))),
  );
  await sleep(QUIET_MS);
  const late = sleep(PATIENCE_MS, false, { ref: false });
  const isTaken = (body: Buffer): Promise<boolean> =>
    offer(service.tracesUrl, body).then(
      (waitMs) => waitMs === 0,
      () => false,
    );
  const answers = await Promise.all(exports.map((body) => Promise.race([isTaken(body), late])));
  for (const upload of uploads) upload.destroy();
  const measure = `Of ${EXPORTS} exports beside ${UPLOADS} stalled uploads, those taken at the first try`;
  return [atLeast(measure, answers.filter(Boolean).length, EXPORTS)];
}
