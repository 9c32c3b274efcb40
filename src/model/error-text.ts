// Errors that a tool returns as plain text. Only how the text opens counts, so one that mentions an error is none.

/** Every pattern reads this much and no more, which bounds its cost. */
const OPENING_LENGTH = 300;
/** Markdown, a warning sign or a stream's name in front of the label. */
const DECORATION = /^(?:[\s*_#>❌✗✖⚠🚨⛔]|\ufe0f|stderr:)+/iu;

const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(`^(?:${patterns.map(({ source }) => source).join("|")})`, flags);

/** A word that may qualify a label, unlike those of "No error:", "How to fix error:" and "Standard error:". */
const WORD =
  "(?:(?!(?:no|of|for|to|the|this|and|without|about|fix\\w*|resolv\\w+|last|latest|recent|previous|top|first|common|" +
  "typical|known|example|sample|human|i+|standard|mean|squared?|absolute|relative) )[\\w'.-]+ )";
const SOURCES =
  "api|http|client|server|tool|mcp|validation|database|sql|query|network|connection|request|runtime|syntax|parse|" +
  "execution|invoke|timeout|authentication|permission|system|internal|fatal|unexpected|unknown|caught";
const LABEL_END = /(?: code| message)?(?: ?[[(][^\])\n]{1,60}[\])]| -?\w*\d+)?[*_]*(?: ?[:：]|!| [-–—] )/.source;

const LABEL = anyOf(
  [
    // "Error:", "Error 404:", "Tool execution error (code 5):", "MCP error -32602:", "error[E0308]:".
    new RegExp(`(?:${WORD}{0,2}(?:${SOURCES}) )?(?:error|exception)${LABEL_END}`),
    // "Stripe error:" may also open an article, which would be longer.
    new RegExp(`${WORD}{1,3}error${LABEL_END}[^\\n]{0,200}\\s*$`),
    /[[<](?:tool[ _](?:use_)?)?(?:error|exception|fatal)[\]>]|(?:error|failed|failure)(?: \d+)?\.?\s*$|error\. /,
    /(?:fatal|panic|failed|failure|err|npm err(?:or)?)[*_]*[:!]/,
    /(?:fehler|erreur|errore?|erro|fout|błąd|hata|ошибка|错误|錯誤|エラー|오류|त्रुटि) ?[:：]/,
    // "Error executing tool x: …", "Error while saving", "Exception in thread …".
    /(?:error|exception) (?:\w+ing|while|when|during|occurr?ed|encountered|raised|thrown)\b/,
    /(?:error|exception) (?:in thread|(?:in|on|at|from|with) [^\n]{1,120}:)/,
    /(?:sorry, )?(?:an? (?:\w+ )?(?:error|exception) (?:has )?(?:occurr?ed|was (?:raised|thrown))|there was an error)\b/,
    /(?:sorry, )?(?:i )?encountered (?:an )?error\b|the following errors? occurr?ed|un(?:handled|caught) exception\b/,
    /failed to \w|(?:(?:tool|function|command|code|request|api|execution|call|usage|invocation) ){1,3}failed\b/,
    /(?:tool|function) ['"`]?[\w.-]+['"`]? (?:(?:execution |call )?failed|not found|raised)\b|unknown (?:tool|function):/,
    /[\w.-]+ is not a valid tool\b|there is not a tool named |received tool input did not match expected schema/,
    /\d+ validation errors?(?: for |:)|traceback \(most recent call last\)|thread '[^']*' panicked at/,
  ],
  "iu",
);
/** An exception's class, as `KeyError: 'id'`, `java.io.IOException: …` and Python's `ValueError('…')` print it. */
const EXCEPTION_CLASS =
  /^(?:Uncaught )?\(?(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?:[:)]|\(['"\d)]|\r?\n\s+at )|^E[A-Z]{4,11}: [a-z]/;

/** What opens like a label and is a topic, a measurement or the news that nothing failed. */
const NO_LABEL = anyOf(
  [
    /(?:error|exception) (?:handl|logg|report|track|monitor|check|correct|debugg|troubleshoot)ing(?: ?[:\n]|$| (?:in|for|with|and|guide|best|basics|patterns|policy|settings|tips)\b)/,
    /(?:error|exception) \w+ing (?:is|are|was|can|has|means|lets)\b/,
    /[\w ]{1,40}: *(?:none|null|nil|false|no|n\/a|[±+-]?(?:0\b|\d*\.\d+|\d+ ?%)\S*) *(?:$|[\n,;|(])/,
    /failed to [^.:\n]*\?(?:\s|$)/,
    /failed: *\d+ *(?:$|[\n,;|/])/,
  ],
  "iu",
);

/** Words that often tell of a failure and often do not, as in "Could not find a cheaper flight". */
const DOUBTFUL =
  /^(?:(?:\[\s*)?\{\s*["']|\w{0,40}(?:error|exception)\b|an error\b|traceback\b|failed\b|(?:could ?n[o']t|can ?not|can't|unable to|invalid|permission denied|access denied|unauthori[sz]ed|forbidden|timed out|something went wrong|internal server error)\b)/i;

const openingOf = (text: string): string => text.slice(0, OPENING_LENGTH).replace(DECORATION, "");

/** Whether text opens with an error label, or is a traceback. */
export function isErrorText(text: string): boolean {
  const opening = openingOf(text);
  const isLabelled = LABEL.test(opening) || EXCEPTION_CLASS.test(opening);
  // Pydantic AI closes a tool's refusal, instead of opening it, with its label.
  return isLabelled ? !NO_LABEL.test(opening) : text.endsWith("\n\nFix the errors and try again.");
}

/** Text that proves no failure and vouches for no success: structure that was cut short, or an unhappy opening. */
export const isDoubtfulText = (text: string): boolean => DOUBTFUL.test(openingOf(text));
