import { decodeProtobuf, encodeProtobuf } from "../../../src/otlp/index.ts";
import { screened } from "./support.ts";

const DROP_ALL = { agent: "*", content: "drop", mask_secrets: false, services: [] };

/** The spans as they would be read back from the store. */
export const dropped = (spans, rules = [], policy = DROP_ALL) =>
  decodeProtobuf(encodeProtobuf(screened(spans, policy, rules))).spans;

const pick = (keys: string) => (object) => Object.fromEntries(keys.split(" ").map((key) => [key, object[key]]));

/** All of a turn that must not depend on its content. */
export const judged = (turn) => ({
  ...pick("id agent conversation_id user_id kind complete outcome evidence usage model provider")(turn),
  ...pick("release_digest prompt_hash")(turn),
  tool_calls: turn.tool_calls.map(pick("name call_id outcome evidence exit_code")),
  model_calls: turn.model_calls.map(pick("model outcome evidence usage")),
  sub_agents: turn.sub_agents.map(pick("name outcome evidence")),
});
