import { request } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { Emulator } from "../../lib/emulator";
import { type ApiServer, KubeClient } from "../../lib/kube/client";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";

const SECRETS = "/api/v1/secrets?fieldSelector=type!%3Dhelm.sh/release.v1";

/** The tokens that a former admin of an emulated cluster could hold, and what they could read with one. */
export class Leaver {
  /** By `namespace/name`. */
  readonly tokens = new Map<string, string>();
  /** Every token that `keepReading` has found in a Secret. */
  readonly seen = new Set<string>();
  private readonly stopped = new AbortController();
  private readers: Promise<void>[] = [];

  constructor(
    private readonly emulator: Emulator,
    private readonly kubeId: string,
  ) {}

  async admin() {
    const admin = parseAdminKubeconfig(await this.emulator.kubeconfig(this.kubeId));
    return new KubeClient(admin, admin);
  }

  async requestEveryToken() {
    const admin = await this.admin();
    for (const { metadata } of await admin.list<any>("/api/v1/serviceaccounts")) {
      const path = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${metadata.name}/token`;
      const { status } = await admin.post<any>(path, { spec: { expirationSeconds: 31_536_000 } });
      this.tokens.set(`${metadata.namespace}/${metadata.name}`, status.token);
    }
  }

  /** Reads the Secrets as this account until `stop`, both by listing them and through a watch. */
  keepReading(account: string) {
    const { signal } = this.stopped;
    const repeat = async (path: string) => {
      let server: ApiServer | undefined;
      while (!signal.aborted) {
        try {
          server ??= (await this.admin()).server;
          await this.read(server, path, this.tokens.get(account)!);
        } catch {
          // A rotation changes the CA.
          server = undefined;
        }
        await sleep(300);
      }
    };
    this.readers = [repeat(SECRETS), repeat(`${SECRETS}&watch=true`)];
  }

  async stop() {
    this.stopped.abort();
    await Promise.all(this.readers);
  }

  /** Which of the requested and the read tokens the API server accepts. */
  async workingTokens() {
    const { server } = await this.admin();
    const working: string[] = [];
    for (const [name, token] of [...this.tokens, ...[...this.seen].map((token) => ["one that was read", token])]) {
      await new KubeClient(server, { token }, { keepAlive: true }).get("/api").then(
        () => working.push(name),
        (error) => expect(error.status).toBe(401),
      );
    }
    return working;
  }

  private async read({ host, clusterCaCertificate: ca }: ApiServer, path: string, token: string) {
    const options = { ca, headers: { authorization: `Bearer ${token}` }, signal: this.stopped.signal, agent: false };
    const response = await new Promise<AsyncIterable<Buffer>>((resolve, reject) =>
      request(host + path, options, resolve)
        .on("error", reject)
        .end(),
    );
    let text = "";
    for await (const chunk of response) {
      text += chunk;
      for (const [, found] of text.matchAll(/"token":"([^"]+)"/g)) this.seen.add(atob(found));
    }
  }
}
