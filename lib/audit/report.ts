import type { Finding, SubjectRights } from "./audit";
import type { Status } from "./model";
import type { OldCredential } from "./older";
import { placeOf } from "./private/findings";
import { nameOf, printable } from "./text";

const SUBJECTS_SHOWN = 12;
const RIGHTS_SHOWN = 60;

export const BLIND_SPOTS = [
  'Tokens from "kubectl create token" leave no object. They work until their account is replaced: use "kubecreds lockout".',
  "Client certificates, the admin's among them, leave no lasting object. They work until the CA is rotated.",
  "The cloud's own IAM, such as OVH's, decides who can fetch a new admin kubeconfig.",
  "The OIDC issuer decides who is in a group. Other authorizers, and OpenShift's users and groups, are not read.",
  "Whoever could read a Secret, or Terraform's state, may have kept a copy.",
  "Custom resources are not examined, although a tool such as Argo CD or Flux deploys them with admin rights.",
  "Nodes, the code inside images and volumes, and the ConfigMaps and Secrets that a workload reads are not examined.",
  "A workload is compared only if its account leads to admin, or it is privileged, has hostPID or mounts a system path.",
  "Where a mutating webhook applies, a Pod may gain containers, variables and volumes, or another registry, unseen.",
];

/** One of the things that the cloud holds for a cluster. */
export interface Setting {
  readonly name: string;
  readonly value: string;
  /** Whether it is as declared, in words. */
  readonly verdict: string;
}

/** What `--json` prints. */
export interface AuditReport {
  readonly cluster: { readonly name: string; readonly host: string; readonly version: string };
  readonly auditedAt: string;
  /** Whether there is no finding, nothing is older than `since`, and no lockout is unfinished. */
  readonly passed: boolean;
  /** All that is unexplained, including what could not be checked and what looks like OVH's add-ons. */
  readonly findings: Finding[];
  /** The time that was asked about, if any. */
  readonly since?: string;
  /** The accounts, token Secrets and CA from before `since`. */
  readonly older: OldCredential[];
  /** With `since`, whether the cluster holds the journal of a lockout that has not finished. */
  readonly isLockoutUnfinished?: boolean;
  readonly settings: Setting[];
  readonly subjects: SubjectRights[];
  /** How many objects and settings have each status. */
  readonly counts: Record<Status, number>;
  readonly warnings: string[];
  readonly blindSpots: string[];
  readonly baseline: {
    readonly file: string;
    /** What this run wrote to it. */
    readonly newlyAccepted: Finding[];
    /** The command that accepts every finding which looks like an add-on. */
    readonly acceptAddOns?: string;
  };
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [[`== ${title}`, ...lines].join("\n")] : [];
}

export function findingLines(finding: Finding): string[] {
  const { problem, source, details, reason } = finding;
  const headline = {
    unknown: finding.looksLikeAddOn ? "is not accepted yet" : "is not declared",
    changed: `differs from ${source}`,
    missing: `of ${source} is missing`,
    unchecked: "could not be checked",
  };
  const lines = [...(reason ? [reason] : []), ...details.map((detail) => `- ${detail}`)];
  return [`${nameOf(finding)} ${headline[problem]}`, ...lines.map((line) => `  ${line}`)];
}

function withRemedy(finding: Finding): string[] {
  const { command, advice, acceptCommand } = finding;
  return [
    ...findingLines(finding),
    ...(command ? [`  $ ${command}`] : []),
    ...(advice ? [`  ${advice}`] : []),
    ...(acceptCommand ? [`  To accept it: ${acceptCommand}`] : []),
  ];
}

function problemSections({ findings, baseline, since, older }: AuditReport): string[] {
  const addOns = findings.filter(({ looksLikeAddOn }) => looksLikeAddOn);
  const unchecked = findings.filter(({ problem }) => problem === "unchecked");
  const others = findings.filter(({ problem, looksLikeAddOn }) => problem !== "unchecked" && !looksLikeAddOn);
  const aboutAddOns = [
    "Anyone can choose such a name. Compare these with a new cluster, and do not delete what is OVH's.",
    ...(baseline.acceptAddOns ? [`To accept them: ${baseline.acceptAddOns}`] : []),
  ];
  const ageOf = (item: OldCredential): string =>
    `${nameOf(item)} ${item.createdAt ? `is from ${item.createdAt}` : "could not be checked: its date is not known"}`;
  return [
    ...section("Unexplained", others.flatMap(withRemedy)),
    ...section("Could not be checked", unchecked.flatMap(withRemedy)),
    ...section(
      "Unverified: these look like OVH's add-ons",
      addOns.length > 0 ? [...addOns.flatMap(findingLines), ...aboutAddOns] : [],
    ),
    ...section(`Older than ${since}`, older.map(ageOf)),
  ];
}

/** Only what keeps the audit from passing, with what to do about it. */
export function renderProblems(report: AuditReport): string {
  return printable(problemSections(report).join("\n\n"));
}

function everyGrant(subject: SubjectRights): string[] {
  return [
    nameOf(subject),
    ...subject.grants.flatMap(({ binding, role, rights, leadsToAdmin, status, source }) => [
      `  ${placeOf(binding.namespace)}, can ${rights}`,
      ...(leadsToAdmin.length > 0 ? [`    ! leads to admin: ${leadsToAdmin.join(", ")}`] : []),
      `    ${source ? `${status} (${source})` : "UNEXPLAINED"}: ${nameOf(binding)}, to ${nameOf(role)}`,
    ]),
  ];
}

/** A line for each of the first subjects that hold more than Kubernetes gives them. */
function strongestGrants(subjects: SubjectRights[]): string[] {
  const granted = subjects.flatMap((subject) => {
    const grant = subject.grants.find(({ status }) => status !== "default");
    return grant ? [{ subject, grant }] : [];
  });
  const lines = granted
    .slice(0, SUBJECTS_SHOWN)
    .map(({ subject, grant: { binding, rights, leadsToAdmin, status } }) => {
      const words = rights.length > RIGHTS_SHOWN ? `${rights.slice(0, RIGHTS_SHOWN)}...` : rights;
      const marks = [
        status === "unexplained" ? "UNEXPLAINED" : status,
        ...(leadsToAdmin.length ? ["leads to admin"] : []),
      ];
      return `${nameOf(subject)}, ${placeOf(binding.namespace)}, can ${words} (${marks.join(", ")})`;
    });
  const rest = granted.length > lines.length ? `${granted.length - lines.length} more subjects, ` : "";
  return [...lines, `Add --verbose for ${rest}every grant, and Kubernetes' defaults.`];
}

function summaryOf({ counts, since, older, isLockoutUnfinished }: AuditReport): string {
  const { unexplained, declared, accepted } = counts;
  const ages = since ? ` ${older.length > 0 ? older.length : "Nothing is"} older than ${since}.` : "";
  return (
    `${unexplained > 0 ? `${unexplained} unexplained` : "Nothing is unexplained"}. ` +
    `Explained: ${declared} declared, ${counts.default} Kubernetes defaults, ${accepted} accepted in the baseline.${ages}` +
    (isLockoutUnfinished
      ? "\nA lockout has begun and is NOT finished, so old access may still work. Run it again."
      : "")
  );
}

export function renderReport(report: AuditReport, { verbose = false } = {}): string {
  const { cluster, auditedAt, settings, subjects, warnings, blindSpots } = report;
  const parts = [
    `Audit of ${cluster.name} (${cluster.host}, Kubernetes ${cluster.version}) at ${auditedAt}`,
    ...problemSections(report),
    ...section("Warnings", warnings),
    ...section(
      "Settings at OVH",
      settings.map(({ name, value, verdict }) => `${name}: ${value} (${verdict})`),
    ),
    ...section(
      "Who can do what, the most powerful first",
      verbose ? subjects.flatMap(everyGrant) : strongestGrants(subjects),
    ),
    ...section(
      "What this audit cannot see",
      blindSpots.map((spot) => `- ${spot}`),
    ),
    summaryOf(report),
  ];
  return printable(parts.join("\n\n"));
}
