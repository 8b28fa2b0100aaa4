import { Attribute, Attributes, nestedAttributes, Shape } from "../../lib/plugin/schema";
import { camelCase } from "../../lib/rules/text";
import { catalogue, Entry, Kind, pascalCase } from "./catalogue";

const HEADER = "// Generated from the provider's declarations by `npm run generate`. Do not edit.\n";

const META_ARGUMENTS: Record<Kind, string> = {
  Provider: "blocks.ProviderAlias",
  Resource: "cdktf.TerraformMetaArguments",
  Data: "cdktf.TerraformMetaArguments",
  Ephemeral: "blocks.ProviderChoice",
  Action: "blocks.ProviderChoice",
};

/** The arguments that `Cluster` and `NodePool` take unchanged. They get interfaces of their own, as jsii has no `Pick`. */
const SETTINGS: Record<string, string[]> = {
  ovhkube_cluster: [
    "service_name",
    "region",
    "version",
    "plan",
    "update_policy",
    "patch_trigger",
    "kube_proxy_mode",
    "private_network_id",
    "nodes_subnet_id",
    "load_balancers_subnet_id",
    "disable_public_networking",
    "private_network_configuration",
    "ip_allocation_policy",
    "customization_apiserver",
    "customization_kube_proxy",
    "customization_cilium",
    "allow_duplicate_name",
  ],
  ovhkube_node_pool: [
    "flavor_name",
    "desired_nodes",
    "min_nodes",
    "max_nodes",
    "autoscale",
    "autoscaling_scale_down_unneeded_time_seconds",
    "autoscaling_scale_down_unready_time_seconds",
    "autoscaling_scale_down_utilization_threshold",
    "anti_affinity",
    "monthly_billed",
    "availability_zones",
    "attach_floating_ips",
    "template",
  ],
};

function inputs(attributes: Attributes): [string, Attribute][] {
  return Object.entries(attributes).filter(([, { required, optional }]) => required || optional);
}

function comment({ description, default: fallback }: Attribute): string {
  return `/** ${description}${fallback === undefined ? "" : ` Default: ${JSON.stringify(fallback)}.`} */`;
}

function inputType(shape: Shape, objectName: string): string {
  if (shape.kind === "object") return objectName;
  if (shape.kind === "bool") return "boolean | cdktf.IResolvable";
  if (!("element" in shape)) return shape.kind;
  const element = inputType(shape.element, objectName);
  return shape.kind === "map" ? `Readonly<Record<string, ${element}>>` : `readonly ${element}[]`;
}

function interfaces(declaration: string, prefix: string, attributes: Attributes): string[] {
  const members = inputs(attributes).map(([name, attribute]) => {
    const type = inputType(attribute.type, prefix + pascalCase(name));
    return `${comment(attribute)}\nreadonly ${camelCase(name)}${attribute.required ? "" : "?"}: ${type};`;
  });
  const nested = inputs(attributes).flatMap(([name, { type }]) => {
    const inner = nestedAttributes(type);
    return inner ? interfaces(prefix + pascalCase(name), prefix + pascalCase(name), inner) : [];
  });
  return [`export interface ${declaration} {\n${members.join("\n")}\n}`, ...nested];
}

function layout(attributes: Attributes): object {
  return Object.fromEntries(
    inputs(attributes).map(([name, { type }]) => {
      const inner = nestedAttributes(type);
      return [camelCase(name), inner ? layout(inner) : true];
    }),
  );
}

function getter(name: string, attribute: Attribute): string {
  const { type } = attribute;
  const reference = `this.interpolationForAttribute("${name}")`;
  const holdsStrings = "element" in type && type.element.kind === "string";
  const typed: Partial<Record<Shape["kind"], string[] | false>> = {
    string: ["string", `cdktf.Token.asString(${reference})`],
    number: ["number", `cdktf.Token.asNumber(${reference})`],
    list: holdsStrings && ["string[]", `cdktf.Token.asList(${reference})`],
    set: holdsStrings && ["string[]", `cdktf.Fn.tolist(${reference})`],
    map: holdsStrings && ["Record<string, string>", `cdktf.Token.asStringMap(${reference})`],
  };
  const [returns, value] = typed[type.kind] || ["cdktf.IResolvable", reference];
  return `${comment(attribute)}\npublic get ${camelCase(name)}(): ${returns} { return ${value}; }`;
}

function source({ kind, typeName, className, definition: { attributes, description } }: Entry): string {
  const hasOutputs = kind !== "Provider" && kind !== "Action";
  const config = kind === "Provider" ? "OvhKubeProviderProps" : `${className}Config`;
  const settings = (kind === "Resource" && SETTINGS[typeName]) || [];
  const bases = [META_ARGUMENTS[kind], ...(settings.length > 0 ? [`${className}Settings`] : [])];
  const those = (areSettings: boolean): Attributes =>
    Object.fromEntries(Object.entries(attributes).filter(([name]) => settings.includes(name) === areSettings));
  const body = [
    ...interfaces(`${config} extends ${bases.join(", ")}`, className, those(false)),
    ...(settings.length > 0 ? interfaces(`${className}Settings`, className, those(true)) : []),
    `const type: blocks.BlockType = ${JSON.stringify({ name: typeName, layout: layout(attributes) })};`,
    `/** \`${typeName}\`: ${description} */
    export class ${className} extends blocks.${kind}Block {
      constructor(scope: Construct, id: string, config: ${config}) { super(scope, id, type, config); }

      ${
        hasOutputs
          ? Object.entries(attributes)
              .map(([name, attribute]) => getter(name, attribute))
              .join("\n\n")
          : ""
      }
    }`,
  ].join("\n\n");
  const cdktf = body.includes("cdktf.") ? 'import * as cdktf from "cdktf";\n' : "";
  return `${HEADER}${cdktf}import { Construct } from "constructs";\nimport * as blocks from "../blocks";\n\n${body}`;
}

function moduleName({ kind, typeName }: Entry): string {
  const name = typeName.replace("ovhkube_", "").replaceAll("_", "-");
  return { Provider: "provider", Resource: name }[kind as string] ?? `${kind.toLowerCase()}-${name}`;
}

/** To list what `export *` gives an ES module, Node would read and scan each file a second time. */
function reExport(entry: Entry): string {
  const from = `from "./${moduleName(entry)}";`;
  return `export { ${entry.className} } ${from}\nexport type * ${from}`;
}

/** The files of lib/bindings/generated, by name. */
export function bindingFiles(): Record<string, string> {
  // Users get the provider as `OvhKubeProvider`, which checks its props.
  const exported = catalogue.filter(({ kind }) => kind !== "Provider");
  return {
    ...Object.fromEntries(catalogue.map((entry) => [`${moduleName(entry)}.ts`, source(entry)])),
    "index.ts": HEADER + exported.map(reExport).join("\n"),
  };
}
