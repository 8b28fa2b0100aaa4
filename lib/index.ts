export * from "./access";
export * from "./bindings/generated";
export * from "./cluster";
export * from "./credentials";
