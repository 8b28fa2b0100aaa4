import { some } from "../../audit/text";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import type { PendingStack } from "../pipeline/result";
import { adminClient } from "../reset/cluster";
import type { ReachableCluster } from "./direct-target";

/** Where the library leaves a mark in most clusters that it deploys to. */
const KINDS = {
  namespaces: "Namespace",
  secrets: "Secret",
  serviceaccounts: "ServiceAccount",
  configmaps: "ConfigMap",
};
const ANNOTATIONS = ["kubecreds/managed-by", "kubecreds/owner"];
/** As `ServiceAccountToken` names its Secret. */
const TOKEN_SECRET = /(^|-)token-[0-9a-f]{8}-$/;
const SIGNS_SHOWN = 3;

interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly generateName?: string;
  readonly annotations?: Record<string, string>;
}

/**
 * The deploy that must follow a rotation, if the cluster holds objects that this library has made. The objects do not
 * name their stack. A cluster that does not answer shows no sign.
 */
export async function deploysForSigns({ api }: ReachableCluster, signal?: AbortSignal): Promise<PendingStack[]> {
  const admin = await api.fetchKubeconfig().then(parseAdminKubeconfig, () => undefined);
  if (!admin) return [];
  const client = adminClient(admin, signal);
  const lists = Object.entries(KINDS).map(async ([plural, kind]) => {
    const objects = await client
      .list<{ metadata: Metadata }>(`/api/v1/${plural}`, { metadataOnly: true })
      .catch(() => []);
    return objects
      .filter(({ metadata }) => isMarked(metadata))
      .map(({ metadata: { namespace, name } }) => [kind, namespace, name].filter(Boolean).join("/"));
  });
  const signs = (await Promise.all(lists)).flat();
  if (signs.length === 0) return [];
  const reason =
    `A cdktf-kubecreds project seems to deploy to this cluster, which has ${some(signs, SIGNS_SHOWN)}. Until each of ` +
    "its stacks that use the cluster is deployed, they hold the old CA, and their tokens are not issued anew.";
  return [{ stack: "", reason, command: "npx <cdktf or cdktn> deploy <those stacks>" }];
}

function isMarked({ annotations = {}, generateName = "" }: Metadata): boolean {
  return ANNOTATIONS.some((name) => name in annotations) || TOKEN_SECRET.test(generateName);
}
