import { conform, decodeFields, decodeJson, encodeFields, encodeJson } from "./codec";
import { definitionOf, Provider } from "./definitions";
import { STATE_VERSION } from "./describe";
import { diagnosed, Refusal, toAttributePath } from "./diagnostics";
import { forgetVolatile, keepBlankSpelling, planFields, replacingAttributes } from "./planning";
import { Attributes, object } from "./schema";
import { Fields, fillUnknown, knownParts, mapFields } from "./values";
import { ProviderService } from "./wire/messages";

type ResourceCalls = Pick<
  ProviderService,
  | "upgradeResourceState"
  | "readResource"
  | "planResourceChange"
  | "applyResourceChange"
  | "importResourceState"
  | "moveResourceState"
>;

function complete(attributes: Attributes, fields: unknown): Fields {
  return conform(object(attributes), fields) as Fields;
}

function withDefaults(attributes: Attributes, fields: Record<string, unknown>): Record<string, unknown> {
  return mapFields(attributes, (attribute, name) => fields[name] ?? attribute.default);
}

/** Answers the calls for managed resources. It decodes, plans from the schema and encodes, which no resource repeats. */
export function resourceCalls<S>({ resources }: Provider<S>, session: S): ResourceCalls {
  return {
    upgradeResourceState: ({ typeName, version, rawState }) =>
      diagnosed(`Cannot open the state of ${typeName}`, () => {
        if (version > STATE_VERSION) throw new Error("A newer release of this provider wrote it. Upgrade to that one.");
        const resource = definitionOf(resources, typeName);
        const state = complete(resource.attributes, decodeJson(rawState?.json));
        resource.observe?.(state, session);
        return { upgradedState: encodeFields(resource.attributes, state) };
      }),

    readResource: async (request) => ({
      newState: request.currentState,
      private: request.private,
      ...(await diagnosed(`Cannot read ${request.typeName}`, async (diagnostics) => {
        const resource = definitionOf(resources, request.typeName);
        const { attributes } = resource;
        const prior = decodeFields(attributes, request.currentState) ?? {};
        const notes = decodeJson(request.private);
        const read = await resource.read(prior, { session, diagnostics, notes });
        const state = read && keepBlankSpelling(attributes, prior, complete(attributes, { ...prior, ...read }));
        return { newState: encodeFields(attributes, state), private: encodeJson(notes) };
      })),
    }),

    planResourceChange: (request) =>
      diagnosed(`Cannot plan ${request.typeName}`, async (diagnostics) => {
        const resource = definitionOf(resources, request.typeName);
        const { attributes } = resource;
        const prior = decodeFields(attributes, request.priorState);
        const config = decodeFields(attributes, request.config);
        if (!config) {
          const notes = decodeJson(request.priorPrivate);
          if (prior) resource.planDestroy?.(prior, { session, diagnostics, notes });
          return { plannedState: encodeFields(attributes, null), plannedPrivate: encodeJson(notes) };
        }

        const notes = prior ? decodeJson(request.priorPrivate) : {};
        const planned = planFields(attributes, prior, config);
        const replacing = new Set(prior ? replacingAttributes(attributes, prior, config) : []);
        await resource.plan?.({ session, diagnostics, notes, config, prior, planned, replacing });
        return {
          plannedState: encodeFields(attributes, prior ? forgetVolatile(attributes, prior, planned) : planned),
          requiresReplace: [...replacing].map((name) => toAttributePath([name])),
          plannedPrivate: encodeJson(notes),
        };
      }),

    applyResourceChange: async (request) => {
      let newState = request.priorState;
      const notes = decodeJson(request.plannedPrivate);
      const { diagnostics } = await diagnosed(`Cannot apply ${request.typeName}`, async (diagnostics) => {
        const resource = definitionOf(resources, request.typeName);
        const { attributes } = resource;
        const prior = decodeFields(attributes, request.priorState);
        const planned = decodeFields(attributes, request.plannedState);
        if (!planned) {
          if (prior) await resource.delete(prior, { session, diagnostics, notes });
          newState = encodeFields(attributes, null);
          return {};
        }

        let checkpointed: Record<string, unknown> = prior ?? (fillUnknown(planned, {}) as Fields);
        const call = {
          session,
          diagnostics,
          notes,
          config: decodeFields(attributes, request.config) ?? {},
          planned: knownParts<Record<string, unknown>>(planned),
          checkpoint(state: Record<string, unknown>): void {
            checkpointed = { ...checkpointed, ...state };
            newState = encodeFields(attributes, checkpointed);
          },
        };
        const result = await (prior ? resource.update(prior, call) : resource.create(call));
        newState = encodeFields(attributes, fillUnknown(planned, complete(attributes, { ...checkpointed, ...result })));
        return {};
      });
      return { newState, private: encodeJson(notes), diagnostics };
    },

    importResourceState: ({ typeName, id }) =>
      diagnosed(`Cannot import ${typeName}`, () => {
        const resource = definitionOf(resources, typeName);
        if (!resource.import) throw new Error("It stands for nothing in the cloud. Declare it and apply instead.");
        const state = withDefaults(resource.attributes, resource.import(id, session));
        return { importedResources: [{ typeName, state: encodeFields(resource.attributes, state) }] };
      }),

    moveResourceState: ({ sourceTypeName, sourceState, targetTypeName }) =>
      diagnosed(`Cannot move to ${targetTypeName}`, (diagnostics) => {
        const { attributes, movedFrom } = definitionOf(resources, targetTypeName);
        if (movedFrom?.typeName !== sourceTypeName) {
          const accepted = movedFrom ? `only ${movedFrom.typeName}` : "no other type";
          const advice = movedFrom ? " Import the resource instead, and remove the old one from state." : "";
          throw new Refusal(
            "Unsupported move",
            `${targetTypeName} takes over ${accepted}, not ${sourceTypeName}.${advice}`,
          );
        }
        const state = withDefaults(
          attributes,
          movedFrom.convert(decodeJson(sourceState?.json), { session, diagnostics }),
        );
        return { targetState: encodeFields(attributes, state) };
      }),
  };
}
