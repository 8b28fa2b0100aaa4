import { Cluster, ClusterCreation } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import { LiveProject } from "../live-project";
import { Refusal } from "../../plugin/diagnostics";
import { Session } from "../session";
import { sendOnce } from "./sending";

interface Likeness {
  readonly name?: string | null;
  readonly region: string;
}

async function untrackedLookalikes(
  session: Session,
  project: LiveProject,
  ids: string[],
  { name, region }: Likeness,
): Promise<Cluster[]> {
  const clusters = await project.summaries(ids.filter((id) => !session.trackedIds.has(id)));
  return clusters.filter(
    (cluster) =>
      !session.trackedIds.has(cluster.id) &&
      cluster.region === region &&
      cluster.status !== "DELETING" &&
      (!name || cluster.name === name),
  );
}

/** A run that was killed leaves a cluster that state knows nothing of. Never pay for a second one unasked. */
export async function refuseDuplicate(session: Session, serviceName: string, wanted: Likeness): Promise<void> {
  const project = session.project(serviceName);
  const lookalikes = await untrackedLookalikes(session, project, await project.earlierIds.get(), wanted);
  const twin = lookalikes.find(({ status }) => wanted.name || status === "INSTALLING");
  if (!twin) return;
  throw new Refusal(
    "This cluster may exist already",
    `Project ${serviceName} has a cluster named ${JSON.stringify(twin.name)} in ${twin.region} that this resource ` +
      `does not manage. If an interrupted run left it, import it with the id "${serviceName}/${twin.id}". ` +
      "Otherwise choose another name, or set allow_duplicate_name (allowDuplicateName on the construct).",
    ["name"],
  );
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
        return (await untrackedLookalikes(session, project, newIds, creation))[0];
      },
    });
    session.trackedIds.add(created.id);
    const cluster = project.cluster(created.id);
    cluster.createdInThisRun = cluster.restartedInThisRun = true;
    return created;
  });
}
