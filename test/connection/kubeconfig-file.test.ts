import { X509Certificate } from "node:crypto";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { rootCertificates } from "node:tls";
import { TerraformStack, Testing } from "cdktf";
import { stringify } from "yaml";
import { ClusterConnection } from "../../lib/connection/connection";
import { MAX_FILE_BYTES, parseYamlDocuments } from "../../lib/core/user-file";
import { refusal } from "../support/synthesis";

const [prodCa, testCa] = rootCertificates.map((pem) => new X509Certificate(pem).toString());
const base64 = (text) => Buffer.from(text).toString("base64");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubeconfig files "));
const file = path.join(folder, "config");
afterAll(() => fs.rmSync(folder, { recursive: true }));

function kubeconfig(prod = {}, top = {}) {
  return stringify({
    "current-context": "prod",
    clusters: [
      { name: "p", cluster: { server: "https://prod.invalid", "certificate-authority-data": base64(prodCa), ...prod } },
      { name: "t", cluster: { server: "https://test.invalid:6443", "certificate-authority-data": base64(testCa) } },
    ],
    contexts: [
      { name: "prod", context: { cluster: "p", user: "admin" } },
      { name: "test", context: { cluster: "t", user: "admin" } },
    ],
    users: [{ name: "admin", user: { token: "hunter2" } }],
    ...top,
  });
}

function connect(content, props = {}) {
  fs.writeFileSync(file, content);
  return ClusterConnection.fromKubeconfig(new TerraformStack(Testing.app(), "main"), "k8s", { path: file, ...props });
}

const synthesized = (connection) => Testing.synth(TerraformStack.of(connection));

describe("a connection from a kubeconfig", () => {
  test("follows the current context, and pins it for both providers", () => {
    const connection = connect(kubeconfig(), { path: path.relative(".", file) });
    expect(connection.host).toBe("https://prod.invalid");
    expect(connection.clusterCaCertificate).toBe(prodCa);
    expect(connection.caFingerprint).toBe(new X509Certificate(prodCa).fingerprint256.replace(/:/g, "").toLowerCase());
    const { provider } = JSON.parse(synthesized(connection));
    const pinned = { config_path: file, config_context: "prod", host: "https://prod.invalid" };
    expect(provider.kubernetes[0]).toMatchObject(pinned);
    expect(provider.helm[0].kubernetes).toMatchObject(pinned);
  });

  test("follows a named context", () => {
    const connection = connect(kubeconfig(), { context: "test" });
    expect([connection.host, connection.clusterCaCertificate]).toEqual(["https://test.invalid:6443", testCa]);
  });

  test("keeps the file's credentials out of the synthesized JSON", () => {
    expect(synthesized(connect(kubeconfig()))).not.toContain("hunter2");
  });

  test("reads a CA bundle beside the file, without a key that it holds", () => {
    const key = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n";
    fs.writeFileSync(path.join(folder, "ca.pem"), `${prodCa}${key}${testCa}`.replace(/\n/g, "\r\n"));
    const connection = connect(kubeconfig({ "certificate-authority-data": null, "certificate-authority": "ca.pem" }));
    expect(connection.clusterCaCertificate).toBe(prodCa + testCa);
    expect(connection.caFingerprint).not.toBe(connect(kubeconfig()).caFingerprint);
  });

  test("remembers the TLS server name", () => {
    const route = { "tls-server-name": "kubernetes", "proxy-url": "socks5://bastion.invalid:1080" };
    expect(connect(kubeconfig(route))).toMatchObject({ tlsServerName: "kubernetes", proxyUrl: route["proxy-url"] });
    expect(connect(kubeconfig())).toMatchObject({ tlsServerName: undefined, proxyUrl: undefined });
  });

  test("warns that derived kubeconfigs will verify a server that the file does not", () => {
    const connection = connect(kubeconfig({ "certificate-authority-data": null, "insecure-skip-tls-verify": true }));
    expect(connection.clusterCaCertificate).toBe("");
    expect(connection.node.metadata.map(({ data }) => data)).toEqual([expect.stringContaining("skips TLS")]);
  });

  test("keeps Terraform's template markers in a context's name as text", () => {
    const contexts = [{ name: "${a}", context: { cluster: "p" } }];
    expect(synthesized(connect(kubeconfig({}, { contexts }), { context: "${a}" }))).toContain('"$${a}"');
  });

  test.each([
    ["CRLF and a byte-order mark", `\uFEFF${kubeconfig().replace(/\n/g, "\r\n")}`],
    ["CR alone, after a comment", `# mine\n${kubeconfig()}`.replace(/\n/g, "\r")],
    ["comments and document markers", `# mine\n---\n${kubeconfig()}\n---\n`],
    ["JSON", JSON.stringify(parseYamlDocuments(kubeconfig(), "")[0], null, "\t")],
  ])("reads a file with %s", (_form, content) => {
    expect(synthesized(connect(content))).toBe(synthesized(connect(kubeconfig())));
    expect(connect(content).clusterCaCertificate).toBe(prodCa);
  });

  const twice = { name: "prod", context: { cluster: "p" } };
  test.each([
    ['has no context "staging". Set `context` to one of: prod, test.', kubeconfig(), { context: "staging" }],
    ["has no current-context", kubeconfig({}, { "current-context": "" }), {}],
    ['names the cluster "p", which the file lacks', kubeconfig({}, { clusters: [] }), {}],
    ['names the user "admin", which the file lacks', kubeconfig({}, { users: null }), {}],
    ['two contexts named "prod"', kubeconfig({}, { contexts: [twice, twice] }), {}],
    ['starts with https://, but is "10.0.0.5:6443"', kubeconfig({ server: "10.0.0.5:6443" }), {}],
    ["must not hold a user name or password", kubeconfig({ server: "https://me:hunter2@prod.invalid" }), {}],
    ["is not a PEM certificate in base64", kubeconfig({ "certificate-authority-data": "DATA+OMITTED" }), {}],
    ["has no contexts", "", {}],
    ["several YAML documents", `${kubeconfig()}---\n${kubeconfig()}`, {}],
    ["line 2: not valid YAML", 'users:\n  token: "hunter2\\q"\n', {}],
    ["not UTF-8", Buffer.from(`\uFEFF${kubeconfig()}`, "utf16le"), {}],
    [`limit of ${MAX_FILE_BYTES} bytes`, kubeconfig().padEnd(MAX_FILE_BYTES + 1), {}],
    ["there is no such file", "", { path: `${file}.missing` }],
    ["it is a directory", "", { path: folder }],
  ])("is refused, naming construct and file: %s", (cause, content, props) => {
    const message = refusal(() => connect(content, props));
    expect(message).toMatch(/^main\/k8s: /);
    expect(message).toContain(folder);
    expect(message).toContain(cause);
    expect(message).not.toContain("hunter2");
  });

  test("never falls back to another file or context when given an empty one", () => {
    expect(() => connect(kubeconfig(), { path: "" })).toThrow("path is empty");
    expect(() => connect(kubeconfig(), { context: "" })).toThrow("context is empty");
  });
});
