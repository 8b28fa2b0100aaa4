import { Mutex } from "async-mutex";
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

/** Stands in for one cluster's kubelets, load balancers and storage drivers. It outlives restarts of the API server. */
export class Workloads {
  private readonly nextPodAddress = addressesIn("10.2");
  /** From a range that is kept for tests, and is never routed. */
  private readonly nextPublicAddress = addressesIn("198.18");
  private readonly nodeLock = new Mutex();
  private readonly warnings = new Set<string>();
  private machines = new Map<string, Machine>();
  private furnishedStorageId?: string;
  private api?: Api;

  constructor(private readonly failingImages: FailingImages) {}

  /** Begins to tend a started API server. `assertViable` throws once a program of the control plane has stopped. */
  async connect(api: Api, storageId: string, assertViable: () => void): Promise<void> {
    this.api = api;
    // Only a new or wiped cluster gets them, so that a class that the user has deleted stays deleted.
    if (this.furnishedStorageId !== storageId) await addStorageClasses(api);
    this.furnishedStorageId = storageId;
    const report = this.reporter(api);
    follow<Pod>(api, "pods", (pod) => this.tendPod(api, pod), report);
    follow<Service>(api, "services", (service) => this.tendService(api, service), report);
    follow<Claim>(api, "persistentvolumeclaims", (claim) => tendClaim(api, claim), report);
    follow<Volume>(api, "persistentvolumes", (volume) => tendVolume(api, volume), report);
    void repeat(api, assertViable, report);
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
