// Why a model stopped, in the words of OpenAI, Anthropic, Gemini, Bedrock and the libraries around them.
import { failed, type Verdict } from "./outcome.ts";

const CUT_OFF = /^(length|modellength|max(output)?tokens?|modelcontextwindowexceeded|incomplete)$/;
const FILTERED =
  /^(contentfilter(ed)?|(image)?safety|recitation|blocklist|prohibitedcontent|spii|refusal|guardrailintervened)$/;
const ERROR = /^(error|failed|malformedfunctioncall)$/;
const FINAL = /^(stop|endturn|stopsequence|completed?)$/;

/** Python prints an enumeration's member as `FinishReason.STOP`. */
const wordOf = (reason = ""): string =>
  reason
    .slice(reason.lastIndexOf(".") + 1)
    .toLowerCase()
    .replace(/[^a-z]/g, "");

export const isFinalAnswer = (reason: string | undefined): boolean => FINAL.test(wordOf(reason));
export const asksForTools = (reason: string | undefined): boolean => /^(tool|function)/.test(wordOf(reason));

/** Undefined where the model gave a whole answer, or the reason is not known. */
export function failedFinish(reason: string | undefined): Verdict | undefined {
  const word = wordOf(reason);
  if (CUT_OFF.test(word)) return failed("token_limit");
  if (FILTERED.test(word)) return failed("content_filter");
  return ERROR.test(word) ? failed("model_error") : undefined;
}
