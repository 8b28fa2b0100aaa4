import { OpenIdConnect } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import { LiveCluster } from "../live-cluster";
import { sendOnce } from "./sending";

export function createOidc({ api, settleMs }: LiveCluster, oidc: OpenIdConnect, deadline: Deadline): Promise<unknown> {
  return sendOnce<unknown>(deadline, settleMs, {
    description: "the OIDC settings",
    send: () => api.createOidc(oidc),
    findEffect: () => api.getOidc(),
  });
}
