const object = (apiVersion: string, kind: string, name: string, fields: object, metadata = {}): any => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

const pod = (name: string, image: string, spec = {}) => ({
  metadata: { labels: { app: name } },
  spec: { containers: [{ name: "main", image }], ...spec },
});

export const namespace = (name: string, metadata = {}) => object("v1", "Namespace", name, {}, metadata);
export const account = (name: string) => object("v1", "ServiceAccount", name, {});
export const configMap = (name: string, data: object = {}, metadata = {}) =>
  object("v1", "ConfigMap", name, { data }, metadata);
export const secret = (name: string, stringData: object) => object("v1", "Secret", name, { stringData });
export const service = (name: string, ports: object[]) => object("v1", "Service", name, { spec: { ports } });

export const deployment = (name: string, image: string, spec = {}, podSpec = {}) =>
  object("apps/v1", "Deployment", name, {
    spec: { selector: { matchLabels: { app: name } }, template: pod(name, image, podSpec), ...spec },
  });

export const job = (name: string, image: string, spec = {}) =>
  object("batch/v1", "Job", name, { spec: { template: pod(name, image, { restartPolicy: "Never" }), ...spec } });

export const claim = (name: string, storageClassName: string) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  });
