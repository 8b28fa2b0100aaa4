import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Plugin } from "esbuild";
import { converter, decoder, encoder, type Namespace, parse, Service, Type } from "protobufjs";

/**
 * Turns a .proto file into the module that lib/plugin/wire/proto.d.ts declares. protobufjs generates the same functions
 * by itself at run time, but that takes a tenth of every launch.
 */
export const compileProtos: Plugin = {
  name: "compile-protos",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.proto$/ }, ({ path }) => ({
      contents: moduleSource(readFileSync(path, "utf8")),
      resolveDir: dirname(path),
    })),
};

function moduleSource(proto: string): string {
  const { root, package: packageName = "" } = parse(proto);
  const declarations = root.resolveAll().lookup(packageName) as Namespace;
  const messages = declarations.nestedArray.filter((declaration) => declaration instanceof Type);
  const services = declarations.nestedArray.filter((declaration) => declaration instanceof Service);
  const methods = services.flatMap((service) => service.methodsArray);
  const received = new Set(methods.flatMap((method) => typesWithin(method.resolvedRequestType)));
  const sent = new Set(methods.flatMap((method) => typesWithin(method.resolvedResponseType)));
  const builders = messages.map((type) => builderSource(type, received.has(type), sent.has(type)));
  const calls = services.flatMap((service) =>
    service.methodsArray.map(({ name, requestType, responseType, responseStream = false }) => ({
      name,
      path: `/${packageName}.${service.name}/${name}`,
      requestType,
      responseType,
      responseStream,
    })),
  );
  return `
    import { Reader, Writer, util } from "protobufjs/minimal";
    export const calls = ${JSON.stringify(calls)};
    const builders = { ${builders.join(",\n")} };
    const built = {};
    export function messageType(name) {
      // Entered before it is built, since a message may contain itself.
      if (!built[name]) Object.assign((built[name] = {}), builders[name]());
      return built[name];
    }`;
}

/** A message type, and those of its fields at any depth. */
function typesWithin(outer: Type | null): Type[] {
  const found = new Set(outer ? [outer] : []);
  for (const type of found) {
    for (const { resolvedType } of type.fieldsArray) if (resolvedType instanceof Type) found.add(resolvedType);
  }
  return [...found];
}

/** The generated functions expect `types` to hold the type of each field that is a message. */
function builderSource(type: Type, isReceived: boolean, isSent: boolean): string {
  const types = type.fieldsArray.map(({ resolvedType }) => (resolvedType ? `messageType("${resolvedType.name}")` : ""));
  const decoding = `ctor: ${Type.generateConstructor(type)}, decode: ${decoder(type)}, toObject: ${converter.toObject(type)},`;
  const encoding = `encode: ${encoder(type)},`;
  return `${type.name}() {
    const types = [${types.join()}];
    return { ${isReceived ? decoding : ""} ${isSent ? encoding : ""} };
  }`;
}
