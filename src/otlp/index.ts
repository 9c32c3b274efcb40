export { attributesFrom } from "./attributes.ts";
export { decodeJson, jsonParts } from "./json.ts";
export { MAX_FIELDS_PER_REQUEST, MAX_NESTING, MAX_SPANS_PER_REQUEST } from "./limits.ts";
export { decodeByTrace, decodeProtobuf, encodeProtobuf } from "./protobuf.ts";
export { exportReply } from "./replies.ts";
export { encode, messageType, RequestType } from "./schema.ts";
export type { Span } from "./span.ts";
