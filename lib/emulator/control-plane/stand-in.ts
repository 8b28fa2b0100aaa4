import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { Mutex } from "async-mutex";
import type { ControlPlane, ControlPlaneHost, ControlPlaneSettings } from "./control-plane";

function answer(settings: ControlPlaneSettings, request: IncomingMessage, response: ServerResponse): void {
  const [major, minor] = settings.version.split(".");
  const path = request.url?.split("?")[0];
  // As a real server does, it finishes the handshake with a certificate that it then refuses.
  if (!(request.socket as TLSSocket).authorized) {
    response.writeHead(401, { "Content-Type": "application/json" });
    response.end(
      JSON.stringify({ apiVersion: "v1", kind: "Status", status: "Failure", code: 401, message: "Unauthorized" }),
    );
    return;
  }
  if (path === "/readyz") {
    response.end("ok");
    return;
  }
  const objects: Record<string, object | undefined> = {
    "GET /api": { kind: "APIVersions", versions: ["v1"] },
    "GET /version": { major, minor, gitVersion: `v${settings.version}` },
    "GET /api/v1/namespaces/kube-system": {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name: "kube-system", uid: settings.storageId },
    },
  };
  const object = objects[`${request.method} ${path}`];
  const message = "The emulator runs without control planes, so this cluster holds no objects.";
  response.writeHead(object ? 200 : 404, { "Content-Type": "application/json" });
  response.end(JSON.stringify(object ?? { apiVersion: "v1", kind: "Status", status: "Failure", code: 404, message }));
}

/** Answers the few calls by which a client checks its credentials. It listens only once its address is asked for. */
class StandIn implements ControlPlane {
  private readonly lock = new Mutex();
  private readonly sockets = new Set<Socket>();
  private settings?: ControlPlaneSettings;
  private listener?: Server;
  private disposed = false;

  server(): Promise<string> {
    return this.lock.runExclusive(async () => {
      if (this.disposed) throw new Error("The control plane is gone.");
      this.listener ??= await this.listen();
      return `https://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
    });
  }

  start(settings: ControlPlaneSettings): Promise<void> {
    return this.lock.runExclusive(async () => {
      if (this.listener) await this.secure(this.listener, settings);
      this.settings = settings;
    });
  }

  stop(): Promise<void> {
    return this.lock.runExclusive(() => {
      this.settings = undefined;
      for (const socket of this.sockets) socket.destroy();
    });
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await this.stop();
    this.listener?.close();
  }

  private async listen(): Promise<Server> {
    const listener = createServer({ requestCert: true, rejectUnauthorized: false }, (request, response) => {
      if (this.settings) answer(this.settings, request, response);
    });
    // While stopped it turns callers away but stays bound, so that nothing else can take the port.
    listener.on("connection", (socket: Socket) => {
      this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
      if (!this.settings) socket.destroy();
    });
    if (this.settings) await this.secure(listener, this.settings);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    return listener;
  }

  private async secure(listener: Server, { authority }: ControlPlaneSettings): Promise<void> {
    listener.setSecureContext({ ...(await authority.issueServer()), ca: await authority.certificate() });
  }
}

/** Control planes that need no program. */
export const standInHost: ControlPlaneHost = {
  create: async () => new StandIn(),
  close: async () => undefined,
};
