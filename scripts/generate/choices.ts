import ts from "typescript";

/** The values of each prop that takes one of a few words, by `Interface.prop`. To jsii, such a prop is any string. */
export function choicesIn(declarations: string): Map<string, string[]> {
  const program = ts.createProgram([declarations], { strict: true, module: ts.ModuleKind.Node16, types: [] });
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(declarations) as ts.Node) as ts.Symbol;
  const choices = new Map<string, string[]>();
  for (const exported of checker.getExportsOfModule(module)) {
    for (const prop of checker.getDeclaredTypeOfSymbol(exported).getProperties()) {
      const type = checker.getTypeOfSymbol(prop).getNonNullableType();
      const element = checker.isArrayType(type) ? (type.getNumberIndexType() as ts.Type) : type;
      const members = element.isUnion() ? element.types : [element];
      const words = members.filter((member) => member.isStringLiteral()).map(({ value }) => value);
      if (words.length === members.length) choices.set(`${exported.name}.${prop.name}`, words);
    }
  }
  return choices;
}
