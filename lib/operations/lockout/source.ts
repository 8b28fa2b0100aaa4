import type { AuditReport } from "../../audit/report";
import type { Credential, KubeClient } from "../../kube/client";
import { certificatesIn } from "../../kube/server";
import type { ClusterApi } from "../../ovh/cluster";
import type { PlannedChange } from "../errors";
import type { ClusterIdentity, PendingStack } from "../pipeline/result";
import type { HeldCredential } from "../proof/credentials";

/** An admin's way into a cluster, as of now. */
export interface AdminAccess {
  /** It has no signal, so that Ctrl-C cannot come between the deletion of an account and its creation. */
  readonly client: KubeClient;
  readonly caFingerprint?: string;
  /** The client certificate of OVH's admin kubeconfig. */
  readonly certificate?: Credential;
}

/** One cluster of a lockout. */
export interface LockoutCluster {
  /** The construct's path, or whatever else the user calls it. */
  readonly target: string;
  readonly identity: ClusterIdentity;
  /** Absent unless the cluster is OVH's. */
  readonly api?: ClusterApi;
  /** Each call fetches the credentials again. */
  connect(): Promise<AdminAccess>;
  audit(): Promise<AuditReport>;
  /** Rotates the CA, and issues no token. Absent if the CA is to stay. */
  readonly rotate?: () => Promise<void>;
}

/** What the declarations hold for one cluster. */
export interface DeclaredTokens {
  readonly credentials: HeldCredential[];
  /** The Secrets that belong to those tokens, as `namespace/name`. */
  readonly secrets: string[];
}

export interface SourceCheck {
  /** The digest of each stack that will be deployed, by its name. */
  readonly digests: Record<string, string>;
  /** What is applied too, with `includeOtherChanges`. */
  readonly unrelated: PlannedChange[];
  readonly tokens: ReadonlyMap<LockoutCluster, DeclaredTokens>;
}

/** The clusters of a lockout, and what is declared in them. */
export interface LockoutSource {
  readonly clusters: LockoutCluster[];
  /** The deploys that `deploy` never makes, and that must follow the lockout. Known after `check`. */
  readonly leftToDeploy?: PendingStack[];
  /** What the user may have to do by hand before those, as lines of text. */
  readonly manualSteps?: string[];
  /**
   * Throws for whatever would keep a rotation or `deploy` from working. A stack that still has
   * its digest in `earlier` is not checked again. The clusters in `rotated` need no rotation any more.
   * It finishes their interrupted rotations, and changes nothing else.
   */
  check(earlier: Record<string, string>, rotated: LockoutCluster[]): Promise<SourceCheck>;
  /** Throws if what was checked has changed during the approval. */
  confirm(): Promise<void>;
  /** Issues the declared tokens, and delivers them. It gives the stacks that are still behind. */
  deploy(): Promise<PendingStack[]>;
}

/** For clusters in which nothing is declared. */
export function withoutDeclarations(clusters: LockoutCluster[]): LockoutSource {
  return {
    clusters,
    check: async () => ({ digests: {}, unrelated: [], tokens: new Map() }),
    confirm: async () => undefined,
    deploy: async () => [],
  };
}

/** For a cluster that is not reached through OVH. */
export function accessThrough(client: KubeClient): AdminAccess {
  const [ca] = certificatesIn(client.server.clusterCaCertificate ?? "");
  return { client, caFingerprint: ca?.fingerprint256.replaceAll(":", "").toLowerCase() };
}
