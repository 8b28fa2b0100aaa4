import { once } from "node:events";
import { createServer } from "node:https";
import { AddressInfo, createServer as createTcpServer } from "node:net";
import { json } from "node:stream/consumers";
import { Authority } from "../../lib/emulator/control-plane/authority";

/** An admission webhook on loopback. `answer` gives the fields of its response, such as `allowed`. */
export async function startWebhook(answer: (request: any) => object) {
  const authority = new Authority("webhook");
  const server = createServer(await authority.issueServer(), (request, response) => {
    void json(request).then(({ request: asked, ...review }: any) => {
      response.writeHead(200, { "Content-Type": "application/json", Connection: "close" });
      response.end(JSON.stringify({ ...review, response: { uid: asked.uid, ...answer(asked) } }));
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { clientConfig: { url, caBundle: btoa(await authority.certificate()) }, stop: () => server.close() };
}

/** Stands for a server that is down: it closes each connection without a reply. */
export async function startSilentServer() {
  const server = createTcpServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, stop: () => void server.close() };
}

/** Sends one namespace's requests for `resources` to a webhook. It has that namespace's name. */
export const webhookConfiguration = (
  namespace: string,
  clientConfig: object,
  operation: string,
  resources: string[],
) => ({
  apiVersion: "admissionregistration.k8s.io/v1",
  kind: "MutatingWebhookConfiguration",
  metadata: { name: namespace },
  webhooks: [
    {
      name: "hook.example.com",
      clientConfig,
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
      rules: [{ apiGroups: ["*"], apiVersions: ["*"], operations: [operation], resources }],
    },
  ],
});
