import { Semaphore } from "async-mutex";
import type { KubeClient } from "../../kube/client";
import { type ApiResource, discover } from "../../kube/discovery";
import type { Values } from "../project/plan";
import type { Instance } from "../project/state";

const CALLS_AT_ONCE = 8;
/** OVH installs its add-ons while it sets the cluster up, and does so again after a wipe. */
const SETUP_MS = 15 * 60_000;
const SYSTEM_NAMESPACES = ["kube-system", "kube-public", "kube-node-lease"];
/** Kinds that the cluster makes by itself, or that are shown as volumes. */
const DERIVED_KINDS = new Set(
  `APIService CSINode CertificateSigningRequest ComponentStatus EndpointSlice Endpoints Event IPAddress Lease Node
   NodeMetrics NodePool PersistentVolume PersistentVolumeClaim PodMetrics VolumeAttachment`.split(/\s+/),
);
const AUTOMATIC = ["Namespace/default", "ServiceAccount/default", "ConfigMap/kube-root-ca.crt", "Service/kubernetes"];
const UNITS = ["", "K", "M", "G", "T", "P"];

export interface LiveObject {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly creationTimestamp: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
    readonly ownerReferences?: object[];
  };
}

interface Volume extends LiveObject {
  readonly spec: {
    readonly capacity?: { readonly storage?: string };
    readonly resources?: { readonly requests?: { readonly storage?: string } };
    readonly claimRef?: { readonly namespace: string; readonly name: string };
  };
}

/** What is in a cluster and will not come back after a wipe. */
export interface Losses {
  /** The largest first. Even a declared volume comes back empty. */
  readonly volumes: { readonly name: string; readonly size: string }[];
  /** Even a declared one comes back with another address. */
  readonly loadBalancers: string[];
  /** What no stack declares, such as `ConfigMap shop/notes`. */
  readonly undeclared: string[];
  /** The lists that could not be read. */
  readonly unread: string[];
}

/** `declared` is what the project's stacks hold in this cluster. */
export async function findLosses(client: KubeClient, declared: Instance[]): Promise<Losses> {
  const { resources, failures } = await discover(client);
  const unread = failures.map(({ apiVersion }) => apiVersion);
  const semaphore = new Semaphore(CALLS_AT_ONCE);
  const list = <T>(path: string, metadataOnly = false): Promise<T[]> =>
    semaphore.runExclusive(() => client.list<T>(path, { metadataOnly }).catch(() => (unread.push(path), [])));

  const listed = resources.filter(({ kind, verbs }) => verbs.includes("list") && !DERIVED_KINDS.has(kind));
  const [volumes, claims, services, ...lists] = await Promise.all([
    list<Volume>("/api/v1/persistentvolumes"),
    list<Volume>("/api/v1/persistentvolumeclaims"),
    list<LiveObject & { spec: { type?: string } }>("/api/v1/services"),
    ...listed.map(async (resource) => ({ resource, objects: await list<LiveObject>(resource.path, true) })),
  ]);
  return {
    volumes: volumesOf(volumes, claims),
    loadBalancers: services.filter(({ spec }) => spec.type === "LoadBalancer").map(nameOf),
    undeclared: undeclaredOf(lists, declared),
    unread,
  };
}

function volumesOf(volumes: Volume[], claims: Volume[]): Losses["volumes"] {
  const sizes = new Map(claims.map((claim) => [nameOf(claim), claim.spec.resources?.requests?.storage]));
  for (const { metadata, spec } of volumes) {
    sizes.set(
      spec.claimRef ? `${spec.claimRef.namespace}/${spec.claimRef.name}` : metadata.name,
      spec.capacity?.storage,
    );
  }
  return [...sizes].map(([name, size = "?"]) => ({ name, size })).sort((a, b) => bytesOf(b.size) - bytesOf(a.size));
}

function bytesOf(quantity: string): number {
  const [, amount = "0", unit = "", binary] = /^([\d.e]+)([kKMGTP]?)(i?)$/.exec(quantity) ?? [];
  return Number(amount) * (binary ? 1_024 : 1_000) ** UNITS.indexOf(unit.toUpperCase());
}

function undeclaredOf(lists: { resource: ApiResource; objects: LiveObject[] }[], declared: Instance[]): string[] {
  const known = new Set(declared.flatMap(identitiesOf));
  const all = lists.flatMap(({ resource: { kind }, objects }) => objects.map((object) => ({ kind, object })));
  const system = all.find(({ kind, object }) => kind === "Namespace" && object.metadata.name === "kube-system");
  const setupEnd = Date.parse(system?.object.metadata.creationTimestamp ?? "") + SETUP_MS;

  const lost = all.flatMap(({ kind, object }) => {
    const { name, namespace, uid, creationTimestamp, labels = {}, ownerReferences = [] } = object.metadata;
    const home = kind === "Namespace" ? name : namespace;
    const isFromSetup = (!home || SYSTEM_NAMESPACES.includes(home)) && Date.parse(creationTimestamp) < setupEnd;
    const isAutomatic = AUTOMATIC.includes(`${kind}/${name}`) || "kubernetes.io/bootstrapping" in labels;
    const isHook = object.metadata.annotations?.["helm.sh/hook"] !== undefined;
    if (ownerReferences.length > 0 || isFromSetup || isAutomatic || isHook || known.has(uid)) return [];
    const release = releaseOf(object);
    const title = release ? `Helm release ${release}` : `${kind} ${nameOf(object)}`;
    return known.has(title) ? [] : [title];
  });
  const rank = (title: string): number => ["Helm", "Namespace"].indexOf(title.split(" ")[0]);
  return [...new Set(lost)].sort((a, b) => rank(b) - rank(a) || a.localeCompare(b));
}

/** Helm marks what it installs with annotations, and its own records with labels. */
function releaseOf({ metadata: { namespace, labels = {}, annotations = {} } }: LiveObject): string | undefined {
  if (labels.owner === "helm") return `${namespace}/${labels.name}`;
  const name = annotations["meta.helm.sh/release-name"];
  return name && `${annotations["meta.helm.sh/release-namespace"]}/${name}`;
}

/** The UID or the title by which a resource in state knows its object. */
function identitiesOf({ type, attributes }: Instance): unknown[] {
  const { name, namespace, create_namespace, metadata, uid, manifest } = attributes;
  if (type === "helm_release")
    return [`Helm release ${namespace}/${name}`, create_namespace && `Namespace ${namespace}`];
  const object = (manifest as { value?: LiveObject & { kind: string } } | undefined)?.value;
  return [
    object?.metadata ? `${object.kind} ${nameOf(object)}` : ((metadata as Values[] | undefined)?.[0]?.uid ?? uid),
  ];
}

function nameOf({ metadata: { namespace, name } }: LiveObject): string {
  return namespace ? `${namespace}/${name}` : name;
}
