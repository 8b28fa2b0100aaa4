import { IConstruct } from "constructs";
import { ResourceBlock } from "../../bindings/blocks";
import { matching } from "../../rules/checks";
import { durationProblem } from "../../rules/duration";
import { ResourceOptions } from "../resource-options";
import { checkProps } from "../../core/check-props";
import { literal } from "../../core/literal";
import { named, pinPath } from "../../core/naming";

const NOT_ARGUMENTS = ["cluster", "provider", "addressPath", "movedFrom", "importId", "dependsOn"];

/** Checks the `ResourceOptions`, applies `addressPath`, and gives the other props, escaped for Terraform. */
export function resourceArguments<P extends ResourceOptions>(construct: IConstruct, props: P): P {
  checkProps<ResourceOptions>(construct, props, {
    addressPath: matching(/^[^/]+(\/[^/]+)*$/, 'give construct ids joined by "/", such as "platform/prod"'),
    movedFrom: matching(/^[\w-]+\.[\w-]+/, 'give a Terraform address, such as "ovh_cloud_project_kube.prod"'),
    importId: matching(/^[\w-]+(\/[\w-]+){1,2}$/, "give <serviceName>/<kubeId>, and then /<id> if it has one"),
  });
  const limit = durationProblem;
  checkProps(construct, props.timeouts ?? {}, { create: limit, update: limit, delete: limit, default: limit });
  if (props.addressPath) pinPath(construct, props.addressPath);

  const plain = Object.entries(props).filter(([name]) => !NOT_ARGUMENTS.includes(name));
  return { ...literal(Object.fromEntries(plain)), dependsOn: props.dependsOn } as P;
}

/** Names, moves or imports a resource as `options` asks. */
export function withAddress<R extends ResourceBlock>(resource: R, options: ResourceOptions): R {
  named(resource);
  if (options.movedFrom) resource.moveFromId(options.movedFrom);
  if (options.importId) resource.importFrom(options.importId, resource.provider);
  return resource;
}

/**
 * Lets the next apply resume a creation that timed out. A failed postcondition stops the run as an error would,
 * but does not taint the resource.
 */
export function resumable<R extends ResourceBlock>(resource: R, ...setOnce: string[]): R {
  resource.addOverride("resumable", true);
  resource.lifecycle = {
    ...resource.lifecycle,
    ignoreChanges: ["resumable", ...setOnce],
    postcondition: [
      {
        condition: "${self.pending == null}",
        errorMessage: `${resource.address} is not finished. It is in state, and the warning says why, and what the next deploy will do.`,
      },
    ],
  };
  return resource;
}
