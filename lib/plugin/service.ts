import { setMaxListeners } from "node:events";
import { decodeFields, encodeFields } from "./codec";
import { Definition, definitionOf, Lookup, Provider } from "./definitions";
import { describe } from "./describe";
import { diagnosed, Diagnostics } from "./diagnostics";
import { resourceCalls } from "./resource-calls";
import { validate } from "./validation";
import { Fields, knownParts, mapFields } from "./values";
import { ConfigRequest, Diagnosed, DynamicValue, ProviderService } from "./wire/messages";

const serverCapabilities = { planDestroy: true, getProviderSchemaOptional: true, moveResourceState: true };

function typeNames(definitions: object): { typeName: string }[] {
  return Object.keys(definitions).map((typeName) => ({ typeName }));
}

function configOf({ attributes }: Definition, encoded: DynamicValue | null): Fields {
  return decodeFields(attributes, encoded) ?? {};
}

function validator(definitions: Record<string, Definition>): (request: ConfigRequest) => Promise<Diagnosed> {
  return ({ typeName, config }) =>
    diagnosed(`Invalid ${typeName}`, (into) => validate(definitionOf(definitions, typeName), config, into));
}

/** Answers Terraform's calls from a provider's declarations. */
export function serviceOf<S>(provider: Provider<S>): ProviderService {
  const { resources, dataSources, ephemeralResources, actions } = provider;
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const session = provider.createSession(stop.signal);

  async function readLookup(
    lookup: Lookup<S>,
    request: ConfigRequest,
    diagnostics: Diagnostics,
  ): Promise<DynamicValue> {
    const config = configOf(lookup, request.config);
    const found = await lookup.read(config, { session, diagnostics });
    return encodeFields(
      lookup.attributes,
      mapFields(config, (value, name) => value ?? found[name]),
    );
  }

  return {
    ...resourceCalls(provider, session),

    getMetadata: async () => ({
      serverCapabilities,
      resources: typeNames(resources),
      dataSources: typeNames(dataSources),
      ephemeralResources: typeNames(ephemeralResources),
      actions: typeNames(actions),
    }),
    getProviderSchema: async () => ({
      serverCapabilities,
      provider: describe(provider),
      resourceSchemas: mapFields(resources, describe),
      dataSourceSchemas: mapFields(dataSources, describe),
      ephemeralResourceSchemas: mapFields(ephemeralResources, describe),
      actionSchemas: mapFields(actions, (action) => ({ schema: describe(action) })),
    }),

    validateProviderConfig: ({ config }) => diagnosed("Invalid provider", (into) => validate(provider, config, into)),
    validateResourceConfig: validator(resources),
    validateDataResourceConfig: validator(dataSources),
    validateEphemeralResourceConfig: validator(ephemeralResources),
    validateActionConfig: ({ actionType, config }) => validator(actions)({ typeName: actionType, config }),

    configureProvider: ({ config }) =>
      diagnosed("Cannot configure the provider", (diagnostics) => {
        provider.configure(configOf(provider, config), session, diagnostics);
        return {};
      }),
    stopProvider: async () => {
      stop.abort();
      return {};
    },

    readDataSource: (request) =>
      diagnosed(`Cannot read ${request.typeName}`, async (diagnostics) => ({
        state: await readLookup(definitionOf(dataSources, request.typeName), request, diagnostics),
      })),
    openEphemeralResource: (request) =>
      diagnosed(`Cannot open ${request.typeName}`, async (diagnostics) => ({
        result: await readLookup(definitionOf(ephemeralResources, request.typeName), request, diagnostics),
      })),
    closeEphemeralResource: async () => ({}),

    planAction: ({ actionType, config }) =>
      diagnosed(`Cannot plan ${actionType}`, async (diagnostics) => {
        const action = definitionOf(actions, actionType);
        await action.plan(knownParts<Record<string, unknown>>(configOf(action, config)), { session, diagnostics });
        return {};
      }),
    invokeAction: async ({ actionType, config }, emit) => {
      const completed = await diagnosed(`Cannot invoke ${actionType}`, async (diagnostics) => {
        const action = definitionOf(actions, actionType);
        const report = (message: string): void => emit({ progress: { message } });
        await action.invoke(configOf(action, config), { session, diagnostics }, report);
        return {};
      });
      emit({ completed });
    },
  };
}
