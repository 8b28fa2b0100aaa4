/**
 * The part of Terraform's plugin protocol 6 that this provider speaks, as plain objects.
 *
 * In a request, an absent message is null, and any other absent field has its zero value (empty bytes, "", 0, false).
 * In a response, whatever is left out is not sent.
 */

export const Severity = { error: 1, warning: 2 } as const;
export const StringKind = { plain: 0, markdown: 1 } as const;
export const Nesting = { single: 1, list: 2, set: 3, map: 4 } as const;

type ValueOf<Enum> = Enum[keyof Enum];

export interface DynamicValue {
  msgpack: Uint8Array;
}

export interface RawState {
  json: Uint8Array;
}

export type AttributePathStep = { attributeName: string } | { elementKeyString: string } | { elementKeyInt: number };

export interface AttributePath {
  steps: AttributePathStep[];
}

export interface Diagnostic {
  severity: ValueOf<typeof Severity>;
  summary: string;
  detail?: string;
  attribute?: AttributePath | null;
}

export interface Schema {
  version?: number;
  block: SchemaBlock;
}

interface Described {
  description?: string;
  descriptionKind?: ValueOf<typeof StringKind>;
  deprecated?: boolean;
}

export interface SchemaBlock extends Described {
  attributes?: SchemaAttribute[];
  blockTypes?: SchemaNestedBlock[];
}

export interface SchemaAttribute extends Described {
  name: string;
  /** The type as JSON, such as `["list","string"]`. Give either this or `nestedType`. */
  type?: Uint8Array;
  nestedType?: SchemaObject | null;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  writeOnly?: boolean;
}

export interface SchemaNestedBlock {
  typeName: string;
  block: SchemaBlock;
  nesting: ValueOf<typeof Nesting>;
  minItems?: number;
  maxItems?: number;
}

export interface SchemaObject {
  attributes: SchemaAttribute[];
  nesting: ValueOf<typeof Nesting>;
}

export interface ServerCapabilities {
  planDestroy?: boolean;
  getProviderSchemaOptional?: boolean;
  moveResourceState?: boolean;
}

/** What every response can carry, and all that some do. */
export interface Diagnosed {
  diagnostics?: Diagnostic[];
}

export interface GetMetadataResponse extends Diagnosed {
  serverCapabilities?: ServerCapabilities;
  resources?: { typeName: string }[];
  dataSources?: { typeName: string }[];
  ephemeralResources?: { typeName: string }[];
  actions?: { typeName: string }[];
}

export interface GetProviderSchemaResponse extends Diagnosed {
  provider: Schema;
  serverCapabilities?: ServerCapabilities;
  resourceSchemas?: Record<string, Schema>;
  dataSourceSchemas?: Record<string, Schema>;
  ephemeralResourceSchemas?: Record<string, Schema>;
  actionSchemas?: Record<string, { schema: Schema }>;
}

export interface ValidateProviderConfigRequest {
  config: DynamicValue | null;
}

export interface ConfigureProviderRequest {
  terraformVersion: string;
  config: DynamicValue | null;
}

/** Asks about one block of the configuration: to validate it, to read it or to open it. */
export interface ConfigRequest {
  typeName: string;
  config: DynamicValue | null;
}

export interface UpgradeResourceStateRequest {
  typeName: string;
  version: number;
  rawState: RawState | null;
}

export interface UpgradeResourceStateResponse extends Diagnosed {
  upgradedState?: DynamicValue | null;
}

export interface ReadResourceRequest {
  typeName: string;
  currentState: DynamicValue | null;
  private: Uint8Array;
}

/** The answer to a refresh or to an apply. */
export interface NewStateResponse extends Diagnosed {
  newState?: DynamicValue | null;
  private?: Uint8Array;
}

export interface PlanResourceChangeRequest extends ConfigRequest {
  priorState: DynamicValue | null;
  proposedNewState: DynamicValue | null;
  priorPrivate: Uint8Array;
}

export interface PlanResourceChangeResponse extends Diagnosed {
  plannedState?: DynamicValue | null;
  requiresReplace?: AttributePath[];
  plannedPrivate?: Uint8Array;
}

export interface ApplyResourceChangeRequest extends ConfigRequest {
  priorState: DynamicValue | null;
  plannedState: DynamicValue | null;
  plannedPrivate: Uint8Array;
}

export interface ImportResourceStateRequest {
  typeName: string;
  id: string;
}

export interface ImportResourceStateResponse extends Diagnosed {
  importedResources?: { typeName: string; state: DynamicValue; private?: Uint8Array }[];
}

export interface MoveResourceStateRequest {
  sourceProviderAddress: string;
  sourceTypeName: string;
  sourceSchemaVersion: number;
  sourceState: RawState | null;
  sourcePrivate: Uint8Array;
  targetTypeName: string;
}

export interface MoveResourceStateResponse extends Diagnosed {
  targetState?: DynamicValue | null;
  targetPrivate?: Uint8Array;
}

export interface ReadDataSourceResponse extends Diagnosed {
  state?: DynamicValue | null;
}

export interface OpenEphemeralResourceResponse extends Diagnosed {
  result?: DynamicValue | null;
  private?: Uint8Array;
}

export interface CloseEphemeralResourceRequest {
  typeName: string;
  private: Uint8Array;
}

export interface ActionRequest {
  actionType: string;
  config: DynamicValue | null;
}

export type InvokeActionEvent = { progress: { message: string } } | { completed: Diagnosed };

export interface StopProviderResponse {
  error?: string;
}

/** What a provider implements. A method that throws reaches Terraform as a failed call, with the error's message. */
export interface ProviderService {
  getMetadata(): Promise<GetMetadataResponse>;
  getProviderSchema(): Promise<GetProviderSchemaResponse>;
  validateProviderConfig(request: ValidateProviderConfigRequest): Promise<Diagnosed>;
  configureProvider(request: ConfigureProviderRequest): Promise<Diagnosed>;
  stopProvider(): Promise<StopProviderResponse>;

  validateResourceConfig(request: ConfigRequest): Promise<Diagnosed>;
  upgradeResourceState(request: UpgradeResourceStateRequest): Promise<UpgradeResourceStateResponse>;
  readResource(request: ReadResourceRequest): Promise<NewStateResponse>;
  planResourceChange(request: PlanResourceChangeRequest): Promise<PlanResourceChangeResponse>;
  applyResourceChange(request: ApplyResourceChangeRequest): Promise<NewStateResponse>;
  importResourceState(request: ImportResourceStateRequest): Promise<ImportResourceStateResponse>;
  moveResourceState(request: MoveResourceStateRequest): Promise<MoveResourceStateResponse>;

  validateDataResourceConfig(request: ConfigRequest): Promise<Diagnosed>;
  readDataSource(request: ConfigRequest): Promise<ReadDataSourceResponse>;

  validateEphemeralResourceConfig(request: ConfigRequest): Promise<Diagnosed>;
  openEphemeralResource(request: ConfigRequest): Promise<OpenEphemeralResourceResponse>;
  closeEphemeralResource(request: CloseEphemeralResourceRequest): Promise<Diagnosed>;

  validateActionConfig(request: ActionRequest): Promise<Diagnosed>;
  planAction(request: ActionRequest): Promise<Diagnosed>;
  /** Emits any number of progress events, and then one `completed`. */
  invokeAction(request: ActionRequest, emit: (event: InvokeActionEvent) => void): Promise<void>;
}
