/** Turns know their release by its model's name, so other weights must have another. */
export const modelNameOf = (agent: string, weightsDigest: string): string =>
  `${agent.replace(/[^\w.-]+/g, "-")}-${weightsDigest.slice("sha256:".length).slice(0, 12)}`;
