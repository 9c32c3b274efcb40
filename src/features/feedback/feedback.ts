export type { Feedback, StoredFeedback, TargetType } from "../../api/feedback.ts"; // TEMP
