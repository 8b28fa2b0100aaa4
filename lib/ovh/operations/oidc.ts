import { OpenIdConnect } from "../model";
import { Deadline } from "../wait";
import { LiveCluster } from "../live-cluster";
import { sendOnce } from "./sending";

export function createOidc(cluster: LiveCluster, oidc: OpenIdConnect, deadline: Deadline): Promise<unknown> {
  return sendOnce<unknown>(deadline, cluster, {
    description: "the OIDC settings",
    send: () => cluster.api.createOidc(oidc),
    findEffect: () => cluster.api.getOidc(),
  });
}
