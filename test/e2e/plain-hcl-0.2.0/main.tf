# A cluster whose credentials can be rotated while its contents change, in one apply. See docs/plain-hcl.md.
#   terraform apply -replace=ovhkube_kubeconfig_reset.rotate -var greeting=bonjour

variable "greeting" {
  type    = string
  default = "hello"
}

# Credentials come from OVH_* or ovh.conf.
provider "ovhkube" {
  import_kubeconfig = false
}

resource "ovhkube_cluster" "demo" {
  name             = "kubecreds-hcl"
  region           = "GRA11"
  store_kubeconfig = false # or the admin key is in state

  # Unprotected, so that it can be destroyed. For a cluster that matters, drop this and set prevent_destroy.
  deletion_protection = false
}

resource "ovhkube_node_pool" "workers" {
  service_name  = ovhkube_cluster.demo.service_name
  kube_id       = ovhkube_cluster.demo.id
  name          = "workers"
  flavor_name   = "b3-8"
  desired_nodes = 1
}

resource "kubernetes_namespace_v1" "app" {
  metadata {
    name = "app"
  }

  # On everything inside the cluster, so that the apply which replaces or wipes it also refills it.
  lifecycle {
    replace_triggered_by = [ovhkube_connection.demo.contents]
  }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata {
    name      = "settings"
    namespace = kubernetes_namespace_v1.app.metadata[0].name
  }
  data = {
    greeting = var.greeting
  }

  lifecycle {
    replace_triggered_by = [ovhkube_connection.demo.contents]
  }
}

output "kube_id" {
  value = ovhkube_cluster.demo.id
}
