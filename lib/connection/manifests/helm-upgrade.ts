import { TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { named, terraformNameOf } from "../../core/naming";
import { perStack } from "../../core/per-stack";
import { newRecord } from "../../core/replace-on-change";
import { isBuiltIn } from "../../kube/kinds";
import { ManifestObject } from "./objects";

/**
 * Has Terraform forget the Helm releases that `Manifests` made in 0.2.0, without uninstalling them. Each construct had
 * one for each of its custom kinds. An object may have moved since, so every construct is paired with every kind.
 */
class ForgottenReleases extends TerraformElement {
  public readonly constructs: Construct[] = [];
  public readonly releaseIds = new Set(["definitions", "objects"]);

  public toTerraform(): object {
    const names = this.constructs.flatMap((scope) =>
      [...this.releaseIds].sort().map((id) => terraformNameOf(scope, id)),
    );
    return { removed: names.map((name) => ({ from: `helm_release.${name}`, lifecycle: { destroy: false } })) };
  }
}

/** Prepares the upgrade from 0.2.0, and gives the end of the names that this construct's releases had. */
export function takeOverHelmReleases(scope: Construct, objects: ManifestObject[]): string {
  const forgotten = perStack(
    scope,
    "forgotten-releases",
    (stack) => new ForgottenReleases(stack, "kubecreds-forgotten-releases"),
  );
  forgotten.constructs.push(scope);
  for (const { type } of objects) if (!isBuiltIn(type)) forgotten.releaseIds.add(type.replaceAll(".", "_"));

  const identity = named(newRecord(scope, "identity"));
  // Helm still uninstalls the release of a kind that has left the stack. Terraform does that before it updates this
  // record, on which the releases depended, and so before our provider starts.
  identity.addOverride("input", "server-side apply");
  return `\${substr(terraform_data.${identity.friendlyUniqueId}.id, 0, 8)}`;
}
