import type { AccountEntry } from "../../core/inventory-format";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import { spelledAlike } from "../../operations/audit/target";
import { type Causes, caSignals } from "../deploy/consequences";
import { usedBy } from "../deploy/followers";
import type { Project } from "../../operations/project";
import { connectionsOf, type ListedConnection } from "../../operations/project/catalogue";
import type { Stack } from "../../operations/project/stacks";
import { type Instance, State } from "../../operations/project/state";
import { type HeldCredential, issuedUnder, tokensIn } from "../../operations/proof/credentials";
import { type Kind, WIPE } from "./kinds";
import type { Target } from "./target";

/** What OVH drops in a wipe. */
const SETTINGS = ["ovhkube_node_pool", "ovhkube_ip_restrictions", "ovhkube_oidc", "ovhkube_log_subscription"];

/** What one stack has in one cluster. */
export class Use {
  constructor(
    readonly stack: Stack,
    readonly state: State,
    readonly connections: ListedConnection[],
    private readonly kubeId: string,
    /** Why the stack's state is not known. */
    readonly problem?: string,
  ) {}

  /** The deployed accounts that a rotation replaces. */
  get reissued(): AccountEntry[] {
    return this.stack.inventory.accounts
      .filter(
        ({ connection, reissueOnRotation }) =>
          reissueOnRotation && this.connections.some(({ path }) => path === connection),
      )
      .filter(({ resources }) => resources.some((address) => this.state.find(address)));
  }

  /** What state holds of the cluster's contents, those of modules included. */
  get contents(): Instance[] {
    const isListed = new Set(this.connections.flatMap(({ contents }) => contents));
    const aliases = this.aliases;
    return this.state.instances.filter(
      ({ address, mode, providerAlias = "" }) =>
        mode === "managed" && (aliases.includes(providerAlias) || isListed.has(address)),
    );
  }

  get settings(): Instance[] {
    return this.state.instances.filter(
      ({ mode, type, attributes }) =>
        mode === "managed" && SETTINGS.includes(type) && attributes.kube_id === this.kubeId,
    );
  }

  tokens(kind: Kind): HeldCredential[] {
    const { stack, problem } = this;
    if (problem)
      return [{ name: `any account in stack ${stack.name}`, kind: "token", stack: stack.name, secret: problem }];
    const tokens = tokensIn(stack, this.state, this.aliases);
    return kind === WIPE ? tokens.map((token) => ({ ...token, keptBecause: undefined })) : tokens;
  }

  /** Whether the stack must be deployed after such a reset. */
  isAffectedBy(kind: Kind): boolean {
    if (usedBy(this.stack, caSignals(this.connections)).length > 0) return true;
    if (kind === WIPE && this.connections.some(({ contents }) => contents.length > 0)) return true;
    if (kind === WIPE && this.settings.length > 0) return true;
    return !this.problem && this.tokens(kind).some(({ keptBecause }) => !keptBecause);
  }

  /** Whether an account still waits for the deploy that follows a rotation. */
  isBehind(caFingerprint: string): boolean {
    return this.reissued.some((account) => {
      const connection = this.connections.find(({ path }) => path === account.connection);
      const stored = connection?.address && this.state.find(connection.address)?.attributes.ca_fingerprint;
      return !this.state.tokenOf(account) || (stored && (issuedUnder(account, this.state) ?? stored) !== caFingerprint);
    });
  }

  /** What such a reset gives a new value, and what it destroys. */
  effectsOf(kind: Kind): { changed: string[]; lost: string[] } {
    const signals = caSignals(this.connections);
    if (kind !== WIPE) return { changed: signals, lost: [] };
    const hosts = this.connections.flatMap(({ address }) => (address ? [`${address}.host`] : []));
    const contents = this.connections.flatMap((connection) => connection.contents);
    return { changed: [...signals, ...hosts], lost: [...contents, ...this.settings.map(({ address }) => address)] };
  }

  /** What accounts for a plan's changes once the reset has happened. */
  causesAfter(kind: Kind, alsoChanged: string[] = []): Causes {
    const { changed, lost } = this.effectsOf(kind);
    return { past: [...changed, ...alsoChanged], lost };
  }

  private get aliases(): string[] {
    return this.connections.map(({ alias }) => alias);
  }
}

/** The use that the reset's own stack makes of its cluster, and then that of each other stack which may make any. */
export async function usesOf(project: Project, target: Target, admin?: AdminKubeconfig): Promise<Use[]> {
  const { reset, id } = target;
  const candidates = connectionsOf(project.stacks).filter(({ cluster }) => {
    if (!cluster || cluster.path === reset.cluster?.path) return true;
    // Two managed clusters are never the same one.
    return cluster.address ? !reset.cluster?.address : (cluster.kubeId ?? id) === id;
  });
  const mayHaveSettings = (stack: Stack): boolean =>
    reset.kind === WIPE &&
    SETTINGS.some((type) => stack.configuration.resource?.[type]) &&
    (stack === reset.cluster?.stack ||
      stack.dependencies.includes(reset.cluster?.stack.name ?? "") ||
      stack.inventory.clusters.some(({ kubeId }) => kubeId === id));
  const others = project.stacks.filter(
    (stack) =>
      stack !== reset.stack && (candidates.some((connection) => connection.stack === stack) || mayHaveSettings(stack)),
  );

  const uses: Use[] = [];
  for (const stack of [reset.stack, ...others]) {
    const own = candidates.filter((connection) => connection.stack === stack);
    let state = new State("");
    try {
      state = stack === reset.stack ? target.state : await project.terraform(stack).state();
      const connections: ListedConnection[] = [];
      for (const connection of own) if (await leadsHere(connection, state)) connections.push(connection);
      uses.push(new Use(stack, state, connections, id));
    } catch (error) {
      project.signal.throwIfAborted();
      const certain = own.filter(({ cluster }) => cluster?.path === reset.cluster?.path || cluster?.kubeId === id);
      uses.push(new Use(stack, state, certain, id, (error as Error).message.split("\n")[0]));
    }
  }
  return uses;

  /** A token is shown only to the cluster that issued it. */
  async function leadsHere(connection: ListedConnection, state: State): Promise<boolean> {
    if (connection.address) return state.find(connection.address)?.attributes.kube_id === id;
    if (!state.instances.some(({ providerAlias }) => providerAlias === connection.alias)) return false;
    if (!admin) throw new Error(`Cannot tell whether ${connection.path} leads to this cluster.`);
    const { host, clusterCaCertificate } = connection;
    const server = await project.terraform(connection.stack).evaluate({ host, clusterCaCertificate });
    return isSameServer(server, admin);
  }
}

type Server = Pick<AdminKubeconfig, "host" | "clusterCaCertificate">;

/** The address may be a proxy's, and the CA may be out of date, so either is enough. */
function isSameServer(one: Server, other: Server): boolean {
  const bare = (pem?: string): string | undefined => pem?.replace(/\s/g, "");
  return (
    spelledAlike(one.host) === spelledAlike(other.host) ||
    bare(one.clusterCaCertificate) === bare(other.clusterCaCertificate)
  );
}
