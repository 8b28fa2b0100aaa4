import { z } from "zod";
import { admissionPlugins, versions } from "./catalogue";
import { Refusal } from "./refusal";
import { reportedMessage } from "./reported-replies";

/** An object with no other fields than these, each of which may be omitted. */
function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ -readonly [Key in keyof Shape]: z.ZodOptional<Shape[Key]> }, z.core.$strict> {
  return z.strictObject(shape).partial();
}

const text = z.string();
const flag = z.boolean().nullable();
const count = z.int().min(0);
const duration = z.iso.duration().nullable();
const updatePolicy = z.enum(["ALWAYS_UPDATE", "MINIMAL_DOWNTIME", "NEVER_UPDATE"]);
const plugins = z.array(z.enum(admissionPlugins)).nullable();
const quantities = fields({ cpu: text.nullable(), memory: text.nullable() }).nullable();
const resources = fields({ limits: quantities, requests: quantities }).nullable();
const syncPeriods = { minSyncPeriod: duration, syncPeriod: duration };

export const customization = fields({
  apiServer: fields({ admissionPlugins: fields({ enabled: plugins, disabled: plugins }).nullable() }).nullable(),
  kubeProxy: fields({
    iptables: fields(syncPeriods).nullable(),
    ipvs: fields({
      ...syncPeriods,
      scheduler: z.enum(["dh", "lc", "nq", "rr", "sed", "sh"]).nullable(),
      tcpFinTimeout: duration,
      tcpTimeout: duration,
      udpTimeout: duration,
    }).nullable(),
  }).nullable(),
  cilium: fields({
    clusterId: z.int().nullable(),
    clusterMesh: fields({
      enabled: flag,
      apiServer: fields({
        nodePort: z.int().nullable(),
        serviceType: z.enum(["LoadBalancer", "NodePort"]).nullable(),
      }).nullable(),
    }).nullable(),
    hubble: fields({
      enabled: flag,
      relay: fields({ enabled: flag }).nullable(),
      ui: fields({ enabled: flag, backendResources: resources, frontendResources: resources }).nullable(),
    }).nullable(),
  }).nullable(),
});

export const privateNetworkConfiguration = fields({
  defaultVrackGateway: text,
  privateNetworkRoutingAsDefault: flag,
  useUserGateway: flag,
});

const template = z.strictObject({
  metadata: z.strictObject({
    annotations: z.record(text, text),
    finalizers: z.array(text),
    labels: z.record(text, text),
  }),
  spec: z.strictObject({
    taints: z.array(
      z.strictObject({ effect: z.enum(["NoExecute", "NoSchedule", "PreferNoSchedule"]), key: text, value: text }),
    ),
    unschedulable: z.boolean(),
  }),
});

const poolSettings = fields({
  attachFloatingIps: fields({ enabled: z.boolean() }).nullable(),
  autoscale: flag,
  autoscaling: fields({
    scaleDownUnneededTimeSeconds: count,
    scaleDownUnreadyTimeSeconds: count,
    scaleDownUtilizationThreshold: z.number().min(0).max(1),
  }),
  desiredNodes: count.max(999),
  maxNodes: count.max(999),
  minNodes: count.max(100),
  template,
});

export const poolUpdate = poolSettings.extend({ nodesToRemove: z.array(text).optional() });

export const poolCreation = poolSettings.extend({
  ...fields({ antiAffinity: flag, availabilityZones: z.array(text).nullable(), monthlyBilled: flag, name: text }).shape,
  flavorName: text,
});

const ipAllocationPolicy = fields({ podsIpv4Cidr: z.cidrv4().nullable(), servicesIpv4Cidr: z.cidrv4().nullable() });

const clusterSettings = fields({
  customization,
  ipAllocationPolicy,
  kubeProxyMode: z.enum(["iptables", "ipvs"]).nullable(),
  loadBalancersSubnetId: z.guid(),
  name: text,
  nodesSubnetId: text,
  privateNetworkConfiguration,
  privateNetworkId: text,
  updatePolicy,
  version: z.enum(versions, reportedMessage("badVersion")),
});

export const clusterCreation = clusterSettings.extend({
  customization: customization.nullish(),
  disablePublicNetworking: flag.optional(),
  ipAllocationPolicy: ipAllocationPolicy.nullish(),
  updatePolicy: updatePolicy.nullish(),
  nodepool: poolCreation.optional(),
  nodepools: z.array(poolCreation).optional(),
  plan: z.enum(["free", "standard"]).nullish(),
  region: text,
});

export const fullReset = clusterSettings.extend({ workerNodesPolicy: z.enum(["delete", "reinstall"]).optional() });
export const clusterUpdate = fields({ name: text, updatePolicy });
export const policyUpdate = z.strictObject({ updatePolicy });
export const upgrade = fields({ force: flag, strategy: z.enum(["LATEST_PATCH", "NEXT_MINOR"]) });
export const restart = fields({ force: flag });
export const loadBalancersSubnet = fields({ loadBalancersSubnetId: z.guid().nullable() });
export const ipRestrictions = fields({ ips: z.array(z.union([z.cidrv4(), z.ipv4()], "Not an IPv4 range")) });
export const logUrl = z.strictObject({ kind: z.literal("audit") });
export const logSubscription = logUrl.extend({ streamId: z.guid() });

export const oidcUpdate = fields({
  caContent: z.base64().nullable(),
  clientId: text.min(1),
  groupsClaim: z.array(text).nullable(),
  groupsPrefix: text.nullable(),
  issuerUrl: z.url({ protocol: /^https$/ }),
  requiredClaim: z.array(text).nullable(),
  signingAlgorithms: z
    .array(z.enum(["ES256", "ES384", "ES512", "PS256", "PS384", "PS512", "RS256", "RS384", "RS512"]))
    .nullable(),
  usernameClaim: text.nullable(),
  usernamePrefix: text.nullable(),
});
export const oidcCreation = oidcUpdate.required({ clientId: true, issuerUrl: true });

export type ClusterCreation = z.infer<typeof clusterCreation>;
export type Customization = z.infer<typeof customization>;
export type FullReset = z.infer<typeof fullReset>;
export type Oidc = z.infer<typeof oidcCreation>;
export type PoolCreation = z.infer<typeof poolCreation>;
export type PoolUpdate = z.infer<typeof poolUpdate>;

/** Returns `body` as the schema's type, or refuses it and names the fields at fault. */
export function parseBody<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    message === reportedMessage("badVersion") ? message : `[${path.join(".") || "body"}] ${message}`,
  );
  throw new Refusal("badInput", problems.join("; "));
}
