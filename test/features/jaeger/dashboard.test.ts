import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DASHBOARD_FILE, dashboardJson } from "../../../examples/observability/dashboard.ts";

test("the committed dashboard is what examples/observability/dashboard.ts writes", () => {
  expect(readFileSync(DASHBOARD_FILE, "utf8")).toBe(dashboardJson());
});
