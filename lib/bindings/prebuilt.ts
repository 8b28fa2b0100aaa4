/* eslint-disable @typescript-eslint/no-require-imports -- loading on demand is this file's job */
import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { Release } from "@cdktf/provider-helm/lib/release";
import type { Annotations } from "@cdktf/provider-kubernetes/lib/annotations";
import type { ClusterRoleBindingV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-binding-v1";
import type { ClusterRoleV1 } from "@cdktf/provider-kubernetes/lib/cluster-role-v1";
import type { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import type { DataKubernetesConfigMapV1 } from "@cdktf/provider-kubernetes/lib/data-kubernetes-config-map-v1";
import type { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import type { RoleBindingV1 } from "@cdktf/provider-kubernetes/lib/role-binding-v1";
import type { RoleV1 } from "@cdktf/provider-kubernetes/lib/role-v1";
import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import type { ServiceAccountV1 } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import type { StorageClassV1 } from "@cdktf/provider-kubernetes/lib/storage-class-v1";
import type { TokenRequestV1 } from "@cdktf/provider-kubernetes/lib/token-request-v1";

/** The prebuilt Helm and Kubernetes classes that the constructs create. An app loads only those that it comes to use. */
export const prebuilt = {
  get HelmProvider(): typeof HelmProvider {
    return require("@cdktf/provider-helm/lib/provider").HelmProvider;
  },
  get Release(): typeof Release {
    return require("@cdktf/provider-helm/lib/release").Release;
  },
  get Annotations(): typeof Annotations {
    return require("@cdktf/provider-kubernetes/lib/annotations").Annotations;
  },
  get ClusterRoleBindingV1(): typeof ClusterRoleBindingV1 {
    return require("@cdktf/provider-kubernetes/lib/cluster-role-binding-v1").ClusterRoleBindingV1;
  },
  get ClusterRoleV1(): typeof ClusterRoleV1 {
    return require("@cdktf/provider-kubernetes/lib/cluster-role-v1").ClusterRoleV1;
  },
  get ConfigMapV1(): typeof ConfigMapV1 {
    return require("@cdktf/provider-kubernetes/lib/config-map-v1").ConfigMapV1;
  },
  get DataKubernetesConfigMapV1(): typeof DataKubernetesConfigMapV1 {
    return require("@cdktf/provider-kubernetes/lib/data-kubernetes-config-map-v1").DataKubernetesConfigMapV1;
  },
  get NamespaceV1(): typeof NamespaceV1 {
    return require("@cdktf/provider-kubernetes/lib/namespace-v1").NamespaceV1;
  },
  get KubernetesProvider(): typeof KubernetesProvider {
    return require("@cdktf/provider-kubernetes/lib/provider").KubernetesProvider;
  },
  get RoleBindingV1(): typeof RoleBindingV1 {
    return require("@cdktf/provider-kubernetes/lib/role-binding-v1").RoleBindingV1;
  },
  get RoleV1(): typeof RoleV1 {
    return require("@cdktf/provider-kubernetes/lib/role-v1").RoleV1;
  },
  get SecretV1(): typeof SecretV1 {
    return require("@cdktf/provider-kubernetes/lib/secret-v1").SecretV1;
  },
  get ServiceAccountV1(): typeof ServiceAccountV1 {
    return require("@cdktf/provider-kubernetes/lib/service-account-v1").ServiceAccountV1;
  },
  get StorageClassV1(): typeof StorageClassV1 {
    return require("@cdktf/provider-kubernetes/lib/storage-class-v1").StorageClassV1;
  },
  get TokenRequestV1(): typeof TokenRequestV1 {
    return require("@cdktf/provider-kubernetes/lib/token-request-v1").TokenRequestV1;
  },
};
