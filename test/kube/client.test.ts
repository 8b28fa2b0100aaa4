import * as fs from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import * as os from "node:os";
import * as path from "node:path";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { KubeClient } from "../../lib/kube/client";
import { clientFor } from "../../lib/kube/connect";
import { discover } from "../../lib/kube/discovery";
import { Kubeconfig, kubeconfigDocument } from "../../lib/kube/kubeconfig";
import { failureOf, listen, selfSigned } from "../ovh/servers";

let ca, admin;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kube client "));
beforeAll(async () => ([ca, admin] = [await selfSigned(), await selfSigned()]));
afterAll(() => fs.rmSync(folder, { recursive: true }));

/** `answer` gives a status and a body. By default the server tells what it was sent. */
async function startServer(answer = (_url: URL, seen): [number, unknown] => [200, seen]) {
  const options = { ...ca, ca: admin.cert, requestCert: true, rejectUnauthorized: false };
  const port = await listen(
    https.createServer(options, async (request, response) => {
      const { authorized, servername } = request.socket as TLSSocket & { servername };
      const seen = { ...request.headers, method: request.method, body: await text(request), authorized, servername };
      const [status, body] = answer(new URL(request.url!, "https://cluster.invalid"), seen);
      response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
    }),
  );
  const server = { host: `https://127.0.0.1:${port}`, clusterCaCertificate: ca.cert };
  return { port, server, client: new KubeClient(server, { token: "hunter2" }) };
}

describe("the client", () => {
  test("posts JSON with its token", async () => {
    const { client } = await startServer();
    expect(await client.post("/x", { a: 1 })).toMatchObject({
      method: "POST",
      body: '{"a":1}',
      "content-type": "application/json",
      authorization: "Bearer hunter2",
    });
  });

  test("follows a list through its pages, asking for metadata alone", async () => {
    const { client } = await startServer(({ searchParams }, { accept }) => {
      const next = { null: "a+/=", "a+/=": "last", last: "" }[String(searchParams.get("continue"))];
      const item = [next, searchParams.get("labelSelector"), accept.includes("as=PartialObjectMetadataList")];
      return [200, { items: next === "last" ? null : [item], metadata: { continue: next } }];
    });
    expect(await client.list("/api/v1/secrets", { metadataOnly: true, labelSelector: "a in (b)" })).toEqual([
      ["a+/=", "a in (b)", true],
      ["", "a in (b)", true],
    ]);
  });

  test.each([
    [401, {}, "HTTP 401: it refuses the credential"],
    [403, { message: "secrets is forbidden" }, "HTTP 403: secrets is forbidden"],
    [502, "<html>", "HTTP 502"],
  ])("gives the status %d of a refusal", async (status, body, ending) => {
    const { client, server } = await startServer(() => [status, body]);
    const message = `${server.host} answered GET /x with ${ending}`;
    expect(await failureOf(client.list("/x"))).toMatchObject({ name: "KubeApiError", status, message });
  });

  test("tells an unknown CA from a server that hangs up", async () => {
    const { server } = await startServer();
    const get = (changes) => failureOf(new KubeClient({ ...server, ...changes }, {}).get("/version"));
    const port = await listen(http.createServer().on("connection", (socket) => socket.destroy()));
    expect(await get({ clusterCaCertificate: admin.cert })).toMatchObject({ name: "NetworkError", stage: "untrusted" });
    expect(await get({ host: `https://127.0.0.1:${port}` })).toMatchObject({ name: "NetworkError", stage: "unsent" });
  });

  test("discovers each resource once, and goes on past a group that is down", async () => {
    const group = (...versions) => ({ versions: versions.map((groupVersion) => ({ groupVersion })) });
    const resources = (...names) => ({ resources: names.map((name) => ({ name })) });
    const replies = {
      "/apis": { groups: [{ ...group("x/v1", "x/v2"), preferredVersion: { groupVersion: "x/v2" } }, group("down/v1")] },
      "/api/v1": resources("pods", "pods/log"),
      "/apis/x/v1": resources("both", "olds"),
      "/apis/x/v2": resources("both"),
    };
    const { client } = await startServer(({ pathname }) => [replies[pathname] ? 200 : 503, replies[pathname] ?? {}]);
    const found = await discover(client);
    expect(found.resources.map((each) => each.path)).toEqual(["/api/v1/pods", "/apis/x/v2/both", "/apis/x/v1/olds"]);
    expect(found.failures).toMatchObject([{ apiVersion: "down/v1", error: { status: 503 } }]);
  });
});

describe("a client from a kubeconfig", () => {
  async function connect(user, cluster = (_port) => ({})) {
    const { port, server } = await startServer();
    const fields = { server: server.host, "certificate-authority-data": btoa(ca.cert), ...(await cluster(port)) };
    const document = kubeconfigDocument({ name: "c", clusterName: "c", cluster: fields, userName: "u", user });
    return clientFor(Kubeconfig.parse(JSON.stringify(document), "config", folder));
  }
  const write = (name, content) => (fs.writeFileSync(path.join(folder, name), content, { mode: 0o700 }), `./${name}`);
  const plugin = (script, more = {}) => ({ exec: { command: write("plugin", `#!/bin/sh\n${script}`), ...more } });

  test.each<[string, () => object, object]>([
    [
      "a certificate",
      () => ({ "client-certificate-data": btoa(admin.cert), "client-key": write("key", admin.key) }),
      { authorized: true },
    ],
    ["a token file", () => ({ tokenFile: write("token", "t\r\n") }), { authorization: "Bearer t" }],
    ["an OIDC token", () => ({ "auth-provider": { config: { "id-token": "t" } } }), { authorization: "Bearer t" }],
    ["a password", () => ({ username: "a", password: "b" }), { authorization: "Basic YTpi" }],
    [
      "impersonation",
      () => ({ token: "t", as: "al", "as-groups": ["x", "y"] }),
      { "impersonate-user": "al", "impersonate-group": "x, y" },
    ],
    [
      "a plugin's certificate",
      () => (
        write("out", JSON.stringify({ status: { clientCertificateData: admin.cert, clientKeyData: admin.key } })),
        plugin('cat "$(dirname "$0")/out"')
      ),
      { authorized: true },
    ],
  ])("presents %s", async (_name, user, seen) => {
    expect(await (await connect(user())).get("/")).toMatchObject(seen);
  });

  test.each([
    ["2999-01-01T00:00:00Z", 1],
    ["2001-01-01T00:00:00Z", 2],
  ])("runs a plugin whose answer expires at %s %d times for two calls", async (expiry, runs) => {
    const log = path.join(folder, `runs ${runs}`);
    const script = `echo "$KUBERNETES_EXEC_INFO" >> "$LOG"; echo '{"status":{"token":"'$1'","expirationTimestamp":"${expiry}"}}'`;
    const settings = {
      args: ["t"],
      env: [{ name: "LOG", value: log }],
      provideClusterInfo: true,
      interactiveMode: "Never",
    };
    const client = await connect(plugin(script, settings));
    expect(await Promise.all([client.get("/"), client.get("/")])).toMatchObject(
      Array(2).fill({ authorization: "Bearer t" }),
    );
    const requests = fs.readFileSync(log, "utf8").trim().split("\n");
    expect(requests).toHaveLength(runs);
    expect(JSON.parse(requests[0]).spec).toMatchObject({ interactive: false, cluster: { server: client.server.host } });
  });

  test.each<[string, () => object]>([
    ["has no certificate, token or exec plugin", () => ({})],
    ["needs both a client certificate and its key", () => ({ "client-key-data": btoa("hunter2") })],
    ["failed with exit status 4", () => plugin("echo hunter2; exit 4")],
    ["printed no ExecCredential", () => plugin("echo hunter2")],
    ["could not be started (ENOENT). Install it.", () => ({ exec: { command: "./none", installHint: "Install it." } })],
  ])("says, and no more: %s", async (cause, user) => {
    const { message } = await failureOf(connect(user()).then((client) => client.get("/")));
    expect(message).toContain(cause);
    expect(message).not.toContain("hunter2");
  });

  const join = (socket, port, greeting) => {
    const target = net.connect(port, "127.0.0.1", () => socket.write(greeting));
    target.on("error", () => socket.destroy());
    socket
      .on("error", () => target.destroy())
      .pipe(target)
      .pipe(socket);
  };

  test("goes through an HTTP proxy, and checks the certificate against tls-server-name", async () => {
    const client = await connect({ token: "t" }, async (port) => {
      const proxy = http
        .createServer()
        .on("connect", (_request, socket) => join(socket, port, "HTTP/1.1 200 OK\r\n\r\n"));
      const proxyUrl = `http://127.0.0.1:${await listen(proxy)}`;
      return { server: "https://inner.invalid", "tls-server-name": "cluster.invalid", "proxy-url": proxyUrl };
    });
    expect(await client.get("/")).toMatchObject({ host: "inner.invalid", servername: "cluster.invalid" });
  });

  test("goes through a SOCKS proxy, which looks up the name", async () => {
    let asked = "";
    const proxy = net.createServer();
    const client = await connect({ token: "t" }, async (port) => {
      proxy.on("connection", (socket) =>
        socket.once("data", () => {
          socket.write(Buffer.from([5, 0]));
          socket.once("data", (request) => {
            asked = request.subarray(5, -2).toString();
            join(socket, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
          });
        }),
      );
      await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
      return { server: "https://cluster.invalid", "proxy-url": `socks5://127.0.0.1:${(proxy.address() as any).port}` };
    });
    await client.get("/").finally(() => proxy.close());
    expect(asked).toBe("cluster.invalid");
  });
});
