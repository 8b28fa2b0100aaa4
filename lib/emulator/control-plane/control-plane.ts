import type { Oidc } from "../cloud/schemas";
import type { Workloads } from "../workloads/workloads";
import type { Authority } from "./authority";

/** What a control plane serves. */
export interface ControlPlaneSettings {
  readonly authority: Authority;
  /** Names the stored objects: a new id is an empty cluster. */
  readonly storageId: string;
  /** Names the key that signs service-account tokens: a new id revokes them. */
  readonly serviceAccountKeyId: string;
  readonly version: string;
  readonly admissionPlugins: readonly string[];
  readonly oidc?: Oidc;
}

/** One cluster's API server, whose address never changes. */
export interface ControlPlane {
  /** The host and port, if they are known before `server` is called. */
  readonly address?: string;
  /** Absent if it has no nodes and runs no pods. */
  readonly workloads?: Workloads;
  /** The URL for a kubeconfig. */
  server(): Promise<string>;
  /** Resolves once it serves with these settings, restarting if it must. */
  start(settings: ControlPlaneSettings): Promise<void>;
  stop(): Promise<void>;
  /** Stops for good. */
  dispose(): Promise<void>;
}

/** Makes control planes, and owns what they share. */
export interface ControlPlaneHost {
  create(): Promise<ControlPlane>;
  close(): Promise<void>;
}
