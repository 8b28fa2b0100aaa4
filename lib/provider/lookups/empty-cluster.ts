import { once } from "node:events";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";

/** Stands in for a deleted cluster, for as long as this process lives: whatever is asked for is not found. */
export async function emptyClusterUrl(kubeId: string): Promise<string> {
  const notFound = JSON.stringify({
    kind: "Status",
    apiVersion: "v1",
    status: "Failure",
    reason: "NotFound",
    code: 404,
    message: `cluster ${kubeId} was deleted`,
  });
  const server = createServer((_request, response) => {
    response.writeHead(404, { "content-type": "application/json" }).end(notFound);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
