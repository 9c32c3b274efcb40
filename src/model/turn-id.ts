/** The id names the trace and the turn's top span, so it is the same after any rebuild. A turn also has former ids. */
export const trajectoryId = (traceId: string, spanId: string): string => `${traceId}-${spanId}`;

export const traceIdOf = (id: string): string | undefined => /^([0-9a-f]{32})-[0-9a-f]{16}$/.exec(id)?.[1];
