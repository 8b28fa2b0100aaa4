import { Definition } from "../../lib/plugin/definitions";
import { provider } from "../../lib/provider/provider";
import { camelCase } from "../../lib/rules/text";

export type Kind = "Provider" | "Resource" | "Data" | "Ephemeral" | "Action";

export interface Entry {
  readonly kind: Kind;
  readonly typeName: string;
  readonly className: string;
  readonly definition: Definition;
}

export const pascalCase = (snake: string): string => camelCase(`_${snake}`);

function entries(kind: Kind, definitions: Readonly<Record<string, Definition>>): Entry[] {
  return Object.entries(definitions).map(([typeName, definition]) => ({
    kind,
    typeName,
    className: `${kind === "Resource" ? "" : kind}OvhKube${pascalCase(typeName.replace("ovhkube_", ""))}`,
    definition,
  }));
}

/** Everything that the provider declares. */
export const catalogue: Entry[] = [
  { kind: "Provider", typeName: "ovhkube", className: "OvhKubeProviderBinding", definition: provider },
  ...entries("Resource", provider.resources),
  ...entries("Data", provider.dataSources),
  ...entries("Ephemeral", provider.ephemeralResources),
  ...entries("Action", provider.actions),
];
