export * from "./access";
export * from "./workspace";
export * from "./bindings/generated";
export * from "./cluster";
export * from "./connection";
export * from "./credentials";
