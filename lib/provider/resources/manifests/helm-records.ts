import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { objectId, ObjectRef } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { at, LiveObject, Mapping } from "./live-object";
import { append, ignoring, ObjectApi } from "./object-api";
import { HelmReleases } from "./stack-objects";

const MAX_RECORD_BYTES = 64 * 2 ** 20;
const RECORD_NAME = /^sh\.helm\.release\.v1\.(.+-([0-9a-f]{8}))\.v(\d+)$/;
const CHART_NAME = "manifests";

export interface InstalledObject {
  readonly ref: ObjectRef;
  readonly body: Mapping;
  /** Whether Helm is known to have applied this very text. A revision that failed may not have. */
  readonly isDeployed?: boolean;
}

/** A Helm release that `Manifests` made in 0.2.0. */
export interface HelmRelease {
  readonly name: string;
  readonly namespace: string;
  /** The resource that takes it over. It has none if its construct is gone, or is in another stack. */
  readonly resource?: string;
  readonly records: { readonly ref: ObjectRef; readonly uid: string }[];
  readonly objects: Map<string, InstalledObject>;
}

/** Reads Helm's records and not state, since they also know the CRDs, and what a failed deploy installed. */
export async function findHelmReleases(api: ObjectApi, places: HelmReleases[]): Promise<HelmRelease[]> {
  const releases: HelmRelease[] = [];
  for (const namespace of new Set(places.map((place) => place.namespace))) {
    const options = { metadataOnly: true, labelSelector: "owner=helm" };
    // A credential that may not list them cannot have made any.
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
    const secrets = (await api.list(path, options).catch(ignoring(403))) ?? [];
    await inParallel(recordsByRelease(secrets), async ([name, newestFirst]) => {
      const records = newestFirst.map(({ metadata }) => ({
        ref: { apiVersion: "v1", kind: "Secret", namespace, name: metadata.name },
        uid: metadata.uid,
      }));
      const place = places.find((one) => one.namespace === namespace && one.suffix && name.endsWith(`-${one.suffix}`));
      // A record that cannot be read matters only if its release is one of this stack's.
      const objects = await installedBy(api, records).catch((error: unknown) => {
        if (place) throw error;
      });
      if (objects) releases.push({ name, namespace, resource: place?.resource, records, objects });
    });
  }
  return releases;
}

function recordsByRelease(secrets: LiveObject[]): Map<string, LiveObject[]> {
  const revision = ({ metadata }: LiveObject): number => Number(RECORD_NAME.exec(metadata.name)?.[3] ?? 0);
  const byRelease = new Map<string, LiveObject[]>();
  for (const secret of secrets.toSorted((a, b) => revision(b) - revision(a))) {
    const release = RECORD_NAME.exec(secret.metadata.name)?.[1];
    if (release) append(byRelease, release, secret);
  }
  return byRelease;
}

/** The objects of the last revision that was deployed, and of those that failed since. Another chart gives nothing. */
async function installedBy(
  api: ObjectApi,
  newestFirst: HelmRelease["records"],
): Promise<Map<string, InstalledObject> | undefined> {
  const objects = new Map<string, InstalledObject>();
  for (const { ref } of newestFirst) {
    const secret = await api.get(ref);
    if (!secret) continue;
    const record = decode(secret);
    if (record.chart !== CHART_NAME) return undefined;
    for (const object of record.objects) {
      const newest = objects.get(objectId(object.ref)) ?? object;
      const isDeployed = record.isDeployed && isDeepStrictEqual(newest.body, object.body);
      objects.set(objectId(object.ref), { ...newest, isDeployed });
    }
    if (record.isDeployed) break;
  }
  return objects;
}

function decode(secret: LiveObject): { chart?: string; isDeployed: boolean; objects: InstalledObject[] } {
  try {
    // Helm encodes it once, and the Secret once more.
    const packed = Buffer.from(Buffer.from(at<string>(secret, "data.release") ?? "", "base64").toString(), "base64");
    const release: unknown = JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_RECORD_BYTES }).toString());
    const chart = at<string>(release, "chart.metadata.name");
    const objects = chart === CHART_NAME ? objectsIn(at<string>(release, "manifest") ?? "") : [];
    return { chart, isDeployed: at(release, "info.status") === "deployed", objects };
  } catch {
    const { namespace, name } = secret.metadata;
    throw new Error(`Helm's record ${namespace}/${name} is damaged. Delete that Secret, and deploy again.`);
  }
}

/** That chart wrote each object as one line of JSON, and wrapped some in a list. */
function objectsIn(manifest: string): InstalledObject[] {
  return manifest
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line) as Mapping)
    .flatMap((body) => (body.kind === "List" ? (body.items as Mapping[]) : [body]))
    .map((body) => {
      const [apiVersion, kind, name] = ["apiVersion", "kind", "metadata.name"].map((path) => String(at(body, path)));
      return { ref: { apiVersion, kind, namespace: at<string>(body, "metadata.namespace"), name }, body };
    });
}
