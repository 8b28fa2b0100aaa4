import { isDeepStrictEqual } from "node:util";
import { TerraformStack, Testing } from "cdktf";
import { ClusterConnection, Manifests, ManifestsProps } from "../../lib";
import { decodeFields, encodeFields } from "../../lib/plugin/codec";
import { Severity } from "../../lib/plugin/wire/messages";
import { createService, provider } from "../../lib/provider/provider";

const typeName = "ovhkube_manifests";
const { attributes } = provider.resources[typeName];
const encode = (fields: unknown) => encodeFields(attributes, fields);
const decode = (value: any): any => decodeFields(attributes, value);

/** The `Manifests` of a stack, by construct id. */
export type Constructs = Record<string, Omit<ManifestsProps, "connection">>;

export interface DeployOptions {
  readonly destroy?: boolean;
  /** Whether resources that the code has lost are deleted before the others are applied. Terraform may do either. */
  readonly deletesFirst?: boolean;
  /** Stops the provider this long into the apply, as Ctrl-C does. */
  readonly interruptAfterMs?: number;
  /** Drops the state that the apply gives, as when Terraform is killed. */
  readonly losesState?: boolean;
}

/**
 * Synthesizes `Manifests` and makes Terraform's calls for their resources in this process, for tests of many deploys.
 * The objects cannot hold tokens.
 */
export class DrivenStack {
  state: Record<string, any> = {};
  warnings: string[] = [];
  /** What another stack of the same app declares in the same cluster. */
  neighbour: Constructs = {};

  constructor(
    private readonly kubeconfigFile: string,
    private readonly defaults: Partial<ManifestsProps> = {},
    private readonly owner = "0a1b2c3d",
  ) {}

  /** Refreshes and plans. `drift` is what refresh found, and `changes` has the resources that the apply would call. */
  async plan(constructs: Constructs, destroy = false) {
    const { configs, settings } = this.synthesize(constructs);
    const service = await start(settings);
    const refreshed: Record<string, any> = {};
    const changes: { name: string; request: any; isDeletion: boolean }[] = [];
    for (const name of new Set([...inOrder(configs), ...Object.keys(this.state)])) {
      if (this.state[name]) {
        const reply = this.checked(await service.readResource({ typeName, currentState: encode(this.state[name]) }));
        refreshed[name] = decode(reply.newState);
      }
      const config = (!destroy && configs[name]) || null;
      const request = { typeName, config: encode(config), priorState: encode(refreshed[name] ?? null) };
      const reply = this.checked(await service.planResourceChange(request));
      if (isDeepStrictEqual(decode(reply.plannedState), refreshed[name] ?? null)) continue;
      changes.push({ name, request: { ...request, ...reply }, isDeletion: !config });
    }
    const drift = Object.assign({}, ...Object.values(refreshed).map((state) => state.drift));
    return { settings, refreshed, changes, drift };
  }

  async deploy(constructs: Constructs, { destroy, deletesFirst, interruptAfterMs, losesState }: DeployOptions = {}) {
    this.warnings = [];
    const { settings, refreshed, changes } = await this.plan(constructs, destroy);
    if (!losesState) this.state = refreshed;
    const deletions = changes.filter(({ isDeletion }) => isDeletion);
    // A construct's objects depend on its definitions.
    deletions.sort((a, b) => Number(b.name.includes("_objects_")) - Number(a.name.includes("_objects_")));
    const others = changes.filter(({ isDeletion }) => !isDeletion);

    const service = await start(settings);
    const timer = interruptAfterMs === undefined ? undefined : setTimeout(service.stopProvider, interruptAfterMs);
    const errors: string[] = [];
    for (const { name, request } of deletesFirst ? [...deletions, ...others] : [...others, ...deletions]) {
      const reply = await service.applyResourceChange(request);
      const state = decode(reply.newState);
      const { [name]: _prior, ...rest } = this.state;
      if (!losesState) this.state = state ? { ...rest, [name]: state } : rest;
      errors.push(...this.errorsOf(reply), ...(state?.failure ? [state.failure] : []));
    }
    clearTimeout(timer);
    if (errors.length > 0) throw new Error(errors.join("\n"));
  }

  private synthesize(constructs: Constructs) {
    const app = Testing.app();
    const [stack] = Object.entries({ main: constructs, neighbour: this.neighbour }).map(([name, declared]) => {
      const each = new TerraformStack(app, name);
      const connection = ClusterConnection.fromKubeconfig(each, "k8s", { path: this.kubeconfigFile });
      for (const [id, props] of Object.entries(declared)) {
        new Manifests(each, id, { connection, ...this.defaults, ...props });
      }
      return each;
    });
    const json = JSON.parse(Testing.synth(stack).replace(/\$\{substr\([^)]*\)\}/g, this.owner));
    return { configs: json.resource?.[typeName] ?? {}, settings: json.provider.ovhkube[0] };
  }

  private errorsOf({ diagnostics }: any): string[] {
    const textsOf = (wanted: number) =>
      diagnostics.filter(({ severity }) => severity === wanted).map(({ summary, detail }) => `${summary}: ${detail}`);
    this.warnings.push(...textsOf(Severity.warning));
    return textsOf(Severity.error);
  }

  private checked(reply: any) {
    const errors = this.errorsOf(reply);
    if (errors.length > 0) throw new Error(errors.join("\n"));
    return reply;
  }
}

async function start(settings: object): Promise<any> {
  const service = createService();
  const { diagnostics } = await service.configureProvider({
    config: encodeFields(provider.attributes, settings),
  } as any);
  expect(diagnostics).toEqual([]);
  return service;
}

function inOrder(configs: Record<string, any>, names = Object.keys(configs)): string[] {
  return names.flatMap((name) => {
    const needed = (configs[name].depends_on ?? []).map((address: string) => address.split(".")[1]);
    return [...inOrder(configs, needed), name];
  });
}
