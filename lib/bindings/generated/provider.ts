// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeProviderProps extends blocks.ProviderAlias {
  /** `ovh-eu`, `ovh-ca`, `ovh-us` or a URL. Default: `OVH_ENDPOINT`, then `ovh.conf`. */
  readonly endpoint?: string;
  /** The `[profile:<name>]` section of `ovh.conf` to use. Default: `OVH_PROFILE`. */
  readonly profile?: string;
  /** Default: `OVH_APPLICATION_KEY`, then `ovh.conf`. */
  readonly applicationKey?: string;
  /** Default: `OVH_APPLICATION_SECRET`, then `ovh.conf`. */
  readonly applicationSecret?: string;
  /** Default: `OVH_CONSUMER_KEY`, then `ovh.conf`. */
  readonly consumerKey?: string;
  /** OAuth2 client. Default: `OVH_CLIENT_ID`, then `ovh.conf`. */
  readonly clientId?: string;
  /** Default: `OVH_CLIENT_SECRET`, then `ovh.conf`. */
  readonly clientSecret?: string;
  /** Default: `OVH_ACCESS_TOKEN`, then `ovh.conf`. */
  readonly accessToken?: string;
  /** Appended to the `User-Agent` header. */
  readonly userAgentExtra?: string;
  /** Sent with every request. Default: `OVH_HTTP_HEADERS_0` and so on. */
  readonly httpHeaders?: Readonly<Record<string, string>>;
  /** Calls per second. Default: no limit. */
  readonly apiRateLimit?: number;
  /** How long OVH may take to show that a call had an effect. Default: `OVHKUBE_SETTLE_TIME`, then `1m`. */
  readonly settleTime?: string;
  /** Whether importing or moving an `ovhkube_cluster` stores its kubeconfig, which must be decided before the resource's own `store_kubeconfig` is seen. Default: true, but the `Cluster` construct turns it off. */
  readonly importKubeconfig?: boolean | cdktf.IResolvable;
}

const type: blocks.BlockType = {
  name: "ovhkube",
  layout: {
    endpoint: true,
    profile: true,
    applicationKey: true,
    applicationSecret: true,
    consumerKey: true,
    clientId: true,
    clientSecret: true,
    accessToken: true,
    userAgentExtra: true,
    httpHeaders: true,
    apiRateLimit: true,
    settleTime: true,
    importKubeconfig: true,
  },
};

/** `ovhkube`: Manages OVHcloud Managed Kubernetes clusters and keeps their credentials current. */
export class OvhKubeProviderBinding extends blocks.ProviderBlock {
  constructor(scope: Construct, id: string, config: OvhKubeProviderProps) {
    super(scope, id, type, config);
  }
}
