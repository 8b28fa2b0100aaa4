import { admissionPlugins, flavors, regions } from "../../cloud/catalogue";
import { demand, found } from "../../cloud/refusal";
import type { Routes } from "../route";

const auditKind = {
  kindId: "00000000-0000-4000-8000-000000000001",
  name: "audit",
  displayName: "Audit",
  additionalReturnedFields: [],
  createdAt: "2024-01-01T00:00:00Z",
  updatedAt: "2024-01-01T00:00:00Z",
};

function flavorsIn(region: string | undefined): object[] {
  demand(region === undefined || regions.includes(region), `[region] "${region}" is not a region`);
  return flavors;
}

export const capabilityRoutes: Routes = {
  "GET /capabilities/kube/regions": () => regions,
  "GET /capabilities/kube/admissionplugins": () => admissionPlugins,
  "GET /capabilities/kube/flavors": ({ query }) => flavorsIn(query.region),
  "GET /kube/{kubeId}/flavors": ({ cluster }) => flavorsIn(cluster().region),
  "GET /capabilities/kube/log/kind": () => [auditKind.name],
  "GET /capabilities/kube/log/kind/{name}": ({ parameters: { name } }) =>
    found(name === auditKind.name ? auditKind : undefined, `Log kind ${name}`),
};
