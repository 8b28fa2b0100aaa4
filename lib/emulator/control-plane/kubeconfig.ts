import { stringify } from "yaml";
import type { Identity } from "./authority";

function encode(pem: string): string {
  return Buffer.from(pem).toString("base64");
}

/** An administrator's kubeconfig, laid out as OVH's are. */
export function renderKubeconfig(name: string, server: string, caCertificate: string, client: Identity): string {
  const user = `kubernetes-admin-${name}`;
  const context = `kubernetes-admin@${name}`;
  const credentials = { "client-certificate-data": encode(client.cert), "client-key-data": encode(client.key) };
  return stringify(
    {
      apiVersion: "v1",
      clusters: [{ cluster: { "certificate-authority-data": encode(caCertificate), server }, name }],
      contexts: [{ context: { cluster: name, user }, name: context }],
      "current-context": context,
      kind: "Config",
      preferences: {},
      users: [{ name: user, user: credentials }],
    },
    // kubectl reads YAML 1.1, where a cluster named "on" needs quotes.
    { indentSeq: false, lineWidth: 0, version: "1.1" },
  );
}
