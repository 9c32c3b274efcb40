export { describeRecovery, RECOVERY_ACTION, recoveryWarnings } from "../../model/audit.ts"; // TEMP
