# Comes after the cluster, its pools and its resets. Everything inside the cluster comes after it.
resource "ovhkube_connection" "demo" {
  service_name   = ovhkube_cluster.demo.service_name
  kube_id        = ovhkube_cluster.demo.id
  managed        = true
  after_rotation = join(",", compact([ovhkube_kubeconfig_reset.rotate.reset_id, ovhkube_reset_witness.rotate.reset_id]))
  depends_on     = [ovhkube_node_pool.workers]
}

# The plan reads the cluster that holds the contents now, and the apply writes to the one that will.
# Keep these as locals, or OpenTofu postpones the ephemeral resource whenever the connection has a change.
locals {
  service_name = terraform.applying ? ovhkube_connection.demo.service_name : ovhkube_connection.demo.planning_service_name
  kube_id      = terraform.applying ? ovhkube_connection.demo.kube_id : ovhkube_connection.demo.planning_kube_id
}

ephemeral "ovhkube_kubeconfig" "demo" {
  service_name   = local.service_name
  kube_id        = local.kube_id
  allow_deleted  = true
  repair_targets = ["ovhkube_kubeconfig_reset.rotate"]
}

provider "kubernetes" {
  host                   = ephemeral.ovhkube_kubeconfig.demo.host
  cluster_ca_certificate = ephemeral.ovhkube_kubeconfig.demo.cluster_ca_certificate
  client_certificate     = ephemeral.ovhkube_kubeconfig.demo.client_certificate
  client_key             = ephemeral.ovhkube_kubeconfig.demo.client_key
  config_path            = "/dev/null" # or the file that KUBE_CONFIG_PATH names is mixed in
}
