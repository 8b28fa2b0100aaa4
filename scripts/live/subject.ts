import type { OvhClient } from "../../lib/ovh/client";
import type { ClusterApi } from "../../lib/ovh/cluster";
import { OvhApiError } from "../../lib/ovh/errors";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { projectPath } from "../../lib/ovh/routes";
import { isFailedStatus } from "../../lib/ovh/model";
import { Deadline } from "../../lib/ovh/wait";
import type { Findings } from "./findings";

export const OPERATION_LIMIT_MS = 60 * 60_000;

/** OVH's refusal of a call, or undefined if it was accepted. Any other failure says nothing about OVH's rules. */
export async function refusalOf(call: Promise<unknown>): Promise<OvhApiError | undefined> {
  try {
    await call;
    return undefined;
  } catch (error) {
    if (error instanceof OvhApiError && error.status < 500 && error.status !== 429 && !error.missingActions.length) {
      return error;
    }
    throw error;
  }
}

export interface Passage {
  /** The first status other than READY, if one was seen. */
  readonly status?: string;
  /** Whether the cluster was still READY just after the call. */
  readonly wasLate: boolean;
}

/** The one cluster that the run has created, and the ways of watching it. */
export class Subject {
  readonly path: string;

  constructor(
    readonly client: OvhClient,
    readonly api: ClusterApi,
    readonly findings: Findings,
    private readonly settleMs: number,
  ) {
    this.path = `${projectPath(api.serviceName)}/kube/${api.kubeId}`;
  }

  async kubeconfig(): Promise<AdminKubeconfig> {
    return parseAdminKubeconfig(await this.api.fetchKubeconfig());
  }

  until<T>(description: string, check: () => Promise<T | undefined>): Promise<T> {
    return new Deadline(OPERATION_LIMIT_MS, this.client.signal).poll(description, check);
  }

  async ready(): Promise<void> {
    await this.until("the cluster to be READY", async () => {
      const status = (await this.api.find())?.status;
      if (status && isFailedStatus(status)) throw new Error(`The cluster is in status ${status}.`);
      return status === "READY" || undefined;
    });
  }

  async poolsReady(): Promise<void> {
    await this.until("the pools to be READY", async () => {
      const pools = await this.api.listPools();
      const failed = pools.find(({ status }) => isFailedStatus(status));
      if (failed) throw new Error(`Pool ${failed.name} is in status ${failed.status}.`);
      return pools.every((pool) => pool.status === "READY" && pool.currentNodes === pool.desiredNodes) || undefined;
    });
  }

  /** Follows a write until the cluster is READY again. `meanwhile` runs as soon as it has left READY. */
  async follow(write: Promise<unknown>, meanwhile?: () => Promise<void>): Promise<Passage> {
    await write;
    const givesUpAt = Date.now() + this.settleMs;
    let reads = 0;
    const status = await this.until("the status to change", async () => {
      const isLastLook = Date.now() > givesUpAt;
      const current = (await this.api.get()).status;
      reads++;
      return current !== "READY" || isLastLook ? current : undefined;
    });
    if (status === "READY") return { wasLate: true };
    await meanwhile?.();
    await this.ready();
    return { status, wasLate: reads > 1 };
  }

  /** What `look` saw, provided that the cluster was still busy afterwards. */
  async whileBusy<T>(look: () => Promise<T>): Promise<T | undefined> {
    const seen = await look();
    return (await this.api.get()).status === "READY" ? undefined : seen;
  }
}
