import { Cluster, ClusterCreation } from "../../ovh/model";
import { sendOnce } from "../../ovh/operations/sending";
import { Deadline } from "../../ovh/wait";
import { LiveProject } from "../live-project";
import { nameTaken } from "../name-reuse";
import { Session } from "../session";

interface NameAndRegion {
  readonly name?: string | null;
  readonly region: string;
}

interface NewCluster extends NameAndRegion {
  /** The cluster that it replaces, where the plan shows that. */
  readonly predecessorId?: string;
  readonly address?: unknown;
}

async function clustersNamed(project: LiveProject, ids: string[], { name, region }: NameAndRegion): Promise<Cluster[]> {
  return (await project.summaries(ids)).filter(
    (cluster) => cluster.region === region && cluster.status !== "DELETING" && (!name || cluster.name === name),
  );
}

/** An old cluster may read INSTALLING too, after a change of OIDC. */
function isBeingCreated({ status, createdAt, updatedAt }: Cluster): boolean {
  return status === "INSTALLING" && Date.parse(updatedAt) - Date.parse(createdAt) < 3_600_000;
}

/** State may know nothing of a cluster, as after a run that was killed. Never pay for a second one unasked. */
export async function refuseDuplicate(session: Session, serviceName: string, wanted: NewCluster): Promise<void> {
  const project = session.project(serviceName);
  for (const existing of await clustersNamed(project, await project.earlierIds.get(), wanted)) {
    const isInState = session.memory.trackedIds.has(existing.id);
    if (existing.id === wanted.predecessorId || (!wanted.name && (isInState || !isBeingCreated(existing)))) continue;
    const refusal = nameTaken(
      "This cluster may exist already",
      {
        importId: `${serviceName}/${existing.id}`,
        description: `Project ${serviceName} has a cluster named ${JSON.stringify(existing.name)} in ${existing.region}`,
      },
      wanted.address,
      "choose another name, or set allow_duplicate_name (allowDuplicateName on the construct)",
    );
    if (!isInState || wanted.predecessorId) throw refusal;
    session.memory.nameReuse.planCreation(existing.id, refusal);
  }
}

/** Gives the new cluster as soon as OVH has accepted it, long before it is ready. */
export function createCluster(
  session: Session,
  serviceName: string,
  creation: ClusterCreation,
  deadline: Deadline,
): Promise<Cluster> {
  const project = session.project(serviceName);
  return project.creationLock(`${creation.region}/${creation.name}`).runExclusive(async () => {
    const earlierIds = new Set(await project.earlierIds.get());
    const created = await sendOnce(deadline, session, {
      description: `the new cluster in ${creation.region}`,
      send: () => project.api.createCluster(creation),
      async findEffect() {
        const newIds = (await project.api.listClusterIds()).filter((id) => !earlierIds.has(id));
        for (const id of newIds) project.cluster(id).summary.forget();
        return (await clustersNamed(project, newIds, creation)).find(({ id }) => !session.memory.trackedIds.has(id));
      },
    });
    session.memory.trackedIds.add(created.id);
    const cluster = project.cluster(created.id);
    cluster.memory.created = cluster.memory.restarted = true;
    return created;
  });
}
