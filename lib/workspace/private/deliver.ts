import { TerraformProvider, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { IClusterConnection } from "../../connection/connection";
import { place } from "../../access/placement";
import { addDependencies } from "../../core/dependencies";
import { leaveToOthers } from "../../access/shared-fields";
import { withOwnMetadata, OWN_METADATA } from "../../connection/namespaces";
import { LAST_HOOK_ANNOTATION } from "../definition/names";
import { KubernetesObject } from "../definition/objects";
import { serviceAccount } from "./service-account";
import { TypedObject } from "./typed-object";

/** A login hook may run on the same namespace, and stamps it each time. */
const LOGIN_STAMP = `metadata[0].annotations["${LAST_HOOK_ANNOTATION}"]`;

/** Declares a typed resource for each object. Their ids are Terraform addresses, and so can never change. */
export function deliver(
  scope: Construct,
  connection: IClusterConnection,
  objects: KubernetesObject[],
): TerraformResource[] {
  const home = objects.find(({ kind }) => kind === "Namespace")?.metadata.name;
  const namespaces: TerraformResource[] = [];
  const resources = objects.map((object) => {
    const { kind, metadata } = object;
    const elsewhere = metadata.namespace === home ? undefined : metadata.namespace;
    const id = [kind, elsewhere, metadata.name].filter(Boolean).join("_");
    const provider = connection.kubernetes;
    const resource =
      kind === "ServiceAccount"
        ? serviceAccount(scope, id, object, { provider }, namespaces)
        : typedObject(scope, id, object, provider);
    if (kind === "Namespace") namespaces.push(resource);
    return place(scope, resource, "Declare it once: in a template, put $NAMESPACE in its name.");
  });

  // An account that is not admin can bind only a role that already exists.
  const ofKind = (pattern: RegExp): TerraformResource[] => resources.filter((_, at) => pattern.test(objects[at].kind));
  for (const binding of ofKind(/RoleBinding$/)) addDependencies(binding, ofKind(/Role$/));
  return resources;
}

function typedObject(scope: Construct, id: string, object: KubernetesObject, provider: TerraformProvider): TypedObject {
  if (object.kind === "Namespace") {
    const namespace = { ...object, metadata: { ...object.metadata, ...withOwnMetadata(object.metadata) } };
    return new TypedObject(scope, id, namespace, {
      provider,
      lifecycle: { ignoreChanges: [LOGIN_STAMP, ...OWN_METADATA] },
    });
  }
  const resource = new TypedObject(scope, id, object, { provider });
  // An empty ConfigMap is there for a controller to fill, as with a bundle of CAs.
  if (object.kind === "ConfigMap") leaveToOthers(resource, ["data", "binary_data"]);
  return resource;
}
