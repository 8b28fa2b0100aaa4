import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout } from "node:timers/promises";
import { kubernetesRequest } from "../../lib/emulator";
import { useCloud } from "../support/cloud";
import { eventually } from "../support/eventually";
import { inFullRun } from "../support/full";
import { Terminal } from "../support/guide";

const STANDARD = { plan: "standard", region: "EU-WEST-RBX", privateNetworkId: "n", nodesSubnetId: "s" };
const cloud = useCloud("terraform", { workloads: true, addOns: true });

describe.each([["canal", {}] as const, ...inFullRun(["cilium", STANDARD] as const)])(
  "a cluster with %s",
  (plugin, plan) => {
    const words = `--kubeconfig ${plugin}.yaml --baseline ${plugin}-baseline.yaml`;
    let id: string;
    let admin: string;
    let terminal: Terminal;

    const api = async (method: string, url: string, body?: object) =>
      (await kubernetesRequest<any>(admin, method, url, body)).body;
    const audit = (more = "") => terminal.attempt(`kubecreds audit ${words} ${more}`);
    const offeredIn = (output: string) => /^To accept them: (.*)/m.exec(output)![1];
    const podsRun = (version: string) =>
      eventually(async () => {
        const { items } = await api("GET", "/api/v1/pods");
        expect(items.map(({ metadata }) => metadata.labels["k8s-app"])).toContain(plugin);
        expect(items.filter(({ spec }) => !spec.containers[0].image.endsWith(version))).toEqual([]);
      });

    beforeAll(async () => {
      const { emulator, deployment } = cloud;
      const nodepool = { name: "workers", flavorName: "b3-8", desiredNodes: 1 };
      ({ id, kubeconfig: admin } = await emulator.createCluster({ ...plan, nodepool }));
      fs.writeFileSync(path.join(deployment.root, `${plugin}.yaml`), admin);
      fs.writeFileSync(path.join(deployment.root, `${plugin}-baseline.yaml`), "");
      terminal = new Terminal(deployment.root, deployment.env);
      await podsRun(":v1");
    });

    test("the first audit keeps the add-ons apart, and accepting them leaves an intruder's binding", async () => {
      const bindings = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
      await api("POST", bindings, {
        metadata: { name: `${plugin}-metrics` },
        roleRef: { kind: "ClusterRole", name: "cluster-admin" },
        subjects: [{ kind: "User", name: "former" }],
      });
      const { code, output } = await audit();
      expect(code).toBe(3);
      expect(output.split("\n").slice(2, 4)).toEqual([
        "== Unexplained",
        `ClusterRoleBinding ${plugin}-metrics is not declared`,
      ]);
      expect(output.match(/^ {2}\$ /gm)).toHaveLength(1);
      expect(output).toMatch(
        new RegExp(`look like OVH's add-ons\nDaemonSet kube-system/${plugin} is not accepted yet`),
      );
      expect(await terminal.attempt(offeredIn(output))).toMatchObject({
        code: 3,
        output: expect.stringContaining("\n1 unexplained."),
      });

      await api("DELETE", `${bindings}/${plugin}-metrics`);
      const clean = await terminal.run(`kubecreds audit ${words}`);
      expect(clean.split("\n").length).toBeLessThanOrEqual(50);
      expect(clean).not.toContain("system:masters");
      expect((await audit("--verbose")).output).toContain("Group system:masters");
    });

    test("an upgrade shows what changed, and the offered command accepts it", async () => {
      await cloud.emulator.upgradeAddOns(id);
      await podsRun(":v2");
      const { code, output } = await audit();
      expect(code).toBe(3);
      expect(output).toMatch(/has gained pod\.containers\.\S+\.image \S+:v2/);
      expect(output).toContain("has gained the right to get leases");
      expect(output).not.toMatch(/kubectl .*delete|== Unexplained/);
      await terminal.run(offeredIn(output));
    });

    test("new accounts and Pods stay accepted, and --since lists what is older", async () => {
      await setTimeout(1000);
      const since = new Date().toISOString();
      const accounts = "/api/v1/namespaces/kube-system/serviceaccounts";
      await api("DELETE", `${accounts}/${plugin}`);
      await api("POST", accounts, { metadata: { name: plugin } });
      await api("DELETE", "/api/v1/namespaces/kube-system/pods?gracePeriodSeconds=0");
      await podsRun(":v2");

      const { code, output } = await audit(`--since ${since} --json`);
      const { findings, older } = JSON.parse(output);
      const names = older.map(({ kind, name }) => `${kind} ${name}`);
      expect({ code, findings }).toEqual({ code: 3, findings: [] });
      expect(names).toEqual(expect.arrayContaining([`CertificateAuthority ${plugin}.yaml`, "ServiceAccount coredns"]));
      expect(names).not.toContain(`ServiceAccount ${plugin}`);
      expect(await audit("--since 2020-01-01")).toMatchObject({
        code: 0,
        output: expect.stringContaining("Nothing is older"),
      });
      for (const time of ["yesterday", "2026-02-30", "2026-03-01T14:00"]) {
        expect(await audit(`--since ${time}`)).toMatchObject({
          code: 1,
          output: expect.stringContaining("Give a time with its zone"),
        });
      }
    });
  },
);
