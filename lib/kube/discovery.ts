import type { KubeClient } from "./client";

/** A kind of object that a cluster serves. */
export interface ApiResource {
  /** Empty for the core group. */
  readonly group: string;
  readonly apiVersion: string;
  readonly kind: string;
  /** The plural that RBAC rules use. */
  readonly name: string;
  readonly namespaced: boolean;
  readonly verbs: string[];
  /** The collection across all namespaces, for `KubeClient.list`. */
  readonly path: string;
}

export interface Discovery {
  /** Each resource once, in its group's preferred version if that has it. Subresources are left out. */
  readonly resources: ApiResource[];
  /** Versions that did not answer, such as an aggregated API whose server is down. */
  readonly failures: { readonly apiVersion: string; readonly error: Error }[];
}

interface ApiGroup {
  readonly versions: { readonly groupVersion: string }[];
  readonly preferredVersion?: { readonly groupVersion: string };
}

type ListedResource = Pick<ApiResource, "kind" | "name" | "namespaced"> & { readonly verbs?: string[] };

export async function discover(client: KubeClient): Promise<Discovery> {
  const { groups } = await client.get<{ groups: ApiGroup[] }>("/apis");
  const found = await Promise.all([["v1"], ...groups.map(versionsOf)].map((group) => discoverGroup(client, group)));
  return {
    resources: found.flatMap(({ resources }) => resources),
    failures: found.flatMap(({ failures }) => failures),
  };
}

function versionsOf({ preferredVersion, versions }: ApiGroup): string[] {
  const preferredFirst = preferredVersion ? [preferredVersion, ...versions] : versions;
  return [...new Set(preferredFirst.map(({ groupVersion }) => groupVersion))];
}

async function discoverGroup(client: KubeClient, apiVersions: string[]): Promise<Discovery> {
  const byName = new Map<string, ApiResource>();
  const failures: Discovery["failures"] = [];
  for (const apiVersion of apiVersions) {
    const group = apiVersion.includes("/") ? apiVersion.split("/")[0] : "";
    const root = `${group ? "/apis" : "/api"}/${apiVersion}`;
    try {
      const { resources } = await client.get<{ resources?: ListedResource[] | null }>(root);
      for (const { name, kind, namespaced, verbs } of resources ?? []) {
        if (name.includes("/") || byName.has(name)) continue;
        byName.set(name, { group, apiVersion, kind, name, namespaced, verbs: verbs ?? [], path: `${root}/${name}` });
      }
    } catch (error) {
      failures.push({ apiVersion, error: error as Error });
    }
  }
  return { resources: [...byName.values()], failures };
}
