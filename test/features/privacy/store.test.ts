import { openStore } from "../../../src/app/index.ts";
import { locationOf } from "../../support/location.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";
import { privacyContract } from "./contract.ts";

privacyContract(async () => {
  const data = temporaryFolder();
  const store = await openStore(locationOf(data));
  return { store, dispose: () => store.close().then(() => removeFolder(data)) };
});
