import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../tools/programs";
import type { ControlPlaneHost } from "./control-plane";
import { etcdFlags, etcdSocket } from "./flags";
import { supervise, temporaryFolder } from "../tools/processes";
import type { FailingImages } from "../workloads/failing-images";
import { waitUntil } from "./readiness";
import { RealControlPlane } from "./real";

const assignedPorts = new Set<number>();

/** A free port below those that the system hands out, so that no connection takes it while its server restarts. */
async function lastingPort(): Promise<number> {
  for (;;) {
    const port = randomInt(10_000, 32_768);
    if (assignedPorts.has(port)) continue;
    assignedPorts.add(port);
    const probe = createServer();
    try {
      await once(probe.listen(port, "127.0.0.1"), "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}

/** Finds the programs and starts the etcd that real control planes share. */
export async function startRealHost(runsWorkloads: boolean, failingImages: FailingImages): Promise<ControlPlaneHost> {
  const etcdProgram = await findProgram("etcd");
  const apiServer = await findProgram("kube-apiserver");
  const controllerManager = await findProgram("kube-controller-manager");
  const workloads = runsWorkloads ? { scheduler: await findProgram("kube-scheduler"), failingImages } : undefined;
  const folder = await temporaryFolder(join(tmpdir(), "kubecreds-emulator-"));
  const etcd = supervise(etcdProgram, etcdFlags, folder.path);
  const close = async (): Promise<void> => {
    await etcd.stop();
    await folder.remove();
  };
  try {
    await waitUntil("etcd", async () => existsSync(join(folder.path, etcdSocket)), etcd.assertRunning);
  } catch (error) {
    await close();
    throw error;
  }
  const installation = { folder: folder.path, apiServer, controllerManager, etcd, workloads };
  return { create: async () => new RealControlPlane(installation, await lastingPort()), close };
}
