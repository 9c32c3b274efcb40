import { hostObstacle, injectionObstacle } from "../../../model/openclaw/turn-changes.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { Runner } from "../../rollouts/runner.ts";
import { ID } from "../../rollouts/settings.ts";
import { runAttempt } from "./attempt.ts";
import type { RolloutApi } from "./host.ts";
import { type HostSettings, unfitHost } from "./settings.ts";
import type { Attempt } from "./shared.ts";
import { fetch } from "./vendor.ts";

export const runnerOn = (api: RolloutApi, { hostAgent }: HostSettings): Runner => ({
  logger: api.logger,
  fetch: fetch as unknown as typeof globalThis.fetch,
  unfit: () => unfitHost(api.runtime.config.current()),
  async obstacleTo(rollout) {
    const config = api.runtime.config.current();
    const forHistory = rollout.task.history.length > 0 ? injectionObstacle(config, ID) : undefined;
    return unfitHost(config) ?? forHistory ?? hostObstacle(config, ID, rollout);
  },
  start(begun) {
    const attempt: Attempt = { ...begun, sessionKeys: [`agent:${hostAgent}:${ROLLOUT_SESSION}${begun.runId}`] };
    return {
      result: runAttempt(api, attempt),
      // Deleting a session aborts its run.
      cleanUp: () =>
        Promise.all(attempt.sessionKeys.map((sessionKey) => api.runtime.subagent.deleteSession({ sessionKey }))),
    };
  },
});
