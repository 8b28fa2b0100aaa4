import { randomUUID } from "node:crypto";
import { counted } from "../../rules/text";
import type { PendingStack } from "../pipeline/result";
import type { Checked, Operation } from "../pipeline/run";
import { isFailure } from "../proof/verdicts";
import { ClusterLockout, type LockoutSettings, type RunContext } from "./cluster-lockout";
import { type ClusterEvidence, type LockoutOutcome, type LockoutSummary, UnexplainedAccessError } from "./result";
import type { LockoutSource } from "./source";

/** A lockout of all its clusters is one operation, because none gets a new token until all have ended the old ones. */
export class Lockout implements Operation<LockoutSummary> {
  readonly target: string;
  /** Known once `verify` has ended. */
  outcome?: LockoutOutcome;
  private readonly lockouts: ClusterLockout[] = [];
  private digests: Record<string, string> = {};
  private stacksToDeploy: PendingStack[] = [];

  constructor(
    private readonly source: LockoutSource,
    private readonly settings: LockoutSettings & { readonly dryRun?: boolean },
    private readonly run: RunContext,
  ) {
    this.target = source.clusters.map(({ target }) => target).join(", ");
  }

  get cluster(): Operation<LockoutSummary>["cluster"] {
    const [only, ...others] = this.source.clusters;
    return others.length === 0 ? only.identity : undefined;
  }

  async check(): Promise<Checked<LockoutSummary>> {
    const { source, lockouts, settings, run } = this;
    for (const cluster of source.clusters) lockouts.push(await ClusterLockout.open(cluster, settings, run));
    // This comes before the approval, because a check that fails must not keep an account deleted.
    if (!settings.dryRun) for (const lockout of lockouts) await lockout.restoreAccounts();

    const earlier = Object.fromEntries(lockouts.flatMap(({ journal }) => Object.entries(journal.checkedStacks)));
    const rotated = lockouts.filter(({ isRotated }) => isRotated).map(({ cluster }) => cluster);
    const { digests, unrelated, tokens } = await source.check(earlier, rotated);
    this.digests = digests;
    for (const lockout of lockouts) {
      const declared = tokens.get(lockout.cluster);
      if (declared) lockout.noteDeclared(declared);
    }

    const reports = [];
    for (const lockout of lockouts) reports.push(await lockout.audit());
    const failed = reports.filter(({ passed }) => !passed);
    if (failed.length > 0) throw new UnexplainedAccessError(failed);

    const clusters = await Promise.all(lockouts.map((lockout) => lockout.summarize()));
    return { summary: { clusters, stacks: Object.keys(digests), leftToDeploy: source.leftToDeploy, unrelated } };
  }

  async apply(): Promise<void> {
    const { source, lockouts } = this;
    await source.confirm();
    await this.saveCheckedStacks(Object.entries(this.digests));
    try {
      if (!this.wasRevoked()) await this.revoke();
      if (lockouts.some(({ readersOfNewTokens }) => readersOfNewTokens.length > 0)) return;
      for (const lockout of lockouts) await lockout.restoreTokenSecrets();
      this.stacksToDeploy = await source.deploy();
      this.run.signal.throwIfAborted();
      // A stack that has caught up is clean again, so a later run must check it like any other.
      const behind = new Set(this.stacksToDeploy.map(({ stack }) => stack));
      await this.saveCheckedStacks(Object.entries(this.digests).filter(([stack]) => behind.has(stack)));
      for (const lockout of lockouts) await lockout.restartRemainingPods();
    } catch (cause) {
      throw this.unfinished(cause);
    }
  }

  async verify(): Promise<LockoutOutcome> {
    try {
      this.outcome = await this.gatherOutcome();
      if (!this.outcome.isResumable) await this.closeJournals();
      return this.outcome;
    } catch (cause) {
      throw this.unfinished(cause);
    }
  }

  private async saveCheckedStacks(digests: [string, string][]): Promise<void> {
    for (const lockout of this.lockouts) {
      lockout.journal.checkedStacks = Object.fromEntries(digests);
      await lockout.write();
    }
  }

  /** The files go last and together, because the next run would rotate any cluster whose file is gone. */
  private async closeJournals(): Promise<void> {
    for (const lockout of this.lockouts) await lockout.removeJournalCopy();
    for (const lockout of this.lockouts) lockout.journal.removeFile();
  }

  /** A run that stopped short of this replaces every account again, since an old token may have got a newer one. */
  private wasRevoked(): boolean {
    const ids = new Set(this.lockouts.map(({ journal }) => journal.progress.revocationId));
    return ids.size === 1 && this.lockouts.every(({ wasRevoked }) => wasRevoked);
  }

  private async revoke(): Promise<void> {
    const { lockouts } = this;
    for (const lockout of lockouts) await lockout.revoke();
    if (!lockouts.every(({ isRevoked }) => isRevoked)) return;
    const revocationId = randomUUID();
    for (const lockout of lockouts) {
      lockout.journal.progress.revocationId = revocationId;
      await lockout.write();
    }
  }

  private async gatherOutcome(): Promise<LockoutOutcome> {
    const { lockouts } = this;
    const clusters: ClusterEvidence[] = [];
    for (const lockout of lockouts) clusters.push(await lockout.gatherEvidence());
    const credentials = lockouts.flatMap(({ verdicts }) => verdicts);
    const readers = [...new Set(lockouts.flatMap(({ readersOfNewTokens }) => readersOfNewTokens))];
    const unfinished = [
      ...lockouts.flatMap((lockout) => lockout.unfinishedWork()),
      ...(readers.length > 0 ? [`No new token was issued, because ${readers.join(" or ")} could read it`] : []),
    ];
    const isResumable = unfinished.length > 0 || this.stacksToDeploy.length > 0;
    const { leftToDeploy = [], manualSteps } = this.source;
    // A deploy issues new tokens, so none is asked for while an old token may still work.
    const stacksToDeploy = isResumable ? this.stacksToDeploy : leftToDeploy;
    // Until its stack is deployed, a new token differs from the one in state.
    const isPending = ({ kind, problem }: ClusterEvidence["findings"][number]): boolean =>
      stacksToDeploy.length + leftToDeploy.length > 0 && kind === "Secret" && problem === "changed";
    const found = clusters.flatMap(({ target, findings }) => {
      const { length } = findings.filter((finding) => !isPending(finding));
      return length > 0 ? [`The last audit of ${target} has ${counted(length, "new finding")}`] : [];
    });
    const accepted = credentials
      .filter(isFailure)
      .map(({ kind, name }) => `The server still accepts the old ${kind === "token" ? "token of " : ""}${name}`);
    const problems = [...unfinished, ...accepted, ...found].map((problem) => `${problem.replace(/\.$/, "")}.`);
    return { credentials, stacksToDeploy, manualSteps, problems, clusters, isResumable };
  }

  private unfinished(cause: unknown): unknown {
    const { signal } = this.run;
    const reason = signal.aborted && (cause as Error).name === "AbortError" ? "Interrupted." : (cause as Error).message;
    return new UnfinishedLockoutError(reason, cause);
  }
}

/** A lockout stopped after it had begun. The same call finishes it. */
export class UnfinishedLockoutError extends Error {
  override readonly name = "UnfinishedLockoutError";

  constructor(reason: string, cause: unknown) {
    super(
      `${reason}\nThe lockout is not finished, so old credentials may still work, and new tokens may be missing. ` +
        "Run the same command again. On this machine, it goes on from here and repeats no rotation.",
      { cause },
    );
  }
}
