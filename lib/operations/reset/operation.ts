import type { Node } from "../../ovh/model";
import { nodesInRotation, nodesInWipe } from "../../rules/nodes-in-reset";
import type { HeldResets } from "../../rules/reset-request";
import { listChanges, OperationError, type PlannedChange } from "../errors";
import { cannotPlan, type Deployer } from "../pipeline/deployer";
import { type ClusterIdentity, type Outcome, type PendingStack, titleOf } from "../pipeline/result";
import type { ChangeOptions, Checked, Operation } from "../pipeline/run";
import { accessOf } from "../project/catalogue";
import { changesOf, describeActions } from "../project/plan";
import type { ChangedValues } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import { isApiServerDown } from "../project/terraform";
import type { HeldCredential, MissingCredential } from "../proof/credentials";
import { requestSample, type SampleToken } from "../proof/other-tokens";
import { adminClient, caAgeMs, type ClusterSnapshot, takeSnapshot } from "./cluster";
import { TokensOnly } from "./emergency";
import { WIPE } from "./kinds";
import { findLosses } from "./losses";
import { whileWatching } from "./progress";
import { proveReset } from "./proof";
import { findStacksUsing, knownCluster, type StackUsingCluster } from "./stacks-using-cluster";
import type { ResetSummary, UncheckedStack } from "./summary";
import type { PreparedReset, ResetTarget } from "./target";
import { stacksBehind } from "./unfinished";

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
  /** Those of them that will be sent or finished. */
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
  private uses: StackUsingCluster[] = [];
  /** Absent if this run only finishes the rotation of an earlier one. */
  private prepared?: PreparedReset;
  private isAlone = false;
  /** The stacks that an earlier rotation has left behind. */
  private behind: Stack[] = [];
  private readonly tokensOnly?: TokensOnly;
  private readonly unrelatedChanges: PlannedChange[] = [];
  private readonly uncheckedStacks: UncheckedStack[] = [];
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
    const twin = run.checked.find(({ cluster }) => cluster.id === reset.cluster.id);
    if (twin) return { skipBecause: `${twin.path} is for the same cluster` };
    run.checked.push(reset);
    await this.survey();

    if (reset.earlier) return { summary: await this.summarize() };
    const youngCa = await this.whyNotDue();
    if (youngCa && reset.leftToDeploy) return { skipBecause: youngCa };
    if (youngCa) {
      const all = await run.all();
      this.behind = await stacksBehind(
        run.deployer,
        reset,
        this.before,
        await this.stacksToDeploy(),
        this.uses,
        (stack) => heldIn(stack, all),
      );
      if (this.behind.length === 0) return { skipBecause: youngCa };
    } else {
      await this.checkStacks();
    }
    run.scheduled.push(reset);
    return { summary: await this.summarize() };
  }

  async apply(): Promise<void> {
    const { reset, run } = this;
    const { deployer } = run;
    // A plan is out of date once another cluster has had its turn.
    if (this.prepared && deployer.hasApplied) await this.prepareAgain();
    // Whatever was fetched or deployed while the question was open must die too.
    deployer.forgetStates();
    await this.survey();

    let isStackApplied = false;
    if (this.prepared) {
      await deployer.demandUnchanged();
      ({ isStackApplied } = await this.send(this.prepared));
    } else {
      this.sample = { missingBecause: "an earlier run sent the rotation" };
      if (reset.earlier) await this.watch("Finishing", reset.earlier.finish);
    }
    if (reset.leftToDeploy) return void (this.pending = reset.leftToDeploy);
    const affected = this.prepared ? this.affected() : await this.stacksToDeploy(this.behind);
    this.pending = await deployer.deployAll(reset.stack, affected, (stack) => this.deploy(stack, isStackApplied));
  }

  verify(): Promise<Outcome> {
    const { reset, before, sample, pending } = this;
    const { project } = this.run.deployer;
    project.progress({ type: "step", message: "Presenting the old credentials" });
    const isDue = (stack?: string): boolean =>
      !pending.some((each) => each.stack === stack) || Boolean(this.tokensOnly?.stacksWithDeadTokens.has(stack ?? ""));
    const evidence = { reset, before, tokens: this.tokens(), sample, pending, isDue, wasSentEarlier: !this.prepared };
    return proveReset(evidence, project.signal);
  }

  private async survey(): Promise<void> {
    const { cluster, clusterPath } = this.reset;
    const { deployer } = this.run;
    [this.before, this.nodes = []] = await Promise.all([
      takeSnapshot(cluster),
      cluster.api?.listNodes().catch(() => []),
    ]);
    const { admin, error } = this.before;
    if (admin) deployer.noteCa(admin);
    const known = await knownCluster(cluster.id, clusterPath, error ? undefined : admin);
    this.uses = await findStacksUsing(deployer, { ...known, server: admin });
  }

  /** With `olderThan`, why no new rotation is needed. */
  private async whyNotDue(): Promise<string | undefined> {
    const { olderThan } = this.run.settings;
    const {
      cluster: { api },
      earlierStage,
    } = this.reset;
    if (olderThan === undefined) return undefined;
    if (earlierStage === "running" || earlierStage === "finished") return "an earlier run has rotated it";
    const { cluster, admin, error } = this.before;
    if (!api || !cluster || !admin) {
      const message = `Cannot tell the age of the CA of ${titleOf(this.reset.cluster)}: ${error?.message}`;
      throw new OperationError("cannot-tell", message, { cause: error });
    }
    const age = await caAgeMs(api, cluster, admin);
    return age <= olderThan ? `its CA is ${ageInWords(age)} old` : undefined;
  }

  /** Plans every stack that the run will deploy, and then the reset itself. */
  private async checkStacks(): Promise<void> {
    const { reset, run, tokensOnly } = this;
    const { deployer, settings } = run;
    const held = (stack: Stack): HeldResets[] => heldIn(stack, [...run.scheduled, reset]);
    const followers: ChangedValues = settings.allStacks ? await this.followers() : new Map();
    const stacks = [...(reset.stack ? [reset.stack] : []), ...followers.keys()];

    this.isAlone = Boolean(tokensOnly);
    if (tokensOnly) {
      for (const stack of stacks) await tokensOnly.check(this.useBy(stack), held(stack));
      this.unrelatedChanges.push(...tokensOnly.unrelatedChanges);
    } else {
      await this.checkWholeStacks(followers, held).catch((error: unknown) => {
        // The plan may have been stopped by another cluster's server, which this reset does not bring back.
        const isOwnServerDown = isApiServerDown(error) && (this.before.error !== undefined || !this.before.admin);
        if (!isOwnServerDown) throw error;
        this.isAlone = true;
        this.uncheckedStacks.push(
          ...stacks.map(({ name }) => ({ stack: name, reason: "The API server does not answer." })),
        );
      });
    }

    const earlier = reset.stack && heldIn(reset.stack, run.scheduled);
    this.prepared = await reset
      .prepare({ isAlone: this.isAlone, earlier, snapshot: this.before })
      .catch((cause: unknown) => {
        throw reset.stack ? cannotPlan(reset.stack, cause) : cause;
      });
    deployer.refuseUnrelated(this.prepared.unrelated, reset.kind.name);
    this.unrelatedChanges.push(...this.prepared.unrelated);
  }

  private async checkWholeStacks(followers: ChangedValues, held: (stack: Stack) => HeldResets[]): Promise<void> {
    const { stack, kind } = this.reset;
    const { deployer } = this.run;
    if (stack) {
      const advice = kind === WIPE ? "" : " In an emergency, --only leaves the rest of the stack out.";
      const check = await deployer.check(stack, { held: held(stack) }).catch((cause: unknown) => {
        throw cannotPlan(stack, cause, advice);
      });
      deployer.accept(check, kind.name, (await this.whyChangesMayFollow()) + advice);
      this.unrelatedChanges.push(...check.unrelated);
    }
    this.unrelatedChanges.push(...(await deployer.checkFollowers(followers, kind.name, held)));
  }

  /** A check cannot tell what follows from these, and so lists it as unrelated. */
  private async whyChangesMayFollow(): Promise<string> {
    const { kind, stack, resources, earlierStage } = this.reset;
    if (earlierStage) return ` An earlier ${kind.name} is unfinished, and a deploy finishes it.`;
    const state = stack && (await this.run.deployer.state(stack));
    const tainted = resources.find((address) => state?.find(address)?.isTainted);
    return tainted ? ` They may only follow from the taint of ${tainted}, which this command does not need.` : "";
  }

  /** Only what was approved may go along. */
  private async prepareAgain(): Promise<void> {
    const prepared = await this.reset.prepare({ isAlone: this.isAlone, snapshot: this.before });
    const approved = new Set(this.unrelatedChanges.map(({ address }) => address));
    const changes = prepared.unrelated.filter(({ address }) => !approved.has(address));
    if (changes.length > 0) {
      const message = `The plan has gained unrelated changes since you approved it:${listChanges(changes)}`;
      throw new OperationError("unrelated-changes", message, { changes });
    }
    this.prepared = prepared;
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
    return this.uses
      .flatMap((use) => use.tokens(kind))
      .map((token) => (replaced.has(token.name) ? { ...token, keptBecause: undefined } : token));
  }

  private async deploy(stack: Stack, isStackApplied: boolean): Promise<void> {
    const { reset, tokensOnly } = this;
    const { deployer } = this.run;
    const isOwn = stack === reset.stack;
    const resumed = isOwn && !this.prepared ? heldIn(stack, [reset]) : [];
    if (tokensOnly && resumed.length > 0) await deployer.catchUp(stack, { targets: reset.resources, resumed });
    if (tokensOnly && stack.rootModule) throw new Error("--only left out all but the rotation.");
    if (tokensOnly) {
      const use = this.useBy(stack);
      if (!isOwn && !use.isAffectedBy(reset.kind)) throw new Error("--only left it out.");
      return tokensOnly.deploy(use, (await takeSnapshot(reset.cluster)).admin);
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
    const affected = this.uses.filter((use) => use.stack === stack || use.isAffectedBy(kind));
    return new Map(
      affected.map((use) => [use.stack, [...use.changedBy(kind), ...(use.stack === stack ? resources : [])]]),
    );
  }

  private async followers(): Promise<ChangedValues> {
    if (this.reset.leftToDeploy) return new Map();
    return this.run.deployer.followersOf(this.reset.stack, this.affected());
  }

  /** The reset's own stack and all its followers, or those of them that are `wanted`. */
  private async stacksToDeploy(wanted?: Stack[]): Promise<ChangedValues> {
    const all = [...this.affected(), ...(await this.followers())];
    return new Map(all.filter(([stack]) => wanted?.includes(stack) ?? true));
  }

  private useBy(stack: Stack): StackUsingCluster {
    return this.uses.find((use) => use.stack === stack) as StackUsingCluster;
  }

  private async summarize(): Promise<ResetSummary> {
    const { reset, before, prepared, uses } = this;
    const { kind, stack } = reset;
    const plan = prepared?.plan;
    const own = stack && this.useBy(stack);
    const others = prepared ? [...(await this.followers()).keys()] : this.behind.filter((each) => each !== stack);
    const oidcAccess = uses.flatMap((use) =>
      accessOf([use.stack]).filter(
        ({ account, connection }) => !account && use.connections.some(({ path }) => path === connection),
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
      stacksWithOwnCredential: others.filter((each) => this.useBy(each).hasOwnCredential).map(({ name }) => name),
      uncheckedStacks: this.uncheckedStacks,
      accountsToDelete: this.tokensOnly?.accountsToDelete.map(({ path }) => path.replace(/(\/Default)+$/, "")) ?? [],
      unrelatedChanges: this.unrelatedChanges,
      actions: stack ? describeActions(stack, plan?.action_invocations) : [],
      plan: plan && { changes: changesOf(plan).length, text: plan.text },
      canProve: before.admin !== undefined,
      ...(kind === WIPE ? await this.losses() : { readError: before.error }),
    };
  }

  private async losses(): Promise<Pick<ResetSummary, "losses" | "readError">> {
    const { admin, error } = this.before;
    if (!admin || error) return { readError: error };
    const declared = this.uses.flatMap(({ contents }) => contents);
    return findLosses(adminClient(admin, this.run.deployer.project.signal), declared).then(
      (losses) => ({ losses }),
      (readError: Error) => ({ readError }),
    );
  }
}

/** The resets among `targets` whose resource is in this stack. */
export function heldIn(stack: Stack, targets: ResetTarget[]): HeldResets[] {
  return targets
    .filter((each) => each.stack === stack)
    .map(({ kind, cluster }) => ({ kind: kind.name, kubeId: cluster.id }));
}

function ageInWords(ms: number): string {
  const hours = Math.max(0, Math.floor(ms / HOUR_MS));
  const [count, unit] = hours >= 48 ? [Math.floor(hours / 24), "day"] : [hours, "hour"];
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}
