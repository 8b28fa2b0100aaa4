import { recordName } from "../../audit/helm-record";
import type { KubeObject } from "../../audit/model";
import { at } from "../../audit/fields";
import { KubeApiError, type KubeClient } from "../../kube/client";
import { appliedUids, MANIFESTS_TYPE } from "../../kube/manifests-state";
import type { Values } from "../project/plan";
import type { Instance } from "../project/state";

/** Helm makes a record just after it notes the time, by another machine's clock. */
const RECORD_DELAY_MS = 300_000;

/** Shows that a resource in state is in this cluster. The server alone gives an object its UID and time of creation. */
export class StateMatcher {
  private constructor(
    private readonly uids: Set<unknown>,
    private readonly records: Map<string, KubeObject>,
  ) {}

  static async read(client: KubeClient, objects: KubeObject[], instances: Instance[]): Promise<StateMatcher> {
    const secrets = objects.filter(({ kind }) => kind === "Secret");
    const records = new Map(secrets.map((secret) => [`${secret.metadata.namespace}/${secret.metadata.name}`, secret]));
    for (const { type, attributes } of instances) {
      if (type !== "helm_release" || records.has(keyOf(attributes))) continue;
      const record = await recordInConfigMap(client, attributes);
      if (record) records.set(keyOf(attributes), record);
    }
    return new StateMatcher(new Set(objects.flatMap(({ metadata }) => metadata.uid ?? [])), records);
  }

  /** Whether the cluster has an object with a UID that this resource stores. */
  holds({ type, attributes }: Instance): boolean {
    const { metadata, uid } = attributes;
    const uids = type === MANIFESTS_TYPE ? appliedUids(attributes) : [Array.isArray(metadata) ? metadata[0]?.uid : uid];
    return uids.some((each) => this.uids.has(each));
  }

  private recordOf(release: Values): KubeObject | undefined {
    return this.records.get(keyOf(release));
  }

  /** The record of the revision in state, and the newest. They differ after a failed upgrade, or one made by hand. */
  recordsOf(release: Values): KubeObject[] {
    const prefix = `${release.namespace}/${recordName(release.name, "")}`;
    const revisions = [...this.records.keys()].flatMap((key) =>
      key.startsWith(prefix) ? Number(key.slice(prefix.length)) : [],
    );
    const newest = revisions.reduce((a, b) => (b > a ? b : a), Number(metadataOf(release).revision));
    const records = [this.recordOf(release), this.records.get(prefix + newest)];
    return [...new Set(records)].filter((record) => record !== undefined);
  }

  /** Whether the cluster has this Helm release's record, made at the time that state gives. */
  installed({ type, attributes }: Instance): boolean {
    const record = type === "helm_release" ? this.recordOf(attributes) : undefined;
    if (!record) return false;
    const deployedAt = Number(metadataOf(attributes).last_deployed) * 1000;
    return Math.abs(Date.parse(record.metadata.creationTimestamp ?? "") - deployedAt) < RECORD_DELAY_MS;
  }
}

/** It is a list of one in version 2 of the Helm provider. */
function metadataOf({ metadata }: Values): Values {
  return at([metadata].flat()[0]);
}

function keyOf(release: Values): string {
  return `${release.namespace}/${recordName(release.name, metadataOf(release).revision)}`;
}

/** Where Helm keeps it if the provider's `helm_driver` is `configmap`. */
async function recordInConfigMap(client: KubeClient, release: Values): Promise<KubeObject | undefined> {
  const [namespace, name] = keyOf(release).split("/").map(encodeURIComponent);
  try {
    return await client.get<KubeObject>(`/api/v1/namespaces/${namespace}/configmaps/${name}`);
  } catch (error) {
    if (error instanceof KubeApiError && [403, 404].includes(error.status)) return undefined;
    throw error;
  }
}
