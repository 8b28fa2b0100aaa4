import { TerraformMetaArguments } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { literal } from "../../core/literal";
import { PlanWarning } from "../../core/plan-warning";
import { addressOf } from "../../core/references";
import { shellAddress } from "../../rules/shell";
import { PlannedClass } from "./storage-classes";

export function declareStorageClass(scope: Construct, planned: PlannedClass, config: TerraformMetaArguments): void {
  const { apiVersion: _version, kind: _kind, provisioner, ...settings } = planned.manifest;
  const { name } = settings.metadata;
  const resource = new prebuilt.StorageClassV1(scope, `class-${name}`, {
    ...config,
    storageProvisioner: provisioner,
    ...literal(settings),
  });
  if (planned.laterParameters.length === 0) return;

  // A class cannot change, and upgrading this package must not replace it. So one that lacks these stays, with a warning.
  const parameters = planned.laterParameters.map((key) => `parameters["${key}"]`);
  resource.lifecycle = { ignoreChanges: parameters };
  new PlanWarning(
    resource,
    "complete",
    `\${${parameters.map((parameter) => `can(${addressOf(resource)}.${parameter})`).join(" && ")}}`,
    `The storage class "${name}" names no controller-publish Secret, which driver 3 needs on Prism Element. ` +
      `Replace the class, which deletes no volume: terraform apply -replace=${shellAddress(addressOf(resource))}`,
  );
}
