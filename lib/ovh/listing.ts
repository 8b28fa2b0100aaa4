import { Semaphore } from "async-mutex";
import { mayBeUnknownProject, messageOf } from "./errors";
import type { ProjectApi } from "./project";

const CALLS_AT_ONCE = 16;

export async function clusterIdsOf(project: ProjectApi): Promise<string[]> {
  try {
    return await project.listClusterIds();
  } catch (error) {
    if (!mayBeUnknownProject(error)) throw error;
    const hint = `Project ${project.serviceName} was not found. Check its id, and the endpoint.`;
    throw new Error(`${hint} ${messageOf(error)}`, { cause: error });
  }
}

/** Reads several clusters at a time, and leaves out those for which `read` finds nothing. */
export async function readEach<Id, T>(ids: Id[], read: (id: Id) => Promise<T | undefined>): Promise<T[]> {
  const semaphore = new Semaphore(CALLS_AT_ONCE);
  const results = await Promise.all(ids.map((id) => semaphore.runExclusive(() => read(id))));
  return results.filter((result) => result !== undefined);
}
