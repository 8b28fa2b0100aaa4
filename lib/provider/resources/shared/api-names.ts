import { camelCase } from "../../../rules/text";
import { Attributes, ConfigOf, Shape, StateOf } from "../../../plugin/schema";
import { mapFields } from "../../../plugin/values";

type Json = Record<string, unknown>;

/** Where the official provider's name is not OVH's in snake case. */
const IRREGULAR: Readonly<Record<string, string>> = {
  admissionplugins: "admissionPlugins",
  customization_apiserver: "apiServer",
  customization_kube_proxy: "kubeProxy",
  customization_cilium: "cilium",
  autoscaling_scale_down_unneeded_time_seconds: "scaleDownUnneededTimeSeconds",
  autoscaling_scale_down_unready_time_seconds: "scaleDownUnreadyTimeSeconds",
  autoscaling_scale_down_utilization_threshold: "scaleDownUtilizationThreshold",
  oidc_signing_algs: "signingAlgorithms",
};

function apiName(name: string): string {
  return IRREGULAR[name] ?? camelCase(name.replace(/^oidc_/, ""));
}

function convert(shape: Shape, value: unknown, fields: (attributes: Attributes, value: Json) => unknown): unknown {
  if (shape.kind === "object") return fields(shape.attributes, value as Json);
  const isSequence = shape.kind === "list" || shape.kind === "set";
  return isSequence ? (value as unknown[]).map((item) => convert(shape.element, item, fields)) : value;
}

/** Reads `attributes` out of an OVH object, in which `""` means "not set". */
export function fromApi<A extends Attributes>(attributes: A, source: object | null | undefined): StateOf<A> {
  return mapFields(attributes, ({ type }, name) => {
    const value = (source as Json | null | undefined)?.[apiName(name)] ?? "";
    return value === "" ? null : convert(type, value, fromApi);
  }) as StateOf<A>;
}

/** Writes the `attributes` that are set under OVH's names. */
export function toApi<T>(attributes: Attributes, source: Partial<ConfigOf<Attributes>>): T {
  const set = Object.entries(attributes).filter(([name]) => (source[name] ?? "") !== "");
  return Object.fromEntries(set.map(([name, { type }]) => [apiName(name), convert(type, source[name], toApi)])) as T;
}
