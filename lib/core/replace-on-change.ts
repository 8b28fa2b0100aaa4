import { TerraformElement, TerraformResource } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { perStack } from "./per-stack";
import { addressOf } from "./references";

const ALIAS = "kubecreds";

/**
 * Terraform orders deletions within one provider configuration without looking for cycles. A record that stands between
 * a reset's own `terraform_data` and a Kubernetes resource would close one, unless it has another configuration.
 */
class RecordProvider extends TerraformElement {
  public toTerraform(): object {
    return { provider: { terraform: [{ alias: ALIAS }] } };
  }
}

/** Terraform needs the provider to delete the last record too, so every connection declares it. */
export function declareRecordProvider(scope: IConstruct): void {
  perStack(scope, "record-provider", (stack) => new RecordProvider(stack, "kubecreds-record-provider"));
}

/** A `terraform_data` that may stand next to the contents of a cluster. */
export function newRecord(scope: Construct, id: string): TerraformResource {
  declareRecordProvider(scope);
  const record = new TerraformResource(scope, id, { terraformResourceType: "terraform_data" });
  record.addOverride("provider", `terraform.${ALIAS}`);
  return record;
}

/**
 * Replaces `resources` whenever `value` changes, but not when the record of it is new, as after an upgrade.
 * Terraform deletes them before it updates the record, so an interrupted apply cannot lose the replacement.
 */
export function replaceOnChange(
  scope: Construct,
  id: string,
  value: string,
  resources: TerraformResource[],
): TerraformResource {
  const record = newRecord(scope, id);
  record.addOverride("input", value);
  for (const resource of resources) addReplaceTrigger(resource, `${addressOf(record)}.input`);
  return record;
}

/** `reference` is bare, such as `kubernetes_secret_v1.ci.id`. */
export function addReplaceTrigger(resource: TerraformResource, reference: string): void {
  const replaceTriggeredBy = [...(resource.lifecycle?.replaceTriggeredBy ?? []), reference];
  resource.lifecycle = { ...resource.lifecycle, replaceTriggeredBy };
}
