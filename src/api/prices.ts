import { z } from "zod";
import { Label } from "../model/fields.ts";
import { contract, type RoutesOf } from "./contract.ts";

const MAX_PRICES = 500;

const rate = z.number().min(0).max(1e6);
const name = Label.trim().min(1);

export const Price = z
  .strictObject({
    model: name.describe("In any letter case; * stands for any run of characters"),
    provider: name.nullable().default(null).describe("Null for every provider"),
    from: z.iso.date().nullable().default(null).describe("The first day, in UTC; null for all past calls too"),
    input: rate,
    output: rate,
    cache_read: rate.nullable().default(null).describe("Null for the price of input"),
    cache_write: rate.nullable().default(null).describe("Null for the price of input"),
    reasoning: rate.nullable().default(null).describe("Null for the price of output"),
  })
  .meta({ id: "Price", description: "US dollars for a million tokens" });
export type Price = z.output<typeof Price>;

/** Two prices that agree in this would apply to the same calls. */
export const scopeOfPrice = ({ model, provider, from }: Pick<Price, "model" | "provider" | "from">): string =>
  JSON.stringify([model, provider, from]).toLowerCase();

const PriceList = z.strictObject({
  items: z
    .array(Price)
    .max(MAX_PRICES)
    .refine(
      (prices) => new Set(prices.map(scopeOfPrice)).size === prices.length,
      "must not hold two prices for the same model, provider and first day",
    ),
});

export const priceApi = contract("prices", {
  "GET /v1/prices": {
    access: "read",
    summary: "The prices that operators added to the bundled list, or put in its place",
    response: PriceList,
  },
  "PUT /v1/prices": {
    access: "operator",
    summary: "Replace those prices; stored turns follow in the background",
    body: PriceList,
    response: PriceList,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof priceApi> {}
}
