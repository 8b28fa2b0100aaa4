import type { HeldResets } from "../../rules/reset-request";
import { shellWord } from "../../rules/shell";
import { inProject } from "../audit/baseline-file";
import { throughConnection, throughFile } from "../audit/credentials";
import { auditInProject } from "../audit/project";
import { findTargets, type Target } from "../audit/target";
import { NOTHING_CHANGED, OperationError, type PlannedChange } from "../errors";
import { cannotPlan, type Consent, Deployer, refuseResets } from "../pipeline/deployer";
import { resetsSetOffBy } from "../pipeline/planned-resets";
import type { PendingStack } from "../pipeline/result";
import type { Project } from "../project";
import type { ChangedValues } from "../project/remote-state";
import type { Stack } from "../project/stacks";
import { chooseResets } from "../reset/choose";
import { takeSnapshot } from "../reset/cluster";
import { whileWatching } from "../reset/progress";
import { ResourceTarget } from "../reset/resource-target";
import { findStacksUsing, knownCluster, type StackUsingCluster } from "../reset/stacks-using-cluster";
import { type PreparedReset, type ResetTarget, ROTATION, wasSent } from "../reset/target";
import { closeEarlierRotation, type DirectSettings } from "../sources/direct-target";
import { applyAfterLockout, openRootRotation } from "../sources/root-rotation";
import { declaredTokensOf, deliveriesOf, ownTokenRequestsOf, tokenBlocksOf, tokenHoldersOf } from "./declared-tokens";
import { listAccounts } from "./objects";
import { connectAsAdmin } from "./ovh";
import { accessThrough, type AdminAccess, type LockoutCluster, type LockoutSource, type SourceCheck } from "./source";

const NOUN = "lockout";

/** Which of a project's clusters to lock out, and how. */
export interface ProjectSelection extends Omit<Consent, "allStacks">, DirectSettings {
  /** Each cluster's name, id, stack or construct path. @default - the project's only one */
  readonly targets?: string[];
  /** Takes every deployed cluster of the project. @default false */
  readonly all?: boolean;
  readonly stack?: string;
  readonly directory?: string;
  readonly dryRun?: boolean;
  /** Leaves the rotation out, so that client certificates go on working. @default false */
  readonly keepCa?: boolean;
  /** The audit's baseline, for a run with one cluster. @default - `kubecreds-baseline.<cluster's path>.yaml` */
  readonly baseline?: string;
  /** A file to sign in with. With no `targets`, `all` or `stack`, no project is read. It needs `keepCa`. */
  readonly kubeconfig?: string;
  /** @default - the file's current context */
  readonly context?: string;
}

/** A cluster of the run, with what the project has for it. */
interface ProjectCluster {
  readonly target: Target;
  readonly cluster: LockoutCluster;
  readonly rotation?: ResetTarget;
  stacks: StackUsingCluster[];
}

/** The clusters of a cdktf project or a root module, with the stacks that declare their tokens. */
export class ProjectSource implements LockoutSource {
  static async open(project: Project, selection: ProjectSelection): Promise<ProjectSource> {
    const { targets: wanted = [], all, stack, baseline, kubeconfig } = selection;
    if (all && wanted.length > 0) throw new Error("Give either names or --all.");
    const targets = await findTargets(project, all ? "all" : wanted, stack);
    const forOne = (baseline !== undefined && "--baseline") || (kubeconfig !== undefined && "--kubeconfig");
    if (forOne && targets.length > 1)
      throw new Error(`${forOne} is for one cluster, and this run has ${targets.length}.`);

    const source = new ProjectSource(new Deployer(project, { ...selection, allStacks: true }), selection);
    for (const target of targets) await source.add(target);
    return source;
  }

  leftToDeploy: PendingStack[] = [];
  private readonly entries: ProjectCluster[] = [];
  /** The unrelated changes that the rotations depend on, and that the user has approved. */
  private readonly approvedAddresses = new Set<string>();

  private constructor(
    private readonly deployer: Deployer,
    private readonly selection: ProjectSelection,
  ) {}

  get clusters(): LockoutCluster[] {
    return this.entries.map(({ cluster }) => cluster);
  }

  get manualSteps(): string[] {
    return this.entries.flatMap(({ rotation }) => rotation?.manualSteps ?? []);
  }

  async check(earlier: Record<string, string>, rotated: LockoutCluster[]): Promise<SourceCheck> {
    const { deployer, entries } = this;
    for (const { cluster, rotation } of entries) {
      if (rotated.includes(cluster) && !this.selection.dryRun) await closeEarlierRotation(rotation);
    }
    for (const entry of entries) entry.stacks = await this.findStacks(entry);
    this.refuseDeliveriesElsewhere();
    const [first] = deployer.project.stacks;
    this.leftToDeploy = applyAfterLockout(first, {
      kubeIds: entries.map(({ cluster }) => cluster.identity.id),
      callsOvh: entries.some(({ rotation }) => rotation?.leftToDeploy),
      hasTokens: this.clustersUsedBy(first).some((using) => tokenHoldersOf(using).length > 0),
      tokenRequests: this.clustersUsedBy(first).flatMap(ownTokenRequestsOf),
    });

    const followers = await deployer.followersOf(undefined, this.affected());
    const unrelated: PlannedChange[] = [];
    for (const [stack, changed] of followers) {
      refuseResets(resetsSetOffBy(stack, changed));
      if (stack.name in earlier && (await deployer.acceptEarlierCheck(stack, earlier[stack.name]))) continue;
      const check = await deployer.check(stack, { held: this.rotationsIn(stack) }).catch((cause: unknown) => {
        throw cannotPlan(stack, cause);
      });
      deployer.accept(check, NOUN);
      unrelated.push(...check.unrelated);
    }
    for (const { cluster, rotation } of entries) {
      if (!rotation) continue;
      if (rotated.includes(cluster)) {
        await this.finishRotation(rotation, earlier);
        continue;
      }
      const { unrelated: dependencies } = await rotation.prepare({
        isTargeted: true,
        snapshot: await takeSnapshot(rotation.cluster),
      });
      deployer.refuseUnrelated(dependencies, NOUN);
      for (const { address } of dependencies) this.approvedAddresses.add(address);
    }
    return {
      digests: Object.fromEntries(
        [...followers.keys()].map((each) => [each.name, deployer.project.terraform(each).configurationDigest()]),
      ),
      unrelated,
      tokens: new Map(entries.map(({ cluster, stacks }) => [cluster, declaredTokensOf(stacks)])),
    };
  }

  async confirm(): Promise<void> {
    this.deployer.forgetStates();
    await this.deployer.demandUnchanged();
  }

  deploy(): Promise<PendingStack[]> {
    const { deployer } = this;
    return deployer.deployAll(undefined, this.affected(), (stack) =>
      deployer.catchUp(stack, {
        replace: this.clustersUsedBy(stack).flatMap(ownTokenRequestsOf),
        resumed: this.rotationsIn(stack),
        objectsWereDeleted: true,
      }),
    );
  }

  private async add(target: Target): Promise<void> {
    const { project } = this.deployer;
    const { keepCa, baseline, kubeconfig, context, directory } = this.selection;
    const { path, api, host } = target;
    const rotation = keepCa ? undefined : await this.rotationOf(target);
    const cluster: LockoutCluster = {
      target: path,
      identity: api ? { id: api.kubeId, name: (await api.get()).name ?? undefined } : { id: host ?? path },
      api,
      connect: () => this.connect(target),
      audit: () => auditInProject(project, { cluster: path, baseline, kubeconfig, context, directory }),
      rotate: rotation && (() => this.rotate(rotation)),
    };
    this.entries.push({ target, cluster, rotation, stacks: [] });
  }

  private async connect({ api, connections }: Target): Promise<AdminAccess> {
    const { kubeconfig, context, directory } = this.selection;
    if (kubeconfig !== undefined) return accessThrough(throughFile(inProject(kubeconfig, directory), context).client);
    if (api) return connectAsAdmin(api);
    const { project } = this.deployer;
    const uninterrupted = { ...project, signal: new AbortController().signal };
    return accessThrough((await throughConnection(uninterrupted, [...connections.values()][0])).client);
  }

  private async rotationOf({ path, api, stateOf }: Target): Promise<ResetTarget> {
    if (!api) {
      throw new Error(
        `${path} is not on OVH, so its CA cannot be rotated from here. Give --keep-ca. That leaves every rotation ` +
          `out, so first run "npx kubecreds rotate" for any OVH cluster of the run. ${NOTHING_CHANGED}`,
      );
    }
    const [first] = this.deployer.project.stacks;
    if (first.rootModule) return openRootRotation(this.deployer, first, api.kubeId, this.selection);
    const reset = chooseResets(ROTATION, this.deployer.project.stacks, [], { all: true }).find(
      ({ cluster, stack, address }) =>
        cluster?.path === path || stateOf(stack).find(address)?.attributes.kube_id === api.kubeId,
    );
    if (reset) return ResourceTarget.open(this.deployer, reset);
    throw new Error(`${path} has no KubeconfigReset. Add one, deploy it, and run this again. ${NOTHING_CHANGED}`);
  }

  /** It is planned again, since another cluster's rotation may have changed the state. */
  private async rotate(rotation: ResetTarget): Promise<void> {
    const { project } = this.deployer;
    const { api } = rotation.cluster;
    const snapshot = await takeSnapshot(rotation.cluster);
    const prepared: PreparedReset = await rotation.prepare({ isTargeted: true, snapshot });
    const changes = prepared.unrelated.filter(({ address }) => !this.approvedAddresses.has(address));
    if (changes.length > 0) {
      const addresses = changes.map(({ address }) => address).join(", ");
      throw new OperationError("unrelated-changes", `The rotation has come to depend on changes of ${addresses}.`, {
        changes,
      });
    }
    const title = `The rotation of ${rotation.clusterPath ?? rotation.path}`;
    const nodes = (await api?.listNodes().catch(() => [])) ?? [];
    project.progress({ type: "step", message: `${rotation.clusterPath ?? rotation.path}: Rotating the CA` });
    await whileWatching({ title, api, nodes }, project.progress, () => prepared.send(snapshot));
    rotation.close?.();
    const { admin } = await takeSnapshot(rotation.cluster);
    if (admin) this.deployer.noteCa(admin);
  }

  /** An interrupted rotation has yet to put back the IP restrictions and OIDC, which the audit would find missing. */
  private async finishRotation(
    { stack, resources, earlierStage }: ResetTarget,
    earlier: Record<string, string>,
  ): Promise<void> {
    if (!stack || !wasSent(earlierStage) || this.selection.dryRun) return;
    // This run has not been approved yet, so only the code that the earlier one was approved for may be applied.
    if (this.deployer.project.terraform(stack).configurationDigest() !== earlier[stack.name]) return;
    await this.deployer.catchUp(stack, { targets: resources, resumed: this.rotationsIn(stack) });
  }

  private async findStacks({ target, cluster }: ProjectCluster): Promise<StackUsingCluster[]> {
    const { client, caFingerprint = "" } = await cluster.connect();
    const { host, clusterCaCertificate = "" } = client.server;
    this.deployer.noteCa({ clusterCaCertificate, caFingerprint });
    const accountUids = new Set((await listAccounts(client)).map(({ metadata }) => metadata.uid));
    const known = await knownCluster(cluster.identity.id, target.path);
    const stacks = await findStacksUsing(this.deployer, {
      ...known,
      accountUids,
      server: { host, clusterCaCertificate },
    });
    const unsettled = stacks.find(({ error }) => error);
    if (!unsettled) return stacks;
    const question = `Cannot tell what stack ${unsettled.stack.name} has in ${target.path}.`;
    throw new OperationError("cannot-tell", `${question} ${unsettled.error?.message} ${NOTHING_CHANGED}`, {
      cause: unsettled.error,
    });
  }

  private refuseDeliveriesElsewhere(): void {
    const { entries, deployer } = this;
    const inRun = new Set(
      entries.flatMap(({ stacks }) => stacks.flatMap((using) => using.connections.map(({ path }) => path))),
    );
    const outside = entries.flatMap(({ target, stacks }) =>
      deliveriesOf(deployer.project.stacks, new Map(stacks.map((using) => [using.stack, tokenBlocksOf(using)])))
        .filter(({ connection }) => !inRun.has(connection.path))
        .map(({ address, connection }) => ({
          from: target.path,
          to: connection.cluster?.path ?? connection.path,
          address,
        })),
    );
    if (outside.length === 0) return;
    const lines = outside.map(({ from, to, address }) => `\n  ${address} writes a token of ${from} to ${to}`);
    const all = new Set([...entries.map(({ target }) => target.path), ...outside.map(({ to }) => to)]);
    throw new OperationError(
      "token-leaves-run",
      `A new token would be written to a cluster where old credentials can still read it:${lines.join("")}\n` +
        `Add that cluster: "npx kubecreds lockout ${[...all].map(shellWord).join(" ")}". ${NOTHING_CHANGED}`,
    );
  }

  /** The stacks that must be deployed, with the values that change in each. */
  private affected(): ChangedValues {
    const affected: ChangedValues = new Map();
    if (this.leftToDeploy.length > 0) return affected;
    const add = (stack: Stack, values: string[]): unknown =>
      affected.set(stack, [...(affected.get(stack) ?? []), ...values]);
    for (const { rotation, stacks } of this.entries) {
      if (rotation?.stack) add(rotation.stack, rotation.resources);
      for (const using of stacks) {
        const tokens = tokenBlocksOf(using);
        if (tokens.length > 0) add(using.stack, tokens);
        if (rotation && using.isAffectedBy(ROTATION)) add(using.stack, using.changedBy(ROTATION));
      }
    }
    return affected;
  }

  private clustersUsedBy(stack: Stack): StackUsingCluster[] {
    return this.entries.flatMap(({ stacks }) => stacks.filter((using) => using.stack === stack));
  }

  private rotationsIn(stack: Stack): HeldResets[] {
    return this.entries.flatMap(({ rotation }) =>
      rotation?.stack === stack ? [{ kind: ROTATION.name, kubeId: rotation.cluster.id }] : [],
    );
  }
}
