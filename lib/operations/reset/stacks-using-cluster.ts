import { createHash } from "node:crypto";
import { Semaphore } from "async-mutex";
import type { AccountEntry } from "../../core/inventory-format";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import { spelledAlike } from "../audit/target";
import type { Deployer } from "../pipeline/deployer";
import { tokenResourcesOf } from "../pipeline/tokens";
import { adminKubeconfigsOf } from "../pipeline/unrelated-changes";
import { connectionsOf, type ListedConnection } from "../project/catalogue";
import { configuresProvider, dependentsOf } from "../project/references";
import type { Stack } from "../project/stacks";
import { type Instance, State, tokenIn } from "../project/state";
import { claimsOf, type HeldCredential, tokensIn } from "../proof/credentials";
import { adminClient } from "./cluster";
import { type Kind, WIPE } from "./target";

/** What OVH drops in a wipe. */
const SETTINGS = ["ovhkube_node_pool", "ovhkube_ip_restrictions", "ovhkube_oidc", "ovhkube_log_subscription"];
const CA_ATTRIBUTES = ["ca_fingerprint", "cluster_ca_certificate"];
const STATES_AT_ONCE = 4;

type Server = Pick<AdminKubeconfig, "host" | "clusterCaCertificate">;

/** The cluster that stacks are compared with. */
export interface KnownCluster {
  /** OVH's id. */
  readonly id: string;
  /** Its construct path, if the project has one for it. */
  readonly path?: string;
  /** Absent if it could not be read. */
  readonly server?: Server;
  /** The UIDs of its service accounts, which tell its tokens from those of other clusters. */
  readonly accountUids: Set<string>;
}

/** What one stack has in one cluster, by its code and by its state. */
export class StackUsingCluster {
  constructor(
    readonly stack: Stack,
    readonly state: State,
    /** Those of its declared connections that lead to the cluster. */
    readonly connections: ListedConnection[],
    private readonly cluster: KnownCluster,
    /** Why it could not be settled what the stack has there. */
    readonly error?: Error,
  ) {}

  /** The deployed accounts that a rotation replaces. */
  get reissued(): AccountEntry[] {
    return this.accounts.filter(({ reissueOnRotation }) => reissueOnRotation);
  }

  get accounts(): AccountEntry[] {
    return this.stack.inventory.accounts
      .filter(({ connection }) => this.connections.some(({ path }) => path === connection))
      .filter(({ resources }) => resources.some((address) => this.state.find(address)));
  }

  /** What state holds of the cluster's contents, those of modules included. */
  get contents(): Instance[] {
    const listed = new Set(this.connections.flatMap(({ contents }) => contents));
    return this.managed.filter((instance) => this.usesConnection(instance) || listed.has(instance.address));
  }

  /** Whether it signs in with a credential of its own, which a reset kills and no deploy renews. */
  get hasOwnCredential(): boolean {
    return this.connections.some(({ address }) => !address);
  }

  tokens(kind: Kind): HeldCredential[] {
    const { stack, error } = this;
    const isOfCluster = (instance: Instance, token: string): boolean =>
      this.usesConnection(instance) || this.cluster.accountUids.has(claimsOf(token)?.accountUid ?? "");
    const tokens = tokensIn(stack, this.state, isOfCluster);
    if (error) {
      const secret = { missingBecause: error.message };
      tokens.push({ name: `any other account in stack ${stack.name}`, kind: "token", stack: stack.name, secret });
    }
    // With no declared connection, only the UID of its account tells which cluster a token is for.
    const needsAccountUids = Boolean(stack.rootModule) || this.hasUndeclaredConnection;
    if (needsAccountUids && this.cluster.accountUids.size === 0 && this.state.instances.some(tokenIn)) {
      const secret = { missingBecause: "the cluster did not list its accounts" };
      const keptBecause = stack.rootModule && "no construct of this library manages it";
      tokens.push({
        name: `any account in stack ${stack.name}`,
        kind: "token",
        stack: stack.name,
        secret,
        keptBecause,
      });
    }
    return kind === WIPE ? tokens.map((token) => ({ ...token, keptBecause: undefined })) : tokens;
  }

  /** The addresses that such a reset gives a new value. */
  changedBy(kind: Kind): string[] {
    const attributes = kind === WIPE ? [...CA_ATTRIBUTES, "host", "contents", "after_wipe"] : CA_ATTRIBUTES;
    const signals = this.connections.flatMap(({ address }) =>
      address ? attributes.map((name) => `${address}.${name}`) : [],
    );
    const kubeconfigs = adminKubeconfigsOf(this.stack).filter((address) => this.isOfCluster(this.state.find(address)));
    const remade =
      kind === WIPE
        ? [...this.connections.flatMap(({ contents }) => contents), ...this.settings.map(({ address }) => address)]
        : this.reissued.flatMap(tokenResourcesOf);
    return [...signals, ...kubeconfigs, ...remade];
  }

  /** Whether the stack must be deployed after such a reset. */
  isAffectedBy(kind: Kind): boolean {
    if (this.error || this.hasUndeclaredConnection) return true;
    if (this.state.instances.length === 0) return false;
    if (this.tokens(kind).some(({ keptBecause }) => !keptBecause)) return true;
    const hasContents = this.contents.length > 0 || this.settings.length > 0;
    const mayHaveContents = this.hasUndeclaredProvider || configuresProvider(this.stack, this.changedBy(kind));
    if (kind === WIPE && (hasContents || mayHaveContents)) return true;
    const hasAccount = kind !== WIPE && this.reissued.length > 0;
    return hasAccount || dependentsOf(this.stack, this.changedBy(kind)).size > 0;
  }

  /** Whether state shows that the stack has not been deployed since the cluster got this CA. */
  isBehind(kind: Kind, admin: AdminKubeconfig): boolean {
    const hasOldCa = this.managed.some(
      (instance) => this.isConnection(instance) && instance.attributes.ca_fingerprint !== admin.caFingerprint,
    );
    const hasOldToken = this.tokens(kind).some((token) => !token.keptBecause && !isIssuedUnder(token, admin));
    return hasOldCa || hasOldToken || this.reissued.some((account) => !this.state.tokenOf(account));
  }

  private get managed(): Instance[] {
    return this.state.instances.filter(({ mode }) => mode === "managed");
  }

  private get settings(): Instance[] {
    return this.managed.filter((instance) => SETTINGS.includes(instance.type) && this.isOfCluster(instance));
  }

  /** A connection that has been renamed or removed in the code, and not yet in state. */
  private get hasUndeclaredConnection(): boolean {
    const declared = this.connections.map(({ address }) => address);
    return this.managed.some((instance) => this.isConnection(instance) && !declared.includes(instance.address));
  }

  /** State does not say where such a provider led. */
  private get hasUndeclaredProvider(): boolean {
    const declared = Object.values(this.stack.configuration.provider ?? {}).flatMap((blocks = []) => blocks);
    const aliases = new Set(declared.map(({ alias }) => alias));
    return this.managed.some(
      ({ type, providerAlias }) =>
        /^(kubernetes|helm)_/.test(type) && providerAlias !== undefined && !aliases.has(providerAlias),
    );
  }

  private isConnection(instance: Instance): boolean {
    return instance.type === "ovhkube_connection" && this.isOfCluster(instance);
  }

  private isOfCluster(instance?: Instance): boolean {
    return instance?.attributes.kube_id === this.cluster.id;
  }

  private usesConnection({ providerAlias }: Instance): boolean {
    return this.connections.some(({ alias }) => alias === providerAlias);
  }
}

/** A connection whose CA is not known at synth takes the digest of its text for a fingerprint. */
export function isIssuedUnder({ issuedUnder }: HeldCredential, admin: AdminKubeconfig): boolean {
  const ofText = createHash("sha256").update(admin.clusterCaCertificate.replace(/\s/g, "")).digest("hex");
  return issuedUnder === admin.caFingerprint || issuedUnder === ofText;
}

/** Asks the cluster for its accounts. One that does not answer is known by its id and address alone. */
export async function knownCluster(
  id: string,
  path: string | undefined,
  admin?: AdminKubeconfig,
): Promise<KnownCluster> {
  const listing =
    admin && adminClient(admin).list<{ metadata: { uid: string } }>("/api/v1/serviceaccounts", { metadataOnly: true });
  const accounts = (await listing?.catch(() => [])) ?? [];
  return { id, path, server: admin, accountUids: new Set(accounts.map(({ metadata }) => metadata.uid)) };
}

/** One for every stack of the project. A stack that has nothing in the cluster is affected by no reset. */
export function findStacksUsing(deployer: Deployer, cluster: KnownCluster): Promise<StackUsingCluster[]> {
  const { project } = deployer;
  const all = connectionsOf(project.stacks);

  async function leadsHere(connection: ListedConnection, state: State): Promise<boolean> {
    const stored = connection.address && state.find(connection.address);
    if (stored) return stored.attributes.kube_id === cluster.id;
    if (connection.address) return isDeclaredFor(connection, cluster);
    if (!state.instances.some(({ providerAlias }) => providerAlias === connection.alias)) return false;
    if (!cluster.server) throw new Error(`Cannot tell whether ${connection.path} leads to this cluster.`);
    const { host, clusterCaCertificate } = connection;
    return isSameServer(
      await project.terraform(connection.stack).evaluate({ host, clusterCaCertificate }),
      cluster.server,
    );
  }

  async function examine(stack: Stack): Promise<StackUsingCluster> {
    const connections: ListedConnection[] = [];
    const errors: Error[] = [];
    const noteError = (error: Error): undefined => void errors.push(error);
    const state = (await deployer.state(stack).catch(noteError)) ?? new State("");
    for (const connection of all.filter((each) => each.stack === stack)) {
      if (await leadsHere(connection, state).catch(noteError)) connections.push(connection);
    }
    project.signal.throwIfAborted();
    return new StackUsingCluster(stack, state, connections, cluster, errors[0]);
  }

  const readers = new Semaphore(STATES_AT_ONCE);
  return Promise.all(project.stacks.map((stack) => readers.runExclusive(() => examine(stack))));
}

function isDeclaredFor({ cluster: declared }: ListedConnection, { id, path }: KnownCluster): boolean {
  return declared !== undefined && (declared.path === path || declared.kubeId === id);
}

/** The address may be a proxy's, and the CA may be out of date, so either is enough. */
function isSameServer(one: Server, other: Server): boolean {
  const bare = (pem?: string): string | undefined => pem?.replace(/\s/g, "");
  return (
    spelledAlike(one.host) === spelledAlike(other.host) ||
    bare(one.clusterCaCertificate) === bare(other.clusterCaCertificate)
  );
}
