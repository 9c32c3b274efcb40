import { randomUUID } from "node:crypto";
import { describe } from "vitest";
import { storeOn } from "../../src/app/index.ts";
import { openEngine } from "../../src/storage/index.ts";
import { storeContract } from "../storage/contract.ts";
import { locationOf } from "../support/location.ts";

async function openEmpty() {
  const engine = await openEngine(locationOf(randomUUID()));
  return { engine, store: storeOn(engine), dispose: () => engine.close() };
}

describe("the store contract", () => storeContract(openEmpty));
