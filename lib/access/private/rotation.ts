import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { IClusterConnection } from "../../connection/connection";
import { resolved } from "../../core/references";
import { addReplaceTrigger, replaceOnChange } from "../../core/replace-on-change";

const OVH_FINGERPRINT = /^\$\{(ovhkube_connection\.[\w-]+\.ca_fingerprint)\}$/;

/** A token from `kubectl create token` is bound to nothing but its account's UID, so a new CA replaces the account. */
export function replaceOnRotation(scope: Construct, account: TerraformResource, connection: IClusterConnection): void {
  replaceOnChange(scope, "issued-under", connection.caFingerprint, [account]);

  // The first apply after an upgrade from 0.1.0 has no record to compare with, and may itself rotate.
  const fingerprint = resolved(scope, connection.caFingerprint);
  const reference = OVH_FINGERPRINT.exec(fingerprint)?.[1];
  if (reference) addReplaceTrigger(account, reference);
}
