import type { AuditReport } from "../../audit/report";
import type { PlannedChange } from "../errors";
import type { ClusterIdentity, OperationResult, Outcome, PendingStack } from "../pipeline/result";
import type { Answer } from "../proof/verdicts";
import type { ObjectName, ObjectProblem } from "./objects";

/** What a lockout would do to one cluster. Objects are named as `namespace/name`. */
export interface ClusterLockoutSummary {
  readonly target: string;
  readonly cluster: ClusterIdentity;
  /** `done` means that the run which this one resumes has rotated it. */
  readonly rotation: "due" | "done" | "left out";
  /** What becomes of an unfinished lockout. It is `repeated` unless this machine began it in the last day. */
  readonly earlierRun?: "resumed" | "repeated";
  /** By the API server's clock. For a resumed run, when the first one began. */
  readonly startedAt: string;
  /** Absent unless the cluster is OVH's. */
  readonly ovh?: {
    readonly plan?: string;
    /** Empty if there are none, and absent if they could not be read. */
    readonly ipRestrictions?: string[];
    readonly oidcIssuer?: string;
  };
  readonly nodes: number;
  readonly accounts: number;
  readonly podsToRestart: number;
  /** The disruption budgets that now allow none of those pods to be evicted. */
  readonly blockingBudgets: string[];
  /** They use a token, but a restart would lose them or their work. */
  readonly podsLeftAlone: ObjectProblem[];
  /** The constructs and resources whose token is issued again. */
  readonly declaredTokens: string[];
  /** The other token Secrets. Each is made again, with a new token. */
  readonly tokenSecrets: string[];
  /** The Secrets whose contents an admin could read, and that only their owners can change. */
  readonly otherSecrets: string[];
  /** What the audit noticed, although it passed. */
  readonly auditWarnings: string[];
}

export interface LockoutSummary {
  readonly clusters: ClusterLockoutSummary[];
  /** The stacks that are deployed at the end. */
  readonly stacks: string[];
  /** The deploys that the lockout leaves to the user. */
  readonly leftToDeploy?: PendingStack[];
  /** What is applied too, with `includeOtherChanges`. */
  readonly unrelated: PlannedChange[];
}

/** What became of an account, and of a token that was requested for it beforehand. */
export interface AccountEvidence extends ObjectName, Answer {
  readonly oldUid: string;
  /** Absent if the account is gone. */
  readonly newUid?: string;
}

/** What a lockout did to one cluster. It holds no secret, and its times are by the API server's clock. */
export interface ClusterEvidence {
  readonly target: string;
  readonly cluster: ClusterIdentity;
  readonly startedAt: string;
  /** When the last old token was refused. Absent if one may still work. */
  readonly revokedAt?: string;
  readonly finishedAt: string;
  readonly caFingerprintBefore?: string;
  readonly caFingerprintAfter?: string;
  /** If the rotation `renewed` the key that signs tokens, no account had to be replaced. */
  readonly signingKey: "kept" | "renewed" | "not checked";
  readonly accounts: AccountEvidence[];
  /** The longest time for which an account did not exist, or more. */
  readonly longestAbsenceMs: number;
  /** The token Secrets that were made again, as `namespace/name`. */
  readonly tokenSecrets: string[];
  /** Whether the API server has restarted since the old tokens ended, which closes the watches that they had open. */
  readonly connectionsEnded: boolean;
  readonly restartedPods: string[];
  /** False if a pod could not be evicted, or has no ready successor. */
  readonly arePodsReady: boolean;
  /** They hold a dead token until the kubelet renews it. */
  readonly podsLeftAlone: ObjectProblem[];
  readonly otherSecrets: string[];
  /** The baseline, if the digests of new tokens were written to it. */
  readonly updatedBaseline?: string;
  /** The audit at the end. */
  readonly findings: AuditReport["findings"];
}

export interface LockoutOutcome extends Outcome {
  readonly clusters: ClusterEvidence[];
  /** Whether the same command would go on from here, with no further rotation. */
  readonly isResumable: boolean;
}

export interface LockoutResult extends OperationResult<LockoutSummary> {
  /** Absent in a dry run. */
  readonly outcome?: LockoutOutcome;
}

/** The audit found access that nothing explains, so the lockout has not begun. */
export class UnexplainedAccessError extends Error {
  override readonly name = "UnexplainedAccessError";

  constructor(readonly reports: AuditReport[]) {
    const counts = reports.map(({ findings, cluster }) => `${findings.length} in ${cluster.name}`);
    super(
      `The audit has unexplained findings: ${counts.join(", ")}. They would outlive the lockout, and get new tokens ` +
        "from it. Remove or accept each one, or mend what kept it from being checked, and run the command again.",
    );
  }
}
