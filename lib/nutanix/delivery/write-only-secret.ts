import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { Fn, ITerraformDependable, Op, TerraformLocal, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { IClusterConnection } from "../../connection/connection";
import { checkTerraformName } from "../../core/naming";
import { newRecord } from "../../core/replace-on-change";
import { SecretReference } from "../formats/accounts";
import { checkNowOrAtPlan, PlanCheck, preconditions } from "../../core/check-props";
import { json } from "./expressions";
import { expression } from "../../core/literal";
import { fingerprint, revisionKeyCheck, RevisionOptions } from "./fingerprint";

export interface WriteOnlySecretProps extends SecretReference, RevisionOptions {
  readonly connection: IClusterConnection;
  readonly type?: string;
  /** Plain text: the provider does the base64. */
  readonly data: Record<string, string>;
  readonly checks?: readonly PlanCheck[];
  readonly dependsOn?: ITerraformDependable[];
  readonly replaceTriggeredBy?: string[];
}

/**
 * A Secret whose data stays out of state, and is written again when it changes.
 *
 * The provider writes when `data_wo_revision` changes, but it stores the new revision even if the write fails. With a
 * revision derived from the data, the deploy after a refused rotation would find nothing to do. So a ConfigMap, written
 * after the Secret, records what has arrived, and each deploy draws a fresh revision until that receipt matches.
 */
export class WriteOnlySecret extends Construct {
  public readonly resource: SecretV1;

  constructor(scope: Construct, id: string, props: WriteOnlySecretProps) {
    super(scope, id);
    checkTerraformName(this);
    const { connection, namespace, name, revisionKey } = props;
    const provider = connection.kubernetes;
    const metadata = { namespace, name: `${name}-receipt` };
    const checks = [
      ...(props.checks ?? []),
      ...(revisionKey === undefined ? [] : checkNowOrAtPlan(scope, "revisionKey", revisionKey, revisionKeyCheck)),
    ];

    const wanted = new TerraformLocal(
      this,
      "fingerprint",
      fingerprint(this, `${namespace}/${name}`, json(props.data), props),
    );
    const last = new prebuilt.DataKubernetesConfigMapV1(this, "delivered", {
      provider,
      metadata,
      dependsOn: [hostRecordOf(connection)],
    });
    const delivered = (key: string, otherwise: string): string => Fn.try([Fn.lookup(last.data, key), otherwise]);
    const fresh = Op.add(Fn.parseint(Fn.substr(Fn.sha256(Fn.uuid()), 0, 7), 16), 1);
    const revision = new TerraformLocal(
      this,
      "revision",
      Fn.conditional(
        Op.eq(delivered("fingerprint", ""), wanted.asString),
        Fn.tonumber(delivered("revision", "1")),
        fresh,
      ),
    );

    this.resource = new prebuilt.SecretV1(this, "Default", {
      provider,
      metadata: { namespace, name },
      type: props.type ?? "Opaque",
      dataWo: Object.fromEntries(
        Object.entries(props.data).map(([key, text]) => [key, Token.asString(Fn.sensitive(expression(text)))]),
      ),
      dataWoRevision: revision.asNumber,
      dependsOn: props.dependsOn,
      lifecycle: { precondition: preconditions(this, checks), replaceTriggeredBy: props.replaceTriggeredBy },
    });
    new prebuilt.ConfigMapV1(this, "receipt", {
      provider,
      metadata,
      data: { fingerprint: wanted.asString, revision: revision.asString },
      dependsOn: [this.resource],
    });
  }
}

/** This record has a pending change until the cluster exists, so Terraform reads the receipts only at apply. */
function hostRecordOf(connection: IClusterConnection): ITerraformDependable {
  const id = "reached";
  const existing = connection.node.tryFindChild(id) as TerraformResource | undefined;
  if (existing) return existing;
  const record = newRecord(connection as Construct, id);
  record.addOverride("input", { host: connection.host });
  return record;
}
