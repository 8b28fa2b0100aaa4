import type * as Luxon from "luxon";
import { list, optional, required, StateOf, string } from "../../../plugin/schema";
import { durationMs } from "../../../rules/duration";
import * as rules from "../../../rules/schedule";

export const windowAttributes = {
  days: optional(list(string), "The days on which it opens, from `mon` to `sun`. Default: every day.", {
    check: rules.windowDaysProblem,
  }),
  start: required(string, "When it opens, such as `02:00`.", { check: rules.windowStartProblem }),
  duration: required(string, "How long it stays open, such as `4h`.", { check: rules.windowDurationProblem }),
  time_zone: optional(string, "An IANA time zone. Default: `UTC`.", { check: rules.timeZoneProblem }),
};

export type Window = StateOf<typeof windowAttributes>;

/**
 * When the window next opens, in words, or undefined if it is open at `now`. It lasts its duration whatever the clocks
 * do meanwhile, and a start that daylight saving time skips moves on by the hour skipped.
 */
export function nextOpening(window: Window, now: number): string | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few runs need it, and all would pay to load it
  const luxon = require("luxon") as typeof Luxon;
  const [hour, minute] = window.start.split(":").map(Number);
  const zone = window.time_zone ?? "UTC";
  const today = luxon.DateTime.fromMillis(now, { zone, locale: "en-GB" }).set({ hour: 12 });
  const starts = Array.from({ length: 16 }, (_, index) => today.plus({ days: index - 8 }))
    .filter(({ weekday }) => window.days?.includes(rules.WEEKDAYS[weekday - 1]) ?? true)
    .map((day) => firstOf(day.set({ hour, minute, second: 0, millisecond: 0 })));
  const [start] = starts.filter((each) => now < each.toMillis() + durationMs(window.duration));
  return start.toMillis() <= now ? undefined : `${start.toFormat("cccc yyyy-MM-dd 'at' HH:mm")} (${zone})`;
}

/** When the clocks go back, an hour comes twice. */
function firstOf(time: Luxon.DateTime): Luxon.DateTime {
  return time.getPossibleOffsets().sort((a, b) => a.toMillis() - b.toMillis())[0];
}
