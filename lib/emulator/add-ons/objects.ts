import type { AddOn } from "./catalogue";

/** An object, and the path of the collection that it belongs in. */
export interface PlacedObject {
  readonly collection: string;
  readonly object: { readonly metadata: { readonly name: string } } & Record<string, unknown>;
}

const namespace = "kube-system";
const core = `/api/v1/namespaces/${namespace}`;
const rbacGroup = "rbac.authorization.k8s.io";
const rbac = `/apis/${rbacGroup}/v1`;

function placed(collection: string, name: string, content: object = {}): PlacedObject {
  return { collection, object: { metadata: { name }, ...content } };
}

function definitionsOf({ defines = [] }: AddOn): PlacedObject[] {
  return defines.map(({ apiVersion, kind, plural }) => {
    const [group, version] = apiVersion.split("/");
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    const versions = [{ name: version, served: true, storage: true, schema }];
    return placed("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", `${plural}.${group}`, {
      spec: { group, scope: "Cluster", names: { kind, plural }, versions },
    });
  });
}

function rightsOf({ name, rules, defines, delegatesAuthentication }: AddOn, release: number): PlacedObject[] {
  if (!rules) return [];
  const grant = (kind: string, role: string): object => ({
    roleRef: { apiGroup: rbacGroup, kind, name: role },
    subjects: [{ kind: "ServiceAccount", name, namespace }],
  });
  // A real upgrade can change rights as well as images, so the network plugin's first upgrade adds one.
  const gainsRight = release > 1 && defines !== undefined;
  const gained = gainsRight ? [{ apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["get"] }] : [];
  const own = [
    placed(`${rbac}/clusterroles`, name, { rules: [...rules, ...gained] }),
    placed(`${rbac}/clusterrolebindings`, name, grant("ClusterRole", name)),
  ];
  if (!delegatesAuthentication) return own;
  return [
    ...own,
    placed(
      `${rbac}/clusterrolebindings`,
      `${name}:system:auth-delegator`,
      grant("ClusterRole", "system:auth-delegator"),
    ),
    placed(
      `${rbac}/namespaces/${namespace}/rolebindings`,
      `${name}-auth-reader`,
      grant("Role", "extension-apiserver-authentication-reader"),
    ),
  ];
}

function workloadOf(addOn: AddOn, release: number): PlacedObject {
  const { name, kind, containers = [name], hostNetwork, hostPaths = [] } = addOn;
  const labels = { "k8s-app": name };
  const pod = {
    serviceAccountName: name,
    hostNetwork,
    priorityClassName: kind === "DaemonSet" ? "system-node-critical" : "system-cluster-critical",
    tolerations: [kind === "DaemonSet" ? { operator: "Exists" } : { key: "CriticalAddonsOnly", operator: "Exists" }],
    volumes: hostPaths.map((path, index) => ({ name: `host-${index}`, hostPath: { path } })),
    containers: containers.map((container) => ({
      name: container,
      image: `registry.ovh.invalid/${container}:v${release}`,
      securityContext: { privileged: hostPaths.length > 0 },
      volumeMounts: hostPaths.map((mountPath, index) => ({ name: `host-${index}`, mountPath })),
    })),
  };
  return placed(`/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s`, name, {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
}

function servicesOf({ name, service }: AddOn): PlacedObject[] {
  if (!service) return [];
  const spec = { selector: { "k8s-app": name }, ports: [{ port: service.port }] };
  return [placed(`${core}/services`, service.name, { spec })];
}

/** The objects of one release of an add-on, in an order in which they can be created. The first release is 1. */
export function objectsOf(addOn: AddOn, release: number): PlacedObject[] {
  return [
    ...definitionsOf(addOn),
    placed(`${core}/serviceaccounts`, addOn.name),
    ...rightsOf(addOn, release),
    workloadOf(addOn, release),
    ...servicesOf(addOn),
  ];
}
