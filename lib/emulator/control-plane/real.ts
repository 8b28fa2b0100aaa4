import { generateKeyPairSync } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Mutex } from "async-mutex";
import type { ControlPlane, ControlPlaneSettings } from "./control-plane";
import { apiServerFlags, controllerManagerFlags, egressConfiguration, schedulerFlags, type Files } from "./flags";
import { renderKubeconfig } from "./kubeconfig";
import { supervise, type Flags, type Supervised } from "../tools/processes";
import { Api } from "../workloads/api";
import type { FailingImages } from "../workloads/failing-images";
import { Workloads } from "../workloads/workloads";
import { apiServerIsReady, controllersAreReady, waitUntil } from "./readiness";

/** What real control planes share. */
export interface Installation {
  readonly folder: string;
  readonly apiServer: string;
  readonly controllerManager: string;
  readonly etcd: Supervised;
  /** Absent if the clusters run no workloads. */
  readonly workloads?: { readonly scheduler: string; readonly failingImages: FailingImages };
}

function needsRestart(running: ControlPlaneSettings, wanted: ControlPlaneSettings): boolean {
  // There is one build of Kubernetes, whichever version the cluster claims.
  const comparable = ({ authority, version, ...rest }: ControlPlaneSettings): object => rest;
  return running.authority !== wanted.authority || !isDeepStrictEqual(comparable(running), comparable(wanted));
}

/** A kube-apiserver and a kube-controller-manager, and for workloads a kube-scheduler. */
export class RealControlPlane implements ControlPlane {
  readonly address: string;
  readonly workloads?: Workloads;
  private readonly lock = new Mutex();
  private processes: Supervised[] = [];
  private running?: ControlPlaneSettings;
  private serviceAccountKey?: { id: string; pem: string };
  private disposed = false;

  constructor(
    private readonly installation: Installation,
    private readonly port: number,
  ) {
    this.address = `127.0.0.1:${port}`;
    this.workloads = installation.workloads && new Workloads(installation.workloads.failingImages);
  }

  async server(): Promise<string> {
    return `https://${this.address}`;
  }

  start(settings: ControlPlaneSettings): Promise<void> {
    return this.lock.runExclusive(async () => {
      if (this.running && !needsRestart(this.running, settings)) return;
      await this.endProcesses();
      await this.launch(settings);
      this.running = settings;
    });
  }

  stop(): Promise<void> {
    return this.lock.runExclusive(() => this.endProcesses());
  }

  dispose(): Promise<void> {
    this.disposed = true;
    return this.stop();
  }

  private async endProcesses(): Promise<void> {
    this.running = undefined;
    this.workloads?.disconnect();
    await Promise.all(this.processes.splice(0).map((process) => process.stop()));
  }

  private async launch(settings: ControlPlaneSettings): Promise<void> {
    const { authority } = settings;
    const ca = await authority.certificate();
    const [server, administrator] = [await this.server(), await authority.administrator()];
    const kubeconfig = renderKubeconfig("local", server, ca, administrator);
    const files = await this.write({
      ...(await authority.issueServer()),
      ca,
      kubeconfig,
      egress: egressConfiguration,
      serviceAccountKey: this.keyNamed(settings.serviceAccountKeyId),
      oidcCa: Buffer.from(settings.oidc?.caContent ?? "", "base64").toString(),
    });
    const { apiServer, controllerManager, workloads } = this.installation;
    const assertViable = (): void => this.assertViable();
    this.run(apiServer, apiServerFlags(settings, this.port, files, Boolean(workloads)));
    await waitUntil(apiServer, () => apiServerIsReady(kubeconfig), assertViable);
    this.run(controllerManager, controllerManagerFlags(files, Boolean(workloads)));
    // Nothing waits for the scheduler: it takes up whatever pods it finds.
    if (workloads) this.run(workloads.scheduler, schedulerFlags(files));
    await this.workloads?.connect(new Api(server, ca, administrator), assertViable);
    await waitUntil(controllerManager, () => controllersAreReady(kubeconfig, ca), assertViable);
  }

  private run(program: string, flags: Flags): void {
    this.assertViable();
    this.processes.push(supervise(program, flags, this.installation.folder));
  }

  private assertViable(): void {
    if (this.disposed) throw new Error("The control plane is gone.");
    for (const process of [this.installation.etcd, ...this.processes]) process.assertRunning();
  }

  private keyNamed(id: string): string {
    if (this.serviceAccountKey?.id !== id) {
      const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      this.serviceAccountKey = { id, pem: privateKey.export({ type: "sec1", format: "pem" }).toString() };
    }
    return this.serviceAccountKey.pem;
  }

  private async write(contents: Files): Promise<Files> {
    const folder = join(this.installation.folder, String(this.port));
    await mkdir(folder, { recursive: true });
    const paths = { ...contents };
    for (const name of Object.keys(contents) as (keyof Files)[]) {
      paths[name] = join(folder, name);
      await writeFile(paths[name], contents[name], { mode: 0o600 });
    }
    return paths;
  }
}
