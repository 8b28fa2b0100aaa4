import { Cluster, ClusterProps, ClusterReset, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { Emulator } from "../../lib/emulator";
import { Deployment } from "./deployment";

export const NETWORK = "5a3c1f0e-7b1d-4c55-9a51-0d6f7e2b8c11";
export const SUBNETS = ["0b6e2d4a-1c3f-4e5a-8b7c-9d0e1f2a3b41", "0b6e2d4a-1c3f-4e5a-8b7c-9d0e1f2a3b42"];
export const STREAM = "7f1d9c2e-3a4b-4c5d-8e6f-a1b2c3d4e5f6";

export interface Stage {
  /** Whether every setting that can change in place has its second value. */
  edited?: boolean;
  rotation?: string;
  wipe?: string;
  workerNodesPolicy?: string;
  more?: (cluster: Cluster) => void;
}

export function clusterSettings(edited = false): ClusterProps {
  return {
    name: edited ? "second" : "first",
    region: "GRA11",
    version: edited ? "1.34" : "1.32",
    updatePolicy: edited ? "NEVER_UPDATE" : "MINIMAL_DOWNTIME",
    kubeProxyMode: "ipvs",
    privateNetworkId: NETWORK,
    nodesSubnetId: SUBNETS[0],
    loadBalancersSubnetId: SUBNETS[edited ? 1 : 0],
    privateNetworkConfiguration: {
      defaultVrackGateway: edited ? "10.0.0.2" : "10.0.0.1",
      privateNetworkRoutingAsDefault: true,
    },
    customizationApiserver: { admissionplugins: { disabled: edited ? ["AlwaysPullImages"] : [] } },
    customizationKubeProxy: { ipvs: { minSyncPeriod: "PT0S", scheduler: edited ? "lc" : "rr" } },
  };
}

/** A cluster that uses every write of the API, from its creation through an edit and both resets to its end. */
export function synthFullCluster(
  deployment: Deployment,
  { edited, rotation = "0", wipe = "0", workerNodesPolicy, more }: Stage = {},
) {
  return deployment.synth((stack) => {
    new OvhKubeProvider(stack, "ovh");
    const cluster = new Cluster(stack, "prod", { ...clusterSettings(edited), deletionProtection: false });
    cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: edited ? 3 : 2 });
    cluster.addNodePool("elastic", {
      flavorName: "b3-16",
      autoscale: true,
      desiredNodes: 2,
      maxNodes: 5,
      autoscalingScaleDownUtilizationThreshold: 0.3,
      template: { metadata: { labels: { tier: edited ? "b" : "a" } } },
    });
    cluster.setOidc({
      issuerUrl: "https://issuer.invalid",
      clientId: "kube",
      groupsPrefix: edited ? undefined : "oidc:",
    });
    cluster.setIpRestrictions({ ips: edited ? ["127.0.0.1", "198.51.100.0/24"] : ["127.0.0.1"] });
    cluster.addLogSubscription("audit", { streamId: STREAM });
    new KubeconfigReset(stack, "rotate", { cluster, triggers: { rotation } });
    new ClusterReset(stack, "wipe", { cluster, triggers: { wipe }, workerNodesPolicy });
    more?.(cluster);
  });
}

/** Checks that OVH has exactly what the edited stack declares, and that state names those very objects. */
export async function expectEditedCluster(emulator: Emulator, deployment: Deployment) {
  const { id } = deployment.attributes("ovhkube_cluster.prod");
  const get = (path: string) => emulator.request<any>("GET", `/kube/${id}${path}`);
  expect(await emulator.request("GET", "/kube")).toEqual([id]);
  expect(await get("")).toMatchObject({
    name: "second",
    status: "READY",
    version: expect.stringMatching(/^1\.34\./),
    updatePolicy: "NEVER_UPDATE",
    privateNetworkId: NETWORK,
    nodesSubnetId: SUBNETS[0],
    loadBalancersSubnetId: SUBNETS[1],
    privateNetworkConfiguration: { defaultVrackGateway: "10.0.0.2" },
    customization: {
      apiServer: { admissionPlugins: { disabled: ["AlwaysPullImages"] } },
      kubeProxy: { ipvs: { scheduler: "lc" } },
    },
  });

  const pools = (await get("/nodepool")).sort((a: any, b: any) => a.name.localeCompare(b.name));
  expect(pools).toMatchObject([
    { name: "elastic", currentNodes: 2, template: { metadata: { labels: { tier: "b" } } } },
    { name: "workers", currentNodes: 3 },
  ]);
  const subscriptions = await get("/log/subscription");
  expect(subscriptions).toHaveLength(1);
  for (const kept of [...pools.map((pool: any) => pool.id), ...subscriptions])
    expect(deployment.stateText()).toContain(kept);
  expect(await get("/ipRestrictions")).toHaveLength(2);
  const oidc = await get("/openIdConnect");
  expect([oidc.clientId, oidc.groupsPrefix || null]).toEqual(["kube", null]);
}

/** How many calls to a route OVH carried out, whatever it answered. */
export function timesDone(emulator: Emulator, route: string) {
  return emulator.calls.filter((call) => call.route === route && call.tookEffect).length;
}
