import { Diagnostics } from "./diagnostics";
import { Attributes, ConfigOf, StateOf } from "./schema";
import { Fields, Planned } from "./values";

/** `S` is the session: whatever the provider keeps for the life of its process. */
export interface Call<S> {
  readonly session: S;
  readonly diagnostics: Diagnostics;
}

export interface ResourceCall<S> extends Call<S> {
  /** Private data that Terraform stores beside the state and never shows. Edit it in place. */
  readonly notes: Fields;
}

export interface PlanCall<S, A> extends ResourceCall<S> {
  readonly config: Planned<ConfigOf<A>>;
  /** Null for a creation, and for the second half of a replacement. */
  readonly prior: StateOf<A> | null;
  /** The plan that the schema alone gives. Edit it in place. */
  readonly planned: Planned<StateOf<A>>;
  /** The attributes whose change replaces the resource. Edit it in place. */
  readonly replacing: Set<keyof A & string>;
}

export interface ApplyCall<S, A> extends ResourceCall<S> {
  readonly config: ConfigOf<A>;
  /** What the plan knows. Attributes that apply must compute are absent. */
  readonly planned: Partial<StateOf<A>>;
  /** Names the state to store if the call fails from here on. */
  checkpoint(state: Partial<StateOf<A>>): void;
}

export interface Definition<A extends Attributes = Attributes> {
  readonly description: string;
  readonly attributes: A;
  /** Checks that span attributes. Those still unknown are absent. */
  validate?(config: Partial<ConfigOf<A>>, diagnostics: Diagnostics): void;
}

export interface Resource<S, A extends Attributes = Attributes> extends Definition<A> {
  /** Sees each stored state that Terraform loads, even a tainted one, which `plan` never gets. */
  observe?(state: StateOf<A>, session: S): void;
  /** Gives the attributes that it read, or null if the resource is gone. */
  read(state: StateOf<A>, call: ResourceCall<S>): Promise<Partial<StateOf<A>> | null>;
  plan?(call: PlanCall<S, A>): Promise<void> | void;
  planDestroy?(state: StateOf<A>, call: ResourceCall<S>): void;
  /** Like `update`, it gives the attributes that the plan left unknown. */
  create(call: ApplyCall<S, A>): Promise<Partial<StateOf<A>>>;
  update(prior: StateOf<A>, call: ApplyCall<S, A>): Promise<Partial<StateOf<A>>>;
  delete(state: StateOf<A>, call: ResourceCall<S>): Promise<void>;
  /** Gives enough of the state for `read` to find the rest. */
  import?(id: string, session: S): Partial<StateOf<A>>;
  /** Takes over the stored state of another provider's resource type. */
  readonly movedFrom?: {
    readonly typeName: string;
    convert(stored: Fields, call: Call<S>): Partial<StateOf<A>>;
  };
}

/** A data source or an ephemeral resource. */
export interface Lookup<S, A extends Attributes = Attributes> extends Definition<A> {
  read(config: ConfigOf<A>, call: Call<S>): Promise<Partial<StateOf<A>>>;
}

export interface Action<S, A extends Attributes = Attributes> extends Definition<A> {
  plan(config: Partial<ConfigOf<A>>, call: Call<S>): Promise<void>;
  invoke(config: ConfigOf<A>, call: Call<S>, report: (progress: string) => void): Promise<void>;
}

export interface Provider<S, A extends Attributes = Attributes> extends Definition<A> {
  readonly resources: Readonly<Record<string, Resource<S>>>;
  readonly dataSources: Readonly<Record<string, Lookup<S>>>;
  readonly ephemeralResources: Readonly<Record<string, Lookup<S>>>;
  readonly actions: Readonly<Record<string, Action<S>>>;
  /** `stopped` fires on Ctrl-C, SIGTERM or SIGHUP. */
  createSession(stopped: AbortSignal): S;
  /** During plan, any part of `config` may be unknown. */
  configure(config: Planned<ConfigOf<A>>, session: S, diagnostics: Diagnostics): void;
}

export function definitionOf<T>(definitions: Readonly<Record<string, T>>, typeName: string): T {
  if (!Object.hasOwn(definitions, typeName)) throw new Error(`This provider has no type named ${typeName}.`);
  return definitions[typeName];
}
