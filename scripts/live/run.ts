import { randomBytes } from "node:crypto";
import { OvhClient } from "../../lib/ovh/client";
import type { OvhConfiguration } from "../../lib/ovh/configuration";
import { isNotFound, messageOf, OutcomeUnknownError } from "../../lib/ovh/errors";
import { ProjectApi } from "../../lib/ovh/project";
import { Deadline } from "../../lib/ovh/wait";
import { orNotFound } from "../../lib/ovh/live-cluster";
import { whenFree } from "../../lib/ovh/operations/sending";
import { type Finding, Findings } from "./findings";
import { probeLockout } from "./probe-lockout";
import { probePools } from "./probe-pools";
import { probeDeleteAndUpgrade, probeReinstall, probeRotation } from "./probe-resets";
import * as settings from "./probe-settings";
import { OPERATION_LIMIT_MS, Subject } from "./subject";

export interface LiveOptions {
  readonly configuration: OvhConfiguration;
  readonly serviceName: string;
  readonly region: string;
  readonly flavor: string;
  /** How long a status may take to leave READY. */
  readonly settleMs: number;
  /** Stops the probes, but not the clean-up. */
  readonly signal: AbortSignal;
  readonly log: (line: string) => void;
}

export interface LiveReport {
  readonly findings: Finding[];
  /** The steps that failed, the clean-up included. */
  readonly problems: string[];
}

/** Creates one cluster, learns from it what it can, and deletes it. */
export class LiveRun {
  private readonly name = `kubecreds-live-${randomBytes(6).toString("hex")}`;
  private readonly findings = new Findings();
  private readonly problems: string[] = [];
  /** Deaf to Ctrl-C, so that neither the new id nor the deletion is lost to it. */
  private readonly project: ProjectApi;

  constructor(private readonly options: LiveOptions) {
    this.project = new ProjectApi(new OvhClient(options.configuration), options.serviceName);
  }

  async run(): Promise<LiveReport> {
    const id = await this.create();
    try {
      await this.probe(id);
    } finally {
      await this.remove(id).catch((error) => {
        this.problems.push(`CLUSTER ${id} MAY STILL BE BILLED: delete it in the OVHcloud console. ${messageOf(error)}`);
      });
    }
    return { findings: this.findings.list(), problems: this.problems };
  }

  private async create(): Promise<string> {
    const { region, flavor, settleMs, signal, log } = this.options;
    if (!(await this.project.flavors(region)).some(({ name }) => name === flavor)) {
      throw new Error(`${region} has no flavor ${JSON.stringify(flavor)}. Check --region and --flavor.`);
    }
    const earlierIds = await this.project.listClusterIds();
    signal.throwIfAborted();
    log(`Creating cluster ${this.name} in ${region}`);
    try {
      return (await this.project.createCluster({ name: this.name, region, kubeProxyMode: settings.PROXY_MODE })).id;
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) throw error;
      const search = new Deadline(settleMs).poll("the cluster to appear", async () => {
        const newIds = (await this.project.listClusterIds()).filter((id) => !earlierIds.includes(id));
        const clusters = await Promise.all(newIds.map((id) => this.project.cluster(id).find()));
        return clusters.find((cluster) => cluster?.name === this.name)?.id;
      });
      return search.catch(() => {
        throw new Error(
          `${error.message}\nIf a cluster named ${this.name} appears, delete it in the OVHcloud console.`,
        );
      });
    }
  }

  private async probe(id: string): Promise<void> {
    const { configuration, serviceName, flavor, settleMs, signal, log } = this.options;
    const client = new OvhClient(configuration, { signal });
    const subject = new Subject(client, new ProjectApi(client, serviceName).cluster(id), this.findings, settleMs);
    const steps: Record<string, () => Promise<void>> = {
      [`Waiting for cluster ${id}`]: () => settings.probeCreation(subject),
      "Sending calls that should be refused": () => settings.probeRefusals(subject, configuration),
      "Changing the customization": () => settings.probeCustomization(subject),
      "Creating and changing pools": () => probePools(subject, flavor),
      "Setting OIDC": () => settings.probeOidc(subject),
      "Setting IP restrictions": () => settings.probeRestrictions(subject),
      "Resetting the kubeconfig": () => probeRotation(subject),
      "Locking out: rotating again, and replacing every account": () => probeLockout(subject, settleMs, signal, log),
      "Resetting the cluster, and reinstalling its node": () => probeReinstall(subject),
      "Resetting the cluster, deleting its node, and upgrading it": () => probeDeleteAndUpgrade(subject, this.name),
    };
    for (const [title, step] of Object.entries(steps)) {
      log(title);
      try {
        await step();
      } catch (error) {
        this.problems.push(`${title}: ${signal.aborted ? "Interrupted." : messageOf(error)}`);
        // One failed step need not waste the cluster, unless it is broken.
        const cluster = signal.aborted ? undefined : await subject.api.find().catch(() => undefined);
        if (cluster?.status !== "READY") return;
      }
    }
  }

  private async remove(id: string): Promise<void> {
    this.options.log(`Deleting cluster ${id}`);
    const api = this.project.cluster(id);
    const cluster = { api, settleMs: this.options.settleMs };
    const deadline = new Deadline(OPERATION_LIMIT_MS);
    await whenFree(deadline, cluster, () => api.delete()).catch(async (error) => {
      // A new cluster answers 404 for a while, which find() waits out.
      if (!isNotFound(error)) throw error;
      if (await api.find()) await whenFree(deadline, cluster, () => api.delete());
    });
    await deadline.poll("the cluster to be deleted", async () => ((await api.find()) ? undefined : true));
    this.findings.note("deletedCluster", (await orNotFound(api.get())) ? "readable" : "notFound");
  }
}
