// The public surface of `cdktf-kubecreds/operations`.
export { audit, type AuditOptions, type AuditReport } from "./audit";
export { OperationError, type OperationErrorCode, type PlannedChange, ProgramError } from "./errors";
export type { ProgressEvent } from "./events";
export {
  type AccountEvidence,
  type ClusterEvidence,
  type ClusterLockoutSummary,
  lockout,
  type LockoutOptions,
  type LockoutOutcome,
  type LockoutResult,
  type LockoutSummary,
  UnexplainedAccessError,
  UnfinishedLockoutError,
} from "./lockout";
export type { CdkProgram } from "./project/stacks";
export type { OperationResult, OperationStatus, PendingStack, TargetResult } from "./pipeline/result";
export type { ChangeOptions } from "./pipeline/run";
export type { ProjectOptions } from "./project";
export type { CredentialVerdict } from "./proof/verdicts";
export { rotate, type RotateOptions, wipe, type WipeOptions } from "./reset";
export type { ResetSummary } from "./reset/summary";
export type { SourceOptions } from "./sources/options";
export { type RevocationSummary, revoke, type RevokeOptions } from "./revoke";
