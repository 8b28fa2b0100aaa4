import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TokenRequestV1 } from "@cdktf/provider-kubernetes/lib/token-request-v1";
import { TerraformOutput } from "cdktf";
import { parse, stringify } from "yaml";
import { Cluster, ClusterAccess, OvhKubeProvider } from "../../lib";
import { findProgram } from "../../lib/emulator";
import { status, tokenOf, withToken } from "../access/holder";
import { binding, group, RBAC } from "../audit/cluster";
import { withBase64Decoded } from "../support/base64";
import { ROTATION, useCloud } from "../support/cloud";
import { inFullRun } from "../support/full";
import { Guide, runSample, Terminal } from "../support/guide";
import { Leaver } from "./leaver";

describe.each(["kept" as const, ...inFullRun("new" as const)])(
  "when a rotation leaves the signing key %s",
  (signingKey) => {
    const cloud = useCloud("terraform", { behaviour: { serviceAccountKeyAfterKubeconfigReset: signingKey } });
    let leaver: Leaver;
    afterAll(() => leaver?.stop());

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
          const operator = new Release(stack, "operator", {
            name: "operator",
            namespace,
            chart: path.join(__dirname, "chart"),
          });
          const request = new TokenRequestV1(stack, "request", {
            metadata: { name: "operator", namespace },
            spec: { expirationSeconds: 86_400 },
            dependsOn: [operator],
          });
          new TerraformOutput(stack, "requested-token", { value: request.token, sensitive: true });
          const tools = addStack("tools");
          new OvhKubeProvider(tools, "ovh");
          const accesses = [
            new ClusterAccess(stack, "ci", { connection, namespace, role: "edit" }),
            new ClusterAccess(tools, "backup", {
              connection: cluster.connect(tools),
              clusterWide: true,
              role: "cluster-admin",
              reissueOnRotation: false,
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
      const declaredTokens = () => [
        tokenOf(deployment.output("ci-kubeconfig")),
        tokenOf(deployment.at("tools").output("backup-kubeconfig")),
        deployment.output("requested-token"),
      ];

      leaver = new Leaver(emulator, kubeId);
      const client = await leaver.admin();
      await client.post("/api/v1/namespaces/default/serviceaccounts", { metadata: { name: "metrics" } });
      const metrics = { kind: "ServiceAccount", namespace: "default", name: "metrics" };
      await client.post(
        `/apis/${RBAC}/v1/clusterrolebindings`,
        binding("system:metrics", "cluster-admin", metrics, group("friends")),
      );
      await leaver.requestEveryToken();
      for (const [index, token] of declaredTokens().entries()) leaver.tokens.set(`declared ${index}`, token);
      leaver.keepReading("app/operator");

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

      const stopped = await terminal.attempt(guide.block("3. Lock them out"));
      expect(stopped).toMatchObject({ code: 3, output: expect.stringContaining("unexplained findings: 2 in") });
      expect(cloud.writes()).not.toContain(ROTATION);
      await terminal.run(
        [...stopped.output.matchAll(/^ {2}\$ (kubectl .*)/gm)].map(([, command]) => command).join("\n"),
      );

      const output = await terminal.run(guide.block("3. Lock them out"));
      await leaver.stop();
      expect(output).toContain("The lockout is done: no certificate or service-account token from before");
      expect(output).toContain("Change the passwords in these Secrets: app/database.");
      expect(output.includes("no account had to be replaced")).toBe(signingKey === "new");
      expect(cloud.writes().filter((route) => route === ROTATION)).toHaveLength(1);

      const admin = await emulator.kubeconfig(kubeId);
      expect(await status(stringify({ ...parse(admin), users: parse(theirAdmin).users }), "/api")).toBe(401);
      expect(leaver.seen.size).toBeGreaterThanOrEqual(3);
      expect(await leaver.workingTokens()).toEqual([]);
      const { data } = await (await leaver.admin()).get<any>("/api/v1/namespaces/app/secrets/operator-token");
      for (const token of [...declaredTokens(), atob(data.token)]) {
        expect(await status(withToken(admin, token), "/api")).toBe(200);
      }
      for (const stack of [deployment, deployment.at("tools")]) expect(await stack.plannedChanges()).toEqual([]);

      const evidence = await terminal.attempt(guide.block("4. Finish what it lists"));
      expect(evidence.code).toBe(signingKey === "kept" ? 0 : 3);
      expect(guide.skipped()).toEqual([]);

      const text = fs.readFileSync(file("lockout.json"), "utf8");
      const { runBy, exitStatus, targets } = JSON.parse(text);
      const [{ credentials, clusters }] = targets;
      expect([exitStatus, runBy.user]).toEqual([0, expect.any(String)]);
      expect(credentials.map(({ verdict }) => verdict)).toEqual(Array(4).fill("refused"));
      expect(new Set(clusters[0].accounts.map(({ verdict }) => verdict))).toEqual(new Set(["refused"]));
      expect(clusters[0].caFingerprintAfter).not.toBe(clusters[0].caFingerprintBefore);
      expect(withBase64Decoded(text + output)).not.toMatch(/eyJ[\w-]+\.eyJ|PRIVATE KEY|hunter2/);
    });
  },
);
