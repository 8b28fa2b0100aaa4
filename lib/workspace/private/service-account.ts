import { TerraformDataSource, TerraformLocal, TerraformMetaArguments, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { leaveToOthers, SHARED_ACCOUNT_FIELDS } from "../../access/shared-fields";
import { literal } from "../../core/literal";
import { addressOf } from "../../core/references";
import { KubernetesObject } from "../definition/objects";
import { notingPullSecrets, PULL_SECRETS_ANNOTATION, pullSecretsOf } from "../definition/pull-secrets";
import { TypedObject } from "./typed-object";

/**
 * An account whose pull secrets are its own and those that others added. The provider writes the list whole, and a
 * resource cannot read itself, so a second block reads the live one.
 */
export function serviceAccount(
  scope: Construct,
  id: string,
  object: KubernetesObject,
  config: TerraformMetaArguments,
  namespaces: TerraformResource[],
): TypedObject {
  const names = pullSecretsOf(object);
  // The default account always has its reader, since deleting that would delete the account.
  const isShared = names.length > 0 || object.metadata.name === "default";
  const declared = isShared ? { ...notingPullSecrets(object), imagePullSecrets: undefined } : object;
  const account = new TypedObject(scope, id, declared, config);
  leaveToOthers(account, SHARED_ACCOUNT_FIELDS);
  if (!isShared) return account;

  const live = liveAccount(account, declared, { ...config, dependsOn: namespaces });
  const own = new TerraformLocal(account, "pull-secrets", literal(names.join(",")));
  const earlier = `split(",", try(${live}.metadata[0].annotations["${PULL_SECRETS_ANNOTATION}"], ""))`;
  // Through the id, so that the list is unknown until a new reader has seen the account.
  const others = `${live}.id == "" ? toset([]) : setsubtract(try(${live}.image_pull_secret[*].name, []), ${earlier})`;
  account.addOverride("dynamic.image_pull_secret", {
    for_each: `\${setunion(compact(split(",", local.${own.friendlyUniqueId})), ${others})}`,
    content: { name: "${image_pull_secret.value}" },
  });
  return account;
}

/** The address of a block that holds the account as it is in the cluster. */
function liveAccount(scope: Construct, account: KubernetesObject, config: TerraformMetaArguments): string {
  const { name, namespace } = account.metadata;
  if (name === "default") {
    // The data source warns at each read. This account is adopted, so a second resource can watch it instead.
    return addressOf(new TypedObject(scope, "live", account, { ...config, lifecycle: { ignoreChanges: "all" } }));
  }
  const source = new TerraformDataSource(scope, "live", {
    ...config,
    terraformResourceType: "kubernetes_service_account_v1",
  });
  source.addOverride("metadata", literal({ name, namespace }));
  return `data.${source.terraformResourceType}.${source.friendlyUniqueId}`;
}
