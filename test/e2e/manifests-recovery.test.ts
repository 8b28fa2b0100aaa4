import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { configMap, deployment, job, secret } from "../connection/objects";
import { startSilentServer, startWebhook, webhookConfiguration } from "../support/admission-webhook";
import { eventually } from "../support/eventually";
import { call, crdOf, deploy, get, here, ownWidget, pathOf, plan, stack, useCluster } from "./manifests-cluster";

const WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";

/** The server starts to call a webhook a moment after it is configured. */
const untilRefused = (method: string, at: string, body?: object) =>
  eventually(() => expect(call(method, `${pathOf(at)}?dryRun=All`, body)).rejects.toThrow(/webhook/));

// With workloads, the emulator calls no admission webhook.
useCluster({ workloads: false });

let down: Awaited<ReturnType<typeof startSilentServer>>;
beforeAll(async () => void (down = await startSilentServer()));
afterAll(() => down.stop());

test("a Job that a webhook changed at its creation does not run again, but one that was replaced by hand does", async () => {
  const patch = [{ op: "replace", path: "/spec/template/spec/containers/0/image", value: "mirror/run:1" }];
  const webhook = await startWebhook(() => ({
    allowed: true,
    patchType: "JSONPatch",
    patch: btoa(JSON.stringify(patch)),
  }));
  await call("POST", WEBHOOKS, webhookConfiguration(here, webhook.clientConfig, "CREATE", ["jobs"]));
  const imageOf = ({ spec }) => spec.template.spec.containers[0].image;
  const labelled = { ...job("run", "run:1"), metadata: { name: "run", labels: { team: "a" } } };
  await eventually(async () =>
    expect(imageOf(await call("POST", pathOf("jobs?dryRun=All"), labelled))).toBe("mirror/run:1"),
  );
  await deploy([labelled]);
  const { uid, annotations } = (await call("PATCH", pathOf("jobs/run"), { metadata: { labels: { other: "x" } } }))
    .metadata;
  expect((await plan([labelled])).changes).toEqual([]);
  await call("PATCH", pathOf("jobs/run"), { metadata: { labels: { team: "hand" } } });
  await deploy([labelled]);
  expect((await get("jobs/run")).metadata).toMatchObject({ uid, labels: { team: "a" } });

  await call("DELETE", `${WEBHOOKS}/${here}`);
  await eventually(async () =>
    expect(imageOf(await call("POST", pathOf("jobs?dryRun=All"), job("probe", "a")))).toBe("a"),
  );
  webhook.stop();
  await call("DELETE", pathOf("jobs/run?propagationPolicy=Background"));
  await call("POST", pathOf("jobs"), { ...job("run", "hand"), metadata: { ...labelled.metadata, annotations } });
  await deploy([labelled]);
  expect(imageOf(await get("jobs/run"))).toBe("run:1");
});

test("what an apply changed before its state was lost is drift, even when no dry run is possible", async () => {
  await deploy([configMap("a", { key: "1" })]);
  // The server notes the time of a change in whole seconds.
  await sleep(1000);
  await stack.deploy({ app: { objects: [configMap("a", { key: "2" })] } }, { losesState: true });
  await call("POST", WEBHOOKS, webhookConfiguration(here, { url: down.url }, "UPDATE", ["configmaps"]));
  await untilRefused("PATCH", "configmaps/a", {});
  expect((await plan([configMap("a", { key: "1" })])).drift).toEqual({
    [`ConfigMap ${here}/a`]: "was changed in the cluster, and will be restored",
  });
});

describe("a webhook that is down does not stop the deploy that repairs it", () => {
  const hook = (resource: string) => webhookConfiguration(here, { url: down.url }, "UPDATE", [resource]);
  const quickly = { timeoutSeconds: 20 };

  test.each([
    ["removes", () => []],
    ["corrects", () => [hook("secrets")]],
  ])("a deploy %s its configuration, and changes an object that it blocks", async (_case, repaired) => {
    await deploy([configMap("a", { key: "1" }), hook("configmaps")]);
    await untilRefused("PATCH", "configmaps/a", {});
    await deploy([configMap("a", { key: "2" }), ...repaired()], quickly);
    expect((await get("configmaps/a")).data).toEqual({ key: "2" });
    expect((await plan([configMap("a", { key: "2" }), ...repaired()])).drift).toEqual({});
  });

  test("an object that needs no change is not sent to it, although others have written to that object", async () => {
    await deploy([configMap("a", { key: "1" }), deployment("hook", "hook:1")]);
    await call("PATCH", pathOf("configmaps/a"), { data: { theirs: "1" } });
    await call("POST", WEBHOOKS, hook("configmaps"));
    await untilRefused("PATCH", "configmaps/a", {});
    await deploy([configMap("a", { key: "1" }), deployment("hook", "hook:2")], quickly);
    expect((await get("deployments/hook")).spec.template.spec.containers[0].image).toBe("hook:2");
  });

  test("objects that need a conversion webhook cannot be read meanwhile", async () => {
    const crd = crdOf("Gear");
    crd.spec.versions.push({ ...crd.spec.versions[0], name: "v2", storage: false });
    const conversion = {
      strategy: "Webhook",
      webhook: { conversionReviewVersions: ["v1"], clientConfig: { url: down.url } },
    };
    const gear = { ...ownWidget({}), kind: "Gear", apiVersion: "example.com/v2" };
    await deploy([crd, gear]);
    await deploy([{ ...crd, spec: { ...crd.spec, conversion } }, gear]);
    await eventually(async () => {
      expect((await plan([crd, gear])).drift).toEqual({
        [`Gear.example.com ${here}/w`]: expect.stringMatching(/^cannot be read/),
      });
    });
    await deploy([crd, gear], quickly);
    expect((await plan([crd, gear])).drift).toEqual({});
  });
});

describe("the upgrade from 0.2.0", () => {
  const RELEASE = "app-objects-0a1b2c3d";
  const upgrade = (objects: any[]) => deploy(objects, { releaseNamespace: here });
  const recordOf = (revision: number) => `secrets/sh.helm.release.v1.${RELEASE}.v${revision}`;

  /** Writes what Helm would: its record, and unless the revision failed, the objects. */
  async function helm(revision: number, status: "deployed" | "failed", objects: Record<string, any>) {
    const placed = Object.values(objects).map((one) => ({ ...one, metadata: { ...one.metadata, namespace: here } }));
    const manifest = placed.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
    const release = gzipSync(
      JSON.stringify({ chart: { metadata: { name: "manifests" } }, info: { status }, manifest }),
    );
    const metadata = { name: recordOf(revision).split("/")[1], labels: { owner: "helm" } };
    await call("POST", pathOf("secrets"), { ...secret("", { release: release.toString("base64") }), metadata });
    for (const [plural, object] of status === "deployed" ? Object.entries(objects) : []) {
      const body = {
        ...object,
        metadata: { ...object.metadata, annotations: { "meta.helm.sh/release-name": RELEASE } },
      };
      await call("POST", pathOf(`${plural}?fieldManager=helm`), body);
    }
  }

  test("keeps a pull policy that the server chose for an earlier image, so that no pod restarts", async () => {
    await helm(1, "deployed", { deployments: deployment("web", "web:latest") });
    const { spec } = await get("deployments/web");
    spec.template.spec.containers[0].image = "web:1";
    await call("PATCH", pathOf("deployments/web?fieldManager=helm"), { spec });
    await upgrade([deployment("web", "web:1")]);
    expect((await get("deployments/web")).spec).toEqual(spec);
  });

  test.each([
    ["is still there", {}],
    ["has deleted itself", { ttlSecondsAfterFinished: 1000 }],
  ])("runs a Job whose change Helm had failed to apply, if the old one %s", async (_case, spec) => {
    await helm(1, "deployed", { jobs: job("run", "run:1", spec) });
    await helm(2, "failed", { jobs: job("run", "run:2", spec) });
    if ("ttlSecondsAfterFinished" in spec) await call("DELETE", pathOf("jobs/run?propagationPolicy=Background"));
    await upgrade([job("run", "run:2", spec)]);
    expect((await get("jobs/run"))?.spec.template.spec.containers[0].image).toBe("run:2");
  });

  test("does not run a Job again that has deleted itself", async () => {
    const finished = job("run", "run:1", { ttlSecondsAfterFinished: 1000 });
    await helm(1, "deployed", { jobs: finished });
    await call("DELETE", pathOf("jobs/run?propagationPolicy=Background"));
    await upgrade([finished]);
    expect([await get("jobs/run"), await get(recordOf(1))]).toEqual([undefined, undefined]);
  });

  test("goes on in the next deploy, if it could not delete Helm's records", async () => {
    await helm(1, "deployed", { configmaps: configMap("a") });
    await call("POST", WEBHOOKS, webhookConfiguration(here, { url: down.url }, "DELETE", ["secrets"]));
    await untilRefused("DELETE", recordOf(1));
    await expect(upgrade([configMap("a")])).rejects.toThrow("failed calling webhook");
    await call("DELETE", `${WEBHOOKS}/${here}`);
    await eventually(() => call("DELETE", pathOf(`${recordOf(1)}?dryRun=All`)));
    await upgrade([configMap("a")]);
    expect(await get(recordOf(1))).toBeUndefined();
  });
});
