import { randomUUID } from "node:crypto";
import { requestValue } from "../../rules/reset-request";
import { shellWord } from "../../rules/shell";
import { NOTHING_CHANGED, OperationError, ProgramError } from "../errors";
import { type Applied, type Deployer, refuseResets } from "../pipeline/deployer";
import { effectOf, isOneOf, resetsIn, stageOf } from "../pipeline/planned-resets";
import { titleOf } from "../pipeline/result";
import { openCluster } from "../project/ovh";
import { entryOf, type ResourceChange, type Values } from "../project/plan";
import { deployCommand, sourceArgumentsOf, type Stack } from "../project/stacks";
import type { State } from "../project/state";
import type { SavedPlan } from "../project/terraform";
import type { Reset } from "./choose";
import { type ClusterSnapshot, type OvhCluster, takeSnapshot } from "./cluster";
import { endingOf, explain } from "./ending";
import { type Kind, type PreparedReset, type PrepareOptions, type ResetTarget, wasSent, WIPE } from "./target";

/** A reset that Terraform sends, through a deployed resource. */
export class ResourceTarget implements ResetTarget {
  static async open(deployer: Deployer, reset: Reset): Promise<ResourceTarget> {
    const state = await deployer.state(reset.stack);
    const attributes = storedAttributes(reset, state);
    if (!attributes) {
      throw new OperationError(
        "not-deployed",
        `No ${reset.kind.name} would fire: ${reset.address} is not deployed yet, and declaring it calls nothing. ` +
          `Run ${deployCommand(reset.stack)}, and then this command again. ${NOTHING_CHANGED}`,
      );
    }
    const id = String(attributes.kube_id);
    const managed = state.instances.find(({ type, attributes }) => type === "ovhkube_cluster" && attributes.id === id);
    const name = (managed?.attributes.name as string | null | undefined) || reset.cluster?.name;
    const access = await openCluster(deployer.project.terraform(reset.stack), reset.address, attributes).then(
      (api) => ({ api }),
      (apiError: Error) => ({ apiError }),
    );
    return new ResourceTarget(deployer, reset, { id, name, ...access }, state);
  }

  readonly kind: Kind;
  readonly path: string;
  readonly stack: Stack;
  readonly clusterPath?: string;
  readonly resources: string[];
  readonly earlierStage?: string;

  private constructor(
    private readonly deployer: Deployer,
    private readonly reset: Reset,
    readonly cluster: OvhCluster,
    state: State,
  ) {
    ({ kind: this.kind, path: this.path, stack: this.stack } = reset);
    this.clusterPath = reset.cluster?.path;
    // Rotations of one cluster that fire in one apply make one rotation.
    const ofSameCluster = reset.stack.inventory.resets.filter(
      (other) => other.kind === "rotation" && storedAttributes(other, state)?.kube_id === cluster.id,
    );
    this.resources = [
      ...new Set([reset, ...(reset.kind === WIPE ? [] : ofSameCluster)].flatMap(({ resources }) => resources)),
    ];
    // The witness holds the ticket of a lost rotation that it has sent.
    const stageAt = (address: string): string | undefined => stageOf(state.find(address)?.attributes);
    this.earlierStage = reset.resources.map(stageAt).find(wasSent) ?? stageAt(reset.address);
  }

  async prepare({ isTargeted, preceding = [], snapshot }: PrepareOptions): Promise<PreparedReset> {
    const { deployer, reset, stack } = this;
    deployer.project.progress({ type: "step", message: `Planning the ${reset.kind.name} of ${titleOf(this.cluster)}` });
    // A low-level resource may have no guard_key, and then cannot tell that a request is for it.
    const requestId = reset.guardKey === undefined ? undefined : randomUUID();
    // Replacing the `terraform_data` before the reset makes Terraform save its state before the call to OVH.
    const guards = reset.resources.filter((address) => /(^|\.)terraform_data\./.test(address));
    // The provider reads the request from KUBECREDS_REQUEST, plans the reset, and sends it in the apply. That code is in
    // lib/provider/resources/rotation and wipe, which call lib/ovh/operations.
    const plan = await deployer.project.terraform(stack).plan({
      replace: requestId ? guards : [reset.address],
      targets: isTargeted ? this.resources : undefined,
      request: requestId && requestValue(requestId, reset.guardKey as string),
    });

    const problem = this.whyNotAsAsked(plan, snapshot);
    if (problem) {
      const message = `No ${reset.kind.name} would fire: ${problem} ${NOTHING_CHANGED}`;
      throw new OperationError("would-not-fire", message, {
        cause: new ProgramError("The plan has no reset.", warningsOf(plan)),
      });
    }
    const isExpected = (entry: ResourceChange): boolean => this.isOwn(entry) || isOneOf(entry, preceding);
    refuseResets(resetsIn(plan, stack, isExpected));
    return {
      plan,
      unrelated: isTargeted
        ? deployer.unrelatedIn(plan, stack).filter(({ address }) => !address.startsWith("output."))
        : [],
      workerNodesPolicy: (entryOf(plan, reset)?.change.after?.worker_nodes_policy as string | null) ?? undefined,
      send: async (before) => {
        const isOurs = (state: State): boolean => requestId !== undefined && this.stored(state)?.reset_id === requestId;
        const applied = await deployer.apply(stack, plan, isOurs);
        await this.demandDone(applied, requestId, before);
        return { isStackApplied: !applied.error && !isTargeted };
      },
    };
  }

  private isOwn(entry: ResourceChange): boolean {
    if (this.resources.includes(entry.address)) return true;
    return this.kind !== WIPE && isOneOf(entry, [{ kind: "rotation", kubeId: this.cluster.id }]);
  }

  private stored(state?: State): Values | undefined {
    return state?.find(this.reset.address)?.attributes;
  }

  private whyNotAsAsked(plan: SavedPlan, { contentsId }: ClusterSnapshot): string | undefined {
    const { reset } = this;
    const entry = entryOf(plan, reset);
    if (entry?.change.after_unknown?.kube_id) {
      return `the plan creates or replaces the cluster, and a new cluster is never reset. Run ${deployCommand(reset.stack)} if you mean that.`;
    }
    if (entry && entry.change.after?.kube_id !== this.cluster.id)
      return `${reset.address} now names another cluster. Deploy that first.`;
    if (!entry || effectOf(entry) === "nothing") return "the provider holds it back.";
    const planned = entry.change.before?.live_contents_id;
    const isOvertaken = planned && contentsId && planned !== contentsId;
    return isOvertaken ? "the cluster has just been wiped. Run this again to wipe it once more." : undefined;
  }

  private async demandDone(applied: Applied, requestId: string | undefined, before: ClusterSnapshot): Promise<void> {
    const { reset, kind, cluster } = this;
    const stored = this.stored(applied.state);
    // Without a request id, only a successful apply shows that a new reset_id is not someone else's.
    const isOurs = requestId === undefined ? !applied.error : stored?.reset_id === requestId;
    const stage = stageOf(stored);
    if (isOurs && stored && !stage) return;

    const isStateSaved = applied.state !== undefined && !applied.wasKilled;
    const mayBeOurs = isOurs || requestId === undefined;
    const ending = endingOf(kind, { stage, mayBeOurs, isStateSaved, before, after: await takeSnapshot(cluster) });
    const again = `"npx kubecreds ${kind.command} ${[...sourceArgumentsOf(reset.stack), reset.path].map(shellWord).join(" ")}"`;
    const message = explain(ending, { kind, title: titleOf(cluster), deploy: deployCommand(reset.stack), again });
    const cause = applied.error ?? new ProgramError("The apply ended with a warning.", applied.output);
    throw new OperationError(`reset-${ending}`, message, { cause });
  }
}

/** If an interrupted replacement has taken the reset out of state, its witness still names the cluster. */
function storedAttributes({ resources }: { readonly resources: string[] }, state: State): Values | undefined {
  return resources.map((address) => state.find(address)?.attributes).find((stored) => stored?.kube_id);
}

function warningsOf({ text }: SavedPlan): string {
  return /^Warning: .*/ms.exec(text)?.[0] ?? "";
}
