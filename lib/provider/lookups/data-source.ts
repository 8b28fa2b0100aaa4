import { LiveCluster } from "../../ovh/live-cluster";
import { Lookup } from "../../plugin/definitions";
import { Attributes, ConfigOf, StateOf } from "../../plugin/schema";
import { ClusterAddress, Session } from "../session";
import { existingCluster, target } from "./target";

/** A data source about one existing cluster. */
export function dataSource<A extends Attributes>(
  description: string,
  attributes: A,
  read: (cluster: LiveCluster, config: ConfigOf<A>) => Promise<Partial<StateOf<A>>>,
): Lookup<Session> {
  return {
    description,
    attributes: { ...target, ...attributes },
    async read(config, { session }) {
      const cluster = await existingCluster(config as unknown as ClusterAddress, session);
      return { service_name: cluster.api.serviceName, ...(await read(cluster, config as ConfigOf<A>)) };
    },
  };
}
