import { TerraformOutput } from "cdktf";
import { Construct } from "constructs";
import {
  Cluster,
  ClusterProps,
  ClusterReset,
  ClusterResetProps,
  KubeconfigReset,
  KubeconfigResetProps,
  NodePoolOptions,
  OvhKubeProvider,
} from "../../lib";
import { Cloud } from "./cloud";
import { addWorkload, inspectWorkload } from "./workload";

export interface Settings {
  cluster: Partial<ClusterProps>;
  pool: Partial<NodePoolOptions>;
  /** The resets, by construct id. */
  rotations: Record<string, Partial<KubeconfigResetProps>>;
  wipes: Record<string, Partial<ClusterResetProps>>;
  greeting: string;
  workload: boolean;
  outputKubeconfig: boolean;
  more: (cluster: Cluster) => void;
  /** Makes the construct that holds everything. */
  holder: (stack: Construct) => Construct;
}

/** The README's stack, which a test edits step by step as a user would. */
export function mainStack(cloud: Cloud, initial: Partial<Settings> = {}) {
  const settings: Settings = {
    cluster: {},
    pool: {},
    rotations: { rotate: {} },
    wipes: { wipe: {} },
    greeting: "hello",
    workload: true,
    outputKubeconfig: false,
    more: () => {},
    holder: (stack) => stack,
    ...initial,
  };
  const kubeId = (): string => cloud.deployment.attributes("ovhkube_cluster.prod").id;

  function edit(changes: Partial<Settings> = {}) {
    Object.assign(settings, changes, {
      cluster: { ...settings.cluster, ...changes.cluster },
      pool: { ...settings.pool, ...changes.pool },
    });
    return cloud.deployment.synth((stack) => {
      const scope = settings.holder(stack);
      new OvhKubeProvider(scope, "ovh");
      const cluster = new Cluster(scope, "prod", { region: "GRA11", deletionProtection: false, ...settings.cluster });
      cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: 2, ...settings.pool });
      // Before the resets, since the order of declaration must not matter.
      if (settings.workload) addWorkload(scope, cluster.connect(), settings.greeting);
      if (settings.outputKubeconfig) new TerraformOutput(scope, "kubeconfig", { value: cluster.kubeconfig.raw });
      for (const [id, props] of Object.entries(settings.rotations))
        new KubeconfigReset(scope, id, { cluster, ...props });
      for (const [id, props] of Object.entries(settings.wipes)) new ClusterReset(scope, id, { cluster, ...props });
      settings.more(cluster);
    });
  }

  return {
    edit,
    kubeId,
    kubeconfig: () => cloud.emulator.kubeconfig(kubeId()),
    workload: async () => inspectWorkload(await cloud.emulator.kubeconfig(kubeId())),
    /** Reads OVH's API below the cluster. */
    get: (path = "") => cloud.emulator.request<any>("GET", `/kube/${kubeId()}${path}`),
  };
}
