import { isDefinition } from "../../../kube/object-id";
import type { Entry } from "./inventory";
import { LiveObject, ManagedFieldsEntry } from "./live-object";
import { HelmReleases } from "./stack-objects";

/** It names the stack and not the construct, so that an object can move between constructs untouched. */
export const OWNER_ANNOTATION = "kubecreds/owner";

/** Helm's field manager is named after the program that embeds it. */
const HELM_MANAGER = /^(terraform-provider-helm|helm$)/;

/** Tells this stack's objects from those of others. */
export class Ownership {
  public readonly fieldManager: string;

  constructor(
    public readonly owner: string,
    private readonly formerOwner: string,
    private readonly helmReleases: HelmReleases[],
  ) {
    this.fieldManager = managerOf(owner);
  }

  /** The annotation counts before the UID, which changes when a lockout makes an account again, or may not be in state. */
  public isOurs(live: LiveObject, entry: Entry): boolean {
    const mark = live.metadata.annotations?.[OWNER_ANNOTATION];
    if (mark !== undefined && !isDefinition(entry)) return mark === this.owner || mark === this.formerOwner;
    return live.metadata.uid === entry.uid || this.isInOurHelmRelease(live);
  }

  /** Says who has the object, in words that follow its id. Gives nothing if it is ours, or may be taken without asking. */
  public otherOwnerOf(live: LiveObject, entry: Entry): string | undefined {
    if (isDefinition(entry) || this.isOurs(live, entry)) return undefined;
    const annotations = live.metadata.annotations ?? {};
    if (annotations[OWNER_ANNOTATION]) return "belongs to another stack, or to a state of this one that was lost";
    // We applied it once and someone has replaced it, so the plan has shown it as drift.
    if (entry.uid) return undefined;
    const release = annotations["meta.helm.sh/release-name"];
    return release ? `belongs to the Helm release ${release}` : "already exists";
  }

  public isInOurHelmRelease({ metadata }: LiveObject): boolean {
    const release = metadata.annotations?.["meta.helm.sh/release-name"];
    return this.helmReleases.some(({ suffix }) => suffix && release?.endsWith(`-${suffix}`));
  }

  /** The entries for fields that we wrote by other means than our apply. An apply alone would never remove those. */
  public formerEntries(live: LiveObject): ManagedFieldsEntry[] {
    const wasHelms = this.isInOurHelmRelease(live);
    return (live.metadata.managedFields ?? []).filter(({ manager, operation, subresource }) => {
      if (subresource) return false;
      if (manager === this.fieldManager) return operation === "Update";
      return manager === managerOf(this.formerOwner) || (wasHelms && HELM_MANAGER.test(manager));
    });
  }

  public appliedEntry({ metadata }: LiveObject): ManagedFieldsEntry | undefined {
    return metadata.managedFields?.find(
      ({ manager, operation }) => manager === this.fieldManager && operation === "Apply",
    );
  }
}

function managerOf(owner: string): string {
  return `kubecreds-${owner}`;
}
