import { familyOf } from "../kinds";
import type { Content, KubeObject, LiveEntry } from "../model";
import { nameOf } from "../text";
import { differences } from "./differences";
import { at, listOf, pruned } from "../fields";
import { asInPod } from "./pod";
import type { PodAdmission } from "./pod-admission";
import { hasSameContainers, withPod } from "./workloads";

const OWNER_KINDS: Record<string, string[] | undefined> = {
  Pod: ["ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Job"],
  ReplicaSet: ["Deployment"],
  Job: ["CronJob"],
};

/** How a workload compares with the one that it names as its owner. */
export interface OwnerComparison {
  readonly owner: string;
  readonly differences: string[];
  /** Why it may differ although its owner made it. */
  readonly uncheckedReason?: string;
  /** The owner's content, which it was compared with. */
  readonly wanted: Content;
}

/** Compares each Pod, ReplicaSet and Job with its owner's template, since anyone can name any owner. */
export class Owners {
  private readonly objects: Map<unknown, KubeObject>;
  private readonly entries: Map<KubeObject, LiveEntry>;

  constructor(
    objects: KubeObject[],
    entries: LiveEntry[],
    private readonly admission: PodAdmission,
  ) {
    const isOwner = (object: KubeObject): boolean => familyOf(object) === "workload" && object.kind !== "Pod";
    this.objects = new Map(objects.filter(isOwner).map((object) => [object.metadata.uid, object]));
    this.entries = new Map(entries.filter(({ object }) => isOwner(object)).map((entry) => [entry.object, entry]));
  }

  compare(live: LiveEntry): OwnerComparison | undefined {
    const owner = this.ownerOf(live.object);
    if (!owner) return undefined;
    const wanted = withPod(owner.content, owner.object);
    const [actual, expected] = live.kind === "Pod" ? this.asPods(live, wanted, owner.object) : [live.content, wanted];
    const found = [...differences(actual, expected)];
    const uncheckedReason =
      found.length > 0 ? this.uncheckedReason(live, owner, hasSameContainers(actual, expected, ["image"])) : undefined;
    return { owner: nameOf(owner), differences: found, uncheckedReason, wanted };
  }

  private ownerOf({ kind, metadata }: KubeObject): LiveEntry | undefined {
    const uid = metadata.ownerReferences?.find(({ controller }) => controller)?.uid;
    const owner = uid ? this.objects.get(uid) : undefined;
    if (!owner || owner.metadata.namespace !== metadata.namespace) return undefined;
    if (!OWNER_KINDS[kind]?.includes(owner.kind)) return undefined;
    // A ReplicaSet with no replicas has no entry, so its last Pods are compared with its Deployment.
    return this.entries.get(owner) ?? (owner.kind === "ReplicaSet" ? this.ownerOf(owner) : undefined);
  }

  private asPods(live: LiveEntry, wanted: Content, owner: KubeObject): [Content, Content] {
    // A StatefulSet gives each Pod a claim of its own for each of these.
    const claims = listOf(at(owner, "spec").volumeClaimTemplates).map((claim) => String(at(claim, "metadata").name));
    const isOwnClaim = (name: string): boolean =>
      at(live.content, "pod", "volumes", name, "persistentVolumeClaim").claimName === `${name}-${live.name}`;
    const [actual, expected] = [live.content, wanted].map((content) =>
      pruned({ ...content, pod: asInPod(at(content.pod), claims.filter(isOwnClaim)) }),
    );
    return [this.admission.beforeAdmission(live, actual, expected), expected];
  }

  private uncheckedReason(live: LiveEntry, owner: LiveEntry, hasSameImages: boolean): string | undefined {
    // Only a person adds an ephemeral container, so that is always a finding.
    if (at(live.content.pod).ephemeralContainers) return undefined;
    if (live.object.metadata.deletionTimestamp || isRollingOut(owner.object)) {
      return `An earlier version of ${nameOf(owner)} may have made it. Audit again once it is replaced.`;
    }
    const mayBeAdmitted = this.admission.mayChange(live) && hasSameImages;
    return mayBeAdmitted ? `It differs from ${nameOf(owner)}, and a mutating webhook or policy may be why.` : undefined;
  }
}

function isRollingOut({ kind, metadata, status }: KubeObject): boolean {
  const { observedGeneration, replicas, updatedReplicas, currentNumberScheduled, updatedNumberScheduled } = at(status);
  const { generation = 1 } = metadata;
  // After an edit, these do not replace the Jobs or Pods that they have made.
  if (kind === "CronJob" || kind === "ReplicationController") return generation > 1;
  if (kind === "ReplicaSet" || kind === "Job") return false;
  const [all, updated] = [replicas ?? currentNumberScheduled ?? 0, updatedReplicas ?? updatedNumberScheduled ?? 0];
  const isEditUnseen = Number(observedGeneration) < generation;
  const hasOldPods = Number(updated) < Number(all);
  return generation > 1 && (isEditUnseen || hasOldPods);
}
