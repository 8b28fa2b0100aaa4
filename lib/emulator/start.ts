import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { publicApp } from "./api/app";
import { controlApp } from "./api/control";
import { Gateway } from "./api/gateway";
import { changeBehaviour, defaultBehaviour, type Behaviour } from "./behaviour";
import { Operations } from "./cloud/operations";
import { Project } from "./cloud/project";
import { startRealHost } from "./control-plane/real-host";
import { standInHost } from "./control-plane/stand-in";
import { checkDuration, Emulator } from "./emulator";
import { FailingImages } from "./workloads/failing-images";

/** Options of `startEmulator`. */
export interface EmulatorOptions {
  /**
   * The port to listen on, on 127.0.0.1.
   * @default any free port
   */
  readonly port?: number;
  /**
   * Whether each cluster runs a real kube-apiserver and kube-controller-manager. Without them no program is needed,
   * and a cluster's address answers only `/version`, `/readyz` and a read of the `kube-system` namespace.
   * @default true
   */
  readonly controlPlanes?: boolean;
  /**
   * Whether each control plane also has Node objects, a scheduler and workload controllers, so that pods become ready,
   * Jobs finish, load balancers get an address and volume claims bind. No container runs.
   * @default true
   */
  readonly workloads?: boolean;
  /**
   * Whether each cluster gets stand-ins for what OVH runs in `kube-system` on its plan, such as the network plugin, with
   * their service accounts and rights. It needs `workloads`.
   * @default false
   */
  readonly addOns?: boolean;
  /**
   * The images whose containers exit with an error. A name with no tag stands for all its tags.
   * @default none
   */
  readonly failingImages?: readonly string[];
  /**
   * The least time that an asynchronous operation takes.
   * @default 100
   */
  readonly operationMs?: number;
  /**
   * The delay before each call is handled.
   * @default 0
   */
  readonly latencyMs?: number;
  /**
   * How to play the points that OVH leaves undocumented.
   * @default the first value of each of `behaviourSwitches`
   */
  readonly behaviour?: Partial<Behaviour>;
}

/** Starts an emulator of OVHcloud's Managed Kubernetes API on loopback. Call `stop` on it when done. */
export async function startEmulator(options: EmulatorOptions = {}): Promise<Emulator> {
  const {
    port = 0,
    controlPlanes = true,
    workloads = true,
    addOns = false,
    operationMs = 100,
    latencyMs = 0,
  } = options;
  if (addOns && !(controlPlanes && workloads)) {
    throw new Error("Add-ons are workloads, and this emulator runs none. Leave control planes and workloads on.");
  }
  const behaviour = { ...defaultBehaviour };
  changeBehaviour(behaviour, options.behaviour ?? {});
  checkDuration("latencyMs", latencyMs);
  const operations = new Operations(behaviour, checkDuration("operationMs", operationMs));
  const failingImages = new FailingImages(controlPlanes && workloads);
  failingImages.names = options.failingImages ?? [];

  const host = controlPlanes ? await startRealHost(workloads, failingImages) : standInHost;
  const project = new Project(behaviour, operations, host, addOns);
  const gateway = new Gateway(project, latencyMs);
  const app = new Hono().route("/emulator", controlApp(gateway, failingImages)).route("/", publicApp(gateway));
  // Closing an idle connection just as a client reuses it would be a fault that nobody injected.
  const server = createServer({ keepAliveTimeout: 0 }, getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen({ port, host: "127.0.0.1" }), "listening");
  } catch (cause) {
    await project.close();
    throw new Error(`The emulator cannot listen on port ${port}: ${(cause as Error).message}`, { cause });
  }
  return new Emulator(gateway, server, failingImages);
}
