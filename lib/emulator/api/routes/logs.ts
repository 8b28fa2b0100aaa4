import { randomUUID } from "node:crypto";
import { found } from "../../cloud/refusal";
import { Resource, timestamp } from "../../cloud/resource";
import { logSubscription, logUrl, parseBody } from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

/** The Logs Data Platform service that owns every stream. */
const serviceName = "ldp-em-00001";
const linkLifetimeMs = 3_600_000;

function startLogOperation({ project, start }: RouteContext, subscriptionId: string, finish: () => void): object {
  const progress = new Resource("PENDING");
  project.logOperations.set(progress.id, { progress, subscriptionId });
  start(progress, { status: "RUNNING", finish });
  return { operationId: progress.id, serviceName };
}

function subscriptionOf({ cluster, parameters: { subscriptionId } }: RouteContext): object {
  return found(cluster().logSubscriptions.get(subscriptionId), `Subscription ${subscriptionId}`);
}

function temporaryLink({ cluster }: RouteContext): object {
  return { url: `https://logs.ovh.invalid/${cluster().id}`, expirationDate: timestamp(Date.now() + linkLifetimeMs) };
}

export const logRoutes: Routes = {
  "GET /kube/{kubeId}/log/subscription": ({ cluster, query: { kind = "audit" } }) =>
    [...cluster().logSubscriptions.keys()].filter(() => kind === "audit"),
  "POST /kube/{kubeId}/log/subscription": (context) => {
    const cluster = context.cluster();
    const subscriptionId = randomUUID();
    const subscription = {
      ...parseBody(logSubscription, context.body),
      subscriptionId,
      serviceName,
      resource: { name: cluster.id, type: "kubernetes" },
      createdAt: timestamp(),
      updatedAt: timestamp(),
    };
    const list = (): void => void cluster.logSubscriptions.set(subscriptionId, subscription);
    if (context.behaviour.logSubscriptionListed === "whenDone") return startLogOperation(context, subscriptionId, list);
    list();
    return startLogOperation(context, subscriptionId, () => undefined);
  },
  "GET /kube/{kubeId}/log/subscription/{subscriptionId}": subscriptionOf,
  "DELETE /kube/{kubeId}/log/subscription/{subscriptionId}": (context) => {
    subscriptionOf(context);
    const { logSubscriptions } = context.cluster();
    const { subscriptionId } = context.parameters;
    return startLogOperation(context, subscriptionId, () => void logSubscriptions.delete(subscriptionId));
  },
  "POST /kube/{kubeId}/log/url": (context) => {
    parseBody(logUrl, context.body);
    return temporaryLink(context);
  },
  "POST /kube/{kubeId}/auditLogs": temporaryLink,
  "GET /dbaas/logs/{serviceName}/operation/{operationId}": ({ project, parameters }) => {
    const { operationId } = parameters;
    const operation = parameters.serviceName === serviceName ? project.logOperations.get(operationId) : undefined;
    const { progress, subscriptionId } = found(operation, `Operation ${operationId} of ${parameters.serviceName}`);
    const state = progress.status.endsWith("ERROR") ? "FAILURE" : progress.status.replace("READY", "SUCCESS");
    return { operationId, state, subscriptionId: state === "SUCCESS" ? subscriptionId : null, ...progress.times() };
  },
};
