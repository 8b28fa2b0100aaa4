import * as fs from "node:fs";
import os from "node:os";
import * as path from "node:path";
import { parse } from "yaml";
import { nutanixCommand } from "../../lib/cli/nutanix";
import {
  awkwardLoginJson,
  awkwardPassword,
  awkwardUser,
  credentialsFile,
  requestFile,
  scratchFolders,
} from "../nutanix/fixtures";
import { referencePath, testWithReference } from "../support/reference";

const folder = scratchFolders();
const password = "hunter2-mark";
const machineApi = requestFile("machine-api", "openshift-machine-api");
const machineApiFile = "openshift-machine-api-nutanix-credentials-credentials.yaml";

afterEach(() => jest.restoreAllMocks());

/** Runs the command with a home and a current directory of its own. */
function run(
  requests: Record<string, string> | string,
  credentials = credentialsFile("admin", password),
  ...flags: string[]
) {
  const home = folder({ ".nutanix/credentials": credentials });
  const directory = typeof requests === "string" ? requests : folder(requests);
  const output = path.join(home, "output");
  const manifests = path.join(output, "manifests");
  const printed: string[] = [];
  jest.spyOn(os, "homedir").mockReturnValue(home);
  jest.spyOn(console, "error").mockImplementation((line) => printed.push(line));
  let error: string | undefined;
  try {
    const args = ["create-shared-secrets", `--credentials-requests-dir=${directory}`, "--output-dir", output, ...flags];
    nutanixCommand().parse(args, { from: "user" });
  } catch (thrown) {
    error = thrown.message;
  }
  expect(`${printed} ${error}`).not.toContain(password);
  const files = fs.existsSync(manifests) ? fs.readdirSync(manifests) : [];
  const read = (name = machineApiFile) => fs.readFileSync(path.join(manifests, name), "utf8");
  const decoded = () => Buffer.from(parse(read()).data.credentials, "base64").toString();
  return { error, printed: printed.join("\n"), directory, output, manifests, files, read, decoded };
}

const mode = (file: string) => fs.statSync(file).mode & 0o777;

test("writes ccoctl's file name, modes and bytes, from the file in the home directory", () => {
  const { files, read, output, manifests } = run({ "a.yaml": machineApi }, credentialsFile("admin", "aaaaaa"));
  const json =
    '[{"type":"basic_auth","data":{"prismCentral":{"username":"admin","password":"aaaaaa"},"prismElements":null}}]';
  expect(files).toEqual([machineApiFile]);
  expect(read()).toBe(
    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: nutanix-credentials\n  namespace: openshift-machine-api\n" +
      `type: Opaque\ndata:\n  credentials: ${btoa(json)}`,
  );
  expect([output, manifests, path.join(manifests, machineApiFile)].map(mode)).toEqual([0o700, 0o700, 0o600]);
});

test("escapes as Go does, keeps every entry, and tells no elements from an empty list", () => {
  const elements =
    '    prismElements:\n    - {name: pe1, password: "p\\u2028", username: u, extra: 1}\n    - {name: pe2}\n';
  const second = "- {type: basic_auth, data: {prismCentral: {username: b, password: c}, prismElements: []}}\n";
  expect(run({ "a.yml": machineApi }, credentialsFile(awkwardUser, awkwardPassword, elements + second)).decoded()).toBe(
    `[{"type":"basic_auth","data":{"prismCentral":${awkwardLoginJson},"prismElements":[` +
      '{"username":"u","password":"p\\u2028","name":"pe1"},{"username":"","password":"","name":"pe2"}]}},' +
      '{"type":"basic_auth","data":{"prismCentral":{"username":"b","password":"c"},"prismElements":[]}}]',
  );
});

test("overwrites an earlier file and makes it private", () => {
  const output = folder({ [`manifests/${machineApiFile}`]: "old" });
  const file = path.join(output, "manifests", machineApiFile);
  fs.chmodSync(file, 0o644);
  run({ "a.yaml": machineApi }, undefined, "--output-dir", output);
  expect(fs.readFileSync(file, "utf8")).toContain("kind: Secret");
  expect(mode(file)).toBe(0o600);
});

test("skips the credentials file among the requests, and names a request that lacks its providerSpec", () => {
  const directory = folder({
    "ccm.yaml": `\uFEFF${machineApi}`.replaceAll("\n", "\r\n"),
    "creds.yaml": credentialsFile("other", password),
    "misindented.yaml": requestFile("powervs", "other").replace("  providerSpec", "providerSpec"),
    "notes.txt": requestFile("text", "text"),
    "nested.yaml/deep.yaml": requestFile("deep", "deep"),
  });
  const { files, printed, decoded } = run(
    directory,
    undefined,
    "--credentials-source-filepath",
    path.join(directory, "creds.yaml"),
  );
  expect(files).toEqual([machineApiFile]);
  expect(decoded()).toContain('"username":"other"');
  expect(printed).toContain(`Skipped a document in ${directory}/creds.yaml: it is no CredentialsRequest.`);
  expect(printed).toContain(`Skipped request "powervs" in ${directory}/misindented.yaml: it has no spec.providerSpec`);
});

test.each([
  [[], ["plain"]],
  [["--enable-tech-preview=false"], ["plain"]],
  [["--enable-tech-preview"], ["plain", "preview"]],
  [["--enable-tech-preview=true"], ["plain", "preview"]],
])("follows the release annotations with the flags %j", (flags, expected) => {
  const annotated = {
    plain: "{release.openshift.io/feature-gate: Anything}",
    preview: "{release.openshift.io/feature-set: TechPreviewNoUpgrade}",
    custom: '{release.openshift.io/feature-set: "CustomNoUpgrade,TechPreviewNoUpgrade"}',
    deleted: '{release.openshift.io/delete: "true"}',
  };
  const text = Object.entries(annotated).map(([name, annotations]) => requestFile(name, name, "s", annotations));
  expect(run({ "all.yaml": text.join("---\n") }, undefined, ...flags).files).toEqual(
    expected.map((name) => `${name}-s-credentials.yaml`),
  );
});

testWithReference("takes a release's unfiltered files", () => {
  const { files, printed } = run(
    referencePath("formats/data/credentials-requests"),
    undefined,
    "--enable-tech-preview",
  );
  expect(files).toEqual(["openshift-cloud-controller-manager-nutanix-credentials-credentials.yaml", machineApiFile]);
  expect(printed.match(/it is for another platform/g)).toHaveLength(13);
});

const bomb = `a0: &a0 []\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n")}`;
test.each([
  [
    "no secretRef",
    requestFile("lost", "x").replace("secretRef", "secret"),
    /request "lost" in .*z\.yaml has no secretRef\. /,
  ],
  ["no namespace", requestFile("lost", ""), /request "lost" in .*z\.yaml has no secretRef\.namespace/],
  ["a path for a name", requestFile("up", "../up"), /z\.yaml: secretRef\.namespace is "\.\.\/up": use up to 63/],
  [
    "two requests for one file name",
    requestFile("twin", "openshift", "machine-api-nutanix-credentials"),
    /"machine-api" in .*a\.yaml and request "twin" in .*z\.yaml both ask for the file openshift-machine-api-nutanix/,
  ],
  ["a name too long for a file", requestFile("long", "x", "a".repeat(250)), /has a name of over 240 characters/],
  ["broken YAML", `password: "${password}`, /z\.yaml, line 1: not valid YAML/],
  ["an alias bomb", bomb, /z\.yaml, line \d+: YAML aliases repeat content more than the limit of 100/],
  ["a file over 1 MiB", "#".repeat(2 ** 20 + 1), /z\.yaml is larger than the limit/],
])("writes nothing, not even for the good request, given %s", (_, text, message) => {
  const { error, output } = run({ "a.yaml": machineApi, "z.yaml": text });
  expect(error).toMatch(message);
  expect(fs.existsSync(output)).toBe(false);
});

test("refuses an empty credentials list, a directory without Nutanix requests, and a missing parent", () => {
  expect(run({ "a.yaml": machineApi }, "credentials: []").error).toMatch(
    /\.nutanix\/credentials: credentials is missing or empty/,
  );
  expect(run({ "a.yaml": "kind: Service" }).error).toContain("has no Nutanix CredentialsRequest");
  const parent = path.join(folder(), "missing");
  expect(run({ "a.yaml": machineApi }, undefined, "--output-dir", path.join(parent, "out")).error).toContain(
    `${parent} does not exist`,
  );
});
