// Which attributes of a turn's top span and resource are the team's own, and so can filter and group turns.

/** In a filter or a grouping, an attribute's key follows this. */
export const ATTRIBUTE_PREFIX = "attr.";
export type AttributeName = `attr.${string}`;

export const isAttributeName = (name: string): name is AttributeName => name.startsWith(ATTRIBUTE_PREFIX);
export const keyOfAttribute = (name: AttributeName): string => name.slice(ATTRIBUTE_PREFIX.length);

/** What libraries write on every turn: its content, and facts about the process. */
const LIBRARIES =
  /^(?:gen_ai|llm|ai|input|output|openinference|traceloop|langfuse|mlflow|mastra|logfire|pydantic_ai|spanwheel|exception|telemetry|process|os|interaction|qwen-code)\.|^(?:user_prompt|new_context)/;
/** Where those libraries pass on the application's own values. */
const PASSED_ON = /\.(?:metadata|properties|context)\./;

export const isOwnAttribute = (key: string): boolean =>
  key.length > 0 && key.length <= 128 && (!LIBRARIES.test(key) || PASSED_ON.test(key));

export const NOT_OWN_ATTRIBUTE = "must name one of your own attributes, not one that a library writes on every turn";
