import { Construct } from "constructs";
import * as kubecreds from "../../lib";
import { ovhWiring } from "../../lib/cluster/private/ovh-wiring";
import * as emulator from "../../lib/emulator";
import { Attributes, nestedAttributes } from "../../lib/plugin/schema";
import { catalogue } from "../../scripts/generate/catalogue";
import { Deployment } from "../support/deployment";
import { synthFullCluster } from "../support/full-cluster";

const paths = (prefix: string, attributes: Attributes = {}): string[] =>
  Object.entries(attributes).flatMap(([name, { type }]) => [
    `${prefix}.${name} ${type.kind}`,
    ...paths(`${prefix}.${name}`, nestedAttributes(type)),
  ]);

/** The names that users' programs are written against, one a line. */
export function currentSurface() {
  return [
    ...Object.keys(kubecreds).map((name) => `export ${name}`),
    ...Object.keys(emulator).map((name) => `export emulator/${name}`),
    ...catalogue.flatMap(({ kind, typeName, definition }) => paths(`${kind} ${typeName}`, definition.attributes)),
  ].sort();
}

/** A stack with one of each resource. Raising `fired` fires both resets. */
export function synthReleasedStack(deployment: Deployment, fired = "1") {
  return synthFullCluster(deployment, {
    rotation: fired,
    wipe: fired,
    more: (cluster) => void ovhWiring(new Construct(cluster, "Connection"), cluster, { isManaged: true }),
  });
}
