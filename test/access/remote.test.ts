import {
  ArgoCdClusterSecret,
  ClusterApiKubeconfigSecret,
  IstioRemoteSecret,
  LinkerdRemoteSecret,
} from "../../lib/access";
import { addresses, refusal, synthesize, warningsOf } from "../support/synthesis";
import { offlineConnection } from "../support/offline";

function twoClusters(host?: string) {
  const { stack, connection } = offlineConnection(undefined, "a", host);
  return { stack, props: { connection, consumer: offlineConnection(stack, "b").connection, clusterName: "a" } };
}

test("Terraform addresses stay as released", () => {
  const { stack, props } = twoClusters();
  const istio = new IstioRemoteSecret(stack, "istio", props);
  new LinkerdRemoteSecret(stack, "linkerd", props);
  new ArgoCdClusterSecret(stack, "argo", props);
  new ClusterApiKubeconfigSecret(stack, "capi", props);
  expect(istio.address).toBe("kubernetes_service_account_v1.istio");
  expect(addresses(stack).filter((address) => address.startsWith("kubernetes_"))).toEqual([
    "kubernetes_cluster_role_binding_v1.argo_rules-binding_49F24A6F",
    "kubernetes_cluster_role_binding_v1.capi_role-binding_7256B93A",
    "kubernetes_cluster_role_binding_v1.istio_rules-binding_CAE9271D",
    "kubernetes_cluster_role_binding_v1.linkerd_rules-binding_1655E292",
    "kubernetes_cluster_role_v1.argo_rules_ECAEEE6C",
    "kubernetes_cluster_role_v1.istio_rules_1EC0A9BA",
    "kubernetes_cluster_role_v1.linkerd_rules_F683663A",
    "kubernetes_secret_v1.argo",
    "kubernetes_secret_v1.argo_secret_BAA9DA44",
    "kubernetes_secret_v1.capi",
    "kubernetes_secret_v1.capi_secret_CB2108C1",
    "kubernetes_secret_v1.istio",
    "kubernetes_secret_v1.istio_secret_74F28EFE",
    "kubernetes_secret_v1.linkerd",
    "kubernetes_secret_v1.linkerd_destination-secret_E1C62022",
    "kubernetes_secret_v1.linkerd_secret_3A3C9110",
    "kubernetes_service_account_v1.argo",
    "kubernetes_service_account_v1.capi",
    "kubernetes_service_account_v1.istio",
    "kubernetes_service_account_v1.linkerd",
  ]);
});

test.each(["https://127.0.0.1:6443", "https://localhost", "https://[::1]:6443", "https://0.0.0.0:6443"])(
  "%s gets a warning, until `server` names an address that pods can reach",
  (host) => {
    const { stack, props } = twoClusters(host);
    expect(warningsOf(new IstioRemoteSecret(stack, "direct", props))).toEqual([
      expect.stringContaining(`${host} is a loopback address`),
    ]);
    expect(warningsOf(new ArgoCdClusterSecret(stack, "routed", { ...props, server: "https://10.0.0.5:6443" }))).toEqual(
      [],
    );
  },
);

test("the connection's proxy is kept, unless it is on loopback, and can be overridden", () => {
  const proxies = (proxyUrl: string, options = {}) => {
    const { stack, props } = twoClusters();
    Object.assign(props.connection, { proxyUrl });
    new ArgoCdClusterSecret(stack, "argo", { ...props, ...options });
    const { locals } = synthesize(stack);
    const [config, kubeconfig] = ["bearerToken", "clusters"].map((key) =>
      Object.values<any>(locals).find((it) => it[key]),
    );
    expect(kubeconfig.clusters[0].cluster["proxy-url"]).toBe(config.proxyUrl);
    return config.proxyUrl;
  };
  expect(proxies("http://proxy.invalid:3128")).toBe("http://proxy.invalid:3128");
  expect(proxies("socks5://localhost:1080")).toBeUndefined();
  expect(proxies("http://proxy.invalid", { proxyUrl: "socks5://other.invalid" })).toBe("socks5://other.invalid");
  expect(proxies("http://proxy.invalid", { proxyUrl: "" })).toBeUndefined();
  expect(proxies("http://proxy.invalid", { server: "https://10.0.0.5" })).toBeUndefined();
});

test.each([
  [undefined, [expect.stringContaining("keeps its old token until it restarts")]],
  ["controller-a", []],
  ["", []],
])("Linkerd with the mirrorDeployment %j", (mirrorDeployment, warnings) => {
  const { stack, props } = twoClusters();
  expect(warningsOf(new LinkerdRemoteSecret(stack, "linkerd", { ...props, mirrorDeployment }))).toEqual(warnings);
  expect("kubernetes_annotations" in synthesize(stack).resource).toBe(Boolean(mirrorDeployment));
});

test("Linkerd in a single namespace gets one Secret that serves both readers", () => {
  const { stack, props } = twoClusters();
  const linkerd = new LinkerdRemoteSecret(stack, "linkerd", { ...props, namespace: "linkerd" });
  expect(linkerd.secret).toBe(linkerd.destinationSecret);
});

test("Argo CD with cluster resources gets rights in the whole cluster", () => {
  const { stack, props } = twoClusters();
  const { secret } = new ArgoCdClusterSecret(stack, "argo", {
    ...props,
    managedNamespaces: ["a", "b"],
    clusterResources: true,
  });
  const { resource } = synthesize(stack);
  expect(resource.kubernetes_secret_v1[secret.friendlyUniqueId].data).toMatchObject({
    namespaces: "a,b",
    clusterResources: "true",
  });
  expect(Object.keys(resource.kubernetes_cluster_role_binding_v1)).toHaveLength(1);
});

test.each([
  [
    IstioRemoteSecret,
    { server: "10.0.0.5:6443" },
    'server must be a URL that starts with https://, but is "10.0.0.5:6443"',
  ],
  [IstioRemoteSecret, { clusterName: "eu.prod" }, 'clusterName is "eu.prod": use up to 63'],
  [IstioRemoteSecret, { consumer: undefined }, "consumer must come from"],
  [LinkerdRemoteSecret, { controlPlaneNamespace: "Linkerd" }, 'controlPlaneNamespace is "Linkerd": use up to 63'],
  [ArgoCdClusterSecret, { clusterResources: true }, "Argo CD ignores clusterResources without managedNamespaces"],
  [ArgoCdClusterSecret, { managedNamespaces: [] }, "namespaces must be a plain array with at least one item"],
  [ArgoCdClusterSecret, { managedNamespaces: ["a,b"] }, 'namespace is "a,b": use up to 63'],
  [ArgoCdClusterSecret, { managedNamespaces: ["a,b"], clusterResources: true }, 'namespace is "a,b": use up to 63'],
  [ArgoCdClusterSecret, { shard: 1.5 }, "shard is 1.5: give a whole number"],
  [ClusterApiKubeconfigSecret, { namespace: "" }, 'namespace is "": use up to 63'],
])("bad input is refused with the construct's path, case %#", (Tool: any, bad, message) => {
  const { stack, props } = twoClusters();
  expect(refusal(() => new Tool(stack, "link", { ...props, ...bad }))).toContain(`main/link: ${message}`);
});

test("two clusters cannot share a name in one consumer", () => {
  const { stack, props } = twoClusters();
  new IstioRemoteSecret(stack, "first", props);
  expect(() => new IstioRemoteSecret(stack, "second", props)).toThrow(
    /main\/second: main\/first already makes .*istio-remote-secret-a.*`clusterName`/,
  );
});
