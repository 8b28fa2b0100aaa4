import { createServer, IncomingMessage, request } from "node:http";
import { TerraformResource, TerraformStack } from "cdktf";
import { Cluster, ClusterProps, ICluster, NodePoolOptions, OvhKubeProvider } from "../../lib";
import { listen } from "../ovh/servers";
import { converge, useCloud } from "../support/cloud";
import { Engine } from "../support/deployment";
import { testedEngines } from "../support/full";
import { NETWORK, SUBNETS } from "../support/full-cluster";

const APPLY = ["apply", "-auto-approve"];

function furnish(cluster: ICluster, pool: Partial<NodePoolOptions> = {}, poolId = "workers") {
  cluster.addNodePool(poolId, { flavorName: "b3-8", ...pool });
  cluster.setIpRestrictions({ ips: ["203.0.113.0/24"] });
}

/** One deployed cluster with a pool and IP restrictions. Each test leaves it deployed. */
function useFurnishedCluster(engine: Engine, initial: Partial<ClusterProps>) {
  const cloud = useCloud(engine, { controlPlanes: false });
  const synth = (props: Partial<ClusterProps> = {}, pool = {}, ids = { cluster: "prod", pool: "workers" }) =>
    cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      furnish(new Cluster(stack, ids.cluster, { region: "GRA11", ...initial, ...props }), pool, ids.pool);
    });
  beforeAll(() => synth().apply());
  return { cloud, synth };
}

describe.each(testedEngines)("a protected cluster that has left the state, on %s", (engine) => {
  const { cloud, synth } = useFurnishedCluster(engine, {});

  test("loses no pool or restriction: the plan is refused, with an import command that works", async () => {
    await synth().run("state", "rm", "ovhkube_cluster.prod");
    const output = await cloud.deployment.refused(...APPLY);
    expect(output).toContain("This cluster may exist already");
    // Under another name it is no duplicate, but its pool would still be taken from the running cluster.
    expect(await synth({ name: "other" }).refused(...APPLY)).toMatch(/cluster is unknown until apply.*import it/);

    await synth().run(.../terraform (import \S+ \S+)/.exec(output)![1].replaceAll("'", "").split(" "));
    await converge(cloud.deployment);
    expect(cloud.writes()).toEqual([]);
  });
});

describe("a protected cluster that OVH briefly denies", () => {
  const { cloud, synth } = useFurnishedCluster("terraform", {});

  test("stays in state after one wrong 404 and one empty list", async () => {
    const lies = new Map<RegExp, [number, unknown]>([
      [/\/kube\/[\w-]+$/, [404, { message: "The cluster does not exist" }]],
      [/\/kube$/, [200, []]],
    ]);
    const gateway = createServer((incoming, outgoing) => {
      const { url, method, headers } = incoming;
      const [route, [status, body] = []] = [...lies].find(([pattern]) => pattern.test(url!)) ?? [];
      if (lies.delete(route!)) return outgoing.writeHead(status!).end(JSON.stringify(body));
      const relay = (reply: IncomingMessage) => reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers));
      return incoming.pipe(request(cloud.emulator.origin + url, { method, headers }, relay));
    });
    cloud.deployment.env.OVH_ENDPOINT = `http://127.0.0.1:${await listen(gateway)}/1.0`;

    expect(await synth().apply()).toContain("No changes");
    expect([lies.size, cloud.writes()]).toEqual([0, []]);
  });
});

describe.each(testedEngines)("an unprotected cluster, on %s", (engine) => {
  const { cloud, synth } = useFurnishedCluster(engine, { deletionProtection: false });

  test("is not deleted for a successor in Paris that lacks a plan and a network, or whose pool lacks a zone", async () => {
    expect(await synth({ region: "EU-WEST-PAR" }).refused(...APPLY)).toContain("EU-WEST-PAR has no free plan");
    const paris = { region: "EU-WEST-PAR", plan: "standard", privateNetworkId: NETWORK, nodesSubnetId: SUBNETS[0] };
    expect(await synth(paris).refused(...APPLY)).toContain("needs exactly one of eu-west-par-a");
    expect(cloud.writes()).toEqual([]);
  });

  test("is not deleted, nor is its pool, when a new address asks for the same name", async () => {
    const cluster = synth({ name: "prod" }, {}, { cluster: "renamed", pool: "workers" });
    expect(await cluster.refused(...APPLY)).toMatch(/This cluster may exist already.*addressPath or movedFrom/);
    const pool = synth({}, { name: "workers" }, { cluster: "prod", pool: "renamed" });
    expect(await pool.refused(...APPLY)).toMatch(/This pool exists already.*addressPath or movedFrom/);
    expect(cloud.writes()).toEqual([]);
  });

  test("can still be replaced under its own name, and so can its pool", async () => {
    const [pool] = Object.keys(JSON.parse(synth().configuration()).resource.ovhkube_node_pool);
    await cloud.deployment.run("taint", `ovhkube_node_pool.${pool}`);
    await cloud.deployment.apply();
    await cloud.deployment.apply("-replace=ovhkube_cluster.prod");
    expect(cloud.writes().filter((route) => route.startsWith("POST"))).toEqual([
      "POST /kube/{kubeId}/nodepool",
      "POST /kube",
      "POST /kube/{kubeId}/nodepool",
    ]);
  });
});

describe("a cluster that is managed elsewhere", () => {
  const cloud = useCloud("terraform", { controlPlanes: false });
  const synth = (idIn: (stack: TerraformStack) => string, replaceable?: boolean) =>
    cloud.deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      furnish(Cluster.fromAttributes(stack, "prod", { kubeId: idIn(stack), replaceable }));
    });
  /** Stands for another provider's cluster: its id is unknown in a plan that changes it. */
  const madeByOthers = (id: string) => (stack: TerraformStack) => {
    const resource = new TerraformResource(stack, "official", { terraformResourceType: "terraform_data" });
    resource.addOverride("input", id);
    return resource.getStringAttribute("output");
  };

  test("keeps its IP restrictions when the id is mistyped or unknown, until it is declared replaceable", async () => {
    const [{ id }, next] = [await cloud.emulator.createCluster(), await cloud.emulator.createCluster()];
    await synth(madeByOthers(id)).apply();
    cloud.forgetCalls();

    expect(await synth(() => `${id.slice(0, -1)}x`).refused(...APPLY)).toContain("No such cluster");
    expect(await synth(madeByOthers(next.id)).refused(...APPLY)).toContain("The cluster is unknown until apply");
    expect(cloud.writes()).toEqual([]);

    await synth(madeByOthers(next.id), true).apply();
    expect(await cloud.emulator.request("GET", `/kube/${next.id}/ipRestrictions`)).toEqual(["203.0.113.0/24"]);
  });
});
