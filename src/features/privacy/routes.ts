import { privacyApi } from "../../api/privacy.ts";
import { type App, serve } from "../../api/server.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import { Refusal } from "../../lib/errors.ts";
import { maySee, refuseBound } from "../../model/caller.ts";
import { EVERY_AGENT } from "../../model/content-policy.ts";
import { Indexer } from "../../pipeline/indexing/indexer.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import type { ErasureStore } from "./erasure/erase.ts";
import type { RescreenStore } from "./rescreen/apply.ts";
import type { RetentionStore } from "./retention.ts";

export interface PrivacyStores extends TrajectoryStores {
  erasure: ErasureStore;
  retention: RetentionStore;
  rescreen: RescreenStore;
}

/** A trace or a service can be shared between agents, so no key that is bound to one may change anything here. */
export function privacyRoutes(app: App, { store, log }: Context<PrivacyStores>): void {
  const { policies, erasure, retention, rescreen } = store;
  const deriveUnread = async (): Promise<void> => (await Indexer.open(store, log)).deriveUnread();

  serve(app, privacyApi, {
    "GET /v1/content-policies": async ({ caller }, reply) => {
      const all = withVersion(reply, await policies.list());
      return { items: all.filter(({ agent }) => agent === EVERY_AGENT || maySee(caller.agent, agent)) };
    },
    "PUT /v1/content-policies/:agent": ({ caller, params, body }, reply) => {
      refuseBound(caller);
      return unlessChanged(reply, policies.list, () => policies.set({ ...params, ...body }, caller.name));
    },
    "DELETE /v1/content-policies/:agent": async ({ caller, params: { agent } }) => {
      refuseBound(caller);
      if (!(await policies.remove(agent, caller.name)))
        throw new Refusal("not_found", `${agent} has no content policy`);
    },
    "POST /v1/screenings": async ({ caller, body: { agent, dry_run } }) => {
      refuseBound(caller);
      return rescreen.apply(await store.rules.current(), { agent, dryRun: dry_run, actor: caller.name, deriveUnread });
    },
    "GET /v1/retention": async ({ caller }, reply) => {
      refuseBound(caller);
      return retention.view(withVersion(reply, await retention.read()));
    },
    "PUT /v1/retention": async ({ caller, body: { dry_run, days } }, reply) => {
      refuseBound(caller);
      const view = await retention.view({ days });
      if (!dry_run) await unlessChanged(reply, retention.read, () => retention.save({ days }, caller.name));
      return view;
    },
    "POST /v1/erasures": async ({ caller, body: { dry_run, rewrite_files, ...subject } }) => {
      refuseBound(caller);
      // A user is often named only by a turn's last span, and an earlier version found fewer.
      await deriveUnread();
      return dry_run
        ? erasure.preview(subject)
        : erasure.erase(subject, caller.name, { rewriteFiles: rewrite_files, deriveUnread });
    },
  });
}
