export * from "./access";
export * from "./bindings/generated";
export * from "./cluster";
export * from "./connection";
export * from "./core/addresses";
export * from "./nutanix";
export * from "./openshift";
export * from "./workspace";
