import type { Node } from "../../ovh/model";
import { nodesInRotation, nodesInWipe } from "../../rules/nodes-in-reset";
import type { HeldResets } from "../../rules/reset-request";
import { caAgeMs } from "../../rules/schedule";
import { counted } from "../../rules/text";
import {
  listChanges,
  NOTHING_CHANGED,
  OperationError,
  type OperationErrorCode,
  type OperationErrorOptions,
  type PlannedChange,
} from "../errors";
import { cannotPlan, type Deployer, refuseResets } from "../pipeline/deployer";
import { actionsSetOffBy, RESET_TYPES, resetsSetOffBy } from "../pipeline/planned-resets";
import { type ClusterIdentity, type Outcome, type PendingStack, titleOf } from "../pipeline/result";
import type { ChangeOptions, Checked, Operation } from "../pipeline/run";
import { accessOf } from "../project/catalogue";
import { changesOf, describeActions } from "../project/plan";
import { type ChangedValues, readsIntoProvider, withReaders } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import type { Instance } from "../project/state";
import { isApiServerDown } from "../project/terraform";
import type { HeldCredential, MissingCredential } from "../proof/credentials";
import { requestSample, type SampleToken } from "../proof/other-tokens";
import { adminClient, type ClusterSnapshot, takeSnapshot } from "./cluster";
import { findLosses } from "./losses";
import { whileWatching } from "./progress";
import { proveReset } from "./proof";
import { stacksBehind } from "./stacks-behind";
import { findStacksUsing, knownCluster, type StackUsingCluster } from "./stacks-using-cluster";
import type { ResetSummary, UncheckedStack } from "./summary";
import { type PreparedReset, type ResetTarget, wasSent, WIPE } from "./target";
import { TokensOnly } from "./tokens-only";

const HOUR_MS = 3_600_000;

export interface ResetSettings extends ChangeOptions<ResetSummary> {
  readonly olderThan?: number;
  readonly only?: boolean;
}

/** What the resets of one run share. */
export interface ResetRun {
  readonly deployer: Deployer;
  readonly settings: ResetSettings;
  /** Every target that has been checked so far, the skipped ones too. */
  readonly checked: ResetTarget[];
  /** The checked targets whose reset this run will send or finish. */
  readonly scheduled: ResetTarget[];
  /** Every target of the run. */
  all(): Promise<ResetTarget[]>;
}

/** The rotation or the wipe of one cluster. */
export class ResetOperation implements Operation<ResetSummary> {
  cluster?: ClusterIdentity;
  private reset!: ResetTarget;
  private before: ClusterSnapshot = {};
  private nodes: Node[] = [];
  /** One for each stack of the project. */
  private stacks: StackUsingCluster[] = [];
  /** Absent if this run only finishes the rotation of an earlier one. */
  private prepared?: PreparedReset;
  /** Whether the reset is applied by itself, before anything that follows from it. */
  private isTargeted = false;
  /** The stacks that have not been deployed since an earlier rotation. */
  private behind: Stack[] = [];
  private readonly tokensOnly?: TokensOnly;
  private unrelatedChanges: PlannedChange[] = [];
  private uncheckedStacks: UncheckedStack[] = [];
  private sample?: SampleToken | MissingCredential;
  private pending: PendingStack[] = [];

  constructor(
    readonly target: string,
    private readonly open: () => Promise<ResetTarget>,
    private readonly run: ResetRun,
  ) {
    if (run.settings.only) this.tokensOnly = new TokensOnly(run.deployer);
  }

  async check(): Promise<Checked<ResetSummary>> {
    const { run } = this;
    const reset = (this.reset = await this.open());
    this.cluster = { id: reset.cluster.id, name: reset.cluster.name };
    const duplicate = run.checked.find(({ cluster }) => cluster.id === reset.cluster.id);
    if (duplicate) return { skipBecause: `${duplicate.path} is for the same cluster` };
    run.checked.push(reset);
    await this.readClusterAndStates();

    if (reset.earlier) return { summary: await this.summarize() };
    const notDueBecause = await this.whyNotDue();
    if (notDueBecause) {
      if (!reset.leftToDeploy) await this.checkStacksBehind();
      if (this.behind.length === 0) return { skipBecause: notDueBecause };
    } else {
      this.unrelatedChanges = await this.checkStacks();
      await this.prepare(heldIn(reset.stack, run.scheduled));
    }
    run.scheduled.push(reset);
    return { summary: await this.summarize() };
  }

  async apply(): Promise<void> {
    const { reset, run } = this;
    const { deployer } = run;
    const isFirstOfRun = run.scheduled[0] === reset;
    if (this.prepared && !isFirstOfRun) await this.checkAgain();
    const hadKubeconfigAtCheck = this.before.admin !== undefined;
    // A kubeconfig or a token that was issued while the command waited for approval must be in the proof too.
    deployer.forgetStates();
    await this.readClusterAndStates();
    if (!this.prepared) return this.finishEarlierRotation();

    if (hadKubeconfigAtCheck && !this.before.admin) {
      const cause = this.before.error;
      throw this.notSent("cannot-tell", `Its kubeconfig cannot be fetched for the proof: ${cause?.message}`, { cause });
    }
    await deployer.demandUnchanged();
    const { isStackApplied } = await this.send(this.prepared);
    this.pending =
      reset.leftToDeploy ??
      (await deployer.deployAll(reset.stack, this.affected(), (stack) => this.deploy(stack, isStackApplied)));
  }

  verify(): Promise<Outcome> {
    const { reset, before, sample, pending } = this;
    const { project } = this.run.deployer;
    project.progress({ type: "step", message: "Presenting the old credentials" });
    const expectsRefusal = (stack?: string): boolean =>
      !pending.some((each) => each.stack === stack) || Boolean(this.tokensOnly?.stacksWithDeadTokens.has(stack ?? ""));
    const wasSentEarlier = !this.prepared;
    const evidence = { reset, before, tokens: this.tokens(), sample, pending, expectsRefusal, wasSentEarlier };
    return proveReset(evidence, project.signal);
  }

  private async readClusterAndStates(): Promise<void> {
    const { cluster, clusterPath } = this.reset;
    const { deployer } = this.run;
    [this.before, this.nodes = []] = await Promise.all([
      takeSnapshot(cluster),
      cluster.api?.listNodes().catch(() => []),
    ]);
    const { admin, error } = this.before;
    if (admin) deployer.noteCa(admin);
    const known = await knownCluster(cluster.id, clusterPath, error ? undefined : admin);
    this.stacks = await findStacksUsing(deployer, { ...known, server: admin });
  }

  /** With `olderThan`, why no new rotation is needed. */
  private async whyNotDue(): Promise<string | undefined> {
    const { olderThan } = this.run.settings;
    const {
      cluster: { api },
      earlierStage,
    } = this.reset;
    if (olderThan === undefined) return undefined;
    if (wasSent(earlierStage)) return "an earlier run has rotated it";
    const { cluster, admin, error } = this.before;
    if (!api || !cluster || !admin) {
      const message = `Cannot tell the age of the CA of ${titleOf(this.reset.cluster)}: ${error?.message}`;
      throw new OperationError("cannot-tell", message, { cause: error });
    }
    const age = caAgeMs(admin, cluster, await api.now());
    if (age > olderThan) return undefined;
    if (cluster.status === "READY") return `its CA is ${ageInWords(age)} old`;
    throw new OperationError(
      "cannot-tell",
      `The CA of ${titleOf(this.reset.cluster)} is ${ageInWords(age)} old, but its status is ${cluster.status}, so its ` +
        "last rotation may be running or may have failed. Run this again once it is READY.",
    );
  }

  /** Plans every stack that the run will deploy, and gives the unrelated changes that the options let through. */
  private async checkStacks(): Promise<PlannedChange[]> {
    const { reset, run, tokensOnly } = this;
    const followers: ChangedValues = run.settings.allStacks ? await this.followers() : new Map();
    const stacks = [...(reset.stack ? [reset.stack] : []), ...followers.keys()];

    this.isTargeted = Boolean(tokensOnly);
    if (tokensOnly) {
      for (const stack of stacks) await tokensOnly.check(this.usageOf(stack), this.heldAtDeploy(stack));
      return tokensOnly.unrelatedChanges;
    }
    return this.checkWholeStacks(reset.stack, followers);
  }

  /** Finds the stacks that have not caught up with the last rotation, and checks those that the run will deploy. */
  private async checkStacksBehind(): Promise<void> {
    const { reset, run } = this;
    const all = await run.all();
    const held = (stack: Stack): HeldResets[] => heldIn(stack, all);
    const candidates = await this.affectedAndFollowers();
    this.behind = await stacksBehind(run.deployer, reset, this.before, candidates, this.stacks, held);
    if (this.tokensOnly) return;
    const own = this.behind.find((stack) => stack === reset.stack);
    // A stack that is not behind yet must follow too if it reads the outputs of one that is.
    const behind = await this.affectedAndFollowers(this.behind);
    // No reset is planned here, which would have shown these or used up the taint.
    if (behind.size > 0) refuseResets(await this.taintedResets());
    if (own) refuseResets(resetsSetOffBy(own, behind.get(own) ?? []));
    const followers: ChangedValues = run.settings.allStacks ? await run.deployer.followersOf(own, behind) : new Map();
    this.unrelatedChanges = await this.checkWholeStacks(own, followers);
  }

  /** It leaves out the resets of later targets, which are still pending when this one's stacks are deployed. */
  private heldAtDeploy(stack: Stack): HeldResets[] {
    return heldIn(stack, [...this.run.scheduled, this.reset]);
  }

  private async taintedResets(): Promise<PlannedChange[]> {
    const { stack } = this.reset;
    if (!stack) return [];
    return (await this.taintedResources())
      .filter(({ type }) => RESET_TYPES.includes(type))
      .map(({ address }) => ({ stack: stack.name, address, action: "replace" }));
  }

  /** Of the reset and its helpers. */
  private async taintedResources(): Promise<Instance[]> {
    const { stack, resources } = this.reset;
    const state = stack && (await this.run.deployer.state(stack));
    return resources.flatMap((address) => state?.find(address) ?? []).filter(({ isTainted }) => isTainted);
  }

  private async checkWholeStacks(own: Stack | undefined, followers: ChangedValues): Promise<PlannedChange[]> {
    const held = (stack: Stack): HeldResets[] => this.heldAtDeploy(stack);
    const { kind } = this.reset;
    const { deployer } = this.run;
    const advice = kind === WIPE ? "" : " In an emergency, --only leaves the rest of the stack out.";
    const checkOwn = async (stack: Stack): Promise<PlannedChange[]> => {
      const check = await deployer.check(stack, { held: held(stack) }).catch((cause: unknown) => {
        throw cannotPlan(stack, cause, advice);
      });
      deployer.accept(check, kind.name, (await this.whyChangesMayFollow()) + advice);
      return check.unrelated;
    };
    // Collected stack by stack, since those that were accepted before a failure are deployed with their changes.
    const unrelated: PlannedChange[] = [];
    try {
      if (own) unrelated.push(...(await checkOwn(own)));
      for (const follower of followers)
        unrelated.push(...(await deployer.checkFollowers(new Map([follower]), kind.name, held)));
    } catch (error) {
      // The plan may have been stopped by another cluster's server, which this reset does not bring back.
      const isOwnServerDown = isApiServerDown(error) && (this.before.error !== undefined || !this.before.admin);
      if (!isOwnServerDown) throw error;
      this.isTargeted = true;
      const stacks = [...(own ? [own] : []), ...followers.keys()];
      this.uncheckedStacks = stacks.map(({ name }) => ({ stack: name, reason: "The API server does not answer." }));
    }
    return unrelated;
  }

  /** Plans the reset itself. `preceding` are the resets of its stack that this run sends before it. */
  private async prepare(preceding: HeldResets[]): Promise<void> {
    const { reset, isTargeted, before } = this;
    this.prepared = await reset.prepare({ isTargeted, preceding, snapshot: before }).catch((cause: unknown) => {
      throw reset.stack ? cannotPlan(reset.stack, cause) : cause;
    });
    this.run.deployer.refuseUnrelated(this.prepared.unrelated, reset.kind.name);
    this.unrelatedChanges = [...this.unrelatedChanges, ...this.prepared.unrelated];
  }

  /** A hint for a refusal: a check lists the changes that follow from an unfinished reset or a taint as unrelated. */
  private async whyChangesMayFollow(): Promise<string> {
    const { kind, earlierStage } = this.reset;
    if (earlierStage) return ` An earlier ${kind.name} is unfinished, and a deploy finishes it.`;
    const [tainted] = await this.taintedResources();
    return tainted
      ? ` They may only follow from the taint of ${tainted.address}, which this command does not need.`
      : "";
  }

  /** An earlier cluster of the run may have taken hours, so the checks and the plan are made again. */
  private async checkAgain(): Promise<void> {
    const { deployer } = this.run;
    const approved = this.unrelatedChanges;
    try {
      deployer.forgetStates();
      deployer.forgetChecks();
      // With `only`, another check could add accounts to delete that the summary did not announce.
      this.unrelatedChanges = this.tokensOnly ? [] : await this.checkStacks();
      await this.prepare([]);
    } catch (cause) {
      if (!(cause instanceof OperationError)) throw cause;
      throw this.notSent(cause.code, cause.message.replace(NOTHING_CHANGED, ""), { cause, changes: cause.changes });
    }
    const isApproved = ({ stack, address }: PlannedChange): boolean =>
      approved.some((each) => each.stack === stack && each.address === address);
    const changes = this.unrelatedChanges.filter((change) => !isApproved(change));
    if (changes.length > 0) {
      const reason = `These unrelated changes have appeared since you approved it:${listChanges(changes)}`;
      throw this.notSent("unrelated-changes", reason, { changes });
    }
  }

  private notSent(code: OperationErrorCode, reason: string, options: OperationErrorOptions): OperationError {
    const { kind, cluster } = this.reset;
    return new OperationError(code, `The ${kind.name} of ${titleOf(cluster)} was not sent. ${reason}`.trim(), options);
  }

  private async finishEarlierRotation(): Promise<void> {
    const { reset, behind } = this;
    this.sample = { missingBecause: "an earlier run sent the rotation" };
    if (reset.earlier) await this.watch("Finishing", reset.earlier.finish);
    const own = behind.find((stack) => stack === reset.stack);
    this.pending =
      reset.leftToDeploy ??
      (await this.run.deployer.deployAll(own, await this.affectedAndFollowers(behind), (stack) => this.deploy(stack)));
  }

  private async send(prepared: PreparedReset): ReturnType<PreparedReset["send"]> {
    const { reset, before } = this;
    const { project } = this.run.deployer;
    if (reset.kind !== WIPE) {
      this.sample = before.admin
        ? await requestSample(adminClient(before.admin, project.signal))
        : { missingBecause: before.error?.message ?? "" };
    }
    return this.watch("Sending", () => prepared.send(before));
  }

  private watch<T>(step: string, work: () => Promise<T>): Promise<T> {
    const { reset, nodes } = this;
    const { project } = this.run.deployer;
    const title = `The ${reset.kind.name} of ${titleOf(reset.cluster)}`;
    project.progress({ type: "step", message: `${step} the ${reset.kind.name} of ${titleOf(reset.cluster)}` });
    return whileWatching({ title, api: reset.cluster.api, nodes }, project.progress, work);
  }

  /** A root module declares no accounts, so only its plan shows which of its tokens are meant to die. */
  private tokens(): HeldCredential[] {
    const { kind, stack } = this.reset;
    const plan = stack?.rootModule && this.prepared?.plan;
    const deletions = plan ? changesOf(plan).filter(({ change }) => change.actions.includes("delete")) : [];
    const replaced = new Set(deletions.map(({ address }) => `${stack?.name}/${address}`));
    return this.stacks
      .flatMap((usage) => usage.tokens(kind))
      .map((token) => (replaced.has(token.name) ? { ...token, keptBecause: undefined } : token));
  }

  private async deploy(stack: Stack, isStackApplied = false): Promise<void> {
    const { reset, tokensOnly } = this;
    const { deployer } = this.run;
    const isOwn = stack === reset.stack;
    const resumed = isOwn && !this.prepared ? heldIn(stack, [reset]) : [];
    if (tokensOnly && resumed.length > 0) await deployer.catchUp(stack, { targets: reset.resources, resumed });
    if (tokensOnly && stack.rootModule) throw new Error("--only left out all but the rotation.");
    if (tokensOnly) {
      const usage = this.usageOf(stack);
      if (!isOwn && !usage.isAffectedBy(reset.kind)) throw new Error("--only left it out.");
      return tokensOnly.deploy(usage, (await takeSnapshot(reset.cluster)).admin);
    }
    await deployer.catchUp(stack, {
      isApplied: isOwn && isStackApplied,
      resumed,
      objectsWereDeleted: reset.kind === WIPE,
    });
  }

  /** The stacks that use the cluster and must be deployed, with the values that change in each. */
  private affected(): ChangedValues {
    const { kind, stack, resources } = this.reset;
    const affected = this.stacks.filter((usage) => usage.stack === stack || usage.isAffectedBy(kind));
    const changed: ChangedValues = new Map(
      affected.map((usage) => [usage.stack, [...usage.changedBy(kind), ...(usage.stack === stack ? resources : [])]]),
    );
    if (kind !== WIPE) return changed;
    // A stack with a provider block of its own has no connection, but loses its objects too.
    const all = withReaders(this.run.deployer.project.stacks, changed);
    for (const { stack: reader, state } of this.stacks) {
      if (state.instances.length > 0 && readsIntoProvider(reader, all)) changed.set(reader, all.get(reader) ?? []);
    }
    return changed;
  }

  private async followers(): Promise<ChangedValues> {
    if (this.reset.leftToDeploy) return new Map();
    return this.run.deployer.followersOf(this.reset.stack, this.affected());
  }

  /** The reset's own stack and all its followers, or those of them that are `wanted`. */
  private async affectedAndFollowers(wanted?: Stack[]): Promise<ChangedValues> {
    const all = [...this.affected(), ...(await this.followers())];
    return new Map(all.filter(([stack]) => wanted?.includes(stack) ?? true));
  }

  private usageOf(stack: Stack): StackUsingCluster {
    return this.stacks.find((usage) => usage.stack === stack) as StackUsingCluster;
  }

  private async summarize(): Promise<ResetSummary> {
    const { reset, before, prepared, stacks } = this;
    const { kind, stack } = reset;
    const plan = prepared?.plan;
    const own = stack && this.usageOf(stack);
    const followers = await this.followers();
    const others = prepared ? [...followers.keys()] : this.behind.filter((each) => each !== stack);
    const deployed = this.run.settings.allStacks ? others : [];
    const laterActions = deployed.flatMap((each) => actionsSetOffBy(each, followers.get(each) ?? []));
    const oidcAccess = stacks.flatMap((usage) =>
      accessOf([usage.stack]).filter(
        ({ account, connection }) => !account && usage.connections.some(({ path }) => path === connection),
      ),
    );
    const ovhPlan = before.cluster?.plan;
    return {
      kind: kind.name,
      target: this.target,
      cluster: this.cluster as ClusterIdentity,
      sendsReset: prepared !== undefined,
      stack: stack?.name,
      earlierStage: reset.earlierStage,
      earlierSentAt: reset.earlier?.sentAt,
      leftToDeploy: reset.leftToDeploy,
      manualSteps: reset.manualSteps,
      nodes: this.nodes.length,
      effectOnNodes:
        kind === WIPE ? nodesInWipe(ovhPlan, prepared?.workerNodesPolicy ?? "reinstall") : nodesInRotation(ovhPlan),
      tokens: this.tokens().map(({ secret: _secret, ...described }) => described),
      oidcAccess: oidcAccess.map(({ path }) => path),
      restored: (kind === WIPE ? own?.contents : own?.reissued)?.length ?? 0,
      otherStacks: others.map(({ name }) => name),
      stacksWithOwnCredential: others.filter((each) => this.usageOf(each).hasOwnCredential).map(({ name }) => name),
      uncheckedStacks: this.uncheckedStacks,
      accountsToDelete: this.tokensOnly?.accountsToDelete.map(({ path }) => path.replace(/(\/Default)+$/, "")) ?? [],
      deletionReasons: [...(this.tokensOnly?.checkErrors.values() ?? [])].map(inOneLine),
      unrelatedChanges: this.unrelatedChanges,
      actions: [...(stack ? describeActions(stack, plan?.action_invocations) : []), ...laterActions],
      plan: plan && { changes: changesOf(plan).length, text: plan.text },
      canProve: before.admin !== undefined,
      ...(kind === WIPE ? await this.losses() : { readError: before.error }),
    };
  }

  private async losses(): Promise<Pick<ResetSummary, "losses" | "readError">> {
    const { admin, error } = this.before;
    if (!admin || error) return { readError: error };
    const declared = this.stacks.flatMap(({ contents }) => contents);
    return findLosses(adminClient(admin, this.run.deployer.project.signal), declared).then(
      (losses) => ({ losses }),
      (readError: Error) => ({ readError }),
    );
  }
}

/** The resets among `targets` whose resource is in this stack. A check plans the stack with them held back. */
export function heldIn(stack: Stack | undefined, targets: ResetTarget[]): HeldResets[] {
  return targets
    .filter((each) => stack && each.stack === stack)
    .map(({ kind, cluster }) => ({ kind: kind.name, kubeId: cluster.id }));
}

function inOneLine(error: Error): string {
  const changes = error instanceof OperationError ? error.changes.map(({ address }) => address) : [];
  return [error.message.split("\n")[0].replace(NOTHING_CHANGED, "").trim(), changes.join(", ")].join(" ").trim();
}

function ageInWords(ms: number): string {
  const hours = Math.max(0, Math.floor(ms / HOUR_MS));
  return hours >= 48 ? counted(Math.floor(hours / 24), "day") : counted(hours, "hour");
}
