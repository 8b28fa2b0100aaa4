import { judgeAge } from "../../../lib/provider/resources/rotation/age";
import { caAgeMs } from "../../../lib/rules/schedule";

const DAY_MS = 86_400_000;
const NOW = 1000 * DAY_MS;
const daysAgo = (days: number) => new Date(NOW - days * DAY_MS);

// Each number is so many days ago. `rotated` is when a rotation of ours made this CA.
test.each([
  ["an old CA", { issued: 91, created: 500 }, 91, "due"],
  ["a young CA", { issued: 89, created: 500 }, 89, "young"],
  ["a CA that is dated before its cluster", { issued: 400, created: 10 }, 10, "young"],
  ["a CA that is dated in the future", { issued: -1, created: 10 }, 0, "young"],
  ["a CA that is dated a little before our rotation", { issued: 91, created: 500, rotated: 89 }, 91, "due"],
  ["a CA that was too old as soon as we rotated", { issued: 366, created: 500, rotated: 1 }, 366, "young"],
  ["that CA, a full period later", { issued: 456, created: 500, rotated: 91 }, 456, "due"],
])("the age of %s, and what rotateAfter of 90d makes of it", async (_name, dates: any, days, age) => {
  const kubeconfig = { caIssuedAt: daysAgo(dates.issued), caFingerprint: "ca" };
  const summary = { status: "READY", createdAt: daysAgo(dates.created).toISOString() };
  expect(caAgeMs(kubeconfig, summary, NOW)).toBe(days * DAY_MS);

  const cluster = {
    summary: { get: async () => summary },
    kubeconfig: { get: async () => kubeconfig },
    api: { now: async () => NOW },
    memory: {},
  };
  const notes = { refreshedAt: NOW, ...(dates.rotated && { rotatedTo: "ca", rotatedAt: +daysAgo(dates.rotated) }) };
  const config = { service_name: "p", kube_id: "k", rotate_after: "90d", window: null, declared_at: null };
  expect(await judgeAge(config, { session: { cluster: () => cluster }, notes } as any)).toEqual({ age });
});
