import type { Routes } from "../route";
import { capabilityRoutes } from "./capabilities";
import { clusterRoutes } from "./clusters";
import { logRoutes } from "./logs";
import { networkRoutes } from "./networks";
import { poolRoutes } from "./pools";
import { projectRoutes } from "./project";
import { resetRoutes } from "./resets";
import { settingRoutes } from "./settings";

export const cloudRoutes: Routes = {
  ...clusterRoutes,
  ...resetRoutes,
  ...settingRoutes,
  ...poolRoutes,
  ...logRoutes,
  ...networkRoutes,
  ...capabilityRoutes,
  ...projectRoutes,
};

export const timeRoute = "GET /auth/time";
export const schemaRoute = "GET /cloud.json";
export const detailsRoute = "GET /auth/details";
export const tokenRoute = "POST /auth/oauth2/token";

/** Every route that the emulator serves, as `calls` and faults name it. */
export const routes: readonly string[] = [
  ...Object.keys(cloudRoutes),
  timeRoute,
  schemaRoute,
  detailsRoute,
  tokenRoute,
];

/** Throws unless `route` is omitted or exists, since a fault or a hold on a mistyped one would test nothing. */
export function checkRoute(route: string | undefined): void {
  if (route !== undefined && !routes.includes(route)) {
    throw new Error(`Unknown route "${route}". Give a method and a template, such as "POST /kube/{kubeId}/reset".`);
  }
}

/** Whether a path is written without its `/cloud/project/{serviceName}` prefix. */
export function isInProject(path: string): boolean {
  return /^\/(kube|capabilities|network|region|operation)\b/.test(path);
}
