import { KubeApiError, KubeClient, ListOptions, NetworkError } from "../../../kube/client";
import { ApiResource, discover } from "../../../kube/discovery";
import { isBuiltIn } from "../../../kube/kinds";
import { objectId, ObjectRef, typeOf } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { LiveObject, Mapping } from "./live-object";
import { pause } from "./time-limit";

/** From this many objects of one collection, one list is quicker than a request for each. */
const LIST_FROM = 5;
const THROTTLED_BUDGET_MS = 300_000;
const NETWORK_ATTEMPTS = 3;

/** Where the cluster serves a kind. */
export interface ServedKind {
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

interface ListedResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeApiError {
  return error instanceof KubeApiError && statuses.includes(error.status);
}

/** For `catch`: gives nothing for these HTTP statuses, and throws any other error again. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  };
}

/** Reads and writes objects of any kind. Every request can be sent twice without harm, so it retries. */
export class ObjectApi {
  private readonly discovered = new Map<string, Promise<unknown>>();
  private clusterUid?: Promise<string>;

  constructor(
    public readonly client: KubeClient,
    public readonly stopped: AbortSignal,
  ) {}

  /** The kind in the object's own version, or else in another, since an upgrade of the cluster can retire a version. */
  public async kindOf({ apiVersion, kind }: ObjectRef): Promise<ServedKind | undefined> {
    const own = await this.kindIn(apiVersion, kind);
    if (own || !apiVersion.includes("/")) return own;
    const group = await this.discovery<{ versions: { groupVersion: string }[] }>(`/apis/${apiVersion.split("/")[0]}`);
    for (const { groupVersion } of group?.versions ?? []) {
      const other = await this.kindIn(groupVersion, kind);
      if (other) return other;
    }
    return undefined;
  }

  /** Every kind that the cluster serves, except those of an aggregated API whose server is down. */
  public allKinds(): Promise<ApiResource[]> {
    return this.retrying(async () => {
      const { resources, failures } = await discover(this.client);
      const failure = failures.find(({ error }) => !hasStatus(error, 404, 503));
      if (failure) throw failure.error;
      return resources;
    });
  }

  public forgetKinds(): void {
    this.discovered.clear();
  }

  public async get(ref: ObjectRef): Promise<LiveObject | undefined> {
    const kind = await this.kindOf(ref);
    return kind && this.read<LiveObject>(pathOf(kind, ref));
  }

  /** Those of `refs` that exist, by id. */
  public async getAll(refs: ObjectRef[], { metadataOnly = true } = {}): Promise<Map<string, LiveObject>> {
    const collections = new Map<string, ObjectRef[]>();
    for (const ref of refs) {
      const kind = await this.kindOf(ref);
      if (kind) append(collections, collectionOf(kind, ref), ref);
    }
    const found = new Map<string, LiveObject>();
    const note = (ref: ObjectRef, live: LiveObject | undefined): unknown => live && found.set(objectId(ref), live);
    const single: ObjectRef[][] = [];
    await inParallel(collections, async ([path, members]) => {
      // A credential may be allowed to get objects, but not to list them.
      const listed = members.length >= LIST_FROM && (await this.list(path, { metadataOnly }).catch(ignoring(403, 405)));
      if (!listed) return void single.push(members);
      const byName = new Map(listed.map((live) => [live.metadata.name, live]));
      for (const ref of members) note(ref, byName.get(ref.name));
    });
    await inParallel(single.flat(), async (ref) => note(ref, await this.get(ref)));
    return found;
  }

  /**
   * As `getAll`, but gives a custom kind under `unavailable` if its conversion webhook or aggregated server is down.
   * The deploy that repairs that server must still be possible.
   */
  public async getAvailable(refs: ObjectRef[]): Promise<{ found: Map<string, LiveObject>; unavailable: Set<string> }> {
    const found = await this.getAll(refs.filter((ref) => isBuiltIn(typeOf(ref))));
    const customByType = new Map<string, ObjectRef[]>();
    for (const ref of refs) if (!isBuiltIn(typeOf(ref))) append(customByType, typeOf(ref), ref);
    const unavailable = new Set<string>();
    await inParallel(customByType, async ([type, members]) => {
      const ofType = await this.getAll(members).catch(ignoring(500, 503));
      if (!ofType) unavailable.add(type);
      for (const [id, live] of ofType ?? []) found.set(id, live);
    });
    return { found, unavailable };
  }

  public read<T>(path: string): Promise<T | undefined> {
    return this.retrying(() => this.client.get<T>(path)).catch(ignoring(404));
  }

  public async list<T = LiveObject>(path: string, options: ListOptions): Promise<T[]> {
    return (await this.retrying(() => this.client.list<T>(path, options)).catch(ignoring(404))) ?? [];
  }

  /** Server-side apply. It takes the fields of `body` from whoever owns them. */
  public async apply(
    ref: ObjectRef,
    body: Mapping,
    fieldManager: string,
    { dryRun = false } = {},
  ): Promise<LiveObject> {
    const query = new URLSearchParams({ fieldManager, force: "true", fieldValidation: "Strict" });
    if (dryRun) query.set("dryRun", "All");
    const path = await this.pathTo(ref);
    return this.retrying(() => this.client.applyPatch(`${path}?${query}`, body));
  }

  public async mergePatch(ref: ObjectRef, patch: object, fieldManager: string): Promise<LiveObject> {
    const path = await this.pathTo(ref);
    return this.retrying(() => this.client.mergePatch(`${path}?${new URLSearchParams({ fieldManager })}`, patch));
  }

  /** Deletes the object only if it still has this UID. */
  public async delete(ref: ObjectRef, uid: string): Promise<void> {
    const path = await this.pathTo(ref);
    const options = { preconditions: { uid }, propagationPolicy: "Background" };
    try {
      await this.retrying(() => this.client.delete(path, options));
    } catch (error) {
      const isAnotherObject = hasStatus(error, 409) && (await this.get(ref))?.metadata.uid !== uid;
      if (!isAnotherObject) ignoring(404)(error);
    }
  }

  /** Changes only when the cluster is wiped. It is empty for a credential that may not read it. */
  public contentsId(): Promise<string> {
    const read = (): Promise<string> => this.client.contentsId();
    return (this.clusterUid ??= this.retrying(read)
      .catch(ignoring(403, 404))
      .then((uid) => uid ?? ""));
  }

  private async pathTo(ref: ObjectRef): Promise<string> {
    const kind = await this.kindOf(ref);
    if (!kind) throw new Error(`The cluster does not serve the kind of ${objectId(ref)}.`);
    return pathOf(kind, ref);
  }

  private async kindIn(apiVersion: string, kind: string): Promise<ServedKind | undefined> {
    const listed = await this.discovery<{ resources?: ListedResource[] | null }>(rootOf(apiVersion));
    const found = listed?.resources?.find((resource) => resource.kind === kind && !resource.name.includes("/"));
    return found && { apiVersion, plural: found.name, namespaced: found.namespaced };
  }

  private discovery<T>(path: string): Promise<T | undefined> {
    const known = this.discovered.get(path) ?? this.read(path);
    this.discovered.set(path, known);
    return known as Promise<T | undefined>;
  }

  private async retrying<T>(request: () => Promise<T>): Promise<T> {
    const started = Date.now();
    let networkFailures = 0;
    for (;;) {
      try {
        return await request();
      } catch (error) {
        const isThrottled = hasStatus(error, 429) && Date.now() - started < THROTTLED_BUDGET_MS;
        const isTransient = error instanceof NetworkError && error.stage !== "untrusted";
        if (isThrottled) await pause((error.retryAfterSeconds ?? 1) * 1000, this.stopped);
        else if (isTransient && ++networkFailures < NETWORK_ATTEMPTS) await pause(250 * networkFailures, this.stopped);
        else throw error;
      }
    }
  }
}

export function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

function rootOf(apiVersion: string): string {
  return `${apiVersion.includes("/") ? "/apis" : "/api"}/${apiVersion}`;
}

function collectionOf({ apiVersion, plural, namespaced }: ServedKind, { namespace = "default" }: ObjectRef): string {
  return `${rootOf(apiVersion)}${namespaced ? `/namespaces/${encodeURIComponent(namespace)}` : ""}/${plural}`;
}

function pathOf(kind: ServedKind, ref: ObjectRef): string {
  return `${collectionOf(kind, ref)}/${encodeURIComponent(ref.name)}`;
}
