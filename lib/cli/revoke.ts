import { Command } from "commander";
import { printable } from "../audit/text";
import { type RevocationSummary, revoke } from "../operations/revoke";
import { addChangeOptions, type ChangeFlags, type Presentation, runChange } from "./change/command";
import { stacksAfter } from "./reset-summary";
import { changeLines, sections } from "./text";

const EXAMPLES = `
  kubecreds revoke ci                             Replace the account of the construct named ci.
  kubecreds revoke prod/team/deploy -y --report proof.json`;

export function revokeCommand(): Command {
  const command = new Command("revoke")
    .description("replace one service account, with no downtime, and prove that its old token is refused")
    .argument("<which>", "the id or path of a ClusterAccess, or of another construct that has a token");
  return addChangeOptions(command, EXAMPLES).action((target: string, flags: ChangeFlags) => {
    const presentation: Presentation<RevocationSummary> = {
      command: "revoke",
      noun: "revocation",
      summarize: ([summary]) => (flags.showPlan ? summary.plan.text : "") + printable(summarize(summary, flags)),
      question: () => ({ text: "Revoke it?", answer: "yes" }),
      achieved: (result) => `The account of ${result.target} is replaced`,
    };
    return runChange(flags, presentation, (terminal) => revoke({ ...flags, ...terminal, target }));
  });
}

function summarize(summary: RevocationSummary, flags: ChangeFlags): string {
  const { target, serviceAccount, updated, leftOut, otherStacks, unrelatedChanges, actions } = summary;
  return sections(`Revocation of ${target}`, [
    ["Loses access", [`Every token of the service account ${serviceAccount}, and the pods that run as it.`]],
    [
      "Comes back",
      ["The account, with the same rights and a new token.", ...updated.map((user) => `${user} gets it.`)],
    ],
    ["Left out", leftOut.map((user) => `${user}, since other changes are pending there.`)],
    ["Stacks after", stacksAfter(otherStacks, flags)],
    ["Also applied", changeLines([...unrelatedChanges, ...actions])],
  ]);
}
