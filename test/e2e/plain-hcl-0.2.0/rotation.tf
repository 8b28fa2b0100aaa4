resource "ovhkube_kubeconfig_reset" "rotate" {
  service_name = ovhkube_cluster.demo.service_name
  kube_id      = ovhkube_cluster.demo.id
  guard_key    = "ovhkube_kubeconfig_reset.rotate"

  # Declaring it calls nothing. Only a taint, -replace or a trigger fires it.
  witnessed = true

  # With the postcondition: a rotation that times out is resumed by the next apply, and not sent again.
  resumable = true

  lifecycle {
    postcondition {
      condition     = self.pending == null
      error_message = "The rotation is not finished. The warning says why, and what the next apply will do."
    }
  }
}

# It outlives the reset, and so notices a rotation that was asked for and then lost in an interrupted apply.
resource "ovhkube_reset_witness" "rotate" {
  service_name   = ovhkube_cluster.demo.service_name
  kube_id        = ovhkube_cluster.demo.id
  kind           = "rotation"
  own_address    = "ovhkube_reset_witness.rotate"
  guard_key      = ovhkube_kubeconfig_reset.rotate.guard_key
  after_reset    = ovhkube_kubeconfig_reset.rotate.reset_id
  declaration_id = ovhkube_kubeconfig_reset.rotate.declaration_id
}
