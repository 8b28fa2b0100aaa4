import type { KubeObject, Rule, Subject } from "../model";

// No API server of these releases could be recorded, so this follows the bootstrap policy in Kubernetes' source.
// Delete a release from here once scripts/record-defaults.ts has recorded it.

interface Release {
  readonly minor: number;
  /** By role. */
  readonly gained: Record<string, Rule[]>;
  /** By role, the resource that it no longer names. */
  readonly lost: Record<string, string>;
  readonly added: KubeObject[];
}

const READ = "get list watch";
const [RESOURCE, CERTIFICATES, CONTROLLER] = ["resource.k8s.io", "certificates.k8s.io", "system:controller:"];

function rule(verbs: string, group: string, ...resources: string[]): Rule {
  return { verbs: verbs.split(" "), apiGroups: [group], resources };
}

function boundRole(name: string, subject: Subject, rules: Rule[]): KubeObject[] {
  const metadata = { name, labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } };
  return [
    { kind: "ClusterRole", metadata, rules },
    { kind: "ClusterRoleBinding", metadata, roleRef: { kind: "ClusterRole", name }, subjects: [subject] },
  ];
}

function controller(name: string, rules: Rule[]): KubeObject[] {
  return boundRole(CONTROLLER + name, { kind: "ServiceAccount", namespace: "kube-system", name }, rules);
}

const events = ["", "events.k8s.io"].map((group) => rule("create patch update", group, "events"));
const bindClaims = rule("patch update", RESOURCE, "resourceclaims/binding");

export const LATER_RELEASES: Release[] = [
  {
    minor: 35,
    gained: {
      "system:aggregate-to-edit": [rule("create delete deletecollection patch update", "events.k8s.io", "events")],
      "system:aggregate-to-view": [rule(READ, "events.k8s.io", "events")],
      "system:node": [events[1]],
    },
    lost: {
      "system::leader-locking-kube-controller-manager": "configmaps",
      "system::leader-locking-kube-scheduler": "configmaps",
    },
    added: [],
  },
  {
    minor: 36,
    gained: {
      "system:kube-scheduler": [rule("create delete", RESOURCE, "resourceclaims"), bindClaims],
      "system:monitoring": [{ verbs: ["get"], nonResourceURLs: ["/flagz", "/statusz"] }],
      [`${CONTROLLER}pvc-protection-controller`]: [rule("update", "", "persistentvolumeclaims/status")],
      [`${CONTROLLER}resource-claim-controller`]: [bindClaims],
    },
    lost: { [`${CONTROLLER}expand-controller`]: "services", [`${CONTROLLER}persistent-volume-binder`]: "services" },
    added: controller("device-taint-eviction-controller", [
      rule(`${READ} delete`, "", "pods"),
      rule("patch update", "", "pods/status"),
      rule(READ, RESOURCE, "resourceclaims", "resourceslices", "deviceclasses"),
      ...events,
    ]),
  },
  {
    minor: 37,
    gained: {
      "system:kube-scheduler": [rule(READ, RESOURCE, "devicetaintrules")],
      "system:node": [
        rule(READ, CERTIFICATES, "clustertrustbundles"),
        rule(`${READ} create`, CERTIFICATES, "podcertificaterequests"),
      ],
      [`${CONTROLLER}device-taint-eviction-controller`]: [
        rule(READ, RESOURCE, "devicetaintrules"),
        rule("patch update", RESOURCE, "devicetaintrules/status"),
      ],
      [`${CONTROLLER}node-controller`]: [rule(READ, "coordination.k8s.io", "leases")],
    },
    lost: {},
    added: [
      ...boundRole("system:cluster-trust-bundle-discovery", { kind: "Group", name: "system:serviceaccounts" }, [
        rule(READ, CERTIFICATES, "clustertrustbundles"),
      ]),
      ...controller("kube-apiserver-serving-clustertrustbundle-publisher", [
        { ...rule("attest", CERTIFICATES, "signers"), resourceNames: ["kubernetes.io/kube-apiserver-serving"] },
        rule("create delete list update watch", CERTIFICATES, "clustertrustbundles"),
        ...events,
      ]),
      ...controller("podcertificaterequestcleaner", [rule(`${READ} delete`, CERTIFICATES, "podcertificaterequests")]),
      ...controller("storage-version-migrator-controller", [
        rule("list patch", "*", "*"),
        rule("get", "apiextensions.k8s.io", "customresourcedefinitions"),
        rule("patch", "apiextensions.k8s.io", "customresourcedefinitions/status"),
        rule("update", "storagemigration.k8s.io", "storageversionmigrations/status"),
      ]),
    ],
  },
];

/** A release's default objects, from those of the one before. */
export function upgraded(objects: KubeObject[], { gained, lost, added }: Release): KubeObject[] {
  const changed = objects.map((object) => {
    const { name } = object.metadata;
    if (!object.rules || !(gained[name] || lost[name])) return object;
    const kept = (object.rules as Rule[])
      .map((old) => ({ ...old, resources: old.resources?.filter((resource) => resource !== lost[name]) }))
      .filter(({ resources }) => resources?.length !== 0);
    return { ...object, rules: [...kept, ...(gained[name] ?? [])] };
  });
  return [...changed, ...added];
}
