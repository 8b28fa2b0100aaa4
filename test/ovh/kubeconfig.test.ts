import { createHash } from "node:crypto";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import type { TLSSocket } from "node:tls";
import { checkApiServer, contentsId } from "../../lib/ovh/api-server";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { listen, selfSigned } from "./servers";

type Identity = Awaited<ReturnType<typeof selfSigned>>;
let ca: Identity;
let admin: Identity;

beforeAll(async () => {
  ca = await selfSigned(new Date("2021-03-04T05:06:07Z"));
  admin = await selfSigned(undefined, new Date("2048-07-06T05:04:03Z"));
});

function render(server: string, authority = ca, client = admin) {
  return `clusters:
- {name: other, cluster: {server: "https://other.invalid"}}
- name: prod
  cluster:
    certificate-authority-data: ${btoa(authority.cert)}
    server: ${server}
contexts:
- {name: admin@prod, context: {cluster: prod, user: admin}}
current-context: admin@prod
users:
- name: admin
  user:
    client-certificate-data: ${btoa(client.cert)}
    client-key-data: ${btoa(client.key)}
`;
}

describe("parsing", () => {
  test("gives the current context's PEMs, the CA's fingerprint and both dates", () => {
    const raw = render("https://cluster.invalid");
    expect(parseAdminKubeconfig(raw)).toEqual({
      raw,
      host: "https://cluster.invalid",
      clusterCaCertificate: ca.cert,
      clientCertificate: admin.cert,
      clientKey: admin.key,
      caFingerprint: createHash("sha256").update(ca.der).digest("hex"),
      caIssuedAt: new Date("2021-03-04T05:06:07Z"),
      expiresAt: new Date("2048-07-06T05:04:03Z"),
    });
  });

  test.each<[string, (raw: string) => string]>([
    [
      "OVH's reply, line 15: not valid YAML: the indentation is wrong, or a bracket is not closed; a list in brackets must go on deeper than its key",
      (raw) => raw.replace("client-key-data: ", "client-key-data: ["),
    ],
    ["OVH's reply has no contexts. Check that it is a kubeconfig", () => ""],
    ["its server is missing or is not an https URL", (raw) => raw.replace("https://cluster", "http://cluster")],
    ["its client-key-data is missing or is not base64 of PEM", (raw) => raw.replace("client-key-data", "token")],
    ["its certificate-authority-data is not a certificate", (raw) => raw.replace(btoa(ca.cert), btoa(admin.key))],
  ])("says only that %s", (reason, damage) => {
    expect(() => parseAdminKubeconfig(damage(render("https://cluster.invalid")))).toThrow(
      new Error(`The kubeconfig cannot be used: ${reason}.`),
    );
  });
});

describe("the API server", () => {
  const environment = process.env;
  afterEach(() => (process.env = environment));

  function startApiServer() {
    const options = { ...ca, ca: admin.cert, requestCert: true, rejectUnauthorized: false };
    return listen(
      https.createServer(options, ({ socket, url }, response) => {
        response.statusCode = (socket as TLSSocket).authorized ? 200 : 401;
        response.end(JSON.stringify(url === "/api/v1/namespaces/kube-system" ? { metadata: { uid: "uid-1" } } : {}));
      }),
    );
  }

  test("accepts a current kubeconfig, and a stale CA or certificate gives the reason", async () => {
    const host = `https://127.0.0.1:${await startApiServer()}`;
    const current = parseAdminKubeconfig(render(host));
    await checkApiServer(current);
    expect(await contentsId(current)).toBe("uid-1");

    await expect(checkApiServer(parseAdminKubeconfig(render(host, admin)))).rejects.toThrow(/self.signed certificate/);
    const revoked = parseAdminKubeconfig(render(host, ca, ca));
    await expect(checkApiServer(revoked)).rejects.toThrow("HTTP 401: it refuses the client certificate");
    expect(await contentsId(revoked)).toBeUndefined();
    await expect(checkApiServer(current, AbortSignal.abort())).rejects.toThrow("interrupted");
  });

  test("is reached through HTTPS_PROXY, unless it is on loopback", async () => {
    const port = await startApiServer();
    const tunnels: unknown[] = [];
    const proxy = http.createServer().on("connect", ({ url }, socket) => {
      tunnels.push(url);
      const target = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
      target.on("error", () => socket.destroy());
      socket.on("error", () => target.destroy());
      socket.pipe(target).pipe(socket);
    });
    process.env = { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}` };
    expect(await contentsId(parseAdminKubeconfig(render("https://cluster.invalid")))).toBe("uid-1");
    await checkApiServer(parseAdminKubeconfig(render(`https://127.0.0.1:${port}`)));
    expect(tunnels).toEqual(["cluster.invalid:443"]);
  });
});
