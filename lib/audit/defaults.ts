import { entryOf } from "./entries";
import { type Entry, type Expectation, keyOf, type KubeObject } from "./model";
import { groupBy } from "./fields";
import { LATER_RELEASES, upgraded } from "./private/later-defaults";
import recorded from "./private/recorded-defaults.json";

const RECORDED_MINORS = [...new Set(recorded.flatMap(({ minors }) => minors))].sort((a, b) => a - b);
export const KNOWN_MINORS = [...RECORDED_MINORS, ...LATER_RELEASES.map(({ minor }) => minor)];

const rbacByMinor = new Map<number, Expectation[]>();

/** The known release that is nearest to a server's `gitVersion`, such as `v1.33.4-eks-1`. */
export function nearestMinor(version: string): { minor: number; isKnown: boolean } {
  const stated = Number(/^v?1\.(\d+)/.exec(version)?.[1] ?? Infinity);
  const minor = KNOWN_MINORS.findLast((known) => known <= stated) ?? KNOWN_MINORS[0];
  return { minor, isKnown: minor === stated };
}

/** The roles and bindings that a new API server of a known release gives itself. */
export function defaultObjects(minor: number): KubeObject[] {
  const release = LATER_RELEASES.find((later) => later.minor === minor);
  if (release) return upgraded(defaultObjects(minor - 1), release);
  return recorded.filter(({ minors }) => minors.includes(minor)).map(({ object }) => object as unknown as KubeObject);
}

/** What Kubernetes itself puts in a cluster of this version, which may have been upgraded from an earlier one. */
export function defaultsOf(version: string, namespaces: string[]): Expectation[] {
  const { minor, isKnown } = nearestMinor(version);
  const rbac = rbacByMinor.get(minor) ?? rbacOf(minor);
  rbacByMinor.set(minor, rbac);
  const accounts = [
    ...rbac.flatMap(({ content }) => content.subjects?.filter(({ kind }) => kind === "ServiceAccount") ?? []),
    ...namespaces.map((namespace) => ({ kind: "ServiceAccount", namespace, name: "default" })),
  ];
  return [
    ...(isKnown ? rbac : rbac.map((expected) => ({ ...expected, isRequired: false }))),
    ...accounts.map((account): Expectation => ({ ...account, content: {}, status: "default", source: rbac[0].source })),
  ];
}

function rbacOf(minor: number): Expectation[] {
  const releases = KNOWN_MINORS.filter((known) => known <= minor).map(defaultObjects);
  const histories = groupBy(releases.flat(), ({ kind, metadata }) => keyOf({ kind, ...metadata }));
  return [...histories.values()].map((history) => {
    const [latest, ...earlier] = [...new Set(history.toReversed())].map((object) => entryOf(object) as Entry);
    return {
      ...latest,
      status: "default",
      source: `Kubernetes 1.${minor}`,
      earlier: earlier.map(({ content }) => content),
      // Controllers and later arrivals come and go with feature gates.
      isRequired: history.length === releases.length && !latest.name.startsWith("system:controller:"),
      manifest: history.at(-1),
    };
  });
}
