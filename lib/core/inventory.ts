import { writeFileSync } from "node:fs";
import { TerraformProvider, TerraformResource, TerraformStack, Token } from "cdktf";
import { IConstruct } from "constructs";
import { argumentsOf } from "./fragments";
import { Inventory, INVENTORY_FILE, INVENTORY_FORMAT, ResetEntry } from "./inventory-format";
import { isModule, providersGivenTo } from "./modules";
import { perStack } from "./per-stack";
import { addressOf, resolved } from "./references";
import { writeInStackFolder } from "./synthesis";

interface Connection extends IConstruct {
  readonly kubernetes: TerraformProvider;
  readonly host: string;
  readonly clusterCaCertificate: string;
}

/** Adds one entry. It runs at synth, when names and providers are final. */
type Writer = (inventory: Inventory, contents: Map<TerraformProvider, string[]>) => void;

const resetCounts = new WeakMap<IConstruct, number>();

export function listCluster(
  cluster: IConstruct & { readonly kubeId: string },
  connections: ReadonlyMap<unknown, IConstruct>,
): void {
  list(cluster, ({ clusters }) => {
    const resource = ownResource(cluster, "ovhkube_cluster");
    const name = resource && resolved(cluster, argumentsOf(resource).name);
    clusters.push({
      path: cluster.node.path,
      address: resource && addressOf(resource),
      name: typeof name === "string" && !name.includes("${") ? name : undefined,
      kubeId: Token.isUnresolved(cluster.kubeId) ? undefined : cluster.kubeId,
      connections: [...connections.values()].map(({ node }) => node.path),
    });
  });
}

/** Every resource below `construct` counts as the reset's own. It takes the place of the entry for `resource` alone. */
export function listReset(
  construct: IConstruct,
  kind: ResetEntry["kind"],
  resource: TerraformResource,
  cluster?: IConstruct,
): void {
  const position = resetCounts.get(construct.node.root) ?? 0;
  resetCounts.set(construct.node.root, position + 1);
  list(construct, ({ resets }) => {
    const entry = { ...owned(construct), kind, position, cluster: cluster?.node.path, address: addressOf(resource) };
    const index = resets.findIndex(({ address }) => address === entry.address);
    resets[index < 0 ? resets.length : index] = entry;
  });
}

export function listConnection(connection: Connection, providers: TerraformProvider[]): void {
  list(connection, ({ connections }, contents) => {
    const resource = ownResource(connection, "ovhkube_connection");
    const { host, clusterCaCertificate, kubernetes } = connection;
    connections.push({
      ...owned(connection),
      ...resolved(connection, { host, clusterCaCertificate }),
      address: resource && addressOf(resource),
      alias: kubernetes.alias ?? "",
      contents: [...new Set(providers.flatMap((provider) => contents.get(provider) ?? []))],
    });
  });
}

export function listAccount(
  account: IConstruct & { readonly address: string },
  connection: IConstruct,
  reissueOnRotation = true,
): void {
  list(account, ({ accounts }) =>
    accounts.push({ ...owned(account), connection: connection.node.path, address: account.address, reissueOnRotation }),
  );
}

export function listAccess(
  construct: IConstruct & { readonly kubeconfig: string },
  connection: IConstruct,
  account?: IConstruct,
): void {
  list(construct, ({ access }) =>
    access.push({
      ...owned(construct),
      connection: connection.node.path,
      account: account?.node.path,
      kubeconfig: resolved(construct, construct.kubeconfig),
    }),
  );
}

function list(construct: IConstruct, writer: Writer): void {
  perStack(construct, "inventory", (stack) => {
    const writers: Writer[] = [];
    writeInStackFolder(stack, INVENTORY_FILE, (file) => writeFileSync(file, render(stack, writers)));
    return writers;
  }).push(writer);
}

function render(stack: TerraformStack, writers: Writer[]): string {
  const inventory = { format: INVENTORY_FORMAT, clusters: [], resets: [], connections: [], accounts: [], access: [] };
  const contents = usersOfProviders(stack);
  for (const write of writers) write(inventory, contents);
  return JSON.stringify(inventory, null, 2);
}

function usersOfProviders(stack: TerraformStack): Map<TerraformProvider, string[]> {
  const users = new Map<TerraformProvider, string[]>();
  const add = (provider: TerraformProvider, address: string): void => {
    const addresses = users.get(provider) ?? [];
    addresses.push(address);
    users.set(provider, addresses);
  };
  for (const construct of stack.node.findAll()) {
    if (TerraformResource.isTerraformResource(construct) && construct.provider) {
      add(construct.provider, addressOf(construct));
    } else if (isModule(construct)) {
      for (const provider of providersGivenTo(construct)) add(provider, `module.${construct.friendlyUniqueId}`);
    }
  }
  return users;
}

function owned(construct: IConstruct): { path: string; resources: string[] } {
  const resources = construct.node.findAll().filter(TerraformResource.isTerraformResource);
  return { path: construct.node.path, resources: resources.map(addressOf) };
}

function ownResource(construct: IConstruct, type: string): TerraformResource | undefined {
  return construct.node.children
    .filter(TerraformResource.isTerraformResource)
    .find(({ terraformResourceType }) => terraformResourceType === type);
}
