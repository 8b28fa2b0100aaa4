import { Command } from "commander";
import { shellWord } from "../rules/shell";
import type { AccountEntry } from "../core/inventory-format";
import type { ApiServer } from "../kube/client";
import { throughConnection } from "../operations/audit/credentials";
import { approve, demandTerminal, NOTHING_CHANGED } from "./deploy/approval";
import { catchUp, targeting } from "./deploy/catch-up";
import { unrelatedChanges } from "./deploy/consequences";
import { touchesCluster } from "./deploy/effect";
import { changedOutputs, followUp, usedBy } from "./deploy/followers";
import { addChangeOptions, type ChangeOptions } from "./deploy/options";
import { consumersOf, placeOf } from "./deploy/tokens";
import { type Project, withProject } from "../operations/project";
import { accessOf, accountsOf, connectionsOf, type Listed } from "../operations/project/catalogue";
import { choose } from "../operations/project/choose";
import { changesOf, listChanges, type ResourceChange, verbOf } from "../operations/project/plan";
import type { Stack } from "../operations/project/stacks";
import type { State } from "../operations/project/state";
import type { SavedPlan } from "../operations/project/terraform";
import { closingLine, describeProof, type Outcome, shortfallOf } from "./proof/outcome";
import { type ReportEntry, reporting } from "./proof/report";
import { Examiner } from "../operations/proof/verdicts";
import { sections } from "./text";

const EXAMPLES = `
  kubecreds revoke ci                             Replace the account of the construct named ci.
  kubecreds revoke prod/team/deploy -y --report proof.json`;

type Account = Listed<AccountEntry>;

interface Revocation {
  readonly plan: SavedPlan;
  readonly unrelated: ResourceChange[];
  /** What is given the new token. */
  readonly served: string[];
  /** What keeps the dead token, because the new one cannot reach it without other changes. */
  readonly left: string[];
}

export function revokeCommand(): Command {
  const command = new Command("revoke")
    .description("replace one service account, with no downtime, and prove that its old token is refused")
    .argument("<which>", "the id or path of a ClusterAccess, or of another construct that has a token");
  return addChangeOptions(command, EXAMPLES).action(async (wanted: string, options: ChangeOptions) => {
    demandTerminal("revocation", options);
    await reporting("revoke", options.report, (entries) =>
      withProject(options, (project) =>
        revoke(project, chooseAccount(project.stacks, wanted, options.stack), options, entries),
      ),
    );
  });
}

export function chooseAccount(stacks: Stack[], wanted: string, stack?: string): Account {
  const accounts = accountsOf(stacks).map((account) => ({ ...account, names: [...account.names, account.address] }));
  const people = accessOf(stacks)
    .filter(({ account }) => !account)
    .map((access) => ({ ...access, detail: "(OIDC)" }));
  const chosen = choose([...accounts, ...people], { noun: "access", plural: "accesses", wanted, stack });
  if ("address" in chosen) return chosen;
  throw new Error(
    `${chosen.path} gives access through OIDC, so it has no token to revoke. Remove the person from its \`oidc.users\`, ` +
      `or the group from \`oidc.groups\`, or remove the construct, and run "npx cdktf deploy ${chosen.stack.name}". ` +
      `To keep a group, take the person out of it at the issuer; their current ID token works until it expires. ${NOTHING_CHANGED}`,
  );
}

async function revoke(
  project: Project,
  account: Account,
  options: ChangeOptions,
  entries: ReportEntry[],
): Promise<void> {
  const { stack, path } = account;
  const terraform = project.terraform(stack);
  entries[0] = { target: path, result: "failed" };
  const state = await terraform.state();
  const [token, place] = [state.tokenOf(account), placeOf(account, state)];
  if (!place) throw new Error(`${path} is not deployed, so it has no token to revoke. ${NOTHING_CHANGED}`);
  const byHand = `"kubectl delete serviceaccount --namespace ${shellWord(place.namespace)} ${shellWord(place.name)}"`;

  console.error(`Planning ${account.address} in stack ${stack.name}...`);
  const revocation = await planRevocation(project, account, options).catch((cause: Error) => {
    throw new Error(
      `${cause.message}\nTo end the token at once, run ${byHand}; the next deploy issues another. ${NOTHING_CHANGED}`,
      { cause },
    );
  });
  const { plan, left } = revocation;
  if (options.showPlan) console.log(plan.text);
  console.log(summarize(project, account, `${place.namespace}/${place.name}`, revocation));
  if (options.dryRun) {
    entries[0] = { target: path, result: "planned" };
    return console.log(`This was a dry run. ${NOTHING_CHANGED}`);
  }
  await approve("Revoke it?", "yes", options, project.signal);

  const startedAt = new Date().toISOString();
  if (!(await terraform.apply(plan)).succeeded) {
    throw new Error(
      `The apply did not finish, so the token of ${path} may still work. Run ${byHand} to be sure that it does not, ` +
        `and then "npx cdktf deploy ${stack.name}" for a new one.`,
    );
  }
  const deploy = (other: Stack, past: string[]): ReturnType<typeof catchUp> =>
    catchUp(project.terraform(other), { causes: { past } }, options, project.signal);
  const others = await followUp(project, { stack, plans: [plan] }, [], options.allStacks ? deploy : undefined);
  const own =
    left.length > 0 ? [{ stack: stack.name, reason: `these still hold the old token: ${left.join(", ")}` }] : [];

  const examiner = await Examiner.open(async () => {
    const now = await terraform.state();
    return { server: await serverOf(project, account, now), current: { token: now.tokenOf(account) } };
  }, project.signal);
  const secret = token ? { token } : "state held no token";
  // No stack is named, since no deploy would end this token if the apply has not.
  const credentials = await examiner.examine([{ name: path, kind: "token", secret }], () => true);
  const outcome: Outcome = { credentials, stacksToDeploy: [...own, ...others] };
  const done = `The account of ${path} is replaced`;
  const shortfall = shortfallOf(outcome, done);
  entries[0] = {
    target: path,
    result: shortfall ? "incomplete" : "done",
    startedAt,
    finishedAt: new Date().toISOString(),
    ...outcome,
  };
  console.log(`\n${describeProof(outcome)}\n`);
  if (shortfall) throw shortfall;
  console.log(closingLine(outcome, done));
}

/** Plans the account alone, and then with what is given its token, unless that brings in something else. */
async function planRevocation(project: Project, account: Account, options: ChangeOptions): Promise<Revocation> {
  const { stack, address, resources } = account;
  const attempt = async (served: string[]): Promise<Omit<Revocation, "left">> => {
    const plan = await project.terraform(stack).plan([`-replace=${address}`, ...targeting([...resources, ...served])]);
    const reset = changesOf(plan).find(touchesCluster);
    if (reset)
      throw new Error(
        `The plan would also reset the cluster, through ${reset.address}. Deploy first if you mean that.`,
      );
    const unrelated = unrelatedChanges(plan, stack, { requested: [address], planned: resources });
    if (unrelated.length === 0 || options.includeOtherChanges) return { plan, unrelated, served };
    throw new Error(
      `The account depends on changes that are unrelated to its revocation:${listChanges(unrelated)}\n` +
        "Undo or deploy them first, or give --include-other-changes.",
    );
  };
  const alone = await attempt([]);
  const consumers = consumersOf(alone.plan, stack, [account]);
  const whole = consumers.length > 0 ? await attempt(consumers).catch(() => undefined) : alone;
  project.signal.throwIfAborted();
  return whole ? { ...whole, left: [] } : { ...alone, left: consumers };
}

function summarize(
  project: Project,
  { path, stack }: Account,
  place: string,
  { plan, unrelated, served, left }: Revocation,
): string {
  const outputs = changedOutputs(stack, [plan]);
  const followers = project.stacks.filter((other) => usedBy(other, outputs).length > 0).map(({ name }) => name);
  return sections(`Revocation of ${path}`, [
    ["Loses access", [`Every token of the service account ${place}, and the pods that run as it.`]],
    ["Comes back", ["The account, with the same rights and a new token.", ...served.map((user) => `${user} gets it.`)]],
    ["Left out", left.map((user) => `${user}, which has other changes pending.`)],
    ["Stacks after", [followers.length > 0 && followers.join(", ")]],
    ["Also applied", unrelated.map((change) => `${verbOf(change)} ${change.address}`)],
  ]);
}

async function serverOf(project: Project, account: Account, state: State): Promise<ApiServer> {
  const [connection] = connectionsOf([account.stack]).filter(({ path }) => path === account.connection);
  const stored = connection.address && state.find(connection.address)?.attributes;
  if (stored) return { host: String(stored.host), clusterCaCertificate: String(stored.cluster_ca_certificate) };
  const { host, clusterCaCertificate } = connection;
  // The provider's settings know of a proxy too, but cannot be read if one of them is ephemeral.
  return throughConnection(project, connection).then(
    ({ client }) => client.server,
    () => project.terraform(account.stack).evaluate({ host, clusterCaCertificate }),
  );
}
