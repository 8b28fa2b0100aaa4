import { isDeepStrictEqual } from "node:util";
import { ApplyCall, PlanCall, Resource } from "../../../plugin/definitions";
import { Attributes } from "../../../plugin/schema";
import { Fields, isBlank, isFields, knownParts, mapFields, UNKNOWN, Value } from "../../../plugin/values";
import { Session } from "../../session";

/** What becomes of a setting that the configuration leaves out. */
export type Omission =
  /** Back to `default` if the code had set it. A value from elsewhere stays, and each plan says so. */
  | { readonly kind: "restored"; readonly default: Value }
  /** Cleared, wherever the value came from, unless it was there at import and the code has not set it since. */
  | { readonly kind: "cleared" }
  /** Going back would delete something, so it stays, and each plan says so while it is not the default. */
  | { readonly kind: "kept"; isDefault(state: Fields): boolean }
  /** It has no default to go back to. It stays, and the plan that first leaves it out says so. */
  | { readonly kind: "released" };

/** By attribute, with dots for those inside an object. */
export type Omissions = Readonly<Record<string, Omission>>;

export const restored = (value: Value): Omission => ({ kind: "restored", default: value });
export const cleared: Omission = { kind: "cleared" };
export const kept = (isDefault: (state: Fields) => boolean): Omission => ({ kind: "kept", isDefault });
export const released: Omission = { kind: "released" };

/** The paths of all that is not an object, in and below `attributes`. */
export function leavesOf(attributes: Attributes): string[] {
  return Object.entries(attributes).flatMap(([name, { type }]) =>
    type.kind === "object" ? leavesOf(type.attributes).map((leaf) => `${name}.${leaf}`) : name,
  );
}

function valueAt(fields: unknown, path: string): Value {
  const step = (value: Value, name: string): Value => (isFields(value) ? (value[name] ?? null) : value);
  return path.split(".").reduce(step, fields as Value);
}

/** Copies the objects on the way, which the plan may share with the prior state. */
function setAt(fields: Fields, [name, ...rest]: string[], value: Value): void {
  const inner = fields[name];
  if (rest.length === 0) fields[name] = value;
  else if (isFields(inner)) setAt((fields[name] = { ...inner }), rest, value);
}

/**
 * Tells a setting that has left the code from one that was never in it, which state alone cannot. The private notes
 * hold `declared`, the settings that the last apply took from the code, and `inherited`, those found at import.
 * Terraform saves no notes for a plan without changes, so a setting that is in neither is never touched.
 */
class OmissionRules {
  constructor(
    private readonly attributes: Attributes,
    private readonly omissions: Omissions,
  ) {}

  public afterRead(before: Fields, now: Fields, notes: Fields): void {
    const isImport = Object.entries(this.attributes).some(([name, { required }]) => required && before[name] === null);
    const inherited = isImport ? this.paths("cleared") : listIn(notes, "inherited");
    const isSet = (path: string): boolean => !this.isDefault(path, now);
    store(notes, "inherited", inherited.filter(isSet));
    store(notes, "declared", listIn(notes, "declared").filter(isSet));
  }

  /** Puts defaults in the plan, and gives the settings that stay although the code leaves them out. */
  public plan({ prior, config, planned, notes }: PlanCall<Session, Attributes>): string[] {
    const staying: string[] = [];
    for (const [path, omission] of Object.entries(this.omissions)) {
      if (valueAt(config, path) !== null) continue;
      const set = (value: Value): void => setAt(planned as Fields, path.split("."), value);
      if (!prior && omission.kind === "cleared") set(null);
      if (!prior || omission.kind === "kept" || this.isDefault(path, prior as Fields)) continue;

      const wasDeclared = listIn(notes, "declared").includes(path);
      if (omission.kind === "restored" && wasDeclared) set(omission.default);
      else if (omission.kind === "cleared" && !listIn(notes, "inherited").includes(path)) set(null);
      else if (omission.kind !== "released" || wasDeclared) staying.push(path);
    }
    return staying;
  }

  /** Asked last, since what is usual for one setting may depend on the plan for others. */
  public keptIn({ prior, config, planned }: PlanCall<Session, Attributes>): string[] {
    const state = { ...prior, ...knownParts<Record<string, unknown>>(planned) } as Fields;
    return this.paths("kept").filter((path) => prior && valueAt(config, path) === null && !this.isDefault(path, state));
  }

  /** Keeps the stored spelling of "nothing", such as null where OVH says `[]`. */
  public blanksIn(before: Fields, read: Fields): Fields {
    const blank = this.paths("cleared").filter((name) => isBlank(before[name]) && isBlank(read[name]));
    return Object.fromEntries(blank.map((name) => [name, before[name]]));
  }

  /** Until the apply has succeeded, what has left the code is still to be restored. */
  public async recording<T>({ config, notes }: ApplyCall<Session, Attributes>, apply: () => Promise<T>): Promise<T> {
    const isInCode = (path: string): boolean => valueAt(config, path) !== null;
    const declared = [...this.paths("restored"), ...this.paths("released")].filter(
      (path) => !this.isDefault(path, config as Fields),
    );
    store(notes, "declared", [...new Set([...listIn(notes, "declared"), ...declared])]);
    store(
      notes,
      "inherited",
      listIn(notes, "inherited").filter((path) => !isInCode(path)),
    );
    const result = await apply();
    store(notes, "declared", declared);
    return result;
  }

  private isDefault(path: string, state: Fields): boolean {
    const omission = this.omissions[path];
    if (!omission) return true;
    if (omission.kind === "kept") return omission.isDefault(state);
    const value = valueAt(state, path);
    if (omission.kind === "released" || value === null) return value === null;
    const usual = omission.kind === "restored" ? omission.default : this.attributes[path].blankMeans;
    return isDeepStrictEqual(value, usual) || (isBlank(value) && (omission.kind === "cleared" || isBlank(usual)));
  }

  private paths(kind: Omission["kind"]): string[] {
    return Object.keys(this.omissions).filter((path) => this.omissions[path].kind === kind);
  }
}

function listIn(notes: Fields, name: "declared" | "inherited"): string[] {
  return (notes[name] ?? []) as string[];
}

function store(notes: Fields, name: "declared" | "inherited", paths: string[]): void {
  if (paths.length > 0) notes[name] = paths;
  else Reflect.deleteProperty(notes, name);
}

/** Applies `omissions` to a resource, which must write what is planned, and not what is configured. */
export function withOmissions<A extends Attributes>(
  omissions: Omissions,
  typed: Resource<Session, A>,
): Resource<Session, A> {
  const resource = typed as Resource<Session>;
  const rules = new OmissionRules(resource.attributes, omissions);
  const wrapped: Resource<Session> = {
    ...resource,
    // Only a computed attribute may keep a value that the configuration lacks.
    attributes: mapFields(resource.attributes, (attribute, name) =>
      omissions[name]?.kind === "cleared" ? { ...attribute, computed: true } : attribute,
    ),

    async read(state, call) {
      const read = await resource.read(state, call);
      if (!read) return null;
      rules.afterRead(state as Fields, { ...state, ...read } as Fields, call.notes);
      return { ...read, ...rules.blanksIn(state as Fields, read as Fields) };
    },

    async plan(call) {
      const { prior, planned, replacing, diagnostics } = call;
      const candidates = rules.plan(call);
      await resource.plan?.(call);
      const isUntouched = (path: string): boolean => isDeepStrictEqual(valueAt(planned, path), valueAt(prior, path));
      const staying = [...candidates.filter(isUntouched), ...rules.keptIn(call)];
      if (replacing.size > 0 || staying.length === 0) return;
      diagnostics.warn(
        "Settings that are not in the code stay as they are",
        `${staying.map((path) => `  ${path} stays ${JSON.stringify(valueAt(prior, path))}`).join("\n")}\n\n` +
          "To change one, set it in the code. To keep it without this warning, set it to the value shown.",
      );
      // An update that writes nothing, so that the notes are saved and this is said only once.
      if (staying.some((path) => omissions[path].kind === "released")) planned.status = UNKNOWN;
    },

    create: (call) => rules.recording(call, () => resource.create(call)),
    update: (prior, call) => rules.recording(call, () => resource.update(prior, call)),
  };
  return wrapped as Resource<Session, A>;
}
