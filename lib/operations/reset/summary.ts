import type { PlannedChange } from "../errors";
import type { ClusterIdentity, PendingStack } from "../pipeline/result";
import type { CredentialDescription } from "../proof/credentials";
import type { Losses } from "./losses";

/** The plan that an operation applies first. */
export interface PlanSummary {
  readonly changes: number;
  /** As Terraform printed it. */
  readonly text: string;
}

/** A stack that is deployed without a check before the outage. */
export interface UncheckedStack {
  readonly stack: string;
  readonly reason: string;
}

/** What a rotation or a wipe of one cluster will do. */
export interface ResetSummary {
  readonly kind: "rotation" | "wipe";
  /** The construct's path. */
  readonly target: string;
  readonly cluster: ClusterIdentity;
  /** False if it only finishes the rotation of an earlier run. */
  readonly sendsReset: boolean;
  /** The stack that holds the reset. */
  readonly stack?: string;
  /** How far a reset had come that an earlier run left unfinished. */
  readonly earlierStage?: string;
  /** When an earlier run on this machine sent the rotation that this one finishes, if no state records that. */
  readonly earlierSentAt?: string;
  /** The deploys that the operation leaves to the user, whatever its options. */
  readonly leftToDeploy?: PendingStack[];
  /** What the user may have to do by hand afterwards, as lines of text. */
  readonly manualSteps?: string[];
  readonly nodes: number;
  /** What is known to happen to them, in full sentences. */
  readonly effectOnNodes: string;
  /** The tokens that the project holds. Those with no `keptBecause` will die. */
  readonly tokens: CredentialDescription[];
  /** The paths of the constructs that give access through OIDC. */
  readonly oidcAccess: string[];
  /** How many tokens the reset's stack issues anew or, after a wipe, how many resources it puts back in the cluster. */
  readonly restored: number;
  /** The other stacks that must be deployed afterwards. */
  readonly otherStacks: string[];
  /** Those of them that sign in with a credential of their own, which must be renewed first. */
  readonly stacksWithOwnCredential: string[];
  /** The stacks that are checked only after the outage. */
  readonly uncheckedStacks: UncheckedStack[];
  /** With `only`, the accounts that are deleted because their tokens cannot be reissued. */
  readonly accountsToDelete: string[];
  /** Why they cannot be reissued, in one sentence for each stack. */
  readonly deletionReasons: string[];
  /** What `includeOtherChanges` lets through. */
  readonly unrelatedChanges: PlannedChange[];
  /** The Terraform actions that the reset sets off. */
  readonly actions: PlannedChange[];
  readonly plan?: PlanSummary;
  /** For a wipe of a cluster that answers. */
  readonly losses?: Losses;
  /** Why the cluster, or the losses, could not be read. */
  readonly readError?: Error;
  /** Whether the old admin certificate is in hand, without which nothing can be proved. */
  readonly canProve: boolean;
}
