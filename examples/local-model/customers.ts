// The customers' messages: all that is scripted in this example.
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { FIRST_ORDER, ORDER_COUNT, PRODUCTS } from "./shop.ts";

const OPENINGS = ["", "Hi. ", "Hello, quick question. ", "Good morning. "];
/** Customers do not always write an id as the shop does. */
const ID_PREFIXES = ["A-", "A-", "A-", "", "#"];
const TRACKING = ["Where is my order ID?", "What is the status of order ID?", "Has order ID shipped yet?"];
const CANCELLING = ["Please cancel order ID.", "I changed my mind, cancel my order ID.", "I no longer want order ID."];
const BROWSING = ["Is the ITEM in stock?", "Do you have any ITEMs left?", "Can I still get the ITEM?"];
const FOLLOWING_UP = ["Please cancel it.", "Thanks, that is all."];

/** The same seed gives the same conversations, each as its customer's messages. */
export function conversations(count: number, seed: number): string[][] {
  const random = mersenne(seed);
  const below = (limit: number): number => uniformInt(random, 0, limit - 1);
  const oneOf = (texts: string[]): string => texts[below(texts.length)] ?? "";
  return Array.from({ length: count }, () => {
    const wordings = [TRACKING, TRACKING, CANCELLING, BROWSING][below(4)] ?? TRACKING;
    const id = `${oneOf(ID_PREFIXES)}${FIRST_ORDER + below(ORDER_COUNT)}`;
    const first = oneOf(OPENINGS) + oneOf(wordings).replace("ID", id).replace("ITEM", oneOf(PRODUCTS));
    return wordings === TRACKING && below(4) === 0 ? [first, oneOf(FOLLOWING_UP)] : [first];
  });
}
