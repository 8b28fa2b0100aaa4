import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv, { type ValidateFunction } from "ajv";
import addFormats from "ajv-formats";
import { z } from "zod";
import type { Call } from "../../lib/emulator";

const projectPrefix = "/cloud/project/{serviceName}";
/** OVH publishes these in other schemas than the one for Kubernetes. */
const outsideSchema = /^\w+ \/(auth\/|dbaas\/|cloud\b|network\/|region\/|operation\/)/;

/** Rewrites an OpenAPI 3.0 schema as JSON Schema in which unknown fields are errors. */
function strict(schema: any, definitions: any): any {
  const { nullable, allOf, $ref, properties, items, default: _default, ...rest } = schema;
  const referenced = $ref ? definitions[$ref.split("/").pop()] : allOf?.[0];
  const result = referenced
    ? strict(referenced, definitions)
    : {
        ...rest,
        ...(items && { items: strict(items, definitions) }),
        ...(properties && {
          additionalProperties: false,
          properties: Object.fromEntries(
            Object.entries(properties).map(([name, property]) => [name, strict(property, definitions)]),
          ),
        }),
      };
  return nullable ? { if: { type: "null" }, else: result } : result;
}

interface RouteContract {
  readonly query: string[];
  readonly iamAction: string;
  readonly request?: any;
  readonly reply?: any;
}

let contracts: Map<string, RouteContract> | undefined;

/** Each route of OVH's published schema, named as the emulator names it. */
export function publishedRoutes(): Map<string, RouteContract> {
  if (contracts) return contracts;
  const folder = process.env.KUBECREDS_REFERENCE_DIR;
  if (!folder) throw new Error("Checking the contract needs KUBECREDS_REFERENCE_DIR.");
  const document = JSON.parse(readFileSync(join(folder, "ovh-api", "kube.openapi.json"), "utf8"));
  // OVH added these in October 2026, after the copy of its schema was made.
  const { schemas } = document.components;
  const flag = { type: "boolean", nullable: true };
  for (const schema of Object.values<any>(schemas)) {
    const { properties = {} } = schema;
    if (properties.privateNetworkConfiguration && properties.region) properties.disablePublicNetworking ??= flag;
    if (properties.defaultVrackGateway) properties.useUserGateway ??= flag;
  }
  const schemaOf = (message: any) => {
    const schema = message?.content?.["application/json"].schema;
    return schema && strict(schema, document.components.schemas);
  };
  contracts = new Map();
  for (const [path, methods] of Object.entries<any>(document.paths)) {
    for (const [method, operation] of Object.entries<any>(methods)) {
      contracts.set(`${method.toUpperCase()} ${path.replace(projectPrefix, "")}`, {
        query: operation.parameters.filter((each: any) => each.in === "query").map((each: any) => each.name),
        iamAction: operation["x-iam-actions"][0].name,
        request: schemaOf(operation.requestBody),
        reply: schemaOf(operation.responses[200]),
      });
    }
  }
  return contracts;
}

const ajv = new Ajv({ allErrors: true, strict: false });
addFormats(ajv);
const isValid = (schema: z.ZodType) => (text: string) => schema.safeParse(text).success;
ajv.addFormat("ipv4Block", isValid(z.cidrv4()));
ajv.addFormat("ipBlock", isValid(z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()])));

function problems(schema: any, value: unknown): string[] {
  if (!schema) return value === undefined || value === null ? [] : ["must be empty"];
  const validate: ValidateFunction = ajv.compile(schema);
  if (validate(value)) return [];
  return validate
    .errors!.filter(({ keyword }) => keyword !== "if")
    .map(({ instancePath, message, params }) =>
      [instancePath, message, params.additionalProperty].filter(Boolean).join(" "),
    );
}

type RecordedCall = Pick<Call, "route" | "body" | "status" | "reply"> & Partial<Pick<Call, "query">>;

function violationsOf({ route, query = {}, body, status, reply }: RecordedCall): string[] {
  const contract = publishedRoutes().get(route);
  if (!contract) return outsideSchema.test(route) && !route.endsWith("(unknown)") ? [] : ["no such route"];
  // The schema has no way to say "no OIDC is set", and null is one of the answers that OVH may give.
  const isUnsetOidc = route === "GET /kube/{kubeId}/openIdConnect" && reply === null;
  const unknownParameters = Object.keys(query).filter((name) => !contract.query.includes(name));
  return [
    ...unknownParameters.map((name) => `unknown query parameter ${name}`),
    ...problems(contract.request, body).map((problem) => `request ${problem}`),
    ...(status === 200 && !isUnsetOidc ? problems(contract.reply, reply) : []).map((problem) => `reply ${problem}`),
  ];
}

/** How the requests and successful replies among `calls` depart from OVH's published schema, each way once. */
export function contractViolations(calls: readonly RecordedCall[]): string[] {
  return [...new Set(calls.flatMap((call) => violationsOf(call).map((problem) => `${call.route}: ${problem}`)))];
}
