import { Mutex } from "async-mutex";
import { addCiliumIdentity, installAddOns } from "../add-ons/install";
import type { Plan } from "../cloud/cluster-settings";
import { addressesIn } from "./addresses";
import type { Api, KubeObject } from "./api";
import type { FailingImages } from "./failing-images";
import { follow, repeat } from "./follow";
import { syncNodes, type Machine } from "./nodes";
import { isSameStatus, podStatus, type Pod } from "./pod-status";
import { addStorageClasses, tendClaim, tendVolume, type Claim, type Volume } from "./volumes";

interface Service extends KubeObject {
  readonly spec: { readonly type: string; readonly loadBalancerIP?: string };
  readonly status: { readonly loadBalancer?: { readonly ingress?: object[] } };
}

/** What OVH puts in a cluster. */
export interface InitialContents {
  /** Changes in a wipe. */
  readonly storageId: string;
  readonly plan: Plan;
  /** Absent if the cluster gets no add-ons. */
  readonly addOnRelease?: number;
}

/** Stands in for one cluster's kubelets, load balancers and storage drivers. It outlives restarts of the API server. */
export class Workloads {
  private readonly nextPodAddress = addressesIn("10.2");
  /** From a range that is kept for tests, and is never routed. */
  private readonly nextPublicAddress = addressesIn("198.18");
  private readonly nodeLock = new Mutex();
  private readonly warnings = new Set<string>();
  private machines = new Map<string, Machine>();
  private installed?: InitialContents;
  private api?: Api;

  constructor(private readonly failingImages: FailingImages) {}

  /** Begins to tend a started API server. `assertViable` throws once a program of the control plane has stopped. */
  async connect(api: Api, assertViable: () => void): Promise<void> {
    this.api = api;
    const report = this.reporter(api);
    follow<Pod>(api, "pods", (pod) => this.tendPod(api, pod), report);
    follow<Service>(api, "services", (service) => this.tendService(api, service), report);
    follow<Claim>(api, "persistentvolumeclaims", (claim) => tendClaim(api, claim), report);
    follow<Volume>(api, "persistentvolumes", (volume) => tendVolume(api, volume), report);
    void repeat(api, assertViable, report);
  }

  /** Writes only to a new, wiped or upgraded cluster, so that what the user has changed survives a restart. */
  async install(contents: InitialContents): Promise<void> {
    const { api, installed } = this;
    if (!api) throw new Error("The cluster's API server is down.");
    const { storageId, plan, addOnRelease } = contents;
    const isEmpty = installed?.storageId !== storageId;
    if (isEmpty) await addStorageClasses(api, plan);
    const needsAddOns = isEmpty || installed.addOnRelease !== addOnRelease;
    if (addOnRelease && needsAddOns) await installAddOns(api, plan, addOnRelease);
    this.installed = contents;
  }

  disconnect(): void {
    this.api?.close();
    this.api = undefined;
  }

  /** Resolves once the Node objects show these machines, or at once while the API server is down. */
  showMachines(machines: Machine[]): Promise<void> {
    return this.nodeLock.runExclusive(async () => {
      this.machines = new Map(machines.map((machine) => [machine.name, machine]));
      const { api } = this;
      if (api) await syncNodes(api, machines, this.reporter(api)).catch(this.reporter(api));
    });
  }

  private async tendPod(api: Api, pod: Pod): Promise<void> {
    // Kubernetes waits for the kubelet to confirm that the containers have stopped.
    if (pod.metadata.deletionGracePeriodSeconds) return api.remove("pods", pod);
    const machine = this.machines.get(pod.spec.nodeName ?? "");
    const isOver = pod.metadata.deletionTimestamp || ["Succeeded", "Failed"].includes(pod.status.phase);
    if (!machine?.inService || isOver) return;
    const status = podStatus(pod, (image) => this.failingImages.includes(image), new Date());
    if (isSameStatus(status, pod.status)) return;
    const runsCilium = this.installed?.plan === "standard" && this.installed.addOnRelease !== undefined;
    if (runsCilium && !pod.status.podIP && !pod.spec.hostNetwork) await addCiliumIdentity(api, pod);
    const podIP = pod.status.podIP ?? (pod.spec.hostNetwork ? machine.address : this.nextPodAddress());
    await api.patchStatus("pods", pod, { ...status, podIP, hostIP: machine.address });
  }

  private async tendService(api: Api, service: Service): Promise<void> {
    if (service.spec.type !== "LoadBalancer" || service.status.loadBalancer?.ingress) return;
    const ip = service.spec.loadBalancerIP ?? this.nextPublicAddress();
    await api.patchStatus("services", service, { loadBalancer: { ingress: [{ ip }] } });
  }

  /** Warns once of each failure. Those that come of closing the connection are expected. */
  private reporter(api: Api): (error: Error) => void {
    return ({ message }) => {
      if (api.signal.aborted || this.warnings.has(message)) return;
      this.warnings.add(message);
      process.emitWarning(`The emulator could not run a cluster's workloads: ${message}`);
    };
  }
}
