import { Check, each, matching, oneOf } from "./checks";
import { durationMs, durationProblem } from "./duration";

const DAY_MS = 86_400_000;

/** In the order of ISO 8601, which numbers them from 1. */
export const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export const windowDaysProblem: Check<readonly string[]> = (days) =>
  days.length === 0 ? "is empty: name a day, or leave it out for every day" : each(oneOf(...WEEKDAYS))(days);

export const windowStartProblem = matching(/^([01]\d|2[0-3]):[0-5]\d$/, 'give a time of day such as "02:00"');

export const windowDurationProblem: Check<string> = (text) =>
  durationProblem(text) ?? (durationMs(text) > 7 * DAY_MS ? `is "${text}": give at most "7d"` : undefined);

export const timeZoneProblem: Check<string> = (timeZone) => {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return undefined;
  } catch {
    return `is ${JSON.stringify(timeZone)}: give an IANA time zone, such as "Europe/Paris"`;
  }
};

/** People write "6m" for six months. */
export function rotateAfterWarning(text: string): string | undefined {
  if (!(durationMs(text) < DAY_MS)) return undefined;
  const months = /^(\d+)m$/.exec(text)?.[1];
  const hint = months ? ` "m" means minutes: for ${months} months, write "${Number(months) * 30}d".` : "";
  return `is "${text}", which is less than a day, so nearly every deploy will rotate the cluster.${hint}`;
}

/**
 * A CA's age at `now`, which must be by OVH's clock, since that dates the CA. It counts from the start of the CA's
 * validity. That date may be set back, so a CA never counts as older than its cluster.
 */
export function caAgeMs(
  { caIssuedAt }: { caIssuedAt: Date },
  { createdAt }: { createdAt: string },
  now: number,
): number {
  return Math.max(0, now - Math.max(caIssuedAt.getTime(), Date.parse(createdAt)));
}
