// A provider with one of each kind of block, written straight against the wire layer.
import { decode, encode } from "@msgpack/msgpack";
import type { Endpoint } from "../../../lib/plugin/wire/handshake";
import { type DynamicValue, Nesting, type ProviderService, Severity } from "../../../lib/plugin/wire/messages";
import { serve } from "../../../lib/plugin/wire/server";

const read = (value: DynamicValue | null): any => decode(value!.msgpack);
const write = (value: unknown) => ({ msgpack: encode(value) });
const text = (bytes: Uint8Array) => Buffer.from(bytes).toString();
const warn = (summary: string) => ({ diagnostics: [{ severity: Severity.warning, summary }] });
const accept = async () => ({});

const attribute = { name: "text", type: Buffer.from('"string"'), optional: true, computed: true };
const schema = { version: 3, block: { attributes: [attribute] } };
const lines = { name: "lines", optional: true, nestedType: { nesting: Nesting.list, attributes: [attribute] } };

const service: ProviderService = {
  getMetadata: async () => ({ resources: [{ typeName: "ovhkube_note" }] }),
  getProviderSchema: async () => ({
    provider: { block: { attributes: [lines] } },
    serverCapabilities: { getProviderSchemaOptional: true, moveResourceState: true },
    resourceSchemas: { ovhkube_note: schema },
    dataSourceSchemas: { ovhkube_note: schema },
    ephemeralResourceSchemas: { ovhkube_note: schema },
    actionSchemas: { ovhkube_say: { schema } },
  }),
  validateProviderConfig: async ({ config }) => {
    if (read(config).lines?.[0].text !== "bad") return {};
    const steps = [{ attributeName: "lines" }, { elementKeyInt: 0 }, { attributeName: "text" }];
    return {
      diagnostics: [{ severity: Severity.error, summary: "Bad line", detail: "Très bad.", attribute: { steps } }],
    };
  },
  configureProvider: accept,
  stopProvider: accept,

  validateResourceConfig: accept,
  upgradeResourceState: async ({ version, rawState }) =>
    version === 3 ? { upgradedState: write(JSON.parse(text(rawState!.json))) } : {},
  readResource: async (request) => ({
    newState: request.currentState,
    private: request.private,
    ...warn(`Refreshed with ${text(request.private)}`),
  }),
  planResourceChange: async ({ priorState, proposedNewState }) => ({
    plannedState: proposedNewState,
    plannedPrivate: Buffer.from("a planned memo"),
    requiresReplace: read(priorState) ? [{ steps: [{ attributeName: "text" }] }] : [],
  }),
  applyResourceChange: async ({ plannedState, plannedPrivate }) => ({
    newState: plannedState,
    private: plannedPrivate,
  }),
  importResourceState: async ({ typeName, id }) => ({
    importedResources: [{ typeName, state: write({ text: id }), private: Buffer.from("an imported memo") }],
  }),
  moveResourceState: async ({ sourceTypeName, sourceState }) => ({
    targetState: write({ text: `${sourceTypeName} ${JSON.parse(text(sourceState!.json)).input.value}` }),
    targetPrivate: Buffer.from("a moved memo"),
  }),

  validateDataResourceConfig: accept,
  readDataSource: async ({ config }) => {
    if (read(config).text === "throw") throw new Error("The toy broke: 100% naïvely");
    return { state: write({ text: `${read(config).text.length} characters` }) };
  },

  validateEphemeralResourceConfig: accept,
  openEphemeralResource: async ({ config }) => ({ result: config, private: Buffer.from("a lease") }),
  closeEphemeralResource: async (request) => warn(`Closed ${text(request.private)}`),

  validateActionConfig: accept,
  planAction: accept,
  invokeAction: async ({ config }, emit) => {
    if (read(config).text === "throw") throw new Error("The action broke");
    emit({ progress: { message: `Saying ${read(config).text}` } });
    emit({ completed: warn("Said it") });
  },
};

export function start(endpoint: Endpoint) {
  serve(endpoint, service);
}
