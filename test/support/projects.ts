import { onTestFinished } from "vitest";
import { SCOPES } from "../../src/model/caller.ts";
import { signedInOperator, type signIn } from "./operator.ts";
import { clientOf, removeFolder, startTestService, temporaryFolder } from "./service.ts";

type Operator = Awaited<ReturnType<typeof signIn>>;

/** A signed-in person's client for a project. */
export const inProject = ({ url, headers }: Operator, name: string) =>
  clientOf(`${url}/projects/${name}`, undefined, headers);

/** Makes a project as an owner. Gives a client with a key of every scope, and as `owner` that person's client there. */
export async function makeProject(owner: Operator, name: string) {
  await owner.call("/v1/projects", { name });
  const there = inProject(owner, name);
  const { key, id } = await there.call("/v1/keys", { scopes: SCOPES });
  return { ...clientOf(owner.url, key), name, key, keyId: id as string, owner: there };
}

/** A service with an owner until the test ends. `stop` ends it earlier, and leaves a given folder in place. */
export async function serviceWithOwner(options: Parameters<typeof startTestService>[0] = {}) {
  const service = await startTestService(options);
  let stopped: Promise<void> | undefined;
  const stop = () => {
    stopped ??= service.close();
    return stopped;
  };
  onTestFinished(stop);
  const owner = await signedInOperator(service.url, service.store);
  const openCount = async () =>
    Number(/^spanwheel_open_projects (\d+)/m.exec(await (await owner.request("/metrics")).text())?.[1]);
  return { service, owner, stop, openCount };
}

/** A folder until the test ends, for services that follow each other. */
export function keptFolder() {
  const folder = temporaryFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}
