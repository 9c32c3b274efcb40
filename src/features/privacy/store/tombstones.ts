export { erasedAmong as buriedAmong, tombstonesOfFeedback as gravesOfFeedback } from "../../../storage/tombstones.ts"; // TEMP
