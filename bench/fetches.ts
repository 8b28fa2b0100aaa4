import { join } from "node:path";
import { DataHelmTemplate } from "@cdktf/provider-helm/lib/data-helm-template";
import { DataKubernetesNamespaceV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-namespace-v1";
import { TerraformOutput, TerraformResource, type TerraformStack } from "cdktf";
import { Cluster, KubeconfigReset, OvhKubeProvider } from "../lib";
import { startEmulator } from "../lib/emulator";
import { Deployment } from "../test/support/deployment";
import type { Row } from "./support/row";

const CHART = join(__dirname, "../examples/rotate/chart");

/** For each phase, how often each cluster's kubeconfig was fetched. */
export type Fetches = Record<"creation" | "plan" | "apply" | "rotationPlan" | "rotationApply", number[]>;

/** Four things need each kubeconfig: the connection, the Kubernetes and Helm providers, and an output. */
function declare(stack: TerraformStack, clusterIds: string[], release: string, trigger: string): void {
  new OvhKubeProvider(stack, "ovh");
  for (const id of clusterIds) {
    const cluster = new Cluster(stack, id, { region: "GRA11" });
    new KubeconfigReset(stack, `${id}-rotate`, { cluster, triggers: { trigger } });
    const { kubernetes, helm } = cluster.connect();
    // Reads that wait for a change, so that both providers also work in the apply phase.
    const change = new TerraformResource(stack, `${id}-change`, { terraformResourceType: "terraform_data" });
    change.addOverride("input", release);
    const dependsOn = [change];
    const metadata = { name: "kube-system" };
    new DataKubernetesNamespaceV1(stack, `${id}-namespace`, { provider: kubernetes, metadata, dependsOn });
    new DataHelmTemplate(stack, `${id}-chart`, { provider: helm, name: "app", chart: CHART, dependsOn });
    new TerraformOutput(stack, `${id}-kubeconfig`, { value: cluster.kubeconfig.raw });
  }
}

export async function countFetches(clusterIds: string[]): Promise<Fetches> {
  const emulator = await startEmulator({ controlPlanes: false });
  const deployment = await Deployment.create("terraform", emulator.env);
  const count = async (...args: string[]): Promise<number[]> => {
    const earlierCalls = emulator.calls.length;
    await deployment.run(...args);
    const paths = emulator.calls.slice(earlierCalls).map(({ path }) => path);
    const ids = await emulator.request<string[]>("GET", "/kube");
    return ids.map((id) => paths.filter((path) => path === `/kube/${id}/kubeconfig`).length);
  };
  const deploy = async (release: string, trigger: string): Promise<number[][]> => {
    deployment.synth((stack) => declare(stack, clusterIds, release, trigger));
    return [await count("plan", "-out=saved"), await count("apply", "saved")];
  };
  try {
    const [, creation] = await deploy("first", "first");
    const [plan, apply] = await deploy("second", "first");
    const [rotationPlan, rotationApply] = await deploy("third", "second");
    return { creation, plan, apply, rotationPlan, rotationApply };
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}

export async function measureFetches(): Promise<Row[]> {
  const { creation, plan, apply, rotationPlan, rotationApply } = await countFetches(["blue", "green"]);
  const most = (...counts: number[][]): number => Math.max(...counts.flat());
  const worst = most(creation, plan, apply, rotationPlan);
  return [
    {
      measure: "Kubeconfig fetches per cluster and phase",
      figures: `creation ${most(creation)}, plan ${most(plan, rotationPlan)}, apply ${most(apply)}`,
      result: String(worst),
      target: { text: "1", met: worst === 1 },
    },
    { measure: "The same in an apply that rotates", figures: "old CA, then new", result: String(most(rotationApply)) },
  ];
}
