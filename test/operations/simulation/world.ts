import { createHash } from "node:crypto";
import * as transport from "../../../lib/http/transport";
import * as ovh from "../../../lib/operations/project/ovh";
import { claimsOf } from "../../../lib/operations/proof/credentials";
import * as kubeconfigs from "../../../lib/ovh/kubeconfig";

export const DAY_MS = 86_400_000;

export class ModelCluster {
  /** Counts its CAs. */
  generation = 0;
  contents = 0;
  caAgeMs = 100 * DAY_MS;
  isDown = false;
  /** The generation under which each live account was made, by UID. */
  readonly accounts = new Map<string, number>();

  constructor(readonly id: string) {}

  get fingerprint() {
    return createHash("sha256").update(`${this.id} ${this.generation}`).digest("hex");
  }

  reset(kind: string) {
    Object.assign(this, { generation: this.generation + 1, caAgeMs: 0, isDown: false });
    if (kind !== "wipe") return;
    this.contents++;
    this.accounts.clear();
  }

  accepts(token: string) {
    return this.accounts.has(claimsOf(token)?.accountUid ?? "");
  }
}

export interface StoredStack {
  serial: number;
  resources: Record<string, any>;
  outputs: Record<string, string>;
  tainted: Set<string>;
  isLocked: boolean;
}

/** What all runs share: the clusters, the stacks' states, and a log of what each run has done. */
export class World {
  readonly clusters = { a: new ModelCluster("a"), b: new ModelCluster("b") };
  readonly states: Record<string, StoredStack> = {};
  readonly resets: { run: string; kind: string; cluster: string; generation: number }[] = [];
  readonly edits: { run: string; stack: string; address: string }[] = [];
  /** The stacks whose accounts were deleted without Terraform. */
  readonly deletions: string[] = [];
  readonly applies: string[] = [];
  private uids = 0;

  stateOf(stack: string) {
    return (this.states[stack] ??= { serial: 0, resources: {}, outputs: {}, tainted: new Set(), isLocked: false });
  }

  newUid() {
    return `uid-${++this.uids}`;
  }
}

export function tokenFor(name: string, uid: string) {
  const claims = { sub: `system:serviceaccount:default:${name}`, "kubernetes.io": { serviceaccount: { uid } } };
  return `eyJh.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;
}

/** Answers for OVH and for the API servers, from whichever world `current` gives. */
export function standInForServers(current: () => World) {
  const NOW = Date.UTC(2030, 0, 1);
  jest.spyOn(kubeconfigs, "parseAdminKubeconfig").mockImplementation((text) => {
    const cluster: ModelCluster = current().clusters[text];
    return {
      host: `https://${cluster.id}.invalid`,
      clusterCaCertificate: `-----BEGIN CERTIFICATE-----\n${cluster.id}${cluster.generation}\n-----END CERTIFICATE-----`,
      clientCertificate: String(cluster.generation),
      caFingerprint: cluster.fingerprint,
      caIssuedAt: new Date(NOW - cluster.caAgeMs),
    } as any;
  });
  jest.spyOn(ovh, "openCluster").mockImplementation(async (_, __, { kube_id }): Promise<any> => ({
    get: async () => ({ status: "READY", createdAt: "2020-01-01T00:00:00Z" }),
    fetchKubeconfig: async () => kube_id,
    listNodes: async () => [],
    now: async () => NOW,
  }));
  jest.spyOn(transport, "exchange").mockImplementation(async (request): Promise<any> => {
    const { url, method, headers, tls, body } = request as any;
    const cluster: ModelCluster = current().clusters[url.hostname.split(".")[0]];
    if (cluster.isDown) throw new Error("The server does not answer.");
    const reply = (status: number, json = {}) => ({ status, headers: {}, text: JSON.stringify(json) });
    const token = headers.authorization?.slice("Bearer ".length);
    if (token ? !cluster.accepts(token) : tls.cert !== String(cluster.generation)) return reply(401);
    if (method === "DELETE") current().deletions.push(url.pathname.endsWith("/ci") ? "main" : "apps");
    if (method === "DELETE") return reply(cluster.accounts.delete(JSON.parse(body).preconditions.uid) ? 200 : 409);
    if (url.pathname === "/api") return reply(200);
    if (url.pathname.endsWith("/kube-system")) return reply(200, { metadata: { uid: `contents-${cluster.contents}` } });
    if (url.pathname !== "/api/v1/serviceaccounts") return reply(404);
    return reply(200, { items: [...cluster.accounts.keys()].map((uid) => ({ metadata: { uid } })) });
  });
  // So that the proof does not wait for a token that will never die.
  let clock = 0;
  jest.spyOn(performance, "now").mockImplementation(() => (clock += 60_000));
}
