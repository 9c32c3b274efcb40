import type { JsonObject } from "../../../../lib/json.ts";

export interface Row {
  type: "row";
  value: JsonObject;
  /** Where the layout has lines to point to. */
  line?: number;
}
