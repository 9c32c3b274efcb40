const INNER_PREFIX = "tool_search_code:";

export const isInnerCall = (callId: string | undefined): callId is string => callId?.startsWith(INNER_PREFIX) === true;

/** Tool Search and Code Mode run a tool inside a wrapper, whose id starts the inner call's, cleaned like this. */
export const isCalledInside = (callId: string | undefined, wrapperId: string | undefined): boolean =>
  wrapperId !== undefined &&
  isInnerCall(callId) &&
  callId.startsWith(`${wrapperId.replace(/[^\w.:-]+/g, "_").slice(0, 120)}:`, INNER_PREFIX.length);
