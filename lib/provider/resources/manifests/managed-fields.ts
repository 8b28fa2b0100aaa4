import { isDeepStrictEqual } from "node:util";
import { ObjectRef } from "../../../kube/object-id";
import { mapFields } from "../../../plugin/values";
import { digestOf } from "./declared";
import { at, FieldSet, LiveObject, ManagedFieldsEntry, Mapping } from "./live-object";
import { hasStatus, ObjectApi } from "./object-api";
import { Ownership } from "./ownership";

const CONFLICT_ATTEMPTS = 10;

/** Edits the server's record of who owns which field of an object. The fields themselves do not change. */
export class ManagedFields {
  constructor(
    private readonly api: ObjectApi,
    private readonly ownership: Ownership,
  ) {}

  /**
   * It changes when someone else changes or removes one of our fields, as that takes the field out of our set. It also
   * changes with the time of our last change, which shows an apply whose state was lost.
   */
  public digest(live: LiveObject): string {
    const applied = this.ownership.appliedEntry(live);
    return digestOf(JSON.stringify([applied?.fieldsV1, applied?.time]));
  }

  /**
   * Gives our apply the fields that we wrote by other means, as client-go's `csaupgrade` does.
   * `installed` is what Helm installed, if that is known.
   */
  public async takeOverFormer(ref: ObjectRef, seen: LiveObject, installed?: Mapping): Promise<void> {
    await this.rewrite(ref, seen, (live, entries) => {
      const former = this.ownership.formerEntries(live);
      if (former.length === 0) return entries;
      const applied = this.ownership.appliedEntry(live);
      const { apiVersion } = applied ?? former[former.length - 1];
      // A field set has a meaning only in its own version.
      const sets = former.filter((entry) => entry.apiVersion === apiVersion).map(({ fieldsV1 = {} }) => fieldsV1);
      const inherited = withoutDefaultedPullPolicy(sets.reduce(union, {}), containersWithPullPolicy(installed));
      const fieldsV1 = union(applied?.fieldsV1 ?? {}, inherited);
      const ours = { ...(applied ?? former[0]), manager: this.ownership.fieldManager, apiVersion, fieldsV1 };
      const others = entries.filter((entry) => entry !== applied && !former.includes(entry));
      return [{ ...ours, operation: "Apply" }, ...others];
    });
  }

  /** Takes the fields that we apply from the object's earlier writers, or they would stay when they leave the code. */
  public becomeSoleOwner(ref: ObjectRef, seen: LiveObject): Promise<LiveObject> {
    return this.rewrite(ref, seen, (live, entries) => {
      const applied = this.ownership.appliedEntry(live);
      return entries.flatMap((entry) => {
        if (entry === applied || entry.apiVersion !== applied?.apiVersion) return entry;
        const fieldsV1 = difference(entry.fieldsV1 ?? {}, applied.fieldsV1 ?? {});
        return isEmpty(fieldsV1) ? [] : { ...entry, fieldsV1 };
      });
    });
  }

  private async rewrite(
    ref: ObjectRef,
    seen: LiveObject,
    change: (live: LiveObject, entries: ManagedFieldsEntry[]) => ManagedFieldsEntry[],
  ): Promise<LiveObject> {
    let live = seen;
    for (let attempt = 1; ; attempt++) {
      const { resourceVersion, managedFields: entries = [] } = live.metadata;
      const managedFields = change(live, entries);
      if (isDeepStrictEqual(managedFields, entries)) return live;
      try {
        const patch = { metadata: { resourceVersion, managedFields } };
        return await this.api.mergePatch(ref, patch, this.ownership.fieldManager);
      } catch (error) {
        if (!hasStatus(error, 404, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
        const current = await this.api.get(ref);
        if (!current) return live;
        live = current;
      }
    }
  }
}

function isEmpty(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

function union(first: FieldSet, second: FieldSet): FieldSet {
  return { ...first, ...mapFields(second, (inner, member) => union(first[member] ?? {}, inner)) };
}

function difference(set: FieldSet, removed: FieldSet): FieldSet {
  const remaining = Object.entries(set).flatMap(([member, inner]) => {
    if (!removed[member]) return [[member, inner]];
    // "." stands for the map or list itself, which we own through its members.
    const rest = difference(inner, { ...removed[member], ".": {} });
    return isEmpty(rest) ? [] : [[member, rest]];
  });
  return Object.fromEntries(remaining);
}

/**
 * Helm also owns what the server filled in, which our apply then removes and the server fills in again. Only the default
 * pull policy can come back different, since it follows the image's tag, and that would restart the pods.
 */
function withoutDefaultedPullPolicy(set: FieldSet, containersWithPolicy: string[]): FieldSet {
  return mapFields(set, (inner, member) => {
    const isDefaulted = member.startsWith("k:") && !containersWithPolicy.includes(JSON.parse(member.slice(2)).name);
    const { "f:imagePullPolicy": _policy, ...rest } = inner;
    return withoutDefaultedPullPolicy(isDefaulted ? rest : inner, containersWithPolicy);
  });
}

function containersWithPullPolicy(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return at(value, "imagePullPolicy")
    ? [String(at(value, "name"))]
    : Object.values(value).flatMap(containersWithPullPolicy);
}
