/** scripts/bundle-provider.ts parses a .proto file into its descriptor, which spares each launch the work. */
declare module "*.proto" {
  const descriptor: import("protobufjs").INamespace;
  export default descriptor;
}
