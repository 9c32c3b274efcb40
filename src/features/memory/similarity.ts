// How texts are compared. The database's index finds and orders matches; these rules decide which are close enough.
import { stemmer } from "stemmer";
import { memoize } from "../../lib/memoize.ts";
import { folded, spacedByPair, wordsOf } from "../../lib/words.ts";
import { DEFAULT_MIN_RELEVANCE } from "../../model/memory.ts";
import type { LessonText } from "./lesson.ts";

const listOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const ENGLISH =
  listOf(`a about after again all also always am an and any anything are as at be because been before being
  both but by can cannot could d did didn do does doesn doing don done each even every for from get give go got had has
  have having he hello her here hey hi him his how i if in instead into is isn it its just know let like ll m may me
  might more most much must my need never no nor not now of off ok okay on one only or other our out over please re
  really s same say shall she should so some something such t tell than thank thanks that the their them then there
  these they this those through to too under until up us use used using ve very want was way we were what when where
  whether which while who whom whose why will with without won would yes yet you your`);
/** German, French, Spanish, Portuguese and Italian, without accents, and without those that mean something in English. */
const EUROPEAN =
  listOf(`aber auch auf aus bei bitte das dem den der des du ein eine einen fur ich im ist kann mein meine mir
  nicht sie sind und von wie wir zu zum zur au aux avec ce cette dans de elle en est et il je l la le les mes mon ne nous
  pas qu que quel quelle qui sur un une vous como con cual del el es las lo los mi para por se su una y ao da e em eu
  meu na nao o um uma che di gli nel non sono`);
const COMMON = ENGLISH.union(EUROPEAN);
/** What can be added to a sentence without changing what it asks for. */
const FILLER = listOf(`a actually always an be do it just must please really remember should simply that the to you`);
/** Adding one of these makes another rule. */
const REVERSING = listOf(`avoid but cannot dont except if never no nor not only stop t unless until when without
  kein keine nicht nie niemals jamais ne pas sans nunca sin nao non mai не нет никогда`);

const MAX_WORD_LENGTH = 64;

/** NFKD makes full-width letters and ligatures the plain ones. */
const allWords = (text: string): string[] =>
  wordsOf(spacedByPair(folded(text.normalize("NFKD")))).filter((word) => word.length <= MAX_WORD_LENGTH);

const MAX_KNOWN_STEMS = 50_000;

/** Remembered, since stemming is the dearest part of weighing a match and most words recur. */
export const stemOf: (word: string) => string = memoize(stemmer, MAX_KNOWN_STEMS);

/** The words that say what a text is about. */
export const keywordsOf = (text: string): string[] => allWords(text).filter((word) => !COMMON.has(word));

export const stemsOf = (text: string): Set<string> => new Set(keywordsOf(text).map(stemOf));

const MAX_QUERY_WORDS = 32;

/** A long message has its request at the start or the end, and what was pasted in between. */
export function queryWordsOf(text: string): string[] {
  const words = keywordsOf(text);
  const half = MAX_QUERY_WORDS / 2;
  const first = [...new Set(words)].slice(0, half);
  return [...new Set([...first, ...words.reverse()])].slice(0, MAX_QUERY_WORDS);
}

const SKILL_OPENING_LENGTH = 500;

/** A skill is found by its opening: all of a long one would share some words with any question. */
export const subjectOf = ({ kind, name, situation, content }: LessonText): string =>
  [name, situation, kind === "skill" ? content.slice(0, SKILL_OPENING_LENGTH) : content].filter(Boolean).join("\n");

/** A text with more words than this is no less about each of them. */
const LONG_TEXT_WORDS = 40;

/** How far a text is about the query, from 0 to 1: the cosine of their sets of stems. */
export function relevanceTo(queryWords: string[]): (text: string) => number {
  const asked = new Set(queryWords.map(stemOf));
  return (text) => {
    const stems = stemsOf(text);
    const shared = asked.intersection(stems).size;
    return shared && shared / Math.sqrt(asked.size * Math.min(stems.size, LONG_TEXT_WORDS));
  };
}

const MAX_EXTRA_SHARE = 0.25;
/** Signs that are part of a command or a value: `-f` is not `f`, nor `> 5` the same as `< 5`. */
const SIGNS = /[<>=+%$€£¥#@]|(?<!\w)-+(?=\w)/g;
const signsOf = (text: string): string => (text.match(SIGNS) ?? []).join(" ");

/**
 * Whether one text is the other with a few harmless words added. Word order counts, and no word may be swapped for
 * another, since "pnpm, not npm" and "npm, not pnpm" share every word.
 */
export function saysTheSame(a: string, b: string): boolean {
  const [shorter = [], longer = []] = [a, b]
    .map((text) => allWords(text).filter((word) => !FILLER.has(word)))
    .sort((x, y) => x.length - y.length);
  if (shorter.length === 0 || signsOf(a) !== signsOf(b)) return a === b;
  const extra: string[] = [];
  let matched = 0;
  for (const word of longer) {
    if (stemOf(word) === stemOf(shorter[matched] ?? "")) matched++;
    else extra.push(word);
  }
  return (
    matched === shorter.length &&
    extra.length <= MAX_EXTRA_SHARE * longer.length &&
    !extra.some((word) => REVERSING.has(word) || /\p{N}/u.test(word))
  );
}

/** Content with fewer keywords, such as "No" or "30 days", means nothing apart from its question. */
const SELF_CONTAINED_WORDS = 3;

/** Whether `known` makes `offered` needless: it says the same, and would be recalled where `offered` applies. */
export function covers(known: LessonText, offered: LessonText): boolean {
  if (known.name !== offered.name || !saysTheSame(known.content, offered.content)) return false;
  if (offered.situation === null || saysTheSame(known.situation ?? "", offered.situation)) return true;
  return (
    keywordsOf(offered.content).length >= SELF_CONTAINED_WORDS &&
    relevanceTo(queryWordsOf(offered.situation))(subjectOf(known)) >= DEFAULT_MIN_RELEVANCE
  );
}
