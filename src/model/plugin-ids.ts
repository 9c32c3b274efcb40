/** What a host's config calls each plugin, on every host. */
export const PLUGIN_IDS = {
  recorder: "spanwheel-recorder",
  apply: "spanwheel-apply",
  rollout: "spanwheel-rollout",
} as const;
