import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { AddressInfo, createServer } from "node:net";
import * as os from "node:os";
import * as path from "node:path";
import { findProgram } from "../../lib/emulator";
import { eventually } from "../support/eventually";
import { status } from "./holder";

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** A real API server that is unlike the emulator's: it has no controllers, and limits tokens to an hour. */
export async function startBareApiServer() {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "bare-api-server-"));
  const [etcd, peer, server] = await freePorts(3);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  fs.writeFileSync(path.join(cwd, "signing.key"), privateKey.export({ type: "sec1", format: "pem" }));
  fs.writeFileSync(path.join(cwd, "tokens.csv"), `${token},admin,1,system:masters\n`);

  const commands = {
    etcd: `--listen-client-urls=http://127.0.0.1:${etcd} --advertise-client-urls=http://127.0.0.1:${etcd}
      --listen-peer-urls=http://127.0.0.1:${peer} --unsafe-no-fsync`,
    "kube-apiserver": `--etcd-servers=http://127.0.0.1:${etcd} --bind-address=127.0.0.1 --secure-port=${server}
      --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=. --token-auth-file=tokens.csv
      --service-account-issuer=https://bare.invalid --service-account-key-file=signing.key
      --service-account-signing-key-file=signing.key --service-account-max-token-expiration=1h`,
  };
  const children = await Promise.all(
    Object.entries(commands).map(async ([name, flags]) =>
      spawn(await findProgram(name as keyof typeof commands), flags.split(/\s+/), { cwd, stdio: "ignore" }),
    ),
  );
  const exits = children.map((child) => once(child, "exit"));
  const stop = async () => {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(exits);
    fs.rmSync(cwd, { recursive: true });
  };

  const kubeconfig = () =>
    JSON.stringify({
      "current-context": "bare",
      contexts: [{ name: "bare", context: { cluster: "bare", user: "admin" } }],
      users: [{ name: "admin", user: { token } }],
      clusters: [
        {
          name: "bare",
          cluster: {
            server: `https://127.0.0.1:${server}`,
            "certificate-authority-data": fs.readFileSync(path.join(cwd, "apiserver.crt"), "base64"),
          },
        },
      ],
    });
  try {
    await eventually(async () => expect(await status(kubeconfig(), "/api/v1/namespaces/default")).toBe(200));
  } catch (error) {
    await stop();
    throw error;
  }
  return { kubeconfig: kubeconfig(), stop };
}
