import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import type { TerraformStack } from "cdktf";
import { Cluster, KubeconfigReset, OvhKubeProvider } from "../lib";
import { startEmulator } from "../lib/emulator";
import { Deployment } from "../test/support/deployment";
import { LATENCY_MS, timePlan } from "./support/fleet";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 5;

export function declareClusterAndPool(stack: TerraformStack): Cluster {
  new OvhKubeProvider(stack, "ovh");
  const cluster = new Cluster(stack, "prod", { region: "GRA11" });
  cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: 3 });
  return cluster;
}

export function declareReadmeExample(stack: TerraformStack): void {
  const cluster = declareClusterAndPool(stack);
  new KubeconfigReset(stack, "rotate", { cluster });
  new NamespaceV1(stack, "app", { provider: cluster.connect().kubernetes, metadata: { name: "app" } });
}

/** Only a measure: such a stack could not delete its last Helm release. */
export function declareExampleWithoutHelm(stack: TerraformStack): void {
  declareReadmeExample(stack);
  stack.addOverride("provider.helm", undefined);
  stack.addOverride("terraform.required_providers.helm", undefined);
}

/** Plans with no changes of one cluster, which has a real API server. */
export async function measureExample(): Promise<Row[]> {
  const emulator = await startEmulator({ workloads: false, operationMs: 0 });
  const deployments: Deployment[] = [];
  const project = async (declare: (stack: TerraformStack) => void): Promise<Deployment> => {
    const deployment = await Deployment.create("terraform", emulator.env);
    deployments.push(deployment);
    await deployment.synth(declare).init();
    return deployment;
  };
  const stateOf = ({ root }: Deployment): string => join(root, "main.tfstate");

  try {
    const clusterAndPool = await project(declareClusterAndPool);
    await clusterAndPool.apply();
    const example = await project(declareReadmeExample);
    copyFileSync(stateOf(clusterAndPool), stateOf(example));
    await example.apply();
    const withoutHelm = await project(declareExampleWithoutHelm);
    copyFileSync(stateOf(example), stateOf(withoutHelm));

    emulator.latencyMs = LATENCY_MS;
    const plans = [example, withoutHelm, clusterAndPool].map((deployment) => () => timePlan(deployment));
    const [exampleMs, withoutHelmMs, clusterAndPoolMs] = await medians(ROUNDS, ...plans);
    return [
      ratioRow("Plan of the README's example / of its cluster and pool alone", exampleMs, clusterAndPoolMs),
      ratioRow("The same plan / without the unused Helm provider", exampleMs, withoutHelmMs),
    ];
  } finally {
    await emulator.stop();
    for (const deployment of deployments) deployment.remove();
  }
}
