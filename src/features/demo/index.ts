export { NEWSLETTER } from "./lessons.ts";
