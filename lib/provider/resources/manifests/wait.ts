import { objectId, ObjectRef, typeOf } from "../../../kube/object-id";
import { Refusal } from "../../../plugin/diagnostics";
import { Context } from "./context";
import { Entry } from "./inventory";
import { at, LiveObject, Mapping } from "./live-object";
import { listed } from "./messages";
import { ignoring, ObjectApi } from "./object-api";
import { conditionOf, Unready, whyUnready } from "./readiness";
import { TimeLimit } from "./time-limit";

const MOST_EXPLAINED = 20;

interface Waiting extends Unready {
  readonly entry: Entry;
  readonly live?: LiveObject;
}

/** Waits for those of `entries` that are marked unready, and clears each mark. */
export async function waitUntilReady(context: Context, entries: Entry[]): Promise<void> {
  const { api } = context;
  const timeLimit = context.timeLimit();
  let waiting: Waiting[] = [];
  await timeLimit.until(async () => {
    const pending = entries.filter(({ unready }) => unready);
    const found = await api.getAll(pending, { metadataOnly: false });
    waiting = [];
    for (const entry of pending) {
      const live = found.get(objectId(entry));
      const unready = await readinessOf(api, entry, live);
      if (unready) waiting.push({ ...unready, entry, live });
      else delete entry.unready;
    }
    return waiting.length === 0 || waiting.some(({ isFinal }) => isFinal);
  });
  if (waiting.length === 0) return;

  const failed = waiting.filter(({ isFinal }) => isFinal);
  const lines = (failed.length > 0 ? failed : waiting).map(async ({ entry, live, reason }, index) => {
    const pod = live && index < MOST_EXPLAINED ? await whyPodsUnready(api, entry, live) : undefined;
    return `${objectId(entry)}: ${[reason, pod].filter(Boolean).join("; ")}`;
  });
  throw new Refusal(
    failed.length > 0 ? "Objects have failed" : `Objects are not ready after ${timeLimit.seconds} s`,
    `${listed(await Promise.all(lines))}\n\nThey stay applied, and the next deploy waits for them again.`,
  );
}

async function readinessOf(api: ObjectApi, entry: Entry, live: LiveObject | undefined): Promise<Unready | undefined> {
  if (!live) return entry.ranIn === undefined ? { reason: "someone has deleted it", isFinal: true } : undefined;
  const unready = whyUnready(typeOf(entry), live);
  const isClaim = typeOf(entry) === "PersistentVolumeClaim";
  return unready && isClaim && (await waitsForFirstPod(api, live)) ? undefined : unready;
}

/** Such a claim gets no volume until a pod uses it. If a workload does, the wait for that workload covers it. */
async function waitsForFirstPod(api: ObjectApi, claim: LiveObject): Promise<boolean> {
  const name = at<string>(claim, "spec.storageClassName");
  if (!name) return false;
  try {
    const storageClass = await api.get({ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", name });
    return at(storageClass, "volumeBindingMode") === "WaitForFirstConsumer";
  } catch (error) {
    ignoring(403)(error);
    // A credential for one namespace cannot read the class, and must not wait for what may never come.
    return true;
  }
}

/** What holds up the first of a workload's pods that says so. */
async function whyPodsUnready(api: ObjectApi, ref: ObjectRef, live: LiveObject): Promise<string | undefined> {
  if (typeOf(ref) === "Pod") return whyPodUnready(live);
  const labels = at<Mapping>(live, "spec.selector.matchLabels");
  if (!labels || !at(live, "spec.template")) return undefined;
  const labelSelector = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  const path = `/api/v1/namespaces/${live.metadata.namespace}/pods`;
  const pods = await api.list(path, { labelSelector: labelSelector.join(",") }).catch(ignoring(403));
  return pods?.map(whyPodUnready).find(Boolean);
}

function whyPodUnready(pod: LiveObject): string | undefined {
  const say = (...parts: unknown[]): string => [`pod ${pod.metadata.name}`, ...parts].filter(Boolean).join(": ");
  const containers = ["initContainerStatuses", "containerStatuses"].flatMap(
    (list) => at<Mapping[]>(pod, `status.${list}`) ?? [],
  );
  for (const container of containers) {
    const state =
      at(container, "state.waiting") ??
      (at(container, "state.terminated.exitCode") ? at(container, "state.terminated") : undefined);
    if (state) return say(at(state, "reason"), at(state, "message"));
  }
  const unmet = ["PodScheduled", "Ready"].map((type) => conditionOf(pod, type)).find((one) => one?.status === "False");
  return unmet && say(unmet.reason, unmet.message);
}

/** Waits until none of these objects, which are being deleted, exists with its UID. */
export async function waitUntilGone(
  api: ObjectApi,
  objects: (ObjectRef & { uid?: string })[],
  timeLimit: TimeLimit,
): Promise<void> {
  let remaining = objects;
  let found = new Map<string, LiveObject>();
  const areGone = await timeLimit.until(async () => {
    found = await api.getAll(remaining);
    remaining = remaining.filter((object) => found.get(objectId(object))?.metadata.uid === object.uid);
    return remaining.length === 0;
  });
  if (areGone) return;
  const lines = remaining.map(objectId).map((id) => {
    const finalizers = found.get(id)?.metadata.finalizers;
    return finalizers ? `${id}: it waits for the finalizers ${finalizers.join(", ")}` : id;
  });
  throw new Refusal(`Objects are still being deleted after ${timeLimit.seconds} s`, listed(lines));
}
