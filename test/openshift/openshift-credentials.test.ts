import { NutanixCredentials, OpenShiftCredentials } from "../../lib";
import { requestFile, scratchFolders } from "../nutanix/fixtures";
import { password, discreetRefusal, setUp } from "../nutanix/synth";

const folder = scratchFolders();
const request = { name: "machine-api", secretRef: { namespace: "machine-api", name: "nutanix" } };

function openShift(props: any, { stack, connection, credentials } = setUp()) {
  return new OpenShiftCredentials(stack, "openshift", { connection, credentials, ...props });
}

test("serves the directory's requests and those in code, and warns of one without a providerSpec", () => {
  const requestsDirectory = folder({
    "a.yaml": requestFile("ccm", "ccm"),
    "b.yaml": requestFile("misindented", "other").replace("  providerSpec", "providerSpec"),
    "c.yaml": requestFile("vsphere", "other").replace("NutanixProvider", "VSphereProvider"),
  });
  const construct = openShift({ requestsDirectory, requests: [request], mode: "Passthrough" });
  expect(construct.secrets).toEqual([
    { namespace: "kube-system", name: "nutanix-credentials" },
    { namespace: "ccm", name: "nutanix-credentials" },
    request.secretRef,
  ]);
  expect(construct.node.metadata).toMatchObject([
    { type: "@cdktf/warn", data: expect.stringMatching(/"misindented" in .*b\.yaml: it has no spec\.providerSpec/) },
    { type: "@cdktf/info", data: expect.stringMatching(/"vsphere" in .*c\.yaml: it is for another platform/) },
  ]);
});

test.each([
  ["Mint", { mode: "Mint" }, "mode Mint derives a narrower account for each request"],
  ["an unknown mode", { mode: "manual" }, 'mode is "manual": use Manual, or Passthrough'],
  ["no requests", { requests: [] }, "has no requests"],
  ["a request with no secretRef", { requests: [{ name: "lost" }] }, 'request "lost" has no secretRef.'],
  [
    "two requests for one Secret",
    { requests: [request, { ...request, name: "twin" }] },
    'request "machine-api" and request "twin" both ask for the Secret machine-api/nutanix',
  ],
  [
    "a request for the root Secret",
    { mode: "Passthrough", rootSecret: request.secretRef },
    'the root Secret and request "machine-api" both ask for',
  ],
  ["a root Secret in manual mode", { rootSecret: request.secretRef }, "rootSecret has no use in manual mode"],
  ["a release without a minor version", { upgradeableTo: "4" }, "upgradeableTo must be a release such as 4.17"],
  ["a missing directory", { requestsDirectory: "/no/such/directory" }, "/no/such/directory is no directory"],
])("refuses %s", (_, props, message) => {
  expect(discreetRefusal(() => openShift({ requests: [request], ...props }))).toContain(`main/openshift: ${message}`);
});

test("refuses credentials that have no Prism Central login", () => {
  const context = setUp();
  const credentials = new NutanixCredentials(context.stack, "pe", {
    prismElements: [{ name: "pe", username: "a", password }],
  });
  expect(discreetRefusal(() => openShift({ credentials, requests: [request] }, context))).toContain(
    "main/pe has no Prism Central login",
  );
});
