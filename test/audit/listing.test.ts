import { listCluster } from "../../lib/operations/audit/listing";
import { NetworkError } from "../../lib/kube/client";

const ADMISSION = "admissionregistration.k8s.io";

function clientWith(list: (path: string, options: any) => unknown[]): any {
  const answers = {
    "/version": { gitVersion: "v1.34.3" },
    "/apis": {
      groups: [{ versions: [{ groupVersion: `${ADMISSION}/v1` }, { groupVersion: `${ADMISSION}/v1beta1` }] }],
    },
    [`/apis/${ADMISSION}/v1`]: { resources: [] },
    [`/apis/${ADMISSION}/v1beta1`]: { resources: [{ name: "mutatingadmissionpolicies" }] },
  };
  return { get: async (path) => answers[path], list: async (path, options) => list(path, options) };
}

test("a kind that not every cluster has is listed only in the version that serves it", async () => {
  const { objects } = await listCluster(clientWith((path) => (path.includes("admissionpolic") ? [{}] : [])));
  expect(objects).toEqual([{ kind: "MutatingAdmissionPolicy", apiVersion: `${ADMISSION}/v1beta1` }]);
});

describe("when a page of Secrets is too large", () => {
  const failingAbove = (size: number) =>
    clientWith((path, { pageSize = 500 }) => {
      if (!path.endsWith("/secrets")) return [];
      if (pageSize > size) throw new NetworkError("more than 32 MiB came", "sent");
      return [{}];
    });

  test("they are listed in smaller pages", async () => {
    expect((await listCluster(failingAbove(23))).objects).toEqual([{ kind: "Secret", apiVersion: "v1" }]);
  });

  test("there is no audit if those fail too", async () => {
    await expect(listCluster(failingAbove(0))).rejects.toThrow("cannot list secrets.\nmore than 32 MiB came");
  });
});
