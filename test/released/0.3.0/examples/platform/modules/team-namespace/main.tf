terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "name" {
  type = string
}

variable "max_pods" {
  type = number
}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.name
  }
}

resource "kubernetes_resource_quota_v1" "this" {
  metadata {
    name      = "team"
    namespace = kubernetes_namespace_v1.this.metadata[0].name
  }
  spec {
    hard = { pods = var.max_pods }
  }
}

output "name" {
  value = kubernetes_resource_quota_v1.this.metadata[0].namespace
}
