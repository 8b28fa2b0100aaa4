import * as fs from "node:fs";
import * as path from "node:path";
import { kubernetesRequest } from "../../lib/emulator";
import { KUBECREDS, start } from "../cli/kubecreds-process";
import { ROTATION, useCloud } from "../support/cloud";
import { inOneTest } from "../support/steps";

const SETTINGS = "/api/v1/namespaces/app/configmaps/settings";

// OpenTofu is the stricter of the two about ephemeral resources.
describe("examples/plain-hcl", () => {
  const cloud = useCloud("tofu");
  const stateText = () => fs.readFileSync(path.join(cloud.deployment.directory, "terraform.tfstate"), "utf8");
  const kubeconfig = () => cloud.emulator.kubeconfig(JSON.parse(stateText()).outputs.kube_id.value);
  const settings = async () => (await kubernetesRequest<any>(await kubeconfig(), "GET", SETTINGS)).body;

  async function engine(...args: string[]) {
    const { code, output } = await cloud.deployment.start(...args).finished;
    if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}:\n${output}`);
  }

  const step = inOneTest("deploys and rotates with no key in state", cloud);

  step("deploys after install-provider, and declaring the rotation calls nothing", async () => {
    const { directory, env } = cloud.deployment;
    const filter = (file: string) => !/^\.?terraform/.test(path.basename(file));
    fs.cpSync(path.join(__dirname, "../../examples/plain-hcl"), directory, { recursive: true, filter });
    const installed = await start(process.execPath, [...KUBECREDS, "install-provider"], directory, env).finished;
    expect(installed).toMatchObject({ code: 0 });

    await engine("init");
    await engine("apply", "-auto-approve");
    expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
    expect((await settings()).data).toEqual({ greeting: "hello" });
  });

  step("one apply rotates and changes an object in place, and leaves nothing to do", async () => {
    const [old, { metadata }] = [await kubeconfig(), await settings()];
    await engine("apply", "-auto-approve", "-replace=ovhkube_kubeconfig_reset.rotate", "-var=greeting=bonjour");
    await engine("plan", "-detailed-exitcode", "-var=greeting=bonjour");

    expect(cloud.writes()).toEqual([ROTATION]);
    await expect(kubernetesRequest(old, "GET", SETTINGS)).rejects.toThrow(/certificate/);
    expect(await settings()).toMatchObject({ metadata: { uid: metadata.uid }, data: { greeting: "bonjour" } });
  });

  step("no key is in state, as PEM or as base64 of it", () => {
    const text = stateText();
    const decoded = (text.match(/[\w+/]{40,}/g) ?? []).map((run) => Buffer.from(run, "base64").toString());
    expect(text).toContain("BEGIN CERTIFICATE");
    expect([text, ...decoded].join()).not.toContain("PRIVATE KEY");
  });
});
