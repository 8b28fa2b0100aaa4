import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformResource, type TerraformStack } from "cdktf";
import { Cluster, OvhKubeProvider } from "../../lib";
import { type Emulator, type ProviderName, startEmulator, terraformEnvironment } from "../../lib/emulator";
import { Deployment } from "../../test/support/deployment";
import { medians } from "./rounds";

const REGION = "GRA11";
const BATCH_SIZE = 10;
export const LATENCY_MS = 50;

/** One way to manage clusters from Terraform. */
export interface Manager {
  /** What must be installed for it. */
  readonly providers: ProviderName[];
  /** Declares a cluster for each name, under that Terraform name. */
  declare(stack: TerraformStack, names: string[], emulator: Emulator): void;
}

export const ours: Manager = {
  providers: [],
  declare(stack, names) {
    new OvhKubeProvider(stack, "ovh");
    for (const name of names) new Cluster(stack, name, { region: REGION });
  },
};

export const peer: Manager = {
  providers: ["restapi"],
  declare(stack, names, { env, serviceName }) {
    stack.addOverride("terraform.required_providers.restapi", { source: "hashicorp/restapi" });
    stack.addOverride("provider.restapi", {
      uri: env.OVH_ENDPOINT,
      bearer_token: env.OVH_ACCESS_TOKEN,
      create_returns_object: true,
    });
    for (const name of names) {
      const object = new TerraformResource(stack, name, { terraformResourceType: "restapi_object" });
      object.addOverride("path", `/cloud/project/${serviceName}/kube`);
      object.addOverride("data", JSON.stringify({ name, region: REGION }));
      object.addOverride("ignore_server_additions", true);
    }
  },
};

export interface PlanRun {
  readonly ms: number;
  readonly apiCalls: number;
}

/** Times a plan, which must find nothing to change. */
export async function timePlan(deployment: Deployment): Promise<number> {
  const start = performance.now();
  await deployment.run("plan", "-detailed-exitcode");
  return performance.now() - start;
}

/** Clusters in an emulator of their own, and Terraform projects that manage them all. */
export class Fleet {
  static async start(size: number): Promise<Fleet> {
    const fleet = new Fleet(await startEmulator({ controlPlanes: false, operationMs: 0 }));
    for (let index = 0; index < size; index++) {
      const name = `cluster-${index}`;
      const { id } = await fleet.emulator.request<{ id: string }>("POST", "/kube", { name, region: REGION });
      fleet.ids.set(name, id);
    }
    await fleet.emulator.settled();
    return fleet;
  }

  private readonly ids = new Map<string, string>();
  private readonly deployments: Deployment[] = [];

  private constructor(private readonly emulator: Emulator) {}

  /**
   * A project whose state holds every cluster. Terraform rewrites the whole state after each creation, which takes
   * minutes for thousands, so one cluster is deployed for real and its entry is the pattern for the others.
   */
  async manage(manager: Manager): Promise<Deployment> {
    const { emulator } = this;
    emulator.latencyMs = 0;
    const deployment = await Deployment.create("terraform", {
      ...emulator.env,
      ...(await terraformEnvironment(manager.providers)),
    });
    this.deployments.push(deployment);
    await deployment.synth((stack) => manager.declare(stack, ["pattern"], emulator)).apply();

    const stateFile = join(deployment.root, "main.tfstate");
    const state = JSON.parse(readFileSync(stateFile, "utf8"));
    const pattern = JSON.stringify(state.resources[0]);
    const patternId: string = state.resources[0].instances[0].attributes.id;
    await emulator.request("DELETE", `/kube/${patternId}`);
    state.resources = [...this.ids].map(([name, id]) =>
      JSON.parse(pattern.replaceAll(patternId, id).replaceAll("pattern", name)),
    );
    writeFileSync(stateFile, JSON.stringify(state));
    return this.redeclare(deployment, manager);
  }

  /** Adds to a project of `manage` what `manager` declares beside each cluster. Small states are much faster to write. */
  async extend(deployment: Deployment, manager: Manager): Promise<Deployment> {
    const stateFile = join(deployment.root, "main.tfstate");
    const state = JSON.parse(readFileSync(stateFile, "utf8"));
    const resources: unknown[] = [];
    for (let start = 0; start < state.resources.length; start += BATCH_SIZE) {
      const clusters: { name: string }[] = state.resources.slice(start, start + BATCH_SIZE);
      const names = clusters.map(({ name }) => name);
      writeFileSync(stateFile, JSON.stringify({ ...state, resources: clusters }));
      await deployment.synth((stack) => manager.declare(stack, names, this.emulator)).apply();
      resources.push(...JSON.parse(readFileSync(stateFile, "utf8")).resources);
    }
    writeFileSync(stateFile, JSON.stringify({ ...state, resources }));
    return this.redeclare(deployment, manager);
  }

  private redeclare(deployment: Deployment, manager: Manager): Deployment {
    return deployment.synth((stack) => manager.declare(stack, [...this.ids.keys()], this.emulator));
  }

  /** Plans each project in turn, `rounds` times. Gives its median time, and the most API calls that it made. */
  async compare(rounds: number, ...deployments: Deployment[]): Promise<PlanRun[]> {
    const mostCalls = deployments.map(() => 0);
    const plans = deployments.map((deployment, index) => async () => {
      const { ms, apiCalls } = await this.plan(deployment);
      mostCalls[index] = Math.max(mostCalls[index], apiCalls);
      return ms;
    });
    return (await medians(rounds, ...plans)).map((ms, index) => ({ ms, apiCalls: mostCalls[index] }));
  }

  private async plan(deployment: Deployment): Promise<PlanRun> {
    this.emulator.latencyMs = LATENCY_MS;
    const earlierCalls = this.emulator.calls.length;
    return { ms: await timePlan(deployment), apiCalls: this.emulator.calls.length - earlierCalls };
  }

  async stop(): Promise<void> {
    await this.emulator.stop();
    for (const deployment of this.deployments) deployment.remove();
  }
}
