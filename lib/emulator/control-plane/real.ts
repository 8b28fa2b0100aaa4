import { generateKeyPairSync } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Mutex } from "async-mutex";
import type { ControlPlane, ControlPlaneSettings } from "./control-plane";
import { apiServerFlags, controllerManagerFlags, type Files } from "./flags";
import { renderKubeconfig } from "./kubeconfig";
import { supervise, type Flags, type Supervised } from "../tools/processes";
import { apiServerIsReady, controllersAreReady, waitUntil } from "./readiness";

/** What real control planes share. */
export interface Installation {
  readonly folder: string;
  readonly apiServer: string;
  readonly controllerManager: string;
  readonly etcd: Supervised;
}

function needsRestart(running: ControlPlaneSettings, wanted: ControlPlaneSettings): boolean {
  // There is one build of Kubernetes, whichever version the cluster claims.
  const comparable = ({ authority, version, ...rest }: ControlPlaneSettings): object => rest;
  return running.authority !== wanted.authority || !isDeepStrictEqual(comparable(running), comparable(wanted));
}

/** A kube-apiserver and a kube-controller-manager. */
export class RealControlPlane implements ControlPlane {
  readonly address: string;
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
    await Promise.all(this.processes.splice(0).map((process) => process.stop()));
  }

  private async launch(settings: ControlPlaneSettings): Promise<void> {
    const { authority } = settings;
    const ca = await authority.certificate();
    const kubeconfig = renderKubeconfig("local", await this.server(), ca, await authority.administrator());
    const files = await this.write({
      ...(await authority.issueServer()),
      ca,
      kubeconfig,
      serviceAccountKey: this.keyNamed(settings.serviceAccountKeyId),
      oidcCa: Buffer.from(settings.oidc?.caContent ?? "", "base64").toString(),
    });
    await this.run(this.installation.apiServer, apiServerFlags(settings, this.port, files), () =>
      apiServerIsReady(kubeconfig),
    );
    await this.run(this.installation.controllerManager, controllerManagerFlags(files), () =>
      controllersAreReady(kubeconfig, ca),
    );
  }

  private async run(program: string, flags: Flags, isReady: () => Promise<boolean>): Promise<void> {
    this.assertViable();
    this.processes.push(supervise(program, flags, this.installation.folder));
    await waitUntil(program, isReady, () => this.assertViable());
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
