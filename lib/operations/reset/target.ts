import type { HeldResets } from "../../rules/reset-request";
import type { PlannedChange } from "../errors";
import type { PendingStack } from "../pipeline/result";
import type { Stack } from "../project/stacks";
import type { SavedPlan } from "../project/terraform";
import type { ClusterSnapshot, OvhCluster } from "./cluster";

/** What differs between a rotation and a wipe, in words. */
export interface Kind {
  readonly name: "rotation" | "wipe";
  readonly command: string;
  readonly construct: string;
}

export const ROTATION: Kind = { name: "rotation", command: "rotate", construct: "KubeconfigReset" };
export const WIPE: Kind = { name: "wipe", command: "wipe", construct: "ClusterReset" };

/** A cluster to reset, and the way to send the reset. */
export interface ResetTarget {
  readonly kind: Kind;
  /** The construct's path. */
  readonly path: string;
  readonly cluster: OvhCluster;
  /** The construct path of the cluster, if the project has one for it. */
  readonly clusterPath?: string;
  /** The stack that holds the reset resource, if one does. */
  readonly stack?: Stack;
  /** The addresses of the reset and of its helpers in that stack. */
  readonly resources: string[];
  /** How far a reset had come that an earlier run left unfinished: `unsent`, `running`, `finished` or `failed`. */
  readonly earlierStage?: string;
  /** A reset that an earlier run sent, and that no deploy can finish. The run finishes it, and sends no other. */
  readonly earlier?: EarlierReset;
  /** If present, the run deploys nothing, and these must follow. */
  readonly leftToDeploy?: PendingStack[];
  /** What the user may have to do by hand afterwards, as lines of text. */
  readonly manualSteps?: string[];
  /** Changes nothing, and throws if the reset would not be sent, or not alone. */
  prepare(options: PrepareOptions): Promise<PreparedReset>;
  /** Call it once nothing is left to do or to prove. Until then, another run finishes this reset and sends no other. */
  close?(): void;
}

/** Whether a reset in this stage has reached OVH, and has not failed. */
export function wasSent(stage: string | undefined): boolean {
  return stage === "running" || stage === "finished";
}

export interface EarlierReset {
  readonly sentAt: string;
  readonly caFingerprintBefore?: string;
  /** Waits for it, and sends it only if it proves never to have arrived. */
  finish(): Promise<void>;
}

export interface PrepareOptions {
  /** Whether to leave out what follows from the reset, such as new tokens. */
  readonly isTargeted: boolean;
  /** The resets of the same stack that the run deals with before this one. */
  readonly preceding?: HeldResets[];
  readonly snapshot: ClusterSnapshot;
}

/** A reset that waits for approval. */
export interface PreparedReset {
  readonly plan?: SavedPlan;
  /** The pending changes that a targeted plan still includes, because the reset depends on their resources. */
  readonly unrelated: PlannedChange[];
  readonly workerNodesPolicy?: string;
  /**
   * Throws unless this very request has reset the cluster. `before` is taken after the approval. The result says whether
   * the rest of the stack has been applied too.
   */
  send(before: ClusterSnapshot): Promise<{ readonly isStackApplied: boolean }>;
}
