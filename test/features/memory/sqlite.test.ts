import { storeOn } from "../../../src/app/index.ts";
import { openEngine } from "../../../src/storage/index.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { memoryContract } from "./contract.ts";

memoryContract(async () => {
  const data = temporaryFolder();
  const engine = await openEngine({ data });
  return { engine, store: storeOn(engine), dispose: () => engine.close().then(() => removeFolder(data)) };
});
