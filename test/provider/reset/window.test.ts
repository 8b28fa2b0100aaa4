import { KubeconfigReset } from "../../../lib";
import { nextOpening } from "../../../lib/provider/resources/rotation/window";
import { refusal, stackWithCluster, warningsOf } from "../../support/synthesis";

const paris = { days: ["sat"], start: "02:00", duration: "4h", time_zone: "Europe/Paris" };
const sunday = { ...paris, days: ["sun"], start: "02:30", duration: "1h" };
const OPEN = undefined;

// In 2027, Paris skips 02:00 to 03:00 on 28 March, and has that hour twice on 31 October.
test.each([
  ["just before it opens", paris, "2027-01-02T00:59:59Z", "Saturday 2027-01-02 at 02:00 (Europe/Paris)"],
  ["as it opens", paris, "2027-01-02T01:00:00Z", OPEN],
  ["as it closes", paris, "2027-01-02T05:00:00Z", "Saturday 2027-01-09 at 02:00 (Europe/Paris)"],
  ["an hour earlier by UTC in summer", paris, "2027-04-03T00:00:00Z", OPEN],
  ["past midnight", { ...paris, start: "23:00" }, "2027-01-03T01:00:00Z", OPEN],
  ["on the last day of a week-long one", { ...paris, duration: "7d" }, "2027-01-09T00:30:00Z", OPEN],
  [
    "daily, in UTC",
    { ...paris, days: null, time_zone: null },
    "2027-01-04T07:00:00Z",
    "Tuesday 2027-01-05 at 02:00 (UTC)",
  ],
  ["before a start that is skipped", sunday, "2027-03-28T01:00:00Z", "Sunday 2027-03-28 at 03:30 (Europe/Paris)"],
  ["after a start that is skipped", sunday, "2027-03-28T02:29:00Z", OPEN],
  ["at the first of two starts", sunday, "2027-10-31T00:30:00Z", OPEN],
  ["at the second of two starts", sunday, "2027-10-31T01:30:00Z", "Sunday 2027-11-07 at 02:30 (Europe/Paris)"],
])("the window, %s", (_name, window, now, opening) => {
  expect(nextOpening(window, Date.parse(now))).toBe(opening);
});

const window = { start: "02:00", duration: "4h" };
const declare = (props: object) => {
  const { stack, cluster } = stackWithCluster();
  return new KubeconfigReset(stack, "rotate", { cluster, rotateAfter: "90d", ...props });
};

test.each([
  [{ window, rotateAfter: undefined }, "window holds back only rotateAfter"],
  [{ window: { ...window, days: ["saturday"] } }, 'days has an item that is "saturday": use mon, or tue'],
  [{ window: { ...window, days: [] } }, "days is empty"],
  [{ window: { ...window, start: "2am" } }, 'start is "2am": give a time of day'],
  [{ window: { ...window, duration: "8d" } }, 'duration is "8d": give at most "7d"'],
  [{ window: { start: "02:00" } }, "duration is missing"],
  [{ window: { ...window, timeZone: "Paris" } }, 'timeZone is "Paris": give an IANA time zone'],
])("synth refuses %j", (props, message) => {
  expect(refusal(() => declare(props))).toContain(`main/rotate: ${message}`);
});

test("synth warns of minutes that were meant as months", () => {
  expect(warningsOf(declare({ rotateAfter: "6m" }))).toEqual([expect.stringContaining('for 6 months, write "180d"')]);
  expect(warningsOf(declare({ rotateAfter: "1d" }))).toEqual([]);
});
