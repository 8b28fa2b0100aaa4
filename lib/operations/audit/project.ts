import { KubeApiError, KubeClient } from "../../kube/client";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { type Project, withProject } from "../project";
import { type Access, throughConnection, throughFile } from "./credentials";
import { declarationsFor } from "./declarations";
import type { Gathered, Options } from "./gathered";
import { listCluster } from "./listing";
import { readSettings } from "./settings";
import { findTarget, spelledAlike, type Target } from "./target";

/** Reads one of the project's clusters, and what the project declares in it. */
export function gatherInProject(wanted: string | undefined, options: Options): Promise<Gathered> {
  return withProject(options, async (project) => {
    const target = await findTarget(project, wanted, options.stack);
    const { api, path } = target;
    const admin = api && parseAdminKubeconfig(await api.fetchKubeconfig());
    const { client, kubectlFlags } = options.kubeconfig
      ? givenAccess(project, admin?.host ?? target.host, path, options.kubeconfig, options.context)
      : admin
        ? { client: new KubeClient(admin, admin, { keepAlive: true, signal: project.signal }), kubectlFlags: [] }
        : await connectionAccess(project, target);

    const listing = await listCluster(client);
    const { declared, warnings } = await declarationsFor(project, target, listing);
    const resources = project.stacks.flatMap((stack) =>
      target.stateOf(stack).instances.map((instance) => ({ ...instance, stack: stack.name })),
    );
    const settings = api && admin && (await readSettings(api, admin, resources));
    return {
      name: path,
      host: client.server.host,
      version: listing.version,
      objects: [...listing.objects, ...(settings?.objects ?? [])],
      declared: [...declared, ...(settings?.declared ?? [])],
      reach: { kubectlFlags, ovh: api && { serviceName: api.serviceName, kubeId: api.kubeId } },
      warnings,
      describeSettings: settings?.describe,
    };
  });
}

function givenAccess(project: Project, host: string | undefined, path: string, file: string, context?: string): Access {
  const access = throughFile(file, context, project.signal);
  const given = access.client.server.host;
  if (!host || spelledAlike(given) === spelledAlike(host)) return access;
  throw new Error(`${file} leads to ${given}, but ${path} is at ${host}. Choose another --context, or another file.`);
}

async function connectionAccess(project: Project, { connections, path }: Target): Promise<Access> {
  try {
    const access = await throughConnection(project, [...connections.values()][0]);
    await access.client.get("/apis");
    return access;
  } catch (cause) {
    project.signal.throwIfAborted();
    // A token in state is often as old as the last deploy.
    const why = cause instanceof KubeApiError && cause.status === 401 ? "may have expired" : "do not work here";
    const hint = `The credentials of ${path} ${why}. Give others: kubecreds audit ${path} --kubeconfig FILE`;
    throw new Error(`${(cause as Error).message}\n${hint}`, { cause });
  }
}
