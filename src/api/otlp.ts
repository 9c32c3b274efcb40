// OTLP/HTTP. The schemas show the JSON encoding. Bodies are checked by the decoder, which takes protobuf too.
import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";
import { OtlpTrace } from "./otlp-json.ts";

const count = z.string().optional().describe("A count in decimal");

const ExportReply = z
  .object({
    partialSuccess: z
      .object({ rejectedSpans: count, rejectedLogRecords: count, errorMessage: z.string() })
      .optional()
      .describe("Why some of the export was not kept. Sending it again does not help"),
  })
  .meta({ id: "OtlpExportReply" });

/** OTLP's errors are a google.rpc.Status. */
export const OtlpStatus = z
  .object({ code: z.int(), message: z.string(), details: z.array(z.looseObject({ "@type": z.string() })) })
  .meta({ id: "OtlpStatus" });

export const otlpApi = contract("otlp", {
  "POST /v1/traces": {
    access: "ingest",
    summary: "Export spans",
    description:
      "An OTLP export request in protobuf or JSON, plain or compressed. 200 means that the spans are on disk.",
    body: OtlpTrace,
    response: ExportReply,
  },
  "POST /v1/metrics": { access: "ingest", summary: "Acknowledge metrics, which are not kept", response: ExportReply },
  "POST /v1/logs": {
    access: "ingest",
    summary: "Export log records",
    description: "Those that tell of an agent's work are kept as spans are. The reply counts the others.",
    response: ExportReply,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof otlpApi> {}
}
