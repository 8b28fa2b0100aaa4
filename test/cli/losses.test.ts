import { findLosses } from "../../lib/operations/reset/losses";

const [SETUP, LATER] = ["2030-01-01T00:00:00Z", "2030-02-01T00:00:00Z"];
const object = (id: string, more = {}, spec = {}) => {
  const [name, namespace] = id.split("/").reverse();
  return { metadata: { name, namespace, uid: id, creationTimestamp: LATER, ...more }, spec };
};
const release = (name: string) => ({
  annotations: { "meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": "shop" },
});
const applied = (kind: string, name: string, namespace?: string) =>
  JSON.stringify({ kind, metadata: { name, namespace } });
const cluster = {
  Namespace: [
    object("kube-system", { creationTimestamp: SETUP }),
    object("default"),
    object("shop"),
    object("scratch"),
  ],
  ConfigMap: [
    object("kube-system/add-on", { creationTimestamp: SETUP }),
    object("kube-system/by-hand"),
    object("shop/declared"),
    object("shop/notes"),
    object("shop/applied", release("before-the-upgrade")),
    object("default/applied"),
    object("shop/kube-root-ca.crt"),
    object("shop/owned", { ownerReferences: [{}] }),
    ...["app", "stray", "stray"].map((name, index) => object(`shop/${index}`, release(name))),
  ],
  Service: [object("shop/front", release("app"), { type: "LoadBalancer" })],
  PersistentVolume: [object("pv", {}, { capacity: { storage: "2Ti" }, claimRef: { namespace: "shop", name: "db" } })],
  PersistentVolumeClaim: ["1Ti", "900Mi", "100G"].map((storage, index) =>
    object(`shop/${["db", "small", "middle"][index]}`, {}, { resources: { requests: { storage } } }),
  ),
  Secret: [object("kube-system/registry"), object("shop/login")],
  ClusterRole: [object("added-by-an-upgrade"), object("applied")],
  ClusterRoleBinding: [object("system:controller:job-controller", { creationTimestamp: SETUP })],
  ServiceAccount: [object("kube-system/job-controller"), object("kube-system/add-on"), object("shop/add-on")],
  CiliumIdentity: [object("4711")],
  Role: undefined,
};

test("a wipe's losses: every volume, the largest first, and whatever no stack or add-on accounts for", async () => {
  const resources = Object.keys(cluster).map((kind) => ({ kind, name: `${kind.toLowerCase()}s`, verbs: ["list"] }));
  const client: any = {
    get: async () => ({ groups: [], resources }),
    list: async (path: string) =>
      cluster[resources.find(({ name }) => path === `/api/v1/${name}`)!.kind] ?? Promise.reject(new Error("403")),
  };
  const declared: any = [
    { type: "helm_release", attributes: { name: "app", namespace: "shop", create_namespace: true } },
    { type: "kubernetes_config_map_v1", attributes: { metadata: [{ uid: "shop/declared" }] } },
    {
      type: "ovhkube_manifests",
      attributes: {
        objects: {
          inShop: applied("ConfigMap", "applied", "shop"),
          inDefault: applied("ConfigMap", "applied"),
          clusterWide: applied("ClusterRole", "applied", "ignored"),
        },
        secrets: { login: applied("Secret", "login", "shop") },
      },
    },
  ];

  expect(await findLosses(client, declared)).toEqual({
    volumes: [
      { name: "shop/db", size: "2Ti" },
      { name: "shop/middle", size: "100G" },
      { name: "shop/small", size: "900Mi" },
    ],
    loadBalancers: ["shop/front"],
    undeclared: [
      "Namespace scratch",
      "Helm release shop/stray",
      "Secret kube-system/registry",
      "ConfigMap shop/notes",
      "ServiceAccount shop/add-on",
      "ClusterRole added-by-an-upgrade",
      "ConfigMap kube-system/by-hand",
    ],
    unread: ["/api/v1/roles"],
  });
});
