import { generateKeyPairSync, X509Certificate } from "node:crypto";
import { devNull } from "node:os";
import { rootCertificates } from "node:tls";
import { TerraformStack, TerraformVariable, Testing } from "cdktf";
import { ClusterConnection } from "../../lib";
import { refusal, synthesize, warningsOf } from "../support/synthesis";

const [ca, certificate] = rootCertificates;
const key = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
const host = "https://a.invalid";
const exec = { command: "aws", args: ["eks", "get-token", "${literal}"], env: { AWS_PROFILE: "prod" } };

function connect(props: any, stack = new TerraformStack(Testing.app(), "main")) {
  return ClusterConnection.fromCredentials(stack, "eks", { host, clusterCaCertificate: ca, ...props });
}

test.each([
  [{}, "has no credentials"],
  [{ token: null }, "has no credentials"],
  [{ token: "" }, "token is empty"],
  [{ token: "hunter2\n" }, "token is empty, or holds a space or a line break"],
  [{ token: "hunter2", exec }, "has conflicting credentials: token and exec"],
  [
    { token: "hunter2", clientCertificate: certificate, clientKey: key },
    "has conflicting credentials: token and client",
  ],
  [{ clientCertificate: certificate }, "clientCertificate and clientKey go together"],
  [{ token: "hunter2", clientKey: key }, "clientCertificate and clientKey go together"],
  [{ clientCertificate: certificate, clientKey: key }, "clientKey is not the key of clientCertificate"],
  [{ clientCertificate: certificate, clientKey: "hunter2" }, "clientKey is not a PEM key"],
  [{ exec: {} }, "command is missing"],
  [{ exec: { ...exec, apiVersion: "v1" } }, 'apiVersion is "v1"'],
  [{ exec, host: undefined }, "host is missing"],
  [{ exec, host: null }, "host is missing"],
  [{ exec, host: "" }, "host must be a URL that starts with https://"],
  [{ exec, host: "http://a.invalid" }, "host must be a URL that starts with https://"],
  [{ exec, clusterCaCertificate: undefined }, "clusterCaCertificate is missing"],
  [{ exec, clusterCaCertificate: "" }, "clusterCaCertificate is not a PEM certificate"],
  [{ exec, clusterCaCertificate: Buffer.from(ca).toString("base64") }, "clusterCaCertificate is not a PEM certificate"],
  [{ exec, proxyUrl: "me:hunter2@proxy.invalid" }, "proxyUrl must be a URL"],
])("bad credentials are refused, case %#", (props, message) => {
  const error = refusal(() => connect(props));
  expect(error).toContain(`main/eks: ${message}`);
  expect(error).not.toContain("hunter2");
});

test("both providers get the plugin with its variables as typed, and no kubeconfig", () => {
  const connection = connect({ exec, proxyUrl: "socks5://proxy.invalid:1080", tlsServerName: "kubernetes" });
  const { provider, locals } = synthesize(TerraformStack.of(connection));
  const [local] = Object.keys(locals);
  const plugin = { command: "aws", args: ["eks", "get-token", "$${literal}"], env: `\${local.${local}}` };
  const route = { host, config_path: devNull, proxy_url: connection.proxyUrl, tls_server_name: "kubernetes" };

  expect(provider.kubernetes[0]).toMatchObject({ ...route, exec: [plugin] });
  expect(provider.helm[0].kubernetes).toMatchObject({ ...route, exec: plugin });
  expect(locals[local]).toEqual({ AWS_PROFILE: "prod" });
});

test("the fingerprint is the certificate's, however its text is saved", () => {
  const { caFingerprint } = connect({ exec, clusterCaCertificate: `# prod\r\n${ca.replaceAll("\n", "\r\n")}` });
  expect(caFingerprint).toBe(new X509Certificate(ca).fingerprint256.replaceAll(":", "").toLowerCase());
});

test("a token gets a warning only when it would be written into the synthesized JSON", () => {
  const stack = new TerraformStack(Testing.app(), "main");
  expect(warningsOf(connect({ token: new TerraformVariable(stack, "token", {}).stringValue }, stack))).toEqual([]);
  expect(warningsOf(connect({ token: "hunter2" }))).toEqual([expect.stringMatching(/^token is written into/)]);
});
