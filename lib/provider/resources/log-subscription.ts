import { LogSubscription } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import { LOG_KINDS } from "../../rules/catalogue";
import { logKindProblem, uuidProblem } from "../../rules/cluster";
import { LiveCluster } from "../../ovh/live-cluster";
import { sendOnce, whenFree } from "../../ovh/operations/sending";
import { ApplyCall, Resource } from "../../plugin/definitions";
import { computed, list, nullable, object, required, StateOf, string } from "../../plugin/schema";
import { UNKNOWN } from "../../plugin/values";
import { Session } from "../session";
import { fromApi } from "./shared/api-names";
import { notOnOffer } from "./shared/catalogue";
import { inCluster, parseImportId, planProject, restoreAfter } from "./shared/identity";
import { checkCluster, clusterReplaceable } from "./shared/membership";
import { fromOfficialState } from "./shared/official-state";
import { reportUnfinished, resumable } from "./shared/resumable";
import { deadlineFor, timeouts } from "./shared/timeouts";

const volatile = { volatile: true };
const FAILED_STATES = ["FAILURE", "REVOKED"];

const operation = {
  operation_id: computed(string, "The operation's id."),
  service_name: computed(string, "The Logs Data Platform service that runs it."),
};

export const reported = {
  kind: required(string, "The kind of log: `audit`.", { replaces: true, check: logKindProblem }),
  stream_id: required(string, "The Logs Data Platform stream to send it to.", { replaces: true, check: uuidProblem }),
  id: computed(nullable(string), "The subscription's id."),
  subscription_id: computed(nullable(string), "The same as `id`."),
  created_at: computed(string, "When it was created.", volatile),
  updated_at: computed(string, "When it last changed.", volatile),
  resource: computed(
    list(object({ name: computed(string, "Its name."), type: computed(string, "Its type.") })),
    "What the logs come from, as a list of one.",
    volatile,
  ),
};

const attributes = {
  ...inCluster,
  ...reported,
  restore_after: restoreAfter,
  cluster_replaceable: clusterReplaceable,
  resumable,
  pending: computed(nullable(object(operation)), "The operation that the next apply waits for, if any."),
  timeouts,
};

type State = StateOf<typeof attributes>;
type Target = Pick<State, "kind" | "stream_id">;

export function reportOf(subscription: LogSubscription): StateOf<typeof reported> {
  return fromApi(reported, { ...subscription, id: subscription.subscriptionId, resource: [subscription.resource] });
}

async function findSubscription(
  cluster: LiveCluster,
  { kind, stream_id }: Target,
): Promise<LogSubscription | undefined> {
  const ids = (await cluster.unlessGone(() => cluster.api.listLogSubscriptionIds())) ?? [];
  const all = await Promise.all(ids.map((id) => cluster.unlessGone(() => cluster.api.getLogSubscription(id))));
  return all.find((subscription) => subscription?.kind === kind && subscription.streamId === stream_id);
}

/** Gives the state in which the operation ended. */
function operationEnd(cluster: LiveCluster, sent: StateOf<typeof operation>, deadline: Deadline): Promise<string> {
  return deadline.poll(`log operation ${sent.operation_id}`, async (saw) => {
    const { state } = await cluster.api.getLogOperation({
      operationId: sent.operation_id,
      serviceName: sent.service_name,
    });
    saw(`the operation is ${state}`);
    return state === "SUCCESS" || FAILED_STATES.includes(state) ? state : undefined;
  });
}

/** Subscribes, unless the cluster already sends this kind of log to this stream. */
async function subscribe(prior: State | null, call: ApplyCall<Session, typeof attributes>): Promise<Partial<State>> {
  const { session, config } = call;
  const cluster = session.cluster(config);
  const deadline = deadlineFor(prior ? "update" : "create", config, session);
  if (prior?.pending) await operationEnd(cluster, prior.pending, deadline);
  const existing = await findSubscription(cluster, config);
  if (existing) return { ...reportOf(existing), pending: null };

  await cluster.ready(deadline);
  const sent = await sendOnce<State["pending"]>(deadline, cluster, {
    description: "the log subscription",
    send: async () =>
      fromApi(operation, await cluster.api.createLogSubscription({ kind: config.kind, streamId: config.stream_id })),
    findEffect: async () => (await findSubscription(cluster, config)) && null,
  });
  if (sent) call.checkpoint({ pending: sent });
  try {
    const outcome = sent ? await operationEnd(cluster, sent, deadline) : "SUCCESS";
    if (outcome !== "SUCCESS")
      throw new Error(`OVH could not subscribe stream ${config.stream_id}: its operation ended in ${outcome}.`);
    const created = await deadline.poll("the log subscription to show", (saw) => {
      saw("its operation has succeeded, but the cluster does not list it");
      return findSubscription(cluster, config);
    });
    await cluster.idle(deadline);
    return { ...reportOf(created), pending: null };
  } catch (error) {
    if (prior || !sent) throw error;
    return reportUnfinished(error, call);
  }
}

export const logSubscription: Resource<Session, typeof attributes> = {
  description: "Sends the cluster's logs to a Logs Data Platform stream. Import it as `<service_name>/<kube_id>/<id>`.",
  attributes,

  async read(state, { session }) {
    const { id } = state;
    if (state.pending || !id) return {};
    const cluster = session.cluster(state);
    const found = await cluster.unlessGone(() => cluster.api.getLogSubscription(id));
    return found ? reportOf(found) : null;
  },

  async plan(call) {
    const { prior, config, planned, diagnostics } = call;
    planProject(call);
    await checkCluster(call);
    if (!prior && typeof config.kind === "string" && !LOG_KINDS.includes(config.kind)) {
      notOnOffer(diagnostics, "kind", `There is no kind of log "${config.kind}". There is: ${LOG_KINDS.join(", ")}.`);
    }
    if (!prior) return;
    planned.pending = null;
    const isRestored = config.restore_after !== null && config.restore_after !== prior.restore_after;
    if (isRestored || prior.pending) planned.id = planned.subscription_id = UNKNOWN;
  },

  create: (call) => subscribe(null, call),
  update: subscribe,

  async delete(state, { session }) {
    const cluster = session.cluster(state);
    const deadline = deadlineFor("delete", state, session);
    if (state.pending) await operationEnd(cluster, state.pending, deadline);
    const id = state.pending ? (await findSubscription(cluster, state))?.subscriptionId : state.id;
    const sent =
      id && (await whenFree(deadline, cluster, () => cluster.unlessGone(() => cluster.api.deleteLogSubscription(id))));
    const outcome = sent ? await operationEnd(cluster, fromApi(operation, sent), deadline) : "SUCCESS";
    if (outcome !== "SUCCESS")
      throw new Error(`OVH could not end subscription ${id}: its operation ended in ${outcome}.`);
  },

  import: (id) => parseImportId(id, "service_name", "kube_id", "id"),
  movedFrom: {
    typeName: "ovh_cloud_project_kube_log_subscription",
    convert: (stored, { diagnostics }) => fromOfficialState(attributes, stored, diagnostics),
  },
};
