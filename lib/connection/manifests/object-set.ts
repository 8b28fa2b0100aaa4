import { TerraformProvider, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { OvhKubeManifests, OvhKubeManifestsConfig } from "../../bindings/generated/manifests";
import { named, terraformNameOf } from "../../core/naming";
import { ManifestObject } from "./objects";
import { inert, textOf } from "./text";

export type ObjectSetSettings = Omit<OvhKubeManifestsConfig, "name" | "objects" | "secrets"> & {
  readonly provider: TerraformProvider;
};

/** One `ovhkube_manifests` resource, and the objects that it applies. */
export class ObjectSet {
  public readonly name: string;
  public readonly resource: TerraformResource;
  /** By the key under which plans show them. */
  public readonly objects = new Map<string, ManifestObject>();
  private readonly texts: Record<"objects" | "secrets", Record<string, string>> = { objects: {}, secrets: {} };

  constructor(
    private readonly scope: Construct,
    private readonly id: string,
    objects: ManifestObject[],
    settings: ObjectSetSettings,
  ) {
    this.name = terraformNameOf(scope, id);
    const counts = new Map<string, number>();
    for (const object of objects) {
      // A key that is unknown until apply would hide every object from the plan.
      const hasPlainId = !object.hasTokens || !Token.isUnresolved(object.id);
      const hasPlainName = !Token.isUnresolved(object.name);
      const label = inert(hasPlainId ? object.id : `${object.type} */${hasPlainName ? object.name : "*"}`);
      const count = (counts.get(label) ?? 0) + 1;
      counts.set(label, count);
      this.put(count > 1 ? `${label} #${count}` : label, object);
    }
    const postcondition = [{ condition: "${self.failure == null}", errorMessage: '${coalesce(self.failure, "-")}' }];
    const config = { ...settings, ...this.texts, name: this.name, resumable: true, lifecycle: { postcondition } };
    this.resource = named(new OvhKubeManifests(scope, id, config));
  }

  /** Puts `object` in the place of the one that has its id. */
  public replace(object: ManifestObject, revision: number): void {
    for (const [key, { id }] of this.objects) if (id === object.id) this.put(key, object, revision);
  }

  private put(key: string, object: ManifestObject, revision = 0): void {
    this.objects.set(key, object);
    const text = textOf(this.scope, `${this.id} ${key} ${revision}`, object);
    this.texts[object.type === "Secret" ? "secrets" : "objects"][key] = text;
  }
}
