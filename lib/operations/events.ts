import type { TargetResult } from "./pipeline/result";

/** A step begins. */
export interface StepEvent {
  readonly type: "step";
  readonly message: string;
}

/** A line that Terraform printed. */
export interface TerraformEvent {
  readonly type: "terraform";
  readonly stack: string;
  readonly line: string;
}

/** What OVH shows of a cluster while it is reset. It comes every few seconds. */
export interface ResetEvent {
  readonly type: "reset";
  /** Such as `The rotation of cluster "prod"`. */
  readonly title: string;
  /** Absent if OVH did not answer. */
  readonly status?: string;
  readonly nodes: number;
  readonly nodesDone: number;
  readonly elapsedMs: number;
}

/** The result of a target has changed. The last of these for each target also tells how far a run that throws has come. */
export interface TargetEvent {
  readonly type: "target";
  /** The target's place in the run. */
  readonly index: number;
  readonly result: TargetResult;
}

export type ProgressEvent = StepEvent | TerraformEvent | ResetEvent | TargetEvent;
