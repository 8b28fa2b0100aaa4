import { type Behaviour, behaviourSwitches } from "../../lib/emulator";

/** What the provider relies on outright, having no other way to work. */
const FIXED = {
  kubeconfigResetChangesCa: [true],
  kubeconfigResetRevokesOldKey: [true],
  kubeconfigResetKeepsAddressAndPools: [true],
  caChangesOnlyInResets: [true],
  fullResetRenewsKubeSystem: [true],
  everyAccountCanBeReplaced: [true],
  podsComeBackAfterLockout: [true],
  restartEndsWatches: [true],
} as const;

const ASSUMPTIONS = { ...behaviourSwitches, ...FIXED };
export type Assumption = keyof typeof ASSUMPTIONS;
export type Value = string | number | boolean;

const OUT_OF_REACH: Partial<Record<keyof Behaviour, string>> = {
  oauthClientAuthentication: "the client always sends HTTP Basic",
  timestampToleranceSeconds: "the client always signs with OVH's clock",
  retryAfterHeader: "it would take flooding the API",
  voidReply: "the client reads both forms alike",
  logSubscriptionsAfterFullReset: "it needs a Logs Data Platform stream",
  logSubscriptionListed: "it needs a Logs Data Platform stream",
  oldestVersion: "it is a matter of the date",
  standardResetWithoutNetwork: "it needs the standard plan and a private network",
};

export interface Finding {
  readonly name: Assumption;
  readonly assumed: Value;
  readonly observed: Value | null;
  /** `differs` is another value that the emulator can play, and `unforeseen` is one that it cannot. */
  readonly verdict: "holds" | "differs" | "unforeseen" | "not shown";
  readonly reason?: string;
}

/** What a run has seen so far. */
export class Findings {
  private readonly observed = new Map<Assumption, Value>();

  /** An undefined value is one that the run had no chance to see. */
  note(name: Assumption, value: Value | undefined): void {
    if (value !== undefined) this.observed.set(name, value);
  }

  list(): Finding[] {
    return (Object.keys(ASSUMPTIONS) as Assumption[]).map((name) => {
      const values: readonly Value[] = ASSUMPTIONS[name];
      const [assumed, observed = null] = [values[0], this.observed.get(name)];
      if (observed === null) {
        const reason = OUT_OF_REACH[name as keyof Behaviour] ?? "this run did not get to see it";
        return { name, assumed, observed, verdict: "not shown", reason };
      }
      const verdict = observed === assumed ? "holds" : values.includes(observed) ? "differs" : "unforeseen";
      return { name, assumed, observed, verdict };
    });
  }
}

export function formatFindings(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ name }) => name.length));
  const line = ({ name, assumed, observed, verdict, reason }: Finding): string => {
    const detail = reason ?? (verdict === "holds" ? observed : `${observed}, where ${assumed} is assumed`);
    return `${verdict.padEnd("unforeseen".length)}  ${name.padEnd(width)}  ${detail}`;
  };
  return findings.map(line).join("\n");
}
