import { isNotFound, OutcomeUnknownError } from "../../lib/ovh/errors";
import { ProjectApi } from "../../lib/ovh/project";
import { type Answer, failureOf, ok, page, refusal, scripted } from "./servers";

async function open(...answers: Answer[]) {
  const { client, requests } = await scripted(...answers);
  const project = new ProjectApi(client, "p");
  return { client, project, cluster: project.cluster("k"), requests };
}

const ready = { id: "k", status: "READY" };

test.each([
  ["a live cluster in one call", [ok(ready)], ready],
  ["a DELETED cluster as gone", [ok({ status: "DELETED" })], undefined],
  ["a cluster that is twice unlisted as gone", [refusal(404), ok(["other"]), refusal(404), ok([])], undefined],
  ["a cluster after one wrong 404 and one empty list", [refusal(404), ok([]), ok(ready)], ready],
  ["a listed cluster after a brief 404", [refusal(404), ok(["k"]), ok(ready)], ready],
  ["a cluster after a gateway's 404 page", [page(404), ok(ready)], ready],
])("find reports %s", async (_, answers, expected) => {
  const { cluster, requests } = await open(...answers);
  expect(await cluster.find()).toEqual(expected);
  expect(requests).toHaveLength(answers.length);
});

test.each([
  ["is not found", refusal(404)],
  ["is forbidden", refusal(403)],
  ["is empty text", page(200, "")],
])("find never reports a cluster as gone when the project's list %s", async (_, answer) => {
  const { cluster } = await open(refusal(404), answer);
  const error = await failureOf(cluster.find());
  expect(error.message).toContain("The project id may be wrong");
  expect(isNotFound(error)).toBe(false);
});

test("a creation whose reply names nothing has an unknown outcome", async () => {
  const { project, cluster } = await open(ok(null), ok({}));
  await expect(project.createCluster({ region: "GRA11" })).rejects.toThrow(OutcomeUnknownError);
  await expect(cluster.createPool({ flavorName: "b3-8" })).rejects.toThrow(OutcomeUnknownError);
});

test("of the POSTs, only the kubeconfig fetch is repeated", async () => {
  const { project, cluster, requests } = await open(refusal(500), ok({ content: "yaml" }), refusal(500));
  expect(await cluster.fetchKubeconfig()).toBe("yaml");
  const writes = [
    () => project.createCluster({ region: "GRA11" }),
    () => cluster.resetKubeconfig(),
    () => cluster.reset({}),
    () => cluster.upgradeToNextMinor(),
    () => cluster.createPool({ flavorName: "b3-8" }),
    () => cluster.createOidc({ clientId: "c", issuerUrl: "https://issuer.invalid" }),
    () => cluster.createLogSubscription({ kind: "audit", streamId: "s" }),
  ];
  for (const write of writes) await expect(write()).rejects.toThrow(OutcomeUnknownError);
  expect(requests).toHaveLength(2 + writes.length);
});

test("an id stays one path segment", async () => {
  const { client, cluster, requests } = await open(ok(null));
  await cluster.deletePool("../..?a#b %2e");
  for (const id of ["", ".", ".."]) {
    await expect(cluster.deletePool(id)).rejects.toThrow("is not a valid node pool id");
    expect(() => new ProjectApi(client, id)).toThrow("is not a valid project id");
    expect(() => new ProjectApi(client, "p").cluster(id)).toThrow("is not a valid cluster id");
  }
  expect(requests.map(({ call }) => call)).toEqual([
    "DELETE /1.0/cloud/project/p/kube/k/nodepool/..%2F..%3Fa%23b%20%252e",
  ]);
});
