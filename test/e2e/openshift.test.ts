import * as fs from "node:fs";
import * as path from "node:path";
import { nutanixCommand } from "../../lib/cli/nutanix";
import { NutanixCredentials, OpenShiftCredentials } from "../../lib";
import { Emulator, startEmulator } from "../../lib/emulator";
import { awkwardPassword, awkwardUser, credentialsFile, scratchFolders } from "../nutanix/fixtures";
import { LiveCluster } from "../nutanix/live-cluster";
import { Deployment } from "../support/deployment";
import { describeWithReference, referencePath } from "../support/reference";

const folder = scratchFolders();
const namespaces = ["openshift-machine-api", "openshift-cloud-controller-manager"];

describeWithReference("a cluster installed with the command's manifests, from a release's unfiltered requests", () => {
  const elements = "    prismElements:\n    - {name: 'pe ${1}', username: u, password: '<p>'}\n    - {name: pe2}\n";
  const home = folder({ credentials: credentialsFile(awkwardUser, awkwardPassword, elements) });
  let emulator: Emulator;
  let live: LiveCluster;
  let deployment: Deployment;
  let construct: OpenShiftCredentials;
  let installed: unknown[];

  const stored = () =>
    Promise.all(namespaces.map(async (namespace) => (await live.secret(namespace, "nutanix-credentials")).data));
  const receipt = () => live.get("/api/v1/namespaces/openshift-machine-api/configmaps/nutanix-credentials-receipt");

  beforeAll(async () => {
    emulator = await startEmulator({ workloads: false });
    live = await LiveCluster.create(emulator, folder());
    await live.addNamespaces(...namespaces);

    const requestsDirectory = referencePath("formats/data/credentials-requests");
    jest.spyOn(console, "error").mockImplementation();
    const flags = [
      "--credentials-requests-dir",
      requestsDirectory,
      "--credentials-source-filepath",
      home,
      "--output-dir",
      home,
    ];
    nutanixCommand().parse(["create-shared-secrets", ...flags], { from: "user" });
    const manifests = path.join(home, "manifests");
    for (const name of fs.readdirSync(manifests)) live.apply(fs.readFileSync(path.join(manifests, name), "utf8"));
    installed = await stored();

    deployment = await Deployment.create("tofu");
    deployment.synth((stack) => {
      construct = new OpenShiftCredentials(stack, "openshift", {
        connection: live.connect(stack, "cluster"),
        credentials: NutanixCredentials.fromFile(stack, "nutanix", { path: home }),
        requestsDirectory,
        requests: [{ name: "new", secretRef: { namespace: "openshift-cloud-credential-operator", name: "new" } }],
        createNamespaces: ["openshift-cloud-credential-operator"],
      });
    });
  });
  afterAll(async () => {
    deployment?.remove();
    await emulator?.stop();
  });

  test("is taken over, with the same bytes, once the installer's Secrets are deleted, and kept current", async () => {
    expect(await deployment.refused("apply", "-auto-approve")).toContain(
      'secrets "nutanix-credentials" already exists',
    );
    for (const namespace of namespaces)
      await live.request("DELETE", `/api/v1/namespaces/${namespace}/secrets/nutanix-credentials`);
    await deployment.apply();
    expect(await stored()).toEqual(installed);
    expect((await live.secret("openshift-cloud-credential-operator", "new")).data).toEqual(installed[0]);

    // Its requests are objects that the real CRD accepts.
    await live.addDefinition("credentialsrequests");
    live.apply(construct.requestManifests.map((manifest) => JSON.stringify(manifest)).join("\n"));
    expect(await live.names("/apis/cloudcredential.openshift.io/v1/credentialsrequests")).toEqual([
      "new",
      "openshift-machine-api-nutanix",
      "openshift-nutanix-cloud-controller-manager",
    ]);

    // Under another key the same password leaves other traces in state, and the Secrets are written again.
    const before = (await receipt()).data;
    expect(deployment.stateText()).toContain(before.fingerprint);
    await live.request("PATCH", `/api/v1/namespaces/${namespaces[0]}/secrets/nutanix-credentials`, {
      data: { credentials: "" },
    });
    fs.writeFileSync(path.join(deployment.directory, "kubecreds-revision.key"), "another key");
    await deployment.apply();
    const after = (await receipt()).data;
    expect(after.fingerprint).not.toBe(before.fingerprint);
    expect(after.revision).not.toBe(before.revision);
    expect(await stored()).toEqual(installed);
  });
});
