import { objectId, ObjectRef } from "../../../kube/object-id";
import { isFields, Value } from "../../../plugin/values";
import { append } from "./object-api";

/** Where 0.2.0 kept the Helm releases of one construct. */
export interface HelmReleases {
  readonly resource: string;
  readonly namespace: string;
  /** Unknown while the construct is new, and then it has no releases. */
  readonly suffix?: string;
}

interface Listed {
  readonly resource: string;
  readonly type: string;
  readonly namespace?: string;
  readonly name: string;
}

const LISTED_ID = /^(\S+) (?:([^/]*)\/)?(.*)$/s;

/** What the provider's `manifests` argument says. During plan and destroy, parts of it can be unknown. */
export class StackObjects {
  public readonly helmReleases: HelmReleases[] = [];
  private readonly sources = new Map<string, Record<string, string>>();
  private readonly byTypeAndName = new Map<string, Listed[]>();
  private readonly patterns: Listed[] = [];

  constructor(declarations: Value) {
    for (const declaration of Array.isArray(declarations) ? declarations.filter(isFields) : []) {
      const { name, objects, sources, helm_namespace: namespace, helm_suffix: suffix } = declaration;
      const resource = String(name);
      this.sources.set(resource, isFields(sources) ? (sources as Record<string, string>) : {});
      if (typeof namespace === "string") {
        this.helmReleases.push({ resource, namespace, suffix: typeof suffix === "string" ? suffix : undefined });
      }
      for (const id of Array.isArray(objects) ? objects : []) if (typeof id === "string") this.add(resource, id);
    }
  }

  public has(resource: string): boolean {
    return this.sources.has(resource);
  }

  public sourcesOf(resource: string): Record<string, string> {
    return this.sources.get(resource) ?? {};
  }

  /** The other resource that declares this object. For a cluster-scoped kind, the server ignores a namespace. */
  public declarerOf(ref: ObjectRef, namespaced: boolean, except: string): string | undefined {
    const isSamePlace = ({ namespace = "default" }: Listed): boolean =>
      !namespaced || namespace === (ref.namespace ?? "default");
    const sameName = this.byTypeAndName.get(objectId({ ...ref, namespace: undefined })) ?? [];
    return sameName.find((listed) => listed.resource !== except && isSamePlace(listed))?.resource;
  }

  /** The other resource that may declare this object, under a name that the provider cannot be told. */
  public possibleDeclarerOf(ref: ObjectRef, namespaced: boolean, except: string): string | undefined {
    const typeAndName = objectId({ ...ref, namespace: undefined });
    const fits = ({ type, namespace = "default", name }: Listed): boolean =>
      matches(`${type} ${name}`, typeAndName) && (!namespaced || matches(namespace, ref.namespace ?? "default"));
    return this.patterns.find((listed) => listed.resource !== except && fits(listed))?.resource;
  }

  /** A declared object that is, or may be, in this namespace or of this type. */
  public firstWith(field: "namespace" | "type", value: string): string | undefined {
    const found =
      [...this.byTypeAndName.values()].flat().find((listed) => listed[field] === value) ??
      this.patterns.find((listed) => matches(listed[field] ?? "", value));
    return found && `${found.type} ${found.namespace ? `${found.namespace}/` : ""}${found.name}`;
  }

  private add(resource: string, id: string): void {
    const match = LISTED_ID.exec(id);
    if (!match) throw new Error(`The provider's manifests list "${id}". Write it as in "Deployment.apps web/api".`);
    const [, type, namespace, name] = match;
    const listed = { resource, type, namespace, name };
    if (id.includes("*")) this.patterns.push(listed);
    else append(this.byTypeAndName, `${type} ${name}`, listed);
  }
}

function matches(pattern: string, text: string): boolean {
  const parts = pattern.split("*").map((part) => part.replace(/[^\w ]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(text);
}
