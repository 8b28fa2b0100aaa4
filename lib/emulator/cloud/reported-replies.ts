/** A refusal of OVH's that a public report quotes. `{name}` stands for the part that varies. */
export interface ReportedReply {
  readonly status: number;
  readonly message: string;
  /** Present in OVH's older shape of error. */
  readonly errorCode?: string;
  readonly source: string;
}

const provider = "https://github.com/ovh/terraform-provider-ovh/issues";
const gatewayGuide = 'OVH\'s guide "Using a custom gateway"';

/** The emulator gives these word for word. Every other message is its own invention. */
export const reportedReplies = {
  busyPool: {
    status: 400,
    message: "[IntegrityError] 400: Cannot delete NodePool: NodePool status is {status}",
    source: `${provider}/404`,
  },
  upgradeForbidden: {
    status: 409,
    message: "409: Update aborted for service {kubeId} because of policy NEVER_UPDATE",
    source: `${provider}/362`,
  },
  badVersion: {
    status: 400,
    message: "Body parameter version isn't formated correctly",
    source: `${provider}/183`,
  },
  badPoolName: {
    status: 400,
    message:
      "[InvalidDataError] 400: Node pool name {name} is invalid, only lowercase characters, digits and '-' are " +
      "accepted (regex: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",
    source: 'OVH\'s guide "Creating a cluster through Terraform"',
  },
  missingZone: {
    status: 400,
    message: "availabilityZones is mandatory",
    source: "https://github.com/ovh/ovhcloud-cli/issues/119",
  },
  privateOnFreePlan: { status: 400, message: "not supported", source: gatewayGuide },
  userGatewayWhilePublic: {
    status: 400,
    message: "useUserGateway require publicConnectivityDisabled",
    source: gatewayGuide,
  },
  noGateway: { status: 400, message: "missing a gateway in nodesSubnetId", source: gatewayGuide },
  badConsumerKey: {
    status: 403,
    message: "This credential is not valid",
    errorCode: "INVALID_CREDENTIAL",
    source: "https://github.com/ovh/php-ovh/issues/56",
  },
  noAccessRule: {
    status: 403,
    message: "This call has not been granted",
    errorCode: "NOT_GRANTED_CALL",
    source: "https://github.com/ovh/python-ovh/issues/86",
  },
  noIamAction: {
    status: 403,
    message: "User not granted for this request",
    source: 'OVH\'s guide "How to analyse IAM policy results"',
  },
} as const satisfies Record<string, ReportedReply>;

export function reportedMessage(name: keyof typeof reportedReplies, parts: Record<string, string> = {}): string {
  return reportedReplies[name].message.replace(/\{(\w+)\}/g, (_, part: string) => parts[part]);
}
