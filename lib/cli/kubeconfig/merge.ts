import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type EntryKind, type Fields, Kubeconfig, type KubeContext, textOf } from "../../kube/kubeconfig";
import { editKubeconfig, MAX_KUBECONFIG_BYTES } from "../../kube/kubeconfig-store";
import type { KubeconfigEdit } from "../../kube/kubeconfig-text";
import { defaultFile } from "./destination";

export interface Merged {
  readonly file: string;
  readonly name: string;
  readonly isCurrent: boolean;
  /** The server that the context led to before, if it existed. */
  readonly previousServer?: string;
}

/** What the files hold together, as kubectl sees them. */
type View = Record<EntryKind, Map<string, Fields>>;

export function readExisting(files: string[]): Kubeconfig[] {
  return files.filter((file) => existsSync(file)).map((file) => Kubeconfig.read(file, MAX_KUBECONFIG_BYTES));
}

/**
 * Adds or updates one context, in the file that has it or else in the one that kubectl would write. Only a name that
 * the user has chosen (`isChosen`) takes a context away from another cluster.
 */
export async function mergeContext(files: string[], context: KubeContext, isChosen: boolean): Promise<Merged> {
  const nameIn = (view: View): string => (isChosen ? context.name : contextName(view, context));
  const before = readExisting(files);
  const expected = nameIn(viewOf(before));
  const file = before.find((each) => each.entries("context").has(expected))?.source ?? defaultFile(files);

  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  return editKubeconfig(file, 0o600, (target): KubeconfigEdit & Merged => {
    const all = files.flatMap((each) => (each === file ? [target] : before.filter(({ source }) => source === each)));
    const view = viewOf(all);
    const name = nameIn(view);
    const current = all.map(({ currentContext }) => currentContext).find(Boolean);
    return {
      file,
      name,
      isCurrent: (current ?? name) === name,
      previousServer: view.context.has(name) ? serverOf(view, name) : undefined,
      entries: entriesFor(view, viewOf(all.filter((each) => each !== target)), { ...context, name }),
      currentContext: current === undefined ? name : undefined,
    };
  });
}

function viewOf(kubeconfigs: Kubeconfig[]): View {
  const merged = (kind: EntryKind): Map<string, Fields> =>
    new Map(kubeconfigs.toReversed().flatMap((kubeconfig) => [...kubeconfig.entries(kind)]));
  return { cluster: merged("cluster"), user: merged("user"), context: merged("context") };
}

function serverOf(view: View, context: string): string {
  return textOf(view.cluster.get(textOf(view.context.get(context)?.cluster))?.server);
}

/** The context's own name or, if another cluster has that, one with an ending that depends only on the server. */
function contextName(view: View, { name, cluster }: KubeContext): string {
  const server = textOf(cluster.server);
  const distinct = `${name}-${createHash("sha256").update(server).digest("hex").slice(0, 6)}`;
  const isFree = !view.context.has(name) || serverOf(view, name) === server;
  return isFree && !view.context.has(distinct) ? name : distinct;
}

function entriesFor(view: View, elsewhere: View, context: KubeContext): KubeconfigEdit["entries"] {
  const { name, namespace, user } = context;
  const old = view.context.get(name) ?? {};
  const isSameServer = serverOf(view, name) === context.cluster.server;

  const entryName = (kind: "cluster" | "user"): string => {
    const own = textOf(old[kind]);
    const sharers = [...view.context].filter(([other, fields]) => other !== name && textOf(fields[kind]) === own);
    // People copy a context to get another namespace, and the copies should get the new CA and credential too.
    // But a user that we did not name may be someone else, whose credential must not be lost.
    const isOurs = kind === "cluster" || [name, context.userName].includes(own) || own.replace(/-\d+$/, "") === name;
    const isForThisServer = isSameServer && sharers.every(([other]) => serverOf(view, other) === serverOf(view, name));
    if (own && isOurs && isForThisServer && !elsewhere[kind].has(own)) return own;
    let fresh = name;
    const isTaken = (): boolean =>
      view[kind].has(fresh) || [...view.context.values()].some((each) => each[kind] === fresh);
    for (let count = 2; isTaken(); count++) fresh = `${name}-${count}`;
    return fresh;
  };
  const [clusterName, userName] = [entryName("cluster"), entryName("user")];
  const kept = isSameServer ? withoutTrust(view.cluster.get(textOf(old.cluster))) : {};
  const fields = { ...old, cluster: clusterName, user: userName, namespace: old.namespace ?? namespace };
  return [
    { kind: "cluster", name: clusterName, fields: { ...kept, ...context.cluster } },
    { kind: "user", name: userName, fields: user },
    { kind: "context", name, fields },
  ];
}

/** The user's own settings, such as `proxy-url`, stay. kubectl refuses two ways of trusting one server. */
function withoutTrust(cluster: Fields = {}): Fields {
  const trust = ["certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify"];
  return Object.fromEntries(Object.entries(cluster).filter(([key]) => !trust.includes(key)));
}
