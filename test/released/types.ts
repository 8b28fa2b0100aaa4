// The type surface of a release. API Extractor records it, and the TypeScript checker compares today's with it.
import ts from "typescript";

export const entryPoints = {
  "index.d.ts": "dist/index.d.ts",
  "emulator.d.ts": "dist/emulator/index.d.ts",
  "operations.d.ts": "dist/operations/index.d.ts",
};

export const compilerOptions = {
  strict: true,
  skipLibCheck: true,
  module: ts.ModuleKind.Node16,
  target: ts.ScriptTarget.ES2022,
  lib: ["lib.es2023.d.ts"],
  types: ["node"],
};

/** "in" is a value that a program gives to the library, and "out" is one that it gets. */
type Flow = "in" | "out";
const reverse = (flow: Flow): Flow => (flow === "in" ? "out" : "in");

/**
 * What a program written against the module `released` could trip on in the module `current`. Assignability alone would
 * not do: it accepts the loss of an optional prop, and refuses any class that has a private member.
 */
export function breakingChanges(program: ts.Program, released: string, current: string) {
  const checker = program.getTypeChecker();
  const compared = new Map<ts.Type, Map<ts.Type, Partial<Record<Flow, string[]>>>>();

  const has = (symbol: ts.Symbol, flag: ts.ModifierFlags) =>
    symbol.declarations?.some((declaration) => ts.getCombinedModifierFlags(declaration) & flag) ?? false;
  const isOptional = (symbol: ts.Symbol) => (symbol.flags & ts.SymbolFlags.Optional) !== 0;
  const membersOf = (type: ts.Type) =>
    new Map(
      type
        .getProperties()
        .filter((member) => !has(member, ts.ModifierFlags.Private) && !/^(_|#|prototype$)/.test(member.name))
        .map((member) => [member.name, member]),
    );
  const isObject = (type: ts.Type) => (type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) !== 0;
  const isList = (type: ts.Type) => checker.isArrayType(type) || checker.isTupleType(type);
  const choicesOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]);
  // As in jsii, programs get classes and `IFoo` interfaces from the library, and do not implement them.
  const isMadeByLibrary = ({ symbol }: ts.Type) =>
    symbol && (symbol.flags & ts.SymbolFlags.Class || /^I[A-Z]/.test(symbol.name));

  function compare(before: ts.Type, now: ts.Type, flow: Flow, at: string): string[] {
    if (before === now || (before.isTypeParameter() && now.isTypeParameter())) return [];
    if (isObject(before) && isObject(now)) return compareOnce(before, now, isMadeByLibrary(before) ? "out" : flow, at);
    const changed = [`${at} was ${checker.typeToString(before)}, and is ${checker.typeToString(now)}`];
    if (before.isUnion() || now.isUnion()) return compareChoices(choicesOf(before), choicesOf(now), flow, at, changed);
    if (before.flags & now.flags & ts.TypeFlags.EnumLike) return before.symbol.name === now.symbol.name ? [] : changed;
    if (flow === "out" && before.flags & ts.TypeFlags.Void) return [];
    return (flow === "in" ? checker.isTypeAssignableTo(before, now) : checker.isTypeAssignableTo(now, before))
      ? []
      : changed;
  }

  function compareChoices(before: ts.Type[], now: ts.Type[], flow: Flow, at: string, changed: string[]) {
    const closest = (attempts: string[][]) => attempts.find((problems) => problems.length === 0) ?? attempts[0];
    const alike = (choice: ts.Type, others: ts.Type[]) =>
      others.filter((other) => isObject(other) === isObject(choice));
    const kept = (choice: ts.Type) => closest(alike(choice, now).map((other) => compare(choice, other, flow, at)));
    const known = (choice: ts.Type) => closest(alike(choice, before).map((other) => compare(other, choice, flow, at)));
    const words = before.filter((choice) => choice.isStringLiteral());
    // A list of words that the library hands out may grow, but must lose none.
    const outcomes =
      flow === "in"
        ? before.map((choice) => [choice, kept(choice)] as const)
        : [
            ...words.map((choice) => [choice, kept(choice)] as const),
            ...now
              .filter((choice) => !(words.length > 0 && choice.isStringLiteral()))
              .map((choice) => [choice, known(choice)] as const),
          ];
    return outcomes.flatMap(([choice, problems]) =>
      problems && (problems.length === 0 || isObject(choice)) ? problems : changed,
    );
  }

  function compareOnce(before: ts.Type, now: ts.Type, flow: Flow, at: string) {
    const results = compared.get(before)?.get(now) ?? {};
    compared.set(before, (compared.get(before) ?? new Map()).set(now, results));
    if (!results[flow]) {
      results[flow] = []; // What a type that refers to itself finds meanwhile.
      results[flow] = compareObjects(before, now, flow, before.isClassOrInterface() ? before.symbol.name : at);
    }
    return results[flow];
  }

  function compareObjects(before: ts.Type, now: ts.Type, flow: Flow, at: string): string[] {
    if (isList(before) && isList(now)) {
      const isWritable = (list: ts.Type) => list.getProperty("push") !== undefined;
      const [given, wanted] = flow === "in" ? [before, now] : [now, before];
      if (isWritable(wanted) && !isWritable(given)) return [`${at} differs in being readonly`];
      return compare(before.getNumberIndexType()!, now.getNumberIndexType()!, flow, `${at}[]`);
    }
    if (before.symbol?.name === "Promise" && now.symbol === before.symbol) {
      const resultOf = (promise: ts.Type) => checker.getTypeArguments(promise as ts.TypeReference)[0];
      return compare(resultOf(before), resultOf(now), flow, at);
    }
    const [anyKeyBefore, anyKeyNow] = [before.getStringIndexType(), now.getStringIndexType()];
    if (anyKeyBefore && !anyKeyNow) return [`${at} no longer takes any key`];
    return [
      ...(anyKeyBefore ? compare(anyKeyBefore, anyKeyNow!, flow, `${at}[key]`) : []),
      ...compareMembers(membersOf(before), membersOf(now), flow, at),
      ...compareOverloads(before.getCallSignatures(), now.getCallSignatures(), flow, at),
      ...compareOverloads(before.getConstructSignatures(), now.getConstructSignatures(), flow, `new ${at}`),
    ];
  }

  function compareMembers(before: Map<string, ts.Symbol>, now: Map<string, ts.Symbol>, flow: Flow, at: string) {
    const added = [...now.values()].filter(
      (member) => flow === "in" && !isOptional(member) && !before.has(member.name),
    );
    return [
      ...added.map(({ name }) => `${at}.${name} is new, and required`),
      ...[...before].flatMap(([name, member]) => {
        const successor = now.get(name);
        const isHidden = (symbol: ts.Symbol) => has(symbol, ts.ModifierFlags.Protected);
        if (!successor || (isHidden(successor) && !isHidden(member))) return [`${at}.${name} is gone`];
        // What both inherit from cdktf is not ours to compare.
        if (member.valueDeclaration && member.valueDeclaration === successor.valueDeclaration) return [];
        const hasSetter = ({ flags }: ts.Symbol) => flags & ts.SymbolFlags.SetAccessor;
        if (hasSetter(member) && successor.flags & ts.SymbolFlags.GetAccessor && !hasSetter(successor)) {
          return [`${at}.${name} can no longer be set`];
        }
        return compare(checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(successor), flow, `${at}.${name}`);
      }),
    ];
  }

  function compareOverloads(before: readonly ts.Signature[], now: readonly ts.Signature[], flow: Flow, at: string) {
    const isPublic = ({ declaration }: ts.Signature) =>
      !declaration || !(ts.getCombinedModifierFlags(declaration as ts.Declaration) & ts.ModifierFlags.Private);
    return before.filter(isPublic).flatMap((signature) => {
      const attempts = now.filter(isPublic).map((other) => compareSignatures(signature, other, flow, at));
      return attempts.find((problems) => problems.length === 0) ?? attempts[0] ?? [`${at} can no longer be called`];
    });
  }

  function compareSignatures(before: ts.Signature, now: ts.Signature, flow: Flow, at: string) {
    const required = ({ parameters }: ts.Signature) =>
      parameters
        .map(({ valueDeclaration }) => valueDeclaration as ts.ParameterDeclaration)
        .filter((parameter) => !parameter.questionToken && !parameter.dotDotDotToken).length;
    if (flow === "out" && required(now) > required(before)) return [`${at} needs more arguments`];
    return [
      ...before.parameters.flatMap((parameter, index) => {
        const [place, successor] = [`${at}(${parameter.name})`, now.parameters[index]];
        if (!successor) return [`${place} is gone`];
        return compare(checker.getTypeOfSymbol(parameter), checker.getTypeOfSymbol(successor), reverse(flow), place);
      }),
      ...compare(before.getReturnType(), now.getReturnType(), flow, `${at}()`),
    ];
  }

  function exportsOf(file: string) {
    const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!);
    const original = (symbol: ts.Symbol) =>
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
    return new Map(symbols.map((symbol) => [symbol.name, original(symbol)]));
  }

  const currentExports = exportsOf(current);
  const problems = [...exportsOf(released)].flatMap(([name, before]) => {
    const now = currentExports.get(name);
    const meaning = before.flags & ts.SymbolFlags.Value ? ts.SymbolFlags.Value : ts.SymbolFlags.Type;
    if (!now || !(now.flags & meaning)) return [`${name} is gone`];
    if (meaning === ts.SymbolFlags.Value) {
      return compare(checker.getTypeOfSymbol(before), checker.getTypeOfSymbol(now), "out", name);
    }
    // The signatures that use a type say which way it flows. By itself, it must still fit one way.
    const [given, got] = (["in", "out"] as const).map((flow) =>
      compare(checker.getDeclaredTypeOfSymbol(before), checker.getDeclaredTypeOfSymbol(now), flow, name),
    );
    return got.length === 0 ? [] : given;
  });
  return [...new Set(problems)];
}
