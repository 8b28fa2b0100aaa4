import { createHash } from "node:crypto";
import { Fn, TerraformProvider, TerraformResource, Token, Tokenization } from "cdktf";
import { Construct } from "constructs";
import { OvhKubeManifests, OvhKubeManifestsConfig } from "../../bindings/generated/manifests";
import { named, terraformNameOf } from "../../core/naming";
import { literal } from "../../core/literal";
import { unicodeEscape } from "../../rules/text";
import { exactValue } from "../../core/values";
import { ManifestObject } from "./objects";

/** The most that etcd stores. */
const MAX_OBJECT_BYTES = 1536 * 1024;

/** The start of a Terraform template or a cdktf token, and text that Terraform would normalise. */
const NEEDS_ESCAPE = /[$%#&](?=\{)|[\u007f-\uffff]/g;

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
      const label = escapeForTerraform(hasPlainId ? object.id : `${object.type} */${hasPlainName ? object.name : "*"}`);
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

/** The object as JSON text. Terraform does the encoding where there are tokens. `key` must be unique in `scope`. */
function textOf(scope: Construct, key: string, object: ManifestObject): string {
  const json = JSON.stringify(object.body, (_key, part: unknown) => (Tokenization.isResolvable(part) ? null : part));
  const size = Buffer.byteLength(json);
  if (size > MAX_OBJECT_BYTES) {
    throw new Error(
      `${object.source}: ${object.id} takes ${Math.ceil(size / 1024)} KiB as JSON, ` +
        `and a cluster stores at most ${MAX_OBJECT_BYTES / 1024} KiB for one object.`,
    );
  }
  if (!object.hasTokens) return escapeForTerraform(json);
  const id = `object_${createHash("sha256").update(key).digest("hex").slice(0, 12)}`;
  return Fn.jsonencode(exactValue(scope, id, literal(object.body)));
}

/** Writes as JSON escapes the characters that cdktf or Terraform would otherwise change. */
function escapeForTerraform(text: string): string {
  return text.replace(NEEDS_ESCAPE, unicodeEscape);
}
