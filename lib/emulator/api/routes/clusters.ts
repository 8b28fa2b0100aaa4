import { regionsByPlan } from "../../cloud/catalogue";
import { Cluster } from "../../cloud/cluster";
import { checkClusterName, checkVersion, resolveSettings } from "../../cloud/cluster-settings";
import { Pool } from "../../cloud/pool";
import { createPoolSettings } from "../../cloud/pool-settings";
import { demand, Refusal } from "../../cloud/refusal";
import { reportedMessage } from "../../cloud/reported-replies";
import * as schemas from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

async function create({ project, behaviour, route, body, start }: RouteContext): Promise<object> {
  const request = schemas.parseBody(schemas.clusterCreation, body);
  const { region, nodepool, nodepools = [] } = request;
  const plan = request.plan ?? "free";
  demand(regionsByPlan[plan].includes(region), `[region] "${region}" is not a region of the ${plan} plan`);
  checkVersion(request.version, behaviour);
  const settings = resolveSettings(plan, request, behaviour);
  project.networks.checkCluster(region, plan, settings);
  if (behaviour.createdKubeProxyMode === "other") {
    settings.kubeProxyMode = settings.kubeProxyMode === "ipvs" ? "iptables" : "ipvs";
  }
  const pools: Pool[] = [];
  for (const pool of nodepool ? [nodepool, ...nodepools] : nodepools) {
    const takenNames = pools.map((earlier) => earlier.settings.name);
    pools.push(new Pool(createPoolSettings({ region, plan, behaviour, settings }, takenNames, pool)));
  }

  const cluster = new Cluster(project, region, plan, settings, await project.controlPlanes.create());
  cluster.pools = pools;
  project.clusters.set(cluster.id, cluster);
  start(cluster, { status: cluster.status, finish: () => cluster.serve() });
  for (const pool of pools) project.operations.start(route, pool, cluster.resizing(pool));
  return cluster.describe();
}

function upgrade(context: RouteContext): void {
  const cluster = context.cluster();
  const { behaviour } = context;
  const toNextMinor = schemas.parseBody(schemas.upgrade, context.body).strategy === "NEXT_MINOR";
  cluster.requireIdle();
  if (toNextMinor) {
    demand(cluster.nextVersion, `${cluster.settings.version} is the latest version`);
    if (cluster.settings.updatePolicy === "NEVER_UPDATE" && behaviour.nextMinorUnderNeverUpdate === "refused") {
      throw new Refusal("conflict", reportedMessage("upgradeForbidden", { kubeId: cluster.id }));
    }
  }
  context.start(cluster, {
    status: behaviour.changeStatus,
    finish: () => {
      const { version } = cluster.settings;
      return cluster.upgradeTo(toNextMinor ? (cluster.nextVersion ?? version) : version);
    },
  });
}

export const clusterRoutes: Routes = {
  "POST /kube": create,
  "GET /kube": ({ project }) => project.existingClusters().map(({ id }) => id),
  "GET /kube/{kubeId}": ({ project, behaviour, parameters, cluster }) => {
    const evenIfDeleted = behaviour.deletedCluster === "readable" ? project.clusters.get(parameters.kubeId) : undefined;
    return (evenIfDeleted ?? cluster()).describe();
  },
  "PUT /kube/{kubeId}": ({ cluster, behaviour, body }) => {
    const { settings } = cluster();
    const update = schemas.parseBody(schemas.clusterUpdate, body);
    checkClusterName(update.name, behaviour);
    Object.assign(settings, update);
  },
  "DELETE /kube/{kubeId}": (context) => {
    const cluster = context.cluster();
    context.start(cluster, {
      status: "DELETING",
      finish: async () => {
        await cluster.controlPlane.dispose();
        cluster.setStatus("DELETED");
      },
    });
  },
  "PUT /kube/{kubeId}/updatePolicy": ({ cluster, body }) => {
    Object.assign(cluster().settings, schemas.parseBody(schemas.policyUpdate, body));
  },
  "POST /kube/{kubeId}/update": upgrade,
  "POST /kube/{kubeId}/restart": (context) => {
    const cluster = context.cluster();
    const { force } = schemas.parseBody(schemas.restart, context.body);
    cluster.requireIdle();
    context.start(cluster, {
      status: context.behaviour.changeStatus,
      begin: () => (force ? cluster.controlPlane.stop() : undefined),
      finish: async () => {
        await cluster.controlPlane.stop();
        await cluster.serve();
      },
    });
  },
  "POST /kube/{kubeId}/kubeconfig": async ({ cluster }) => ({ content: await cluster().kubeconfig() }),
  // Usage is not measured.
  "GET /kube/{kubeId}/metrics/etcdUsage": ({ cluster }) => ({
    quota: (cluster().plan === "free" ? 400 : 8192) * 2 ** 20,
    usage: 0,
  }),
};
