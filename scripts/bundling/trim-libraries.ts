import type { Plugin } from "esbuild";
import { template } from "../../lib/plugin/wire/certificate-template";
import { ROOT } from "../licences";

/** What the provider imports from gRPC. The library's own index also loads its client, which is two thirds of it. */
const GRPC_SERVER = `
  export { Status as status } from "@grpc/grpc-js/build/src/constants";
  export { Server } from "@grpc/grpc-js/build/src/server";
  export { ServerCredentials } from "@grpc/grpc-js/build/src/server-credentials";`;

/** gRPC's server imports these for its channelz and ORCA metrics, which are switched off. */
const GRPC_METRICS_IMPORTS = /^(\.\/make-client|\.\/channel-credentials|@grpc\/proto-loader)$/;

/** Leaves out the parts of libraries that the provider does not use, since Node parses the whole bundle at each launch. */
export const trimLibraries: Plugin = {
  name: "trim-libraries",
  setup(bundler) {
    const empty = { path: "empty", namespace: "replaced", pluginData: "" };
    bundler.onLoad({ filter: /.*/, namespace: "replaced" }, ({ pluginData }) => ({
      contents: pluginData,
      resolveDir: ROOT,
    }));

    bundler.onResolve({ filter: /^@grpc\/grpc-js$/ }, ({ path }) => ({ ...empty, path, pluginData: GRPC_SERVER }));
    bundler.onResolve({ filter: GRPC_METRICS_IMPORTS }, ({ importer }) =>
      importer.includes("/@grpc/grpc-js/") ? empty : undefined,
    );
    // Without it, protobufjs reads 64-bit integers as numbers. Ours are versions and list indexes.
    bundler.onResolve({ filter: /^long$/ }, () => empty);

    bundler.onLoad({ filter: /\/wire\/certificate-template\.ts$/ }, () => ({
      contents: `export const template = ${JSON.stringify(template)};`,
    }));
  },
};
