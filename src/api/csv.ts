import { z } from "zod";

export const MAX_CSV_ROWS = 100_000;

export const csvParameter = {
  format: z
    .enum(["json", "csv"])
    .default("json")
    .describe(`CSV holds all rows and not one page, up to ${MAX_CSV_ROWS}`),
};
