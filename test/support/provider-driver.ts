import { isDeepStrictEqual } from "node:util";
import { Emulator } from "../../lib/emulator";
import { decodeFields, encodeFields } from "../../lib/plugin/codec";
import { Severity } from "../../lib/plugin/wire/messages";
import { createService, provider } from "../../lib/provider/provider";

export interface Stored {
  state: any;
  private?: any;
}

/**
 * Makes Terraform's calls for one resource, in this process, for tables that would take minutes through Terraform.
 * Like Terraform, it starts a new provider for each phase, and saves no private data for a plan without changes.
 */
export class Driven {
  stored?: Stored;
  private readonly attributes: any;

  constructor(
    private readonly emulator: Emulator,
    private readonly typeName: string,
    private readonly settings: object = { access_token: emulator.credentials.accessToken },
  ) {
    this.attributes = provider.resources[typeName].attributes;
  }

  async import(id: string) {
    const service = await this.start();
    const { importedResources } = checked(await service.importResourceState({ typeName: this.typeName, id }));
    this.stored = await this.read(service, { state: this.decode(importedResources[0].state) });
  }

  /** Takes over another provider's state, as a `moved` block does, and returns the warnings. */
  async move(sourceTypeName: string, state: object) {
    const sourceState = { json: Buffer.from(JSON.stringify(state)) };
    const request = { sourceTypeName, sourceState, targetTypeName: this.typeName };
    const reply = checked(await (await this.start()).moveResourceState(request));
    this.stored = { state: this.decode(reply.targetState) };
    return textOf(reply);
  }

  /** Refreshes and plans. An error among the diagnostics is thrown. */
  async plan(config: object) {
    const service = await this.start();
    const refreshed = this.stored && (await this.read(service, await this.load(service, this.stored)));
    const encoded = this.encode({ service_name: this.emulator.serviceName, ...config });
    const request = { typeName: this.typeName, config: encoded };
    checked(await service.validateResourceConfig(request));
    const planFrom = async (prior?: Stored) =>
      checked(
        await service.planResourceChange({
          ...request,
          priorState: this.encode(prior?.state ?? null),
          priorPrivate: prior?.private,
        }),
      );
    const first = await planFrom(refreshed);
    const replaces = first.requiresReplace.length > 0;
    const reply = replaces ? await planFrom() : first;
    const planned = this.decode(reply.plannedState);
    const changes = replaces || !isDeepStrictEqual(planned, refreshed?.state);
    const warnings = [...new Set([textOf(first), textOf(reply)])].filter(Boolean).join("\n");
    return { refreshed, request: { ...request, ...reply }, planned, replaces, changes, warnings };
  }

  async apply(config: object) {
    const plan = await this.plan(config);
    this.stored = plan.refreshed;
    if (plan.replaces) await this.destroy();
    if (!plan.changes) return plan;
    const priorState = this.encode(this.stored?.state ?? null);
    const reply = await (await this.start()).applyResourceChange({ ...plan.request, priorState });
    const state = this.decode(reply.newState);
    this.stored = state ? { state, private: reply.private } : undefined;
    checked(reply);
    return plan;
  }

  /** The warnings of a plan that destroys it. */
  async planDestroy() {
    const request = { typeName: this.typeName, priorState: this.encode(this.stored!.state), config: this.encode(null) };
    return textOf(checked(await (await this.start()).planResourceChange(request)));
  }

  async destroy() {
    const request = { typeName: this.typeName, priorState: this.encode(this.stored!.state) };
    checked(await (await this.start()).applyResourceChange({ ...request, plannedState: this.encode(null) }));
    this.stored = undefined;
  }

  /** Reads a data source. */
  async lookUp(typeName: string, config: object): Promise<any> {
    const { attributes } = provider.dataSources[typeName];
    const encoded = encodeFields(attributes, { service_name: this.emulator.serviceName, ...config });
    return decodeFields(
      attributes,
      checked(await (await this.start()).readDataSource({ typeName, config: encoded })).state,
    );
  }

  private async start(): Promise<any> {
    const service = createService();
    const config = { endpoint: this.emulator.env.OVH_ENDPOINT, settle_time: "30ms", ...this.settings };
    checked(await service.configureProvider({ config: encodeFields(provider.attributes, config) } as any));
    return service;
  }

  private async load(service: any, stored: Stored) {
    const rawState = { json: Buffer.from(JSON.stringify(stored.state)) };
    const reply = checked(await service.upgradeResourceState({ typeName: this.typeName, version: 0, rawState }));
    return { ...stored, state: this.decode(reply.upgradedState) };
  }

  private async read(service: any, stored: Stored): Promise<Stored | undefined> {
    const request = { typeName: this.typeName, currentState: this.encode(stored.state), private: stored.private };
    const reply = checked(await service.readResource(request));
    const state = this.decode(reply.newState);
    return state ? { state, private: reply.private } : undefined;
  }

  private encode(fields: unknown) {
    return encodeFields(this.attributes, fields);
  }

  private decode(value: any): any {
    return decodeFields(this.attributes, value);
  }
}

function textOf({ diagnostics }: any): string {
  return diagnostics.map(({ summary, detail }: any) => `${summary}: ${detail}`).join("\n");
}

function checked(reply: any) {
  if (reply.diagnostics.some(({ severity }: any) => severity === Severity.error)) throw new Error(textOf(reply));
  return reply;
}
