import { join } from "node:path";
import { OTEL, SPANWHEEL } from "../../../model/attributes.ts";
import { CONTENT_ATTRIBUTES } from "../../../model/recording/describe.ts";
import type { Batch, SpanRecord } from "../../../model/recording/spans.ts";
import { type Segment, Spool } from "../../../model/spool/spool.ts";
import { spansOfBatch } from "./build-spans.ts";
import type { ReadOptions, Source } from "./source.ts";

const hasTimes = ({ start, end }: SpanRecord): boolean => start > 0 && end > 0;

function removeContent({ spans }: Batch): void {
  for (const { attributes, status } of spans) {
    for (const name of CONTENT_ATTRIBUTES) delete attributes[name];
    // An error's message may quote the user.
    status.message &&= String(attributes[OTEL.errorType] ?? "");
  }
}

function segmentSource(spool: Spool, segment: Segment, { agent, content }: ReadOptions): Source {
  return {
    format: "spool",
    path: join(spool.folder, segment.name),
    bytes: segment.diskBytes,
    *read() {
      const batch = spool.read(segment);
      // A running recorder has delivered it meanwhile.
      if (batch === "gone") return;
      if (batch === "damaged" || !batch.spans.every(hasTimes)) throw new Error("this spool file is damaged");
      if (!content) removeContent(batch);
      const resource = { ...(agent && { [SPANWHEEL.agent]: agent }), ...batch.resource };
      yield { type: "spans", spans: spansOfBatch({ resource, spans: batch.spans }) };
    },
  };
}

/** The files of a recorder's spool, which stay for the recorder to deliver. */
export function spoolSources(folder: string, options: ReadOptions): Source[] {
  const spool = new Spool(folder);
  return spool.segments().map((segment) => segmentSource(spool, segment, options));
}
