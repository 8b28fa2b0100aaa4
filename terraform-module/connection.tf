# Comes after the cluster, its pools and its resets. Everything inside the cluster comes after it.
resource "ovhkube_connection" "this" {
  service_name   = var.service_name
  kube_id        = var.kube_id
  managed        = var.managed
  after_rotation = join(",", compact([ovhkube_kubeconfig_reset.this.reset_id, ovhkube_reset_witness.this.reset_id]))
  after_wipe     = var.after_wipe
  depends_on     = [var.after]
}

# The plan reads the cluster that holds the contents now, and the apply writes to the one that will.
# Keep these as locals, or OpenTofu postpones the ephemeral resource whenever the connection has a change.
locals {
  service_name = terraform.applying ? ovhkube_connection.this.service_name : ovhkube_connection.this.planning_service_name
  kube_id      = terraform.applying ? ovhkube_connection.this.kube_id : ovhkube_connection.this.planning_kube_id
}

ephemeral "ovhkube_kubeconfig" "this" {
  service_name   = local.service_name
  kube_id        = local.kube_id
  allow_deleted  = true
  repair_targets = [local.reset_address]
}
