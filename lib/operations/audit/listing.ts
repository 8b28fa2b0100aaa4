import { apiVersionOf, type Kind, KINDS, pathOf } from "../../audit/kinds";
import type { KubeObject } from "../../audit/model";
import { KubeApiError, type KubeClient, NetworkError } from "../../kube/client";

/** A page of Helm's records can be too large or too slow for the client. This many of the largest objects fit. */
const SMALL_PAGE = 20;

export interface Listing {
  readonly version: string;
  /** The groups and versions that the cluster serves, such as `apps/v1`. */
  readonly apiVersions: string[];
  readonly objects: KubeObject[];
}

interface Groups {
  readonly groups: { readonly versions: { readonly groupVersion: string }[] }[];
}

/** What a chart finds in `.Capabilities.APIVersions`: each version, alone and with each of its kinds. */
export async function capabilitiesOf(client: KubeClient, { apiVersions }: Listing): Promise<string[]> {
  const kindsIn = async (apiVersion: string): Promise<string[]> => {
    const path = `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}`;
    const { resources } = await client.get<{ resources?: { kind: string }[] }>(path);
    return [apiVersion, ...(resources ?? []).map(({ kind }) => `${apiVersion}/${kind}`)];
  };
  // Helm too goes on without the kinds of an aggregated API that is down.
  const lists = await Promise.all(["v1", ...apiVersions].map((version) => kindsIn(version).catch(() => [version])));
  return [...new Set(lists.flat())];
}

/** Everything that an audit looks at. If one list cannot be read, there is no audit. */
export async function listCluster(client: KubeClient): Promise<Listing> {
  const [{ gitVersion }, { groups }] = await Promise.all([
    client.get<{ gitVersion: string }>("/version"),
    client.get<Groups>("/apis"),
  ]);
  const apiVersions = groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion));
  const results = await Promise.allSettled(KINDS.map((kind) => listKind(client, kind, apiVersions)));

  const failed = KINDS.filter((_, index) => results[index].status === "rejected").map(({ plural }) => plural);
  const cause = results.find((result) => result.status === "rejected")?.reason as Error | undefined;
  if (cause) {
    const isForbidden = cause instanceof KubeApiError && cause.status === 403;
    const hint = isForbidden ? "\nUse credentials that may list these in every namespace." : "";
    throw new Error(`There is no audit, since it cannot list ${failed.join(", ")}.\n${cause.message}${hint}`, {
      cause,
    });
  }
  const objects = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  return { version: gitVersion, apiVersions, objects };
}

async function listKind(client: KubeClient, kind: Kind, served: string[]): Promise<KubeObject[]> {
  const version = kind.optionalVersions ? await versionThatServes(client, kind, served) : "v1";
  if (!version) return [];
  const list = (pageSize?: number): Promise<KubeObject[]> =>
    client.list(pathOf(kind, version), { fieldSelector: kind.fieldSelector, pageSize });
  const items = await list().catch((error: unknown) => {
    if (error instanceof NetworkError && error.stage === "sent") return list(SMALL_PAGE);
    throw error;
  });
  const type = { kind: kind.kind, apiVersion: apiVersionOf(kind, version) };
  return items.map((item) => Object.assign(item, type));
}

/** Asked of discovery, since a limited reader gets 403, not 404, for a kind that does not exist. */
async function versionThatServes(client: KubeClient, kind: Kind, served: string[]): Promise<string | undefined> {
  for (const version of kind.optionalVersions ?? []) {
    const apiVersion = apiVersionOf(kind, version);
    if (!served.includes(apiVersion)) continue;
    const { resources } = await client.get<{ resources: { name: string }[] }>(`/apis/${apiVersion}`);
    if (resources.some(({ name }) => name === kind.plural)) return version;
  }
  return undefined;
}
