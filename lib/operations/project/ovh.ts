import { COMMAND_TIMING, OvhClient } from "../../ovh/client";
import { ClusterApi } from "../../ovh/cluster";
import { loadConfiguration, type OvhConfiguration } from "../../ovh/configuration";
import { defaultConfigurationFiles } from "../../ovh/configuration-file";
import { camelCase } from "../../rules/text";
import { hasExpression } from "./expression";
import type { Values } from "./plan";
import type { Block, Stack } from "./stacks";
import type { Terraform } from "./terraform";

/**
 * The cluster of an `ovhkube_*` resource, reached with the settings of that resource's own provider block.
 * `attributes` are the resource's, from state or from a plan.
 */
export async function openCluster(terraform: Terraform, address: string, attributes: Values): Promise<ClusterApi> {
  return clusterWith(await ovhConfigurationOf(terraform, address), attributes);
}

/** Our provider and OVH's own have the same names for their settings. */
export async function ovhConfigurationOf(terraform: Terraform, address: string): Promise<OvhConfiguration> {
  const { stack } = terraform;
  const { alias: _alias, ...block } = providerOf(stack, address);
  if ("for_each" in block) {
    throw new Error(`The provider block of ${address} has for_each, which this command cannot follow. Use --cluster.`);
  }
  // An error of Terraform's quotes what it was given, so it is given no credential that is written out.
  const expressions = Object.entries(block).filter(([, value]) => hasExpression(value));
  const evaluated = { ...block, ...(await terraform.evaluate(Object.fromEntries(expressions))) };
  const settings = Object.entries(evaluated).filter(([, value]) => value !== null);
  const args = Object.fromEntries(settings.map(([name, value]) => [camelCase(name), value]));
  return loadConfiguration(args, { files: defaultConfigurationFiles(stack.rootModule && stack.directory) });
}

export function clusterWith(configuration: OvhConfiguration, attributes: Values): ClusterApi {
  const client = new OvhClient(configuration, { timing: COMMAND_TIMING });
  return new ClusterApi(client, String(attributes.service_name), String(attributes.kube_id ?? attributes.id));
}

function providerOf({ configuration, rootModule }: Stack, address: string): Block {
  if (rootModule) return rootModule.providers.get(address) ?? {};
  const [type, name] = address.split(".");
  const [, wanted] = String(configuration.resource?.[type]?.[name]?.provider ?? "").split(".");
  return configuration.provider?.ovhkube?.find(({ alias }) => alias === wanted) ?? {};
}
