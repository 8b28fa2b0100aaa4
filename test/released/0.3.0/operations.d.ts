export declare interface AccountEvidence extends ObjectName, Answer {
    readonly oldUid: string;
    readonly newUid?: string;
}
declare interface Answer {
    readonly verdict: "refused" | "accepted" | "not checked";
    readonly reason?: string;
}
export declare function audit(options?: AuditOptions): Promise<AuditReport>;
export declare interface AuditOptions extends ProjectOptions, ProjectAuditOptions, SourceOptions {
}
export declare interface AuditReport {
    readonly cluster: {
        readonly name: string;
        readonly host: string;
        readonly version: string;
    };
    readonly auditedAt: string;
    readonly passed: boolean;
    readonly findings: Finding[];
    readonly since?: string;
    readonly older: OldCredential[];
    readonly isLockoutUnfinished?: boolean;
    readonly settings: Setting[];
    readonly subjects: SubjectRights[];
    readonly counts: Record<Status, number>;
    readonly warnings: string[];
    readonly blindSpots: string[];
    readonly baseline: {
        readonly file: string;
        readonly newlyAccepted: Finding[];
        readonly acceptAddOns?: string;
    };
}
export declare type CdkProgram = "cdktf" | "cdktn";
export declare interface ChangeOptions<Summary> extends ProjectOptions {
    readonly approve: (summaries: Summary[]) => Promise<boolean>;
    readonly dryRun?: boolean;
    readonly allStacks?: boolean;
    readonly includeOtherChanges?: boolean;
    readonly approveOtherChanges?: (changes: PlannedChange[]) => Promise<boolean>;
}
declare interface ClusterAuditOptions {
    readonly directory?: string;
    readonly baseline?: string;
    readonly accept?: boolean;
    readonly acceptOnly?: string[];
    readonly since?: Date;
}
export declare interface ClusterEvidence {
    readonly target: string;
    readonly cluster: ClusterIdentity;
    readonly startedAt: string;
    readonly revokedAt?: string;
    readonly finishedAt: string;
    readonly caFingerprintBefore?: string;
    readonly caFingerprintAfter?: string;
    readonly signingKey: "kept" | "renewed" | "not checked";
    readonly accounts: AccountEvidence[];
    readonly longestAbsenceMs: number;
    readonly tokenSecrets: string[];
    readonly connectionsEnded: boolean;
    readonly restartedPods: string[];
    readonly arePodsReady: boolean;
    readonly podsLeftAlone: ObjectProblem[];
    readonly otherSecrets: string[];
    readonly updatedBaseline?: string;
    readonly findings: AuditReport["findings"];
}
declare interface ClusterIdentity {
    readonly id: string;
    readonly name?: string;
}
export declare interface ClusterLockoutSummary {
    readonly target: string;
    readonly cluster: ClusterIdentity;
    readonly rotation: "due" | "done" | "left out";
    readonly earlierRun?: "resumed" | "repeated";
    readonly startedAt: string;
    readonly ovh?: {
        readonly plan?: string;
        readonly ipRestrictions?: string[];
        readonly oidcIssuer?: string;
    };
    readonly nodes: number;
    readonly accounts: number;
    readonly podsToRestart: number;
    readonly blockingBudgets: string[];
    readonly podsLeftAlone: ObjectProblem[];
    readonly declaredTokens: string[];
    readonly tokenSecrets: string[];
    readonly otherSecrets: string[];
    readonly auditWarnings: string[];
}
declare type Consent = Pick<ChangeOptions<unknown>, "allStacks" | "includeOtherChanges" | "approveOtherChanges">;
declare interface CredentialDescription {
    readonly name: string;
    readonly kind: "certificate" | "token";
    readonly stack?: string;
    readonly issuedUnder?: string;
    readonly keptBecause?: string;
}
export declare interface CredentialVerdict extends CredentialDescription, Answer {
    readonly checkedAt: string;
}
declare interface DirectSettings {
    readonly ticketFolder?: string;
    readonly signal?: AbortSignal;
}
declare interface Finding extends Identity, Remedy {
    readonly problem: "unknown" | "changed" | "missing" | "unchecked";
    readonly reason?: string;
    readonly looksLikeAddOn?: boolean;
    readonly source?: string;
    readonly details: string[];
}
declare interface Grant {
    readonly binding: Identity;
    readonly role: Identity;
    readonly rights: string;
    readonly leadsToAdmin: string[];
    readonly status: Status;
    readonly source?: string;
}
declare interface Identity {
    readonly kind: string;
    readonly namespace?: string;
    readonly name: string;
}
export declare function lockout(options: LockoutOptions): Promise<LockoutResult>;
export declare interface LockoutOptions extends Omit<ChangeOptions<LockoutSummary>, "allStacks">, Omit<ProjectSelection, "includeOtherChanges" | "approveOtherChanges" | "stack" | "directory" | "dryRun">, LockoutSettings, SourceOptions {
}
export declare interface LockoutOutcome extends Outcome {
    readonly clusters: ClusterEvidence[];
    readonly isResumable: boolean;
}
export declare interface LockoutResult extends OperationResult<LockoutSummary> {
    readonly outcome?: LockoutOutcome;
}
declare interface LockoutSettings extends Timings, Pick<ProjectOptions, "directory"> {
    readonly journalFolder?: string;
    readonly settleMs?: number;
}
export declare interface LockoutSummary {
    readonly clusters: ClusterLockoutSummary[];
    readonly stacks: string[];
    readonly leftToDeploy?: PendingStack[];
    readonly unrelated: PlannedChange[];
}
declare interface Losses {
    readonly volumes: {
        readonly name: string;
        readonly size: string;
    }[];
    readonly loadBalancers: string[];
    readonly undeclared: string[];
    readonly unread: string[];
}
declare interface ObjectName {
    readonly namespace: string;
    readonly name: string;
}
declare interface ObjectProblem extends ObjectName {
    readonly reason: string;
}
declare interface OldCredential extends Identity {
    readonly createdAt?: string;
}
export declare class OperationError extends Error {
    readonly code: OperationErrorCode;
    readonly name = "OperationError";
    readonly changes: PlannedChange[];
    constructor(code: OperationErrorCode, message: string, options?: OperationErrorOptions);
}
export declare type OperationErrorCode = "not-deployed" | "cannot-plan" | "remote-runs" | "unrelated-changes" | "other-reset" | "would-not-fire" | "cannot-tell" | "token-leaves-run" | "declined" | "stack-changed" | "reset-not-carried-out" | "reset-overtaken" | "reset-unfinished" | "reset-failed" | "reset-unknown" | "revocation-unfinished";
declare interface OperationErrorOptions extends ErrorOptions {
    readonly changes?: PlannedChange[];
}
export declare interface OperationResult<Summary> {
    readonly status: OperationStatus;
    readonly summaries: Summary[];
    readonly targets: TargetResult[];
}
export declare type OperationStatus = "done" | "planned" | "deploy-must-follow" | "check-failed";
declare interface Outcome {
    readonly caFingerprintBefore?: string;
    readonly caFingerprintAfter?: string;
    readonly credentials: CredentialVerdict[];
    readonly otherTokens?: Answer;
    readonly stacksToDeploy: PendingStack[];
    readonly manualSteps?: string[];
    readonly problems?: string[];
}
export declare interface PendingStack {
    readonly stack: string;
    readonly reason: string;
    readonly command?: string;
    readonly cdkProgram?: CdkProgram;
    readonly cause?: Error;
}
export declare interface PlannedChange {
    readonly stack: string;
    readonly address: string;
    readonly action: string;
}
declare interface PlanSummary {
    readonly changes: number;
    readonly text: string;
}
export declare class ProgramError extends Error {
    readonly output: string;
    readonly name = "ProgramError";
    constructor(message: string, output: string);
}
declare type ProgressEvent_2 = StepEvent | TerraformEvent | ResetEvent | TargetEvent;
export { ProgressEvent_2 as ProgressEvent };
declare interface ProjectAuditOptions extends ClusterAuditOptions {
    readonly cluster?: string;
    readonly stack?: string;
    readonly kubeconfig?: string;
    readonly context?: string;
}
export declare interface ProjectOptions {
    readonly directory?: string;
    readonly stack?: string;
    readonly app?: string;
    readonly output?: string;
    readonly skipSynth?: boolean;
    readonly var?: string[];
    readonly varFile?: string[];
    readonly lockTimeout?: number;
    readonly signal?: AbortSignal;
    readonly forceSignal?: AbortSignal;
    readonly onProgress?: (event: ProgressEvent_2) => void;
}
declare interface ProjectSelection extends Omit<Consent, "allStacks">, DirectSettings {
    readonly targets?: string[];
    readonly all?: boolean;
    readonly stack?: string;
    readonly directory?: string;
    readonly dryRun?: boolean;
    readonly keepCa?: boolean;
    readonly baseline?: string;
    readonly kubeconfig?: string;
    readonly context?: string;
}
declare interface Remedy {
    readonly command?: string;
    readonly advice?: string;
    readonly acceptCommand?: string;
}
declare interface ResetEvent {
    readonly type: "reset";
    readonly title: string;
    readonly status?: string;
    readonly nodes: number;
    readonly nodesDone: number;
    readonly elapsedMs: number;
}
export declare interface ResetSummary {
    readonly kind: "rotation" | "wipe";
    readonly target: string;
    readonly cluster: ClusterIdentity;
    readonly sendsReset: boolean;
    readonly stack?: string;
    readonly earlierStage?: string;
    readonly earlierSentAt?: string;
    readonly leftToDeploy?: PendingStack[];
    readonly manualSteps?: string[];
    readonly nodes: number;
    readonly effectOnNodes: string;
    readonly tokens: CredentialDescription[];
    readonly oidcAccess: string[];
    readonly restored: number;
    readonly otherStacks: string[];
    readonly stacksWithOwnCredential: string[];
    readonly uncheckedStacks: UncheckedStack[];
    readonly accountsToDelete: string[];
    readonly deletionReasons: string[];
    readonly unrelatedChanges: PlannedChange[];
    readonly actions: PlannedChange[];
    readonly plan?: PlanSummary;
    readonly losses?: Losses;
    readonly readError?: Error;
    readonly canProve: boolean;
}
export declare interface RevocationSummary {
    readonly target: string;
    readonly cluster?: ClusterIdentity;
    readonly serviceAccount: string;
    readonly updated: string[];
    readonly leftOut: string[];
    readonly otherStacks: string[];
    readonly unrelatedChanges: PlannedChange[];
    readonly actions: PlannedChange[];
    readonly plan: PlanSummary;
}
export declare function revoke(options: RevokeOptions): Promise<OperationResult<RevocationSummary>>;
export declare interface RevokeOptions extends ChangeOptions<RevocationSummary> {
    readonly target: string;
}
export declare function rotate(options: RotateOptions): Promise<OperationResult<ResetSummary>>;
export declare interface RotateOptions extends ChangeOptions<ResetSummary>, SourceOptions {
    readonly targets?: string[];
    readonly all?: boolean;
    readonly olderThan?: number;
    readonly only?: boolean;
}
declare interface Setting {
    readonly name: string;
    readonly value: string;
    readonly verdict: string;
}
export declare interface SourceOptions extends Omit<DirectSettings, "signal"> {
    readonly ovhCluster?: string;
    readonly serviceName?: string;
    readonly profile?: string;
    readonly rootModule?: string;
}
declare type Status = "declared" | "default" | "accepted" | "unexplained";
declare interface StepEvent {
    readonly type: "step";
    readonly message: string;
}
declare interface Subject {
    readonly kind: string;
    readonly name: string;
    readonly namespace?: string;
}
declare interface SubjectRights extends Subject {
    readonly grants: Grant[];
}
declare interface TargetEvent {
    readonly type: "target";
    readonly index: number;
    readonly result: TargetResult;
}
export declare interface TargetResult extends Partial<Outcome> {
    readonly target: string;
    readonly cluster?: ClusterIdentity;
    readonly result: "done" | "skipped" | "planned" | "incomplete" | "failed" | "not reached";
    readonly note?: string;
    readonly startedAt?: string;
    readonly finishedAt?: string;
}
declare interface TerraformEvent {
    readonly type: "terraform";
    readonly stack: string;
    readonly line: string;
}
declare interface Timings {
    readonly podTimeoutMs?: number;
    readonly tokenCacheMs?: number;
}
declare interface UncheckedStack {
    readonly stack: string;
    readonly reason: string;
}
export declare class UnexplainedAccessError extends Error {
    readonly reports: AuditReport[];
    readonly name = "UnexplainedAccessError";
    constructor(reports: AuditReport[]);
}
export declare class UnfinishedLockoutError extends Error {
    readonly name = "UnfinishedLockoutError";
    constructor(reason: string, cause: unknown);
}
export declare function wipe(options: WipeOptions): Promise<OperationResult<ResetSummary>>;
export declare interface WipeOptions extends ChangeOptions<ResetSummary> {
    readonly target?: string;
}
export {};
