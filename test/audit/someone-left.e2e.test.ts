import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TerraformOutput } from "cdktf";
import { parse, stringify } from "yaml";
import { Cluster, ClusterAccess, OvhKubeProvider } from "../../lib";
import { findProgram, kubernetesRequest } from "../../lib/emulator";
import { expectRevoked, status, tokenOf, withToken } from "../access/holder";
import { ROTATION, useCloud } from "../support/cloud";
import { Guide, runSample, Terminal } from "../support/guide";
import { binding, group, RBAC } from "./cluster";

describe.each(["kept", "new"] as const)("when a rotation leaves the signing key %s", (signingKey) => {
  const cloud = useCloud("terraform", { behaviour: { serviceAccountKeyAfterKubeconfigReset: signingKey } });

  test("the guide ends every way in that a former admin had, and leaves the evidence", async () => {
    const { deployment, emulator } = cloud;
    const guide = new Guide("docs/guides/someone-left.md");
    const file = (name: string) => path.join(deployment.root, name);
    const synth = (hasLeft: boolean) =>
      deployment.synth((stack, addStack) => {
        new OvhKubeProvider(stack, "ovh");
        const cluster = new Cluster(stack, "prod", { name: "prod", region: "GRA11" });
        const connection = cluster.connect();
        const namespace = new NamespaceV1(stack, "app", { metadata: { name: "app" } }).metadata.name;
        const values = ["{ resource: secrets, verbs: [get], schema: a }"];
        const chart = path.join(__dirname, "chart");
        new Release(stack, "operator", {
          name: "operator",
          namespace,
          chart,
          values,
          wait: false,
          disableWebhooks: true,
        });
        const tools = addStack("tools");
        new OvhKubeProvider(tools, "ovh");
        const accesses = [
          new ClusterAccess(stack, "ci", { connection, namespace, role: "edit" }),
          new ClusterAccess(tools, "backup", {
            connection: cluster.connect(tools),
            clusterWide: true,
            role: "cluster-admin",
          }),
          ...(hasLeft ? [] : [new ClusterAccess(stack, "leaver", { connection, clusterWide: true, role: "view" })]),
        ];
        for (const access of accesses)
          new TerraformOutput(access.node.scope!, `${access.node.id}-kubeconfig`, { value: access.kubeconfig });
        if (hasLeft) runSample(guide.block("2. Take them out of the code", "ts"), { cluster });
      });
    synth(false);
    await deployment.apply();
    await deployment.at("tools").apply();
    const kubeId = deployment.attributes("ovhkube_cluster.prod").id;
    const theirAdmin = await emulator.kubeconfig(kubeId);
    const post = async (url: string, body: object) =>
      (await kubernetesRequest<any>(theirAdmin, "POST", url, body)).body;
    const request = async (namespace: string, name: string): Promise<string> =>
      (
        await post(`/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, {
          spec: { expirationSeconds: 31536000 },
        })
      ).status.token;

    await post("/api/v1/namespaces/default/serviceaccounts", { metadata: { name: "metrics" } });
    const metrics = { kind: "ServiceAccount", namespace: "default", name: "metrics" };
    await post(
      `/apis/${RBAC}/v1/clusterrolebindings`,
      binding("system:metrics", "cluster-admin", metrics, group("friends")),
    );
    const tokens = {
      own: tokenOf(deployment.output("leaver-kubeconfig")),
      shared: tokenOf(deployment.output("ci-kubeconfig")),
      ofAnotherStack: tokenOf(deployment.at("tools").output("backup-kubeconfig")),
      requestedForShared: await request("app", "ci"),
      requestedInAnotherStack: await request("kube-system", "backup"),
      requestedForChart: await request("app", "operator"),
      requestedForHidden: await request("default", "metrics"),
    };
    for (const token of Object.values(tokens)) expect(await status(withToken(theirAdmin, token), "/api")).toBe(200);

    synth(true);
    await deployment.apply();
    // The app has run in this process, so all that is left for "cdktf synth" is to copy its output.
    fs.cpSync(file("cdktf.out"), file("synthesized"), {
      recursive: true,
      filter: (name) => !name.includes(".terraform"),
    });
    const app = 'cp -R synthesized/. "$CDKTF_OUTDIR"';
    fs.writeFileSync(
      file("cdktf.json"),
      JSON.stringify({ language: "typescript", app, projectId: "a", sendCrashReports: "false" }),
    );
    const env = { ...deployment.env, TERRAFORM_BINARY_NAME: deployment.program };
    const terminal = new Terminal(deployment.root, env, { kubectl: await findProgram("kubectl") });

    await terminal.run(guide.block("3. Revoke what they shared"));
    expect(await status(withToken(theirAdmin, tokens.shared), "/api")).toBe(401);

    const found = await terminal.attempt(guide.block("4. Remove what they left behind"));
    expect(found).toMatchObject({ code: 3, output: expect.stringContaining("\n2 unexplained.") });
    expect(found.output).toMatch(/ServiceAccount app\/operator\n.*\n +! leads to admin/);
    await terminal.run([...found.output.matchAll(/^ {2}\$ (.*)/gm)].map(([, command]) => command).join("\n"));

    const proof = await terminal.run(guide.block("5. Rotate"));
    const admin = await emulator.kubeconfig(kubeId);
    const replaceOthers = guide.block("6. Replace the other accounts");
    if (signingKey === "kept") {
      expect(proof).toContain("Tokens of other service accounts STILL WORK");
      expect(await status(withToken(admin, tokens.requestedForChart), "/api")).toBe(200);
      await terminal.run(replaceOthers);
    } else {
      expect(proof).toContain("Tokens of other service accounts are refused");
    }
    await terminal.run(guide.block("7. Keep the evidence"));
    expect(guide.skipped()).toEqual([]);

    expect(await status(stringify({ ...parse(admin), users: parse(theirAdmin).users }), "/api")).toBe(401);
    for (const token of Object.values(tokens)) await expectRevoked(withToken(admin, token));
    expect(await status(deployment.output("ci-kubeconfig"), "/api")).toBe(200);
    expect(await status(deployment.at("tools").output("backup-kubeconfig"), "/api")).toBe(200);
    expect(cloud.writes().filter((route) => route === ROTATION)).toHaveLength(1);

    const texts = ["revocation", "rotation", "audit"].map((name) => fs.readFileSync(file(`${name}.json`), "utf8"));
    const [revocation, rotation, audit] = texts.map((text) => JSON.parse(text));
    const verdicts = ({ targets }) => targets[0].credentials.map(({ verdict }) => verdict);
    expect(verdicts(revocation)).toEqual(["refused"]);
    expect(verdicts(rotation)).toEqual(["refused", "refused", "refused"]);
    expect(audit.findings).toEqual([]);
    expect(texts.join()).not.toMatch(/eyJ|PRIVATE KEY/);
    expect(await deployment.plannedChanges()).toEqual([]);
  });
});
