import * as path from "node:path";
import ts from "typescript";

const root = path.join(__dirname, "../..");
const AREAS = { cluster: "Clusters", access: "Access", credentials: "Platform credentials" };

const cell = (text: string): string => text.replace(/\s+/g, " ").replaceAll("|", "\\|").trim();

/** Describes what the package exports, from the doc comments of its declarations. */
class Reference {
  private readonly checker: ts.TypeChecker;
  private readonly exported: ts.Symbol[];

  constructor(entryPoint: string) {
    const { config } = ts.readConfigFile(path.join(root, "tsconfig.json"), ts.sys.readFile);
    const program = ts.createProgram([entryPoint], ts.parseJsonConfigFileContent(config, ts.sys, root).options);
    const checker = (this.checker = program.getTypeChecker());
    this.exported = checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entryPoint) as ts.Node) as ts.Symbol)
      .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
      .filter((symbol) => areaOf(symbol) in AREAS)
      .sort((a, b) => a.name.localeCompare(b.name, "en"));
  }

  public sections(area: string): string[] {
    return this.exported.filter((symbol) => areaOf(symbol) === area).map((symbol) => this.section(symbol));
  }

  private section(symbol: ts.Symbol): string {
    const { checker } = this;
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const statics = symbol.flags & ts.SymbolFlags.Class ? checker.getTypeOfSymbol(symbol) : undefined;
    const members = [...(statics?.getProperties() ?? []), ...(type.isUnion() ? [] : type.getProperties())];
    const shown = members.filter((member) => isPublic(member.declarations?.[0]));
    // What another section describes is linked, and not repeated.
    const bases = this.exported.filter((base) => base !== symbol && shown.some((member) => declares(base, member)));
    const rows = shown.filter((member) => !bases.some((base) => declares(base, member))).map((own) => this.row(own));
    const constructors = (statics?.getConstructSignatures() ?? []).filter(({ declaration }) => isPublic(declaration));

    return [
      `### ${symbol.name}`,
      this.comment(symbol),
      type.isUnion() && `One of \`${type.types.map((choice) => checker.typeToString(choice)).join("`, `")}\`.`,
      ...constructors.map((signature) => `\`new ${symbol.name}${this.parameters(signature)}\``),
      bases.length > 0 && `Includes ${bases.map(({ name }) => `[${name}](#${name.toLowerCase()})`).join(", ")}.`,
      rows.length > 0 && ["| Member | Type | Meaning |", "| --- | --- | --- |", ...rows].join("\n"),
    ]
      .filter(Boolean)
      .join("\n\n");
  }

  private row(member: ts.Symbol): string {
    const declaration = member.declarations?.[0] as ts.PropertySignature;
    const isStatic = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Static;
    const type = this.checker.getNonNullableType(this.checker.getTypeOfSymbol(member));
    const [call] = type.getCallSignatures();
    const suffix = call ? this.parameters(call) : member.flags & ts.SymbolFlags.Optional ? "?" : "";
    const result = declaration.type?.getText() ?? this.checker.typeToString(type);
    const fallback = member.getJsDocTags(this.checker).find(({ name }) => name === "default");
    const meaning = [
      this.comment(member),
      fallback && `Default: ${ts.displayPartsToString(fallback.text).replace(/^- /, "").replace(/\.$/, "")}.`,
    ];
    const name = `${isStatic ? "static " : ""}${member.name}${suffix}`;
    return `| \`${cell(name)}\` | \`${cell(result)}\` | ${cell(meaning.filter(Boolean).join(" "))} |`;
  }

  private parameters(signature: ts.Signature): string {
    const written = signature.getDeclaration().parameters.map((parameter) => {
      const mark = parameter.questionToken || parameter.initializer ? "?" : "";
      return `${parameter.dotDotDotToken ? "..." : ""}${parameter.name.getText()}${mark}: ${parameter.type?.getText()}`;
    });
    return `(${written.join(", ")})`;
  }

  private comment(symbol: ts.Symbol): string {
    return ts.displayPartsToString(symbol.getDocumentationComment(this.checker));
  }
}

function areaOf(symbol: ts.Symbol): string {
  return path.relative(path.join(root, "lib"), symbol.declarations?.[0].getSourceFile().fileName ?? "").split("/")[0];
}

function declares(owner: ts.Symbol, member: ts.Symbol): boolean {
  return member.declarations?.[0].parent === owner.declarations?.[0];
}

function isPublic(declaration: ts.Declaration | undefined): boolean {
  if (!declaration || declaration.getSourceFile().isDeclarationFile) return false;
  if (ts.getNameOfDeclaration(declaration)?.kind === ts.SyntaxKind.PrivateIdentifier) return false;
  const isHidden = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
  return !isHidden && !ts.getJSDocTags(declaration).some(({ tagName }) => tagName.text === "internal");
}

export function constructReference(): string {
  const reference = new Reference(path.join(root, "lib/index.ts"));
  const introduction =
    "# Construct reference\n\n<!-- Generated by `npm run generate`. Do not edit. -->\n\n" +
    "The low-level classes are in the [provider reference](reference-provider.md).";
  const areas = Object.entries(AREAS).flatMap(([area, title]) => [`## ${title}`, ...reference.sections(area)]);
  return `${[introduction, ...areas].join("\n\n")}\n`;
}
