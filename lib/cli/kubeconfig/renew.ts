import { existsSync } from "node:fs";
import { type KubeContext, textOf } from "../../kube/kubeconfig";
import { messageOf } from "../../ovh/errors";
import { adminContext } from "../../ovh/kubeconfig";
import { openProject } from "../ovh-project";
import { readAccessKubeconfig } from "./access";
import { fetchAdminKubeconfig } from "./admin";
import { type Cached, readSource, REMEMBERED_VARIABLES, type Source } from "./login";
import { saveCredential } from "./save-login";

/** Long enough for another kubectl that is reading the same state, and too short for a deploy. */
const LOCK_WAIT_MS = 10_000;

/** Fetches a login's credential and CA again, from where they first came. */
export async function renew(login: string): Promise<Cached> {
  const source = readSource(login);
  const context = await fetchFrom(source).catch((cause: unknown) => {
    throw new Error(`kubecreds needs a new credential for ${source.host}, and cannot get one. ${messageOf(cause)}`, {
      cause,
    });
  });
  const host = textOf(context.cluster.server);
  if (host !== source.host) {
    throw new Error(
      `The cluster has moved from ${source.host} to ${host}. ` +
        'Run "kubecreds kubeconfig --merge --exec" for it again, with this context\'s name in --context.',
    );
  }
  return saveCredential(login, context);
}

async function fetchFrom(source: Source): Promise<KubeContext> {
  if (!existsSync(source.folder)) {
    throw new Error(`${source.folder} is gone. Run "kubecreds kubeconfig --merge --exec" for this cluster again.`);
  }
  process.chdir(source.folder);
  for (const name of REMEMBERED_VARIABLES) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, source.env);
  if ("kubeId" in source)
    return adminContext(await fetchAdminKubeconfig(openProject(source.ovh).cluster(source.kubeId), 0));
  // A synthesis could rewrite the stacks under a deploy that is running.
  const choice = { ...source.choice, skipSynth: existsSync(source.stackDirectory) };
  const { context, warning } = await readAccessKubeconfig(choice, LOCK_WAIT_MS);
  if (warning) console.error(`warning: ${warning}`);
  return context;
}
