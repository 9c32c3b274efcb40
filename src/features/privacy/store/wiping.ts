export { noteUnwiped } from "../../../storage/wiping.ts"; // TEMP
