import { expressionOf } from "./expression";
import type { Values } from "./plan";
import { referencesIn } from "./references";
import type { Stack } from "./stacks";
import type { Instance, State } from "./state";

const STATE_VARIABLE = "kubecreds_state";
const NEEDS_STACK_FOLDER =
  /(?<![\w.-])(module\.|path\.|terraform\.workspace|provider::|(file\w*|templatefile|abspath)\()/;

/**
 * A root module with no provider, whose one output is a value of a stack. It has the stack's variables and locals, and
 * takes resources from state. Unlike `terraform console`, it reads no standard input, and can read an ephemeral variable.
 */
export class ValueModule {
  private readonly locals: Values = {};
  private readonly references = new Set<string>();

  constructor(
    private readonly stack: Stack,
    private readonly value: unknown,
  ) {
    const declared = stack.configuration.locals ?? {};
    const visit = (expression: unknown): void => {
      for (const reference of referencesIn(expression)) {
        this.references.add(reference);
        const name = /^local\.([\w-]+)$/.exec(reference)?.[1];
        if (!name || name in this.locals || !(name in declared)) continue;
        this.locals[name] = declared[name];
        visit(declared[name]);
      }
    };
    visit(value);
  }

  /** Whether the value takes a module's output or a file, which this module does not have. */
  get needsStackFolder(): boolean {
    const { configuration, rootModule } = this.stack;
    // A default in JSON is never an expression, so one from HCL cannot be copied there.
    const hasHclDefault = ([name, block]: [string, Values]): boolean =>
      this.references.has(`var.${name}`) && typeof block.default === "string" && block.default.startsWith("${");
    if (rootModule && Object.entries(configuration.variable ?? {}).some(hasHclDefault)) return true;
    return NEEDS_STACK_FOLDER.test(JSON.stringify([this.value, this.locals]));
  }

  get needsState(): boolean {
    return this.resources().length > 0;
  }

  files(state?: State): Record<string, unknown> {
    const isEphemeral = [...this.references].some((reference) => reference.startsWith("ephemeral."));
    if (isEphemeral) throw new Error(`A value of stack ${this.stack.name} is ephemeral, so it is not in state.`);
    const roots: Values = {};
    for (const address of this.resources()) {
      const names = address.split(".");
      const parent = names.slice(0, -1).reduce((node, name) => (node[name] ??= {}) as Values, roots);
      parent[names[names.length - 1]] = this.storedValue(address, state?.instances ?? []);
    }
    // A `for` expression gives a name such as `kubernetes_secret_v1` its value, so no reference has to be rewritten.
    const inScope = (value: unknown): string =>
      Object.keys(roots).reduce(
        (inner, root) => `[for ${root} in [var.${STATE_VARIABLE}.${root}] : ${inner}][0]`,
        expressionOf(value),
      );
    const locals = Object.entries(this.locals).map(([name, value]) => [name, `\${${inScope(value)}}`]);
    return {
      "main.tf.json": {
        variable: { ...this.variables(), [STATE_VARIABLE]: { sensitive: true } },
        locals: Object.fromEntries(locals),
        output: { value: { value: `\${jsonencode(${inScope(this.value)})}`, sensitive: true } },
      },
      "state.auto.tfvars.json": { [STATE_VARIABLE]: roots },
    };
  }

  /** All are declared, since Terraform refuses a `-var` for any other, but only those in use need a value. */
  private variables(): Values {
    const variables = Object.entries(this.stack.configuration.variable ?? {}).map(([name, block]) => {
      const { ephemeral, validation: _validation, ...kept } = block;
      const used = { ...kept, sensitive: Boolean(ephemeral || block.sensitive) };
      return [name, this.references.has(`var.${name}`) ? used : { default: null }];
    });
    return Object.fromEntries(variables);
  }

  private resources(): string[] {
    const { resource = {}, data = {} } = this.stack.configuration;
    return [...this.references].filter((reference) => {
      const names = reference.split(".");
      const [blocks, [type, name, ...rest]] = names[0] === "data" ? [data, names.slice(1)] : [resource, names];
      return rest.length === 0 && blocks[type]?.[name] !== undefined;
    });
  }

  /** One object, a list for `count`, or a map for `for_each`. */
  private storedValue(address: string, all: Instance[]): unknown {
    const instances = all.filter((instance) => instance.address.replace(/\[.*\]$/, "") === address);
    if (instances.length === 0) throw new Error(`${address} of stack ${this.stack.name} is not deployed yet.`);
    const values = instances.map(({ attributes }) => withoutTypes(attributes));
    const [{ key }] = instances;
    if (key === undefined) return values[0];
    return typeof key === "number"
      ? values
      : Object.fromEntries(instances.map((each, index) => [each.key, values[index]]));
  }
}

/** State stores an attribute that may have any type as `{ value, type }`. */
function withoutTypes(attributes: Values): Values {
  const isTyped = (value: unknown): value is { value: unknown } =>
    typeof value === "object" && value !== null && Object.keys(value).sort().join() === "type,value";
  return Object.fromEntries(
    Object.entries(attributes).map(([name, each]) => [name, isTyped(each) ? each.value : each]),
  );
}
