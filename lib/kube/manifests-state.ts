import { isMapping } from "../rules/mapping";

/** The Terraform resource through which `Manifests` applies its objects. */
export const MANIFESTS_TYPE = "ovhkube_manifests";

/** A Kubernetes object as the code declares it. */
export interface DeclaredObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

/**
 * The objects of an `ovhkube_manifests`, from its attributes in state. Refresh never changes them, so an edit in the
 * cluster cannot show here. A cluster-scoped custom resource may carry a namespace, which the server ignores.
 */
export function declaredObjects({ objects, secrets }: Record<string, unknown>): DeclaredObject[] {
  const texts = [objects, secrets].filter(isMapping).flatMap((byKey) => Object.values(byKey));
  return texts.map((text) => JSON.parse(String(text)) as DeclaredObject);
}

/** The UIDs of the objects that an `ovhkube_manifests` has applied, which tell what cluster it points at. */
export function appliedUids({ inventory }: Record<string, unknown>): string[] {
  if (typeof inventory !== "string") return [];
  const { entries } = JSON.parse(inventory) as { entries: { uid?: string }[] };
  return entries.flatMap(({ uid }) => uid ?? []);
}
