import type { Values } from "./plan";

/** One instance of a resource or data source in state. */
export interface Instance {
  /** In full, such as `module.a.kubernetes_secret_v1.b["c"]`. */
  readonly address: string;
  readonly mode: "managed" | "data";
  readonly type: string;
  /** Its index under `count`, or its key under `for_each`. */
  readonly key?: string | number;
  /** The alias of its provider, if that has one. */
  readonly providerAlias?: string;
  readonly isTainted: boolean;
  readonly attributes: Values;
}

interface StoredResource {
  readonly module?: string;
  readonly mode: Instance["mode"];
  readonly type: string;
  readonly name: string;
  /** For a provider with `for_each`, OpenTofu has it on each instance instead. */
  readonly provider?: string;
  readonly instances: StoredInstance[];
}

interface StoredInstance {
  readonly index_key?: string | number;
  readonly provider?: string;
  readonly status?: string;
  readonly deposed?: string;
  readonly attributes: Values;
}

interface StoredState {
  readonly lineage?: string;
  readonly serial?: number;
  readonly resources?: StoredResource[];
  readonly outputs?: Record<string, { value: unknown }>;
}

/** A stack's state, as `terraform state pull` prints it. It holds tokens, so it stays in memory. */
export class State {
  readonly instances: Instance[];
  readonly outputs: Values;
  /** Changes whenever the state is written. */
  readonly version: string;
  private readonly byAddress: Map<string, Instance>;

  constructor(json: string) {
    const { resources = [], outputs = {}, lineage, serial } = parse(json);
    // The lineage of a state that has never been written is made up anew each time.
    this.version = resources.length > 0 ? `${lineage}/${serial}` : "empty";
    this.instances = resources.flatMap(instancesOf);
    this.outputs = Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
    this.byAddress = new Map(this.instances.map((instance) => [instance.address, instance]));
  }

  find(address: string): Instance | undefined {
    return this.byAddress.get(address);
  }

  /** The token of an account from the inventory, if it is deployed. */
  tokenOf({ resources }: { readonly resources: string[] }): string | undefined {
    return resources.map((address) => tokenIn(this.find(address))).find(Boolean);
  }
}

/** The service account token that a resource holds, if any. */
export function tokenIn(instance: Instance | undefined): string | undefined {
  const { token, type, data } = instance?.attributes ?? {};
  if (instance?.type === "kubernetes_token_request_v1") return token as string | undefined;
  return type === "kubernetes.io/service-account-token" ? (data as { token?: string } | null)?.token : undefined;
}

function parse(json: string): StoredState {
  try {
    return JSON.parse(json.trim() || "{}");
  } catch {
    // The parser's message would quote the state.
    throw new Error('"terraform state pull" printed something other than JSON.');
  }
}

function instancesOf({ module, mode, type, name, provider, instances }: StoredResource): Instance[] {
  const resource = [module, mode === "data" && "data", type, name].filter(Boolean).join(".");
  return instances.map(({ index_key, provider: ownProvider, status, deposed, attributes }) => ({
    address: `${resource}${index_key === undefined ? "" : `[${JSON.stringify(index_key)}]`}${deposed ? ` (deposed ${deposed})` : ""}`,
    mode,
    type,
    key: index_key,
    providerAlias: /provider\[[^\]]*\]\.([^[]+)/.exec(ownProvider ?? provider ?? "")?.[1],
    isTainted: status === "tainted",
    attributes,
  }));
}
