import { X509Certificate } from "node:crypto";
import { parse } from "yaml";
import { defaultBehaviour, startEmulator, type Emulator, type EmulatorOptions } from "../../lib/emulator";

export const subnetId = "11111111-1111-4111-8111-111111111111";
export const privateNetwork = { privateNetworkId: "network", nodesSubnetId: "subnet" };
export const standardPlan = { plan: "standard", region: "EU-WEST-PAR", ...privateNetwork };
export const oidc = { clientId: "kubernetes", issuerUrl: "https://127.0.0.1:1" };
export const subscription = { kind: "audit", streamId: subnetId };

/** Calls an emulator over HTTP, as a client would. */
export class Harness {
  emulator!: Emulator;
  private lastVlanId = 0;

  url(path: string) {
    const prefix = /^\/(kube|capabilities|network|region|operation)/.test(path)
      ? `/cloud/project/${this.emulator.serviceName}`
      : "";
    return this.emulator.env.OVH_ENDPOINT + prefix + path;
  }

  async send(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    const response = await fetch(this.url(path), {
      method,
      headers: headers ?? { Authorization: `Bearer ${this.emulator.env.OVH_ACCESS_TOKEN}` },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    const json: any = text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  }

  /** Makes a call that must succeed, and waits for its operation. */
  async ok(method: string, path: string, body?: unknown) {
    const { status, text, json } = await this.send(method, path, body);
    if (status !== 200) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    if (method !== "GET") await this.emulator.settled();
    return json;
  }

  get(path: string) {
    return this.ok("GET", path);
  }

  /** Creates a cluster, and returns its path. */
  async cluster(body: object = {}) {
    return `/kube/${(await this.ok("POST", "/kube", { name: "test", region: "GRA11", ...body })).id}`;
  }

  /** Creates a pool, and returns its path. */
  async pool(cluster: string, body: object = {}) {
    const { id } = await this.ok("POST", `${cluster}/nodepool`, { flavorName: "b3-8", name: "workers", ...body });
    return `${cluster}/nodepool/${id}`;
  }

  /** Creates a private network with one subnet and no gateway. `ids` are what a cluster on it is given. */
  async network(region: string) {
    const vlanId = ++this.lastVlanId;
    const { id, regions } = await this.ok("POST", "/network/private", { name: "test", vlanId, regions: [region] });
    const range = { network: "10.0.0.0/24", start: "10.0.0.2", end: "10.0.0.99", dhcp: true, noGateway: false, region };
    const subnet = await this.ok("POST", `/network/private/${id}/subnet`, range);
    const ids = { privateNetworkId: regions[0].openstackId as string, nodesSubnetId: subnet.id as string };
    const regionalPath = `/region/${region}/network/${ids.privateNetworkId}`;
    return {
      ids,
      range,
      regionalPath,
      path: `/network/private/${id}`,
      subnetPath: `${regionalPath}/subnet/${subnet.id}`,
    };
  }

  async kubeconfig(cluster: string): Promise<string> {
    return (await this.ok("POST", `${cluster}/kubeconfig`)).content;
  }

  /** Makes a call, and returns what `observe` sees while its operation is under way. */
  async during<T>(method: string, path: string, body: unknown, observe: (reply: any) => Promise<T>) {
    const hold = this.emulator.holdOperation();
    try {
      const { json, status } = await this.send(method, path, body);
      expect(status).toBe(200);
      await hold.started;
      return await observe(json);
    } finally {
      hold.release();
      await this.emulator.settled();
    }
  }

  async status(path: string): Promise<string> {
    return (await this.get(path)).status;
  }
}

/** One emulator for a file's tests, with its faults and switches put back after each. */
export function useEmulator(options: EmulatorOptions = { controlPlanes: false }) {
  const harness = new Harness();
  beforeAll(async () => {
    harness.emulator = await startEmulator({ operationMs: 0, workloads: false, ...options });
  });
  afterEach(() => {
    harness.emulator.clearFaults();
    harness.emulator.setBehaviour(defaultBehaviour);
  });
  afterAll(() => harness.emulator.stop());
  return harness;
}

export function idOf(path: string) {
  return path.split("/").pop()!;
}

export function certificatesOf(kubeconfig: string) {
  const { clusters, users } = parse(kubeconfig);
  const read = (data: string) => new X509Certificate(Buffer.from(data, "base64"));
  return {
    server: clusters[0].cluster.server as string,
    ca: read(clusters[0].cluster["certificate-authority-data"]),
    client: read(users[0].user["client-certificate-data"]),
  };
}

/** The same cluster entry, for another user. */
export function withUser(kubeconfig: string, user: object) {
  const file = parse(kubeconfig);
  file.users[0].user = user;
  return JSON.stringify(file);
}

export function userOf(kubeconfig: string): object {
  return parse(kubeconfig).users[0].user;
}
