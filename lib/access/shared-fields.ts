import { IAspect, TerraformResource, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "../core/synthesis";
import { argumentsOf } from "../core/fragments";
import { perStack } from "../core/per-stack";
import { valueAt } from "../rules/mapping";

/** What other controllers write to a service account: OpenShift adds a pull secret to each, for one. */
export const SHARED_ACCOUNT_FIELDS = ["automount_service_account_token", "image_pull_secret", "secret"];

/** It looks at synth, since a user may still set a field through the resource or an override. */
class SharedFields implements IAspect {
  public readonly attributes = new Map<IConstruct, string[]>();

  constructor(stack: TerraformStack) {
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    const attributes = this.attributes.get(construct);
    const resource = construct as TerraformResource;
    if (!attributes || resource.lifecycle?.ignoreChanges === "all") return;
    const body = argumentsOf(resource);
    const unset = attributes.filter((name) => (body[name] ?? valueAt(body, "dynamic", name)) === undefined);
    const ignoreChanges = [...new Set([...(resource.lifecycle?.ignoreChanges ?? []), ...unset])];
    if (ignoreChanges.length > 0) resource.lifecycle = { ...resource.lifecycle, ignoreChanges };
  }
}

/** Leaves each of these attributes to others, unless the code sets it. The connection does so for labels and annotations. */
export function leaveToOthers(resource: TerraformResource, attributes: string[]): void {
  perStack(resource, "shared-fields", (stack) => new SharedFields(stack)).attributes.set(resource, attributes);
}
