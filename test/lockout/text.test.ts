import { summarizeLockout } from "../../lib/cli/lockout-text";

test("the summary of a large cluster fits one screen, and passes on the audit's warnings", () => {
  const names = Array.from({ length: 500 }, (_, index) => `item-${index}`);
  const cluster = {
    target: "prod",
    cluster: { id: "1" },
    rotation: "due" as const,
    startedAt: "2026-03-01T09:00:00Z",
    nodes: 3,
    accounts: 1_000,
    podsToRestart: 2_000,
    blockingBudgets: names,
    podsLeftAlone: names.map((name) => ({ namespace: "app", name, reason: "it has no controller" })),
    declaredTokens: ["prod/ci"],
    tokenSecrets: ["app/jenkins"],
    otherSecrets: names,
    auditWarnings: ["The baseline does not yet cover webhooks."],
  };
  const text = summarizeLockout({ clusters: [cluster], stacks: ["prod"], unrelated: [] });
  expect(text).toMatch(/Audit +The baseline does not yet cover webhooks\./);
  expect(text).toContain("would leave the lockout unfinished: item-0, ");
  expect(text).toContain("needs the new one: prod/ci, Secret app/jenkins.");
  expect(text.split("\n").length).toBeLessThanOrEqual(24);
  expect(text.length).toBeLessThanOrEqual(24 * 80);
});
