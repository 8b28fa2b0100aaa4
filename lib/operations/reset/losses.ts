import { Semaphore } from "async-mutex";
import type { KubeClient } from "../../kube/client";
import { type ApiResource, discover } from "../../kube/discovery";
import { declaredObjects, MANIFESTS_TYPE } from "../../kube/manifests-state";
import type { Values } from "../project/plan";
import type { Instance } from "../project/state";

const LISTS_AT_ONCE = 8;
/** OVH installs its add-ons while it sets the cluster up, and does so again after a wipe. */
const SETUP_MS = 15 * 60_000;
const SYSTEM_NAMESPACES = ["kube-system", "kube-public", "kube-node-lease"];
/** Kinds that the cluster makes by itself, or that are shown as volumes. */
const DERIVED_KINDS = new Set(
  `APIService CSINode CertificateSigningRequest ComponentStatus EndpointSlice Endpoints Event IPAddress Lease Node
   NodeMetrics NodePool PersistentVolume PersistentVolumeClaim PodMetrics VolumeAttachment`.split(/\s+/),
);
/** The records that OVH's network plugins keep of pods and nodes. The user's policies are of other kinds. */
const NETWORK_PLUGIN_KINDS = new Set(
  `BlockAffinity CiliumEndpoint CiliumEndpointSlice CiliumIdentity CiliumNode ClusterInformation IPAMBlock IPAMHandle
   KubeControllersConfiguration`.split(/\s+/),
);
const AUTOMATIC = [
  ...["default", ...SYSTEM_NAMESPACES].map((name) => `Namespace/${name}`),
  "ServiceAccount/default",
  "ConfigMap/kube-root-ca.crt",
  "Service/kubernetes",
];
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
  /** What no stack declares, such as `ConfigMap shop/notes`. What is surely the user's comes first. */
  readonly undeclared: string[];
  /** The lists that could not be read. */
  readonly unread: string[];
}

/** `declared` is what the project's stacks hold in this cluster. */
export async function findLosses(client: KubeClient, declared: Instance[]): Promise<Losses> {
  const { resources, failures } = await discover(client);
  const unread = failures.map(({ apiVersion }) => apiVersion);
  const semaphore = new Semaphore(LISTS_AT_ONCE);
  const list = <T>(path: string, metadataOnly = false): Promise<T[]> =>
    semaphore.runExclusive(() => client.list<T>(path, { metadataOnly }).catch(() => (unread.push(path), [])));

  const isDerived = (kind: string): boolean => DERIVED_KINDS.has(kind) || NETWORK_PLUGIN_KINDS.has(kind);
  const listed = resources.filter(({ kind, verbs }) => verbs.includes("list") && !isDerived(kind));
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
  const isFromSetup = ({ kind, object: { metadata } }: (typeof all)[number]): boolean => {
    const home = kind === "Namespace" ? metadata.name : metadata.namespace;
    return (!home || SYSTEM_NAMESPACES.includes(home)) && Date.parse(metadata.creationTimestamp) < setupEnd;
  };
  // A lockout makes every account again. The system's are named as their workload or binding, such as `system:coredns`.
  const setupNames = new Set(all.filter(isFromSetup).map(({ object }) => object.metadata.name.split(":").at(-1)));

  const lost = all.flatMap(({ kind, object }) => {
    const { name, namespace, uid, labels = {}, ownerReferences = [] } = object.metadata;
    const isSystemAccount = kind === "ServiceAccount" && namespace === "kube-system" && setupNames.has(name);
    const isAutomatic = AUTOMATIC.includes(`${kind}/${name}`) || "kubernetes.io/bootstrapping" in labels;
    const isHook = object.metadata.annotations?.["helm.sh/hook"] !== undefined;
    const ownTitle = `${kind} ${nameOf(object)}`;
    const isDeclared = known.has(uid) || known.has(ownTitle);
    const comesWithCluster = isFromSetup({ kind, object }) || isSystemAccount || isAutomatic;
    if (ownerReferences.length > 0 || comesWithCluster || isHook || isDeclared) return [];
    const release = releaseOf(object);
    const title = release ? `Helm release ${release}` : ownTitle;
    return known.has(title) ? [] : [{ title, rank: rankOf(release ? "Helm release" : kind, namespace) }];
  });
  lost.sort((a, b) => a.rank - b.rank || a.title.localeCompare(b.title));
  return [...new Set(lost.map(({ title }) => title))];
}

/**
 * A summary shows only the first few. An upgrade of OVH's add-ons makes objects in the system's namespaces and outside
 * any namespace. Those cannot be told from the user's, so they stay in the list, but come last.
 */
function rankOf(kind: string, namespace: string | undefined): number {
  const first = ["Namespace", "Helm release", "Secret"];
  if (first.includes(kind)) return first.indexOf(kind);
  const mayBeAddOn = !namespace || SYSTEM_NAMESPACES.includes(namespace);
  return first.length + (mayBeAddOn ? 1 : 0);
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
  if (type === MANIFESTS_TYPE) {
    // The second title is for a cluster-scoped object, whose namespace the server ignores.
    return declaredObjects(attributes).flatMap(({ kind, metadata }) => [
      `${kind} ${metadata.namespace ?? "default"}/${metadata.name}`,
      `${kind} ${metadata.name}`,
    ]);
  }
  const object = (manifest as { value?: LiveObject & { kind: string } } | undefined)?.value;
  return [
    object?.metadata ? `${object.kind} ${nameOf(object)}` : ((metadata as Values[] | undefined)?.[0]?.uid ?? uid),
  ];
}

function nameOf({ metadata: { namespace, name } }: LiveObject): string {
  return namespace ? `${namespace}/${name}` : name;
}
