import { type Call, kubernetesRequest } from "../../lib/emulator";
import { withBase64Decoded } from "../support/base64";
import { ROTATION } from "../support/cloud";
import { UserProject } from "./user-project";

const NAMESPACE = "/api/v1/namespaces/app";

/** The emulator as a user runs it, with the project's own `kubecreds`, and what it holds of the README's app. */
export class UserCloud {
  static async start(project: UserProject, kubecreds: string) {
    const emulator = project.start(`${kubecreds} emulator`);
    let printed = "";
    emulator.child.stdout.on("data", (text) => (printed += text));
    await Promise.race([emulator.printed("export OVH_CLOUD_PROJECT_SERVICE="), emulator.finished]);
    for (const [, name, value] of printed.matchAll(/^export (\w+)=(.*)$/gm)) project.env[name] = value;
    return new UserCloud(project, emulator);
  }

  private constructor(
    private readonly project: UserProject,
    private readonly emulator: ReturnType<UserProject["start"]>,
  ) {}

  clusterIds() {
    return this.ask<string[]>("GET", this.clusters);
  }

  async rotations() {
    return (await this.ask<Call[]>("GET", "/emulator/calls")).filter(({ route }) => route === ROTATION).length;
  }

  /** `command` must call OVH once, kill the old kubeconfig, keep the namespace and store no key. */
  async expectRotation(command: string) {
    const [old, before] = [await this.kubeconfig(), await this.rotations()];
    const uid = await namespaceUid(old);
    await this.project.run(command);
    expect(await this.rotations()).toBe(before + 1);
    await expect(kubernetesRequest(old, "GET", NAMESPACE)).rejects.toThrow(/certificate/);
    expect(await namespaceUid(await this.kubeconfig())).toBe(uid);
    expect(withBase64Decoded(this.project.read("terraform.prod.tfstate"))).not.toMatch(/PRIVATE KEY|client-key-data/);
  }

  async stop() {
    if (this.emulator.child.exitCode === null) process.kill(-this.emulator.child.pid!, "SIGINT");
    await this.emulator.finished;
  }

  private get clusters() {
    return `/1.0/cloud/project/${this.project.env.OVH_CLOUD_PROJECT_SERVICE}/kube`;
  }

  private async kubeconfig() {
    const [id] = await this.clusterIds();
    return (await this.ask<{ content: string }>("POST", `${this.clusters}/${id}/kubeconfig`)).content;
  }

  private async ask<T>(method: string, route: string) {
    const { OVH_ACCESS_TOKEN, OVH_ENDPOINT } = this.project.env;
    const headers = { Authorization: `Bearer ${OVH_ACCESS_TOKEN}` };
    const reply = await fetch(new URL(route, OVH_ENDPOINT), { method, headers });
    expect(reply.status).toBe(200);
    return (await reply.json()) as T;
  }
}

async function namespaceUid(credentials: string) {
  const { status, body } = await kubernetesRequest<any>(credentials, "GET", NAMESPACE);
  expect(status).toBe(200);
  return body.metadata.uid;
}
