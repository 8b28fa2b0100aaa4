import { randomUUID } from "node:crypto";
import type { PendingStack } from "../pipeline/result";
import type { Checked, Operation } from "../pipeline/run";
import { isFailure } from "../proof/verdicts";
import { ClusterLockout, type LockoutSettings, type Surroundings } from "./cluster-lockout";
import { keyOf } from "./objects";
import { type LockoutOutcome, type LockoutSummary, UnexplainedAccessError } from "./result";
import { counted } from "./revocation";
import type { LockoutSource } from "./source";

/** A lockout of all its clusters is one operation, because none gets a new token until all have ended the old ones. */
export class Lockout implements Operation<LockoutSummary> {
  readonly target: string;
  /** Known once `verify` has ended. */
  outcome?: LockoutOutcome;
  private readonly parts: ClusterLockout[] = [];
  private digests: Record<string, string> = {};
  private stacksToDeploy: PendingStack[] = [];
  private holdsNewTokens = false;

  constructor(
    private readonly source: LockoutSource,
    private readonly settings: LockoutSettings & { readonly dryRun?: boolean },
    private readonly surroundings: Surroundings,
  ) {
    this.target = source.clusters.map(({ target }) => target).join(", ");
  }

  get cluster(): Operation<LockoutSummary>["cluster"] {
    const [only, ...others] = this.source.clusters;
    return others.length === 0 ? only.identity : undefined;
  }

  async check(): Promise<Checked<LockoutSummary>> {
    const { source, parts, settings, surroundings } = this;
    for (const cluster of source.clusters) parts.push(await ClusterLockout.open(cluster, settings, surroundings));
    // The one change before the approval: a check that fails must not keep an account deleted.
    if (!settings.dryRun) for (const part of parts) await part.restoreAccounts();

    const earlier = Object.assign({}, ...parts.map(({ journal }) => journal.checkedStacks)) as Record<string, string>;
    const rotated = parts.filter(({ isRotated }) => isRotated).map(({ cluster }) => cluster);
    const { digests, unrelated, tokens } = await source.check(earlier, rotated);
    this.digests = digests;

    const reports = [];
    for (const part of parts) reports.push(await part.audit());
    const failed = reports.filter(({ passed }) => !passed);
    if (failed.length > 0) throw new UnexplainedAccessError(failed);

    // After the revocation, state may hold the new tokens already.
    this.holdsNewTokens = this.wasRevoked();
    const clusters = await Promise.all(parts.map((part) => part.summarize(tokens.get(part.cluster))));
    return { summary: { clusters, stacks: Object.keys(digests), leftToDeploy: source.leftToDeploy, unrelated } };
  }

  async apply(): Promise<void> {
    const { source, parts } = this;
    await source.confirm();
    for (const part of parts) {
      part.journal.checkedStacks = this.digests;
      await part.write();
    }
    try {
      if (!this.wasRevoked()) await this.revoke();
      if (parts.some(({ readersOfNewTokens }) => readersOfNewTokens.length > 0)) return;
      for (const part of parts) await part.restoreTokenSecrets();
      this.stacksToDeploy = await source.deploy();
      this.surroundings.signal.throwIfAborted();
      for (const part of parts) await part.restartRemainingPods();
    } catch (cause) {
      throw this.unfinished(cause);
    }
  }

  async verify(): Promise<LockoutOutcome> {
    try {
      this.outcome = await this.gatherOutcome();
    } catch (cause) {
      throw this.unfinished(cause);
    }
    if (!this.outcome.isResumable) for (const part of this.parts) await part.close();
    return this.outcome;
  }

  /** A run that stopped short of this replaces every account again, since an old token may have got a newer one. */
  private wasRevoked(): boolean {
    const ids = new Set(this.parts.map(({ journal }) => journal.progress.revocationId));
    return ids.size === 1 && !ids.has(undefined) && !this.parts.some(({ isRotationDue }) => isRotationDue);
  }

  private async revoke(): Promise<void> {
    const { parts } = this;
    for (const part of parts) await part.revoke();
    if (!parts.every(({ isRevoked }) => isRevoked)) return;
    const revocationId = randomUUID();
    for (const part of parts) {
      part.journal.progress.revocationId = revocationId;
      await part.write();
    }
  }

  private async gatherOutcome(): Promise<LockoutOutcome> {
    const { parts } = this;
    const [clusters, credentials] = [[], []] as [LockoutOutcome["clusters"], LockoutOutcome["credentials"]];
    for (const part of parts) {
      clusters.push(await part.gatherEvidence());
      credentials.push(...(await part.presentCredentials(!this.holdsNewTokens)));
    }
    const readers = parts.flatMap(({ readersOfNewTokens }) => readersOfNewTokens.map(keyOf));
    const unfinished = [
      ...parts.flatMap((part) => part.unfinishedWork()),
      ...(readers.length > 0
        ? [`No new token was issued, because an old token of ${readers.join(" or ")} could read it`]
        : []),
    ];
    const isResumable = unfinished.length > 0 || this.stacksToDeploy.length > 0;
    const { leftToDeploy = [], manualSteps } = this.source;
    // A deploy issues new tokens, so none is asked for while an old token may still work.
    const stacksToDeploy = isResumable ? this.stacksToDeploy : leftToDeploy;
    // Until its stack is deployed, a new token differs from the one in state.
    const isPending = ({ kind, problem }: LockoutOutcome["clusters"][number]["findings"][number]): boolean =>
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
    const { signal } = this.surroundings;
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
        "Run the same command again. It goes on from here, and repeats no rotation.",
      { cause },
    );
  }
}
