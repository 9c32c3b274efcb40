// The customers' requests: all that is scripted in this example. `*` stands for what they ask about.
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { TOOLS, type ToolName } from "./shop.ts";

type Wordings = Record<ToolName, string[]>;

/** In the recorded turns and the training tasks. */
export const EVERYDAY: Wordings = {
  order: [
    "Where is order *?",
    "Track order * for me.",
    "Has my order * shipped?",
    "What is the status of order *?",
    "I am still waiting for parcel *.",
    "When will * arrive?",
    "Any news on my delivery, number *?",
    "Do you have an update on purchase *?",
  ],
  stock: [
    "Do you have a *?",
    "Is the * in stock?",
    "I want to buy a *.",
    "Can I still get the *?",
    "How many of the * are left?",
    "Is your * sold out?",
    "Where can I find a *?",
    "I need to order a new *.",
  ],
  hours: [
    "When does the * shop open?",
    "What are your hours in *?",
    "Is the store in * open today?",
    "What time do you close in *?",
    "I want to visit your * branch.",
    "How late can I shop in *?",
    "Opening times for *, please.",
    "Can I come to * on Sunday?",
  ],
  points: [
    "How many points does * have?",
    "Check the points for *.",
    "My email is *. What is my balance?",
    "Do I have any rewards? I am *.",
    "Loyalty status of *, please.",
    "What has * earned so far?",
    "I signed up as * and want my bonus.",
    "Is there credit on the account *?",
  ],
};

/** In the holdout alone. */
export const UNSEEN: Wordings = {
  order: [
    "Could you find out what happened to order *?",
    "Order * has not turned up yet.",
    "Is package * on its way?",
    "Tell me how far along * is.",
    "I placed order * last week. Any progress?",
    "Did you send shipment * already?",
    "Please look up my order, the number is *.",
    "My receipt says *. When do I get it?",
    "Should I expect order * tomorrow?",
    "Chasing delivery *, thanks.",
  ],
  stock: [
    "Are there any units of the * available?",
    "I am looking for a *.",
    "Have you run out of the *?",
    "Got a * on the shelf?",
    "Does your shop sell a *?",
    "Please see whether the * is available.",
    "My * broke. Could I purchase another?",
    "What is the stock level of the *?",
    "Would you have one * for me?",
    "Any chance that the * is back?",
  ],
  hours: [
    "Until when is * open?",
    "At what hour do the doors open in *?",
    "Is your * location closed in the evening?",
    "Tell me the schedule of the * store.",
    "I will be in * tomorrow. When can I drop by?",
    "Are you open early in *?",
    "Business hours for your outlet in *?",
    "When should I get to the * branch?",
    "Does the shop in * shut at five?",
    "Could I pop in after work in *?",
  ],
  points: [
    "What is the points total for *?",
    "Please look at the loyalty card of *.",
    "Has * collected enough for a voucher?",
    "This is *. How big is my reward balance?",
    "Show the member score of *.",
    "I would like to know my points, under *.",
    "How much has * saved up?",
    "Can * redeem anything yet?",
    "Points, please. The address is *.",
    "Tell me what is on my club card, *.",
  ],
};

export interface Request {
  input: string;
  wording: string;
  /** The call that would serve it. The agent never sees this. */
  call: { name: ToolName; arguments: Record<string, string> };
}

/** Goes through the tools and their wordings in turn. The seed chooses what is asked about. */
export function requests(wordings: Wordings, count: number, seed: number): Request[] {
  const [random, names] = [mersenne(seed), Object.keys(wordings) as ToolName[]];
  return Array.from({ length: count }, (_, at) => {
    const name = names[at % names.length] as ToolName;
    const { parameter, keys } = TOOLS[name];
    const wording = wordings[name][Math.floor(at / names.length) % wordings[name].length] ?? "";
    const key = keys[uniformInt(random, 0, keys.length - 1)] ?? "";
    return { input: wording.replace("*", key), wording, call: { name, arguments: { [parameter]: key } } };
  });
}
