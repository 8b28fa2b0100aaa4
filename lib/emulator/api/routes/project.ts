import { offeredVersions } from "../../cloud/catalogue";
import type { Behaviour } from "../../behaviour";
import type { Routes } from "../route";

export const projectRoutes: Routes = {
  "GET /cloud/project": ({ project }) => [project.serviceName],
  "GET /cloud/project/{serviceName}": ({ project }) => ({
    project_id: project.serviceName,
    projectName: "emulator",
    description: "The emulator's project",
    status: "ok",
    access: "full",
    planCode: "project.2018",
    creationDate: "2024-01-01T00:00:00Z",
    expiration: null,
    orderId: null,
    manualQuota: false,
    unleash: false,
  }),
};

/** The one part of OVH's schema that clients read at run time. */
export function describeSchema(behaviour: Behaviour): object {
  const versions = { id: "VersionEnum", namespace: "cloud.kube", enumType: "string", enum: offeredVersions(behaviour) };
  return { resourcePath: "/cloud", apis: [], models: { "cloud.kube.VersionEnum": versions } };
}
