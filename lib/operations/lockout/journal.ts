import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import type { KubeClient } from "../../kube/client";
import { collectionPath, find, JOURNAL_SECRET, keyOf, type LiveObject, objectPath, retrying, unless } from "./objects";
import { pathOf, type SavedObject } from "./saved-object";

const SECRET_PATH = objectPath("secrets", JOURNAL_SECRET);
/** A later lockout may be for someone else, who had access after this one's rotation. */
const RESUMABLE_FOR_MS = 24 * 3_600_000;
const MAX_COPY_BYTES = 64 * 2 ** 20;

const objectName = z.object({ namespace: z.string(), name: z.string() });
const managedFields = z.array(z.looseObject({})).optional();
const savedObject = z.object({
  resource: z.enum(["serviceaccounts", "secrets"]),
  oldUid: z.string(),
  definition: z.looseObject({ metadata: objectName.loose() }),
  managedFields,
  dependents: z.array(
    z.object({
      path: z.string().startsWith("/api"),
      reference: z.looseObject({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() }),
    }),
  ),
  listingAccount: z.object({ managedFields }).optional(),
});

const verdict = z.enum(["refused", "accepted", "not checked"]);
const credentialVerdict = z.object({
  name: z.string(),
  kind: z.enum(["certificate", "token"]),
  stack: z.string().optional(),
  issuedUnder: z.string().optional(),
  verdict,
  reason: z.string().optional(),
  checkedAt: z.string(),
});

/** What the cluster holds too. A former admin can forge it, so nothing in it may let a lockout skip a revocation. */
const sharedPart = z.object({
  format: z.literal(1),
  id: z.string(),
  startedAt: z.string(),
  /** What may have been deleted, and is not yet known to be back. */
  saved: z.array(savedObject),
  /** The token Secrets that were deleted for a new token, by `namespace/name`, each with its old token's digest. */
  tokenDigests: z.record(z.string(), z.string()),
  /** The Secrets that state held for declared tokens at the last check, by `namespace/name`. */
  declaredSecrets: z.array(z.string()),
  /** The digest of each stack that passed the check, and has not been deployed since. */
  checkedStacks: z.record(z.string(), z.string()),
});

const progressPart = z.object({
  /** The UID of `kube-system`. A wipe changes it, and so does another cluster at the same address. */
  contentsId: z.string(),
  caBefore: z.string().optional(),
  rotationRequestedAt: z.string().optional(),
  signingKey: z.enum(["kept", "renewed", "not checked"]).optional(),
  /** By `namespace/name`. */
  accounts: z.record(
    z.string(),
    z.object({
      oldUid: z.string(),
      verdict: verdict.optional(),
      reason: z.string().optional(),
    }),
  ),
  /** The answers to the old credentials. Only the run that held those could ask for them. */
  certificate: credentialVerdict.optional(),
  declaredTokens: z.array(credentialVerdict),
  connectionsEnded: z.boolean().optional(),
  /** How many ready pods each controller had at the start, by its UID. */
  readyPods: z.record(z.string(), z.number()).optional(),
  restartedPods: z.array(z.string()),
  longestAbsenceMs: z.number(),
  /** Set, to one value in all the journals of a run, once no old credential works on any of its clusters. */
  revocationId: z.string().optional(),
  revokedAt: z.string().optional(),
  /** Whether all is done but the removal of the journal itself. */
  isClosing: z.boolean().optional(),
});

const wholeJournal = sharedPart.extend({ progress: progressPart });

type Shared = Omit<z.infer<typeof sharedPart>, "saved"> & { saved: SavedObject[] };
export type Progress = z.infer<typeof progressPart>;

export function defaultJournalFolder(): string {
  return join(homedir(), ".kube", "kubecreds", "lockouts");
}

/**
 * What lets a lockout of one cluster be finished after a kill. All of it is in a file. The saved objects are in the
 * cluster too, so that a run on another machine loses none.
 */
export class Journal {
  static fileOf(folder: string, clusterId: string): string {
    return join(folder, `${encodeURIComponent(clusterId)}.json`);
  }

  /** What this machine noted last. It can be read while the API server is away. */
  static progressIn(file: string): Progress | undefined {
    return readFile(file)?.progress;
  }

  /** Reads both copies, and writes nothing. `now` is the server's time. */
  static async open(file: string, client: KubeClient, now: string): Promise<Journal> {
    const [copy, contentsId] = [await readCopy(client), await retrying(() => client.contentsId())];
    const isRecent = ({ startedAt }: Shared): boolean => Date.parse(now) - Date.parse(startedAt) < RESUMABLE_FOR_MS;
    const inFile = readFile(file);
    const local = inFile?.progress.contentsId === contentsId && isRecent(inFile) ? inFile : undefined;

    // If the cluster's copy is gone or is another run's, the lockout was finished or taken over elsewhere.
    const isUnfinished = copy ? copy.id === local?.id : local?.progress.isClosing;
    if (local && isUnfinished) {
      return new Journal(file, local, { ...local.progress, isClosing: undefined }, "resumed");
    }

    // The copy is written before anything is deleted. The file stands in for it only if someone has deleted the copy.
    const { saved = [], tokenDigests = {}, declaredSecrets = [] } = copy ?? local ?? {};
    const checkedStacks = copy && isRecent(copy) ? copy.checkedStacks : {};
    return new Journal(
      file,
      { format: 1, id: randomUUID(), startedAt: now, saved, tokenDigests, declaredSecrets, checkedStacks },
      { contentsId, accounts: {}, declaredTokens: [], restartedPods: [], longestAbsenceMs: 0 },
      copy && "repeated",
    );
  }

  /** By the API server's clock. */
  readonly startedAt: string;
  readonly tokenDigests: Record<string, string>;
  checkedStacks: Record<string, string>;
  private readonly id: string;
  private readonly objects = new Map<string, SavedObject>();
  private declaredSecrets: string[];
  private lastCopy?: string;

  private constructor(
    private readonly file: string,
    shared: Shared,
    readonly progress: Progress,
    /** What becomes of an unfinished lockout. It is `repeated` unless this machine began it in the last day. */
    readonly earlierRun?: "resumed" | "repeated",
  ) {
    this.id = shared.id;
    this.startedAt = shared.startedAt;
    this.tokenDigests = shared.tokenDigests;
    this.checkedStacks = shared.checkedStacks;
    this.declaredSecrets = shared.declaredSecrets;
    for (const saved of shared.saved) this.add(saved);
  }

  saved(resource: SavedObject["resource"]): SavedObject[] {
    return [...this.objects.values()].filter((saved) => saved.resource === resource);
  }

  savedKeys(resource: SavedObject["resource"]): Set<string> {
    return new Set(this.saved(resource).map(({ definition }) => keyOf(definition.metadata)));
  }

  add(saved: SavedObject): void {
    this.objects.set(pathOf(saved), saved);
  }

  drop(saved: SavedObject): void {
    this.objects.delete(pathOf(saved));
  }

  /** A deploy between two runs gives a declared token a Secret of another name. The old one must then not come back. */
  noteDeclaredSecrets(keys: string[]): void {
    const withdrawn = new Set(this.declaredSecrets.filter((key) => !keys.includes(key)));
    for (const saved of this.saved("secrets")) if (withdrawn.has(keyOf(saved.definition.metadata))) this.drop(saved);
    this.declaredSecrets = keys;
  }

  /** Stores every change so far. Call it before deleting what was added. */
  async write(client: KubeClient): Promise<void> {
    const text = JSON.stringify(await this.writeFile());
    if (text === this.lastCopy) return;
    const data = { journal: gzipSync(text).toString("base64") };
    await retrying(async () => {
      const updated = await unless([404], client.mergePatch(SECRET_PATH, { data }));
      if (!updated) {
        await client.post(collectionPath("secrets", JOURNAL_SECRET.namespace), { metadata: JOURNAL_SECRET, data });
      }
    });
    this.lastCopy = text;
  }

  /** The first half of closing the journal. Until `removeFile`, this machine still resumes the lockout. */
  async removeCopy(client: KubeClient): Promise<void> {
    this.progress.isClosing = true;
    await this.writeFile();
    await unless(
      [404],
      retrying(() => client.delete(SECRET_PATH)),
    );
  }

  /** The next lockout starts from the beginning. */
  removeFile(): void {
    rmSync(this.file, { force: true });
  }

  private async writeFile(): Promise<Shared> {
    const { id, startedAt, tokenDigests, declaredSecrets, checkedStacks, progress } = this;
    const saved = [...this.objects.values()];
    const shared: Shared = { format: 1, id, startedAt, saved, tokenDigests, declaredSecrets, checkedStacks };
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.file, JSON.stringify({ ...shared, progress }), { mode: 0o600 });
    return shared;
  }
}

function readFile(file: string): z.infer<typeof wholeJournal> | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return wholeJournal.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    throw new Error(
      `${file} is not a lockout's journal that this version can read. Delete it, and the lockout starts again, ` +
        "from the cluster's copy.",
      { cause },
    );
  }
}

async function readCopy(client: KubeClient): Promise<Shared | undefined> {
  const secret = await find<LiveObject & { data?: { journal?: string } }>(client, SECRET_PATH);
  if (!secret) return undefined;
  try {
    const packed = Buffer.from(secret.data?.journal ?? "", "base64");
    return sharedPart.parse(JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_COPY_BYTES }).toString()));
  } catch (cause) {
    const { namespace, name } = JOURNAL_SECRET;
    throw new Error(
      `The Secret ${namespace}/${name} is not a lockout's journal that this version can read. ` +
        `Run "kubectl delete secret --namespace ${namespace} ${name}", and try again.`,
      { cause },
    );
  }
}
