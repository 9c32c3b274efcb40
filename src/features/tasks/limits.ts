export { MAX_TEXT_LENGTH } from "../../model/feedback.ts"; // TEMP
