import { TerraformStack, Testing } from "cdktf";
import { Cluster, ClusterProps, OvhKubeProvider } from "../../lib";

export function stackWithCluster(props: Partial<ClusterProps> = {}) {
  const stack = new TerraformStack(Testing.app(), "main");
  new OvhKubeProvider(stack, "ovh");
  return { stack, cluster: new Cluster(stack, "prod", { region: "GRA11", ...props }) };
}

export const warningsOf = (construct) =>
  construct.node.metadata.filter(({ type }) => type === "@cdktf/warn").map(({ data }) => data);

export const synthesize = (stack) => JSON.parse(Testing.synth(stack, true));

export const addresses = (stack) =>
  Object.entries<object>(synthesize(stack).resource)
    .flatMap(([type, byName]) => Object.keys(byName).map((name) => `${type}.${name}`))
    .sort();

/** The message that `action` throws, with inner constructs called Default left out of its paths. */
export function refusal(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return (error as Error).message.replaceAll("/Default", "");
  }
  throw new Error("It was accepted.");
}
