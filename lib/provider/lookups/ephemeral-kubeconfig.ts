import { once } from "node:events";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";
import { checkApiServer } from "../../ovh/api-server";
import { AdminKubeconfig } from "../../ovh/kubeconfig";
import { isIdle, LiveCluster } from "../../ovh/live-cluster";
import { Lookup } from "../../plugin/definitions";
import { messageOf, Refusal } from "../../plugin/diagnostics";
import { bool, list, optional, string } from "../../plugin/schema";
import { coded } from "../../rules/reasons";
import { shellAddress } from "../../rules/shell";
import { Session } from "../session";
import { kubeconfigParts, partsOf } from "./kubeconfig";
import { noSuchCluster, target } from "./target";

const attributes = {
  ...target,
  allow_deleted: optional(
    bool,
    "If OVH confirms that the cluster is deleted, gives a loopback address that answers 404 instead of an error, " +
      "so that refresh forgets the cluster's contents.",
  ),
  repair_targets: optional(list(string), "The addresses to suggest for `-target` when the API server does not answer."),
  ...kubeconfigParts,
};

/** Patience in multiples of the settle time: little for a server that should be up, more for one that is restarting. */
const PATIENCE = { steady: 0.25, restarting: 10 };

async function workingKubeconfig(cluster: LiveCluster, status: string, session: Session): Promise<AdminKubeconfig> {
  const isRestarting = cluster.memory.restarted || !isIdle(status);
  const deadline = session.deadline(session.settleMs * (isRestarting ? PATIENCE.restarting : PATIENCE.steady));
  // A reset that is under way would kill these credentials in mid-run.
  if (!isIdle(status)) await cluster.idle(deadline);
  if (!isIdle(status)) cluster.kubeconfig.forget();
  return deadline.poll(`the API server of cluster ${cluster.api.kubeId}`, async (saw) => {
    const kubeconfig = await cluster.kubeconfig.get();
    try {
      await checkApiServer(kubeconfig, session.stopped);
      return kubeconfig;
    } catch (error) {
      saw(messageOf(error));
      cluster.kubeconfig.forget();
      return undefined;
    }
  });
}

export const ephemeralKubeconfig: Lookup<Session, typeof attributes> = {
  description: "The admin kubeconfig, never stored. Opening it checks that the API server accepts it.",
  attributes,

  async read(config, { session, diagnostics }) {
    const cluster = session.cluster(config);
    const service_name = cluster.api.serviceName;
    const found = cluster.memory.restarted ? await cluster.api.find() : await cluster.summary.get();
    if (!found) {
      if (!config.allow_deleted) throw noSuchCluster(cluster);
      diagnostics.warn("The cluster is gone", `Cluster ${config.kube_id} was deleted, and so was all that was in it.`);
      const host = await emptyClusterUrl(config.kube_id);
      return { service_name, host, cluster_ca_certificate: "", client_certificate: "", client_key: "" };
    }

    try {
      return { service_name, ...partsOf(await workingKubeconfig(cluster, found.status, session)) };
    } catch (error) {
      const targets = config.repair_targets?.length
        ? config.repair_targets.map(shellAddress)
        : ["<its reset or its IP restrictions>"];
      throw new Refusal(
        coded("The API server does not answer", "api-server-down"),
        `Cluster ${await cluster.title()}: ${messageOf(error)}\n\nThe run stops here, because the Helm provider ` +
          "forgets releases that it cannot read. These need no API server, and can still reset the cluster (taint " +
          `the reset first) or repair its IP restrictions:\n\n${targets.map((address) => `  terraform apply -target=${address}`).join("\n")}`,
      );
    }
  },
};

/** Stands in for a deleted cluster, for as long as this process lives: whatever is asked for is not found. */
async function emptyClusterUrl(kubeId: string): Promise<string> {
  const notFound = JSON.stringify({
    kind: "Status",
    apiVersion: "v1",
    status: "Failure",
    reason: "NotFound",
    code: 404,
    message: `cluster ${kubeId} was deleted`,
  });
  const server = createServer((_request, response) => {
    response.writeHead(404, { "content-type": "application/json" }).end(notFound);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
